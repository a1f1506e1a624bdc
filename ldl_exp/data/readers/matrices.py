"""A matrix: NumPy or R data, or text that may have a header and a word before each row, as JudiLing saves it."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
lazy import pyarrow.csv as arrow_csv

from ldl_exp.data.missing_values import MISSING_MARKERS
from ldl_exp.data.readers.files import MIB, R_SUFFIXES, check_expanded_size, content_suffix, read_lines
from ldl_exp.data.readers.numpy_files import read_npy, read_npz
from ldl_exp.data.readers.workbooks import WORKBOOKS
from ldl_exp.errors import InputError
from ldl_exp.model.meanings.vectors import checked
from ldl_exp.numerics.arrays import Floats
lazy from ldl_exp.data.readers.r_data import read_r_matrix

Lines = list[tuple[int, str]]

BINARY_SUFFIXES = (".npz", *R_SUFFIXES)  # of the formats that can hold words beside the numbers
_NUMBER = re.compile(r'"?[+-]?(([0-9]+[.,]?[0-9]*|[.,][0-9]+)(e[+-]?[0-9]+)?|nan|inf)"?', re.IGNORECASE)
_QUOTED = re.compile(r'\s*"((?:[^"]|"")*)"')
_BRACKETED = re.compile(r'\s*"?\[\s*([^][]+)\]"?')
_MIN_ROWS_FOR_ARROW = 1000  # its cost per column outweighs the gain for fewer rows
_SAMPLE = 25  # lines from which the layout is told


@dataclass(frozen=True)
class MatrixFile:
    """`values` are unchecked. `words` has each row's line and word, if the file gives words."""

    values: np.ndarray
    words: Lines | None = None


@dataclass(frozen=True)
class TextMatrix:
    """The rows of a text matrix, with their numbers not yet parsed. `words` is as in `MatrixFile`."""

    path: Path
    rows: Lines
    separator: str | None
    words: Lines | None = None

    def parse_rows(self, indices: Iterable[int] | None = None, advice: str = "") -> np.ndarray:
        """Return the rows at `indices`, or all. `advice` ends the message about rows of unequal length."""
        rows = self.rows if indices is None else [self.rows[index] for index in indices]
        return _numbers(rows, self.separator, self.path.name, advice)

    def parse_padded(self) -> np.ndarray:
        """Return all rows, padded on the right with zeros. Missing values at a row's end count as padding."""
        by_length: dict[int, list[int]] = defaultdict(list)
        rows = []
        for index, (line, text) in enumerate(self.rows):
            fields = text.split(self.separator)
            while len(fields) > 1 and fields[-1].strip() in MISSING_MARKERS:
                fields.pop()
            by_length[len(fields)].append(index)
            rows.append((line, (self.separator or " ").join(fields)))
        check_expanded_size(np.dtype(float).itemsize * len(rows) * max(by_length), self.path)
        values = np.zeros((len(rows), max(by_length)))
        for indices in by_length.values():
            block = _numbers([rows[index] for index in indices], self.separator, self.path.name)
            values[indices, : block.shape[1]] = block
        return values


def _separator(row: str) -> str | None:
    """A semicolon, a tab or a comma, or None for spaces. Commas beside any other are decimal."""
    end = _QUOTED.sub(" x", row.strip(), count=1) if _QUOTED.match(row) else row.strip()
    if mark := next((mark for mark in ";\t" if mark in end[1:]), None):
        return mark
    return "," if "," in end and not re.search(r'\d"? +"?[-+.\d][^ ]*$', end) else None


def _fields(row: str, separator: str | None) -> list[str]:
    """A quoted first field stays whole."""
    quoted = _QUOTED.match(row)
    rest = [field.strip() for field in row[quoted.end() if quoted else 0 :].split(separator)]
    return [quoted[0].strip(), *rest[1 if separator else 0 :]] if quoted else rest


