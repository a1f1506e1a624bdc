"""The words, their C and S, and the maps between them: all of a fitted model but its decoders."""

from dataclasses import dataclass

from ldl_exp.errors import InputError
from ldl_exp.model.cues import CueEncoder, CueSpace, Encoded
from ldl_exp.model.cues.forms import Forms
from ldl_exp.model.cues.inventory import Inventory, Words
from ldl_exp.model.maps import Map
from ldl_exp.model.maps.positions import PositionMaps
from ldl_exp.model.maps.solver import comprehended, predictions
from ldl_exp.model.vocabulary import Vocabulary
from ldl_exp.numerics.arrays import Floats, Sparse
from ldl_exp.numerics.row_products import RowProducts
from ldl_exp.numerics.similar_rows import SIMILARITY, Similarity


def longest_path(training: Words, inventory: Inventory) -> int:
    """The longest training form in tokens, plus 1 (plus 2 for single tokens, which have two boundaries)."""
    return int(training.tokens.lengths.max()) + (2 if inventory.n == 1 else 1)


@dataclass(frozen=True)
class Mappings:
    """`encoded` (C) and `meanings` (S) cover the whole vocabulary, and `training` is C of its training words."""

    vocabulary: Vocabulary
    encoder: CueEncoder
    space: CueSpace
    encoded: Encoded
    training: Encoded
    meanings: Floats
    comprehension: Map  # F
    production: Map | None  # G, unless a `Plan` has left it out
    positions: PositionMaps | None  # if a decoder needs them
    # F as a matrix. If it is none: a linear stand-in where a path search needs one for its shortlist, or else None.
    cue_vectors: Floats | None
    similarity: Similarity = SIMILARITY  # by which a word is recognised
    shared_products: RowProducts | None = None  # under a `Plan`: F Fᵀ as far as earlier jobs have computed it

    @property
    def dimensions(self) -> int:
        return self.meanings.shape[1]

    @property
    def inventory(self) -> Inventory:
        """This and the next three exist only if the cues have paths."""
        assert self.space.inventory is not None
        return self.space.inventory

    @property
    def words(self) -> Words:
        assert self.encoded.words is not None
        return self.encoded.words

    @property
    def training_words(self) -> Words:
        assert self.training.words is not None
        return self.training.words

    @property
    def longest_path(self) -> int:
        return longest_path(self.training_words, self.inventory)

    @property
    def matrices(self) -> tuple[Floats | None, Floats | None]:
        """F and G, each if it is one."""
        return self.comprehension.matrix, None if self.production is None else self.production.matrix

    def completed(self, forms: Forms) -> Forms:
        """With the cues that were given for them, if they are words and the cues are of that kind."""
        return self.encoder.completed(forms, self.vocabulary.forms)

    def check_width(self, meanings: Floats) -> Floats:
        if meanings.shape[1] != self.dimensions:
            raise InputError(f"The vectors have {meanings.shape[1]} values. Give {self.dimensions}, as in training.")
        return meanings

    def predicted_meanings(self, cues: Sparse) -> Floats:
        """Ŝ."""
        return comprehended(self.comprehension, cues, self.dimensions)

    def predicted_cues(self, meanings: Floats) -> Floats:
        """Ĉ."""
        assert self.production is not None
        return predictions(self.production, meanings, self.encoded.cues.shape[1])
