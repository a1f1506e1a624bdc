"""Going on from an earlier model, which must have learnt the same kind of cues in the same space of meanings."""

import numpy as np
import pandas as pd

from ldl_exp.errors import InputError
from ldl_exp.model.cues import CueEncoder
from ldl_exp.model.mappings import Mappings
from ldl_exp.model.maps.examples import Direction
from ldl_exp.model.vocabulary import Vocabulary
from ldl_exp.numerics.arrays import Floats

_MOST_COMPARED = 2000  # words whose old and new vectors are compared


def matrices_of(earlier: Mappings) -> dict[Direction, Floats]:
    forward, backward = earlier.matrices
    if forward is None or backward is None:
        raise InputError("Widrow-Hoff updates need F and G as matrices, and this model's maps are not. Fit it anew.")
    return {"comprehension": forward, "production": backward}


def check_cues(earlier: Mappings, encoder: CueEncoder) -> None:
    if (earlier.encoder.kind, earlier.encoder.title) != (encoder.kind, encoder.title):
        raise InputError(f"solver.warm_start was trained on {earlier.encoder.title} cues. Use the same cue type.")


def check_width(earlier: Mappings, dimensions: int) -> None:
    if dimensions != earlier.dimensions:
        raise InputError(
            f"solver.warm_start has meanings of {earlier.dimensions} dimensions, and this run {dimensions}. "
            f"Use the same vectors, or semantics.dimensions={earlier.dimensions}."
        )


def shared_words(old: Vocabulary, new: Vocabulary) -> pd.DataFrame:
    """Their `form`, and their places in the `old` and the `new`. If both name lexemes alike, those must agree too."""
    lexeme_columns = [
        vocabulary.features.columns[0].casefold() for vocabulary in (old, new) if vocabulary.features.columns
    ]
    keys = ["form", "lexeme"] if len(lexeme_columns) == 2 and len(set(lexeme_columns)) == 1 else ["form"]
    before, after = (
        pd.DataFrame({"form": words.forms.spelled, "lexeme": words.features.lexemes}).reset_index(names=name)
        for name, words in (("old", old), ("new", new))
    )
    return after.drop_duplicates(keys).merge(before, on=keys)


def check_meanings(earlier: Mappings, vocabulary: Vocabulary, meanings: Floats) -> None:
    """Refuse vectors that put the words of both vocabularies elsewhere."""
    check_width(earlier, meanings.shape[1])
    pairs, before = shared_words(earlier.vocabulary, vocabulary), earlier.meanings
    pairs = pairs[pairs["new"].isin(pairs["new"].unique()[:_MOST_COMPARED])]
    moved = [np.sum((meanings[i] - before[j]) ** 2) for i, j in zip(pairs["new"], pairs["old"], strict=True)]
    spread = before[:: -(-len(before) // _MOST_COMPARED)].var(axis=0).sum()
    # Unrelated vectors lie twice the spread apart, or more. Another draw of simulated noise moves them far less.
    if moved and pairs.assign(moved=moved).groupby("new")["moved"].min().median() > spread / 2:
        raise InputError(
            f"solver.warm_start learnt other vectors for the same words, such as {pairs['form'].iloc[0]!r}. "
            "Use the vectors, or the features and simulation settings, that it was trained with."
        )
