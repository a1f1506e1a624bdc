"""The tokens and cues of the training words, and words written in terms of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, repeat

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ldl_exp.numerics.arrays import Bools, Ints, Ragged

BOUNDARY = "#"
UNSEEN = -1  # a token or cue that no training word has
FILLER = -2  # fills the one cue of a form that is shorter than n


@dataclass(frozen=True)
class Words:
    """Words as token ids (without boundaries) and as paths of cue ids. Either id may be UNSEEN."""

    tokens: Ragged
    paths: Ragged

    def __len__(self) -> int:
        return len(self.paths)

    def take(self, rows: Ints) -> Words:
        return Words(self.tokens.take(rows), self.paths.take(rows))

    @property
    def unseen_cues(self) -> Ints:
        return self.paths.sums(self.paths.values == UNSEEN).astype(np.int64)


def _windows(tokens: Ragged, n: int) -> tuple[Ints, Ints]:
    """Every run of n tokens between boundaries (runs x n), and the number of runs in each word."""
    padded = np.maximum(tokens.lengths + 2, n)
    starts = np.cumsum(padded) - padded
    line = np.full(padded.sum(), FILLER, dtype=np.int32)
    line[starts] = line[starts + tokens.lengths + 1] = 0
    line[np.repeat(starts + 1, tokens.lengths) + tokens.positions] = tokens.values
    runs = padded - n + 1
    first = np.arange(runs.sum()) + np.repeat(np.arange(len(tokens)) * (n - 1), runs)
    return line[first[:, None] + np.arange(n)], runs


def row_ids(rows: Ints) -> Ints:
    """Number the distinct rows in order of first appearance."""
    ids = np.zeros(len(rows), dtype=np.int64)
    for column in rows.T:
        ids = pd.factorize((ids << 32) + (column - FILLER))[0]
    return ids


def _token_ids(forms: Sequence[Sequence[str]], tokens: Sequence[str]) -> Ragged:
    ids = {token: i for i, token in enumerate(tokens) if i}
    values = np.fromiter(map(ids.get, chain.from_iterable(forms), repeat(UNSEEN)), np.int32)
    return Ragged.from_lengths(values, np.fromiter(map(len, forms), np.int64))


@dataclass(frozen=True)
class Inventory:
    """`cues` (K x n) holds token ids in order of first appearance.

    Token 0 is the boundary. It is known by its id alone, so a form may hold # as another token.
    """

    tokens: tuple[str, ...]
    cues: Ints

    @classmethod
    def of(cls, forms: Sequence[Sequence[str]], n: int, known: Inventory | None = None) -> Inventory:
        """The inventory of tokenised forms. What is `known` already comes first and keeps its ids."""
        known = known or cls((BOUNDARY,), np.empty((0, n), dtype=np.int32))
        tokens = (BOUNDARY, *dict.fromkeys(chain(known.tokens[1:], chain.from_iterable(forms))))
        runs = np.concatenate([known.cues, _windows(_token_ids(forms, tokens), n)[0]])
        return cls(tokens, runs[~pd.Index(row_ids(runs)).duplicated()])

    def __len__(self) -> int:
        return len(self.cues)

    @property
    def n(self) -> int:
        return self.cues.shape[1]

    @property
    def is_start(self) -> Bools:
        return self.cues[:, 0] == 0

    @property
    def is_end(self) -> Bools:
        return (self.cues[:, -1] == 0) | (self.cues[:, -1] == FILLER)

    @property
    def spells_once(self) -> bool:
        """True only if no two paths give the same text, even with nothing between their tokens."""
        followed = self.cues[:, :-1][self.cues[:, 1:] > 0] if self.n > 1 else self.cues[:, 0]
        inner, tokens = {self.tokens[i] for i in np.unique(followed[followed > 0])}, self.tokens[1:]
        starts = {token[0] for token in tokens}
        return not any(
            token[:cut] in inner and token[cut] in starts for token in tokens for cut in range(1, len(token))
        )

    def names(self, separator: str, boundary: str) -> list[str]:
        """Where a form itself has the sign of the boundary, a backslash stands before it."""
        shown = [boundary, *(token.replace(boundary, f"\\{boundary}") for token in self.tokens[1:])]
        return [separator.join(shown[i] for i in cue if i >= 0) for cue in self.cues.tolist()]

    def encode(self, forms: Sequence[Sequence[str]]) -> Words:
        return self.from_tokens(_token_ids(forms, self.tokens))

    def from_tokens(self, tokens: Ragged) -> Words:
        runs, counts = _windows(tokens, self.n)
        ids = row_ids(np.concatenate([self.cues, runs]))[len(self) :]
        return Words(tokens, Ragged.from_lengths(np.where(ids < len(self), ids, UNSEEN), counts))

    def from_paths(self, paths: Ragged) -> Words:
        """The words that paths of overlapping cues spell: a first cue whole, then each cue's last token."""
        firsts = paths.offsets[:-1]
        before = np.repeat(firsts, self.n - 1), self.cues[paths.values[firsts], :-1].ravel()
        line = np.insert(self.cues[:, -1][paths.values], *before)
        ends = paths.offsets + np.arange(len(paths) + 1) * (self.n - 1)
        is_token = line > 0
        return Words(Ragged(line[is_token], ends - np.searchsorted(np.flatnonzero(~is_token), ends)), paths)

    def spell(self, tokens: Ragged, separator: str) -> pa.Array:
        """Words of known tokens as strings."""
        pieces = pa.array(self.tokens, pa.large_string()).take(tokens.values)
        lists = pa.LargeListArray.from_arrays(tokens.offsets, pieces)
        return pc.binary_join(lists, pa.scalar(separator, pa.large_string()))
