"""Every task on words of the model's own vocabulary: the word table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ldl_exp.model.fitted import Fitted
from ldl_exp.model.measures import NAMES, Wanted
from ldl_exp.model.questions.items import Items
from ldl_exp.model.questions.measuring import WordMeasurer, measuring_decoder
from ldl_exp.model.questions.producing import candidate_table, decode, production_columns, queries
from ldl_exp.model.questions.supports import SupportTables
from ldl_exp.model.questions.understanding import comprehension_columns
from ldl_exp.numerics.arrays import Bools, Floats, Ints
from ldl_exp.numerics.workspace import Workspace

TOP = 5
_CANDIDATE_TYPES = {"row": int, "algorithm": "str", "rank": int, "form": "str", "r": float, "correct": bool}


def _by_row(tables: Sequence[pd.DataFrame | None]) -> Any:
    """As one table, or None if they are."""
    if tables[0] is None:
        return None
    whole = pd.concat(tables, ignore_index=True)
    return whole if whole["row"].is_monotonic_increasing else whole.sort_values("row", kind="stable", ignore_index=True)


def _no_candidates() -> pd.DataFrame:
    return pd.DataFrame(columns=list(_CANDIDATE_TYPES)).astype(_CANDIDATE_TYPES)


@dataclass(frozen=True)
class Evaluation:
    """`words` has a row per word, and is indexed by the word's place in the vocabulary. See docs/outputs.md."""

    words: pd.DataFrame
    candidates: pd.DataFrame
    supports: pd.DataFrame | None = None
    along_paths: pd.DataFrame | None = None  # each word's cues, with the support of each decoder that has any

    @property
    def understood(self) -> pd.DataFrame:
        """The columns of `words` on which no decoder bears."""
        return self.words.loc[:, :"comprehension_mistaken"]

    @classmethod
    def joined(cls, parts: list[Evaluation]) -> Evaluation:
        """From those of several blocks or folds, in the order of the words."""
        if len(parts) == 1:
            return parts[0]
        candidates, supports, along_paths = zip(
            *((p.candidates, p.supports, p.along_paths) for p in parts), strict=True
        )
        words = pd.concat(part.words for part in parts).sort_index()
        return cls(words, _by_row(candidates), _by_row(supports), _by_row(along_paths))


def _novelty_columns(fitted: Fitted, places: Ints) -> dict[str, Any]:
    """Whether the model has learnt each word's form and lexeme, how many of its cues it lacks, and which features."""
    vocabulary, inherited = fitted.mappings.vocabulary, fitted.inherited.words
    features = vocabulary.features
    unseen = ~features.present(vocabulary.training)
    names = np.array([f"{column}={value}" for column, value in features.names], dtype=object)[unseen]
    own = features.matrix[places][:, unseen]
    listed = np.full(len(places), "", dtype=object)
    for word in np.flatnonzero(np.diff(own.indptr)):
        listed[word] = ", ".join(names[own.indices[own.indptr[word] : own.indptr[word + 1]]])

    def is_new(values: pd.Series, earlier: pd.Series) -> Bools:
        ids = pd.concat([values, earlier]).factorize()[0]
        return ~np.isin(ids[places], np.concatenate([ids[vocabulary.training], ids[len(values) :]]))

    return {
        "new_form": is_new(vocabulary.forms.spelled, inherited["form"]),
        "new_lexeme": is_new(features.lexemes, inherited["lexeme"]) & (features.lexemes != "").to_numpy()[places],
        "unseen_cues": fitted.mappings.encoded.unseen_cues[places],
        "unseen_features": listed,
    }


def comprehension_table(fitted: Fitted, places: Ints, top: int, work: Workspace) -> pd.DataFrame:
    """The first columns of the word table, on which no decoder bears."""
    vocabulary = fitted.mappings.vocabulary
    columns = {
        "split": np.where(vocabulary.heldout[places], "heldout", "train"),
        "target_form": vocabulary.forms.take(places).plain.array,
        **_novelty_columns(fitted, places),
        **comprehension_columns(fitted.mappings, places, top, work),
    }
    return pd.DataFrame(columns, index=places)


def evaluate(fitted: Fitted, understood: pd.DataFrame, wanted: Wanted | None, work: Workspace) -> Evaluation:
    """Add production and the `wanted` measures to a `comprehension_table`. With all measures come the supports."""
    mappings, scorer, places = fitted.mappings, fitted.parts.scorer, understood.index.to_numpy()
    if not fitted.decoders and wanted is None:
        return Evaluation(understood, _no_candidates())
    items, measurer, measured, blocks = Items.of_words(mappings, places), None, None, []
    cue_tables = SupportTables(mappings) if mappings.encoder.has_paths else None
    if wanted is not None:
        with work.timed("measures"):
            measurer = WordMeasurer(fitted, items, understood["comprehension_correct"].to_numpy(), wanted, work)
            measured = measuring_decoder(fitted, wanted)
    with work.progress("production") as advance:
        bases = items.bases_in(mappings)
        for block, query in queries(mappings, fitted.decoders, items.target_meanings, len(items), work, bases):
            own, rows = items[block], mappings.vocabulary.rows[places[block]]
            targets, found, candidates, supports = own.as_proposals(), {}, [], None
            along: dict[str, Floats] = {}
            columns: dict[str, Any] = {}
            for decoder in fitted.decoders:
                kind = decoder.settings.kind
                found[kind] = decode(decoder, query, scorer)
                obstacles = decoder.settings.obstacles(decoder.state, query, targets, found[kind])
                columns |= production_columns(decoder, query, scorer, found[kind], targets, obstacles)
                table = candidate_table(found[kind], kind, rows, mappings)
                candidates.append(table.assign(correct=found[kind].matching(targets)))
                along |= {} if obstacles.support is None else {kind: obstacles.support}
            if measurer and wanted:
                with work.timed("measures"):
                    shat = mappings.predicted_meanings(own.encoded.cues)
                    table = measurer.table(block, query, shat, found[measured.settings.kind] if measured else None)
                    columns |= {str(name): values.array for name, values in table.items()}
                    supports = cue_tables.of(own, query, shat, rows) if cue_tables and wanted.names == NAMES else None
            with work.timed("metrics"):
                along_paths = cue_tables.cues(own, rows).assign(**along) if cue_tables and along else None
                words = pd.DataFrame(columns, index=places[block])
                blocks.append(
                    Evaluation(
                        words, _by_row(candidates or [_no_candidates()]), _by_row([supports]), _by_row([along_paths])
                    )
                )
            advance(len(own) / len(items))
    with work.timed("metrics"):
        whole = Evaluation.joined(blocks)
        return replace(whole, words=pd.concat([understood, whole.words], axis=1))
