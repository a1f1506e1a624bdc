"""One fold of a run: its words and meanings, handed to a trainer."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from ldl_exp.data.phases import Schedule
from ldl_exp.data.semantics.simulated import Simulated
from ldl_exp.errors import InputError
from ldl_exp.experiment.config import Config
from ldl_exp.experiment.corpus import Corpus
from ldl_exp.experiment.curves import CurveRecorder
from ldl_exp.experiment.meaning_source import MeaningSource
from ldl_exp.experiment.phased_learning import PhasedLearning, fit_phase_spaces
from ldl_exp.experiment.recent import RecentCache
from ldl_exp.model import warm_start
from ldl_exp.model.estimator import LDL
from ldl_exp.model.fitted import Fitted
from ldl_exp.model.maps.examples import DIRECTIONS
from ldl_exp.model.training import Plan, Trainer, events_for, fit_cue_space
from ldl_exp.model.vocabulary import Vocabulary
from ldl_exp.numerics.arrays import Bools
from ldl_exp.numerics.workspace import Workspace


def fit_key(config: Config) -> tuple[object, ...]:
    """The settings on which the maps and their curves depend."""
    model = (
        config.cues,
        config.semantics,
        config.solver,
        config.phases,
        config.parts.base_column,
        config.general.similarity,
        config.general.semantic_density_n if config.solver.followed_measures else None,
    )
    return config.dataset, config.split, config.general.seed, *model


def cache_key(config: Config, corpus: Corpus, fold: int) -> tuple[object, ...]:
    versions = (digest for key, digest in corpus.file_digests.items() if not key.startswith("stimuli"))
    return fit_key(config), *versions, fold


def _check_source(start: Fitted, vocabulary: Vocabulary, simulated: bool, seed: int) -> list[str]:
    """Refuse a start whose meanings came from elsewhere. Returns a note if neither that nor any word can tell."""
    old = start.mappings.vocabulary
    same_source = old.meaning_source == vocabulary.meaning_source
    if simulated and old.meaning_source and not same_source:
        raise InputError(f"solver.warm_start learnt the vectors of semantics={old.meaning_source}. Use the same ones.")
    if simulated and start.parts.seed != seed:
        seed = start.parts.seed
        raise InputError(f"solver.warm_start learnt the simulated meanings of seed {seed}. Set seed={seed}.")
    if (simulated and same_source) or len(warm_start.shared_words(old, vocabulary)):
        return []
    if old.meaning_source == Simulated.kind:
        raise InputError("solver.warm_start learnt simulated meanings. Use semantics=simulated here as well.")
    return ["solver.warm_start shares no word with this lexicon, so whether their vectors agree was not checked."]


def _follows_file(config: Config) -> bool:
    """Whether a dataset's own order of events is to be learnt."""
    return config.solver.is_incremental and not config.solver.needs_frequency and not config.phases.are_given


@dataclass(frozen=True)
class _Job:
    """The arguments and the result of the latest call of `Fold.model`."""

    config: Config
    work: Workspace
    fitted: Fitted


