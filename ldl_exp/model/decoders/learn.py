"""learn: a cue may stand at a position if the positional map supports it there."""

from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

import numpy as np
from annotated_types import Interval
from scipy import special

from ldl_exp.errors import InputError
from ldl_exp.model.decoders.paths.lattice import Rule
from ldl_exp.model.decoders.paths.search import PathSearch
from ldl_exp.model.mappings import Mappings
from ldl_exp.model.maps.positions import Support
from ldl_exp.model.query import Query

_ACTIVATIONS = {"sigmoid": special.expit, "tanh": np.tanh, "relu": lambda support: support.clip(0)}


@dataclass(frozen=True)
class Learn(PathSearch):
    """A cue's support must exceed `threshold`. Up to `max_tolerated` cues of a path need only exceed `tolerance`.

    With an `activation`, both apply to that function of the support.
    """

    needs_positions: ClassVar[bool] = True

    threshold: float = 0.01
    tolerance: float = -0.1
    max_tolerated: Annotated[int, Interval(ge=0, le=20)] = 0
    activation: Literal["sigmoid", "tanh", "relu"] | None = None

    def __post_init__(self) -> None:
        if self.max_tolerated and self.tolerance >= self.threshold:
            raise InputError(
                f"learn.tolerance={self.tolerance} tolerates nothing. Set it below learn.threshold={self.threshold}."
            )
        if self.activation == "sigmoid" and self.threshold < 0.5:
            raise InputError(
                f"The sigmoid of no support is 0.5, so learn.threshold={self.threshold} passes every cue. Set it above."
            )

    @property
    def rule(self) -> Rule:
        return Rule(float(self.threshold), float(self.tolerance), self.max_tolerated)

    @property
    def support_threshold(self) -> float:
        return self.threshold

    def support(self, query: Query) -> Support:
        if self.activation is None:
            return query.support
        return query.support.up_to(self.longest_path(query.mappings)).through(_ACTIVATIONS[self.activation])

    def values_per_word(self, mappings: Mappings) -> int:
        assert mappings.positions is not None
        return super().values_per_word(mappings) + mappings.positions.second.shape[0]
