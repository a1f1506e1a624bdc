"""What each trial teaches, and how fast."""

from dataclasses import dataclass

import numpy as np

from ldl_exp.errors import InputError
from ldl_exp.model.cues import CueEncoder
from ldl_exp.model.cues.forms import Forms
from ldl_exp.model.mappings import Mappings
from ldl_exp.model.questions.items import Items
from ldl_exp.numerics.arrays import Bools, Floats, Ints, squared_lengths
from ldl_exp.numerics.workspace import Workspace

RATE = 0.001


@dataclass(frozen=True)
class Learning:
    """η for F and for G, and the forms of the words whose meanings a nonword evokes beside its own ŝ."""

    rate: float
    production_rate: float | None
    nonword: tuple[str, ...]

    @property
    def rates(self) -> tuple[float, float]:
        return self.rate, self.production_rate or self.rate


def nonword_places(words: tuple[str, ...], encoder: CueEncoder, known: Forms) -> Ints:
    """Where these words stand among the `known` forms."""
    places = known.first_places(encoder.read(words, lambda place: "stimuli.nonword"))
    if (places < 0).any():
        raise InputError(
            f"stimuli.nonword: the model has no word {words[int(np.argmin(places))]!r}. Name words of the lexicon "
            "that have a meaning, spelt as the stimuli are."
        )
    return places


class Lessons:
    """The meaning that each of the `items` teaches. A nonword's goes by the fitted F, and so never changes."""

    def __init__(self, mappings: Mappings, items: Items, is_word: Bools, learning: Learning) -> None:
        """An item with `is_word` true and no target is a word without a vector, and teaches nothing."""
        self._mappings, self._items, self._learning = mappings, items, learning
        places = nonword_places(learning.nonword, mappings.encoder, mappings.vocabulary.forms)
        self._added = mappings.meanings[places].sum(axis=0)
        self.teaches: Bools = (items.targets >= 0) | (~is_word & bool(learning.nonword))

    def meanings(self, forms: Ints) -> Floats:
        """For the items at these places."""
        targets = self._items.targets[forms]
        meanings, nonwords = self._mappings.meanings[targets], forms[targets < 0]
        meanings[targets < 0] = self._mappings.predicted_meanings(self._items.encoded.cues[nonwords]) + self._added
        return meanings

    def check_rates(self, shown: Ints, with_production: bool, work: Workspace) -> None:
        """From 2 / |x|² on, an update leaves its own trial with a larger error than before, and learning diverges."""
        taught = self._items[places := shown[self.teaches[shown]]]
        if not len(taught):
            return
        lengths = [squared_lengths(self._mappings.space.extended(taught.forms).encode(taught.forms).cues)]
        if with_production:
            blocks = work.blocks(len(places), 3 * self._mappings.dimensions)
            lengths.append(np.concatenate([squared_lengths(self.meanings(places[block])) for block in blocks]))
        for name, rate, squared in zip("FG", self._learning.rates, lengths, strict=False):
            if rate * squared.max() >= 2:
                key = "stimuli.rate" if name == "F" else "stimuli.production_rate"
                raise InputError(
                    f"{name} would diverge at a rate of {rate:g}, on stimuli such as "
                    f"{taught.forms[int(np.argmax(squared))]!r}. Set {key} to at most {1.9 / squared.max():.2g}"
                    + (", or stimuli.rate for both maps." if name == "G" else ".")
                )
