"""A vector for each feature, and meanings composed of them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ldl_exp.errors import InputError, suggest
from ldl_exp.model.meanings.features import Features
from ldl_exp.numerics.arrays import Floats, Ints, Ragged
from ldl_exp.numerics.ridge import regress, row_picker, sparse_ridge
from ldl_exp.numerics.workspace import Workspace
from ldl_exp.text import column_text, find_column, without_na

_RIDGE = 1e-4


def _spelling_key(values: pd.Series, keep_case: bool) -> pd.Series:
    whole = values.str.replace(r"^(\d+)\.0+$", r"\1", regex=True)
    return whole if keep_case else whole.str.casefold()


def under_known_headers(bundles: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """Bundles of features as text, in the model's own `columns`."""
    named = pd.DataFrame("", pd.RangeIndex(len(bundles)), columns, dtype="str")
    for column, values in bundles.reset_index(drop=True).items():
        if not (found := find_column(columns, str(column))):
            raise InputError(f"The model has no feature column {column!r}. {suggest(str(column), columns)}")
        named[found[0]] += without_na(column_text(values), None)
    return named


def as_learnt(bundles: pd.DataFrame, known: Features) -> pd.DataFrame:
    """`under_known_headers`, with Past or 1.0 spelt as the model's past or 1. Lexemes keep their case."""
    cells = under_known_headers(bundles, known.columns)
    for column, values in cells.items():
        is_lexeme = column == known.columns[0] and len(known.columns) > 1
        learnt = known.cells[column].drop_duplicates()
        keys, learnt_keys = _spelling_key(values, is_lexeme), _spelling_key(learnt, is_lexeme)
        sole = learnt.set_axis(learnt_keys)[~learnt_keys.duplicated(keep=False).to_numpy()]
        cells[column] = values.where(values.isin(learnt), keys.map(sole)).fillna(values)
    return cells


def described(cells: pd.DataFrame) -> list[str]:
    """Each row's features in one line."""
    return [" ".join(filter(None, row)) for row in cells.to_numpy().tolist()]


@dataclass(frozen=True)
class FeatureSpace:
    """`vectors[i]` belongs to the feature `names[i]`, a (column, value) pair that some training word has."""

    names: tuple[tuple[str, str], ...]
    vectors: Floats

    @classmethod
    def fit(cls, features: Features, meanings: Floats, rows: Ints, work: Workspace) -> FeatureSpace:
        """The vectors whose sums best fit the meanings of the training `rows`, whatever made those."""
        training = features.select_rows(rows)
        if not training.names:
            return cls((), np.empty((0, meanings.shape[1])))
        inputs = training.matrix
        vectors = regress(sparse_ridge(inputs, _RIDGE, work), inputs, row_picker(rows, len(meanings)), meanings)
        return cls(training.names, vectors)

    def sums(self, features: Features) -> Floats:
        """For each row, the sum of its features' vectors. One that is unseen adds nothing."""
        return features.encode_columns(self.names) @ self.vectors

    def table(self) -> pd.DataFrame:
        index = pd.MultiIndex.from_tuples(self.names, names=["column", "value"])
        return pd.DataFrame(self.vectors, index, [f"S{i + 1}" for i in range(self.vectors.shape[1])], copy=True)

    def compose(self, cells: pd.DataFrame, known: Features, meanings: Floats) -> tuple[Floats, pd.DataFrame]:
        """A bundle that one of the `known` words has gets that word's meaning, and any other the sum of its features.

        `cells` are the bundles `as_learnt`. Also returns, per bundle: its features, those never seen in training,
        and the columns that it leaves empty though no word does.
        """
        words = len(meanings)
        features = known.of_other(pd.concat([known.cells, cells]))
        ids, own = features.get_indices(self.names), Ragged.from_sparse(features.matrix[words:])
        composed = self.sums(known.of_other(cells))
        _, first, bundle = np.unique(features.bundles(), return_index=True, return_inverse=True)
        word = first[bundle[words:]]
        composed[word < words] = meanings[word[word < words]]
        needed = np.array(known.columns)[(known.cells != "").all().to_numpy()]
        about = {
            "meaning": described(cells),
            "unseen_features": [
                ", ".join("=".join(features.names[j]) for j in own[i] if ids[j] < 0) for i in range(len(own))
            ],
            "missing_features": [", ".join(needed[empty]) for empty in (cells[needed] == "").to_numpy(dtype=bool)],
        }
        return composed, pd.DataFrame(about)
