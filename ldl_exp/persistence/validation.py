"""Checks of the dtypes, shapes and bounds of loaded arrays and tables. Each raises ValueError."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

type Shape = tuple[int | None, ...]  # None allows any length

FLOAT, INTEGER = (np.float32, np.float64), (np.int32, np.int64)
BOOLEAN, TEXT = (np.bool_,), (np.str_,)


def require_condition(condition: object, message: str) -> None:
    if not condition:
        raise ValueError(message)


def check_array(array: np.ndarray, name: str, types: tuple[type, ...], shape: Shape) -> None:
    """Require a dtype among `types`, the `shape`, and for floats a finite norm."""
    require_condition(any(np.issubdtype(array.dtype, type_) for type_ in types), f"{name} has dtype {array.dtype}")
    has_shape = array.ndim == len(shape) and all(b in (a, None) for a, b in zip(array.shape, shape, strict=True))
    require_condition(has_shape, f"{name} has shape {array.shape}, expected {shape}")
    if array.dtype.kind == "f":
        values = array.ravel(order="K")
        require_condition(np.isfinite(np.vdot(values, values)), f"{name} has NaN or overflowing values")


def check_indices(array: np.ndarray, name: str, shape: Shape, start: int, stop: int) -> None:
    """Require integers of that `shape` in `range(start, stop)`."""
    check_array(array, name, INTEGER, shape)
    is_in_range = not array.size or (start <= array.min() and array.max() < stop)
    require_condition(is_in_range, f"{name} has an index outside [{start}, {stop})")


def check_increasing(array: np.ndarray, name: str, stop: int) -> None:
    """Require a non-empty, strictly increasing vector of indices below `stop`."""
    check_indices(array, name, (None,), 0, stop)
    require_condition(len(array) and (np.diff(array) > 0).all(), f"{name} is not strictly increasing")


def check_offsets(offsets: np.ndarray, name: str, row_count: int | None, value_count: int) -> None:
    """Require `offsets` that divide `value_count` values into `row_count` non-empty rows."""
    check_increasing(offsets, name, value_count + 1)
    is_complete = (offsets[0], offsets[-1]) == (0, value_count) and row_count in (None, len(offsets) - 1)
    require_condition(is_complete, f"{name} does not cover its rows and values")


def check_distinct(names: Iterable[str], name: str) -> None:
    """Require `names` to be distinct and non-empty."""
    names = list(names)
    require_condition(all(names) and len(set(names)) == len(names), f"{name} has empty or duplicate entries")


def check_table(table: pd.DataFrame, name: str, integer_column: str, text_columns: Iterable[str]) -> None:
    """Require those columns, of those types and without nulls."""
    check_array(table[integer_column].to_numpy(), f"{name}.{integer_column}", INTEGER, (None,))
    for column in text_columns:
        is_text = pd.api.types.is_string_dtype(table[column]) and not table[column].hasnans
        require_condition(is_text, f"{name}.{column} has values that are not text")
