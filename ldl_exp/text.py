"""Users' text, as it is compared everywhere."""

import unicodedata
from collections.abc import Iterable

import pandas as pd


def clean(text: str) -> str:
    """Accents composed, and no space at the ends."""
    return unicodedata.normalize("NFC", text).strip()


def cell_text(value: object) -> str:
    """A value as a file would hold it. A whole number has no decimals, though a gap made its column a float."""
    return str(int(value)) if isinstance(value, float) and value.is_integer() else clean(str(value))


def column_text(column: pd.Series) -> pd.Series:
    """`cell_text` of each value, and "" for a missing one."""
    if isinstance(column.dtype, pd.StringDtype):
        return column.astype("str").fillna("").str.normalize("NFC").str.strip()
    return column.astype(object).map(cell_text, na_action="ignore").astype("str").fillna("")


def without_na(cells: pd.Series, forms: pd.Series | None) -> pd.Series:
    """NA is R's empty cell, unless these cells may spell the word and the word is NA too."""
    missing = cells == "NA"
    return cells.mask(missing if forms is None else missing & (forms.str.upper() != "NA"), "")


def find_column(columns: Iterable[str], name: str) -> list[str]:
    """The column of that name or, failing that, those that differ from it only in letter case."""
    name, columns = clean(name), list(columns)
    return [c for c in columns if c == name] or [c for c in columns if c.casefold() == name.casefold()]
