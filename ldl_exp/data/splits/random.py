"""Hold out words at random, whatever their cues and features."""

from dataclasses import dataclass

import numpy as np

from ldl_exp.data.splits import HELD_OUT, Population, Split, both_parts, share
from ldl_exp.numerics.arrays import Bools, Ints
from ldl_exp.settings import Fraction


def hold_out_at_random(groups: Ints, wanted: int, rng: np.random.Generator) -> Bools:
    """Whole groups, until they have `wanted` rows. `groups` gives each row's, counted from 0."""
    turns = rng.permutation(groups.max() + 1)[groups]
    return turns <= np.sort(turns)[wanted - 1]


@dataclass(frozen=True)
class Random(Split):
    """Rows with the same value in the column `by`, such as the lexeme's, are held out together."""

    fraction: Fraction = HELD_OUT
    by: str | None = None

    def folds(self, population: Population, rng: np.random.Generator) -> list[Bools]:
        wanted = share(len(population), self.fraction, "split.fraction")
        key = f"split.fraction={self.fraction}" + (f" with split.by={self.by}" if self.by else "")
        return both_parts(hold_out_at_random(population.groups(self.by), wanted, rng), key)
