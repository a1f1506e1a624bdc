"""The inputs of a run: words, their meanings if a file gives them, the split, and what the solver reads."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from ldl_exp.data.datasets import Dataset
from ldl_exp.data.lexicon import Lexicon
from ldl_exp.data.non_words import is_gap
from ldl_exp.data.phases import Schedule
from ldl_exp.data.readers.files import existing, read_lines
from ldl_exp.data.responses import Responses
from ldl_exp.data.sheet import Sheet
from ldl_exp.data.splits import Population
from ldl_exp.data.tables import typed_cells
from ldl_exp.data.word_matrix import rows_for
from ldl_exp.digests import digest_of
from ldl_exp.errors import InputError
from ldl_exp.experiment import limits
from ldl_exp.experiment.config import Config
from ldl_exp.experiment.recent import RecentCache
from ldl_exp.experiment.trial_list import TrialList, read_responses
from ldl_exp.model.cues import CueEncoder
from ldl_exp.model.cues.forms import Forms
from ldl_exp.model.estimator import LDL, load_model
from ldl_exp.model.meanings.vectors import finite_matrix
from ldl_exp.numerics.arrays import Bools, Floats
from ldl_exp.numerics.workspace import Workspace
from ldl_exp.persistence.folder import model_folder
from ldl_exp.text import find_column

_OF_SOURCE = ("dataset", "cues", "semantics", "split")  # how the names of its files' hashes begin


@dataclass(frozen=True)
class InMemory:
    """Inputs in memory, which stand in for the dataset's file, the semantics and the stimuli's file."""

    table: pd.DataFrame | None = None
    meanings: np.ndarray | pd.DataFrame | None = None
    stimuli: pd.DataFrame | None = None


def _solver_paths(config: Config) -> dict[str, Path]:
    events, start = config.solver.sources
    paths = {"solver.events": existing(events, "solver.events")} if events else {}
    return paths | ({"solver.warm_start": model_folder(start)} if start else {})


def _cue_paths(cues: CueEncoder) -> dict[str, Path]:
    return {key: existing(path, key, or_folder=not cues.takes_rows) for key, path in cues.inputs().items()}


def input_paths(config: Config, in_memory: InMemory) -> dict[str, Path]:
    """Every file or folder that the run reads, by the setting that names it."""
    paths = config.split.inputs()
    if config.split.tables():
        paths = {name: file for key, path in paths.items() for name, file in config.dataset.files(path, key).items()}
    elif in_memory.table is None:
        paths |= config.dataset.inputs()
    if in_memory.meanings is None:
        paths |= config.semantics.inputs()
    return paths | _cue_paths(config.cues) | _solver_paths(config) | config.stimuli.inputs() | config.phases.inputs()


def read_lexicon(config: Config, in_memory: InMemory) -> Lexicon:
    dataset = config.dataset
    if in_memory.table is not None:
        sheets = [Sheet.from_frame(in_memory.table)]
    else:
        sheets = [dataset.read(path) for path in config.split.tables()] or [dataset.sheet()]
    lexicon = dataset.lexicon(sheets)
    limits.check_rows(len(lexicon))
    return lexicon


@dataclass(frozen=True)
class Source:
    dataset: Dataset
    lexicon: Lexicon
    vectors: Floats | None
    without_vectors: pd.DataFrame  # the rows that were left out for that reason
    whole: Lexicon  # before any was

    @classmethod
    def load(cls, config: Config, in_memory: InMemory) -> Source:
        return cls.with_meanings(read_lexicon(config, in_memory), config, in_memory)

    @classmethod
    def with_meanings(cls, whole: Lexicon, config: Config, in_memory: InMemory) -> Source:
        vectors: Floats | None
        if in_memory.meanings is None:
            lexicon, vectors = config.semantics.read(whole)
        else:
            labels = whole.labels(None if in_memory.table is None else in_memory.table.index)
            lexicon, vectors = whole, labels.meanings(in_memory.meanings)
        return cls(config.dataset, lexicon, vectors, whole.sheet.cells.drop(index=lexicon.rows), whole)

    def keep(self, rows: Bools) -> Source:
        vectors = None if self.vectors is None else self.vectors[rows]
        return replace(self, lexicon=self.lexicon.keep(rows), vectors=vectors)

    def list_forms_without_vectors(self, cues: CueEncoder) -> list[str]:
        """Return the forms of the rows that were left out for lack of a vector, as `cues` reads them."""
        return self.without_vectors[self.lexicon.column(cues.form_column, "cues.column").name].tolist()

    def _rows_of_c(self, cues: CueEncoder) -> Floats:
        (path,) = _cue_paths(cues).values()
        (values, rows), kept = rows_for(self.whole, path), pd.Index(self.whole.rows).get_indexer(self.lexicon.rows)
        return finite_matrix(values[kept], path.name, rows[kept])

    def forms(self, cues: CueEncoder) -> Forms:
        texts = self.dataset.spellings(self.lexicon, cues.form_column, "cues.column")
        forms = cues.read(texts.tolist(), self.lexicon.sheet.place)
        forms = cues.with_given(
            forms, lambda name: self.lexicon.column(name, "cues.column"), lambda: self._rows_of_c(cues)
        )
        cues.check(forms)
        return forms

    def bases(self, config: Config, forms: Forms) -> pd.Series | None:
        """The citation forms, if a decoder is given any."""
        if (column := config.parts.base_column) is None:
            return None
        texts = self.lexicon.column(column, "the decoder's base")
        bases = config.cues.read_bases(texts.mask(is_gap(texts), ""), self.lexicon.sheet.place)
        if (bases == forms.spelled).all():
            raise InputError(
                f"The column {texts.name} holds the forms themselves. Name the citation forms as the base."
            )
        forms.check_written_alike(bases, f"the column {texts.name}")
        return bases

    def population(self, cues: CueEncoder) -> Population:
        return Population(self.lexicon, self.vectors, cues, self.forms(cues), self.forms)

    def typed_cells(self, config: Config) -> tuple[pd.DataFrame, list[str]]:
        """The input's columns, with numbers as numbers; and a note on each that had to stay text.

        Forms and features are always text.
        """
        lexicon, sheet = self.lexicon, self.lexicon.sheet
        named = filter(None, [config.cues.column, getattr(config.semantics, "key", None)])
        text = {
            lexicon.form_column,
            *lexicon.features.columns,
            *(c for n in named for c in find_column(sheet.cells, n)),
        }
        if config.dataset.frequency is None:
            return typed_cells(sheet, text)
        counts = sheet.column(config.dataset.frequency, "dataset.frequency")
        cells, notes = typed_cells(sheet, {*text, counts})
        return cells.assign(**{counts: lexicon.frequency}), notes

    @cached_property
    def digests(self) -> dict[str, str]:
        """Hashes of the table and the vectors as they were read, wherever they came from."""
        vectors = {} if self.vectors is None else {"semantics.sha256": digest_of(self.vectors.data)}
        return {"dataset.sha256": self.lexicon.sheet.digest, **vectors}


@dataclass(frozen=True)
class SolverInputs:
    events: list[str] | None  # forms, in the order in which they are to be learnt
    earlier: LDL | None  # the model to go on from

    @classmethod
    def load(cls, config: Config) -> SolverInputs:
        paths = _solver_paths(config)
        events, start = paths.get("solver.events"), paths.get("solver.warm_start")
        return cls(
            [text.strip() for _, text in read_lines(events)] if events else None, load_model(start) if start else None
        )


@dataclass(frozen=True)
class Corpus:
    source: Source
    population: Population
    folds: list[Bools]
    solver_inputs: SolverInputs
    file_digests: Mapping[str, str] = field(default_factory=dict)
    stimuli: TrialList | None = None
    responses: Responses | None = None

    @classmethod
    def load(
        cls,
        config: Config,
        in_memory: InMemory,
        work: Workspace,
        cache: RecentCache,
        file_digests: Mapping[str, str] = {},
    ) -> Corpus:
        """`file_digests` are those of the input files, so that `cache` supplies nothing from an older version."""
        with work.stage("load"):
            versions = [digest for key, digest in file_digests.items() if key.startswith(_OF_SOURCE)]
            key = (config.dataset, config.semantics, *config.split.tables(), *versions)
            source = cache.get("source", key, lambda: Source.load(config, in_memory))
            solver_inputs = SolverInputs.load(config)
        for column in config.general.group_by:
            source.lexicon.sheet.column(column, "group_by")
        with work.timed("cues"):
            population = cache.get("forms", (key, config.cues), lambda: source.population(config.cues))
        with work.timed("split"):
            try:
                folds = config.split.folds(population, config.split_rng())
            except InputError as error:
                raise InputError(" ".join([*population.forms.notes(), str(error)])) from None
        if config.general.save_model and len(folds) > 1:
            raise InputError(f"split={config.split.label} fits several models. To save one, use split=none.")
        if len(folds) > 1 and (needs_one := config.extras.keys() & {"stimuli", "phases"}):
            raise InputError(f"split={config.split.label} fits several models. For {min(needs_one)}, use split=none.")
        if len(folds) > 1 and config.solver.followed_measures:
            raise InputError(f"split={config.split.label} fits several models. For solver.measures, use split=none.")
        corpus = cls(source, population, folds, solver_inputs, file_digests)
        with work.stage("load"):
            corpus.schedule(config, folds[0])
            source.bases(config, corpus.forms)
            return corpus._with_trials_and_responses(config, in_memory)

    def _with_trials_and_responses(self, config: Config, in_memory: InMemory) -> Corpus:
        stimuli = responses = None
        if config.stimuli.path:
            sheet = config.stimuli.read(in_memory.stimuli, config.behaviour.column)
            stimuli = TrialList.of(config, sheet, self.forms, self.source.list_forms_without_vectors(config.cues))
        if config.behaviour.column:
            responses = read_responses(config, self.lexicon, self.forms, self.folds, stimuli)
        return replace(self, stimuli=stimuli, responses=responses)

    def schedule(self, config: Config, heldout: Bools) -> Schedule | None:
        if not config.phases.are_given:
            return None
        frequency = self.lexicon.frequency
        occurs = frequency > 0 if config.solver.needs_frequency and frequency is not None else True
        return Schedule.of(config.phases, self.lexicon, ~heldout & occurs)

    @property
    def lexicon(self) -> Lexicon:
        return self.source.lexicon

    @property
    def forms(self) -> Forms:
        return self.population.forms
