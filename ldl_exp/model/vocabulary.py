"""The words that a model knows of."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ldl_exp.model.cues.forms import Forms
from ldl_exp.model.meanings.features import Features
from ldl_exp.numerics.arrays import Bools, Ints


@dataclass(frozen=True)
class Vocabulary:
    """All these words compete in comprehension, but only those in `training` shape the maps and decoders."""

    forms: Forms
    features: Features
    training: Ints  # their places, in rising order
    rows: Ints  # each word's number in its input, by which tables name it
    form_column: str | None = None  # the header under which a DataFrame of further forms may have them
    meaning_source: str | None = None  # the kind of semantics from which a run took the meanings
    bases: pd.Series | None = None  # each word's citation form or "", if a decoder is given those
    forms_without_vectors: tuple[str, ...] = ()  # words that the lexicon lists without a meaning: they are no nonwords

    def __len__(self) -> int:
        return len(self.forms)

    @property
    def heldout(self) -> Bools:
        return np.bincount(self.training, minlength=len(self)) == 0

    @property
    def training_forms(self) -> Forms:
        return self.forms.take(self.training)

    def take(self, places: Ints) -> Vocabulary:
        features = self.features.select_rows(places)
        bases = None if self.bases is None else self.bases.iloc[places].reset_index(drop=True)
        own = replace(self, forms=self.forms.take(places), features=features, rows=self.rows[places], bases=bases)
        return replace(own, training=np.flatnonzero(~self.heldout[places]))

    def same_form(self, first: Ints, second: Ints) -> Bools:
        """Whether the words at these places are homophones, or one word. The place -1 is no word."""
        first, second = np.broadcast_arrays(first, second)
        spelled = self.forms.spelled.array
        same = np.asarray(spelled.take(first.ravel()) == spelled.take(second.ravel()), dtype=bool)
        return same.reshape(first.shape) & (first >= 0) & (second >= 0)
