"""Choosing rows with conditions such as `Tense=past|future`, `Voice!=passive`, `tags=V;PST` or `Count>=5`.

A row without a number meets no condition on its size.
"""

import operator
import re
from collections.abc import Callable, Iterable

import numpy as np

from ldl_exp.data.readers.numbers import read_numbers
from ldl_exp.data.sheet import Sheet
from ldl_exp.errors import InputError, suggest
from ldl_exp.model.meanings.tags import cell_values, tag_paths
from ldl_exp.numerics.arrays import Bools
from ldl_exp.text import clean

SeparatorIn = Callable[[str], str | None]  # what divides the cells of a column

_CONDITION = re.compile(r"(.+?)(!=|<=|>=|=|<|>)(.*)", re.DOTALL)
_ORDER = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def holding(sheet: Sheet, column: str, choices: Iterable[str], separator: str | None, key: str) -> Bools:
    """The rows whose cell has all the features of any one choice. An empty choice asks for an empty cell."""
    codes, distinct = sheet.cells[column].factorize()
    held = [{*cell_values(cell, separator), *tag_paths(cell, separator)} for cell in distinct]
    chosen = np.zeros(len(held), dtype=bool)
    for choice in choices:
        asked = tag_paths(clean(choice), separator)
        fits = np.array([asked <= values if asked else not values for values in held])
        if asked and not fits.any():
            raise InputError(f"{key}: no row has {column}={choice}. {suggest(choice, sorted(set().union(*held)))}")
        chosen |= fits
    return chosen[codes]


def column_and_sign(condition: str) -> tuple[str, str]:
    """Such as ("Tense", "!=")."""
    match = _CONDITION.fullmatch(condition)
    return (match[1], match[2]) if match else ("", "")


def _meets(sheet: Sheet, condition: str, separator_in: SeparatorIn, key: str) -> Bools:
    match = _CONDITION.fullmatch(condition)
    if not match:
        raise InputError(f"{key}: {condition!r} is no condition. Write it like Tense=past or Tense!=past.")
    column, sign, value = sheet.column(match[1], key), match[2], match[3]
    if sign not in _ORDER:
        return holding(sheet, column, value.split("|"), separator_in(column), key) == (sign == "=")
    try:
        bound = float(value.replace(",", ".") if sheet.stated_decimal == "," else value)
    except ValueError:
        raise InputError(f"{key}: in {condition!r}, put a number after {sign}.") from None
    return _ORDER[sign](read_numbers(sheet, column), bound)


def meeting_all(sheet: Sheet, conditions: Iterable[str], separator_in: SeparatorIn, key: str) -> Bools:
    rows = np.ones(len(sheet), dtype=bool)
    for condition in conditions:
        rows &= _meets(sheet, condition, separator_in, key)
    return rows
