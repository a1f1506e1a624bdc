"""Synthesis by analysis: understand each form, and correlate the result with the meaning that was to be produced."""

from dataclasses import dataclass

import numpy as np

from ldl_exp.model.mappings import Mappings
from ldl_exp.model.query import Proposals, Query
from ldl_exp.model.scorers import Scorer
from ldl_exp.numerics.arrays import Floats
from ldl_exp.numerics.path_sums import correlate
from ldl_exp.numerics.similarity import standardise


@dataclass(frozen=True)
class Synthesis(Scorer):
    """As in JudiLing, a matrix F adds a repeated cue each time, while any other F gets the form's row of C."""

    def adds_up(self, mappings: Mappings) -> bool:
        return mappings.encoder.has_paths and mappings.comprehension.matrix is not None

    def score(self, query: Query, forms: Proposals) -> Floats:
        mappings = query.mappings
        if self.adds_up(mappings):
            assert forms.words is not None and query.cue_products is not None
            return correlate(query.cue_products, forms.words.paths, query.standardised, forms.meaning, query.work)
        r = np.empty(len(forms))
        for block in query.work.blocks(len(forms), 3 * mappings.dimensions + len(mappings.space)):
            own = forms.take(np.arange(block.start, block.stop))
            understood = standardise(mappings.predicted_meanings(own.cues(mappings)))
            products = np.einsum("ij,ij->i", understood, query.standardised[own.meaning])
            r[block] = np.where(understood.any(axis=1), products, np.nan)
        return r
