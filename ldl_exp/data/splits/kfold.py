"""Cross-validation: every word is held out once."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import Interval

from ldl_exp.data.splits import Population, Split
from ldl_exp.errors import InputError
from ldl_exp.numerics.arrays import Bools


@dataclass(frozen=True)
class Kfold(Split):
    """Rows with the same value in the column `by`, such as the lexeme's, are held out together."""

    k: Annotated[int, Interval(ge=2, le=1000)] = 10
    by: str | None = None

    def folds(self, population: Population, rng: np.random.Generator) -> list[Bools]:
        groups = population.groups(self.by)
        count = groups.max() + 1
        if self.k > count:
            units = f"groups of split.by={self.by}" if self.by else "words"
            raise InputError(f"split.k={self.k} is more than the {count} {units}. Lower it.")
        fold = (rng.permutation(count) % self.k)[groups]
        return [fold == i for i in range(self.k)]
