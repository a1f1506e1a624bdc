"""Ridge systems too large to factorise, solved by conjugate gradients with a diagonal preconditioner."""

import numpy as np

from ldl_exp.errors import InputError
from ldl_exp.numerics.arrays import Floats, Ints, Sparse
from ldl_exp.numerics.kernel import inline, kernel
from ldl_exp.numerics.workspace import Workspace

TOLERANCE = 1e-11  # of each column's preconditioned residual, relative to its first
MOST_ITERATIONS = 50_000
_WIDTH = 16  # columns solved together, few enough to stay in cache


@kernel
def _apply_normal(offsets: Ints, columns: Ints, values: Floats, ridge: float, vectors: Floats, out: Floats) -> None:
    """out = (XᵀX + λI) vectors, in one pass over X."""
    width = out.shape[1]
    for i in range(len(out)):
        for j in range(width):
            out[i, j] = ridge * vectors[i, j]
    row = np.empty(width)
    for i in range(len(offsets) - 1):
        for j in range(width):
            row[j] = 0.0
        for at in range(offsets[i], offsets[i + 1]):
            k, value = np.uint32(columns[at]), values[at]
            for j in range(width):
                row[j] += value * vectors[k, j]
        for at in range(offsets[i], offsets[i + 1]):
            k, value = np.uint32(columns[at]), values[at]
            for j in range(width):
                out[k, j] += value * row[j]


@inline
def _ratios(above: Floats, below: Floats) -> Floats:
    return np.where(below > 0, above / below, 0.0)


@kernel
def _iterate(
    offsets: Ints, columns: Ints, values: Floats, ridge: float, scale: Floats, residual: Floats, out: Floats
) -> bool:
    width = out.shape[1]
    direction, image = np.zeros_like(residual), np.zeros_like(residual)
    step, size, goal = np.zeros(width), np.zeros(width), np.zeros(width)
    for iteration in range(MOST_ITERATIONS):
        before, size, curvature = size, np.zeros(width), np.zeros(width)
        for k in range(len(out)):
            for j in range(width):
                residual[k, j] -= step[j] * image[k, j]
                size[j] += scale[k] * residual[k, j] ** 2
        carry = _ratios(size, before)
        for k in range(len(out)):
            for j in range(width):
                out[k, j] += step[j] * direction[k, j]
                direction[k, j] = scale[k] * residual[k, j] + carry[j] * direction[k, j]
        if iteration == 0:
            goal = size * TOLERANCE**2
        if (size <= goal).all():
            return True
        _apply_normal(offsets, columns, values, ridge, direction, image)
        for k in range(len(out)):
            for j in range(width):
                curvature[j] += direction[k, j] * image[k, j]
        step = np.where(size > goal, _ratios(size, curvature), 0.0)
    return False


def solve_iteratively(inputs: Sparse, ridge: float, work: Workspace, right: Floats) -> Floats:
    """(XᵀX + λI)⁻¹ right, in place."""
    offsets, columns = inputs.indptr.astype(np.int64), inputs.indices.astype(np.int32)
    scale = 1 / (inputs.power(2).sum(axis=0) + ridge)

    def solve(start: int, stop: int) -> None:
        for first in range(start, stop, _WIDTH):
            part = right[:, first : first + _WIDTH]
            residual, out = np.zeros((2, len(right), _WIDTH))
            residual[:, : part.shape[1]] = part
            if not _iterate(offsets, columns, inputs.data, ridge, scale, residual, out):
                raise InputError(f"The solver did not converge with a ridge of {ridge}. Raise solver.ridge.")
            part[:] = out[:, : part.shape[1]]
            advance(part.shape[1] / right.shape[1])

    with work.progress("iterative solver") as advance:
        work.parallel(solve, right.shape[1], _WIDTH)
    return right
