"""The end state of learning: ridge regression in both directions."""

from dataclasses import dataclass
from functools import cached_property

from scipy import sparse

from ldl_exp.model.maps.examples import Direction, Examples
from ldl_exp.model.maps.solver import LinearMap, Map, Solver
from ldl_exp.numerics.arrays import Floats, Sparse
from ldl_exp.numerics.products import dense_sparse_t, sparse_dense
from ldl_exp.numerics.ridge import Ridge, dense_ridge, regress, row_picker, sparse_ridge
from ldl_exp.settings import Positive


@dataclass(frozen=True)
class FactoredMap(Map):
    """G as (SᵀS + λI)⁻¹ times Sᵀ times C. Mapping a row through these costs about as much as forming a column of G.

    `by_cue` is Cᵀ, with a column for each row of `meanings`; or in the dual form, for each training word.
    """

    ridge: Ridge
    meanings: Floats
    by_cue: Sparse

    def _second_factor(self) -> Floats:
        if self.ridge.dual is not None:
            return self.by_cue.toarray().T
        return sparse_dense(self.by_cue, self.meanings, self.ridge.work).T

    _kept_second_factor = cached_property(_second_factor)

    def predict(self, inputs: Sparse | Floats) -> Floats:
        first, work = self.ridge.times_first_factor(inputs), self.ridge.work
        if self.ridge.dual is not None:
            return dense_sparse_t(first, self.by_cue, work)
        if self.by_cue.shape[0] > len(self.meanings):  # more cues than words
            return dense_sparse_t(first @ self.meanings.T, self.by_cue, work)
        return first @ self._kept_second_factor

    def is_worth_forming(self, rows: int) -> bool:
        return rows > self.by_cue.shape[0]

    def formed(self) -> LinearMap:
        return LinearMap(self.ridge.weights(self._second_factor()))


@dataclass(frozen=True)
class Endstate(Solver):
    """W = (XᵀX + `ridge` I)⁻¹ XᵀY, in each direction."""

    ridge: Positive = 0.02

    def row_weights(self, examples: Examples) -> Floats | None:
        """The factor by which each training word's rows of C and S are scaled."""
        return None

    def fit(self, examples: Examples, direction: Direction) -> Map:
        weights, meanings, work = self.row_weights(examples), examples.all_meanings, examples.work
        cues = examples.cues if weights is None else sparse.diags_array(weights).tocsr() @ examples.cues
        picker = row_picker(examples.rows, len(meanings), weights)
        if direction == "comprehension":
            ridge = examples.cue_ridge(self.ridge) if weights is None else sparse_ridge(cues, self.ridge, work)
            return LinearMap(regress(ridge, cues, picker, meanings))
        ridge = dense_ridge(picker, meanings, self.ridge, work)
        return FactoredMap(ridge, meanings, sparse.csr_array(cues.T if ridge.dual is not None else cues.T @ picker))
