"""Sparse elimination in CᵀC. Most cues occur with few others, so only a small core needs a dense factorisation."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ldl_exp.numerics.arrays import Floats, Ints
from ldl_exp.numerics.kernel import kernel
from ldl_exp.numerics.lanes import LANES, load, new_tile, store
from ldl_exp.numerics.workspace import Workspace

# An unknown is eliminated while it has at most so many neighbours, and this share of the unknowns that are left.
_MOST_NEIGHBOURS = 200
_LARGEST_SHARE = 0.15


class Steps(NamedTuple):
    """Step i took `factors[j]` times equation `order[i]` off equation `others[j]`, for j in its span of `offsets`."""

    order: Ints
    pivots: Floats
    offsets: Ints
    others: Ints
    factors: Floats


@kernel
def _eliminate(matrix: Floats, degree: Ints, steps: Steps) -> int:
    """Always the unknown with the fewest neighbours. Returns how many went; the core stays in `matrix`."""
    order, pivots, offsets, others, factors = steps
    size, at, gone = len(matrix), 0, np.zeros(len(matrix), np.bool_)
    for step in range(size - 1):
        k = int(np.argmin(degree))
        if degree[k] > min(_MOST_NEIGHBOURS, _LARGEST_SHARE * (size - step)) or not matrix[k, k] > 0:
            return step
        gone[k], degree[k], first = True, size * size, at
        for j in range(size):
            if matrix[k, j] != 0 and not gone[j]:
                others[at], factors[at] = j, matrix[k, j] / matrix[k, k]
                at += 1
        order[step], pivots[step], offsets[step + 1] = k, matrix[k, k], at
        for i in range(first, at):
            a = others[i]
            degree[a] -= 1
            for j in range(first, at):
                before = matrix[a, others[j]]
                matrix[a, others[j]] = after = before - factors[i] * factors[j] * pivots[step]
                degree[a] += int(after != 0) - int(before != 0)
    return size - 1


@kernel
def _sweep(steps: Steps, count: int, forward: bool, right: Floats, start: int, stop: int) -> None:
    """Apply the steps to the columns from `start` to `stop`, or substitute back through them."""
    order, pivots, offsets, others, factors = steps
    tile = new_tile(len(right), np.dtype(np.float64))
    for first in range(start, stop, LANES):
        width = min(LANES, stop - first)
        for k in range(len(right)):
            for lane in range(width):
                tile[k, lane] = right[k, first + lane]
        for i in range(count):
            step = i if forward else count - 1 - i
            own = load(tile, order[step]) * (1.0 if forward else 1 / pivots[step])
            for at in range(offsets[step], offsets[step + 1]):
                if forward:
                    store(tile, others[at], load(tile, others[at]) - own * factors[at])
                else:
                    own = own - load(tile, others[at]) * factors[at]
            store(tile, order[step], own)
        for k in range(len(right)):
            for lane in range(width):
                right[k, first + lane] = tile[k, lane]


def eliminating(
    matrix: Floats, factorise: Callable[[Floats], Callable[[Floats], Floats]], work: Workspace
) -> Callable[[Floats], Floats]:
    """A solver for a symmetric, positive definite `matrix`, which is used up. `factorise` gives one for the core."""
    size, room = len(matrix), len(matrix) * (_MOST_NEIGHBOURS + 1)
    steps = Steps(
        *(np.zeros(n, kind) for n, kind in ((size, int), (size, float), (size + 1, int), (room, int), (room, float)))
    )
    count = _eliminate(matrix, np.count_nonzero(matrix, axis=1) - 1, steps)
    core = np.setdiff1d(np.arange(size), steps.order[:count])
    # The core is packed into the matrix's own memory, row by row; no row is overwritten before it is read.
    packed = matrix.reshape(-1)[: len(core) ** 2].reshape(len(core), len(core))
    for row, unknown in enumerate(core):
        packed[row] = matrix[unknown, core]
    solve_core = factorise((packed.copy() if 2 * len(core) < size else packed).T)

    def solve(right: Floats) -> Floats:
        work.parallel(lambda a, b: _sweep(steps, count, True, right, a, b), right.shape[1], LANES)
        right[core] = solve_core(right[core])
        work.parallel(lambda a, b: _sweep(steps, count, False, right, a, b), right.shape[1], LANES)
        return right

    return solve
