"""One file of training words and one of held-out words."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ldl_exp.data.readers.files import existing
from ldl_exp.data.splits import Population, Split, both_parts
from ldl_exp.numerics.arrays import Bools


@dataclass(frozen=True)
class Files(Split):
    train: str | None = None
    heldout: str | None = None

    def inputs(self) -> dict[str, Path]:
        paths = {"split.train": self.train, "split.heldout": self.heldout}
        return {key: existing(path, key, or_folder=True) for key, path in paths.items()}

    def tables(self) -> list[Path]:
        return list(self.inputs().values())

    def folds(self, population: Population, rng: np.random.Generator) -> list[Bools]:
        lexicon = population.lexicon
        return both_parts(lexicon.input_rows >= lexicon.table_sizes[0], "split=files")
