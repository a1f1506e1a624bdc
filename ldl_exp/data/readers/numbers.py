"""Numbers in a sheet's cells, written with a decimal point or a decimal comma."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa

from ldl_exp.data.missing_values import is_missing
from ldl_exp.data.sheet import Sheet
from ldl_exp.errors import InputError
from ldl_exp.numerics.arrays import Floats

_CODE = r"[+-]?0[0-9].*|[+-]?[0-9]{16,}"  # 007, or a number too long to be exact: labels, not amounts


class AmbiguousNumbers(InputError):
    """Both decimal marks fit a column, and give different values."""


def _read(texts: pd.Series, decimal: str) -> Floats:
    """The numbers under one convention; NaN where a text is none."""
    grouping = "[ '’\xa0\u202f" + ("," if decimal == "." else ".") + "]"
    mark = re.escape(decimal)
    whole = rf"([0-9]+|[1-9][0-9]{{0,2}}({grouping}[0-9]{{3}})+)"
    fits = texts.str.fullmatch(rf"[+−-]?({whole}({mark}[0-9]*)?|{mark}[0-9]+)([eE][+-]?[0-9]{{1,2}})?").to_numpy()
    plain = texts[fits].str.replace(grouping, "", regex=True).str.replace(decimal, ".").str.replace("−", "-")
    values = np.full(len(texts), np.nan)
    values[fits] = plain.to_numpy(dtype=object).astype(float)
    return values


def read_numbers(sheet: Sheet, column: str, counts: bool = False) -> Floats:
    """A column's numbers, with NaN for a missing one. `counts` are never missing or negative.

    One decimal mark must fit the whole column. If both do and they disagree (1,234), the user must say.
    """
    codes, found = sheet.cells[column].factorize()
    distinct = pd.Series(found, dtype="str")
    missing = is_missing(distinct).to_numpy()[codes]
    readings = [_read(distinct, mark)[codes] for mark in sheet.stated_decimal or ".,"]
    valid = [values >= 0 if counts else np.isfinite(values) | missing for values in readings]
    fitting = [values for values, fits in zip(readings, valid, strict=True) if fits.all()]
    if not fitting:
        row = max(int(np.argmin(fits)) for fits in valid)
        wanted = "count. Write a number of 0 or more" if counts else "number. Write one or nothing"
        advice = "with the same decimal mark as in the other rows"
        if missing[row]:
            advice = f"or exclude such rows with dataset.filter=[{column}>=0]"
        raise InputError(
            f"{sheet.place(row)}: {sheet.cells[column].iloc[row][:40]!r} in the column {column} is not a {wanted}, "
            f"{advice}."
        )
    differs = (fitting[0] != fitting[-1]) & ~missing
    if differs.any() and (sheet.decimal != "." or distinct.str.contains(",").any()):
        row = int(np.argmax(differs))
        raise AmbiguousNumbers(
            f"{sheet.place(row)}: {sheet.cells[column].iloc[row]!r} could be {fitting[0][row]:g} or "
            f"{fitting[-1][row]:g}. Name the decimal mark with dataset.decimal=. or dataset.decimal=,"
        )
    return fitting[0]


def format_numbers(values: pd.Series) -> pd.Series:
    """Return `values` as cells: numbers in their shortest notation, "" for NaN, and text unchanged."""
    texts = pa.array(values, from_pandas=True).cast(pa.string())
    return pd.Series(pd.array(texts, dtype="str"), values.index).fillna("")


def holds_numbers(texts: pd.Series) -> bool:
    """Whether most of a column's first cells look like numbers, as far as they are filled."""
    filled = texts.iloc[:200][lambda top: ~is_missing(top)]
    return bool(2 * filled.str.fullmatch(r"[-+]?[0-9][-+0-9., eE]*").sum() > len(filled))


def typed_column(sheet: Sheet, column: str) -> pd.Series:
    """The column as numbers if that is what it holds, and otherwise as text. A DataFrame's column keeps its type."""
    texts = sheet.cells[column]
    if sheet.typed is not None:
        return sheet.typed[column].loc[texts.index] if column in sheet.typed else texts
    filled = texts[~is_missing(texts)]
    if filled.empty or not re.search("[0-9]", filled.iloc[0]) or filled.str.fullmatch(_CODE).any():
        return texts
    try:
        values = pd.Series(read_numbers(sheet, column), texts.index)
    except AmbiguousNumbers:
        raise
    except InputError:
        return texts
    if filled.str.fullmatch("[+-]?[0-9]+").all():
        return values.astype("int64" if len(filled) == len(texts) else "Int64")
    return values
