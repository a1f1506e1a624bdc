"""Turning dot products into correlations."""

import numpy as np

from ldl_exp.numerics.arrays import Floats
from ldl_exp.numerics.kernel import reduction
from ldl_exp.numerics.workspace import Workspace


@reduction
def standardise_into(rows: Floats, out: Floats, scales: Floats, centred: bool) -> None:
    """As `standardise`, into `out`. `scales` gets the factor by which each row was multiplied."""
    for i in range(len(rows)):
        row, total, squared = rows[i], 0.0, 0.0
        for j in range(len(row)):
            total += row[j]
        mean = total / len(row) if centred else 0.0
        for j in range(len(row)):
            squared += (row[j] - mean) ** 2
        scales[i] = scale = squared**-0.5 if squared > 1e-24 * mean**2 else 0.0
        for j in range(len(row)):
            out[i, j] = (row[j] - mean) * scale


def standardise(rows: Floats, centred: bool = True) -> Floats:
    """Rows centred and scaled to length 1, so that dot products are correlations. Constant rows give 0.

    If they are not `centred`, dot products are cosines.
    """
    out = np.empty(rows.shape)
    standardise_into(np.ascontiguousarray(rows), out, np.empty(len(rows)), centred)
    return out


def standardised_single(rows: Floats, centred: bool, work: Workspace, multiple: int = 1) -> tuple[Floats, Floats]:
    """In float32, with rows of zeros up to a `multiple`; and the factor by which each row was multiplied."""
    standard, scales = np.empty((len(rows) + -len(rows) % multiple, rows.shape[1]), np.float32), np.empty(len(rows))
    standard[len(rows) :] = 0
    work.parallel(lambda a, b: standardise_into(rows[a:b], standard[a:b], scales[a:b], centred), len(rows), 256)
    return standard, scales


def row_correlations(first: Floats, second: Floats) -> Floats:
    """Of each row with the other's row at that place; NaN if either is constant."""
    a, b = standardise(first), standardise(second)
    return np.where(a.any(axis=1) & b.any(axis=1), np.einsum("ij,ij->i", a, b), np.nan)


def mean_correlation(first: Floats, second: Floats) -> float:
    """Of each row with the other's row at that place. A constant row counts as 0."""
    return float(np.vdot(standardise(first), standardise(second)) / len(first))


# Numba starts up on the first call of any kernel. That is part of loading, and of no stage that is timed.
standardise(np.zeros((1, 1)))
