"""One run: its protocols in turn, on one fit."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ldl_exp.data.responses import Responses
from ldl_exp.experiment.behaviour import BehaviourFit
from ldl_exp.experiment.config import Config
from ldl_exp.experiment.corpus import Corpus
from ldl_exp.experiment.folds import Fold, cache_key
from ldl_exp.experiment.learnt_words import mark_skipped_words
from ldl_exp.experiment.notes import on_responses
from ldl_exp.experiment.protocols import phases, static, stimuli
from ldl_exp.experiment.recent import RecentCache
from ldl_exp.experiment.results import Results
from ldl_exp.numerics.workspace import Workspace

# seconds/model runs from the lexicon and S in memory to the last prediction, so these are not part of it.
_OUTSIDE_MODEL = ("load", "split", "semantics", "measures", "curves", "metrics", "stimuli", "behaviour")


def _costs(work: Workspace) -> dict[str, float]:
    costs = {f"seconds/{stage}": seconds for stage, seconds in work.seconds.items()}
    costs["threads"] = work.threads
    costs["seconds/model"] = sum(s for stage, s in work.seconds.items() if stage not in _OUTSIDE_MODEL)
    return costs | {f"resident_mb/{stage}": round(size / 2**20) for stage, size in work.resident.items()}


def _fit_responses(config: Config, responses: Responses, measured: pd.DataFrame) -> BehaviourFit:
    """`measured` is the table of stimuli, or a word table, whose index selects the `responses`."""
    if responses.of_stimuli:
        measured = stimuli.measures_in(measured)
    else:
        responses = responses.take(measured.index.to_numpy())
    return BehaviourFit.from_responses(config.behaviour, responses, measured)


def _with_behaviour(results: Results, corpus: Corpus) -> Results:
    responses = corpus.responses
    assert responses is not None
    if results.fold:
        responses = mark_skipped_words(responses, results.config, corpus, results.fold)
    fit = _fit_responses(results.config, responses, results.stimuli if responses.of_stimuli else results.scores)
    notes = [*results.notes, *on_responses(corpus, fit)]
    return replace(results, behaviour=fit, metrics=results.metrics | fit.metrics, notes=notes)


def run(config: Config, corpus: Corpus, work: Workspace, cache: RecentCache) -> Results:
    """`cache` supplies the fit if the job before this one had the same."""
    reused = len(corpus.folds) == 1 and cache.has("fold", cache_key(config, corpus, 0))
    followed = shown = None
    if config.phases.are_given:
        followed = phases.run(config, Fold.cached(config, corpus, 0, work, cache), corpus.population.words, work)
    if corpus.stimuli:
        shown = stimuli.run(config, corpus, Fold.cached(config, corpus, 0, work, cache), work)
    results = static.run(config, corpus, work, cache)
    if followed:
        curves, metrics = results.curves | followed.curves, results.metrics | followed.metrics
        results = replace(results, phases=followed.table, curves=curves, metrics=metrics)
    if shown:
        notes = list(dict.fromkeys([*results.notes, *shown.notes]))
        results = replace(results, stimuli=shown.table, metrics=results.metrics | shown.metrics, notes=notes)
    if corpus.responses:
        with work.timed("behaviour"):
            results = _with_behaviour(results, corpus)
    return replace(results, metrics=results.metrics | {"fit_reused": int(reused)} | _costs(work))


def fit_to_responses(config: Config, corpus: Corpus, work: Workspace, cache: RecentCache) -> BehaviourFit:
    """As `run` finds it, but on the populations of `corpus`, and without evaluating words that have no response."""
    fold, responses = Fold.cached(config, corpus, 0, work, cache), corpus.responses
    assert responses is not None
    if responses.of_stimuli:
        return _fit_responses(config, responses, stimuli.run(config, corpus, fold, work).table)
    places = np.flatnonzero(np.isfinite(responses.values))
    evaluation, _ = static.evaluate(config, corpus, fold, places, work)
    return _fit_responses(config, responses, evaluation.words)
