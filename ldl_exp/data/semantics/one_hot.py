"""Meanings with a dimension for each feature."""

from dataclasses import dataclass
from typing import ClassVar

import pandas as pd

from ldl_exp.data.lexicon import Lexicon
from ldl_exp.data.semantics import Semantics, require_features
from ldl_exp.model.meanings.features import Features
from ldl_exp.model.meanings.vectors import checked
from ldl_exp.numerics.arrays import Floats
from ldl_exp.numerics.workspace import Workspace


def _features(lexicon: Lexicon) -> Features:
    if lexicon.features.columns:
        return lexicon.features
    return Features.of(pd.DataFrame(lexicon.column(None, "dataset.form")), None)


@dataclass(frozen=True)
class OneHot(Semantics):
    """A word has 1 for each of its features, and otherwise 0. Without any features, each form has a dimension."""

    advice_on_width: ClassVar[str] = "Use semantics=simulated, or cut the lexicon with dataset.filter"

    def read(self, lexicon: Lexicon) -> tuple[Lexicon, None]:
        if lexicon.features.columns:
            require_features(lexicon, "One-hot meanings need")
        return lexicon, None

    def width(self, lexicon: Lexicon, cues: int) -> int:
        return len(_features(lexicon).names)

    def make(self, lexicon: Lexicon, dimensions: int, seed: int, work: Workspace) -> Floats:
        return checked(_features(lexicon).matrix.toarray(), "The one-hot S", exempt=lexicon.lacks_outcomes)
