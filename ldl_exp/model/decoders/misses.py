"""Why a word's own form was not produced."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from ldl_exp.numerics.arrays import Bools, Floats, Ints


class Miss(StrEnum):
    """Why a word was not produced."""

    NO_KNOWN_FORM = "no known form"
    UNSEEN_TOKEN = "unseen token"
    UNSEEN_CUE = "unseen cue"
    UNSEEN_TRANSITION = "unseen transition"
    TOO_LONG = "too long"
    SUPPORT = "too little support"
    NOT_LISTED = "not among the candidates"
    OUTRANKED = "outranked"
    TIED = "tied"
    BUDGET = "search cut short"


EXPLANATIONS = {
    Miss.NO_KNOWN_FORM: "No training word is close enough in meaning to be edited, and there is no base.",
    Miss.UNSEEN_TOKEN: "The target has a letter or other token that no training word has.",
    Miss.UNSEEN_CUE: "The target has a cue that no training word has, so no path can spell it.",
    Miss.UNSEEN_TRANSITION: "Two cues of the target are never adjacent in a training word, so no path joins them.",
    Miss.TOO_LONG: "The target is longer than any form that is searched.",
    Miss.SUPPORT: "The meaning does not call strongly enough for one part of the target, so that is no candidate.",
    Miss.NOT_LISTED: "The decoder did not propose the target.",
    Miss.OUTRANKED: "The target could be built, but another form scored higher.",
    Miss.TIED: "The target scored the same as the winner, mostly because it has the same cues in another order.",
    Miss.BUDGET: "There were too many paths to score them all, and the target's was dropped on the way.",
}


@dataclass(frozen=True)
class Obstacles:
    """Per word: what keeps its own form from being a candidate ("" if nothing), and where (from 1, or 0)."""

    reason: NDArray[np.object_]
    position: Ints
    weakest_support: Floats | None = None  # of its path, if only support could keep it out; else NaN
    support: Floats | None = None  # for each cue of each word's path

    @classmethod
    def first_of(cls, owners: Ints, positions: Ints, count: int, faults: dict[Miss, Bools]) -> Obstacles:
        """From flags per cue or token: the first kind of fault that a word has, at its first position."""
        reason, position = np.full(count, "", dtype=object), np.zeros(count, dtype=np.int64)
        for miss, flags in reversed(faults.items()):
            words, first = np.unique(owners[flags], return_index=True)
            reason[words], position[words] = miss.value, positions[flags][first] + 1
        return cls(reason, position)
