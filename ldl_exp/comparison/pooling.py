"""Which runs are averaged, and which averages share a row."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ldl_exp.comparison.definitions import LEGACY, describe_metric, is_legacy
from ldl_exp.comparison.traits import Traits, is_mean_of_folds, traits_of
from ldl_exp.experiment.behaviour import BehaviourMetric, get_primary_population, is_fit_metric
from ldl_exp.experiment.intervals import estimate_mean
from ldl_exp.experiment.metrics import PARTS, find_subset, is_share, words_behind
from ldl_exp.report.summaries import subset_name
from ldl_exp.tracking.record import Record


@dataclass(frozen=True)
class Cell:
    """One metric of runs that differ in their seed alone, one run for each seed.

    `beside_repeats` says whether a run elsewhere in the table counts a repeated word once in its intervals.
    """

    metric: str
    runs: list[Record]
    beside_repeats: bool = False

    @cached_property
    def definition(self) -> str:
        """What distinguishes the metric from other uses of its name, or ""."""
        run = self.runs[0]
        if self.beside_repeats and is_legacy(run.metrics) and self.interval == "words":
            return f"{LEGACY}: interval over rows"
        return describe_metric(self.metric, run)

    @cached_property
    def _part_and_task(self) -> tuple[str, str]:
        part, _, task = self.metric.partition("/")
        if of_responses := BehaviourMetric.parse(self.metric):
            population = of_responses.population or get_primary_population(self.runs[0].metrics)
            items = f" to {population.label}" if population else ""
            return f"{'held-out ' * of_responses.is_heldout}responses{items}", of_responses.statistic
        if part == "phases":
            return "group " + task.split("/")[0], task.split("/")[1]
        if subset := find_subset(self.metric):
            return f"{part}, {subset_name(subset)}", task.removesuffix(f"_{subset}")
        return (part, task) if part in PARTS else ("", self.metric)

    @property
    def part(self) -> str:
        """The label of its population, such as "heldout, new forms". A metric of the whole run has none."""
        return self._part_and_task[0]

    @property
    def column(self) -> str:
        """The header of its column, such as "learn" or "r2 (ĉ = sG)"."""
        return self._part_and_task[1] + (f" ({self.definition})" if self.definition else "")

    @cached_property
    def estimate(self) -> tuple[float, float, float]:
        """The mean and the ends of its 95% interval, which are NaN if there is none."""
        metric, first = self.metric, self.runs[0].metrics
        if len(self.runs) > 1:
            is_fit = is_fit_metric(metric)
            least = (-1.0 if "/r/" in metric else -np.inf) if is_fit else 0.0
            most = 1.0 if is_fit or is_share(metric) else np.inf
            return estimate_mean([run.metrics[metric] for run in self.runs], least, most)
        return first[metric], first.get(f"{metric}_low", np.nan), first.get(f"{metric}_high", np.nan)

    @property
    def seeds(self) -> list[int]:
        return sorted(int(run.params["seed"]) for run in self.runs)

    @property
    def words(self) -> list[int]:
        return [words_behind(self.metric, run.metrics) for run in self.runs]

    @property
    def interval(self) -> str:
        """What the interval is taken over: "seeds", "words", such as "10 folds", or nothing."""
        run = self.runs[0]
        if not self.estimate[1] < self.estimate[2] - 1e-12:
            return ""
        if len(self.runs) > 1:
            return "seeds"
        whole = self.words[0] == run.metrics.get("heldout/words")
        return f"{run.params['split.k']} folds" if is_mean_of_folds(run) and whole else "words"


@dataclass(frozen=True)
class Cohort:
    """Runs that differ in their seed alone, oldest first."""

    traits: Traits
    runs: list[Record]

    @cached_property
    def seeds(self) -> set[str]:
        return {run.params["seed"] for run in self.runs}

    @cached_property
    def algorithms(self) -> set[str]:
        return set(self.runs[0].algorithms)

    def cell(self, metric: str) -> Cell | None:
        """A seed that was run twice counts once, by its later run."""
        by_seed = {run.params["seed"]: run for run in self.runs if metric in run.metrics}
        return Cell(metric, list(by_seed.values())) if by_seed else None


@dataclass(frozen=True)
class Row:
    """Cohorts that differ only in which algorithms they ran. Each cell comes from the first that has it."""

    cohorts: list[Cohort]

    @property
    def traits(self) -> Traits:
        merged = {key: value for cohort in self.cohorts for key, value in cohort.traits.items()}
        return merged | {"production": " + ".join(cohort.traits["production"] for cohort in self.cohorts)}

    def cell(self, metric: str) -> Cell | None:
        return next(filter(None, (cohort.cell(metric) for cohort in self.cohorts)), None)

    def takes(self, new: Cohort) -> bool:
        """Whether every figure of `new` either has a free cell here, or repeats a run that the row has."""
        own, first = self.traits, self.cohorts[0]
        return (
            new.seeds <= first.seeds
            and all(own[key] == value for key, value in new.traits.items() if key in own and key != "production")
            and all(new.seeds <= cohort.seeds for cohort in self.cohorts if new.algorithms & cohort.algorithms)
        )


def rows_of(runs: Sequence[Record], with_costs: bool) -> list[Row]:
    """`runs` are oldest first, and so are the rows.

    A cost, and a fit to responses, depend on all of a run's algorithms. So no rows are joined for those.
    """
    cohorts: dict[frozenset[tuple[str, str]], Cohort] = {}
    for run in runs:
        traits = traits_of(run, with_costs)
        cohorts.setdefault(frozenset(traits.items()), Cohort(traits, [])).runs.append(run)
    alike: dict[object, list[Row]] = {}
    for key, cohort in sorted(cohorts.items(), key=lambda item: -len(item[1].seeds)):
        is_whole = with_costs or "behaviour.column" in cohort.traits
        model = key if is_whole else frozenset(item for item in key if not item[0].startswith("production"))
        rows = alike.setdefault(model, [])
        if row := next((row for row in rows if row.takes(cohort)), None):
            row.cohorts.append(cohort)
        else:
            rows.append(Row([cohort]))
    found = [row for rows in alike.values() for row in rows]
    return sorted(found, key=lambda row: min(cohort.runs[0].started for cohort in row.cohorts))
