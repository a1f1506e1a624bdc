"""Reduce meanings to their leading principal components."""

from collections.abc import Iterator, Sequence

import numpy as np

from ldl_exp.numerics.arrays import Floats, Ints
from ldl_exp.numerics.workspace import MapOverHalves

# Subspaces of these sizes are tried in turn, until one reaches down to the noise.
RANKS = (192, 1280, 2560)
# A component is noise if its variance is within this factor of the largest that noise would give,
# and if it and all later ones hold at most this share of the variance. Embeddings keep nearly all.
NOISE_MARGIN = 1.5
MAX_NOISE_SHARE = 0.03
MIN_COMPONENTS = 16
# The root mean square length of the reduced training meanings.
LENGTH = 7.0
BLOCK_CELLS = 1 << 23  # fixed, since other blocks would round the sums differently


def principal_axes(
    meanings: Floats, rows: Ints, rng: np.random.Generator, on_halves: MapOverHalves, ranks: Sequence[int] = RANKS
) -> tuple[Floats, Floats]:
    """Return the mean (d,) of `meanings[rows]` and its leading axes (d, k), all scaled by one factor.

    The components are not whitened: that would drown frequent features in rare ones.
    """
    n, d = len(rows), meanings.shape[1]
    # Averaging differences from one row makes a constant column vanish exactly.
    first = meanings[rows[0]]
    mean = first + sum(block.sum(axis=0, dtype=np.float64) for block in _blocks(meanings, rows, first)) / n

    def scatter_of(half: Ints) -> Floats:
        scatter = np.zeros((d, d), np.float32)
        for block in _blocks(meanings, half, mean):
            scatter += block.T @ block
        return scatter

    scatter = np.add(*on_halves(scatter_of, np.array_split(rows, 2)))
    total = float(scatter.trace(dtype=np.float64))
    if total == 0:
        return mean, np.zeros((d, 1), np.float32)
    scatter /= total
    for rank in ranks:
        shares, axes = _leading_eigenpairs(scatter, min(rank, n, d), rng)
        keep = _count_signal(shares, n, d)
        if keep < 0.9 * rank or rank >= min(n, d):
            break
    return mean, (axes[:, :keep] * (LENGTH * (n / total) ** 0.5)).astype(np.float32)


def project(meanings: Floats, rows: Ints, mean: Floats, axes: Floats) -> Floats:
    """Return the components (len(rows), k) of `meanings[rows]`."""
    return np.concatenate([block @ axes for block in _blocks(meanings, rows, mean)])


def _blocks(meanings: Floats, rows: Ints, origin: Floats) -> Iterator[Floats]:
    """Yield `meanings[rows] - origin`, some rows at a time."""
    size = max(1, BLOCK_CELLS // meanings.shape[1])
    for start in range(0, len(rows), size):
        part = meanings[rows[start : start + size]]
        yield np.subtract(part, origin, out=np.empty(part.shape, np.float32))


def _leading_eigenpairs(matrix: Floats, rank: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Estimate eigenvalues (rank,), largest first, and eigenvectors (d, rank) by subspace iteration."""
    basis: Floats = rng.standard_normal((len(matrix), rank), dtype=np.float32)
    for _ in range(2):
        basis = np.linalg.qr(matrix @ basis)[0]
    values, vectors = np.linalg.eigh(basis.T @ (matrix @ basis))
    return values[::-1], (basis @ vectors)[:, ::-1]


def _count_signal(shares: Floats, n: int, d: int) -> int:
    """Count the components before the first that is noise, given their shares of the variance."""
    index = np.arange(len(shares))
    remaining = 1 - np.cumsum(shares, dtype=np.float64) + shares
    # The Marchenko-Pastur edge, were all the remaining variance noise. Noiseless data end in rounding.
    edge = np.maximum(remaining * ((n - index) ** -0.5 + (d - index) ** -0.5) ** 2, 1e-7)
    noise = (shares < NOISE_MARGIN * edge) & (remaining < MAX_NOISE_SHARE) & (index >= MIN_COMPONENTS)
    return int(noise.argmax()) if noise.any() else len(shares)
