"""What every map and every solver provides."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ldl_exp.errors import InputError
from ldl_exp.model.maps.examples import Direction, Examples
from ldl_exp.numerics.arrays import Arrays, Bools, Floats, Sparse, is_mostly_filled
from ldl_exp.registry import Option


class Map(ABC):
    """F or G, once it is fitted. It never changes."""

    @abstractmethod
    def predict(self, inputs: Sparse | Floats) -> Floats:
        """A row of outputs for each row of inputs. F gets sparse rows of C, and G dense rows of S."""

    @property
    def matrix(self) -> Floats | None:
        """Inputs x outputs, if the map is a product with one. The fast kernels and a few measures need it."""
        return None

    def state(self) -> Arrays:
        """The arrays from which `Solver.restore` makes this again. By default, its attributes."""
        return dict(vars(self))

    def is_worth_forming(self, rows: int) -> bool:
        """Whether `formed()` would save time, if that many rows are to be mapped."""
        return False

    def formed(self) -> Map:
        """The same map as a plain matrix, if it is held in factors."""
        return self


def predictions(of: Map, inputs: Sparse | Floats, width: int) -> Floats:
    """`of.predict`, checked."""
    outputs = np.ascontiguousarray(of.predict(inputs), dtype=float)
    if outputs.shape != (inputs.shape[0], width) or (of.matrix is None and not np.isfinite(outputs).all()):
        raise InputError(
            f"{type(of).__name__}.predict must give {inputs.shape[0]} x {width} finite numbers. "
            f"It gave the shape {outputs.shape}."
        )
    return outputs


def comprehended(forward: Map, cues: Sparse, dimensions: int) -> Floats:
    """Ŝ. A form with no known cue means nothing, though a network's biases would give it a vector."""
    meanings = predictions(forward, cues, dimensions)
    meanings[np.diff(cues.indptr) == 0] = 0
    return meanings


@dataclass(frozen=True)
class LinearMap(Map):
    weights: Floats

    @property
    def matrix(self) -> Floats:
        return self.weights

    def predict(self, inputs: Sparse | Floats) -> Floats:
        if not isinstance(inputs, np.ndarray) and is_mostly_filled(inputs):
            inputs = inputs.toarray()
        return inputs @ self.weights

    def state(self) -> Arrays:
        return {"matrix": self.weights}


@dataclass(frozen=True)
class Solver(Option):
    """The settings of one way to fit F and G."""

    group: ClassVar[str] = "solver"
    trains_network: ClassVar[bool] = False  # whether it trains with JAX
    is_prunable: ClassVar[bool] = False  # whether a study may give up a fit whose early scores are poor
    own_space: ClassVar[str | None] = None  # a file in conf/ with its settings that every default study searches
    is_incremental: ClassVar[bool] = False  # whether it reads `Examples.events` and `Examples.start`

    @abstractmethod
    def fit(self, examples: Examples, direction: Direction) -> Map:
        """F for "comprehension", from `examples.cues` to `examples.meanings`; or G for "production", the other way."""

    def restore(self, state: Arrays, direction: Direction) -> Map:
        """The map whose `state()` this is. It is needed to save any map but a `LinearMap`."""
        raise InputError(f"The maps of {type(self).__name__} cannot be saved or loaded. Give it a method `restore`.")

    def get_derived_values(self, examples: Examples, direction: Direction, fitted: Map) -> dict[str, float]:
        """Return the values that `fit` derived from the data, by setting. A run logs each as `solver/SETTING`."""
        return {}

    @property
    def needs_frequency(self) -> bool:
        return False

    def find_learnt_words(self, examples: Examples) -> Bools:
        """Return whether `fit` presents each training word to the maps. A count of 0 can exclude one."""
        if self.needs_frequency and examples.frequency is not None:
            return examples.frequency > 0
        return np.ones(len(examples.rows), dtype=bool)

    @property
    def is_linear(self) -> bool:
        """False if it is known beforehand that F or G will be no matrix."""
        return True

    @property
    def curve_unit(self) -> str:
        """What the steps are that it reports to `Examples.observe`."""
        return "learning events"

    @property
    def followed_measures(self) -> tuple[str, ...]:
        """Those that a run records for every word, at each of those steps."""
        return ()

    @property
    def sources(self) -> tuple[str | None, str | None]:
        """Where a run finds `Examples.events` and `Examples.start`: a list of forms, and a saved model."""
        return None, None

    def learning_rate(self, direction: Direction) -> float | None:
        """For Widrow-Hoff updates, such as those of `partial_fit`. None asks for one that suits the data."""
        return None
