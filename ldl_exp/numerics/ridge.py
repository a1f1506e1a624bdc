"""Ridge regression W = (XᵀX + λI)⁻¹ XᵀY: factorise X once, in the way its shape allows, and solve often."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import sparse
from scipy.linalg import blas, lapack

from ldl_exp.errors import InputError
from ldl_exp.numerics.arrays import Floats, Ints, Sparse, is_mostly_filled
from ldl_exp.numerics.conjugate_gradients import solve_iteratively
from ldl_exp.numerics.elimination import eliminating
from ldl_exp.numerics.products import dense_sparse_t, sparse_dense
from ldl_exp.numerics.workspace import Workspace

# The side of the largest matrix that is factorised (2 GB). Beyond it, systems are solved iteratively.
LARGEST_FACTOR = 16_000
_LARGEST_PREFERRED = 10_000


@dataclass(frozen=True)
class Ridge:
    """W as a product of two factors. The second is XᵀY or, in the dual form, Y itself.

    The dual form, W = Xᵀ(XXᵀ + λI)⁻¹ Y, may serve when X has fewer rows than columns; `dual` is then X.
    `solve` may overwrite its argument.
    """

    solve: Callable[[Floats], Floats]
    dual: Floats | Sparse | None
    work: Workspace

    def weights(self, second: Floats) -> Floats:
        """W, from its second factor, which is used up."""
        solved = self.solve(second)
        if self.dual is None:
            return solved
        if isinstance(self.dual, np.ndarray):
            return self.dual.T @ solved
        return sparse_dense(self.dual.T.tocsr(), np.ascontiguousarray(solved), self.work)

    def times_first_factor(self, rows: Floats) -> Floats:
        """`rows` times (XᵀX + λI)⁻¹, or its dual. For few rows, this and the second factor cost less than W."""
        if self.dual is None:
            rows = rows.copy()
        elif isinstance(self.dual, np.ndarray):
            rows = rows @ self.dual.T
        else:
            rows = dense_sparse_t(rows, self.dual, self.work)
        return self.solve(rows.T).T


def _substitute(lower: Floats, right: Floats) -> Floats:
    """(LLᵀ)⁻¹ right, in place and in whichever memory order `right` has."""
    if right.flags.f_contiguous:
        return lapack.dpotrs(lower, right, lower=1, overwrite_b=1)[0]
    half = blas.dtrsm(1.0, lower, right.T, side=1, lower=1, trans_a=1, overwrite_b=1)
    return blas.dtrsm(1.0, lower, half, side=1, lower=1, overwrite_b=1).T


def _factorise(gram: Floats, ridge: float) -> Callable[[Floats], Floats]:
    """A solver from the lower triangle of a Fortran-ordered `gram`, which has the ridge already and is used up."""
    lower, failed = lapack.dpotrf(gram, lower=1, overwrite_a=1, clean=0)
    if failed or not np.isfinite(lower.diagonal()).all():
        raise InputError(f"A ridge of {ridge} is too small for values of this size. Raise solver.ridge.")
    return partial(_substitute, lower)


def factor_side(rows: int, columns: int) -> int:
    """Of the matrix that is factorised for a sparse X. XᵀX is preferred, since elimination shrinks it far more."""
    return columns if columns <= min(1.5 * rows, _LARGEST_PREFERRED) else min(rows, columns)


def ridge_gram(inputs: Sparse, ridge: float) -> Sparse:
    """XᵀX + λI"""
    return Sparse(inputs.T @ inputs + ridge * sparse.eye_array(inputs.shape[1]))


def sparse_ridge(inputs: Sparse, ridge: float, work: Workspace) -> Ridge:
    """The regression on a sparse X."""
    rows, columns = inputs.shape
    if min(rows, columns) > LARGEST_FACTOR:
        return Ridge(partial(solve_iteratively, inputs, ridge, work), None, work)
    if is_mostly_filled(inputs):
        return dense_ridge(row_picker(np.arange(rows), rows), inputs.toarray(), ridge, work)
    is_dual = factor_side(rows, columns) < columns
    matrix = ridge_gram(inputs.T if is_dual else inputs, ridge).toarray(order="C")
    solve = eliminating(matrix, lambda core: _factorise(core, ridge), work)
    return Ridge(solve, inputs if is_dual else None, work)


def dense_ridge(picker: Sparse, values: Floats, ridge: float, work: Workspace) -> Ridge:
    """The regression on X = picker @ values, which is never whole unless it is wider than tall."""
    rows, columns = picker.shape[0], values.shape[1]
    if rows < columns:
        inputs = sparse_dense(picker, values, work)
        gram = blas.dsyrk(1.0, inputs.T, beta=ridge, c=np.eye(rows, order="F"), trans=1, lower=1, overwrite_c=1)
        return Ridge(_factorise(gram, ridge), inputs, work)
    gram = np.zeros((columns, columns), order="F")
    np.fill_diagonal(gram, ridge)
    for block in work.blocks(rows, columns):
        part = sparse_dense(picker[block], values, work)
        gram = blas.dsyrk(1.0, part.T, beta=1.0, c=gram, lower=1, overwrite_c=1)
    return Ridge(_factorise(gram, ridge), None, work)


def row_picker(rows: Ints, total: int, weights: Floats | None = None) -> Sparse:
    """The matrix that takes these of `total` rows out of another, each times its weight, which spares a copy."""
    values = np.ones(len(rows)) if weights is None else weights
    return sparse.csr_array((values, rows, np.arange(len(rows) + 1)), (len(rows), total))


def regress(ridge: Ridge, inputs: Sparse, picker: Sparse, values: Floats) -> Floats:
    """W for a sparse X and Y = picker @ values, where `ridge` is the regression on X."""
    gather = picker if ridge.dual is not None else sparse.csr_array(inputs.T @ picker)
    return np.ascontiguousarray(ridge.weights(sparse_dense(gather, values, ridge.work)))
