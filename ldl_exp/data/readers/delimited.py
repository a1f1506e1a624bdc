"""The rows of delimited text, and the rule that finds the delimiter. docs/files.md states the rule."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Literal

from ldl_exp.data.readers.cmudict import is_pronouncing_dictionary
from ldl_exp.data.readers.files import read_text
from ldl_exp.data.readers.headers import TOP, Rows, compute_typical_width, count_named_columns, find_header
from ldl_exp.data.readers.pcibex import is_pcibex_results, read_pcibex_rows
from ldl_exp.errors import InputError

DelimiterName = Literal["tab", "comma", "semicolon", "bar", "backslash", "space"]
DELIMITERS = {"tab": "\t", "comma": ",", "semicolon": ";", "bar": "|", "backslash": "\\", "space": " "}

_MAX_CELL_LENGTH = 2**30  # jsPsych stores recordings and gaze data in single cells
_NUMBER = r"[0-9][0-9.,]*(?:[eE][+-]?[0-9]+)?"
_WORD = r'[^\s,;|\\"]+'
# For each order of a frequency list: the pattern of a typical line, and the pattern that divides any line.
_FREQUENCY_LISTS = (
    (re.compile(rf" *{_WORD} +{_NUMBER}\s*"), re.compile(r"(.*\S)\s+(\S+)")),
    (re.compile(rf" *{_NUMBER} +{_WORD}\s*"), re.compile(r"(\S+(?=\s)|[0-9]+$)\s*(.*)")),
)
_UNIQ_COUNT = re.compile(r"\A *([0-9]+) (?=[^\s,;|\\]|$)")
_QUOTE_ADVICE = (
    'If " is a sign like any other, as in SAMPA, add dataset.quotes=false. Otherwise a cell that holds it must be '
    'quoted, with the mark doubled ("""a").'
)


def _parse_rows(
    lines: list[str], delimiter: str, quotes: bool, name: str, first_line: int = 1, strict: bool = False
) -> Iterator[tuple[int, list[str]]]:
    csv.field_size_limit(_MAX_CELL_LENGTH)
    quoting = csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE
    source = islice(lines, first_line - 1, None)
    reader = csv.reader(source, delimiter=delimiter, skipinitialspace=True, strict=strict, quoting=quoting)  # type: ignore[arg-type]
    line = first_line
    try:
        for cells in reader:
            next_line = first_line + reader.line_num
            if strict and next_line > line + 1 and len(cells) > 1:
                spanned = (text for text in lines[line - 1 : next_line - 1] if text.strip())
                if all(text.count(delimiter) == len(cells) - 1 for text in spanned):
                    raise csv.Error(f"its quotation mark swallows the rows up to line {next_line - 1}")
            if any(cells := [cell.strip() for cell in cells]):
                yield line, cells
            line = next_line
    except csv.Error as error:
        raise InputError(f"{name}, line {line}: a cell cannot be read ({error}). {_QUOTE_ADVICE}") from None


def _is_majority(matches: Sequence[object]) -> bool:
    return 2 * sum(map(bool, matches)) > len(matches)


def _split_frequency_list(lines: list[str], sample: list[str]) -> Rows | None:
    """Return a word and a count for each line, if most of `sample` has that layout. A word may hold any character."""
    for typical, divider in _FREQUENCY_LISTS:
        if _is_majority([typical.fullmatch(text) for text in sample]):
            texts = [(line, text) for line, text in enumerate(map(str.strip, lines), 1) if text]
            return [(line, list(m.groups()) if (m := divider.fullmatch(text)) else [text]) for line, text in texts]
    return None


def _detect_delimiter(
    sample_table: Callable[[str], Rows], sample: list[str], columns: Sequence[str] | None, name: str
) -> str | None:
    """Return the delimiter that divides the header and the rows below it. `sample_table` gives both for a delimiter."""
    ranks: dict[str, tuple[int, ...]] = {}
    for label, delimiter in DELIMITERS.items():
        if not (rows := sample_table(delimiter)):
            continue
        (line, header), widths = rows[0], [len(cells) for _, cells in rows]
        named, divides_rows = count_named_columns(header, columns), compute_typical_width(widths) > 1
        fits = len(header) > 1 and (named > 0 or (divides_rows and min(widths[:2]) > 1))
        if delimiter == " ":  # it also occurs inside phrases, so it needs named columns, numbers or quoted cells
            has_values = _is_majority([re.search(rf'(^| ){_NUMBER}( |$)|" +"', text.strip()) for text in sample])
            fits = divides_rows and ((fits and named > 0) or (has_values and not ranks))
        if fits:
            ranks[label] = (named, delimiter != " ", -line, delimiter == "\t", len(set(widths)) == 1)
    if len(best := [label for label, rank in ranks.items() if rank == max(ranks.values())]) > 1:
        settings = " or ".join(f"dataset.delimiter={label}" for label in best)
        raise InputError(f"The columns of {name} could be divided at each {' or '.join(best)}. Add {settings}.")
    return DELIMITERS[best[0]] if best else None


def read_delimited_rows(
    path: Path,
    columns: Sequence[str] | None,
    encoding: str,
    quotes: bool,
    delimiter: str | None = None,
    header_line: int | None = None,
) -> tuple[Rows, str]:
    """Return the rows from the header on, and the delimiter. `columns` and `header_line` are as in `find_header`."""
    text = read_text(path, encoding).replace("\n\ufeff", "\n")  # concatenated files repeat the byte-order mark
    if re.match(r'\s*(\[\s*)?\{\s*"', text):
        raise InputError(
            f"{path.name} is JSON. Export the table as CSV or, if it holds trials, name it in stimuli.path."
        )
    if text.lstrip().startswith("*** Header Start ***"):
        raise InputError(f"{path.name} is a raw E-Prime log. Open its .edat file in E-DataAid, and export it as text.")
    if quotes:
        text = re.sub(r'"[ \xa0]+(?=[,;\t|\n])', '"', text)
    lines = [line + "\n" for line in text.split("\n")]
    sample = list(islice(filter(str.strip, lines), TOP))

    if is_pcibex_results(sample):
        return read_pcibex_rows(lines, path), ","

    def sample_table(candidate: str) -> Rows:
        rows = list(islice(_parse_rows(lines, candidate, quotes, path.name, header_line or 1), TOP))
        return rows[find_header(rows, columns, header_line) :]

    if delimiter in (None, " ") and (rows := _split_frequency_list(lines, sample)):
        return rows[find_header(rows, columns, header_line) :], " "
    if delimiter is None:
        delimiter = _detect_delimiter(sample_table, sample, columns, path.name)
    if delimiter is None:
        if is_pronouncing_dictionary(sample):
            raise InputError(f"{path.name} has a word and its phones on each line. Read it with dataset=cmudict.")
        delimiter = ","  # one column, quoted as in CSV
    elif _is_majority([text.startswith(" ") for text in sample]) and all(map(_UNIQ_COUNT.match, sample)):
        # uniq -c puts a right-aligned count and a space before each row of a table.
        lines = [_UNIQ_COUNT.sub(lambda match: match[1] + delimiter, line) for line in lines]
    top = sample_table(delimiter)
    return list(_parse_rows(lines, delimiter, quotes, path.name, top[0][0], strict=True)) if top else [], delimiter
