"""The entries of word2vec, fastText and GloVe files, one by one. Numbers are parsed only for those who ask."""

import codecs
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import BinaryIO

import numpy as np

from ldl_exp.data.readers.foreign_formats import refuse_foreign_format
from ldl_exp.errors import InputError
from ldl_exp.numerics.arrays import Floats

_CHUNK = 2**22  # bytes; no line is longer
_SAMPLE = 21  # lines from which the layout is told
_NUMBER = re.compile(rb"[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]+)?|[+-]?(nan|inf)|NA", re.IGNORECASE)
_QUOTED = re.compile(rb'\s*"((?:[^"]|"")+)"(?=\s)')
_OTHER_FORMATS = {
    (b"\xba\x16\x4f\x2f",): "a fastText model, not a list of vectors. Use the .vec file made with it, or export your "
    "words with: fasttext print-word-vectors MODEL < words.txt > words.vec",
    (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"): "a saved Python object, such as a gensim model. Export its "
    'vectors in gensim with: model.wv.save_word2vec_format("words.vec")',
    (b"\x93NUMPY",): "a matrix without words. Use semantics=matrix if it has a row for each word of the lexicon.",
    (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE): "in the encoding UTF-16. Save it as UTF-8.",
}


class NotWord2vecError(InputError):
    """The file is not in word2vec's layout, but may be a table with another delimiter."""


Entry = tuple[int, bytes, bytes]  # its line, its word up to the first space, and all that it holds


@dataclass(frozen=True)
class Entries:
    """`promised` is the count of words that the file's first line gives, if it does."""

    entries: Iterator[Entry]
    width: int
    promised: int | None
    binary: bool = False

    def parse(self, head: bytes, content: bytes) -> tuple[bytes, Floats | None]:
        """An entry's whole word, which may hold spaces, and its vector; None if that is damaged."""
        if self.binary:
            word, vector = head, np.frombuffer(content, "<f4")
        else:
            word, *values = content.strip().rsplit(None, self.width)
            surplus = word.split()[1:]
            if len(values) < self.width or (surplus and all(_is_value(field, values[0]) for field in surplus)):
                return head, None
            try:
                vector = np.array(b" ".join(values).replace(b",", b".").split(), dtype=float)
            except ValueError:
                return word, None
        return word, vector if np.isfinite(vector).all() else None


def _is_value(field: bytes, model: bytes) -> bool:
    """Whether it is a number written like `model`, and so no part of a word such as route 66."""
    return bool(_NUMBER.fullmatch(field)) and field.isdigit() == model.isdigit()


def _text_entries(lines: Iterable[bytes], first: int) -> Iterator[Entry]:
    for number, line in enumerate(lines, first):
        head = line[:256].split(None, 1)
        yield number, head[0] if head else b"", line


def _binary_entries(data: bytes, stream: BinaryIO, width: int, name: str) -> Iterator[Entry]:
    """Each entry is a word, a space and `width` float32 values."""
    at = number = 0
    while True:
        space = data.find(b" ", at)
        if space < 0 or space + 1 + 4 * width > len(data):
            more = stream.read(_CHUNK) if len(data) - at < _CHUNK else b""
            if not more:
                if data[at:].strip():
                    raise InputError(f"{name} breaks off after {number:,} vectors. Download it again.")
                return
            data, at = data[at:] + more, 0
            continue
        word, at, number = data[at:space].lstrip(b"\r\n"), space + 1 + 4 * width, number + 1
        yield number, word or b" ", data[space + 1 : at]


def _unquoted(line: bytes) -> bytes:
    quoted = _QUOTED.match(line)
    return quoted[1].replace(b'""', b'"') + line[quoted.end() :] if quoted else line


def _width(line: bytes) -> int:
    """How many numbers end the line, after a word."""
    fields = line.split()[1:]
    return next((i for i, field in enumerate(reversed(fields)) if not _NUMBER.fullmatch(field)), len(fields))


def entries_of(stream: BinaryIO, name: str) -> Entries:
    """Text with or without a header, or word2vec binary. Words may be quoted, as R and JudiLing write them."""
    sample = stream.read(_CHUNK).removeprefix(codecs.BOM_UTF8)
    for starts, advice in _OTHER_FORMATS.items():
        if sample.startswith(starts):
            raise InputError(f"{name} is {advice}")
    refuse_foreign_format(sample, name)
    number = 1 + sample[: len(sample) - len(sample.lstrip())].count(b"\n")
    sample = sample.lstrip()
    first, _, body = sample.partition(b"\n")
    fields, promised, width = first.split(None, 2), None, 0
    if len(fields) == 2 and all(field.isdigit() and len(field) < 12 for field in fields) and int(fields[1]) > 1:
        (promised, width), sample, number = map(int, fields), body, number + 1
    top = [line for line in sample.split(b"\n", _SAMPLE)[:_SAMPLE] if line.strip()]
    if promised is not None and top and sum(_width(line) < min(width, 2) for line in top) * 2 > len(top):
        return Entries(_binary_entries(sample, stream, width, name), width, promised, binary=True)
    width = width or Counter(map(_width, top or [b""])).most_common(1)[0][0]
    if width < 2 or b"\r" in first.strip():
        if not top:
            raise InputError(f"{name} is empty. The layout of word vectors is a word and its numbers on each line.")
        raise NotWord2vecError(
            f"{name}, line {number}: this is not a layout of word vectors. Each line must hold a word and its numbers, "
            "with spaces, commas or tabs between. For numbers alone, with a row for each word of the lexicon, use "
            "semantics=matrix."
        )
    if promised is None and b"." in body and first.split()[-width:] == [b"%d" % column for column in range(width)]:
        sample, number = body, number + 1  # the header that pandas writes
    lines: Iterable[bytes] = chain(
        io.BytesIO(sample + stream.readline(_CHUNK)), iter(lambda: stream.readline(_CHUNK), b"")
    )
    if 2 * sum(bool(_QUOTED.match(line)) for line in top) > len(top):
        lines = map(_unquoted, lines)
    return Entries(_text_entries(lines, number), width, promised)
