"""analogy: small networks edit the known forms of a lexeme, steered by the meaning. It is not linear LDL."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import Annotated, ClassVar

import numpy as np
import pandas as pd
from annotated_types import Interval

from ldl_exp.model.decoders.decoder import MOST_CANDIDATES, Candidates, Decoder
from ldl_exp.model.decoders.edits.editor import Editor, Edits, learn
from ldl_exp.model.decoders.edits.training import Course
from ldl_exp.model.decoders.misses import Miss, Obstacles
from ldl_exp.model.mappings import Mappings
from ldl_exp.model.maps import Examples
from ldl_exp.model.query import Proposals, Query
from ldl_exp.model.scorers import Scorer
from ldl_exp.numerics.arrays import Arrays, Floats
from ldl_exp.numerics.descent import BACKEND
from ldl_exp.settings import NonNegative

_SEARCHED_AT_ONCE = 600  # meanings times the width, per thread


@dataclass(frozen=True)
class Analogy(Decoder):
    """Forms are ranked by log p − `rerank` · log(1.01 − r).

    Parameters
    ----------
    base
        The column of citation forms. With it, a lexeme can be inflected that no training word has.
    forms
        How many known forms of the lexeme are edited: those that differ in the most predictable features.
    width
        The unfinished forms that each search keeps.
    hidden, networks, steps
        The units in each of three layers; how many networks are averaged; and their steps of training, by default
        300 to 3,000 as the lexicon needs.
    """

    needs_production: ClassVar[bool] = False
    trains_network: ClassVar[bool] = True
    edits_bases: ClassVar[bool] = True
    remark: ClassVar[str] = "analogy is a neural network that edits known forms, and is not linear LDL."

    base: str | None = None
    forms: Annotated[int, Interval(ge=1, le=100)] = 4
    width: Annotated[int, Interval(ge=1, le=MOST_CANDIDATES)] = 4
    hidden: Annotated[int, Interval(ge=1, le=4096)] = 192
    networks: Annotated[int, Interval(ge=1, le=32)] = 2
    steps: Annotated[int, Interval(ge=1, le=10**6)] | None = None
    rerank: NonNegative = 0.5

    @property
    def label(self) -> str:
        return "analogy (with a base)" if self.base else "analogy"

    @property
    def base_column(self) -> str | None:
        return self.base

    @property
    def fit_key(self) -> Hashable:
        return type(self), self.base, self.hidden, self.networks, self.steps

    def with_room_for(self, candidates: int) -> Analogy:
        width = max(self.width, candidates) if candidates > self.candidates else self.width
        return replace(self, candidates=max(self.candidates, candidates), width=width)

    def values_per_word(self, mappings: Mappings) -> int:
        return 10 * mappings.dimensions + 100 * self.width

    def fit(self, mappings: Mappings, examples: Examples) -> Arrays:
        BACKEND.start(examples.work.threads)
        with examples.work.stage("analogy training") as advance:
            return learn(
                mappings.vocabulary, examples, bool(self.base), self.hidden, self.networks, self.steps, advance
            )

    def get_derived_values(self, learnt: Arrays, mappings: Mappings) -> dict[str, float]:
        schedule = Course.of(len(mappings.vocabulary.training), self.hidden, self.steps)
        return {"batch": schedule.batch, **({} if self.steps else {"steps": schedule.steps})}

    def prepare(self, learnt: Arrays, mappings: Mappings) -> Editor:
        return Editor(learnt, mappings, bool(self.base), self.networks)

    def _in_parts[T](self, editor: Editor, query: Query, job: Callable[[slice, Edits], T]) -> list[T]:
        """The results of a job on the edits for each part of the query."""
        families, bases, cells = editor.sources_for(query)

        def part(own: slice) -> T:
            return job(own, editor.edits(query.meanings[own], families[own], bases[own], cells[own], self.forms))

        return query.work.in_parts(part, len(query), -(-_SEARCHED_AT_ONCE // self.width))

    def decode(self, state: Editor, query: Query, scorer: Scorer) -> Candidates:
        encoder, blank = query.mappings.encoder, " " + (query.mappings.vocabulary.forms.separator or "")

        def search(part: slice, edits: Edits) -> pd.DataFrame:
            found = pd.DataFrame(state.propose(edits, self.width), columns=["meaning", "form"])
            found = found.astype({"meaning": int, "form": "str"}).loc[lambda own: own["form"].str.strip(blank) != ""]
            found = found.assign(form=encoder.read(found["form"].str.strip()).spelled.array).drop_duplicates()
            log_p = state.log_probabilities(edits, found["meaning"].to_numpy(), found["form"].tolist())
            return found.assign(meaning=part.start + found["meaning"], log_p=log_p)

        found = pd.concat(self._in_parts(state, query, search))
        forms = Proposals.of_forms(found["meaning"].to_numpy(), found["form"].tolist(), query.mappings)
        return Candidates.reranked(forms, found["log_p"].to_numpy(), query, scorer, self.rerank, self.candidates)

    def log_probability(self, state: Editor, query: Query, forms: Proposals) -> Floats:
        def score(part: slice, edits: Edits) -> Floats:
            own = (forms.meaning >= part.start) & (forms.meaning < part.stop)
            return state.log_probabilities(edits, forms.meaning[own] - part.start, forms.spelled[own].tolist())

        return np.concatenate(self._in_parts(state, query, score))

    def obstacles(self, state: Editor, query: Query, targets: Proposals, found: Candidates) -> Obstacles:
        obstacles = super().obstacles(state, query, targets, found)
        obstacles.reason[found.considered == 0] = Miss.NO_KNOWN_FORM.value
        return obstacles
