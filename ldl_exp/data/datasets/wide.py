"""A paradigm table: a row for each lexeme, and a column for each cell."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, ClassVar

import numpy as np
import pandas as pd
from annotated_types import MinLen

from ldl_exp.data.datasets.table import Table
from ldl_exp.data.missing_values import UNAMBIGUOUS_MARKERS
from ldl_exp.data.readers import headers
from ldl_exp.data.readers.numbers import holds_numbers
from ldl_exp.data.sheet import Sheet
from ldl_exp.errors import InputError, listing
from ldl_exp.text import find_column

_OURS = ("lexeme", "cell", "form")
_ABOUT_THE_LEXEME = (
    *headers.LEXEME, *headers.FREQUENCY, "id", "gloss", "meaning", "translation", "english", "class", "inflectionclass",
    "conjugation", "declension", "gender", "pos", "note", "notes", "comment", "comments", "source", "variants",
)  # fmt: skip


@dataclass(frozen=True, kw_only=True)
class Wide(Table):
    """It is read as a table with the columns lexeme, cell and form, and with those that describe the lexeme.

    Parameters
    ----------
    lexeme
        Its column. None is the one with such a name, or else the first that holds text.
    cells
        The columns of forms. By default, all that no other setting names, except numbers, glosses and the like.
    """

    expects_variants: ClassVar[bool] = True
    advice_on_columns: ClassVar[str] = ""

    form: str = "form"
    features: tuple[str, ...] = ("lexeme", "cell")
    feature_separator: Annotated[str, MinLen(1)] | None = "."
    lexeme: str | None = None
    cells: tuple[str, ...] = ()

    def _lexeme_column(self, sheet: Sheet) -> str:
        if self.lexeme:
            return sheet.column(self.lexeme, "dataset.lexeme")
        texts = (name for name, cells in sheet.cells.items() if not holds_numbers(cells))
        return headers.find_standard_header(sheet.cells, headers.LEXEME) or str(next(texts, sheet.cells.columns[0]))

    def _cell_columns(self, sheet: Sheet, lexeme: str) -> list[str]:
        if self.cells:
            return list(dict.fromkeys(sheet.column(name, "dataset.cells") for name in self.cells))
        named = {lexeme, *(found for name in self.columns for found in find_column(sheet.cells, name))}
        return [
            name
            for name in sheet.cells.columns
            if name not in named
            and not headers.find_standard_header([name], _ABOUT_THE_LEXEME)
            and not holds_numbers(sheet.cells[name])
        ]

    def _as_features(self, cells: list[str]) -> list[str]:
        """Headers that never use `feature_separator` are divided at semicolons, underscores and spaces."""
        separator = self.feature_separator
        if separator is None or (all(";" not in cell for cell in cells) and any(separator in cell for cell in cells)):
            return cells
        return [separator.join(re.split(r"[;_\s]+(?![^()]*\))", cell)) for cell in cells]

    def read(self, path: Path) -> Sheet:
        if self.header is False:
            raise InputError("dataset=wide takes the cells' features from the header. Remove dataset.header=false.")
        sheet = self.read_with(path, [*filter(None, [self.lexeme]), *self.cells])
        lexeme = self._lexeme_column(sheet)
        cells = self._cell_columns(sheet, lexeme)
        if not cells or (not self.cells and headers.find_standard_header(cells + list(sheet.cells), headers.FORM)):
            raise InputError(
                f"{path.name} does not look like a table with a column for each cell. Use dataset=table if it has a "
                "row for each word, or name the columns of forms in dataset.cells."
            )
        if unnamed := [cell for cell in cells if re.fullmatch(r"column_\d+", cell)]:
            raise InputError(f"{path.name}: {unnamed[0]} has forms but no header. Write its features above it.")
        if (empty := (sheet.cells[lexeme] == "").to_numpy()).any():
            raise InputError(
                f"{sheet.place(int(np.argmax(empty)))}: the lexeme is empty. Fill it in, or remove the row; "
                "the header must be one line, with cells such as prs.1.sg."
            )
        others = [name for name in sheet.cells.columns if name not in {lexeme, *cells}]
        rows = np.repeat(np.arange(len(sheet)), len(cells))
        long = sheet.cells[[lexeme, *others]].iloc[rows].reset_index(drop=True)
        long.columns = ["lexeme", *(f"{name}_input" if name.casefold() in _OURS else name for name in others)]
        forms = pd.Series(sheet.cells[cells].to_numpy().ravel(), dtype="str")
        long.insert(1, "cell", pd.array(self._as_features(cells) * len(sheet), dtype="str"))
        long.insert(2, "form", forms.mask(forms.isin(UNAMBIGUOUS_MARKERS), ""))
        notes = [f"These columns are not read as cells: {listing(others)}. dataset.cells names the cells."]
        return sheet.with_rows(long, rows).noting(*(notes if others and not self.cells else []))
