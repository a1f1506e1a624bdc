"""Frequency-informed learning: the end state with each word's rows scaled by sqrt(f / max f)."""

from dataclasses import dataclass

import numpy as np

from ldl_exp.model.maps.endstate import Endstate
from ldl_exp.model.maps.examples import Examples
from ldl_exp.numerics.arrays import Floats


@dataclass(frozen=True)
class Frequency(Endstate):
    """`Endstate`, with each word weighed by its frequency."""

    @property
    def needs_frequency(self) -> bool:
        return True

    def row_weights(self, examples: Examples) -> Floats:
        assert examples.frequency is not None
        return np.sqrt(examples.frequency / examples.frequency.max())
