"""The order in which words are learnt. A sequence comes in chunks, and is never held whole."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ldl_exp.errors import InputError
from ldl_exp.numerics.arrays import Floats, Ints

type Order = Literal["shuffled", "rows", "frequency"]

MOST_EVENTS = 10**9
_CHUNK = 2**14  # events drawn and learnt at once


def check_event_count(total: float, settings: str) -> None:
    if total > MOST_EVENTS:
        raise InputError(f"{total:,.0f} learning events are more than the limit of {MOST_EVENTS:,}. {settings}")


def _copies(frequency: Floats, tokens: int | None, rng: np.random.Generator) -> Ints:
    """How often each word occurs in an epoch: its count rounded up, or its share of `tokens` rounded up or down."""
    if tokens is None:
        return np.ceil(frequency).astype(np.int64)
    running = np.cumsum(frequency)
    return np.diff((running * tokens / running[-1] + rng.uniform(1e-6, 1 - 1e-6)).astype(np.int64), prepend=0)


def _shuffled_copies(copies: Ints, rng: np.random.Generator) -> Iterator[Ints]:
    """Exactly `copies[i]` events of word i, in random order, without ever holding them all."""
    left, words = copies.copy(), np.arange(len(copies))
    for chunks_left in range(-(-int(left.sum()) // max(_CHUNK, len(copies))), 0, -1):
        # Each copy that is left falls in this chunk or a later one with equal chances.
        taken = rng.binomial(left, 1 / chunks_left)
        left -= taken
        if taken.any():
            yield rng.permutation(np.repeat(words, taken))


@dataclass(frozen=True)
class Epoch:
    """One pass through some `words`, which may repeat.

    By "frequency" each has its count of copies, rounded up; or with `tokens`, its share of so many.
    """

    words: Ints
    order: Order
    frequency: Floats | None = None
    tokens: int | None = None

    @property
    def length(self) -> int:
        if self.order == "frequency" and self.frequency is not None:
            return self.tokens or int(np.ceil(self.frequency).sum())
        return len(self.words)

    def chunks(self, rng: np.random.Generator) -> Iterator[Ints]:
        if self.order == "frequency" and self.frequency is not None:
            yield from (self.words[own] for own in _shuffled_copies(_copies(self.frequency, self.tokens, rng), rng))
        else:
            words = rng.permutation(self.words) if self.order == "shuffled" else self.words
            yield from np.split(words, range(_CHUNK, len(words), _CHUNK))

    def cut_to(self, events: int, rng: np.random.Generator) -> Iterator[Ints]:
        """Passes through the words until the events are over; or by frequency, each word's share of them."""
        if self.order == "frequency":
            yield from Epoch(self.words, self.order, self.frequency, events).chunks(rng)
            return
        passes = np.tile(self.words, (max(1, _CHUNK // len(self.words)), 1))
        for done in range(0, events, passes.size):
            yield (rng.permuted(passes, axis=1) if self.order == "shuffled" else passes).ravel()[: events - done]


def in_batches(chunks: Iterator[Ints], size: int) -> Iterator[Ints]:
    """The same events, `size` at a time. The last batch may be smaller."""
    left = np.empty(0, dtype=np.int64)
    for chunk in chunks:
        events = np.concatenate([left, chunk])
        whole, left = np.split(events, [len(events) - len(events) % size])
        yield from whole.reshape(-1, size)
    if len(left):
        yield left
