"""What solvers and decoders learn from."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from ldl_exp.model.meanings.feature_space import FeatureSpace
from ldl_exp.model.meanings.features import Features
from ldl_exp.numerics.arrays import Floats, Ints, Sparse
from ldl_exp.numerics.ridge import Ridge, sparse_ridge
from ldl_exp.numerics.workspace import Workspace
lazy from ldl_exp.model.maps.solver import Map

type Direction = Literal["comprehension", "production"]
DIRECTIONS: tuple[Direction, ...] = ("comprehension", "production")
type Scores = dict[tuple[str, str], float]  # by "train" or "validation", and "loss" or "accuracy"
# Called while a map is learnt, with the epochs or events so far, the map as it stands, and the solver's own scores.
type Observer = Callable[[Direction, int, "Map", Scores, Workspace], None]


@dataclass
class Examples:
    """Training word i has the cues `cues[i]` and the meaning `meanings[i]`.

    S is large, so ours read `all_meanings[rows[i]]` instead, which is no copy. Nothing may read its other rows:
    they are the held-out words'.
    """

    cues: Sparse
    all_meanings: Floats
    rows: Ints
    seed: int
    work: Workspace
    frequency: Floats | None = None
    events: Ints | None = None  # training words in the order in which they are to be learnt
    start: dict[Direction, Floats] = field(default_factory=dict)  # F and G to go on from
    observe: Observer | None = None
    features: Features | None = None  # of all words, like `all_meanings`
    notes: list[str] = field(default_factory=list)  # to which a solver adds what a run should say
    _ridges: dict[float, Ridge] = field(default_factory=dict)

    @property
    def meanings(self) -> Floats:
        return self.all_meanings[self.rows]

    @cached_property
    def feature_space(self) -> FeatureSpace:
        assert self.features is not None
        return FeatureSpace.fit(self.features, self.all_meanings, self.rows, self.work)

    def forget_ridges(self) -> None:
        self._ridges.clear()

    def cue_ridge(self, ridge: float) -> Ridge:
        """The unweighted regression on C, which comprehension and the positional maps share."""
        if ridge not in self._ridges:
            self._ridges[ridge] = sparse_ridge(self.cues, ridge, self.work)
        return self._ridges[ridge]
