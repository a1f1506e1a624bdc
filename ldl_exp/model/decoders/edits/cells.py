"""Reading from a meaning vector which cell of the paradigm it asks for."""

from dataclasses import dataclass

import numpy as np

from ldl_exp.model.meanings.feature_space import FeatureSpace
from ldl_exp.model.meanings.features import Features
from ldl_exp.numerics.arrays import Arrays, Floats, Ints, Sparse, squared_lengths
from ldl_exp.numerics.products import sparse_dense
from ldl_exp.numerics.ridge import dense_ridge, row_picker
from ldl_exp.numerics.workspace import Workspace

MOST_FEATURES = 400  # the most frequent are read
_RIDGE = 0.02  # of the mean squared length of a dimension
_STEPS = 32  # readings are rounded, since training would magnify any rounding that differs with the threads


def inflections(features: Features, space: FeatureSpace, rows: Ints) -> tuple[Sparse, Floats]:
    """The training words' features other than the lexeme (words x features), and those features' vectors."""
    present = features.encode_columns(space.names)[rows]
    places = np.array([i for i, (column, _) in enumerate(space.names) if column != features.columns[0]], dtype=int)
    chosen = places[np.argsort(-present[:, places].sum(axis=0), kind="stable")[:MOST_FEATURES]]
    return present[:, chosen], space.vectors[chosen]


@dataclass(frozen=True)
class CellReader:
    """A reading is `(meaning − origin) @ weights`: the inflectional features if `of_features`, or else components."""

    origin: Floats
    weights: Floats
    of_features: bool

    @classmethod
    def from_features(
        cls, wanted: Sparse, vectors: Floats, meanings: Floats, rows: Ints, work: Workspace
    ) -> CellReader:
        """The regression of the training words' `inflections` on their meanings.

        A ridge shrinks a rare feature's reading, so that is scaled to give 1 for the feature's own vector.
        """
        picker = row_picker(rows, len(meanings))
        ridge = dense_ridge(picker, meanings, _RIDGE * squared_lengths(meanings)[rows].sum() / meanings.shape[1], work)
        second = (
            wanted.toarray() if ridge.dual is not None else sparse_dense((wanted.T @ picker).tocsr(), meanings, work).T
        )
        weights = ridge.weights(second)
        gains = np.einsum("ij,ji->i", vectors, weights)
        return cls(
            np.zeros(meanings.shape[1]), weights / np.where(wanted.sum(axis=0) < 10, gains.clip(0.05, 1), 1), True
        )

    @classmethod
    def restore(cls, state: Arrays) -> CellReader:
        return cls(state["origin"], state["reader"], bool(state["of_features"]))

    def state(self) -> Arrays:
        return {"origin": self.origin, "reader": self.weights, "of_features": np.array(self.of_features)}

    def read(self, meanings: Floats) -> Floats:
        """With a last column of 0, which is 1 for a citation form alone."""
        raw = meanings @ self.weights - self.origin @ self.weights
        readings = ((raw - 0.3) / 0.4).clip(0, 1) if self.of_features else raw
        return np.pad(np.round(readings * _STEPS) / _STEPS, ((0, 0), (0, 1)))

    @property
    def citation(self) -> Floats:
        return np.eye(self.weights.shape[1] + 1)[-1]
