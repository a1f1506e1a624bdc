"""Learning from trial to trial: measure, then update F and G. Each participant starts from the fitted model."""

import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ldl_exp.model.fitted import Fitted
from ldl_exp.model.measures import OF_CANDIDATES, OF_PRODUCTION, PRIME, Wanted, paths
from ldl_exp.model.questions.items import Items
from ldl_exp.model.questions.measuring import (
    Measurer,
    are_recognised,
    as_target_variants,
    joined,
    measure_table,
    measuring_decoder,
)
from ldl_exp.model.questions.understanding import closest_words
from ldl_exp.model.stimuli.candidates import CandidateMeasurer, with_positions_from_cues
from ldl_exp.model.stimuli.learning import Learning, Lessons
from ldl_exp.model.stimuli.trials import Trials, prime_correlations
from ldl_exp.model.warm_start import matrices_of
from ldl_exp.numerics.arrays import Arrays, Floats, Ints, Ragged, first_columns
from ldl_exp.numerics.delta_batches import SparseInputBatch, SparseOutputBatch
from ldl_exp.numerics.workspace import Workspace, blas_threads

_BATCH = 384  # trials


@dataclass(frozen=True)
class _Experiment:
    """What all participants share. `items` are the trials' forms, in the model's own cues."""

    fitted: Fitted
    items: Items
    wanted: Wanted
    learning: Learning
    lessons: Lessons
    measurer: Measurer


def _with_rows(matrix: Floats, rows: int) -> Floats:
    grown = np.zeros((rows, matrix.shape[1]))
    grown[: len(matrix)] = matrix
    return grown


def _walk(vectors: Floats, along: Ragged, work: Workspace) -> Floats:
    """`vectors` has a row for each cue of each path."""
    return paths.distance_travelled(vectors, Ragged(np.arange(len(vectors)), along.offsets), work)


