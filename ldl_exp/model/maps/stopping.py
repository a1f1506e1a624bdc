"""Early stopping, on validation words that are carved from the training ones."""

from typing import Literal

import numpy as np
from scipy import sparse

from ldl_exp.errors import InputError
from ldl_exp.model.maps.examples import Direction, Examples, Scores
from ldl_exp.model.maps.solver import Map
from ldl_exp.numerics.arrays import Ints, distinct_row_ids
from ldl_exp.numerics.correlation_search import best_rows
from ldl_exp.numerics.similarity import mean_correlation
from ldl_exp.numerics.sparing import spare_groups

_MOST_WORDS = 5000


def set_aside(examples: Examples, share: float) -> Ints:
    """Training words whose cues and features all stay in the others; the same for F and G. Homophones go together."""
    features = [] if examples.features is None else [examples.features.matrix[examples.rows]]
    items = sparse.hstack([abs(examples.cues), *features], format="csr")
    wanted, rng = min(max(1, round(share * len(examples.rows))), _MOST_WORDS), np.random.default_rng([examples.seed, 4])
    if not (spared := spare_groups(items, distinct_row_ids(examples.cues), wanted, rng)).any():
        raise InputError(
            "No word can be spared for validation: each has a cue or feature of its own. Remove solver.patience."
        )
    return np.flatnonzero(spared)


class EarlyStop:
    """It keeps the `best` map on the validation `words`, and counts the checks that it has `waited` for a better one.

    F's accuracy is comprehension among the training words. G's is the mean correlation of ĉ with c.
    """

    best: Map

    def __init__(
        self, examples: Examples, direction: Direction, words: Ints, goal: Literal["loss", "accuracy"]
    ) -> None:
        self._examples, self._direction, self._words, self._goal = examples, direction, words, goal
        self._meanings, self._form_ids = examples.meanings, distinct_row_ids(examples.cues)
        self._best_merit, self.best_step, self._last_step, self.waited = (-np.inf, 0.0), 0, 0, 0

    def _accuracy(self, fitted: Map) -> float:
        words, cues = self._words, self._examples.cues[self._words]
        if self._direction == "production":
            return mean_correlation(fitted.predict(self._meanings[words]), cues.toarray())
        found = best_rows(None, fitted.predict(cues), self._meanings, words, self._examples.work).rows[:, 0]
        return float(np.mean((found >= 0) & (self._form_ids[found] == self._form_ids[words])))

    def check(self, fitted: Map, loss: float, step: int) -> Scores:
        """Its scores. Between equal accuracies, the loss decides."""
        accuracy = self._accuracy(fitted)
        merit = (accuracy if self._goal == "accuracy" else 0.0, -loss)
        self.waited, self._last_step = self.waited + 1, step
        if merit > self._best_merit:
            self.best, self._best_merit, self.best_step, self.waited = fitted, merit, step, 0
        return {("validation", "loss"): loss, ("validation", "accuracy"): accuracy}

    def note(self, unit: str) -> str:
        return (
            f"{len(self._words):,} training words were set aside for validation, and {self._direction} has not learnt "
            f"them. It keeps the network of best {self._goal}, after {self.best_step:,} of {self._last_step:,} {unit}."
        )
