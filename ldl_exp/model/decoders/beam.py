"""beam: a learnt model of the next token proposes forms, and synthesis by analysis reranks them."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Annotated, ClassVar

import numpy as np
from annotated_types import Interval

from ldl_exp.model.cues.inventory import UNSEEN
from ldl_exp.model.decoders.decoder import MOST_CANDIDATES, Candidates, Decoder
from ldl_exp.model.decoders.misses import Miss, Obstacles
from ldl_exp.model.decoders.next_token.search import log_probabilities, propose
from ldl_exp.model.decoders.next_token.training import TrainingSchedule, train
from ldl_exp.model.mappings import Mappings
from ldl_exp.model.maps import Examples
from ldl_exp.model.query import Proposals, Query
from ldl_exp.model.scorers import Scorer
from ldl_exp.numerics.arrays import Arrays, Floats, Ragged
from ldl_exp.numerics.descent import BACKEND
from ldl_exp.settings import NonNegative

_PREFIXES_AT_ONCE = 1000  # per thread: enough for fast products, few enough to stay in cache


def _longest(mappings: Mappings) -> int:
    """In tokens. Unseen forms may be somewhat longer than any that was seen."""
    return mappings.longest_path * 5 // 4 + 1


@dataclass(frozen=True)
class Beam(Decoder):
    """Forms are ranked by log p − `rerank` · log(1.01 − r). One with no known cue has no r, and comes last.

    Parameters
    ----------
    width
        The forms that the search keeps, and so the most candidates that there can be.
    hidden
        The units in each of two hidden layers. With 0 there are none, and log odds are linear in the meaning.
    epochs
        None is 12 to 100: more for small lexicons, and for few words per lexeme.
    """

    needs_paths: ClassVar[bool] = True
    needs_production: ClassVar[bool] = False
    trains_network: ClassVar[bool] = True

    width: Annotated[int, Interval(ge=1, le=MOST_CANDIDATES)] = 15
    hidden: Annotated[int, Interval(ge=0, le=4096)] = 256
    epochs: Annotated[int, Interval(ge=1, le=10_000)] | None = None
    rerank: NonNegative = 1.0

    @property
    def label(self) -> str:
        return "beam (hidden layers)" if self.hidden else "beam (no hidden layer)"

    @property
    def fit_key(self) -> Hashable:
        return type(self), self.hidden, self.epochs

    def with_room_for(self, candidates: int) -> Beam:
        return replace(self, candidates=max(self.candidates, candidates), width=max(self.width, candidates))

    def values_per_word(self, mappings: Mappings) -> int:
        return 4 * self.width * _longest(mappings)

    def fit(self, mappings: Mappings, examples: Examples) -> Arrays:
        BACKEND.start(examples.work.threads)
        words = (mappings.training_words.tokens, len(mappings.inventory.tokens), examples.all_meanings, examples.rows)
        with examples.work.stage("beam training") as advance, examples.work.halves() as on_halves:
            return train(*words, self.hidden, self.epochs, examples.seed, on_halves, advance)

    def get_derived_values(self, learnt: Arrays, mappings: Mappings) -> dict[str, float]:
        component_count = learnt["axes"].shape[1]
        schedule = TrainingSchedule.from_words(mappings.training_words.tokens, component_count, self.epochs)
        values = {"batch": schedule.batch, "components": component_count, "longest": _longest(mappings)}
        return {**values, **({} if self.epochs else {"epochs": schedule.epochs, "steps": schedule.steps})}

    def prepare(self, learnt: Arrays, mappings: Mappings) -> Arrays:
        """The network in float64, so that rounding, which differs with the block, decides nothing in the search."""
        return {name: array.astype(float) for name, array in learnt.items()}

    def decode(self, state: Arrays, query: Query, scorer: Scorer) -> Candidates:
        mappings, longest, size = query.mappings, _longest(query.mappings), -(-_PREFIXES_AT_ONCE // self.width)
        parts = query.work.in_parts(
            lambda own: propose(state, query.meanings[own], self.width, longest), len(query), size
        )
        tokens, log_p = map(np.concatenate, zip(*parts, strict=True))
        proposed = np.isfinite(log_p) & query.standardised.any(axis=1, keepdims=True)
        words = mappings.inventory.from_tokens(Ragged.from_table(tokens[proposed], tokens[proposed] > 0))
        forms = Proposals.of_words(np.nonzero(proposed)[0], words, mappings)
        return Candidates.reranked(forms, log_p[proposed], query, scorer, self.rerank, self.candidates)

    def log_probability(self, state: Arrays, query: Query, forms: Proposals) -> Floats:
        assert forms.words is not None
        return log_probabilities(state, query.meanings, forms.meaning, forms.words.tokens)

    def obstacles(self, state: Arrays, query: Query, targets: Proposals, found: Candidates) -> Obstacles:
        """A form that is no candidate lacks support at the first position where it parts from all that are."""
        assert targets.words is not None and found.forms.words is not None
        own, others = targets.words.tokens, found.forms.words.tokens
        size = max(int(own.lengths.max()), _longest(query.mappings)) + 1
        agree = np.cumprod(others.padded(size) == own.padded(size)[found.meaning], axis=1).sum(axis=1)
        shared = np.zeros(len(own), dtype=int)
        np.maximum.at(shared, found.meaning, agree)
        lost = (shared < size)[own.owners] & (own.positions == np.minimum(shared, own.lengths - 1)[own.owners])
        faults = {
            Miss.UNSEEN_TOKEN: own.values == UNSEEN,
            Miss.TOO_LONG: own.positions >= _longest(query.mappings),
            Miss.SUPPORT: lost,
        }
        return Obstacles.first_of(own.owners, own.positions, len(own), faults)
