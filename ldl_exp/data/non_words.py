"""Rows that are no words: the gaps of a paradigm, and a spreadsheet's totals."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ldl_exp.data.readers.numbers import read_numbers
from ldl_exp.data.sheet import Sheet
from ldl_exp.errors import InputError
from ldl_exp.numerics.arrays import Bools

GAP, TOTAL = "gap", "total"

_GAP = r"[-‐‑‒–—―− ]*|\?+|#DEF#|#MISSING#|#N/A"
_TOTAL = (
    "(?i)(grand |sub-?)?(totals?|sum|totaal|totale|totalt|summe|summa|suma|soma|somme|gesamt|insgesamt|gesamtergebnis"
    "|итого|всего|total général|合计|合計):?"
)
_NUMBER = r"[-+]?[0-9][0-9., %]*"


def is_gap(forms: pd.Series) -> Bools:
    return forms.str.fullmatch(_GAP).to_numpy()


def _text_cells(row: pd.Series) -> int:
    return sum(bool(cell) and cell != "NA" and not re.fullmatch(_NUMBER, cell) for cell in row)


def _sums_up(sheet: Sheet, row: int) -> bool:
    """Whether a number of this row is the sum of those above it in its file."""
    above = sheet.keep((sheet.source == sheet.source[row]) & (np.arange(len(sheet)) <= row))
    for column, cell in sheet.cells.iloc[row].items():
        if len(above) > 2 and re.fullmatch(_NUMBER, cell):
            try:
                *values, last = read_numbers(above, str(column))
            except InputError:
                continue
            if last and np.isclose(np.nansum(values), last, rtol=1e-4):
                return True
    return False


def _is_total(sheet: Sheet, form: str, features: Sequence[str]) -> Bools:
    """A total is told from the word "total" by a second sign.

    The signs: a label such as Total; no other text, where words have features; and a sum, in the last row.
    """
    cells = sheet.cells
    columns = dict.fromkeys([form, *features[:1], cells.columns[0]])
    labelled = np.any([cells[column].str.fullmatch(_TOTAL) for column in columns], axis=0)
    is_last = np.append(np.diff(sheet.source) != 0, True)
    total = labelled & cells[form].str.fullmatch(_NUMBER).to_numpy()  # the count of a column of forms
    others = [column for column in features if column != form]
    without_features = ((cells[others] != "").sum(axis=1) <= (cells[form] == "")).to_numpy() & bool(others)
    for row in np.flatnonzero(is_last | (labelled & without_features)).tolist():
        is_bare = without_features[row] and _text_cells(cells.iloc[row]) <= 1
        if labelled[row] or is_bare:
            total[row] |= (labelled[row] and is_bare) or (is_last[row] and _sums_up(sheet, row))
    return total


def reasons_to_leave_out(sheet: Sheet, form: str, features: Sequence[str]) -> np.ndarray:
    """For each row GAP, TOTAL, or "" if it is a word."""
    return np.where(_is_total(sheet, form, features), TOTAL, np.where(is_gap(sheet.cells[form]), GAP, ""))
