"""W += η xᵀ(y − xW), event by event. An event is a row of a sparse matrix with the row `dense[rows[event]]`.

W is updated in place. The functions that go forwards return Σ |y − xW|².
"""

import numpy as np
from scipy.linalg import blas

from ldl_exp.numerics.arrays import Floats, Ints, Ragged, Sparse
from ldl_exp.numerics.delta_batches import mixing
from ldl_exp.numerics.kernel import reduction
from ldl_exp.numerics.workspace import Workspace

_BATCH, _BACKWARD_BATCH = 192, 64


@reduction
def _learn_columns(
    columns: Ints,
    offsets: Ints,
    values: Floats,
    dense: Floats,
    rows: Ints,
    events: Ints,
    rate: float,
    weights: Floats,
    start: int,
    stop: int,
) -> float:
    error = np.empty(stop - start)
    squared = 0.0
    for event in events:
        target = dense[rows[event], start:stop]
        for j in range(len(error)):
            error[j] = target[j]
        for at in range(offsets[event], offsets[event + 1]):
            row, value = weights[columns[at], start:stop], values[at]
            for j in range(len(error)):
                error[j] -= value * row[j]
        for j in range(len(error)):
            squared += error[j] * error[j]
        for at in range(offsets[event], offsets[event + 1]):
            row, step = weights[columns[at], start:stop], rate * values[at]
            for j in range(len(error)):
                row[j] += step * error[j]
    return squared


def learn_from_sparse(
    weights: Floats, sparse: Sparse, dense: Floats, rows: Ints, events: Ints, rate: float, work: Workspace
) -> float:
    """x is sparse, so an event touches few rows of W. W's columns learn independently, on threads."""
    filled = Ragged.from_sparse(sparse)
    errors: list[float] = []

    def learn(start: int, stop: int) -> None:
        data = (filled.values, filled.offsets, sparse.data, dense, rows, events)
        errors.append(_learn_columns(*data, rate, weights, start, stop))

    width = weights.shape[1]
    work.parallel(learn, width, max(64, -(-width // work.threads)))
    return sum(errors)


def _learn_batch(weights: Floats, inputs: Floats, targets: Floats, rate: float) -> Floats:
    """With the very same result as one by one. Inputs, targets and the errors returned have a column for each event.

    An event's error is its error under the batch's first W, less what the earlier events of the batch
    taught: E = (I + η L)⁻¹ (Y − XW), where L is the part of XXᵀ below the diagonal.
    """
    errors = blas.dgemm(-1.0, weights.T, inputs, beta=1.0, c=targets, overwrite_c=1)
    overlap = blas.dsyrk(rate, inputs, trans=1)
    errors = blas.dtrsm(1.0, overlap, errors, side=1, diag=1, overwrite_b=1)
    blas.dgemm(rate, errors, inputs, trans_b=1, beta=1.0, c=weights.T, overwrite_c=1)
    return errors


def learn_from_dense(
    weights: Floats, sparse: Sparse, dense: Floats, rows: Ints, events: Ints, rate: float, work: Workspace
) -> float:
    """x is dense, so events are taken in batches."""
    squared = 0.0
    for start in range(0, len(events), _BATCH):
        batch = events[start : start + _BATCH]
        errors = _learn_batch(weights, dense[rows[batch]].T, sparse[batch].toarray().T, rate)
        squared += float(np.einsum("ij,ij->", errors, errors))
    return squared


@reduction
def _add_to_rows(out: Floats, columns: Ints, offsets: Ints, values: Floats, events: Ints, steps: Floats) -> None:
    for place, event in enumerate(events):
        step = steps[place]
        for at in range(offsets[event], offsets[event + 1]):
            row, value = out[columns[at]], values[at]
            for j in range(len(step)):
                row[j] += value * step[j]


def is_cheaper_backwards(weights: Floats, events: Ints) -> bool:
    inputs, outputs = weights.shape
    return outputs > inputs and len(events) * (outputs - inputs) > 4 * inputs * outputs


def learn_backwards(
    weights: Floats, sparse: Sparse, dense: Floats, rows: Ints, events: Ints, rate: float, work: Workspace
) -> None:
    """The result of `learn_from_dense`, at a cost for each event that does not grow with the width of y.

    An event turns W into (I − η xᵀx) W + η xᵀy. So the last W is P W + Σ η P_t x_tᵀ y_t, where P_t is the product of
    those brackets for the events after t. The same rule yields each P_t x_tᵀ as its error, if it goes through the
    events from last to first, from W = I and with y = 0.
    """
    filled, width = Ragged.from_sparse(sparse), len(weights)

    def learn(own: Ints) -> tuple[Floats, Floats]:
        kept, taught = np.eye(width), np.zeros(weights.shape[::-1])
        for stop in range(len(own), 0, -_BACKWARD_BATCH):
            batch = own[max(0, stop - _BACKWARD_BATCH) : stop][::-1].copy()
            inputs = dense[rows[batch]]  # NumPy's products let the other half run meanwhile, and SciPy's do not
            steps = mixing(inputs @ inputs.T, rate) @ (inputs @ kept)
            kept -= inputs.T @ steps
            _add_to_rows(taught, filled.values, filled.offsets, sparse.data, batch, steps)
        return kept, taught

    with work.halves() as on_halves:
        halves = on_halves(learn, np.array_split(events, 2))
    for kept, taught in halves:
        weights[:] = kept.T @ weights + taught.T
