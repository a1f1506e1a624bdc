"""Fit the next-token network to the training words."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ldl_exp.model.decoders.next_token.network import initial_weights, loss
from ldl_exp.numerics import descent
from ldl_exp.numerics.arrays import Arrays, Floats, Ints, Ragged
from ldl_exp.numerics.components import principal_axes, project
from ldl_exp.numerics.workspace import Advance, MapOverHalves

LEARNING_RATE = 0.01
TOTAL_DECAY = 4.0
# The share of the progress that is reported once the meanings are reduced.
REDUCTION_SHARE = 0.1


def default_epochs(n_words: int, n_components: int) -> int:
    """Return the number of passes: more for small lexicons, and for those with few words per lexeme."""
    return round(min(max(12, 1500 / math.sqrt(n_words), 200 * n_components / n_words), 100))


def batch_size(n_words: int) -> int:
    """Return the number of words per step."""
    return min(max(round(0.64 * math.sqrt(n_words)), 32), 256)


@dataclass(frozen=True)
class TrainingSchedule:
    """The `epochs` take `steps` in all, each on a `batch` of that many prefixes."""

    epochs: int
    batch: int
    steps: int

    @classmethod
    def from_words(cls, words: Ragged, n_components: int, epochs: int | None) -> TrainingSchedule:
        """Derive it from the training `words`. With `epochs` None, `default_epochs` applies."""
        prefix_count = int((words.lengths + 1).sum())
        epochs = epochs or default_epochs(len(words), n_components)
        batch = math.ceil(prefix_count / math.ceil(len(words) / batch_size(len(words))))
        return cls(epochs, batch, epochs * math.ceil(prefix_count / batch))


def train(
    words: Ragged,
    n_tokens: int,
    meanings: Floats,
    rows: Ints,
    hidden: int,
    epochs: int | None,
    seed: int,
    on_halves: MapOverHalves,
    advance: Advance,
) -> Arrays:
    """Learn to spell `words[i]` from `meanings[rows[i]]`. Token 0 ends a word.

    `hidden` is the width of the two hidden layers, or 0 for none. Returns the network's weights, with the `mean`
    and `axes` that reduce a meaning to the components they work on.
    """
    rng = np.random.default_rng(seed)
    mean, axes = principal_axes(meanings, rows, rng, on_halves)
    components = project(meanings, rows, mean, axes)
    advance(REDUCTION_SHARE)

    schedule = TrainingSchedule.from_words(words, axes.shape[1], epochs)
    plan = descent.Descent(schedule.steps, LEARNING_RATE, TOTAL_DECAY)
    weights = initial_weights(axes.shape[1], n_tokens, hidden, rng)
    training = descent.Training(loss, weights, plan, lambda steps: advance((1 - REDUCTION_SHARE) * steps / plan.steps))
    return training.run(_batches(words, components, schedule.batch, rng), plan.steps) | {"mean": mean, "axes": axes}


def _batches(
    words: Ragged, components: Floats, size: int, rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, ...]]:
    """Endless passes through the shuffled words, `size` prefixes at a time, as `loss` takes them.

    A batch has room for somewhat more words than it needs on average. The prefixes of any beyond do not count.
    """
    closed, tokens = words.lengths + 1, words.padded(int(words.lengths.max()) + 1)
    room = math.ceil(1.15 * size / closed.mean()) + 4
    while True:
        order = rng.permutation(len(words))
        prefixes = Ragged.from_lengths(np.repeat(order, closed[order]), closed[order])
        owners, lengths = prefixes.owners, prefixes.positions
        for first in range(0, len(owners), size):
            places = np.arange(first, first + size).clip(max=len(owners) - 1)
            word, own = owners[places] - owners[first], order[(owners[first] + np.arange(room)) % len(order)]
            counts = (word < room) & (np.arange(first, first + size) < len(owners))
            yield components[own], tokens[own], word.clip(max=room - 1), lengths[places], counts.astype(np.float32)
