"""Hold out words at random, but only those whose cues and features all stay in training."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import PlainValidator
from scipy import sparse

from ldl_exp.data.splits import HELD_OUT, Population, Split, share
from ldl_exp.errors import InputError
from ldl_exp.model.cues import CueEncoder
from ldl_exp.numerics.arrays import Bools, Sparse
from ldl_exp.numerics.sparing import spare_groups
from ldl_exp.registry import choose
from ldl_exp.settings import Fraction


def _all_cues(population: Population, encoder: CueEncoder) -> Sparse:
    """Where C is not 0, over the cues of all words. Only a split may look at it."""
    forms = population.forms if encoder == population.cues else population.read_forms(encoder)
    return abs(encoder.fit(forms).encode(forms).cues)


def hold_out_carefully(
    population: Population, cue_types: Sequence[CueEncoder], wanted: int, rng: np.random.Generator
) -> Bools:
    """Whole words, until they have `wanted` rows; fewer if no more can be spared.

    The cues that must stay in training are those of all the `cue_types` or, if there is none, the run's own.
    """
    cues = [_all_cues(population, encoder) for encoder in cue_types or [population.cues]]
    items = sparse.hstack([*cues, population.lexicon.features.matrix], format="csr")
    return spare_groups(items, population.words, wanted, rng)


def _cue_type(values: Any) -> CueEncoder:
    return choose(CueEncoder, values, "split.cues")


@dataclass(frozen=True)
class Careful(Split):
    """With `cues`, the split is careful for those cue types, and so is the same whichever of them a run has."""

    fraction: Fraction = HELD_OUT
    cues: tuple[Annotated[CueEncoder, PlainValidator(_cue_type)], ...] = ()

    def folds(self, population: Population, rng: np.random.Generator) -> list[Bools]:
        wanted = share(len(population), self.fraction, "split.fraction")
        heldout = hold_out_carefully(population, self.cues, wanted, rng)
        if heldout.sum() < wanted:
            raise InputError(
                f"The careful split needs {wanted} words whose cues and features also occur in other words, and "
                f"found {heldout.sum()}. Lower split.fraction, or use split=random or split=none."
            )
        return [heldout]
