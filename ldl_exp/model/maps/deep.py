"""Deep maps: a network in place of F, of G, or of both."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated, ClassVar, Literal

import numpy as np
from annotated_types import Interval

from ldl_exp.errors import InputError
from ldl_exp.model.maps.endstate import Endstate
from ldl_exp.model.maps.events import Order
from ldl_exp.model.maps.examples import Direction, Examples
from ldl_exp.model.maps.frequency import Frequency
from ldl_exp.model.maps.networks import NetworkMap, train
from ldl_exp.model.maps.solver import Map, Solver
from ldl_exp.model.maps.stopping import set_aside
from ldl_exp.numerics.arrays import Arrays, Bools
from ldl_exp.numerics.descent import BACKEND
from ldl_exp.numerics.memory import GIB
from ldl_exp.settings import Count, Fraction, Positive

type Loss = Literal["squared", "cross_entropy"]

_MOST_LAYERS = 100
_BYTES_PER_WEIGHT = 40  # itself, its slope and Adam's two moments; copies to score and to keep; and one in float64
_BYTES_PER_UNIT = 16  # for each word of a batch


@dataclass(frozen=True)
class Deep(Solver):
    """Rectified layers, trained by Adam. The defaults are JudiLing's.

    Parameters
    ----------
    hidden
        The units of one hidden layer, or a list for several.
    rate, production_rate
        Adam's, and that for G if it is to differ.
    loss, production_loss
        For F and for G: the squared error, or a last sigmoid with binary cross-entropy.
    comprehension, production
        A `linear` direction gets the end state with `ridge`, weighted by frequency if the order is.
    order, divisor
        Of an epoch: every word once, `shuffled` or as in the `rows`; or by `frequency` (FIDDL), where each word has
        as many copies as its count over the divisor, rounded up.
    checks
        How often in each epoch the network is scored.
    patience, stop_on, validation
        With a patience, that share of the training words is set aside. Training stops once so many checks in a row
        have not improved on them, and the best network is kept.
    measures
        Those that a run records for every word at each check.
    """

    trains_network: ClassVar[bool] = True
    is_prunable: ClassVar[bool] = True
    own_space: ClassVar[str] = "space_of_networks.yaml"

    hidden: Count | tuple[Count, ...] = 1000
    epochs: Count = 100
    batch: Count = 64
    rate: Positive = 0.001
    production_rate: Positive | None = None
    loss: Loss = "squared"
    production_loss: Loss = "squared"
    comprehension: Literal["deep", "linear"] = "deep"
    production: Literal["deep", "linear"] = "deep"
    ridge: Positive = Endstate.ridge
    order: Order = "shuffled"
    divisor: Positive = 1.0
    checks: Annotated[int, Interval(ge=1, le=1000)] = 1
    patience: Count | None = None
    stop_on: Literal["loss", "accuracy"] = "loss"
    validation: Fraction = 0.1
    measures: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.comprehension == self.production == "linear":
            raise InputError("solver.comprehension and solver.production are both linear. Use solver=endstate.")
        if self.divisor != 1 and self.order != "frequency":
            raise InputError("solver.divisor divides the counts of solver=fiddl. Use that, or remove it.")
        if self.stop_on != "loss" and self.patience is None:
            raise InputError("solver.stop_on needs a number of epochs to wait. Add one, as in solver.patience=10.")
        if len(self.layers) > _MOST_LAYERS:
            raise InputError(f"solver.hidden has {len(self.layers):,} layers. Give at most {_MOST_LAYERS}.")

    @property
    def layers(self) -> tuple[int, ...]:
        return tuple(np.ravel(self.hidden).tolist())

    @property
    def label(self) -> str:
        return "fiddl" if self.needs_frequency else self.kind

    @property
    def needs_frequency(self) -> bool:
        return self.order == "frequency"

    @property
    def is_linear(self) -> bool:
        return False

    @property
    def curve_unit(self) -> str:
        return "epochs" if self.checks == 1 else "learning events"

    @property
    def followed_measures(self) -> tuple[str, ...]:
        return self.measures

    def _check_memory(self, examples: Examples) -> None:
        widths = (examples.cues.shape[1], *self.layers, examples.all_meanings.shape[1])
        weights = sum(a * b for a, b in pairwise(widths))
        batch = self.batch if self.needs_frequency else min(self.batch, len(examples.rows))
        needed = _BYTES_PER_WEIGHT * weights + _BYTES_PER_UNIT * batch * sum(widths)
        left = BACKEND.check_memory(examples.work.threads)
        if needed > left:
            raise InputError(
                f"A network of {weights:,} weights needs about {needed / GIB:,.1f} GiB with batches of {batch:,}, and "
                f"{left / GIB:.1f} GiB is left. Lower solver.hidden or solver.batch."
            )

    def find_learnt_words(self, examples: Examples) -> Bools:
        is_learnt = super().find_learnt_words(examples)
        if self.patience:
            is_learnt[set_aside(examples, self.validation)] = False
        return is_learnt

    def fit(self, examples: Examples, direction: Direction) -> Map:
        self._check_memory(examples)
        if getattr(self, direction) == "linear":
            return (Frequency if self.needs_frequency else Endstate)(self.ridge).fit(examples, direction)
        BACKEND.start(examples.work.threads)
        try:
            return train(self, examples, direction)
        except MemoryError:
            raise InputError("The network ran out of memory. Lower solver.hidden or solver.batch.") from None

    def get_derived_values(self, examples: Examples, direction: Direction, fitted: Map) -> dict[str, float]:
        if (best_epoch := getattr(fitted, "best_epoch", None)) is None:
            return {}
        return {"epochs" if direction == "comprehension" else "production_epochs": best_epoch}

    def restore(self, state: Arrays, direction: Direction) -> Map:
        return NetworkMap.restore(state)