class _Participant:
    """F and Gᵀ have a row for each of the model's cues, and then for each new one in the order in which it is met."""

    def __init__(self, experiment: _Experiment, trials: Trials, work: Workspace) -> None:
        fitted, wanted = experiment.fitted, experiment.wanted
        self._experiment, self._trials, self._work = experiment, trials, work
        space = fitted.mappings.space.extended(trials.forms.take(pd.unique(trials.stimuli)))
        self._forms = np.unique(np.concatenate([trials.stimuli, trials.primes[trials.primes >= 0]]))
        own = experiment.items[self._forms]
        self._items, self._cues_met = replace(own, encoded=space.encode(own.forms)), len(fitted.mappings.space)
        start, decoder = matrices_of(fitted.mappings), measuring_decoder(fitted, wanted)
        self._forward = _with_rows(start["comprehension"], len(space))
        self._backward = _with_rows(start["production"].T, len(space)) if wanted.any_of(*OF_PRODUCTION) else None
        self._candidates = CandidateMeasurer(fitted, decoder, work) if decoder else None

    def _shown(self, forms: Ints) -> Items:
        return self._items[np.searchsorted(self._forms, forms)]

    def _comprehension(self, trials: Trials, shown: Items, shat: Floats, f: SparseInputBatch, earlier: Ints) -> Arrays:
        experiment, work, words = self._experiment, self._work, shown.encoded.words
        measures, mappings = experiment.measurer.of_meanings(shown, shat, work), experiment.fitted.mappings
        if experiment.wanted.any_of("recognition"):
            measures["recognition"] = are_recognised(mappings, shown, closest_words(mappings, shat, work))
        if experiment.wanted.any_of(PRIME):
            understood = f.predict(self._shown(trials.primes).encoded.cues, earlier)
            measures[PRIME] = prime_correlations(trials, experiment.items, understood)
        if experiment.wanted.any_of("DistanceTravelledF") and words is not None:
            each_cue = Ragged(words.paths.values, np.arange(len(words.paths.values) + 1)).binary(len(self._forward))
            measures["DistanceTravelledF"] = _walk(f.predict(each_cue, earlier[words.paths.owners]), words.paths, work)
        return measures

    def _production(self, shown: Items, chat: Floats, g: SparseOutputBatch, earlier: Ints) -> Arrays:
        measures, words = self._experiment.measurer.of_cues(shown, chat, self._work), shown.encoded.words
        if self._experiment.wanted.any_of("DistanceTravelledG") and words is not None:
            columns = g.columns(words.paths.values, earlier[words.paths.owners])
            measures["DistanceTravelledG"] = _walk(columns, words.paths, self._work)
        return measures

    def _go_through(self, trials: Trials) -> Arrays:
        experiment, shown = self._experiment, self._shown(trials.stimuli)
        teaches, (rate, production_rate) = experiment.lessons.teaches[trials.stimuli], experiment.learning.rates
        cues, meanings = shown.encoded.cues[teaches], experiment.lessons.meanings(trials.stimuli[teaches])
        earlier: Ints = np.cumsum(teaches) - teaches  # for each trial, how many of the batch have taught before it
        f = SparseInputBatch(self._forward, cues, meanings, rate)
        shat = f.predict(shown.encoded.cues, earlier)
        measures = self._comprehension(trials, shown, shat, f, earlier)
        f.apply()
        if self._backward is not None:
            met = self._cues_met = max(self._cues_met, shown.encoded.cues.indices.max(initial=0) + 1)
            g = SparseOutputBatch(self._backward[:met], meanings, first_columns(cues, met), production_rate)
            chat = g.predict(shat, earlier)
            measures |= self._production(shown, chat, g, earlier)
            variants, has_target, target_chat = experiment.wanted.target_variants, shown.targets >= 0, None
            if variants.names:
                target_chat = g.predict(shown.meanings[shown.targets[has_target]], earlier[has_target])
                of_targets = experiment.measurer.of_cues(shown[has_target], target_chat, self._work)
                measures |= as_target_variants(of_targets, has_target)
            g.apply()
            if self._candidates:
                items, decoded_chat = (
                    experiment.items[trials.stimuli],
                    target_chat if variants.any_of(*OF_CANDIDATES) else None,
                )
                measures |= self._candidates.measure(items, shat, chat, decoded_chat, teaches, f.steps)
        return measures

    def batches(self) -> Iterator[Arrays]:
        """The measures of a few trials at a time."""
        size = min(_BATCH, max(1, self._work.memory // (8 * 8 * sum(self._forward.shape))))
        for first in range(0, len(self._trials), size):
            yield self._go_through(self._trials[first : first + size])


def measure_while_learning(
    fitted: Fitted, trials: Trials, items: Items, wanted: Wanted, learning: Learning, work: Workspace
) -> pd.DataFrame:
    """Participants run side by side, and share out the threads and the working memory."""
    matrices_of(fitted.mappings)  # refuses maps that Widrow-Hoff cannot update
    assert trials.is_word is not None
    lessons, places = Lessons(fitted.mappings, items, trials.is_word, learning), trials.by_participant()
    lessons.check_rates(np.unique(trials.stimuli), wanted.any_of(*OF_PRODUCTION), work)
    if measuring_decoder(fitted, wanted):
        fitted = replace(fitted, mappings=with_positions_from_cues(fitted.mappings, work))
    experiment = _Experiment(fitted, items, wanted, learning, lessons, Measurer(fitted.mappings, wanted))
    at_once, given_up = min(work.threads, len(places)), threading.Event()
    threads_each = work.threads // at_once

    def run(own: Ints) -> Arrays:
        batches, share = [], Workspace(work.memory / 2**20 / at_once, threads_each)
        for batch in _Participant(experiment, trials[own], share).batches():
            batches.append(batch)
            advance(len(batch["L1Shat"]) / len(trials))
            if given_up.is_set():
                break
        return joined(batches)

    with work.progress("trials") as advance, blas_threads(threads_each), ThreadPoolExecutor(at_once) as pool:
        try:
            measures = joined(list(pool.map(run, places)))
        finally:
            given_up.set()
    in_order = np.argsort(np.concatenate(places))
    ordered = {name: values[in_order] for name, values in measures.items()}
    return measure_table(ordered, items.targets[trials.stimuli] >= 0, wanted)
