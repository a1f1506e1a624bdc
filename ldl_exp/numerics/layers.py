"""A network of dense layers with rectified units between them, and its batches.

Its weights are `weights0`, `bias0`, `weights1` and so on. A sparse matrix reaches it as its filled cells, so the first
layer only sums the rows of a word's cues.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import special

from ldl_exp.numerics.arrays import Arrays, Floats, Ints, Sparse
from ldl_exp.numerics.descent import Batch

_DENSE_FROM = 0.04  # the share of filled cells from which a full product is quicker than summing rows


def initial_weights(widths: Sequence[int], rng: np.random.Generator) -> Arrays:
    """For layers of these widths, from the input to the output: Glorot's uniform weights, and biases of 0."""
    weights = {}
    for layer, shape in enumerate(pairwise(widths)):
        weights[f"weights{layer}"] = (2 * rng.random(shape, np.float32) - 1) * (6 / sum(shape)) ** 0.5
        weights[f"bias{layer}"] = np.zeros(shape[1], np.float32)
    return weights


def _outputs(xp: Any, weights: Arrays, first_products: Any) -> Any:
    values = first_products + weights["bias0"]
    for layer in range(1, len(weights) // 2):
        values = xp.where(values > 0, values, 0) @ weights[f"weights{layer}"] + weights[f"bias{layer}"]
    return values


def outputs(weights: Arrays, inputs: Sparse | Floats, sigmoid: bool) -> Floats:
    """In the precision of the weights."""
    values = _outputs(np, weights, inputs.astype(weights["bias0"].dtype) @ weights["weights0"])
    return special.expit(values) if sigmoid else values


def _errors(xp: Any, values: Any, targets: Any, sigmoid: bool) -> Any:
    return (xp.logaddexp(0, values) - targets * values if sigmoid else (values - targets) ** 2).mean(axis=1)


def mean_loss(weights: Arrays, inputs: Sparse | Floats, targets: Sparse | Floats, sigmoid: bool) -> float:
    """The squared error or, of a network that ends in a sigmoid, the binary cross-entropy."""
    dense = targets if isinstance(targets, np.ndarray) else targets.toarray()
    return float(_errors(np, outputs(weights, inputs, False), dense, sigmoid).mean())


def _batch_loss(xp: Any, weights: Arrays, batch: Sequence[Any], sigmoid: bool) -> Any:
    shares, *rest = batch
    first, last = weights["weights0"], weights[f"bias{len(weights) // 2 - 1}"]
    if rest[0].ndim == 2:
        products, rest = rest[0] @ first, rest[1:]
    else:
        row, column, value, *rest = rest
        products = xp.zeros((len(shares), first.shape[1])).at[row].add(value[:, None] * first[column])
    targets = rest[0] if len(rest) == 1 else xp.zeros((len(shares), len(last))).at[rest[0], rest[1]].add(rest[2])
    return shares @ _errors(xp, _outputs(xp, weights, products), targets, sigmoid)


def squared_error(xp: Any, weights: Arrays, *batch: Any) -> Any:
    return _batch_loss(xp, weights, batch, False)


def binary_cross_entropy(xp: Any, weights: Arrays, *batch: Any) -> Any:
    return _batch_loss(xp, weights, batch, True)


class BatchRows:
    """The inputs or the targets of batches of one `size`, in float32. Example i is the row `rows[i]` of `matrix`."""

    def __init__(self, matrix: Sparse | Floats, rows: Ints, size: int) -> None:
        self.scale = np.float32(1)  # by which batches are multiplied
        self._matrix, self._rows, self.size, self._room = matrix, rows, size, 0
        self.width: int = matrix.shape[1]
        if not isinstance(matrix, np.ndarray) and matrix.nnz < _DENSE_FROM * np.prod(matrix.shape):
            filled = np.diff(matrix.indptr)
            self._room = int(filled.mean() * size + 4.5 * filled.std() * size**0.5) + 1

    def __getitem__(self, examples: Ints) -> Sparse | Floats:
        return self._matrix[self._rows[examples]]

    def padded(self, examples: Ints) -> Batch:
        """A dense array, or the row, column and value of each filled cell. The shapes change only if they must."""
        own = self[examples]
        if not self._room:
            dense = np.zeros((self.size, self.width), np.float32)
            dense[: len(examples)] = own if isinstance(own, np.ndarray) else own.toarray()
            return (dense * self.scale,)
        assert not isinstance(own, np.ndarray)
        self._room = self._room if own.nnz <= self._room else own.nnz * 9 // 8
        row = np.repeat(np.arange(len(examples), dtype=np.int32), np.diff(own.indptr))
        cells = (row, own.indices.astype(np.int32), own.data.astype(np.float32) * self.scale)
        return tuple(np.concatenate([part, np.zeros(self._room - own.nnz, part.dtype)]) for part in cells)


def batch_of(inputs: BatchRows, targets: BatchRows, examples: Ints) -> Batch:
    """As the losses take it. It begins with each row's share of the loss, which is 0 for padding."""
    shares = (np.arange(inputs.size) < len(examples)) / np.float32(len(examples))
    return shares, *inputs.padded(examples), *targets.padded(examples)
