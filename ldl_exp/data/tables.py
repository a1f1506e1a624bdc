"""The input's columns, as the tables that we write have them."""

from collections.abc import Collection

import pandas as pd

from ldl_exp.data.readers.numbers import AmbiguousNumbers, typed_column
from ldl_exp.data.sheet import Sheet


def typed_cells(sheet: Sheet, text: Collection[str]) -> tuple[pd.DataFrame, list[str]]:
    """With numbers as numbers, but in the columns of `text`; and a note on each other column that had to stay text."""
    columns, notes = dict(sheet.cells.items()), []
    for column in columns.keys() - set(text):
        try:
            columns[column] = typed_column(sheet, column)
        except AmbiguousNumbers as error:
            notes.append(f"The column {column} is kept as text. {error}")
    return pd.DataFrame(columns), sorted(notes)


def beside_input(cells: pd.DataFrame, own: pd.DataFrame, number: str = "row") -> pd.DataFrame:
    """Each row's `number`, the input's columns, then ours. An input column named like ours gets the suffix _input."""
    taken, names = {number, *own.columns}, {}
    for column in cells.columns:
        name = column
        while name in taken or (name != column and name in cells.columns):
            name += "_input"
        names[column] = name
    inputs = cells.rename(columns=names).rename_axis(number).reset_index()
    return pd.concat([inputs, own.reset_index(drop=True)], axis=1)