def _counts_up(fields: list[str]) -> bool:
    """Whether these are the names that R and pandas give to rows or columns that have none."""
    names = [field.strip('"') for field in fields]
    return any(names == list(map(str, range(start, start + len(names)))) for start in (0, 1))


def _is_header(fields: list[str], below: list[list[str]]) -> bool:
    if not any(map(_NUMBER.fullmatch, fields[1:] or fields)) and "NA" not in fields:
        return True
    is_word2vec = len(fields) == 2 and fields[1] == str(len(below[-1]) - 1)
    has_decimals = any(re.search("[0-9][.,][0-9]", field) for row in below for field in row)
    is_numbered = _counts_up([field for field in fields if _NUMBER.fullmatch(field)] or fields)
    return is_word2vec or (is_numbered and (has_decimals or not fields[0].strip('"')))


def _split_word(row: str, separator: str | None, width: int) -> tuple[str, str]:
    """A row's word, and the text of its `width` numbers."""
    if quoted := _QUOTED.match(row):
        return quoted[1].replace('""', '"').strip(), row[quoted.end() :].lstrip(" ").removeprefix(separator or "")
    word, *rest = row.split(separator, 1)
    if separator is None and rest and not _NUMBER.match(rest[0]):  # a word with a space in it
        word, *values = row.rsplit(None, width)
        rest = [" ".join(values)]
    return word.strip(), "".join(rest)


def _parse_regular_rows(rows: list[str], delimiter: str) -> np.ndarray | None:
    """Parse faster than NumPy does. Return None unless exactly one `delimiter` stands between the numbers."""
    types = {str(index): pa.float64() for index in range(rows[0].count(delimiter) + 1)}
    try:
        table = arrow_csv.read_csv(
            pa.py_buffer("\n".join(rows).encode()),
            arrow_csv.ReadOptions(column_names=list(types), block_size=16 * MIB),
            arrow_csv.ParseOptions(delimiter=delimiter, quote_char=False),
            arrow_csv.ConvertOptions(column_types=types, null_values=[]),
        )
    except pa.ArrowInvalid:
        return None
    return np.ascontiguousarray(np.array([column.to_numpy() for column in table.columns]).T)


def _numbers(lines: Lines, separator: str | None, name: str, advice: str = "") -> np.ndarray:
    rows = [(text if separator == "," else text.replace(",", ".")).strip() or "none" for _, text in lines]

    def parse(texts: list[str]) -> np.ndarray:
        return np.loadtxt(texts, delimiter=separator, ndmin=2, quotechar='"', comments=None)

    if len(rows) >= _MIN_ROWS_FOR_ARROW and (regular := _parse_regular_rows(rows, separator or " ")) is not None:
        return regular
    try:
        if len(values := parse(rows)) == len(rows):
            return values
    except ValueError:
        pass
    for (line, _), row in zip(lines, rows, strict=True):  # noqa: B007
        try:
            if len(parse([rows[0], row, rows[0]])) != 3:
                break
        except ValueError:
            break
    raise InputError(
        f"{name}, line {line}: every line must hold the same count of numbers, after a word if the others have one. "
        f"Mend or remove it{advice}."
    )


def _strip_brackets(row: str) -> str:
    """Julia and Python print a row of numbers as [0.1, 0.3]."""
    return match[1] if row.endswith(("]", ']"')) and (match := _BRACKETED.fullmatch(row)) else row


