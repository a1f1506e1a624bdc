"""Train on every word."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ldl_exp.data.splits import Population, Split
from ldl_exp.numerics.arrays import Bools


@dataclass(frozen=True)
class NoSplit(Split):
    kind: ClassVar[str] = "none"

    def folds(self, population: Population, rng: np.random.Generator) -> list[Bools]:
        return [np.zeros(len(population), dtype=bool)]
