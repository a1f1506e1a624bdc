"""The rows of Excel and OpenDocument workbooks."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile, is_zipfile

lazy from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

from ldl_exp.data.readers.files import check_archive_size
from ldl_exp.data.readers.foreign_formats import refuse_placeholder
from ldl_exp.data.readers.headers import Rows, count_named_columns, find_header
from ldl_exp.errors import InputError, listing
from ldl_exp.text import cell_text

WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".xlsb", ".ods"}


def _cell_text(value: Any) -> str:
    return str(value).upper() if isinstance(value, bool) else cell_text(value)


def _grid(worksheet: Any, merges: bool) -> list[list[Any]]:
    """A cell that is merged over several rows, as a lexeme often is, counts in each of them."""
    grid = worksheet.to_python(skip_empty_area=False)
    for (top, column), (bottom, _) in worksheet.merged_cell_ranges if merges else []:
        for row in grid[top + 1 : bottom + 1]:
            row[column : column + 1] = grid[top][column : column + 1]
    return grid


def _grids(path: Path, sheet: str | None) -> dict[str, list[list[Any]]]:
    refuse_placeholder(path)
    try:
        if is_zipfile(path):
            with ZipFile(path) as archive:
                check_archive_size(archive, path)
        book = CalamineWorkbook.from_path(path)
        names = [about.name for about in book.sheets_metadata if about.typ == SheetTypeEnum.WorkSheet]
        if sheet is not None and sheet not in names:
            raise InputError(f"{path.name} has no sheet {sheet!r}. Set dataset.worksheet to: {listing(names)}.")
        merges = path.suffix.lower() not in (".ods", ".xlsb")
        chosen = [sheet] if sheet else names
        return {name: _grid(book.get_sheet_by_name(name, load_merged_cells=merges), merges) for name in chosen}
    except (CalamineError, BadZipFile, NotImplementedError, UnicodeError, OSError) as error:
        raise InputError(f"{path.name} is not a readable workbook ({error}). Save it again as .xlsx.") from None


def select_table(
    path: Path, tables: Mapping[str, tuple[Sequence[str], int]], columns: Sequence[str] | None, noun: str = "sheet"
) -> str:
    """Return the name of the table that has most of `columns`. `tables` maps each name to its header and row count."""
    named = {name: count_named_columns(header, columns) for name, (header, _) in tables.items()}
    most = max(named.values())
    best = [name for name in tables if named[name] == most]
    if most == 1 < len({column.casefold() for column in columns or ()}):  # a legend may start with a column's name
        best = [name for name in tables if name in best or tables[name][1] > tables[best[0]][1]]
    if len(best) > 1:
        choices = listing(f"{name} ({tables[name][1]:,} rows)" for name in best)
        raise InputError(
            f"Several {noun}s of {path.name} could hold the table. Set dataset.worksheet to one: {choices}."
        )
    return best[0]


def read_workbook_rows(path: Path, columns: Sequence[str] | None, sheet: str | None, header_line: int | None) -> Rows:
    """Return the rows of one sheet from its header on. `columns` and `header_line` are as in `find_header`."""
    sheets: dict[str, Rows] = {}
    for name, grid in _grids(path, sheet).items():
        texts = ((line, [_cell_text(value) for value in values]) for line, values in enumerate(grid, 1))
        rows = [row for row in texts if any(row[1])]
        sheets[name] = rows[find_header(rows, columns, header_line) :]
    header_count = int(columns is not None)
    tables = {name: (rows[0][1], len(rows) - header_count) for name, rows in sheets.items() if rows[header_count:]}
    return sheets[select_table(path, tables, columns)] if tables else []
