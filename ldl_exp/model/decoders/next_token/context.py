"""Embed the tokens so far, as a sum of rows of one table.

The table has a row per (distance back, token) for the last `WINDOW` tokens, a row per token for its
occurring anywhere so far, and a row per position. Prefixes are given as spans of a flat token array.
"""

from typing import Any, NamedTuple

import numpy as np

from ldl_exp.numerics.arrays import Floats, Ints
from ldl_exp.numerics.kernel import kernel, reduction

WINDOW = 8
POSITIONS = 32


class Prefixes(NamedTuple):
    """Prefix i is `tokens[starts[i]:ends[i]]`, and belongs to the word `words[i]`."""

    tokens: Ints
    starts: Ints
    ends: Ints
    words: Ints


def table_size(n_tokens: int) -> int:
    """Return the number of rows in the table."""
    return POSITIONS + (WINDOW + 1) * n_tokens


@kernel
def _active_rows(prefix: Ints, size: int) -> Ints:
    """Return the rows that make up a prefix, in a table of `size` rows."""
    n_tokens = (size - POSITIONS) // (WINDOW + 1)
    length = len(prefix)
    rows = np.empty(1 + WINDOW + length, np.int64)
    rows[0] = min(length, POSITIONS - 1)
    for back in range(1, WINDOW + 1):
        rows[back] = POSITIONS + back * n_tokens + (prefix[length - back] if back <= length else 0)
    for i in range(length):
        rows[1 + WINDOW + i] = POSITIONS + prefix[i]
    return rows


@reduction
def mix(table: Floats, controls: Floats, prefixes: Prefixes) -> Floats:
    """Return `context * (1 + gate) + shift` (p, h) for each prefix.

    `controls` (words, 2h) holds each word's gate and then its shift.
    """
    units = table.shape[1]
    mixed = np.zeros((len(prefixes.words), units), table.dtype)
    for i, word in enumerate(prefixes.words):
        context, gate, shift = mixed[i], controls[word, :units], controls[word, units:]
        for row in _active_rows(prefixes.tokens[prefixes.starts[i] : prefixes.ends[i]], len(table)):
            for unit in range(units):
                context[unit] += table[row, unit]
        for unit in range(units):
            context[unit] = context[unit] + context[unit] * gate[unit] + shift[unit]
    return mixed


def contexts_in_words(xp: Any, table: Any, tokens: Any, word: Any, length: Any) -> Any:
    """Return the contexts (p, h) that `mix` sums up, for the first `length[i]` tokens of `tokens[word[i]]`.

    Training needs them as array operations, which can be differentiated.
    """
    n_tokens, longest = (len(table) - POSITIONS) // (WINDOW + 1), tokens.shape[1]
    so_far = xp.tri(longest, k=-1, dtype=table.dtype) @ table[POSITIONS + tokens]
    context = so_far[word, length] + table[xp.minimum(length, POSITIONS - 1)]
    back = xp.arange(1, WINDOW + 1)
    recent = xp.where(back <= length[:, None], tokens[word[:, None], xp.maximum(length[:, None] - back, 0)], 0)
    return context + table[POSITIONS + back * n_tokens + recent].sum(axis=1)
