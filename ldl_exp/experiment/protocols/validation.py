"""Scoring settings on words carved from the training part. The held-out words are not even in its lexicon."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ldl_exp.data.responses import Responses
from ldl_exp.data.splits import both_parts, share
from ldl_exp.data.splits.careful import Careful, hold_out_carefully
from ldl_exp.data.splits.random import Random, hold_out_at_random
from ldl_exp.errors import InputError, suggest
from ldl_exp.experiment.config import Config
from ldl_exp.experiment.corpus import Corpus, InMemory, SolverInputs, Source
from ldl_exp.experiment.folds import Fold, fit_key
from ldl_exp.experiment.learnt_words import mark_skipped_words
from ldl_exp.experiment.metrics import PARTS, words_behind
from ldl_exp.experiment.objective import Objective, UnknownMetric
from ldl_exp.experiment.protocols import static
from ldl_exp.experiment.recent import RecentCache
from ldl_exp.experiment.run import fit_to_responses, run
from ldl_exp.experiment.trial_list import TrialList
from ldl_exp.model.fitted import Fitted, FittedDecoder
from ldl_exp.model.query import Proposals, Query
from ldl_exp.model.questions.items import Items
from ldl_exp.model.questions.producing import queries, values_per_word
from ldl_exp.model.stimuli.learning import nonword_places
from ldl_exp.model.training import Plan
from ldl_exp.numerics.arrays import Bools
from ldl_exp.numerics.memory import available_memory
from ldl_exp.numerics.workspace import Workspace

_ROOM_FOR_SEVERAL_FITS = 12 * 2**30


@dataclass(frozen=True)
class Score:
    """`accuracies` are by task. Under `tuning.metric` they hold that alone, and `merit` is what it counts for."""

    accuracies: dict[str, float]
    paths: dict[str, float]  # the forms that had to be considered: what the setting costs
    words: int
    leaked: bool  # whether the model of a warm start has learnt some of those words
    merit: float | None = None

    @property
    def cost(self) -> float:
        return sum(self.paths.values())

    @property
    def value(self) -> float:
        return sum(self.accuracies.values()) / len(self.accuracies) if self.merit is None else self.merit


def _carve(config: Config, source: Source) -> Bools:
    rng, population = np.random.default_rng([config.general.seed, 2]), source.population(config.cues)
    wanted = share(len(population), config.tuning.validation, "tuning.validation")
    by = config.split.by if isinstance(config.split, Random) else None
    if by or not config.tuning.careful:
        return both_parts(hold_out_at_random(population.groups(by), wanted, rng), "tuning.validation")[0]
    cue_types = config.split.cues if isinstance(config.split, Careful) else ()
    chosen = hold_out_carefully(population, cue_types, wanted, rng)
    if chosen.sum() < wanted:
        raise InputError(
            f"Only {chosen.sum()} of {wanted} validation words can be spared with their cues and features left "
            "in training. Lower tuning.validation, or set tuning.careful=false."
        )
    return chosen


class Validation:
    """The same validation words serve every trial. Fits, supports and scores are kept between trials.

    A fit to responses needs no words carved out: its validation items are all whose responses are not held out.
    """

    def __init__(self, config: Config, corpus: Corpus, in_memory: InMemory, work: Workspace) -> None:
        if len(corpus.folds) > 1:
            raise InputError(
                f"Tuning needs one training part, and split={config.split.label} has several. Use split=careful."
            )
        self._base, self._in_memory, self._work, self._objective = config, in_memory, work, Objective.of(config)
        self._whole_source, self._stimuli, self._responses = corpus.source, corpus.stimuli, None
        is_training = ~corpus.folds[0]
        self._is_kept = is_training | self._find_nonword_meanings(corpus)
        self._source, self._words = corpus.source.keep(self._is_kept), ~is_training[self._is_kept]
        if self._objective and self._objective.is_behavioural and corpus.responses:
            self._responses = corpus.responses.drop_heldout()
            if not self._responses.of_stimuli:
                self._responses = self._responses.take(self._is_kept)
        else:
            source = corpus.source.keep(is_training) if self._words.any() else self._source
            self._words[~self._words] = _carve(config, source)
        self._cache = RecentCache(4 if available_memory() > _ROOM_FOR_SEVERAL_FITS else 1)
        self._room_for_queries = max(work.memory, available_memory() // (8 * config.tuning.workers))
        self._scores: dict[object, tuple[float, float]] = {}

    def _find_nonword_meanings(self, corpus: Corpus) -> Bools:
        """Return the rows that `stimuli.nonword` names, if trials show stimuli. Held-out ones stay, but unlearnt."""
        stimuli = self._objective.trimmed(self._base).stimuli if self._objective else None
        names = stimuli.learning.nonword if stimuli and stimuli.learning else ()
        return np.isin(np.arange(len(corpus.forms)), nonword_places(names, self._base.cues, corpus.forms))

    def _read_trials(self, config: Config, corpus: Corpus) -> TrialList | None:
        """Return the stimuli for a trial's lexicon. A held-out word is still a word, but has no vector there."""
        if self._stimuli is None or not config.stimuli.path:
            return None
        source = self._whole_source
        heldout = source.lexicon.column(config.cues.form_column, "cues.column")[~self._is_kept]
        without_vectors = [*source.list_forms_without_vectors(config.cues), *heldout.tolist()]
        return TrialList.of(config, self._stimuli.sheet, corpus.forms, without_vectors)

    def _corpus(self, config: Config) -> Corpus:
        source = self._source
        if config.semantics != self._base.semantics and source.vectors is not None:
            other = Source.load(config, self._in_memory)
            if len(other.lexicon) != len(self._is_kept) or not np.array_equal(
                other.lexicon.rows[self._is_kept], source.lexicon.rows
            ):
                raise InputError("These vectors cover other words than the study's. Compare them in a sweep instead.")
            source = other.keep(self._is_kept)
        return Corpus(source, source.population(config.cues), [self._words], SolverInputs.load(config))

    @cached_property
    def _word_count(self) -> int:
        """The number of distinct validation words."""
        return len(np.unique(self._source.population(self._base.cues).words[self._words]))

    @cached_property
    def _scored_responses(self) -> Responses | None:
        """The responses, in the populations that the user's own solver gives. Every trial is scored on the same."""
        if self._responses is None:
            return None
        config = self._base
        corpus = self._cache.get("corpus", fit_key(config), lambda: self._corpus(config))
        fold = Fold.cached(config, corpus, 0, self._work.untimed(), self._cache)
        corpus = replace(corpus, stimuli=self._read_trials(config, corpus))
        return mark_skipped_words(self._responses, config, corpus, fold)

    def _fold(self, config: Config) -> Fold:
        return Fold.of(config, self._corpus(config), self._words, self._work)

    def _by_metric(self, config: Config, objective: Objective) -> Score:
        work, cache = self._work.untimed(), RecentCache() if objective.is_cost else self._cache
        corpus = self._cache.get("corpus", fit_key(config), lambda: self._corpus(config))
        corpus = replace(corpus, stimuli=self._read_trials(config, corpus), responses=self._scored_responses)
        if objective.is_behavioural:
            metrics = fit_to_responses(config, corpus, work, cache).metrics
        elif objective.metric.startswith((*PARTS, "cues", "dimensions")):
            metrics = static.run(config, corpus, work, cache).metrics
        else:
            metrics = run(config, corpus, work, cache).metrics
        if (value := metrics.get(objective.metric)) is None:
            known = sorted(name for name in metrics if not name.endswith(("_low", "_high")))
            raise UnknownMetric(
                f"tuning.metric: a trial has no metric {objective.metric}. {suggest(objective.metric, known)}"
            )
        leaked = not objective.is_behavioural and bool(Fold.cached(config, corpus, 0, work, cache).leaks)
        words = words_behind(objective.metric, metrics)
        return Score({objective.name: value}, {objective.name: 0.0}, words, leaked, objective.merit(value))

    def _queries(self, config: Config, fitted: Fitted) -> Iterable[tuple[Proposals, Query]]:
        """The validation words in blocks. If they fit in memory they are kept, with their supports and neighbours."""
        mappings, places = fitted.mappings, np.flatnonzero(self._words)

        def blocks() -> Iterable[tuple[Proposals, Query]]:
            items = Items.of_words(mappings, places)
            meanings, bases = items.target_meanings, items.bases_in(mappings)
            for block, query in queries(mappings, fitted.decoders, meanings, len(items), self._work, bases):
                yield items[block].as_proposals(), query

        if 8 * len(places) * values_per_word(mappings, fitted.decoders) > self._room_for_queries:
            return blocks()
        return self._cache.get("queries", fit_key(config), lambda: list(blocks()))

    def _decode(self, config: Config, fitted: Fitted, decoder: FittedDecoder) -> tuple[float, float]:
        """The accuracy, and the number of paths."""
        correct = paths = 0.0
        for targets, query in self._queries(config, fitted):
            wins, considered = decoder.settings.successes(decoder.state, query, config.scorer, targets)
            correct, paths = correct + wins.sum(), paths + considered.sum()
        return float(correct / self._words.sum()), float(paths)

    def score(self, config: Config) -> Score:
        """By `tuning.metric`; or the accuracy of each production algorithm or, if there is none, of comprehension."""
        if self._objective:
            return self._by_metric(self._objective.trimmed(config), self._objective)
        fold, words = self._cache.get("fold", fit_key(config), lambda: self._fold(config)), self._word_count
        model = fold.model(config, self._work, Plan(int(self._words.sum())))
        if not config.production:
            correct = model.evaluate(np.flatnonzero(self._words), top_k=1, work=self._work).words[
                "comprehension_correct"
            ]
            return Score({"comprehension": float(correct.mean())}, {"comprehension": 0.0}, words, bool(fold.leaks))
        accuracies, paths = {}, {}
        for decoder in model.fitted_.decoders:
            key, kind = (fit_key(config), config.scorer, decoder.settings), decoder.settings.kind
            if key not in self._scores:
                self._scores[key] = self._decode(config, model.fitted_, decoder)
            accuracies[kind], paths[kind] = self._scores[key]
        return Score(accuracies, paths, words, bool(fold.leaks))
