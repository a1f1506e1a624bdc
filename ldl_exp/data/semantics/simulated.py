"""Meanings simulated from the lexicon's features."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from annotated_types import Ge

from ldl_exp.data.lexicon import Lexicon
from ldl_exp.data.semantics import Semantics, require_features
from ldl_exp.errors import InputError
from ldl_exp.model.meanings.simulation import Spread, simulate
from ldl_exp.numerics.arrays import Floats
from ldl_exp.numerics.workspace import Workspace
from ldl_exp.settings import NonNegative, Positive
from ldl_exp.text import find_column

MOST_BY_DEFAULT = 5000


@dataclass(frozen=True)
class Simulated(Semantics):
    """A feature's vector is Normal(μ, sd), with its own μ from Normal(0, mean_sd). A word is their sum, plus noise.

    With `dimensions` None, there are as many as training cues (with phases, in the first), at most 5,000. `lexemes`
    are further columns of features that hold lexemes, such as a compound's second part. A lexeme has one vector,
    whichever column it is in.
    """

    advice_on_width: ClassVar[str] = "Lower semantics.dimensions"

    dimensions: Annotated[int, Ge(2)] | None = None
    lexeme_sd: Positive = 4.0
    lexeme_mean_sd: NonNegative = 1.0
    inflection_sd: NonNegative = 4.0
    inflection_mean_sd: NonNegative = 1.0
    noise_sd: NonNegative = 1.0
    lexemes: tuple[str, ...] = ()

    def _lexeme_columns(self, lexicon: Lexicon) -> list[str]:
        columns = lexicon.features.columns
        for name in (name for name in self.lexemes if not find_column(columns, name)):
            raise InputError(f"semantics.lexemes: {name!r} is not among the features. Add it to dataset.features.")
        return [columns[0], *(find_column(columns, name)[0] for name in self.lexemes)]

    def read(self, lexicon: Lexicon) -> tuple[Lexicon, None]:
        require_features(lexicon, "Simulated meanings need")
        self._lexeme_columns(lexicon)
        return lexicon, None

    def width(self, lexicon: Lexicon, cues: int) -> int:
        return self.dimensions or max(2, min(cues, MOST_BY_DEFAULT))

    def make(self, lexicon: Lexicon, dimensions: int, seed: int, work: Workspace) -> Floats:
        features, lexemes = lexicon.features, self._lexeme_columns(lexicon)
        of_lexeme = Spread(self.lexeme_mean_sd, self.lexeme_sd)
        of_inflection = Spread(self.inflection_mean_sd, self.inflection_sd)
        # Sorted, so that the rounding of a word's sum does not depend on the order of features in other rows.
        positions = {column: index for index, column in enumerate(features.columns)}
        names = sorted(features.names, key=lambda name: (positions[name[0]], name[1]))
        vectors = np.empty((len(names), dimensions))
        for vector, (column, value) in zip(vectors, names, strict=True):
            spread, name = (of_lexeme, (lexemes[0], value)) if column in lexemes else (of_inflection, (column, value))
            vector[:] = spread.draw(name, dimensions, seed)
        return simulate(features.encode_columns(names), vectors, self.noise_sd, seed, work)
