"""The products of a matrix's centred rows with one another, computed as they are needed and then remembered."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ldl_exp.numerics.arrays import Floats, Ints
from ldl_exp.numerics.kernel import allocation_free
from ldl_exp.numerics.products import dot_rows
from ldl_exp.numerics.workspace import Workspace

_ROWS_AT_ONCE = 384
_SCATTER = np.uint64(0x9E3779B97F4A7C15)


class CueProducts(NamedTuple):
    """F's rows with their `means`, and what is known of F Fᵀ. Threads share it without a lock.

    `triangle` has the lower one for as many of the first cues as fit, row by row; 0 is not known yet. A later pair
    has a row of `recent` until another takes it: the bits of its product, and those XOR its place in the whole
    triangle. So a row that two threads have half written fits no pair.
    """

    vectors: Floats
    means: Floats
    triangle: Floats
    recent: Ints
    is_whole: bool  # whether the triangle has every product already


def _entries(side: int) -> int:
    return side * (side + 1) // 2


class RowProducts:
    """Two tables of F Fᵀ. They round differently and are kept apart, so that no result depends on earlier ones."""

    def __init__(self, vectors: Floats, work: Workspace) -> None:
        self.vectors, self.means = vectors, vectors.mean(axis=1)
        fits = _entries(len(vectors)) <= work.memory // 8
        self.side = len(vectors) if fits else int((work.memory / 8) ** 0.5)
        self._recent = np.zeros((1 if fits else work.memory // 128 + 1, 2), np.int64)

    @cached_property
    def on_demand(self) -> CueProducts:
        return CueProducts(self.vectors, self.means, np.zeros(_entries(self.side)), self._recent, False)

    @cached_property
    def complete(self) -> CueProducts:
        """With its triangle filled by matrix products, which cost about a tenth as much for each entry."""
        vectors, triangle = self.vectors, np.empty(_entries(self.side))
        for start in range(0, self.side, _ROWS_AT_ONCE):
            stop = min(start + _ROWS_AT_ONCE, self.side)
            block = (vectors[start:stop] - self.means[start:stop, None]) @ vectors[:stop].T
            for row, values in enumerate(block, start):
                triangle[_entries(row) : _entries(row + 1)] = values[: row + 1]
        return CueProducts(vectors, self.means, triangle, self._recent, self.side == len(vectors))

    def forget(self, cues: Ints) -> None:
        """To be called when these cues' rows of F have changed."""
        vars(self).pop("complete", None)
        self.means[cues] = self.vectors[cues].mean(axis=1)
        own, others = cues.astype(np.int64)[:, None], np.arange(len(self.vectors))
        later = np.maximum(own, others)
        places = later * (later + 1) // 2 + np.minimum(own, others)
        is_early = places < _entries(self.side)
        self.on_demand.triangle[places[is_early]] = 0.0
        self._recent[_slot.py_func(places[~is_early].astype(np.uint64), len(self._recent))] = 0  # type: ignore[attr-defined]


@allocation_free
def _slot(place: np.uint64, slots: int) -> np.uint64:
    return (place * _SCATTER >> np.uint64(24)) % np.uint64(slots)


@allocation_free
def known_product(products: CueProducts, first: int, second: int) -> float:
    later, earlier = np.uint64(max(first, second)), np.uint64(min(first, second))
    return float(products.triangle[(later * (later + np.uint64(1)) >> np.uint64(1)) + earlier])


@allocation_free
def cue_product(products: CueProducts, first: int, second: int) -> float:
    vectors, means, triangle, recent, _ = products
    later = np.int64(max(first, second))
    place = later * (later + 1) // 2 + min(first, second)
    if place < len(triangle):
        value = triangle[np.uint64(place)]
        if value == 0.0:
            triangle[place] = value = dot_rows(vectors, first, means[first], vectors, second, means[second])
        return value
    slot = _slot(np.uint64(place), len(recent))
    bits = np.int64(recent[slot, 0])
    if bits ^ recent[slot, 1] != place:
        bits = np.float64(dot_rows(vectors, first, means[first], vectors, second, means[second])).view(np.int64)
        recent[slot, 0], recent[slot, 1] = bits, bits ^ place
    return float(np.int64(bits).view(np.float64))
