"""Learn in phases, and follow each group's comprehension, production and intrusions along the way."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ldl_exp.data.phases import Schedule
from ldl_exp.experiment.config import Config
from ldl_exp.experiment.curves import Curves
from ldl_exp.experiment.folds import Fold
from ldl_exp.experiment.metrics import metric_names
from ldl_exp.experiment.phased_learning import PhaseModel
from ldl_exp.model.estimator import LDL
from ldl_exp.model.maps.examples import DIRECTIONS
from ldl_exp.model.training import Plan
from ldl_exp.numerics.arrays import Bools, Ints, evenly_spaced
from ldl_exp.numerics.workspace import Workspace


class _PhaseScorer:
    """Scores the model of one phase. Only the words of the phases so far compete, are scored, and shape decoders."""

    def __init__(self, config: Config, model: PhaseModel, schedule: Schedule, word_ids: Ints) -> None:
        self._word_ids = word_ids[model.mask]
        self.model, self._config, self._trainer, vocabulary = model, config, model.trainer, model.trainer.vocabulary
        self._names, self._groups = schedule.group_names, schedule.groups[model.mask]
        by_group = (
            vocabulary.training[self._groups[vocabulary.training] == group] for group in range(len(self._names))
        )
        self._scored = np.sort(np.concatenate([evenly_spaced(words, config.phases.words) for words in by_group]))

    def _intruders(self, task: str, words: pd.DataFrame, own: Ints) -> Bools:
        """Words x groups: whether the word was mistaken for one of that other group."""
        vocabulary, groups = self._trainer.vocabulary, np.arange(len(self._names))
        if task == "comprehension":
            taken_for = pd.Index(vocabulary.rows).get_indexer(
                words["comprehension_predicted_row"].fillna(-1).astype(int)
            )
            belongs = np.append(self._groups, -1)[taken_for, None] == groups
        else:
            forms, produced = vocabulary.forms.plain, words[f"{task}_predicted"]
            belongs = np.column_stack([produced.isin(forms[self._groups == group]) for group in groups])
        return belongs & ~(belongs[np.arange(len(own)), own] | words[f"{task}_correct"].to_numpy())[:, None]

    def score_groups(self) -> Iterator[dict[str, object]]:
        """Yield a row for each group and task, under the current weights."""
        trainer = replace(self._trainer)  # without the cached products of earlier weights
        fitted, own = trainer.fit(self._config.parts, Plan(len(self._scored))), self._groups[self._scored]
        words = LDL.of(fitted).evaluate(self._scored, top_k=1, work=trainer.examples.work).words
        intruders = {task: self._intruders(task, words, own) for task in self._config.tasks}
        for group in pd.unique(own):
            for task, by_group in intruders.items():
                rows = own == group
                yield {
                    "group": self._names[group],
                    "task": task,
                    "words": len(np.unique(self._word_ids[self._scored][rows])),
                    "accuracy": words[f"{task}_correct"][rows].mean(),
                    "intrusions": by_group[rows].any(axis=1).mean(),
                    **{f"intrusions_from_{name}": by_group[rows, i].mean() for i, name in enumerate(self._names)},
                }


def _learn_and_score(
    config: Config, fold: Fold, schedule: Schedule, word_ids: Ints, work: Workspace
) -> Iterator[dict[str, object]]:
    """F and G learn in step, since production needs both as they stand. The trainer keeps them at the end."""
    trainer, learning, scorer = fold.trainer, fold.phased_learning, None
    assert learning is not None
    trainer.examples.work = work
    unfitted = [direction for direction in DIRECTIONS if direction not in trainer.maps]
    with work.stage("fit") as advance:
        for model, events in learning.learn_phases(trainer.examples, DIRECTIONS, advance):
            for direction in unfitted:
                replace(fold.recorder, trainer=model.trainer)(
                    direction, events, model.trainer.maps[direction], {}, work
                )
            with work.timed("curves"):
                if scorer is None or scorer.model is not model:
                    scorer = _PhaseScorer(config, model, schedule, word_ids)
                phase = schedule.names[model.index]
                yield from ({"phase": phase, "events": events, **row} for row in scorer.score_groups())
        for direction in unfitted:
            trainer.maps[direction] = learning.complete_map(model, trainer.examples, direction)


@dataclass(frozen=True)
class PhaseCurves:
    """`table` is what phases.csv holds, and `metrics` are the last points of the `curves`."""

    table: pd.DataFrame
    curves: Curves
    metrics: dict[str, float]


def run(config: Config, fold: Fold, word_ids: Ints, work: Workspace) -> PhaseCurves:
    """`word_ids` has a number for each row of the lexicon, which the rows of one word share."""
    assert fold.schedule is not None
    table = pd.DataFrame(list(_learn_and_score(config, fold, fold.schedule, word_ids, work)))
    names = dict(zip(fold.schedule.group_names, metric_names(fold.schedule.group_names), strict=True))
    series, metrics = {}, {}
    for (group, task), own in table.groupby(["group", "task"], sort=False):
        columns = {"accuracy": task, "intrusions": f"{task}_intrusions"}
        if len(names) > 2:
            columns |= {f"intrusions_from_{g}": f"{task}_intrusions_from_{names[g]}" for g in names if g != group}
        for column, name in columns.items():
            series[f"phases/{names[group]}/{name}"] = list(
                zip(own["events"].tolist(), own[column].tolist(), strict=True)
            )
        metrics[f"phases/{names[group]}/words"] = int(own["words"].iloc[-1])
    last = {name: points[-1][1] for name, points in series.items()}
    return PhaseCurves(table, {f"curve/{name}": points for name, points in series.items()}, metrics | last)
