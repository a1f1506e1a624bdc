"""Incremental learning with the Widrow-Hoff rule: which events, in which order."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Annotated, ClassVar

import numpy as np
from annotated_types import Interval

from ldl_exp.errors import InputError
from ldl_exp.model.maps.events import Epoch, Order, check_event_count
from ldl_exp.model.maps.examples import Direction, Examples
from ldl_exp.model.maps.solver import LinearMap, Solver
from ldl_exp.model.maps.updates import Learner
from ldl_exp.numerics.arrays import Bools, Ints
from ldl_exp.numerics.workspace import Advance
from ldl_exp.settings import Count, Positive


@dataclass(frozen=True)
class WidrowHoff(Solver):
    """W += η xᵀ(y − xW), event by event.

    Parameters
    ----------
    rate, production_rate
        η for F and for G. None is 0.5 over the largest squared length of an input, which cannot diverge.
    order
        Of an epoch: every word once, `shuffled` or as in the `rows`; or by `frequency`, a copy for each count.
    tokens
        With `order="frequency"`, the sum to which the counts are scaled.
    events, warm_start
        For runs: a file of forms that makes up an epoch, and a saved model to go on from.
    curve_points
        How often a run scores the maps while they are learnt, or in each of its phases.
    measures
        Those that a run then records for every word.
    """

    is_incremental: ClassVar[bool] = True

    rate: Positive | None = None
    production_rate: Positive | None = None
    epochs: Count = 10
    order: Order = "shuffled"
    tokens: Count | None = None
    events: str | None = None
    warm_start: str | None = None
    curve_points: Annotated[int, Interval(ge=0, le=1000)] = 10
    measures: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.tokens and self.order != "frequency":
            raise InputError("solver.tokens counts words drawn by frequency. Add solver.order=frequency.")
        if self.events and self.order == "frequency":
            raise InputError("solver.events and solver.order=frequency both set the order. Remove one.")

    @property
    def needs_frequency(self) -> bool:
        return self.order == "frequency"

    @property
    def sources(self) -> tuple[str | None, str | None]:
        return self.events, self.warm_start

    @property
    def followed_measures(self) -> tuple[str, ...]:
        return self.measures

    def learning_rate(self, direction: Direction) -> float | None:
        return self.rate if direction == "comprehension" else self.production_rate

    def _epoch(self, examples: Examples, words: Ints | None = None) -> Epoch:
        """Through these training words; or else as the examples' events have it, or through all."""
        if words is None and examples.events is not None:
            return Epoch(examples.events, "rows")
        words = np.arange(len(examples.rows)) if words is None else words
        return Epoch(words, self.order, None if examples.frequency is None else examples.frequency[words], self.tokens)

    def find_learnt_words(self, examples: Examples) -> Bools:
        scheduled = np.concatenate([words for words, _ in examples.phases] or [self._epoch(examples).words])
        return super().find_learnt_words(examples) & (np.bincount(scheduled, minlength=len(examples.rows)) > 0)

    def _chunks(self, examples: Examples) -> Iterator[Ints]:
        """All events, a few at a time; the same ones for both directions."""
        rng, epoch = np.random.default_rng(examples.seed), self._epoch(examples)
        for words, events in examples.phases:
            yield from self._epoch(examples, words).cut_to(events, rng)
        for _ in range(0 if examples.phases else self.epochs):
            yield from epoch.chunks(rng)

    def teach(self, learner: Learner, examples: Examples, advance: Advance) -> Iterator[int]:
        """Give the learner all events. It pauses at each point of the curves, and yields the events so far."""
        lengths = [events for _, events in examples.phases] or [self.epochs * self._epoch(examples).length]
        check_event_count(total := sum(lengths), "Lower solver.epochs, solver.tokens or the events of the phases.")
        points, done = max(self.curve_points, 1 if examples.phases else 0), 0
        edges = pairwise(np.cumsum([0, *lengths]))
        marks = np.unique([np.linspace(start, stop, points + 1).round().astype(int) for start, stop in edges])
        for chunk in self._chunks(examples):
            for events in np.split(chunk, marks[(marks > done) & (marks < done + len(chunk))] - done):
                learner.learn(events, self.learning_rate(learner.direction))
                done += len(events)
                advance(len(events) / total)
                if done in marks:
                    yield done

    def fit(self, examples: Examples, direction: Direction) -> LinearMap:
        learner = Learner(examples, direction)
        with examples.work.progress(f"learning {direction}") as advance:
            for done in chain([0] if self.curve_points else [], self.teach(learner, examples, advance)):
                if examples.observe:
                    examples.observe(direction, done, LinearMap(learner.weights), {}, examples.work)
        return LinearMap(learner.weights)
