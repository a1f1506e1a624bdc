"""Hold out whole cells of the paradigm, whole lexemes, or those cells of those lexemes."""

from dataclasses import dataclass

import numpy as np

from ldl_exp.data.conditions import holding, meeting_all
from ldl_exp.data.splits import Population, Split, both_parts
from ldl_exp.errors import InputError
from ldl_exp.numerics.arrays import Bools
from ldl_exp.settings import RowChoices


@dataclass(frozen=True)
class Paradigm(Split):
    """Each of `cells` is one or more conditions, joined by `&`."""

    cells: RowChoices = ()
    lexemes: RowChoices = ()

    def __post_init__(self) -> None:
        if not self.cells and not self.lexemes:
            raise InputError("split=paradigm needs split.cells=[Tense=future] or split.lexemes=[a,b], or both.")

    def folds(self, population: Population, rng: np.random.Generator) -> list[Bools]:
        lexicon = population.lexicon
        sheet, separator_in = lexicon.sheet, lexicon.separator_in
        cells = [meeting_all(sheet, cell.split("&"), separator_in, "split.cells") for cell in self.cells]
        heldout = np.any(cells, axis=0) if cells else np.ones(len(lexicon), dtype=bool)
        if self.lexemes:
            if not lexicon.features.columns:
                raise InputError("split.lexemes needs the lexeme's column. Name it first in dataset.features.")
            column = lexicon.features.columns[0]
            heldout &= holding(sheet, column, self.lexemes, separator_in(column), "split.lexemes")
        return both_parts(heldout, "split=paradigm")
