"""A file lists the held-out words by their number, the `row` of the word table, one on each line."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ldl_exp.data.readers.files import existing, read_lines
from ldl_exp.data.splits import Population, Split, both_parts
from ldl_exp.errors import InputError
from ldl_exp.numerics.arrays import Bools


@dataclass(frozen=True)
class Rows(Split):
    path: str | None = None

    def inputs(self) -> dict[str, Path]:
        return {"split.path": existing(self.path, "split.path")}

    def folds(self, population: Population, rng: np.random.Generator) -> list[Bools]:
        lexicon = population.lexicon
        path, known = self.inputs()["split.path"], set(map(str, lexicon.rows))
        lines = read_lines(path)
        for line, text in lines:
            if text.strip() not in known:
                raise InputError(f"{path.name}, line {line}: no word has the row {text[:40]!r}. Rows count from 0.")
        return both_parts(np.isin(lexicon.rows, [int(text) for _, text in lines]), "split.path")
