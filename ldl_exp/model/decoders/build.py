"""build: the cues of the nearest training words may stand anywhere."""

from dataclasses import dataclass, replace
from typing import Annotated, ClassVar

import numpy as np
from annotated_types import Interval

from ldl_exp.model.decoders.decoder import Candidates
from ldl_exp.model.decoders.misses import Obstacles
from ldl_exp.model.decoders.paths.graph import Graph
from ldl_exp.model.decoders.paths.lattice import Rule
from ldl_exp.model.decoders.paths.search import PathSearch
from ldl_exp.model.maps.positions import Support
from ldl_exp.model.query import Proposals, Query
from ldl_exp.numerics.arrays import Ragged


@dataclass(frozen=True)
class Build(PathSearch):
    """A path may have any cue of the `neighbors` training words whose rows of C correlate best with ĉ."""

    support_name: ClassVar[str] = "neighbours"

    neighbors: Annotated[int, Interval(ge=1, le=2000)] = 15

    @property
    def rule(self) -> Rule:
        return Rule(0.0, 0.0, 0)

    def support(self, query: Query) -> Support:
        """A cue's support is the number of neighbours that have it."""
        cues, nearest = query.mappings.training.cues, query.neighbours(self.neighbors)
        chosen = Ragged.from_lengths(nearest.ravel(), np.full(len(query), nearest.shape[1]))
        columns = np.tile(np.arange(cues.shape[1], dtype=np.int32), (self.longest_path(query.mappings), 1))
        return Support((chosen.counts(cues.shape[0]) @ cues).toarray(), columns)

    def obstacles(self, state: Graph, query: Query, targets: Proposals, found: Candidates) -> Obstacles:
        return replace(super().obstacles(state, query, targets, found), weakest_support=None)
