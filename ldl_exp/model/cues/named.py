"""A binary C whose cues are known by their names, and lie along no path."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ldl_exp.model.cues.encoder import CueSpace, Encoded
from ldl_exp.model.cues.forms import Forms
from ldl_exp.numerics.arrays import Arrays, Ragged, Sparse


@dataclass(frozen=True)
class NamedSpace(CueSpace):
    """`cues_of` gives the names of the forms' cues, indexed by each form's place."""

    cues_of: Callable[[Forms], pd.Series]
    known: tuple[str, ...] = ()

    @classmethod
    def restore(cls, cues_of: Callable[[Forms], pd.Series], state: Arrays) -> NamedSpace:
        return cls(cues_of, tuple(state["names"].tolist()))

    def names(self) -> list[str]:
        return list(self.known)

    def encode(self, forms: Forms) -> Encoded:
        cues = self.cues_of(forms).sort_index(kind="stable")
        ids = Ragged.from_lengths(pd.Index(self.known).get_indexer(cues), np.bincount(cues.index, minlength=len(forms)))
        return Encoded(ids.binary(len(self.known)), unseen=ids.sums(ids.values < 0).astype(np.int64))

    def transform(self, forms: Forms) -> Sparse:
        return self.encode(forms).cues

    def state(self) -> Arrays:
        return {"names": np.array(self.known)}

    def extended(self, forms: Forms) -> NamedSpace:
        return replace(self, known=tuple(dict.fromkeys([*self.known, *self.cues_of(forms).unique()])))
