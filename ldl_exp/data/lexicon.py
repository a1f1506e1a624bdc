"""The lexicon: a sheet in which the forms, features and frequencies have been found and checked."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ldl_exp.data.missing_values import blank_missing_text
from ldl_exp.data.sheet import Sheet
from ldl_exp.model.meanings.features import Features, separator_in
from ldl_exp.model.meanings.labelled import WordLabels
from ldl_exp.numerics.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Lexicon:
    """The words of one or more tables.

    Parameters
    ----------
    table_sizes
        The rows of each table, before any was left out.
    input_rows
        Per word, its row among all those, from 0. The variants in one cell share it.
    left_out
        The rows that are no words, each with its `reason` and `place`, beside `left_out_cells`.
    """

    sheet: Sheet
    form_column: str
    features: Features
    frequency: Floats | None
    table_sizes: tuple[int, ...]
    input_rows: Ints
    left_out: pd.DataFrame
    left_out_cells: pd.DataFrame

    def __len__(self) -> int:
        return len(self.sheet)

    @property
    def rows(self) -> np.ndarray:
        """Each word's number in the input, from 0. A cell's further variants are numbered after the last row."""
        return self.sheet.cells.index.to_numpy()

    def column(self, name: str | None, key: str) -> pd.Series:
        """The column that the setting `key` names, or else the forms."""
        forms = self.sheet.cells[self.form_column]
        cells = forms if name is None else self.sheet.cells[self.sheet.column(name, key)]
        return cells if cells.name in (self.form_column, self.sheet.spelling) else blank_missing_text(cells, forms)

    @property
    def lacks_outcomes(self) -> Bools:
        """Which rows are learning events without outcomes. Their meaning is a vector of zeros."""
        return (np.diff(self.features.matrix.indptr) == 0) & (
            self.sheet.events is not None and bool(self.features.columns)
        )

    def labels(self, index: pd.Index | None = None) -> WordLabels:
        """`index` is that of the DataFrame that the lexicon came from, if it did."""
        whole = pd.RangeIndex(sum(self.table_sizes)) if index is None else index
        return WordLabels(self.sheet.cells.set_axis(self.input_rows), self.form_column, whole)

    def separator_in(self, column: str) -> str | None:
        return separator_in(column, self.features.columns, self.features.separator)

    def keep(self, rows: Bools) -> Lexicon:
        features = self.features.of_other(self.features.cells[rows])
        frequency = None if self.frequency is None else self.frequency[rows]
        sheet, input_rows = self.sheet.keep(rows), self.input_rows[rows]
        return replace(self, sheet=sheet, features=features, frequency=frequency, input_rows=input_rows)
