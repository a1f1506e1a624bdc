"""The measures of candidate paths while the maps learn."""

from dataclasses import replace

import numpy as np

from ldl_exp.model.fitted import Fitted, FittedDecoder
from ldl_exp.model.mappings import Mappings
from ldl_exp.model.maps import LinearMap
from ldl_exp.model.maps.positions import POSITION_RIDGE, PositionMaps
from ldl_exp.model.measures import OF_CANDIDATES
from ldl_exp.model.query import Query
from ldl_exp.model.questions.items import Items
from ldl_exp.model.questions.measuring import as_target_variants, joined, of_candidates
from ldl_exp.model.warm_start import matrices_of
from ldl_exp.numerics.arrays import Arrays, Bools, Floats
from ldl_exp.numerics.ridge import sparse_ridge
from ldl_exp.numerics.row_products import RowProducts
from ldl_exp.numerics.workspace import Workspace


def with_positions_from_cues(mappings: Mappings, work: Workspace) -> Mappings:
    """With positional maps that start from ĉ. The fitted ones may have the fitted G multiplied in."""
    cues = mappings.training.cues
    ridge = sparse_ridge(cues, POSITION_RIDGE, work)
    return replace(
        mappings, positions=PositionMaps.fit(mappings.training_words.paths, cues, mappings.longest_path, ridge)
    )


class CandidateMeasurer:
    """For one participant. Each trial's ĉ gives its candidates, and the F of that very trial ranks them.

    The positional maps and the transitions stay as they were fitted, so no candidate has a new cue.
    """

    def __init__(self, fitted: Fitted, decoder: FittedDecoder, work: Workspace) -> None:
        self._decoder, self._scorer, self._work = decoder, fitted.parts.scorer, work
        self._forward = matrices_of(fitted.mappings)["comprehension"].copy()
        self._products = RowProducts(self._forward, work)
        self._mappings = replace(fitted.mappings, comprehension=LinearMap(self._forward), cue_vectors=self._forward)

    def _create_query(self, meanings: Floats, chat: Floats) -> Query:
        return Query(self._mappings, meanings, self._products, self._work).with_cues(chat[:, : len(self._forward)])

    def _measure_trial(self, item: Items, query: Query) -> Arrays:
        return of_candidates(item, query, self._decoder.settings.decode(self._decoder.state, query, self._scorer))

    def measure(
        self, items: Items, shat: Floats, chat: Floats, target_chat: Floats | None, teaches: Bools, steps: Floats
    ) -> Arrays:
        """Measure the next trials. Each that `teaches` then adds the next of `steps` to its cues' rows of F.

        `target_chat` is sG for the trials that have a target, or None to omit the target variants.
        """
        block, has_target = self._create_query(shat, chat), items.targets >= 0
        target_block = None
        if target_chat is not None and has_target.any():
            target_block = self._create_query(items.meanings[items.targets[has_target]], target_chat)
        cues, measures, remaining_steps = items.encoded.cues, [], iter(steps)
        target_measures: list[Arrays] = []
        for trial in range(len(items)):
            item = items[trial : trial + 1]
            measures.append(self._measure_trial(item, block.one(trial)))
            if target_block is not None and has_target[trial]:
                target_measures.append(self._measure_trial(item, target_block.one(len(target_measures))))
            if teaches[trial]:
                own = cues.indices[cues.indptr[trial] : cues.indptr[trial + 1]]
                self._forward[own] += next(remaining_steps)
                self._products.forget(own)
        variants = joined(target_measures) if target_measures else dict.fromkeys(OF_CANDIDATES, np.nan)
        return joined(measures) | ({} if target_chat is None else as_target_variants(variants, has_target))
