"""Checking meaning vectors."""

import numpy as np
from numpy.typing import ArrayLike

from ldl_exp.errors import InputError
from ldl_exp.numerics.arrays import Bools, Floats, Ints


def _row_number(place: np.intp, rows: Ints | None) -> int:
    return 1 + int(place if rows is None else rows[place])


def _finite(given: ArrayLike, name: str, rows: Ints | None, least_columns: int) -> tuple[Floats, Bools]:
    """The matrix, and which of its rows are one value throughout."""
    try:
        values = np.asarray(given)
    except ValueError:  # rows of different lengths
        values = np.empty(0)
    if values.ndim != 2 or values.shape[1] < least_columns or not len(values) or values.dtype.kind not in "biuf":
        raise InputError(
            f"{name} must be a matrix of numbers, with one row per word and at least {least_columns} columns."
        )
    matrix = np.require(values, dtype=np.float64, requirements=["C", "W"])
    low, high = matrix.min(axis=1), matrix.max(axis=1)
    if not (usable := np.maximum(-low, high) < 1e100).all():
        row = _row_number(np.argmin(usable), rows)
        raise InputError(f"{name}: row {row} holds NaN or an infinite value. Give every cell a number.")
    return matrix, low == high


def finite_matrix(given: ArrayLike, name: str, rows: Ints | None = None, least_columns: int = 2) -> Floats:
    """As a writable float64 matrix. `rows` are its places in what `name` calls, if it is only some of that."""
    return _finite(given, name, rows, least_columns)[0]


def checked(given: ArrayLike, name: str, rows: Ints | None = None, exempt: Bools | None = None) -> Floats:
    """Meaning vectors as a `finite_matrix`, every row of which has a correlation unless it is `exempt`."""
    vectors, constant = _finite(given, name, rows, 2)
    if exempt is not None:
        constant &= ~exempt
    if constant.any():
        row = _row_number(np.argmax(constant), rows)
        raise InputError(f"{name}: row {row} is one value throughout, and correlates with nothing. Give it a meaning.")
    return vectors
