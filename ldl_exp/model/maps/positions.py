"""Positional support: ĉ M_t for every position t at once.

Only the (position, cue) pairs of training words have any support, so they are the columns of one matrix Y.
With M = (CᵀC + λI)⁻¹ CᵀY, the support is a dense product that all positions share, then a sparse one.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from ldl_exp.numerics.arrays import Arrays, Floats, Ints, Ragged, Sparse
from ldl_exp.numerics.ridge import Ridge, ridge_gram

POSITION_RIDGE = 0.02  # fixed, and without frequency weights, however F and G were fitted (as in JudiLing)
_SPARSE_COST = 4  # of a multiplication in a sparse product, against one in a dense product


@dataclass(frozen=True)
class Support:
    """Word w supports cue k at position t with `values[w, columns[t, k]]`, or 0 if that column is -1."""

    values: Floats
    columns: Ints

    def up_to(self, positions: int) -> Support:
        """For exactly so many positions. At any further ones, every cue has 0."""
        if positions == len(self.columns):
            return self
        further = max(0, positions - len(self.columns))
        return Support(self.values, np.pad(self.columns[:positions], ((0, further), (0, 0)), constant_values=-1))

    def through(self, function: Callable[[Floats], Floats]) -> Support:
        """With a function of each support, those of 0 included."""
        columns = np.where(self.columns < 0, self.values.shape[1], self.columns).astype(np.int32)
        return Support(function(np.pad(self.values, ((0, 0), (0, 1)))), columns)

    def along(self, paths: Ragged, words: Ints) -> Floats:
        """The support of each cue of each path, where path i is one of word `words[i]`."""
        positions = paths.positions
        known = (paths.values >= 0) & (positions < len(self.columns))
        column = np.where(known, self.columns[positions * known, paths.values], -1)
        return np.where(column >= 0, self.values[np.repeat(words, paths.lengths), column], 0.0)


@dataclass(frozen=True)
class PositionMaps:
    """M as two factors.

    `columns` (positions x cues) is each pair's column of Y, or -1. `second` is YᵀC, or Yᵀ in the ridge's dual
    form. `first` is the factorisation of CᵀC + λI, or its inverse as a matrix. If G is linear, that
    matrix has G multiplied in and so starts `from_meanings`, which spares computing ĉ.

    There are two shortcuts. `whole` is both factors in one, for a large lexicon that has filled `second`. `way_back` is
    CᵀC + λI, which leads from `times_first` to Ĉ with less work than G does.
    """

    columns: Ints
    second: Sparse
    first: Ridge | Floats
    from_meanings: bool = False
    whole: Floats | None = None
    way_back: Sparse | None = None

    @classmethod
    def fit(cls, paths: Ragged, cues: Sparse, longest: int, ridge: Ridge) -> PositionMaps:
        pairs, column = np.unique(paths.positions * cues.shape[1] + paths.values, return_inverse=True)
        columns = np.full((longest, cues.shape[1]), -1, dtype=np.int32)
        columns.flat[pairs] = np.arange(len(pairs))
        second = Ragged(column, paths.offsets).counts(len(pairs)).T
        return cls(columns, sparse.csr_array(second if ridge.dual is not None else second @ cues), ridge)

    def formed(self, production: Floats | None) -> PositionMaps:
        """With `first` as a matrix. `production` is G, if that is one."""
        assert isinstance(self.first, Ridge)
        rows = np.eye(self.columns.shape[1]) if production is None else production
        return replace(self, first=self.first.times_first_factor(rows), from_meanings=production is not None)

    def with_shortcut(self, cues: Sparse) -> PositionMaps:
        """Once they are formed: with whichever saves time, if any. `cues` is the training words' C."""
        assert not isinstance(self.first, Ridge)
        if len(self.first) * self.second.shape[0] < _SPARSE_COST * self.second.nnz:
            return replace(self, whole=(self.second @ self.first.T).T)
        if not self.from_meanings or self.first.shape[1] != cues.shape[1]:  # the latter in the dual form
            return self
        gram = ridge_gram(cues, POSITION_RIDGE)
        return replace(self, way_back=gram) if _SPARSE_COST * gram.nnz < self.first.size else self

    def times_first(self, rows: Floats) -> Floats:
        """`rows` are meanings if the maps start `from_meanings`, and otherwise Ĉ."""
        return self.first.times_first_factor(rows) if isinstance(self.first, Ridge) else rows @ self.first

    def state(self) -> Arrays:
        assert not isinstance(self.first, Ridge)
        second = {"values": self.second.data, "indices": self.second.indices, "offsets": self.second.indptr}
        return {"columns": self.columns, "first": self.first, "from_meanings": np.array(self.from_meanings), **second}

    @classmethod
    def restore(cls, state: Arrays) -> PositionMaps:
        shape = (len(state["offsets"]) - 1, state["first"].shape[1])
        second = Sparse((state["values"], state["indices"], state["offsets"]), shape=shape)
        return cls(state["columns"], second, state["first"], bool(state["from_meanings"]))
