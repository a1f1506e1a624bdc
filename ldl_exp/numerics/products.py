"""Products of sparse and dense matrices, on all threads."""

from typing import Any

import numpy as np

from ldl_exp.numerics.arrays import Floats, Ints, Sparse, is_mostly_filled
from ldl_exp.numerics.kernel import allocation_free, inline, kernel, reduction
from ldl_exp.numerics.lanes import LANES, load, new_tile, store, zeros_for
from ldl_exp.numerics.workspace import Workspace

_CHUNK = 16  # columns of a product that are written together


@reduction
def dot(a: Floats, b: Floats) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@reduction
def _centred_dot(a: Floats, a_mean: float, b: Floats, b_mean: float) -> float:
    total = 0.0
    for i in range(len(a)):
        total += (a[i] - a_mean) * (b[i] - b_mean)
    return total


@allocation_free
def dot_rows(a: Floats, i: Any, a_mean: float, b: Floats, j: Any, b_mean: float) -> float:
    """Of `a[i]` and `b[j]`, each less its mean. Taking that off here spares a centred copy of a large matrix."""
    return _centred_dot(a[i], a_mean, b[j], b_mean)


@inline
def fill_tile(tile: Floats, rows: Floats, first: int) -> int:
    """Copy rows, from `first` on, into the columns of `tile`. Returns how many there were."""
    count = min(tile.shape[1], len(rows) - first)
    for k in range(rows.shape[1]):
        for lane in range(count):
            tile[k, lane] = rows[first + lane, k]
    return count


@inline
def sum_rows(tile: Floats, rows: Ints, start: int, stop: int) -> Any:
    """Of the tile's rows `rows[start:stop]`, as lanes."""
    total = zeros_for(tile)
    for at in range(start, stop):
        total = total + load(tile, rows[np.uint64(at)])
    return total


@kernel
def _dense_sparse(dense: Floats, offsets: Ints, columns: Ints, values: Floats, out: Floats) -> None:
    """The dense rows are taken side by side, so that each of the sparse matrix's indices feeds all lanes."""
    tile, totals = new_tile(dense.shape[1], out.dtype), new_tile(_CHUNK, out.dtype)
    for first in range(0, len(dense), LANES):
        count = fill_tile(tile, dense, first)
        for start in range(0, out.shape[1], _CHUNK):
            width = min(_CHUNK, out.shape[1] - start)
            for j in range(width):
                total = zeros_for(tile)
                for at in range(offsets[start + j], offsets[start + j + 1]):
                    total = total + load(tile, columns[np.uint64(at)]) * values[np.uint64(at)]
                store(totals, j, total)
            for lane in range(count):
                for j in range(width):
                    out[np.uint64(first + lane), np.uint64(start + j)] = totals[j, lane]


def dense_sparse_t(dense: Floats, matrix: Sparse, work: Workspace) -> Floats:
    """dense (q x k) times the transpose of matrix (p x k): q x p, in the precision that both have."""
    if is_mostly_filled(matrix):
        return dense @ matrix.toarray().T
    dense = np.ascontiguousarray(dense)
    offsets, columns = matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32, copy=False)
    out = np.empty((len(dense), matrix.shape[0]), dense.dtype)
    work.parallel(lambda a, b: _dense_sparse(dense[a:b], offsets, columns, matrix.data, out[a:b]), len(dense), LANES)
    return out


def sparse_dense(matrix: Sparse, dense: Floats, work: Workspace) -> Floats:
    """matrix (p x k) times dense (k x d): p x d. Rows of `dense` that the matrix skips are never read."""
    if is_mostly_filled(matrix):
        used, out = np.flatnonzero(np.bincount(matrix.indices)), np.zeros((matrix.shape[0], dense.shape[1]))
        for block in work.blocks(len(used), sum(out.shape)):
            out += matrix[:, used[block]].toarray() @ dense[used[block]]
        return out
    out = np.empty((matrix.shape[0], dense.shape[1]))

    def multiply(start: int, stop: int) -> None:
        out[start:stop] = matrix[start:stop] @ dense

    work.parallel(multiply, len(out), 64)
    return out
