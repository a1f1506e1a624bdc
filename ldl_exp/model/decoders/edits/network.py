"""The network of the next action. The cells of target, source and witness gate and shift its first layer."""

from typing import Any

import numpy as np

from ldl_exp.model.decoders.edits.context import SLOTS, id_count
from ldl_exp.numerics.arrays import Arrays, Floats
from ldl_exp.numerics.descent import cross_entropy, log_softmax

MATRICES = ("input", "gates", "layer0", "layer1")
_PER_SLOT, _CELL_UNITS = 14, 96
_SMOOTHING = 0.03


def initial_weights(
    alphabet_size: int, cell_width: int, units: int, additive: bool, rng: np.random.Generator
) -> Arrays:
    """An `additive` network adds up what each feature does, which suits new cells. Any other can also combine them."""

    def normal(deviation: float, *shape: int) -> Floats:
        return deviation * rng.standard_normal(shape, dtype=np.float32)

    weights = {
        "slots": normal(0.5, id_count(alphabet_size), _PER_SLOT),
        "input": normal((SLOTS * _PER_SLOT) ** -0.5, SLOTS * _PER_SLOT, units),
        "cells": normal(0.3, cell_width, _CELL_UNITS),
        "gates": normal(0.5 * _CELL_UNITS**-0.5, _CELL_UNITS, 2 * units),
        "gate_bias": np.zeros(2 * units),
        "output": normal(0.5 * units**-0.5, units, alphabet_size + 1),
        "output_bias": np.zeros(alphabet_size + 1),
    }
    for layer in range(2):
        weights |= {f"layer{layer}": normal(0.7 * units**-0.5, units, units), f"bias{layer}": np.zeros(units)}
    return weights if additive else weights | {"cell_bias": np.zeros(_CELL_UNITS)}


def controls(xp: Any, weights: Arrays, cells: Any) -> Any:
    """Each task's gate, and then its shift."""
    hidden = cells @ weights["cells"]
    if "cell_bias" in weights:
        hidden = xp.maximum(hidden + weights["cell_bias"], 0)
    return hidden @ weights["gates"] + weights["gate_bias"]


def slot_effects(weights: Arrays) -> Floats:
    """Slots x ids x units: what each adds to a row's input. A search adds these up, which beats the product."""
    return weights["slots"] @ weights["input"].reshape(SLOTS, _PER_SLOT, -1)


def predict(xp: Any, weights: Arrays, inputs: Any, own_controls: Any, kept: Any = 1) -> Any:
    """The log probability of each action, from the input of the first layer. `kept` is training's dropout."""
    gate, shift = xp.split(own_controls, 2, axis=1)
    hidden = kept * xp.maximum(inputs * (1 + gate) + shift, 0)
    for layer in range(2):
        normalised = hidden / xp.sqrt((hidden * hidden).mean(axis=1, keepdims=True) + 1e-5)
        hidden = hidden + xp.maximum(normalised @ weights[f"layer{layer}"] + weights[f"bias{layer}"], 0)
    return log_softmax(xp, hidden @ weights["output"] + weights["output_bias"])


def loss(xp: Any, weights: Arrays, rows: Any, cells: Any, actions: Any, kept: Any) -> Any:
    inputs = weights["slots"][rows].reshape(len(rows), -1) @ weights["input"]
    following = predict(xp, weights, inputs, controls(xp, weights, cells), kept)
    return cross_entropy(xp, following, actions, _SMOOTHING).mean()
