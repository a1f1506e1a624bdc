"""R objects in the XDR serialization, for layouts that `rdata` cannot write. See R Internals, section 1.8."""

import struct

NIL = struct.pack(">i", 254)
_HAS_ATTRIBUTES, _HAS_TAG = 0x200, 0x400


def pack_integers(*values):
    return struct.pack(f">{len(values)}i", *values)


def pack_string(text):
    """`text` may be bytes without an encoding mark, or None for NA."""
    if text is None:
        return pack_integers(9, -1)
    flags, content = (9, text) if isinstance(text, bytes) else (0x8009, text.encode())
    return pack_integers(flags, len(content)) + content


def pack_pairs(pairs):
    entries = (pack_integers(2 | _HAS_TAG, 1) + pack_string(name) + value for name, value in pairs.items())
    return b"".join(entries) + NIL


def _pack_vector(type_code, length, content, attributes):
    header = pack_integers(type_code | (_HAS_ATTRIBUTES if attributes else 0), length)
    return header + content + (pack_pairs(attributes) if attributes else b"")


def pack_characters(texts, **attributes):
    return _pack_vector(16, len(texts), b"".join(map(pack_string, texts)), attributes)


def pack_integer_vector(values, **attributes):
    return _pack_vector(13, len(values), pack_integers(*values), attributes)


def pack_doubles(values, **attributes):
    return _pack_vector(14, len(values), struct.pack(f">{len(values)}d", *values), attributes)


def pack_list(elements, **attributes):
    return _pack_vector(19, len(elements), b"".join(elements), attributes)


def pack_data_frame(**columns):
    attributes = {"class": pack_characters(["tbl_df", "data.frame"]), "row.names": pack_integer_vector([-(2**31), 0])}
    return pack_list(list(columns.values()), names=pack_characters(list(columns)), **attributes)


def pack_sequence(length):
    """Return 1:length as a compact ALTREP object."""
    info = pack_integers(2, 1) + pack_string("compact_intseq") + NIL
    return pack_integers(238) + info + pack_doubles([length, 1, 1]) + NIL


def serialize_rds(content):
    return b"X\n" + pack_integers(2, 0x40300, 0x20300) + content
