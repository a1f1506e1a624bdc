"""The measures of any items. Only those that are wanted are computed."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ldl_exp.errors import InputError
from ldl_exp.model.decoders import Candidates, Decoder
from ldl_exp.model.fitted import Fitted, FittedDecoder
from ldl_exp.model.mappings import Mappings
from ldl_exp.model.measures import (
    OF_CANDIDATES,
    OF_PREDICTED_CUES,
    OF_PRODUCTION,
    SEMANTIC_DENSITY_N,
    TARGET_SUFFIX,
    TARGET_VARIANTS,
    Wanted,
    drop_duplicate_variants,
    get_base_name,
    measure_names,
    paths,
)
from ldl_exp.model.measures.pools import FormPool, MeaningPool
from ldl_exp.model.query import Query
from ldl_exp.model.questions.items import Items
from ldl_exp.model.questions.producing import decode, queries
from ldl_exp.model.questions.understanding import recognise
from ldl_exp.numerics.arrays import Arrays, Bools, Floats, Ints, first_columns
from ldl_exp.numerics.similarity import row_correlations
from ldl_exp.numerics.workspace import Workspace

_NEED_A_TARGET = ("TargetCorrelation", "rank", "recognition")


def measuring_decoder(fitted: Fitted, wanted: Wanted) -> FittedDecoder | None:
    """The one whose candidates are measured, if any are: the first that goes by positional support."""
    decoders = fitted.decoders if wanted.any_of(*OF_CANDIDATES) else ()
    return next((decoder for decoder in decoders if decoder.settings.needs_positions), None)


def check_measurable(names: Iterable[str], decoders: Iterable[Decoder], key: str) -> None:
    """Refuse measures that were asked for by name, and that these decoders cannot give."""
    if not any(decoder.needs_positions for decoder in decoders):
        for name in (name for name in names if get_base_name(name) in OF_CANDIDATES):
            raise InputError(f"{key}: {name} is a measure of learn's candidates. Add learn to production.")


def wanted_of(fitted: Fitted, names: Iterable[str] | None, primed: bool, neighbours: int | None, key: str) -> Wanted:
    """What a user has asked of a fitted model, under the name `key`. A small one has fewer neighbours by default."""
    listed = [names] if isinstance(names, str) else [] if names is None else list(names)
    check_measurable(measure_names(listed, key), fitted.parts.decoders, key)
    if neighbours is None:
        neighbours = min(SEMANTIC_DENSITY_N, len(fitted.mappings.vocabulary))
    return Wanted.of_stimuli(listed, primed, neighbours, key)


def notes_on_measures(fitted: Fitted, wanted: Wanted) -> list[str]:
    """Why some are missing."""
    mappings, notes = fitted.mappings, []
    if not mappings.encoder.has_paths:
        return [f"The measures along a word's cues are missing, since cues={mappings.encoder.title} has no paths."]
    if wanted.any_of("DistanceTravelledF", "DistanceTravelledG") and any(m is None for m in mappings.matrices):
        notes.append("The distances travelled and functional load are missing where F or G is no matrix.")
    if wanted.any_of(*OF_CANDIDATES) and measuring_decoder(fitted, wanted) is None:
        notes.append("The 13 measures of candidate paths need learn's positional support. Add it to production.")
    return notes


def are_recognised(mappings: Mappings, items: Items, best: Ints) -> Bools:
    """Whether the word at the place `best[i]` of the vocabulary has item i's form."""
    return (best >= 0) & (mappings.vocabulary.forms.take(best).spelled == items.forms.spelled).to_numpy()


def distances_travelled(mappings: Mappings, items: Items, wanted: Wanted, work: Workspace) -> Arrays:
    """Where the cues have paths, and the map is a matrix."""
    (forward, backward), words = mappings.matrices, items.encoded.words
    by_cue = {"DistanceTravelledF": forward, "DistanceTravelledG": None if backward is None else backward.T}
    return {
        name: paths.distance_travelled(vectors, words.paths, work)
        for name, vectors in by_cue.items()
        if wanted.any_of(name) and vectors is not None and words is not None
    }


class Measurer:
    """Compares items with a pool: the words of the vocabulary at the places `pool`, or all."""

    def __init__(self, mappings: Mappings, wanted: Wanted, pool: Ints | None = None) -> None:
        rows = np.arange(len(mappings.vocabulary)) if pool is None else pool
        if wanted.any_of("SemanticDensity") and not 1 <= wanted.neighbours <= len(rows):
            raise InputError(
                f"semantic_density_n={wanted.neighbours} must be from 1 to the number of training words. Change it."
            )
        self._wanted, self._meanings = wanted, MeaningPool(mappings.meanings, rows, wanted)
        self._forms, self._cue_count = FormPool(mappings.encoded.cues[rows]), mappings.encoded.cues.shape[1]

    def of_meanings(self, items: Items, shat: Floats, work: Workspace) -> Arrays:
        return self._meanings.measure(shat, items.meanings[items.targets], work)

    def of_cues(self, items: Items, chat: Floats, work: Workspace) -> Arrays:
        """The items and Ĉ may have further cues after the model's. Comparisons with C leave those out."""
        wanted, known, measures = self._wanted, self._cue_count, {}
        if wanted.any_of("L1Chat"):
            measures["L1Chat"] = np.abs(chat).sum(axis=1)
        if wanted.any_of("ProductionUncertainty"):
            measures["ProductionUncertainty"] = self._forms.uncertainty(chat[:, :known], work)
        if wanted.any_of("C-Precision"):
            own = first_columns(items.encoded.cues, known).toarray()
            measures["C-Precision"] = row_correlations(chat[:, :known], own)
        words = items.encoded.words
        return measures if words is None else measures | paths.target_measures(chat, words.paths)


