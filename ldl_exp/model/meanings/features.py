"""The lexemes and grammatical features that words carry."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ldl_exp.model.meanings.tags import cell_values, flat_values
from ldl_exp.numerics.arrays import Bools, Ints, Ragged, Sparse
from ldl_exp.text import without_na

SEPARATOR = ";"


def separator_in(column: str, feature_columns: Sequence[str], separator: str | None) -> str | None:
    """What divides this column's cells. The lexeme, in the first of several columns of features, stays whole."""
    return None if len(feature_columns) > 1 and column == feature_columns[0] else separator


def without_na_features(cells: pd.DataFrame, forms: pd.Series) -> pd.DataFrame:
    """NA is no feature, except as the lexeme, in the first column, of the word NA."""
    may_spell = (*cells.columns[:1], forms.name)
    blanked = {name: without_na(values, forms if name in may_spell else None) for name, values in cells.items()}
    return pd.DataFrame(blanked, index=cells.index)


@dataclass(frozen=True)
class Features:
    """`cells` holds the text of the feature columns, the lexeme's first, and may have no column.

    `names` are (column, value) pairs, and `matrix` (words x names) is 1 where a word has the feature.
    `flat` is for the features of a model of format 1, which opened no brackets and divided the lexeme too.
    """

    cells: pd.DataFrame
    separator: str | None
    names: tuple[tuple[str, str], ...]
    matrix: Sparse
    flat: bool = False

    @classmethod
    def of(cls, cells: pd.DataFrame, separator: str | None, flat: bool = False) -> Features:
        ids: dict[tuple[str, str], int] = {}
        parts, values_of = [], flat_values if flat else cell_values
        for column in cells.columns:
            codes, distinct = cells[column].factorize()
            own = separator if flat else separator_in(column, list(cells), separator)
            values = [[ids.setdefault((column, v), len(ids)) for v in values_of(cell, own)] for cell in distinct]
            parts.append(Ragged.from_rows(values).take(codes))
        matrix = sum((part.binary(len(ids)) for part in parts), Sparse((len(cells), len(ids))))
        return cls(cells.reset_index(drop=True), separator, tuple(ids), matrix, flat)

    def of_other(self, cells: pd.DataFrame) -> Features:
        """The features of other cells, read in the same way."""
        return self.of(cells, self.separator, self.flat)

    def select_rows(self, rows: Ints) -> Features:
        """Return the features of `rows`. No other row affects which `names` they have, or their order."""
        return self if np.array_equal(rows, np.arange(len(self.cells))) else self.of_other(self.cells.iloc[rows])

    def get_indices(self, names: Sequence[tuple[str, str]]) -> Ints:
        """Return the index in `names` of each of `self.names`, or -1."""
        indices = {name: index for index, name in enumerate(names)}
        return np.array([indices.get(name, -1) for name in self.names], dtype=int)

    def encode_columns(self, names: Sequence[tuple[str, str]]) -> Sparse:
        """Return `matrix` with one column for each of `names`. Other features are dropped."""
        rows = Ragged.from_sparse(self.matrix)
        return Ragged(self.get_indices(names)[rows.values], rows.offsets).binary(len(names))

    @property
    def columns(self) -> list[str]:
        return list(self.cells.columns)

    @property
    def lexemes(self) -> pd.Series:
        """Each word's cell in the first column; empty if there is none."""
        return self.cells.iloc[:, 0] if self.columns else pd.Series("", self.cells.index, dtype="str")

    def present(self, rows: Ints) -> Bools:
        """Which features occur in these words."""
        return np.bincount(self.matrix[rows].indices, minlength=len(self.names)) > 0

    def bundles(self) -> Ints:
        """A number that words with the very same features share."""
        return pd.factorize(self.matrix @ np.random.default_rng(0).integers(2**44, size=len(self.names)))[0]

    def mistaken(self, rows: Ints, others: Ints) -> dict[str, Bools]:
        """Per column, where the word `others[i]` (-1 for none) differs from the word `rows[i]`."""
        mistaken = {}
        for column in self.columns:
            values = self.matrix[:, [i for i, name in enumerate(self.names) if name[0] == column]]
            mistaken[column] = (others < 0) | (np.diff((values[rows] != values[others]).indptr) > 0)
        return mistaken
