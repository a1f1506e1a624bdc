"""Tables as people save them: delimited text, workbooks and R data."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from ldl_exp.data.readers.delimited import DELIMITERS, read_delimited_rows
from ldl_exp.data.readers.files import ENCODING, R_SUFFIXES, content_suffix
from ldl_exp.data.readers.headers import Rows
from ldl_exp.data.readers.workbooks import WORKBOOKS, read_workbook_rows
from ldl_exp.data.sheet import Sheet
from ldl_exp.digests import path_digest
from ldl_exp.errors import InputError
from ldl_exp.text import clean
lazy from ldl_exp.data.readers.r_data import read_r_table

_MOST_COLUMNS = 16_384  # as in Excel
_TRAILER = "END OF FILE"  # the last row of Gorilla's exports


def _column_names(header: list[str], wanted: Sequence[str], place: str) -> list[str]:
    names: list[str] = []
    for number, name in enumerate(header, 1):
        if name in names and name.casefold() in {clean(column).casefold() for column in wanted}:
            raise InputError(f"{place}: two columns are called {name!r}. Rename one.")
        names.append(name if name and name not in names else f"{name or 'column'}_{number}")
    return names


def _has_row_names(header: list[str], body: Rows) -> bool:
    """R's write.table gives each row a name, and that column no header."""
    longer = all(len(cells) == len(header) + 1 for _, cells in body)
    return longer and any(cells[-1] for _, cells in body) and all(cells[0].isdigit() for _, cells in body)


def sheet_of(rows: Rows, wanted: Sequence[str] | None, path: Path, decimal: str | None) -> Sheet:
    """The first row is the header. With `wanted` None there is none, and the columns are called 1, 2, and so on."""
    header_line, header = rows[0] if rows else (1, [])
    if len(header) > _MOST_COLUMNS:
        raise InputError(f"{path.name}, line {header_line}: there are over {_MOST_COLUMNS:,} columns. Remove some.")
    if wanted is None:
        header, body, model = [str(i) for i, _ in enumerate(header, 1)], rows, "the row"
    else:
        body = [row for row in rows[1:] if (row[1] != header and row[1][0] != _TRAILER) or len(header) == 1]
        model = "the header"
        if body and _has_row_names(header, body):
            header = ["", *header]
    named = max((i for i, name in enumerate(header, 1) if name), default=0)
    width = len(header)
    for line, cells in body:
        if len(cells) != width:
            if len(cells) < named or any(cells[width:]):
                raise InputError(
                    f"{path.name}, line {line}: {len(cells)} cells, but {model} on line {header_line} has "
                    f"{width}. Remove the line if it is no word, fix its separators, or set dataset.header to the "
                    "header's line number."
                )
            cells[:] = [*cells, *[""] * width][:width]
    names = _column_names(header, wanted or (), f"{path.name}, line {header_line}")
    columns = zip(names, header, zip(*(cells for _, cells in body), strict=True), strict=False)
    frame = pd.DataFrame({name: values for name, given, values in columns if given or any(values)}, dtype="str")
    return Sheet.of(frame, [line for line, _ in body], path.name, path_digest(path), decimal)


def read_spreadsheet(
    path: Path,
    wanted: Sequence[str] | None,
    encoding: str = ENCODING,
    sheet: str | None = None,
    quotes: bool = True,
    delimiter: str | None = None,
    header_line: int | None = None,
) -> Sheet:
    """Read delimited text, a workbook or R data. Every cell stays text.

    Parameters
    ----------
    wanted
        The columns that the settings name. None means that the table has no header.
    sheet
        The name of a worksheet, or of an object in R data.
    delimiter
        A key of `DELIMITERS`. None applies the delimiter rule.
    header_line
        The header's line number. None applies the header rule.
    """
    if content_suffix(path) in R_SUFFIXES:
        return read_r_table(path, wanted, encoding, sheet)
    if path.suffix.lower() in WORKBOOKS:
        return sheet_of(read_workbook_rows(path, wanted, sheet, header_line), wanted, path, ".")
    if content_suffix(path) in WORKBOOKS:
        raise InputError(f"{path.name} is a packed workbook. Unpack it.")
    if content_suffix(path) == ".json":
        raise InputError(
            f"{path.name} is JSON. Export the table as CSV or, for a dataset's metadata, use dataset=paralex or "
            "dataset=cldf. A trial list belongs in stimuli.path."
        )
    stated = delimiter and DELIMITERS[delimiter]
    rows, character = read_delimited_rows(path, wanted, encoding, quotes, stated, header_line)
    return sheet_of(rows, wanted, path, "." if character == "," else None)
