"""Array types that everything shares, and rows of unequal length."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

type Floats = NDArray[Any]  # float64 unless stated
type Ints = NDArray[Any]
type Bools = NDArray[np.bool_]
Sparse: TypeAlias = sparse.csr_array  # noqa: UP040 (a `type` could not be called)
type Arrays = dict[str, NDArray[Any]]

# Correlations closer than this are a tie, which the earlier item wins. It lies far above the rounding
# that differs with thread count or block size, so that neither changes a prediction.
TIE = 1e-10


def is_binary(matrix: Sparse) -> bool:
    return bool((matrix.data == 1).all())


def is_mostly_filled(matrix: Sparse) -> bool:
    """Whether it is large, and so full that dense products are the quicker."""
    return matrix.nnz > max(100_000, 0.1 * matrix.shape[0] * matrix.shape[1])


def squared_lengths(rows: Sparse | Floats) -> Floats:
    return np.einsum("ij,ij->i", rows, rows) if isinstance(rows, np.ndarray) else rows.power(2).sum(axis=1)


def distinct_row_ids(matrix: Sparse) -> Ints:
    """A number that equal rows share, counted from 0."""
    return np.unique(matrix @ np.random.default_rng(0).normal(size=matrix.shape[1]), return_inverse=True)[1]


def evenly_spaced(items: NDArray[Any], most: int) -> NDArray[Any]:
    return items[np.linspace(0, len(items), min(most, len(items)), endpoint=False).astype(int)]


def wrap_single_row(values: Any) -> Any:
    """Return a vector as a matrix of one row. Rows of unequal length are returned unchanged."""
    try:
        return np.atleast_2d(values)
    except ValueError:
        return values


def first_columns(matrix: Sparse, count: int) -> Sparse:
    return matrix if matrix.shape[1] == count else matrix[:, :count]


@dataclass(frozen=True)
class Ragged:
    """Row i is `values[offsets[i]:offsets[i + 1]]`. Values are int32, offsets int64."""

    values: Ints
    offsets: Ints

    @classmethod
    def from_lengths(cls, values: Any, lengths: Any) -> Ragged:
        offsets = np.concatenate([[0], np.cumsum(lengths)]).astype(np.int64)
        return cls(np.array(values, dtype=np.int32), offsets)

    @classmethod
    def from_rows(cls, rows: Sequence[Sequence[int]]) -> Ragged:
        return cls.from_lengths([value for row in rows for value in row], [len(row) for row in rows])

    @classmethod
    def from_table(cls, table: Ints, kept: Bools) -> Ragged:
        """The cells of each row that are `kept`."""
        return cls.from_lengths(table[kept], kept.sum(axis=1))

    @classmethod
    def from_sparse(cls, matrix: Sparse) -> Ragged:
        """The columns that each row fills."""
        return cls(matrix.indices.astype(np.int32), matrix.indptr.astype(np.int64))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> Ints:
        return self.values[self.offsets[row] : self.offsets[row + 1]]

    @property
    def lengths(self) -> Ints:
        return np.diff(self.offsets)

    @property
    def owners(self) -> Ints:
        """For each value, its row."""
        return np.repeat(np.arange(len(self)), self.lengths)

    @property
    def positions(self) -> Ints:
        """For each value, its place in its row, from 0."""
        return np.arange(len(self.values)) - np.repeat(self.offsets[:-1], self.lengths)

    def take(self, rows: Ints) -> Ragged:
        lengths = self.lengths[rows]
        shift = np.repeat(self.offsets[rows] - (np.cumsum(lengths) - lengths), lengths)
        return Ragged.from_lengths(self.values[np.arange(lengths.sum()) + shift], lengths)

    def padded(self, size: int) -> Ints:
        """Rows x size, filled up with 0."""
        table = np.zeros((len(self), size), dtype=np.int32)
        table[self.owners, self.positions] = self.values
        return table

    def sums(self, items: Any) -> Floats:
        """Add up one item per value, row by row."""
        return np.bincount(self.owners, weights=items, minlength=len(self)).astype(float)

    def minima(self, items: Any) -> Floats:
        """The least of one item per value, row by row; NaN for an empty row."""
        least = np.full(len(self), np.nan)
        filled = self.lengths > 0
        least[filled] = np.minimum.reduceat(items, self.offsets[:-1][filled])
        return least

    def counts(self, columns: int) -> Sparse:
        """Rows x columns: how often each row holds each value. Negative values are left out."""
        known = self.values >= 0
        cells = (self.owners[known], self.values[known])
        return sparse.csr_array((np.ones(known.sum()), cells), shape=(len(self), columns))

    def binary(self, columns: int) -> Sparse:
        """As `counts`, with a repeated value counted once."""
        return self.counts(columns).sign()
