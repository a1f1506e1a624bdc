"""What a run has found."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from ldl_exp.data.lexicon import Lexicon
from ldl_exp.data.tables import beside_input
from ldl_exp.errors import InputError
from ldl_exp.experiment.behaviour import BehaviourFit
from ldl_exp.experiment.config import Config
from ldl_exp.experiment.corpus import Source
from ldl_exp.experiment.curves import Curves
from ldl_exp.experiment.folds import Fold
from ldl_exp.experiment.intervals import WORD_ROW, count_distinct_words, estimate_accuracy
from ldl_exp.experiment.metrics import parts_of
from ldl_exp.model.estimator import LDL


@dataclass(frozen=True, repr=False)
class Results:
    """`metrics`, `words`, `candidates`, `stimuli`, `phases` and `learning` are the run's files of those names."""

    config: Config
    source: Source
    cells: pd.DataFrame  # the input's columns
    scores: pd.DataFrame  # the word table without the input's columns, indexed by place in the lexicon
    candidates: pd.DataFrame
    supports: pd.DataFrame | None
    along_paths: pd.DataFrame | None
    metrics: dict[str, float]
    curves: Curves
    notes: list[str]
    saw_heldout: bool
    fold: Fold | None  # None if there were several
    stimuli: pd.DataFrame | None = None
    phases: pd.DataFrame | None = None
    behaviour: BehaviourFit | None = None
    learning: pd.DataFrame | None = None

    def __repr__(self) -> str:
        keys = [f"{part}/{task}" for part, _ in parts_of(self.scores) for task in self.config.tasks]
        keys += ["behaviour/r2", "behaviour/r2_baseline"] if self.behaviour else []
        return f"Results({', '.join(f'{key}={self.metrics[key]:.3f}' for key in keys)})"

    @property
    def lexicon(self) -> Lexicon:
        return self.source.lexicon

    @cached_property
    def words(self) -> pd.DataFrame:
        return beside_input(self.cells.iloc[self.scores.index], self.scores)

    @property
    def candidates_with_targets(self) -> pd.DataFrame:
        """What candidates.csv holds."""
        own = self.scores[["split", "target_form"]].set_axis(self.lexicon.rows[self.scores.index])
        return self.candidates[["row"]].join(own, on="row").join(self.candidates.drop(columns="row"))

    @cached_property
    def model(self) -> LDL:
        """The fitted model, completed with whatever the run itself did not need."""
        if self.fold is None:
            raise InputError(f"split={self.config.split.label} fits several models. For one, use split=none.")
        with self.config.compute.workspace() as work:
            return self.fold.model(self.config, work)

    def accuracy_by(self, *columns: str) -> pd.DataFrame:
        """Accuracy, with its 95% interval, for each value of each of these input columns."""
        rows = []
        for column in columns:
            values = self.lexicon.column(column, "group_by")
            for part, own in parts_of(self.scores):
                outcomes = own.filter([WORD_ROW, *(f"{task}_correct" for task in self.config.tasks)])
                for value, group in outcomes.groupby(values.array.take(own.index)):
                    count = count_distinct_words(group)
                    for task in self.config.tasks:
                        estimate = estimate_accuracy(group[f"{task}_correct"], group)
                        rows.append((values.name, value, part, task, count, *estimate))
        table = pd.DataFrame(rows, columns=["column", "value", "split", "task", "words", "accuracy", "low", "high"])
        numbers = pd.to_numeric(table["value"], errors="coerce")
        return table.assign(n=numbers).sort_values(["column", "n", "value"], ignore_index=True).drop(columns="n")
