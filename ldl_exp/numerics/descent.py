"""Training any network by gradient descent. This is the one module that imports JAX, and only once it trains.

A loss is a function `loss(xp, weights, *batch)`. `xp` is `jax.numpy` here, so the same code predicts with NumPy.
JAX takes a GPU if support for one is installed. Call `BACKEND.start` before training.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import chain, groupby, islice
from typing import Any

import numpy as np
lazy import jax
lazy import optax
lazy from jax.extend.backend import clear_backends

from ldl_exp.errors import InputError
from ldl_exp.numerics.arrays import Arrays, Floats
from ldl_exp.numerics.jax_memory import check_startup_memory
from ldl_exp.numerics.workspace import Advance

Loss = Callable[..., Any]
Batch = tuple[np.ndarray, ...]

_WARM_UP = 0.05  # the share of the steps in which the rate rises; it then falls to 0
_MUON_RATE = 4  # times Adam's
# Several steps make one call, which then sets up its working memory only once.
_STEPS_PER_CALL, _BYTES_PER_CALL = 16, 2**25
_COMPILER_OPTIONS = {"xla_gpu_deterministic_ops": True}  # a GPU otherwise adds in an order that varies between runs


@dataclass
class Backend:
    """JAX's backend, of which a process has one. `thread_count` is 0 until it is started."""

    thread_count: int = 0

    def check_memory(self, thread_count: int) -> int:
        """Return the bytes left for a network after `start(thread_count)`. Raise InputError if there are none."""
        return check_startup_memory(thread_count, self.thread_count)

    def start(self, thread_count: int) -> None:
        """Make JAX compute on `thread_count` threads. XLA sizes its pools once, so another count needs a restart."""
        if thread_count == self.thread_count:
            return
        self.check_memory(thread_count)
        os.environ["PJRT_NPROC"] = str(thread_count)
        os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # so that a sweep's workers can share a GPU
        if self.thread_count:
            clear_backends()
        jax.devices()
        self.thread_count = thread_count

    def get_tags(self) -> dict[str, str]:
        """Return the JAX version and the device that trains, or nothing before `start`."""
        if not self.thread_count:
            return {}
        return {"version.jax": jax.__version__, "device": jax.devices()[0].device_kind}


BACKEND = Backend()


@dataclass(frozen=True)
class Adam:
    """At a constant rate, with the usual β of 0.9 and 0.999 and ε of 1e-8."""

    rate: float

    def _optimiser(self) -> Any:
        return optax.adam(self.rate)


@dataclass(frozen=True)
class Descent:
    """AdamW for so many `steps`.

    Parameters
    ----------
    rate
        At its peak.
    decay
        Weight decay alone would shrink a matrix by exp(−decay) over all the steps, however many they are.
    orthogonal
        The matrices that Muon trains instead, if any; the others then do not decay. Its updates are made orthogonal,
        so that rare inputs are learnt in fewer steps.
    """

    steps: int
    rate: float
    decay: float
    orthogonal: tuple[str, ...] = ()

    def _optimiser(self) -> Any:
        def share(step: Any) -> Any:
            time = (step + 0.5) / self.steps
            return (time / _WARM_UP).clip(max=(1 - time) / (1 - _WARM_UP))

        decay = self.decay / (self.rate * self.steps / 2)
        if not self.orthogonal:
            return optax.adamw(
                lambda step: self.rate * share(step),
                b2=0.99,
                weight_decay=decay,
                mask=lambda weights: {name: values.ndim > 1 for name, values in weights.items()},
            )
        return optax.contrib.muon(
            lambda step: _MUON_RATE * self.rate * share(step),
            ns_steps=3,
            beta=0.9,
            weight_decay=decay / _MUON_RATE,
            adam_learning_rate=lambda step: self.rate * share(step),
            adam_b2=0.99,
            muon_weight_dimension_numbers=lambda weights: {
                name: optax.contrib.MuonDimensionNumbers() if name in self.orthogonal else None for name in weights
            },
        )


