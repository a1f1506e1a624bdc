"""What a question is about: any forms, each with or without a target meaning."""

from dataclasses import dataclass

import numpy as np

from ldl_exp.model.cues import Encoded
from ldl_exp.model.cues.forms import Forms
from ldl_exp.model.mappings import Mappings
from ldl_exp.model.query import Bases, Proposals
from ldl_exp.numerics.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Items:
    """Item i should mean `meanings[targets[i]]`, or has no target if that is -1."""

    forms: Forms
    encoded: Encoded
    meanings: Floats
    targets: Ints

    @classmethod
    def of_words(cls, mappings: Mappings, places: Ints) -> Items:
        """Words of the vocabulary."""
        return cls(mappings.vocabulary.forms.take(places), mappings.encoded.take(places), mappings.meanings, places)

    @classmethod
    def of_forms(cls, mappings: Mappings, forms: Forms, meanings: Floats | None = None) -> Items:
        """Without `meanings`, a form's target is the first word of the vocabulary that has it, if any does."""
        encoded = mappings.space.encode(forms := mappings.completed(forms))
        if meanings is not None:
            return cls(forms, encoded, meanings, np.arange(len(forms)))
        return cls(forms, encoded, mappings.meanings, mappings.vocabulary.forms.first_places(forms))

    def __len__(self) -> int:
        return len(self.targets)

    def __getitem__(self, block: slice | Ints | Bools) -> Items:
        places = np.arange(len(self))[block]
        return Items(self.forms.take(places), self.encoded.take(places), self.meanings, self.targets[block])

    def target_meanings(self, block: slice) -> Floats:
        """The row of an item without a target means nothing."""
        return self.meanings[self.targets[block]]

    def bases_in(self, mappings: Mappings) -> Bases | None:
        """The citation forms of items that are words of the vocabulary."""
        bases = mappings.vocabulary.bases
        return None if bases is None else Bases(bases.iloc[self.targets])

    def as_proposals(self) -> Proposals:
        """Each form, proposed for its own meaning."""
        return Proposals(np.arange(len(self)), self.forms.spelled, self.encoded.words)
