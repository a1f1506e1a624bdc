"""Streaming a file of word vectors, to keep only the words that are wanted."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ldl_exp.data.readers.files import MIB, content_suffix, unpacked, unpacked_limit
from ldl_exp.data.readers.matrices import BINARY_SUFFIXES, Lines, read_matrix_file, read_text_matrix
from ldl_exp.data.readers.vector_entries import NotWord2vecError, entries_of
from ldl_exp.data.readers.workbooks import WORKBOOKS
from ldl_exp.errors import InputError
from ldl_exp.numerics.arrays import Floats

_ALWAYS_ALLOWED = 1024 * MIB  # unpacked; little of it is in memory at once
_MOST_LINES = 20_000_000


@dataclass
class WordVectors:
    """What a file has for the wanted words, in any letter case. Words are spelt as in the file.

    A word that is listed twice has its first vector, and is among `several` if the other differs.
    """

    name: str
    count: int = 0  # of all its entries
    vectors: dict[str, Floats] = field(default_factory=dict)
    places: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))  # among the entries, from 0
    several: set[str] = field(default_factory=set)
    damaged: dict[str, int] = field(default_factory=dict)  # the line
    not_utf8: dict[bytes, int] = field(default_factory=dict)  # the line, by the word with ? for each foreign byte

    def add(self, word: str, vector: Floats | None, line: int, index: int, is_constant: bool) -> None:
        """Record the file's entry number `index`. Its `vector` is None if it is damaged."""
        self.places[word].append(index)
        if vector is None:
            self.damaged.setdefault(word, line)
        elif not is_constant:  # a vector of zeros is how some files say that they have none
            first = self.vectors.setdefault(word, vector)
            if first is not vector and not np.array_equal(first, vector):
                self.several.add(word)

    def check_missing(self, missing: Collection[str]) -> None:
        """Refuse if one of these words has an entry after all, which cannot be read."""
        has_utf8 = not all(map(str.isascii, self.vectors))
        for word in missing:
            if word in self.damaged:
                raise InputError(
                    f"{self.name}, line {self.damaged[word]}: {word!r} must be followed by as many numbers as the "
                    "other words, and by no NaN or text. Mend or remove the line."
                )
            outline = _outline(word)
            if outline in self.not_utf8 and not word.isascii() and (outline.strip(b"?") or not has_utf8):
                raise InputError(
                    f"{self.name}, line {self.not_utf8[outline]}: this looks like {word!r} in another encoding than "
                    "UTF-8, such as Windows-1252 (cp1252). Save the file as UTF-8."
                )


def _outline(word: str) -> bytes:
    return word.partition(" ")[0].encode("ascii", "replace")


def _text(word: bytes) -> str:
    return unicodedata.normalize("NFC", word.decode(errors="replace"))


def _select_entries(labels: Lines, folded: set[str]) -> list[int]:
    return [index for index, (_, word) in enumerate(labels) if word.casefold() in folded]


def _collect_vectors(name: str, labels: Lines, indices: list[int], rows: np.ndarray) -> WordVectors:
    """`labels` has the line and word of every entry, and `rows` the vectors of the entries at `indices`."""
    vectors, rows = WordVectors(name, len(labels)), np.asarray(rows, dtype=float)
    is_finite, is_constant = np.isfinite(rows).all(axis=1).tolist(), (rows == rows[:, :1]).all(axis=1).tolist()
    for index, row, finite, constant in zip(indices, rows, is_finite, is_constant, strict=True):
        line, word = labels[index]
        vectors.add(word, row if finite else None, line, index, constant)
    return vectors


def _scan_binary_matrix(path: Path, folded: set[str]) -> WordVectors:
    file = read_matrix_file(path)
    if file.words is None:
        raise InputError(
            f"{path.name} is a matrix without words. Use semantics=matrix if it has a row for each word of the lexicon."
        )
    indices = _select_entries(file.words, folded)
    return _collect_vectors(path.name, file.words, indices, file.values[indices])


def _scan_text_matrix(path: Path, folded: set[str]) -> WordVectors | None:
    """Return None if the rows do not start with a word."""
    matrix = read_text_matrix(path)
    if matrix.words is None or not any(text for _, text in matrix.rows):
        return None
    indices = _select_entries(matrix.words, folded)
    return _collect_vectors(
        path.name, matrix.words, indices, matrix.parse_rows(indices) if indices else np.empty((0, 1))
    )


def scan_word_vectors(path: Path, words: Collection[str]) -> WordVectors:
    """An entry that no word needs is never parsed, and so never blocks the file."""
    folded = {word.casefold() for word in words if word.strip()}
    if content_suffix(path) in (*BINARY_SUFFIXES, *WORKBOOKS):
        return _scan_binary_matrix(path, folded)
    try:
        return _scan_word2vec(path, words, folded)
    except NotWord2vecError:
        if (vectors := _scan_text_matrix(path, folded)) is None:
            raise
        return vectors


def _scan_word2vec(path: Path, words: Collection[str], folded: set[str]) -> WordVectors:
    with unpacked(path, unpacked_limit(path, _ALWAYS_ALLOWED)) as stream:
        file = entries_of(stream, path.name)
        heads = {word.partition(" ")[0] for word in folded}
        outlines, found = set(map(_outline, words)), WordVectors(path.name)
        for line, head, content in file.entries:
            if line > _MOST_LINES:
                raise InputError(f"{path.name} has over {_MOST_LINES:,} lines. Keep those of the words you need.")
            if not head:
                continue
            text = _text(head)
            if text.casefold() in heads:
                spelling, vector = file.parse(head, content)
                if (word := _text(spelling)).casefold() in folded:
                    found.add(word, vector, line, found.count, vector is not None and vector.min() == vector.max())
            elif "\ufffd" in text and (outline := re.sub(rb"[\x80-\xff]", b"?", head)) in outlines:
                found.not_utf8.setdefault(outline, line)
            found.count += 1
    if file.promised is not None and found.count < file.promised:
        raise InputError(
            f"{path.name} promises {file.promised:,} words on its first line, but has {found.count:,}. "
            "Download it again, or correct that line if you cut the file short."
        )
    return found
