"""One word's best paths."""

from typing import NamedTuple

import numpy as np

from ldl_exp.numerics.arrays import TIE, Floats, Ints
from ldl_exp.numerics.kernel import allocation_free


class Best(NamedTuple):
    """The i-th has the correlation `r[i]` and is `paths[slots[i]]`, padded with -1. The last of `paths` is spare.

    The search may end once a path correlates above `enough`.
    """

    r: Floats
    slots: Ints
    paths: Ints
    enough: float


@allocation_free
def is_done(best: Best) -> bool:
    return best.r[0] > best.enough


@allocation_free
def correlation(dot: float, squared: float) -> float:
    return dot / np.sqrt(squared) if squared > 0 else -np.inf


@allocation_free
def _beats(best: Best, r: float, place: int, by_cues: bool) -> bool:
    if not by_cues or not abs(r - best.r[place]) <= TIE:
        return r > best.r[place] + TIE
    for position in range(best.paths.shape[1]):
        own, other = best.paths[-1, position], best.paths[best.slots[place], position]
        if own != other:
            return own < other
    return False


@allocation_free
def offer(best: Best, r: float, by_cues: bool) -> None:
    """Enter the path in the spare row, if it is good enough. A tie goes `by_cues`, or else to the earlier."""
    place, slot = len(best.r) - 1, best.slots[-1]
    if not _beats(best, r, place, by_cues):
        return
    while place > 0 and _beats(best, r, place - 1, by_cues):
        best.r[place], best.slots[place] = best.r[place - 1], best.slots[place - 1]
        place -= 1
    best.r[place], best.slots[place] = r, slot
    for position in range(best.paths.shape[1]):
        best.paths[slot, position] = best.paths[-1, position]
