"""Widrow-Hoff updates of F or G: the rate that suits the data, and divergence."""

import numpy as np

from ldl_exp.errors import InputError
from ldl_exp.model.maps.examples import Direction, Examples
from ldl_exp.numerics.arrays import Floats, Ints, squared_lengths
from ldl_exp.numerics.delta_rule import is_cheaper_backwards, learn_backwards, learn_from_dense, learn_from_sparse

RATE_SETTINGS: dict[Direction, str] = {"comprehension": "rate", "production": "production_rate"}
_DIVERGED = 25  # times the squared error of a map of zeros


def safe_rate(longest: float) -> float:
    """For inputs of at most this squared length. Below 2 / |x|² an event shrinks its own error, so nothing diverges."""
    return 0.5 / (float(longest) or 1.0)


def _get_squared_lengths(examples: Examples, of_cues: bool) -> Floats:
    """Return the squared length of each training word's row of C, or else of S."""
    return squared_lengths(examples.cues) if of_cues else squared_lengths(examples.all_meanings)[examples.rows]


def get_default_rate(examples: Examples, direction: Direction) -> float:
    """Return the `safe_rate` for all training words of `examples`."""
    return safe_rate(_get_squared_lengths(examples, direction == "comprehension").max())


class Learner:
    """`weights` start from `examples.start`, or from zero, as do the cues that the start lacks."""

    def __init__(self, examples: Examples, direction: Direction) -> None:
        self._examples, self.direction, self._forward = examples, direction, direction == "comprehension"
        self.input_lengths = _get_squared_lengths(examples, self._forward)
        self.default_rate = safe_rate(self.input_lengths.max())
        self._longest_output = _get_squared_lengths(examples, not self._forward).max()
        shape = (examples.cues.shape[1], examples.all_meanings.shape[1])
        self.weights: Floats = np.zeros(shape if self._forward else shape[::-1])
        if (earlier := examples.start.get(direction)) is not None:
            self.weights[: earlier.shape[0], : earlier.shape[1]] = earlier

    def learn(self, events: Ints, rate: float | None) -> None:
        """`events` are training words. Without a rate, one that is safe for all of them is used."""
        examples, rate = self._examples, rate or self.default_rate
        rule = learn_from_sparse if self._forward else learn_from_dense
        task = (self.weights, examples.cues, examples.all_meanings, examples.rows, events, rate, examples.work)
        may_diverge = rate > 4 * self.default_rate
        if not self._forward and not may_diverge and is_cheaper_backwards(self.weights, events):
            learn_backwards(*task)
            return
        error = rule(*task)
        if may_diverge and not error <= _DIVERGED * len(events) * self._longest_output:
            key = f"solver.{RATE_SETTINGS[self.direction]}"
            raise InputError(
                f"Learning diverged with {key}={rate:g}. Use at most {4 * self.default_rate:.2g}, "
                f"or {key}=null for a rate that suits the data."
            )


def update(examples: Examples, direction: Direction, events: Ints, rate: float | None, known: Ints) -> Floats:
    """The matrix after `events`, in their order. `known` are the training words that it has learnt before.

    Without a rate, each event has the one that is safe for all words up to it. So it makes no difference how
    a sequence of events is divided among calls.
    """
    learner = Learner(examples, direction)
    if rate:
        learner.learn(events, rate)
        return learner.weights
    longest = np.maximum.accumulate(learner.input_lengths[events]).clip(learner.input_lengths[known].max(initial=0))
    for run in np.split(np.arange(len(events)), np.flatnonzero(np.diff(longest)) + 1):
        learner.learn(events[run], safe_rate(longest[run[0]]))
    return learner.weights
