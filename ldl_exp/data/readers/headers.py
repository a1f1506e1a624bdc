"""The rule that finds a table's header, and the standard names of columns. docs/files.md states the rule."""

import re
from collections.abc import Iterable, Sequence
from statistics import median_low

from ldl_exp.text import clean

Rows = list[tuple[int, list[str]]]  # the line number and cells of each non-empty row

TOP = 100  # rows from which the header and the delimiter are determined
# In order of preference, as `normalize_header` spells them.
FORM = ("word", "form", "wordform", "inflectedform", "inflected", "orthform", "orthography", "ortho", "phonform")
LEXEME = ("lexeme", "lemma", "lexemeid", "citationform", "headword")
TAGS = ("tags", "tag", "features", "feats", "msd", "cell", "inflection")
FREQUENCY = ("frequency", "freq", "count")


def normalize_header(header: str) -> str:
    """Return `header` without case, punctuation, spaces or a column number: 1_Ortho gives ortho."""
    return re.sub(r"^\d+[_ ]|[\W_]", "", header.casefold())


def find_standard_header(headers: Iterable[str], names: Sequence[str]) -> str | None:
    """Return the header that has the earliest of `names`."""
    matches = [header for header in headers if normalize_header(header) in names]
    return min(matches, key=lambda header: names.index(normalize_header(header)), default=None)


def has_standard_header(headers: Iterable[str]) -> bool:
    return find_standard_header(headers, FORM + LEXEME + TAGS + FREQUENCY) is not None


def count_named_columns(cells: Iterable[str], columns: Iterable[str] | None) -> int:
    """Return how many of `columns` are among `cells`, ignoring case."""
    return len({clean(name).casefold() for name in columns or ()} & {cell.casefold() for cell in cells})


def compute_typical_width(widths: Sequence[int]) -> int:
    """Return the median of the second half of `widths`, which excludes titles."""
    return median_low(widths[len(widths) // 2 :] or [0])


def _count_filled(cells: list[str]) -> int:
    """An empty first cell counts if it is the only empty one: R and pandas leave it above the row names."""
    return len(cells) if all(cells[1:]) else sum(map(bool, cells))


def _find_table_start(rows: Rows) -> tuple[int, int]:
    """Return the indices of the first row that is no title, and of the first that fills as many cells as is typical.

    They differ if the header leaves columns unnamed.
    """
    counts = [0 if re.match("#+ ", cells[0]) else _count_filled(cells) for _, cells in rows]
    min_count = max(compute_typical_width(counts), min(2, max(counts)))
    is_phrase = [count == 1 and " " in "".join(cells) for count, (_, cells) in zip(counts, rows, strict=True)]
    start = full = next((index for index, count in enumerate(counts) if count >= min_count and not is_phrase[index]), 0)
    min_length = compute_typical_width([len(cells) for _, cells in rows]) - 1  # R omits the cell above row names
    while start and counts[start - 1] > 1 and len(rows[start - 1][1]) >= min_length and not _follows_gap(rows, start):
        start -= 1
    return start, full


def _follows_gap(rows: Rows, index: int) -> bool:
    line, cells = rows[index - 1]
    return index > 0 and rows[index][0] > line + 1 + "".join(cells).count("\n")


def find_header(rows: Rows, columns: Sequence[str] | None, header_line: int | None = None) -> int:
    """Return the index in `rows` of the header, or of the first data row if `columns` is None.

    Parameters
    ----------
    columns
        The columns that the settings name. None means that the table has no header.
    header_line
        The header's line number, if the user has stated it.
    """
    if header_line is not None:
        return next((index for index, (line, _) in enumerate(rows) if line >= header_line), len(rows))
    if not (rows := rows[:TOP]):
        return 0
    start, full = _find_table_start(rows)
    if columns is None:
        return start if _follows_gap(rows, start) and len(rows[-1][1]) > 1 else 0
    named = [count_named_columns(cells, columns) for _, cells in rows]
    if max_named := max(named[: start + 1]):
        return start if named[start] == max_named else named.index(max_named)
    # Group names or metadata may resemble a header. One matching cell below them could be a word, but not two.
    if (column_count := len({clean(name).casefold() for name in columns})) > 1 and column_count in named:
        return named.index(column_count)
    after_gap = next((index for index in range(start + 1, len(rows)) if _follows_gap(rows, index)), full)
    return next((index for index in (full, after_gap) if named[index] >= min(2, len(rows[index][1]))), start)
