"""What every decoder provides."""

from abc import abstractmethod
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, ClassVar

import numpy as np
from annotated_types import Interval

from ldl_exp.errors import InputError
from ldl_exp.model.decoders.misses import Miss, Obstacles
from ldl_exp.model.mappings import Mappings
from ldl_exp.model.maps import Examples
from ldl_exp.model.query import Proposals, Query
from ldl_exp.model.scorers import Scorer
from ldl_exp.numerics.arrays import Arrays, Bools, Floats, Ints
from ldl_exp.registry import Option

MOST_CANDIDATES = 1000


@dataclass(frozen=True)
class Candidates:
    """The best forms for a query's meanings, grouped by meaning and best first."""

    forms: Proposals
    r: Floats  # per candidate: its score
    considered: Floats  # per meaning: how many forms there were to choose from
    inexact: Bools  # per meaning: whether some of those were never scored
    probability: Floats | None = None  # per candidate, if the decoder has a model of that

    @classmethod
    def reranked(
        cls, forms: Proposals, log_p: Floats, query: Query, scorer: Scorer, weight: float, count: int
    ) -> Candidates:
        """Each meaning's best `count` of the forms, by log p − `weight` · log(1.01 − r)."""
        r, considered = scorer.score(query, forms), np.bincount(forms.meaning, minlength=len(query)).astype(float)
        found = cls(forms, r, considered, np.zeros(len(query), dtype=bool), np.exp(log_p))
        return found.best(count, weight * np.log(1.01 - np.nan_to_num(r)) - log_p)

    @property
    def meaning(self) -> Ints:
        return self.forms.meaning

    @property
    def rank(self) -> Ints:
        """Per candidate, from 1."""
        return np.arange(len(self.meaning)) - np.searchsorted(self.meaning, self.meaning) + 1

    def best(self, count: int, cost: Floats | None = None) -> Candidates:
        """Each meaning's `count` forms of lowest `cost`, or else of highest r. Those without r come last."""
        cost = -self.r.round(10) if cost is None else cost
        kept = np.lexsort((cost, np.isnan(self.r), self.meaning))[self.rank <= count]
        probability = None if self.probability is None else self.probability[kept]
        return replace(self, forms=self.forms.take(kept), r=self.r[kept], probability=probability)

    def matching(self, targets: Proposals) -> Bools:
        """Which candidates are spelled as their meaning's target is. `targets` has one for each meaning."""
        return np.asarray(self.forms.spelled.array == targets.spelled.array.take(self.meaning), dtype=bool)

    def target_rank(self, targets: Proposals) -> Ints:
        """Per meaning, the rank of its target, or 0 if that is no candidate. A word is produced if this is 1."""
        hits, rank = self.matching(targets), np.zeros(len(targets), dtype=np.int64)
        rank[self.meaning[hits][::-1]] = self.rank[hits][::-1]
        return rank


@dataclass(frozen=True)
class Decoder(Option):
    """The settings of one production algorithm. It lists up to `candidates` forms for each meaning.

    To write one, subclass `ProposingDecoder`, unless it has to rank its forms in a way of its own.
    """

    group: ClassVar[str] = "production"
    needs_paths: ClassVar[bool] = False  # whether it works only with cues that are n-grams of tokens
    needs_positions: ClassVar[bool] = False  # whether it reads `Query.support`
    needs_production: ClassVar[bool] = True  # whether it reads G, or ĉ
    trains_network: ClassVar[bool] = False  # whether it trains with JAX
    remark: ClassVar[str] = ""  # what a reader of its accuracy should know
    edits_bases: ClassVar[bool] = False  # whether it takes a new word's stem from `Query.bases`, and not its meaning

    candidates: Annotated[int, Interval(ge=1, le=MOST_CANDIDATES)] = field(default=15, kw_only=True)

    def fit(self, mappings: Mappings, examples: Examples) -> Arrays:
        """What it learns from the training words, which is saved with the model. By default nothing."""
        return {}

    def prepare(self, learnt: Arrays, mappings: Mappings) -> Any:
        """The `state` that the other methods get, made after fitting or loading. By default what was learnt."""
        return learnt

    def get_derived_values(self, learnt: Arrays, mappings: Mappings) -> dict[str, float]:
        """Return the values that it derived from the data, by setting. A run logs each as `KIND/SETTING`."""
        return {}

    @property
    def fit_key(self) -> Hashable:
        """The settings on which `fit` and `prepare` depend. Jobs and trials that agree in them share the result."""
        return self

    @abstractmethod
    def decode(self, state: Any, query: Query, scorer: Scorer) -> Candidates: ...

    def successes(self, state: Any, query: Query, scorer: Scorer, targets: Proposals) -> tuple[Bools, Floats]:
        """All that a tuning trial needs: per meaning, whether its target wins, and how many forms were `considered`."""
        found = self.decode(state, query, scorer)
        return found.target_rank(targets) == 1, found.considered

    def log_probability(self, state: Any, query: Query, forms: Proposals) -> Floats | None:
        """Of any forms, given their meanings, if it has a model of that."""
        return None

    def obstacles(self, state: Any, query: Query, targets: Proposals, found: Candidates) -> Obstacles:
        """Why each meaning's target is no candidate."""
        reason = np.where(found.target_rank(targets) == 0, Miss.NOT_LISTED.value, "").astype(object)
        return Obstacles(reason, np.zeros(len(targets), dtype=np.int64))

    def values_per_word(self, mappings: Mappings) -> int:
        """About how many float64 values one meaning needs while it is decoded, which sets the size of a query."""
        return len(mappings.vocabulary)

    def with_room_for(self, candidates: int) -> Decoder:
        return replace(self, candidates=max(self.candidates, candidates))

    @property
    def base_column(self) -> str | None:
        """The column of citation forms that it is to be given, if any."""
        return None

    @property
    def leak(self) -> str | None:
        """A sentence on how these settings let held-out forms shape the result, if they do."""
        return None

    @property
    def support_threshold(self) -> float | None:
        """The support that a cue must exceed, if its `Obstacles` give the weakest."""
        return None


@dataclass(frozen=True)
class ProposingDecoder(Decoder):
    """A decoder that only proposes forms. The scorer ranks them."""

    @abstractmethod
    def propose(self, state: Any, query: Query) -> Iterable[Iterable[str]]:
        """For each of `query.meanings`, any number of forms, written as the training forms are."""

    def decode(self, state: Any, query: Query, scorer: Scorer) -> Candidates:
        proposed = list(self.propose(state, query))
        if len(proposed) != len(query) or any(isinstance(forms, str) for forms in proposed):
            raise InputError(
                f"{type(self).__name__}.propose must give a list of forms for each of {len(query)} meanings."
            )
        forms = Proposals.of_texts(proposed, query.mappings)
        considered = np.bincount(forms.meaning, minlength=len(query)).astype(float)
        found = Candidates(forms, scorer.score(query, forms), considered, np.zeros(len(query), dtype=bool))
        return found.best(self.candidates)