@dataclass
class Fold:
    """`leaks` say what an earlier model has learnt of the held-out words. `recorder` follows the learning.

    Jobs share a fold. Its notes, curves and derived values cover only what the current job has requested.
    """

    trainer: Trainer
    recorder: CurveRecorder
    input_notes: list[str]
    leaks: list[str]
    phased_learning: PhasedLearning | None
    understood: dict[object, pd.DataFrame] = field(default_factory=dict)  # comprehension, for jobs with other decoders
    _job: _Job | None = None

    @classmethod
    def of(cls, config: Config, corpus: Corpus, heldout: Bools, work: Workspace) -> Fold:
        lexicon, inputs = corpus.lexicon, corpus.solver_inputs
        header = lexicon.column(config.cues.form_column, "cues.column").name
        training, seed = np.flatnonzero(~heldout), config.general.seed
        vocabulary = Vocabulary(corpus.forms, lexicon.features, training, lexicon.rows, header, config.semantics.kind)
        bases, lacking = (
            corpus.source.bases(config, corpus.forms),
            corpus.source.list_forms_without_vectors(config.cues),
        )
        vocabulary = replace(vocabulary, bases=bases, forms_without_vectors=tuple(dict.fromkeys(lacking)))
        start = inputs.earlier.fitted_ if inputs.earlier else None
        notes, events = (
            _check_source(start, vocabulary, isinstance(config.semantics, Simulated), seed) if start else [],
            None,
        )
        if inputs.events is not None:
            events, skipped = events_for(inputs.events, lexicon.column(None, "dataset.form").iloc[training])
            if skipped:
                notes.append(
                    f"{skipped:,} of the {len(inputs.events):,} events are not training words, and were skipped."
                )
        elif lexicon.sheet.events is not None and _follows_file(config):
            events = pd.Index(lexicon.rows[training]).get_indexer(lexicon.sheet.events)
            events = events[events >= 0]
            notes.append(f"{len(events):,} events of the file are training words, and make an epoch in its order.")

        schedule, parts = corpus.schedule(config, heldout), config.parts
        with work.timed("cues"):
            if schedule:
                spaces = fit_phase_spaces(config.cues, vocabulary, schedule, start)
            else:
                spaces = [fit_cue_space(config.cues, vocabulary.training_forms, start)]
        with work.stage("semantics"):
            source = MeaningSource.from_config(config, corpus.source, training, spaces, start, work)
            meanings, _ = source.build_meanings(np.ones_like(heldout), heldout, work)
        trainer = Trainer.of(
            vocabulary, meanings, parts, work, frequency=lexicon.frequency, events=events, start=start, space=spaces[-1]
        )
        phased = None
        if schedule:
            trainer.map_fitter = phased = PhasedLearning(schedule, vocabulary, spaces, source, parts, start)
            if idle := (schedule.groups[training] < 0).sum():
                notes.append(f"{idle:,} training words are in no phase, so F and G have not learnt them.")
        leaks = trainer.inherited.leaks(vocabulary, meanings)
        return cls(trainer, CurveRecorder.of(trainer, parts, config.general.semantic_density_n), notes, leaks, phased)

    @classmethod
    def cached(cls, config: Config, corpus: Corpus, number: int, work: Workspace, cache: RecentCache) -> Fold:
        """That of the job before this one, if it had the same."""
        return cache.get(
            "fold", cache_key(config, corpus, number), lambda: cls.of(config, corpus, corpus.folds[number], work)
        )

    @property
    def schedule(self) -> Schedule | None:
        return self.phased_learning.schedule if self.phased_learning else None

    @property
    def notes(self) -> list[str]:
        """Those on the inputs, and those from fitting the current job's maps and decoders."""
        assert self._job is not None
        return [*self.input_notes, *self.trainer.get_notes(self.recorder.directions, self._job.config.production)]

    def get_derived_values(self) -> dict[str, float]:
        """Return, by metric name, the values that the current job's solver and decoders derived from the data."""
        assert self._job is not None
        return self.trainer.get_derived_values(self.recorder.directions, self._job.fitted)

    def model(self, config: Config, work: Workspace, plan: Plan | None = None) -> LDL:
        """With the config's decoders and scorer. Whatever an earlier call has fitted is used again.

        Consecutive calls with the same `config` and `work` objects are one job.
        """
        self.trainer.examples.work = work
        fitted, job = self.trainer.fit(config.parts, plan), self._job
        has_phased_production = self.phased_learning and "production" in self.trainer.maps  # phases score G in any job
        if fitted.mappings.production is not None or has_phased_production:
            self.recorder.directions = DIRECTIONS
        elif job is None or job.config is not config or job.work is not work:
            self.recorder.directions = ("comprehension",)
        self._job = _Job(config, work, fitted)
        return LDL.of(fitted).set_params(**vars(config.compute))
