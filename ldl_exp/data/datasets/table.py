"""The user's own spreadsheet."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, ClassVar

from annotated_types import Ge

from ldl_exp.data.datasets import Dataset
from ldl_exp.data.readers.delimited import DelimiterName
from ldl_exp.data.readers.files import ENCODING, existing
from ldl_exp.data.readers.headers import has_standard_header
from ldl_exp.data.readers.spreadsheets import read_spreadsheet
from ldl_exp.data.sheet import Sheet
from ldl_exp.errors import InputError, listing


@dataclass(frozen=True, kw_only=True)
class Table(Dataset):
    """A row for each word.

    Parameters
    ----------
    worksheet
        The sheet of a workbook, or the object in R data. None is the one that has the columns.
    header
        Whether there is one, or its line number. Without one, the columns are called 1, 2, and so on. With None there
        is one unless `form` is such a number.
    delimiter
        None is the one that divides the header and the rows.
    quotes
        Whether " encloses cells, or is a sign like any other.
    """

    advice_on_columns: ClassVar[str] = (
        " If the file has no header, give the columns' numbers, from 1, and dataset.header=false. If the header is on "
        "another line, set dataset.header to its number. For a column per paradigm cell, use dataset=wide."
    )

    path: str | None = None
    encoding: str = ENCODING
    worksheet: str | None = None
    header: bool | Annotated[int, Ge(1)] | None = None
    delimiter: DelimiterName | None = None
    quotes: bool = True

    def inputs(self) -> dict[str, Path]:
        return {"dataset": existing(self.path, "dataset.path")}

    def read_with(self, path: Path, wanted: list[str] | None) -> Sheet:
        """The table whose header has the `wanted` columns, or with None the table as if it had no header."""
        header_line = None if isinstance(self.header, bool) else self.header
        return read_spreadsheet(path, wanted, self.encoding, self.worksheet, self.quotes, self.delimiter, header_line)

    def read(self, path: Path) -> Sheet:
        if self.header is not None:
            return self.read_with(path, self.columns if self.header else None)
        if not all(column.isdecimal() for column in self.columns):
            return self.read_with(path, self.columns)
        sheet = self.read_with(path, None)
        first = sheet.cells.iloc[0].tolist()
        if len(first) > 1 and set(self.columns) <= set(first) and all(map(str.isdecimal, filter(None, first))):
            return self.read_with(path, self.columns)
        if has_standard_header(first):
            raise InputError(
                f"{sheet.place(0)} looks like a header ({listing(first, 4)}). Name the columns by it, or add "
                "dataset.header=false if it is a word."
            )
        return sheet.noting(f"{path.name} is read without a header: {listing(first, 3)} is its first word's row.")
