"""All the state of a fitted model. No question changes it."""

from dataclasses import dataclass
from typing import Annotated, Any

from annotated_types import Interval

from ldl_exp.errors import InputError
from ldl_exp.model.cues import CueEncoder
from ldl_exp.model.decoders import Decoder
from ldl_exp.model.history import History, word_table
from ldl_exp.model.mappings import Mappings
from ldl_exp.model.maps import Solver
from ldl_exp.model.meanings.feature_space import FeatureSpace
from ldl_exp.model.scorers import Scorer
from ldl_exp.numerics.arrays import Arrays
from ldl_exp.numerics.descent import BACKEND
from ldl_exp.numerics.similar_rows import SIMILARITY, Similarity

Seed = Annotated[int, Interval(ge=0, lt=2**31)]
SEED = 1


@dataclass(frozen=True)
class Parts:
    """The options that a model is made of."""

    cues: CueEncoder
    solver: Solver
    decoders: tuple[Decoder, ...]
    scorer: Scorer
    seed: int
    similarity: Similarity = SIMILARITY

    def __post_init__(self) -> None:
        kinds = [decoder.kind for decoder in self.decoders]
        for decoder in self.decoders:
            if kinds.count(decoder.kind) > 1:
                raise InputError(f"The decoder {decoder.kind} is given twice. Fit one model for each of its settings.")
            if decoder.needs_paths and not self.cues.has_paths:
                raise InputError(
                    f"{decoder.kind} follows paths of n-grams, which cues={self.cues.title} does not have. Choose "
                    "other cues, or leave it out: production=[] (in LDL, decoders=[]) gives comprehension alone."
                )
            if self.cues.is_given:
                raise InputError(
                    f"{decoder.kind} makes new forms, for which cues={self.cues.title} has no cues. Choose other cues, "
                    "or leave it out: production=[] (in LDL, decoders=[]) gives comprehension alone."
                )
        if len({decoder.base_column for decoder in self.decoders} - {None}) > 1:
            raise InputError("The decoders name different columns of citation forms. Give them the same one.")

    @property
    def base_column(self) -> str | None:
        return next(filter(None, (decoder.base_column for decoder in self.decoders)), None)

    def get_backend_tags(self) -> dict[str, str]:
        """Return the tags `version.jax` and `device` once these options have trained a network, and otherwise none."""
        trains_network = self.solver.trains_network or any(decoder.trains_network for decoder in self.decoders)
        return BACKEND.get_tags() if trains_network else {}


@dataclass(frozen=True)
class FittedDecoder:
    settings: Decoder
    learnt: Arrays  # from `Decoder.fit`
    state: Any  # from `Decoder.prepare`


@dataclass(frozen=True)
class Fitted:
    mappings: Mappings
    parts: Parts
    decoders: tuple[FittedDecoder, ...]
    feature_space: FeatureSpace | None  # unless a `Plan` has left it out
    inherited: History  # from the models that it was started from

    def history(self) -> History:
        """Every word that it has learnt."""
        vocabulary = self.mappings.vocabulary
        return self.inherited.with_words(word_table(vocabulary, self.mappings.meanings, vocabulary.training))
