"""The table of support per cue."""

from functools import cached_property

import numpy as np
import pandas as pd

from ldl_exp.model.cues import CueType
from ldl_exp.model.mappings import Mappings
from ldl_exp.model.measures import paths
from ldl_exp.model.query import Query
from ldl_exp.model.questions.items import Items
from ldl_exp.numerics.arrays import Floats, Ints
from ldl_exp.numerics.similarity import standardise


class SupportTables:
    """For a model whose cues have paths."""

    def __init__(self, mappings: Mappings) -> None:
        self._mappings, self._known_names = mappings, pd.array(mappings.space.names(), dtype="str")

    @cached_property
    def _standardised(self) -> Floats | None:
        forward = self._mappings.comprehension.matrix
        return None if forward is None else standardise(forward)

    def cues(self, items: Items, rows: Ints) -> pd.DataFrame:
        """One row for each cue of each item's path, unseen ones included. Item i is known as `rows[i]`."""
        encoder, words = self._mappings.encoder, items.encoded.words
        assert isinstance(encoder, CueType) and words is not None
        own = words.paths
        names, novel = self._known_names.take(own.values), np.flatnonzero(words.unseen_cues)
        if len(novel):
            names[np.isin(own.owners, novel)] = encoder.cues_of(items.forms.take(novel)).array
        return pd.DataFrame({"row": rows[own.owners], "position": own.positions + 1, "cue": names})

    def of(self, items: Items, query: Query, shat: Floats, rows: Ints) -> pd.DataFrame:
        """The `cues`, with their measures."""
        assert items.encoded.words is not None
        own, everyone = items.encoded.words.paths, np.arange(len(items))
        load = np.nan if self._standardised is None else paths.functional_load(self._standardised, shat, own)
        columns = {
            "seen": own.values >= 0,
            "support": paths.cue_support(query.predicted_cues, own, everyone),
            "functional_load": load,
        }
        if self._mappings.positions is not None:
            columns["positional_support"] = query.support.along(own, everyone)
        return self.cues(items, rows).assign(**columns)