def _split_first_column(lines: Lines, separator: str | None, has_header: bool) -> tuple[Lines, Lines | None]:
    """Return the rows without any row numbers and words before their values, and those words."""
    top = [_fields(row, separator) for _, row in lines[:_SAMPLE]]
    firsts = [fields[0] for fields in top]
    only_first_is_quoted = all(row[0].startswith('"') and not row[-1].endswith('"') for row in top)
    has_words = only_first_is_quoted or 2 * sum(not _NUMBER.fullmatch(field) for field in firsts) > len(top)
    has_decimals = len(top) > 2 and all(re.search("[0-9][.,][0-9]", " ".join(fields[1:])) for fields in top)
    second_has_words = 2 * sum(not _NUMBER.fullmatch(field) for fields in top for field in fields[1:2]) > len(top)
    has_row_numbers = _counts_up(firsts) and (has_header or has_words or has_decimals)
    # The row numbers of a filtered or sorted data frame are not consecutive.
    has_row_numbers |= has_header and second_has_words and all(first.strip('"').isdecimal() for first in firsts)
    if not has_words and not has_row_numbers:
        return lines, None
    width = min(map(len, top)) - 1
    parts = [(line, *_split_word(row, separator, width)) for line, row in lines]
    rows = [(line, rest) for line, _, rest in parts]
    if not has_row_numbers:
        return rows, [(line, word) for line, word, _ in parts]
    if not second_has_words:
        return rows, None
    parts = [(line, *_split_word(row, separator, width - 1)) for line, row in rows]
    return [(line, rest) for line, _, rest in parts], [(line, word) for line, word, _ in parts]


def _split_last_column(lines: Lines, separator: str | None) -> tuple[Lines, Lines | None]:
    """Return the rows without the words that follow their values, and those words; or the rows unchanged."""
    lasts = [row.rsplit(separator, 1)[-1].strip() for _, row in lines[:_SAMPLE]]
    word_count = sum(not _NUMBER.fullmatch(last) and last not in MISSING_MARKERS for last in lasts)
    if separator is None or 2 * word_count <= len(lasts):
        return lines, None
    rows, words = [], []
    for line, row in lines:
        is_quoted = row.endswith('"')
        values, _, word = row.rpartition(f'{separator}"' if is_quoted else separator)
        rows.append((line, values))
        words.append((line, (word[:-1].replace('""', '"') if is_quoted else word).strip()))
    return rows, words


def read_text_matrix(path: Path) -> TextMatrix:
    if content_suffix(path) in WORKBOOKS:
        raise InputError(f"{path.name} is a workbook. Save its numbers as CSV.")
    lines = [(line, _strip_brackets(row)) for line, text in read_lines(path) if (row := text.rstrip(",;\t "))]
    if not lines:
        raise InputError(f"{path.name} is empty. It needs one row of numbers per word.")
    # The first line may be a header, and a short line may have a single value.
    separator = _separator(max((row for _, row in lines[1:_SAMPLE] or lines), key=len))
    top = [_fields(row, separator) for _, row in lines[:_SAMPLE]]
    has_header = len(top) > 1 and _is_header(top[0], top[1:])
    rows, words = _split_first_column(lines[1:] if has_header else lines, separator, has_header)
    if words is None:
        rows, words = _split_last_column(rows, separator)
    return TextMatrix(path, rows, separator, words)


def read_matrix_file(path: Path, pad: bool | None = None) -> MatrixFile:
    """Read a matrix. `pad` is the value of cues.pad, or None if the file is not that of the cues."""
    suffix = content_suffix(path)
    if suffix == ".npy":
        file = MatrixFile(read_npy(path))
    elif suffix in BINARY_SUFFIXES:
        values, words = read_npz(path) if suffix == ".npz" else read_r_matrix(path)
        file = MatrixFile(values, None if words is None else list(enumerate(words, 1)))
    else:
        matrix = read_text_matrix(path)
        advice = "" if pad is None else ", or add cues.pad=true to fill short rows with 0"
        return MatrixFile(matrix.parse_padded() if pad else matrix.parse_rows(advice=advice), matrix.words)
    if pad and file.values.ndim == 2 and file.values.dtype.kind == "f":
        is_padding = np.logical_and.accumulate(np.isnan(file.values)[:, ::-1], axis=1)[:, ::-1]
        return MatrixFile(np.where(is_padding, 0.0, file.values), file.words)
    return file


def read_matrix(path: Path) -> Floats:
    return checked(read_matrix_file(path).values, path.name)
