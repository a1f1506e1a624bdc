"""The next-token network: its weights, its predictions and its loss.

A meaning gates and shifts the embedded context: `x = context * (1 + gate) + shift`, where gate and
shift are linear in the meaning. Without hidden layers the logits are read straight off x, and so
are linear in the meaning for any context. With them they are read off `h + relu(h W + b)`, where
`h = relu(x)`.
"""

from typing import Any

import numpy as np

from ldl_exp.model.decoders.next_token.context import Prefixes, contexts_in_words, mix, table_size
from ldl_exp.numerics.arrays import Arrays, Floats
from ldl_exp.numerics.descent import cross_entropy, log_softmax

# The number of context-by-meaning products in the variant without hidden layers.
LINEAR_UNITS = 512
SMOOTHING = 0.1


def initial_weights(n_components: int, n_tokens: int, hidden: int, rng: np.random.Generator) -> Arrays:
    """Draw weights for two layers of `hidden` units, or for none if it is 0."""
    units = hidden or LINEAR_UNITS

    def normal(deviation: float, *shape: int) -> Floats:
        return deviation * rng.standard_normal(shape, dtype=np.float32)

    weights = {
        "context": normal(0.3, table_size(n_tokens), units),
        "meaning": normal(0.015, n_components, 2 * units),
        "meaning_bias": np.zeros(2 * units, np.float32),
        "output": normal(0.5 * units**-0.5, units, n_tokens),
        "output_bias": np.zeros(n_tokens, np.float32),
    }
    if hidden:
        weights["hidden"] = normal(units**-0.5, units, units)
        weights["hidden_bias"] = np.zeros(units, np.float32)
    return weights


def meaning_controls(weights: Arrays, components: Floats) -> Floats:
    """Return the gate and shift (words, 2h) of reduced meanings (words, k)."""
    return components @ weights["meaning"] + weights["meaning_bias"]


def predict(weights: Arrays, controls: Floats, prefixes: Prefixes) -> Floats:
    """Return the log probability (prefixes, n_tokens) of each next token."""
    return _read_out(np, weights, mix(weights["context"], controls, prefixes))


def loss(xp: Any, weights: Arrays, components: Any, tokens: Any, word: Any, length: Any, counts: Any) -> Any:
    """The mean cross-entropy of the token after the first `length[i]` of `tokens[word[i]]`, where `counts[i]`."""
    gate, shift = xp.split(meaning_controls(weights, components)[word], 2, axis=1)
    mixed = contexts_in_words(xp, weights["context"], tokens, word, length) * (1 + gate) + shift
    return (counts * cross_entropy(xp, _read_out(xp, weights, mixed), tokens[word, length], SMOOTHING)).mean()


def _read_out(xp: Any, weights: Arrays, mixed: Any) -> Any:
    if "hidden" in weights:
        first = xp.maximum(mixed, 0)
        mixed = first + xp.maximum(first @ weights["hidden"] + weights["hidden_bias"], 0)
    return log_softmax(xp, mixed @ weights["output"] + weights["output_bias"])
