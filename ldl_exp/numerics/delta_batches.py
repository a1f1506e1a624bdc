"""A batch of updates W += η xᵀ(y − xW), and what W answers between one and the next.

W after t events is W + Σ x_uᵀ η e_u over u < t. The errors are E = (I + η L)⁻¹ (Y − XW), where L is the part of XXᵀ
below the diagonal. So a few matrix products give the very same result as taking the events one by one.
"""

import numpy as np
from scipy import linalg

from ldl_exp.numerics.arrays import Floats, Ints, Sparse


def mixing(overlaps: Floats, rate: float) -> Floats:
    """η (I + η L)⁻¹, from XXᵀ."""
    scaled = rate * np.eye(len(overlaps))
    return linalg.solve_triangular(rate * overlaps, scaled, lower=True, unit_diagonal=True, check_finite=False)


def _only_earlier(per_event: Floats, earlier: Ints) -> Floats:
    """Row i, without its values for the events from `earlier[i]` on."""
    return np.where(np.arange(per_event.shape[1]) < earlier[:, None], per_event, 0.0)


def _filled_columns(matrix: Sparse) -> tuple[Ints, Sparse]:
    """The columns that have any value, and those alone as rows."""
    columns = np.unique(matrix.indices)
    return columns, Sparse(matrix[:, columns].T)


class SparseInputBatch:
    """Events with sparse inputs. `steps` are their errors times the rate. `weights` change only in `apply`."""

    def __init__(self, weights: Floats, inputs: Sparse, outputs: Floats, rate: float) -> None:
        self._weights, self._inputs = weights, inputs
        self.steps = mixing((inputs @ inputs.T).toarray(), rate) @ (outputs - inputs @ weights)

    def predict(self, probes: Sparse, earlier: Ints) -> Floats:
        """Probe i times W as it stands after `earlier[i]` of the events."""
        return probes @ self._weights + _only_earlier((probes @ self._inputs.T).toarray(), earlier) @ self.steps

    def apply(self) -> None:
        rows, inputs = _filled_columns(self._inputs)
        self._weights[rows] += inputs @ self.steps


class SparseOutputBatch:
    """Events with sparse outputs. `transposed` is Wᵀ, and changes only in `apply`.

    W is far wider than tall, so the errors, which are as wide, are never formed.
    """

    def __init__(self, transposed: Floats, inputs: Floats, outputs: Sparse, rate: float) -> None:
        self._transposed, self._inputs, self._outputs = transposed, inputs, outputs
        self._mixing = mixing(inputs @ inputs.T, rate)
        self._taught, self._taught_outputs = _filled_columns(outputs)

    def predict(self, probes: Floats, earlier: Ints) -> Floats:
        """Probe i times W as it stands after `earlier[i]` of the events."""
        shares = _only_earlier(probes @ self._inputs.T, earlier) @ self._mixing
        answers = (probes - shares @ self._inputs) @ self._transposed.T
        answers[:, self._taught] += (self._taught_outputs @ shares.T).T
        return answers

    def columns(self, columns: Ints, earlier: Ints) -> Floats:
        """As rows: the column `columns[i]` of W as it stands after `earlier[i]` of the events."""
        distinct, place = np.unique(columns, return_inverse=True)
        errors = self._outputs[:, distinct].toarray().T - self._transposed[distinct] @ self._inputs.T
        return self._transposed[columns] + _only_earlier((errors @ self._mixing.T)[place], earlier) @ self._inputs

    def apply(self) -> None:
        if len(self._inputs):
            spread = self._mixing.T @ self._inputs
            self._transposed -= np.linalg.multi_dot([self._transposed, self._inputs.T, spread])
            self._transposed[self._taught] += self._taught_outputs @ spread
