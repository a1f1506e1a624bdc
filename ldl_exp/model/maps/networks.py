"""Training one deep map: its batches, its checks, and when to stop."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, pairwise

import numpy as np

from ldl_exp.errors import InputError
from ldl_exp.model.maps.events import Epoch, check_event_count, in_batches
from ldl_exp.model.maps.examples import Direction, Examples
from ldl_exp.model.maps.solver import Map
from ldl_exp.model.maps.stopping import EarlyStop, set_aside
from ldl_exp.numerics import layers
from ldl_exp.numerics.arrays import Arrays, Floats, Ints, Sparse, evenly_spaced, squared_lengths
from ldl_exp.numerics.descent import Adam, Training
lazy from ldl_exp.model.maps.deep import Deep

_DIVERGED = 1000  # times the untrained network's loss, between two checks
_LONGEST_INPUTS = 8  # longer ones are scaled down, or Adam's first steps would switch off most units
_SAMPLE = 500  # words on which the first and the last network are compared
_VALUES_AT_ONCE = 2**22  # in the widest layer, while predicting


@dataclass(frozen=True)
class NetworkMap(Map):
    """Once trained it has its weights in float64, so that rounding, which differs with the block, decides nothing."""

    weights: Arrays
    sigmoid: bool
    best_epoch: float | None = None  # if early stopping selected these weights; it is not saved

    @classmethod
    def restore(cls, state: Arrays) -> NetworkMap:
        return cls({name: v.astype(float) for name, v in state.items() if name != "sigmoid"}, bool(state["sigmoid"]))

    def state(self) -> Arrays:
        return {name: v.astype(np.float32) for name, v in self.weights.items()} | {"sigmoid": np.array(self.sigmoid)}

    def predict(self, inputs: Sparse | Floats) -> Floats:
        widths = [len(self.weights[f"bias{layer}"]) for layer in range(len(self.weights) // 2)]
        outputs, size = np.empty((inputs.shape[0], widths[-1])), -(-_VALUES_AT_ONCE // max(widths))
        for first in range(0, len(outputs), size):
            outputs[first : first + size] = layers.outputs(self.weights, inputs[first : first + size], self.sigmoid)
        return outputs


def _ends_in_sigmoid(settings: Deep, examples: Examples, direction: Direction) -> bool:
    forward = direction == "comprehension"
    if (settings.loss if forward else settings.production_loss) == "squared":
        return False
    targets = examples.meanings if forward else examples.cues
    if targets.min() < 0 or targets.max() > 1:
        raise InputError(
            "solver.loss=cross_entropy needs meanings from 0 to 1, as semantics=one_hot has. For G, set "
            "solver.production_loss instead."
            if forward
            else "solver.production_loss=cross_entropy needs cues from 0 to 1. Use the squared loss."
        )
    return True


def _epoch(settings: Deep, examples: Examples, words: Ints) -> Epoch:
    counts = None if examples.frequency is None else examples.frequency[words] / settings.divisor
    epoch = Epoch(words, settings.order, counts)
    check_event_count(settings.epochs * epoch.length, "Lower solver.epochs, or raise solver.divisor.")
    if not epoch.length:
        raise InputError("Only validation words have a frequency above 0. Lower solver.validation.")
    return epoch


def _between_checks(
    settings: Deep, epoch: Epoch, size: int, rng: np.random.Generator
) -> Iterator[tuple[int, Iterator[Ints]]]:
    """The step of each check, and the words of each batch that comes before it."""
    marks = np.unique(np.linspace(0, -(-epoch.length // size), settings.checks + 1).round().astype(int)).tolist()
    for number in range(settings.epochs):
        batches = in_batches(epoch.chunks(rng), size)
        for start, stop in pairwise(marks):
            events = number * epoch.length + min(stop * size, epoch.length)
            yield number + 1 if settings.checks == 1 else events, islice(batches, stop - start)


def train(settings: Deep, examples: Examples, direction: Direction) -> NetworkMap:
    forward, sigmoid = direction == "comprehension", _ends_in_sigmoid(settings, examples, direction)
    everyone, rng = np.arange(len(examples.rows)), np.random.default_rng([examples.seed, 3, forward])
    aside = set_aside(examples, settings.validation) if settings.patience else everyone[:0]
    epoch = _epoch(settings, examples, np.setdiff1d(everyone, aside))
    size = min(settings.batch, epoch.length)
    sides = (
        layers.BatchRows(examples.cues, everyone, size),
        layers.BatchRows(examples.all_meanings, examples.rows, size),
    )
    inputs, targets = sides if forward else sides[::-1]
    weights = layers.initial_weights((inputs.width, *settings.layers, targets.width), rng)
    sample = evenly_spaced(epoch.words, _SAMPLE)
    inputs.scale = np.float32(_LONGEST_INPUTS / max(_LONGEST_INPUTS, squared_lengths(inputs[sample]).mean() ** 0.5))

    def network_of(weights: Arrays) -> NetworkMap:
        return NetworkMap(weights | {"weights0": weights["weights0"] * inputs.scale}, sigmoid)

    def loss_on(words: Ints, network: NetworkMap) -> float:
        return layers.mean_loss(network.weights, inputs[words], targets[words], sigmoid)

    untrained = loss_on(sample, network_of(weights))
    key = "rate" if forward or settings.production_rate is None else "production_rate"
    rate, steps = getattr(settings, key), settings.epochs * -(-epoch.length // size)
    diverged = InputError(f"Learning {direction} diverged with solver.{key}={rate:g}. Try {rate / 10:g}, or less.")
    early_stop = EarlyStop(examples, direction, aside, settings.stop_on) if len(aside) else None
    with examples.work.progress(f"learning {direction}") as advance:
        loss = layers.binary_cross_entropy if sigmoid else layers.squared_error
        training = Training(loss, weights, Adam(rate), lambda count: advance(count / steps))
        for step, batches in _between_checks(settings, epoch, size, rng):
            losses = training.take_steps(layers.batch_of(inputs, targets, words) for words in batches)
            if not losses.mean() <= _DIVERGED * untrained:
                raise diverged
            if early_stop or examples.observe:
                network, scores = network_of(training.weights()), {("train", "loss"): float(losses.mean())}
                if early_stop:
                    scores |= early_stop.check(network, loss_on(aside, network), step)
                if examples.observe:
                    examples.observe(direction, step, network, scores, examples.work)
                if early_stop and early_stop.waited == settings.patience:
                    break
    if not loss_on(sample, last := network_of(training.weights())) <= 2 * untrained:
        raise diverged
    if not early_stop:
        return NetworkMap.restore(last.state())
    examples.notes.append(early_stop.note(settings.curve_unit))
    best_epoch = early_stop.best_step if settings.checks == 1 else early_stop.best_step / epoch.length
    return replace(NetworkMap.restore(early_stop.best.state()), best_epoch=best_epoch)
