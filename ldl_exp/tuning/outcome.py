"""A study's result: its winner beside the untuned settings, as tables and files."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from itertools import product
from pathlib import Path

import pandas as pd

from ldl_exp.data.responses import Population
from ldl_exp.errors import listing
from ldl_exp.experiment.behaviour import BehaviourMetric, get_primary_population
from ldl_exp.experiment.metrics import PARTS, select_derived_values, subsets_that_differ, words_behind
from ldl_exp.report.csv import write_csv
from ldl_exp.report.summaries import format_number, percent, subset_name
from ldl_exp.tuning.ranking import Trial, Winner
from ldl_exp.tuning.space import Point, Space
lazy from ldl_exp.tuning.plot import plot

VALIDATION_WORDS = "validation/words"
ACCURACY_CAPTION = "Accuracy in percent, with Wilson's 95% intervals over words"
_MIN_REPORTED_LOSS = 0.005  # in an accuracy or an R²

Metrics = Mapping[str, float]


def describe_losses(default: Metrics, winner: Metrics, tasks: list[str]) -> list[str]:
    """Return a note that lists each accuracy and R² in which the `winner` run falls below the `default` run."""
    accuracies = [f"{part}/{task}" for part in PARTS for task in tasks]
    populations = (None, *(population for population in Population if population != get_primary_population(winner)))
    fits = [str(BehaviourMetric(population, held, "r2")) for population in populations for held in (False, True)]
    losses = [
        f"{key} from {default[key]:{style}} to {winner[key]:{style}}"
        for keys, style in ((accuracies, ".1%"), (fits, ".3f"))
        for key in keys
        if key in default and key in winner and default[key] - winner[key] >= _MIN_REPORTED_LOSS
    ]
    return [f"The winner lowers {', '.join(losses)}."] if losses else []


@dataclass(frozen=True)
class Outcome:
    """The result of a study.

    Attributes
    ----------
    trial, sources
        The winning trial's number, and those of all trials whose settings the winner combines. `trial` is None if the
        user's settings win from outside the search space.
    settings, is_improvement
        The winner's value of each searched setting, and whether it beats the user's settings.
    command
        It runs the winner again. It is empty if data or values came from Python.
    metrics
        Those of the runs "default" and "winner", each with its validation scores.
    metric, cue_source
        What was optimised, if that is no accuracy on the validation words; and how its measures computed ĉ.
    tasks
        Comprehension and the production algorithms.
    """

    trial: int | None
    settings: Point
    command: str
    metrics: dict[str, dict[str, float]]
    notes: list[str]
    folder: str
    metric: str | None = None
    is_improvement: bool = True
    sources: list[int] = field(default_factory=list)
    tasks: list[str] = field(default_factory=list)
    cue_source: str = ""

    @property
    def verdict(self) -> str:
        """A clause that says what won."""
        if not self.is_improvement:
            return "nothing beat your settings, so your configuration wins"
        if len(self.sources) > 1:
            return f"the combination of trials {listing(self.sources)} wins"
        return f"trial {self.trial} wins"

    @property
    def caption(self) -> str:
        if not self.metric:
            return ACCURACY_CAPTION
        of_responses = BehaviourMetric.parse(self.metric)
        primary = get_primary_population(self.metrics["winner"])
        population = (of_responses.population or primary) if of_responses else None
        qualifiers = "; ".join(filter(None, [population.label if population else "", self.cue_source]))
        return f"The study's {self.metric}" + (f" ({qualifiers})" if qualifiers else "")

    def _format_derived_values(self, run_name: str) -> dict[str, str]:
        """Return the run's values that were derived from the data, where the other run's differ."""
        derived = {name: select_derived_values(metrics, self.tasks) for name, metrics in self.metrics.items()}
        differing = (key for key in derived[run_name] if len({values.get(key) for values in derived.values()}) > 1)
        return {key: format_number(derived[run_name][key]) for key in differing}

    def _list_final_metrics(self, metric: str) -> dict[str, str]:
        """Return, by column header, the final runs' metrics that stand in the table of the optimised `metric`."""
        if (optimised := BehaviourMetric.parse(metric)) is None:
            return {metric: metric if metric in self.metrics["winner"] else f"heldout/{metric}"}
        shown = [optimised, *([replace(optimised, statistic="r2_baseline")] if optimised.measure is None else [])]
        primary = get_primary_population(self.metrics["winner"])
        for population in (population for population in Population if population != (optimised.population or primary)):
            shown.append(replace(optimised, population=None if population == primary else population))
        keys = {str(own): str(replace(own, is_heldout=True)) for own in shown}
        # A population without held-out responses took no part in the trials, so all its responses are unseen.
        return {name: key if key in self.metrics["winner"] else name for name, key in keys.items()}

    def build_metric_table(self) -> pd.DataFrame:
        """Return the optimised metric of both runs: in validation, and then in the final run."""
        metric, rows = str(self.metric), []
        is_behavioural, final = BehaviourMetric.parse(metric) is not None, self._list_final_metrics(metric)
        parts = {"validation": {metric: f"validation/{metric}"}, "heldout" if is_behavioural else "whole run": final}
        for (part, keys), (name, metrics) in product(parts.items(), self.metrics.items()):
            if keys[metric] in metrics:
                count = metrics[VALIDATION_WORDS] if part == "validation" else words_behind(keys[metric], metrics)
                figures = {
                    header: _format_figure(key, metrics, count) for header, key in keys.items() if key in metrics
                }
                counts = {"responses" if is_behavioural else "words": f"{count:,}"}
                rows.append({"part": part, "settings": name, **counts, **figures})
        return pd.DataFrame(rows).fillna("")

    def build_accuracy_table(self) -> pd.DataFrame:
        """Return every task's accuracy in both final runs, after the validation accuracies if those were optimised."""
        winner, rows = self.metrics["winner"], []
        scored = [key.removeprefix("validation/") for key in winner if key.startswith("validation/")]
        tasks = list(dict.fromkeys([*self.tasks, *(() if self.metric else scored)]))
        lines = {part: (part, "") for part in (*(() if self.metric else ["validation"]), *PARTS)}
        lines |= {
            f"{part}, {subset_name(subset)}": (part, f"_{subset}") for part, subset in subsets_that_differ(winner)
        }
        for (line, (part, suffix)), (name, metrics) in product(lines.items(), self.metrics.items()):
            keys = {task: key for task in tasks if task != "words" and (key := f"{part}/{task}{suffix}") in metrics}
            if keys:
                first_key = next(iter(keys.values()))
                count = metrics[VALIDATION_WORDS] if part == "validation" else words_behind(first_key, metrics)
                figures = {task: _format_accuracy(key, metrics) for task, key in keys.items()}
                derived = {} if part == "validation" else self._format_derived_values(name)
                rows.append({"part": line, "settings": name, "words": f"{count:,}", **figures, **derived})
        table = pd.DataFrame(rows).fillna("")
        return table[list(dict.fromkeys(["part", "settings", "words", *(t for t in tasks if t in table), *table]))]

    def table(self) -> pd.DataFrame:
        """Return the optimised figures of both runs, with every accuracy of the final runs."""
        if not self.metric:
            return self.build_accuracy_table()
        table, keys = self.build_metric_table(), [f"{part}/{task}" for part in PARTS for task in self.tasks]
        for key in (key for key in keys if key in self.metrics["winner"] and key not in table):
            figures = table["settings"].map({name: _format_accuracy(key, own) for name, own in self.metrics.items()})
            table[key] = figures.mask(table["part"] == "validation", "")
        return table

    def write(self, trials: list[Trial], winner: Winner, space: Space, directory: Path) -> None:
        """Write outcome.json, trials.csv and the plots of the `trials` in `directory`."""
        text = json.dumps(asdict(self), indent=1, ensure_ascii=False)
        (directory / "outcome.json").write_text(text, encoding="utf-8")
        rows = [
            {"trial": t.number, **t.point, "score": t.score.value, **t.score.accuracies, "paths": t.score.cost}
            for t in trials
        ]
        listed = {key: "str" for key, dimension in space.dimensions.items() if isinstance(dimension, tuple)}
        write_csv(pd.DataFrame(rows).astype(listed), directory / "trials.csv")
        label = self.metric and self.caption.removeprefix("The study's ")
        plot(trials, winner, space.dimensions, label, directory / "parameters")


def _format_figure(key: str, metrics: Metrics, row_count: float) -> str:
    """Return the metric `key`, with its number of responses if that is not the `row_count` of its table row."""
    count = words_behind(key, metrics) if BehaviourMetric.parse(key) else row_count
    return f"{metrics[key]:.4g}" + (f" ({count:,})" if count != row_count else "")


def _format_accuracy(key: str, metrics: Metrics) -> str:
    return percent(metrics[key], metrics.get(f"{key}_low"), metrics.get(f"{key}_high"))