@lru_cache(maxsize=8)
def _compiled(loss: Loss, method: Adam | Descent) -> tuple[Any, Any]:
    """Functions that give the optimiser's first state, and that take a step on each of `count` stacked batches."""
    optimiser, loss_and_slopes = method._optimiser(), jax.value_and_grad(partial(loss, jax.numpy))

    def steps(weights: Any, state: Any, count: Any, *stacked: Any) -> Any:
        def step(number: Any, so_far: Any) -> Any:
            weights, state, losses = so_far
            value, slopes = loss_and_slopes(weights, *(arrays[number] for arrays in stacked))
            updates, state = optimiser.update(slopes, state, weights)
            return optax.apply_updates(weights, updates), state, losses.at[number].set(value)

        with jax.default_matmul_precision("highest"):  # a GPU otherwise rounds the factors to TF32
            return jax.lax.fori_loop(0, count, step, (weights, state, jax.numpy.zeros(len(stacked[0]))))

    return jax.jit(optimiser.init), jax.jit(steps, donate_argnums=(0, 1), compiler_options=_COMPILER_OPTIONS)


def _stacks(batches: Iterable[Batch]) -> Iterator[tuple[int, list[np.ndarray]]]:
    """A few batches of one shape at a time, with their count. A short stack is filled up, to spare a compilation."""
    for _, alike in groupby(batches, lambda batch: [array.shape for array in batch]):
        for first in alike:
            size = int(np.clip(_BYTES_PER_CALL // sum(array.nbytes for array in first), 1, _STEPS_PER_CALL))
            own = [first, *islice(alike, size - 1)]  # noqa: B031
            yield len(own), [np.stack(arrays) for arrays in zip(*chain(own, [first] * (size - len(own))), strict=True)]


class Training:
    """A network's weights, in float32, on their way down a loss. `advance` is told the count of steps just taken."""

    def __init__(self, loss: Loss, weights: Arrays, method: Adam | Descent, advance: Advance) -> None:
        first_state, self._steps = _compiled(loss, method)
        self._weights: Any = {name: np.array(values, dtype=np.float32) for name, values in weights.items()}
        self._state, self._advance = first_state(self._weights), advance

    def take_steps(self, batches: Iterable[Batch]) -> Floats:
        """One for each batch. Returns each one's loss. Batches of a new shape cost a compilation."""
        losses = [np.empty(0)]
        for count, stacked in _stacks(batches):
            try:
                self._weights, self._state, own = self._steps(self._weights, self._state, count, *stacked)
                losses.append(np.asarray(own)[:count])
            except jax.errors.JaxRuntimeError as error:
                raise (MemoryError() if "RESOURCE_EXHAUSTED" in str(error) else error) from None
            self._advance(count)
        return np.concatenate(losses)

    def weights(self) -> Arrays:
        """A copy of them as they stand."""
        return {name: np.array(values) for name, values in self._weights.items()}

    def run(self, batches: Iterable[Batch], steps: int) -> Arrays:
        """The weights after so many more steps."""
        if not np.isfinite(self.take_steps(islice(batches, steps))).all():
            raise InputError("Training a network diverged. Check that the meaning vectors have no extreme values.")
        return self.weights()


def log_softmax(xp: Any, logits: Any) -> Any:
    shifted = logits - logits.max(axis=1, keepdims=True)
    return shifted - xp.log(xp.exp(shifted).sum(axis=1, keepdims=True))


def cross_entropy(xp: Any, log_probabilities: Any, targets: Any, smoothing: float) -> Any:
    """For each row. A share `smoothing` of its target is spread evenly over all classes."""
    own = xp.take_along_axis(log_probabilities, targets[:, None], axis=1)[:, 0]
    return -(1 - smoothing) * own - smoothing * log_probabilities.mean(axis=1)
