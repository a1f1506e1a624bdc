"""A map between any two matrices, as from base words to derived ones (FRACSS) or to compounds (CAOSS)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from ldl_exp.errors import InputError
from ldl_exp.model.fitted import SEED, Seed
from ldl_exp.model.maps import Examples, Map, Solver
from ldl_exp.model.maps.solver import predictions
from ldl_exp.model.meanings.vectors import finite_matrix
from ldl_exp.numerics.arrays import Floats, Sparse, wrap_single_row
from ldl_exp.numerics.workspace import Compute
from ldl_exp.presets import resolve
from ldl_exp.settings import check_ordered, check_value


def _inputs(given: ArrayLike) -> Sparse:
    if not sparse.issparse(given):
        return Sparse(finite_matrix(given, "inputs", least_columns=1))
    matrix = Sparse(given, dtype=float, copy=True)
    matrix.sum_duplicates()
    if not np.isfinite(matrix.data).all():
        raise InputError("inputs holds NaN or an infinite value. Give every cell a number.")
    return matrix


@dataclass(frozen=True)
class FittedMap:
    """What `fit_map` gives. `shape` is the columns of the inputs, and those of the outputs."""

    map: Map
    shape: tuple[int, int]

    @property
    def matrix(self) -> Floats | None:
        """Inputs x outputs, unless the map is a network."""
        return self.map.matrix

    def predict(self, inputs: ArrayLike) -> Floats:
        """A row of outputs for each row of inputs."""
        rows = _inputs(inputs if sparse.issparse(inputs) else wrap_single_row(inputs))
        if rows.shape[1] != self.shape[0]:
            raise InputError(f"The inputs have {rows.shape[1]} columns. Give {self.shape[0]}, as in training.")
        return predictions(self.map, rows, self.shape[1])


def fit_map(
    inputs: ArrayLike,
    outputs: ArrayLike,
    solver: str | Solver = "endstate",
    frequency: ArrayLike | None = None,
    *,
    seed: int = SEED,
) -> FittedMap:
    """Learn `outputs` from `inputs`, as F is learnt from C and S. Rows are paired by position, whatever their labels.

    Parameters
    ----------
    inputs, outputs
        Arrays or DataFrames of numbers, with as many rows. The inputs may be sparse.
    solver, frequency, seed
        As for `LDL`.

    Examples
    --------
    >>> bases = np.random.default_rng(0).normal(size=(50, 4))
    >>> suffix = fit_map(bases, 2 * bases)
    >>> suffix.predict([1, 0, 0, 3]).round(1) + 0
    array([[2., 0., 0., 6.]])
    """
    for name, value in (("inputs", inputs), ("outputs", outputs), ("frequency", frequency)):
        check_ordered(value, name)
    chosen, rows, counts = resolve(Solver, solver, "solver"), _inputs(inputs), None
    targets = finite_matrix(outputs, "outputs", least_columns=1)
    if rows.shape[0] != len(targets):
        raise InputError(f"inputs has {rows.shape[0]:,} rows, and outputs {len(targets):,}. Give as many of each.")
    if any(chosen.sources):
        raise InputError("The solver names a file, which only a run reads. Put the rows in their order instead.")
    if frequency is not None:
        counts = finite_matrix(wrap_single_row(frequency), "frequency", least_columns=1).ravel()
        if len(counts) != len(targets) or counts.min() < 0 or not counts.any():
            raise InputError("frequency must have a count of 0 or more for each row, and not only 0.")
    elif chosen.needs_frequency:
        raise InputError(f"solver={chosen.label} needs counts. Give them as frequency=.")
    with Compute().workspace() as work:
        examples = Examples(rows, targets, np.arange(len(targets)), check_value(Seed, seed, "seed"), work, counts)
        return FittedMap(chosen.fit(examples, "comprehension").formed(), (rows.shape[1], targets.shape[1]))
