"""Semantics: where each word's meaning vector comes from."""

from abc import abstractmethod
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Literal

import numpy as np

from ldl_exp.data.lexicon import Lexicon
from ldl_exp.errors import InputError, listing
from ldl_exp.model.mappings import Mappings
from ldl_exp.model.meanings.feature_space import FeatureSpace
from ldl_exp.numerics.arrays import Floats, Ints
from ldl_exp.numerics.similarity import standardise
from ldl_exp.numerics.workspace import Workspace
from ldl_exp.registry import Option

type LabelledMeanings = tuple[Floats, Sequence[Hashable]]  # S, and a key that identifies each of its dimensions


@dataclass(frozen=True)
class Semantics(Option):
    """Vectors are either read before the lexicon is split, or made once its cues are known.

    Parameters
    ----------
    composed
        Whether each word's vector is replaced by the sum of its features' vectors, as fitted on the training words.
    normalise
        What each vector is then divided by: its `length`, or the number of `columns` of features.
    """

    group: ClassVar[str] = "semantics"
    advice_on_width: ClassVar[str] = "Use shorter vectors in semantics.path"

    composed: bool = field(default=False, kw_only=True)
    normalise: Literal["length", "columns"] | None = field(default=None, kw_only=True)

    @abstractmethod
    def read(self, lexicon: Lexicon) -> tuple[Lexicon, Floats | None]:
        """The words that have a meaning, and their S if it comes from a file."""

    def width(self, lexicon: Lexicon, cues: int) -> int:
        """The dimensions that `make` is to have."""
        raise NotImplementedError

    def make(self, lexicon: Lexicon, dimensions: int, seed: int, work: Workspace) -> Floats:
        raise NotImplementedError

    def fit_meanings(self, lexicon: Lexicon, training: Ints, start: Mappings | None) -> LabelledMeanings | None:
        """Return S in place of `make` if the `training` words or a warm `start` determine its dimensions."""
        return None

    def finished(self, meanings: Floats, lexicon: Lexicon, training: Ints, work: Workspace) -> Floats:
        """S once it is composed and normalised, as far as the settings ask for that."""
        features = lexicon.features
        if self.composed or self.normalise == "columns":
            require_features(lexicon, "semantics.composed needs" if self.composed else "semantics.normalise needs")
        if self.composed:
            meanings = FeatureSpace.fit(features, meanings, training, work).sums(features)
        if lexicon.lacks_outcomes.any():
            meanings = np.where(lexicon.lacks_outcomes[:, None], 0.0, meanings)
        if self.normalise == "length":
            return standardise(meanings, centred=False)
        return meanings / len(features.columns) if self.normalise else meanings


def require_features(lexicon: Lexicon, who_needs: str) -> None:
    """Refuse a lexicon in which any word has none."""
    if not lexicon.features.columns:
        others = [column for column in lexicon.sheet.cells.columns if column != lexicon.form_column]
        raise InputError(
            f"{who_needs} features. Name their columns, the lexeme first, as in "
            f"dataset.features=[Lexeme,Tense]. The table has: {listing(others, 20) or 'no other column'}."
        )
    if (bare := (np.diff(lexicon.features.matrix.indptr) == 0) & ~lexicon.lacks_outcomes).any():
        place = lexicon.sheet.place(int(np.argmax(bare)))
        raise InputError(f"{place}: the word has no feature to give it a meaning. Fill one in, or remove it.")
