"""Comprehension: which words' meanings a form evokes."""

from typing import Any

import numpy as np
import pandas as pd

from ldl_exp.model.cues.forms import without_separator
from ldl_exp.model.mappings import Mappings
from ldl_exp.model.maps.solver import Map, comprehended
from ldl_exp.model.questions.items import Items
from ldl_exp.numerics.arrays import Bools, Floats, Ints, Sparse
from ldl_exp.numerics.correlation_search import BestRows
from ldl_exp.numerics.similar_rows import Similarity, similar_rows
from ldl_exp.numerics.workspace import Advance, Workspace


def closest_words(mappings: Mappings, shat: Floats, work: Workspace) -> Ints:
    """For each row of Ŝ, the place of the word whose meaning is most similar, or -1."""
    none = np.zeros(len(shat), dtype=np.int64)
    return similar_rows(None, shat, mappings.meanings, mappings.similarity, none, work).rows[:, 0]


def closest_rows(
    forward: Map,
    cues: Sparse,
    meanings: Floats,
    similarity: Similarity,
    targets: Ints,
    work: Workspace,
    top: int = 1,
    advance: Advance = lambda share: None,
) -> BestRows:
    """The `top` meanings that are most similar to what F makes of each row of `cues`."""
    if forward.matrix is not None:
        return similar_rows(cues, forward.matrix, meanings, similarity, targets, work, top, advance)
    shat = comprehended(forward, cues, meanings.shape[1])
    return similar_rows(None, shat, meanings, similarity, targets, work, top, advance)


def recognise(mappings: Mappings, cues: Sparse, work: Workspace, targets: Ints | None = None, top: int = 1) -> BestRows:
    """The `closest_rows` of a model. All its words compete."""
    targets = np.zeros(cues.shape[0], dtype=np.int64) if targets is None else targets
    with work.stage("comprehension") as advance:
        forward, meanings = mappings.comprehension, mappings.meanings
        return closest_rows(forward, cues, meanings, mappings.similarity, targets, work, top, advance)


def evoked_words(mappings: Mappings, texts: list[str], items: Items, top: int, work: Workspace) -> pd.DataFrame:
    """For each item, its `top` words. One that evokes nothing gets one row without a word."""
    vocabulary, found = mappings.vocabulary, recognise(mappings, items.encoded.cues, work, top=top)
    row, place = np.nonzero((found.rows >= 0) | (np.arange(top) == 0))
    words = found.rows[row, place]

    def of_words(values: pd.Series) -> pd.Series:
        return pd.Series(values.array.take(words, allow_fill=True)).fillna("")

    columns = {
        "row": row,
        "form": np.array(texts, dtype=object)[row],
        "unseen_cues": items.encoded.unseen_cues[row],
        "rank": place + 1,
        "predicted": without_separator(of_words(vocabulary.forms.spelled), vocabulary.forms.separator),
        "r": found.r[row, place],
        "predicted_row": pd.arrays.IntegerArray(vocabulary.rows[words], words < 0),
    }
    features = {name: of_words(values) for name, values in vocabulary.features.cells.items()}
    return pd.DataFrame(columns | {(f"{n}_input" if n in columns else n): v for n, v in features.items()})


def _named(flags: dict[str, Bools], count: int) -> list[str]:
    """For each word, the names whose flag is set."""
    names = [""] * count
    for name, flag in flags.items():
        for word in np.flatnonzero(flag):
            names[word] += f", {name}" if names[word] else name
    return names


def _form_among_best(mappings: Mappings, places: Ints, settled: Bools, top: int, work: Workspace) -> Bools:
    """Whether a word of the target's form is among the best `top`. Only homophones can add to those `settled`."""
    vocabulary, among = mappings.vocabulary, settled.copy()
    has_homophone = vocabulary.forms.spelled.duplicated(keep=False).to_numpy()
    if len(undecided := np.flatnonzero(~settled & has_homophone[places])):
        own = places[undecided]
        best = recognise(mappings, mappings.encoded.cues[own], work, own, min(top, len(vocabulary))).rows
        among[undecided] = vocabulary.same_form(best, own[:, None]).any(axis=1)
    return among


def comprehension_columns(mappings: Mappings, places: Ints, top: int, work: Workspace) -> dict[str, Any]:
    """The word table's columns on comprehension, for the vocabulary's words at these places."""
    vocabulary, found = mappings.vocabulary, recognise(mappings, mappings.encoded.cues[places], work, places)
    best = found.rows[:, 0]
    none, correct = best < 0, vocabulary.same_form(best, places)
    columns = {
        "predicted": vocabulary.forms.take(best).plain.mask(none, "").array,
        "r": found.r[:, 0],
        "correct": correct,
        "strict": best == places,
        "in_top_k": _form_among_best(mappings, places, correct | (~none & (found.target_rank <= top)), top, work),
        "target_r": found.target_r,
        "target_rank": pd.arrays.IntegerArray(found.target_rank, none),
        "predicted_row": pd.arrays.IntegerArray(vocabulary.rows[best], none),
        "mistaken": _named(vocabulary.features.mistaken(places, best), len(places)),
    }
    return {f"comprehension_{name}": values for name, values in columns.items()}
