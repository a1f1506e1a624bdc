"""The `rdata` package's parser, with bounds on what a file may expand to and a fast path for character vectors."""

import struct
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

from rdata.parser import DEFAULT_ALTREP_MAP, RData, RObject, RObjectType
from rdata.parser._ascii import ParserASCII
from rdata.parser._binary import ParserBinary
from rdata.parser._parser import Parser, get_altrep_name, parse_r_object_info, wrap_constructor
from rdata.parser._xdr import ParserXDR

from ldl_exp.data.readers.files import read_bytes
from ldl_exp.data.readers.foreign_formats import refuse_foreign_format
from ldl_exp.errors import InputError

_MAX_OBJECTS = 500_000  # the strings of the fast path are bounded by the file's size
_MAX_SEQUENCE_ELEMENTS = 10_000_000  # in all compact sequences, such as 1:n
_WORKSPACE_SIGNATURES = (b"RDX2", b"RDX3", b"RDA2", b"RDA3", b"RDB2", b"RDB3")
# A deferred string wraps the numbers that R has yet to format. They stay numbers.
_ALTREP_CONSTRUCTORS = {**DEFAULT_ALTREP_MAP, b"deferred_string": wrap_constructor}
_STRING_HEADER = struct.Struct(">ii")  # flags and length
_TYPE_AND_ATTRIBUTE_BITS = 0x7FF


class _TooLargeError(Exception):
    pass


class _BoundedParser(Parser):
    _object_count = 0
    _sequence_elements = 0.0

    def parse_R_object(self, *arguments: Any, **options: Any) -> RObject:
        self._object_count += 1
        if self._object_count > _MAX_OBJECTS:
            raise _TooLargeError
        return super().parse_R_object(*arguments, **options)

    def expand_altrep_to_object(self, info: RObject, state: RObject) -> Any:
        if get_altrep_name(info).startswith(b"compact_"):
            self._sequence_elements += abs(state.value[0])
            if not self._sequence_elements <= _MAX_SEQUENCE_ELEMENTS:
                raise _TooLargeError
        return super().expand_altrep_to_object(info, state)

    def _parse_bytecode(self, reference_list: Any, bytecode_rep_list: Any = None) -> Any:
        if bytecode_rep_list is None:
            if (count := self.parse_int()) > _MAX_OBJECTS:
                raise _TooLargeError
            bytecode_rep_list = [None] * count
        return super()._parse_bytecode(reference_list, bytecode_rep_list)


class _AsciiParser(_BoundedParser, ParserASCII):
    pass


class _NativeParser(_BoundedParser, ParserBinary):
    pass


class _XdrParser(_BoundedParser, ParserXDR):
    """R's default format."""

    def _parse_vector_value(self, reference_list: Any, bytecode_rep_list: Any = None) -> list[RObject]:
        """Parse plain strings in one loop, in which equal strings share an object."""
        length, elements, read = self.parse_int(), [], self.file.read
        strings: dict[tuple[int, bytes | None], RObject] = {}
        infos: dict[int, Any] = {}
        for _ in range(length):
            header = read(_STRING_HEADER.size)
            flags, size = _STRING_HEADER.unpack(header.ljust(_STRING_HEADER.size, b"\0"))
            if flags not in infos:
                if flags & _TYPE_AND_ATTRIBUTE_BITS != RObjectType.CHAR.value:
                    self.file.seek(-len(header), 1)
                    elements.append(self.parse_R_object(reference_list, bytecode_rep_list))
                    continue
                infos[flags] = parse_r_object_info(flags)
            key = flags, read(size) if size >= 0 else None
            if (string := strings.get(key)) is None:
                string = strings[key] = RObject(infos[flags], key[1], None)
            elements.append(string)
        return elements


_PARSERS: dict[bytes, Callable[..., Parser]] = {b"X": _XdrParser, b"A": _AsciiParser, b"B": _NativeParser}


def parse_r_file(path: Path) -> RData:
    """Return the object tree of an .rds or .rda file. No R code is run."""
    content = read_bytes(path)
    body = content.partition(b"\n")[2] if content.startswith(_WORKSPACE_SIGNATURES) else content
    format_line, _, body = body.partition(b"\n")
    if (parser_class := _PARSERS.get(format_line.rstrip(b"\r"))) is None:
        refuse_foreign_format(content, path.name)
        raise InputError(f"{path.name} is not R data. Save it with saveRDS, or give it the extension of its format.")
    try:
        with warnings.catch_warnings(action="ignore"):
            parser = parser_class(memoryview(body), expand_altrep=True, altrep_constructor_dict=_ALTREP_CONSTRUCTORS)
            data = parser.parse_all()
            parser.check_complete()
    except _TooLargeError:
        raise InputError(f"{path.name} expands to too many values. Save only the table, with saveRDS.") from None
    except Exception as error:  # the library reports a damaged file with assertions and errors of many types
        raise InputError(
            f"{path.name} is not readable R data ({type(error).__name__}). Save only the table, with saveRDS or "
            "write.csv."
        ) from None
    return data
