"""Training one network to edit."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ldl_exp.model.decoders.edits.network import MATRICES, initial_weights, loss
from ldl_exp.model.decoders.edits.pairs import Lexemes
from ldl_exp.numerics.arrays import Arrays
from ldl_exp.numerics.descent import Descent, Training
from ldl_exp.numerics.workspace import Advance

_RATE, _DECAY, _DROPOUT = 0.008, 3.5, 0.2
_ACTIONS_PER_WORD, _FEWEST_STEPS, _MOST_STEPS = 400, 300, 3000
_FEWEST_WORDS, _MOST_WORDS = 2000, 20_000  # whose pairs are drawn at once
_INVENTING_AT = (0.3, 0.45, 0.6, 0.75, 0.88)  # shares of the steps


@dataclass(frozen=True)
class Course:
    """A network with layers of so many `units` takes its `steps`, each on a `batch` of actions."""

    units: int
    batch: int
    steps: int

    @classmethod
    def of(cls, words: int, units: int, steps: int | None) -> Course:
        """Beyond about 6,000 words, a larger lexicon takes no longer."""
        batch = 768 if words > 2000 else 256
        return cls(
            units,
            batch,
            steps or int(np.clip(round(_ACTIONS_PER_WORD * words / batch, -2), _FEWEST_STEPS, _MOST_STEPS)),
        )


def _batches(lexemes: Lexemes, course: Course, rng: np.random.Generator) -> Iterator[tuple[np.ndarray, ...]]:
    size = course.batch
    masks = ((rng.random((31 * size, course.units), np.float32) > _DROPOUT) / (1 - _DROPOUT)).astype(np.float32)
    while True:
        words = rng.permutation(np.tile(np.arange(len(lexemes)), -(-_FEWEST_WORDS // len(lexemes))))
        for part in np.array_split(words, -(-len(words) // _MOST_WORDS)):
            rows, cells, pairs, actions = lexemes.steps(part, rng)
            for first in range(0, max(1, len(rows) - size + 1), size):
                own, mask = np.arange(first, first + size) % len(rows), rng.integers(30 * size)
                yield rows[own], cells[pairs[own]], actions[own], masks[mask : mask + size]


def train(lexemes: Lexemes, course: Course, seed: int, number: int, advance: Advance) -> Arrays:
    """A network with an odd `number` is additive."""
    rng = np.random.default_rng([seed, number])
    weights = initial_weights(len(lexemes.kinds), 3 * lexemes.cells.shape[1], course.units, number % 2 == 1, rng)
    descent, taught, done = Descent(course.steps, _RATE, _DECAY, MATRICES), lexemes, 0
    training = Training(loss, weights, descent, lambda steps: advance(steps / course.steps))
    for share in _INVENTING_AT if len(lexemes.lonely) else ():
        stop = round(share * course.steps)
        taught, done = lexemes.with_invented(training.run(_batches(taught, course, rng), stop - done), rng), stop
    return training.run(_batches(taught, course, rng), course.steps - done)