def of_candidates(items: Items, query: Query, found: Candidates) -> Arrays:
    assert items.encoded.words is not None
    return paths.candidate_measures(query.predicted_cues, query.support, items.encoded.words, found)


def as_target_variants(measures: Mapping[str, Any], has_target: Bools) -> Arrays:
    """Return the measures of ĉ under their `TARGET_SUFFIX` names, with NaN where `has_target` is false.

    Each array in `measures` has one value for each true element of `has_target`.
    """
    variants = {}
    for name in (name for name in OF_PREDICTED_CUES if name in measures):
        variants[name + TARGET_SUFFIX] = values = np.full(len(has_target), np.nan)
        values[has_target] = measures[name]
    return variants


def measure_table(measures: Mapping[str, Any], has_target: Bools, wanted: Wanted) -> pd.DataFrame:
    """The wanted columns, in their order. One that is not among the `measures` is empty, or if of candidates absent."""
    names = [name for name in wanted.names if name in measures or get_base_name(name) not in OF_CANDIDATES]
    if "no_candidate" in measures:
        names.insert(sum(name not in TARGET_VARIANTS for name in names), "no_candidate")
    table = pd.DataFrame({name: measures.get(name, np.nan) for name in names}, pd.RangeIndex(len(has_target)))
    table = table.astype({n: kind for n, kind in (("rank", "Int64"), ("recognition", "boolean")) if n in table})
    table.loc[~has_target, [name for name in _NEED_A_TARGET if name in table]] = None
    return table


def joined(blocks: list[Arrays]) -> Arrays:
    return {name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]}


def _measure_from_targets(fitted: Fitted, items: Items, wanted: Wanted, work: Workspace) -> Arrays:
    """Return the selected target variants: the measures of ĉ = sG, for the items that have a target."""
    variants, has_target = wanted.target_variants, items.targets >= 0
    if not variants.names:
        return {}
    mappings, decoder, words = fitted.mappings, measuring_decoder(fitted, variants), items[has_target]
    measurer, blocks = Measurer(mappings, variants), []
    for block, query in queries(mappings, [decoder] if decoder else [], words.target_meanings, len(words), work):
        blocks.append(measurer.of_cues(words[block], query.predicted_cues, work))
        if decoder:
            blocks[-1] |= of_candidates(words[block], query, decode(decoder, query, fitted.parts.scorer))
    empty = dict.fromkeys(OF_CANDIDATES if decoder else (), np.nan)
    return as_target_variants(joined(blocks) if len(words) else empty, has_target)


def measures_of(fitted: Fitted, items: Items, heard: bool, wanted: Wanted, work: Workspace) -> pd.DataFrame:
    """Against the whole vocabulary. Production starts from ŝ if the items are `heard`, and else from their targets."""
    mappings, decoder, measurer = fitted.mappings, measuring_decoder(fitted, wanted), Measurer(fitted.mappings, wanted)

    def understood(block: slice) -> Floats:
        return mappings.predicted_meanings(items.encoded.cues[block])

    blocks, meanings = [], understood if heard else items.target_meanings
    with work.progress("measures") as advance:
        for block, query in queries(mappings, [decoder] if decoder else [], meanings, len(items), work):
            own = items[block]
            blocks.append(measurer.of_meanings(own, query.meanings if heard else understood(block), work))
            if wanted.any_of(*OF_PRODUCTION):
                blocks[-1] |= measurer.of_cues(own, query.predicted_cues, work)
            if decoder:
                blocks[-1] |= of_candidates(own, query, decode(decoder, query, fitted.parts.scorer))
            advance(len(own) / len(items))
        measures, has_target = joined(blocks) | distances_travelled(mappings, items, wanted, work), items.targets >= 0
        if heard:
            measures |= _measure_from_targets(fitted, items, wanted, work)
        else:  # both variants start from sG, so one column suffices
            wanted = replace(wanted, names=drop_duplicate_variants(wanted.names))
            measures |= as_target_variants(measures, has_target)
    if wanted.any_of("recognition"):
        best = recognise(mappings, items.encoded.cues, work).rows[:, 0]
        measures["recognition"] = are_recognised(mappings, items, best)
    return measure_table(measures, has_target, wanted)


class WordMeasurer:
    """For the word table. A training word is compared with the training words, and a held-out one with all."""

    def __init__(self, fitted: Fitted, words: Items, recognised: Bools, wanted: Wanted, work: Workspace) -> None:
        mappings, self._words, self._wanted = fitted.mappings, words, wanted
        heldout = mappings.vocabulary.heldout[words.targets]
        pools = ((mappings.vocabulary.training, ~heldout), (None, heldout))
        self._measurers = [(Measurer(mappings, wanted, pool), chosen) for pool, chosen in pools if chosen.any()]
        self._whole = distances_travelled(mappings, words, wanted, work) | {"recognition": recognised}

    def table(self, block: slice, query: Query, shat: Floats, found: Candidates | None) -> pd.DataFrame:
        """For the words of `block`, whose ĉ the query gives. `found` are the candidates of `measuring_decoder`."""
        words, measures = self._words[block], {name: values[block] for name, values in self._whole.items()}
        for measurer, chosen in self._measurers:
            if (own := chosen[block]).any():
                part = measurer.of_meanings(words[own], shat[own], query.work)
                if self._wanted.any_of(*OF_PRODUCTION):
                    part |= measurer.of_cues(words[own], query.predicted_cues[own], query.work)
                for name, values in part.items():
                    measures.setdefault(name, np.empty(len(words)))[own] = values
        if found is not None:
            measures |= of_candidates(words, query, found)
        has_target = words.targets >= 0
        table = measure_table(measures | as_target_variants(measures, has_target), has_target, self._wanted)
        return table.astype({"recognition": bool} if "recognition" in table else {})
