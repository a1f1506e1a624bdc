"""Σ i·xᵢ over values in rising order, which is what the measures of uncertainty are."""

import numpy as np

from ldl_exp.numerics.arrays import Floats
from ldl_exp.numerics.kernel import kernel

SORTED_UP_TO = 2**15  # values; more are put in bins, and may come in float32
_BINS, _STEPS = 2**12, 2**18  # a bin has so many steps
_ONE = 2**40  # a bin holds its count times this, plus its values' steps
_CLOSE = 5e-7  # the largest relative error
_CHUNK = 1024


@kernel
def _sum_by_bins(values: Floats, low: float, high: float) -> tuple[float, float]:
    """Without sorting: an estimate, and a bound on its error. Only the order within each bin is unknown."""
    bins, places, scale = np.zeros(_BINS + 1, np.uint64), np.empty(_CHUNK, np.uint32), _BINS * _STEPS / (high - low)
    for start in range(0, len(values), _CHUNK):
        chunk = values[start : start + _CHUNK]
        for i in range(len(chunk)):
            places[i] = np.int32((chunk[i] - low) * scale + 0.5)
        for i in range(len(chunk)):
            bins[places[i] // np.uint32(_STEPS)] += np.uint64(_ONE) + places[i] % np.uint32(_STEPS)
    total = pairs = below = 0.0
    for own in range(_BINS + 1):
        count, steps = divmod(np.int64(bins[own]), _ONE)
        total += (count * own + steps / _STEPS) * (below + (count - 1) / 2)
        pairs, below = pairs + count * (count - 1) / 2, below + count
    # That gave each value its bin's mean rank. Each pair in a bin adds half its gap: a sixth on average, at most half.
    return (total + pairs / 6) / _BINS, (pairs / 3 + below**2 / 4 / _STEPS) / _BINS


def ranked_sum(values: Floats) -> float:
    """Once they are rescaled to [0, 1], with i from 0. NaN if they are all equal."""
    low, high = float(values.min(initial=np.inf)), float(values.max(initial=-np.inf))
    if not 0 < high - low < np.inf:
        return np.nan
    if len(values) > SORTED_UP_TO:
        estimate, bound = _sum_by_bins(values, low, high)
        if bound <= _CLOSE * estimate:
            return estimate
    above_least = np.subtract(np.sort(values), low, dtype=float)
    return np.einsum("j,j->", above_least, np.arange(len(values), dtype=float)) / (high - low)
