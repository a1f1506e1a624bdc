"""How well the measures fit people's responses, for each population of items separately."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ldl_exp.data.responses import HELD_OUT, Behaviour, Population, Responses
from ldl_exp.model.measures import ALL_NAMES, OF_PREDICTED_CUES, TARGET_VARIANTS, drop_duplicate_variants, measure_names
from ldl_exp.numerics.arrays import Floats
from ldl_exp.numerics.regression import correlation, cross_predict, predict, r_squared

BEHAVIOUR = "behaviour"  # the prefix of all these metrics
FROM_STIMULI = f"{BEHAVIOUR}/from_stimuli"  # 1 if the responses are to stimuli, 0 if to the lexicon's words
REGRESSIONS = ("r2", "r2_baseline", "r2_combined")
# With fewer, a population beside the primary one gets correlations only: its R² would show nothing but overfitting.
_MIN_ITEMS_PER_PREDICTOR = 2
_METRIC_PATTERN = re.compile(rf"{BEHAVIOUR}/(?:({'|'.join(Population)})/)?(heldout/)?(.+)")


@dataclass(frozen=True)
class BehaviourMetric:
    """The components of a name such as behaviour/nonwords/heldout/r/NNC.

    With `population` None, the metric covers the run's primary population: see `get_primary_population`.
    """

    population: Population | None
    is_heldout: bool
    statistic: str

    @classmethod
    def parse(cls, metric: str) -> BehaviourMetric | None:
        """Return the components of `metric`, or None if it is no metric of behaviour."""
        match = _METRIC_PATTERN.fullmatch(metric)
        return match and cls(Population(match[1]) if match[1] else None, bool(match[2]), match[3])

    def __str__(self) -> str:
        return "/".join(filter(None, [BEHAVIOUR, self.population, "heldout" * self.is_heldout, self.statistic]))

    @property
    def measure(self) -> str | None:
        """The measure, if the metric is a correlation."""
        return self.statistic.removeprefix("r/") if self.statistic.startswith("r/") else None

    @property
    def is_fit(self) -> bool:
        """Whether it is an r or an R², rather than a count."""
        return self.measure is not None or self.statistic in REGRESSIONS

    def count_responses(self, metrics: Mapping[str, float]) -> int:
        """Return the number of responses that this metric covers in a run's `metrics`."""
        total, with_measure = (
            str(BehaviourMetric(self.population, self.is_heldout, name))
            for name in ("responses", f"responses_with/{self.measure}")
        )
        return int(metrics.get(with_measure, metrics[total]))


def is_fit_metric(metric: str) -> bool:
    """Return whether `metric` is an r or an R² of responses."""
    return bool((parsed := BehaviourMetric.parse(metric)) and parsed.is_fit)


def get_primary_population(metrics: Mapping[str, float]) -> Population | None:
    """Return the population that behaviour/r2 covers in a run's `metrics`; None if its release pooled them all."""
    if f"{BEHAVIOUR}/{Population.WORDS}/responses" in metrics:
        return Population.WORDS
    return next((population for population in Population if f"{BEHAVIOUR}/{population}/r2" in metrics), None)


def select_predictors(configured: Iterable[str], measured: Collection[str]) -> list[str]:
    """Return the regression's predictors: the `configured` measures, or else all `measured` ones.

    By default, a measure that is available from both ŝG and sG enters once, from ŝG.
    """
    if names := measure_names(configured, "behaviour.measures"):
        return [name for name in names if name in measured]
    return list(drop_duplicate_variants([name for name in ALL_NAMES if name in measured]))


def describe_cue_source(measures: Collection[str], from_stimuli: bool) -> str:
    """Return how ĉ was computed for these `measures`, such as "ĉ = sG", or "" if none of them depends on ĉ."""
    sources = {"ŝG" if from_stimuli else "sG" for name in measures if name in OF_PREDICTED_CUES}
    sources |= {"sG" for name in measures if name in TARGET_VARIANTS}
    return f"ĉ = {' and '.join(sorted(sources))}" if sources else ""


def _score_population(
    responses: Responses, measures: pd.DataFrame, predictors: list[str], min_items: int
) -> dict[str, float]:
    """Return one population's metrics, without their prefix. `measures` has a row for each of the `responses`.

    With fewer than `min_items` cross-validated items, there is no R².
    """
    values, is_fitted = measures[predictors].to_numpy(), responses.folds != HELD_OUT
    metrics: dict[str, float] = {}
    designs = dict(zip(REGRESSIONS, (values, responses.baseline, np.hstack([responses.baseline, values])), strict=True))
    fitted = responses.take(is_fitted)
    can_fit = fitted.supports_regression() and fitted.count_items() >= min_items
    for prefix, rows in (("", is_fitted), ("heldout/", ~is_fitted)):
        if prefix and not rows.any():
            continue
        scored = responses.take(rows)
        metrics |= {f"{prefix}responses": len(scored.values), f"{prefix}items": scored.count_items()}
        for name, column in measures[rows].items():
            if np.isfinite(r := correlation(column.to_numpy(), scored.values)):
                metrics[f"{prefix}r/{name}"] = r
                if (count := int(np.isfinite(column).sum())) < len(column):
                    metrics[f"{prefix}responses_with/{name}"] = count
        for name, design in designs.items() if can_fit and scored.supports_regression() else ():
            training = design[is_fitted], responses.values[is_fitted]
            predicted = predict(*training, design[rows]) if prefix else cross_predict(*training, scored.folds)
            metrics[prefix + name] = r_squared(scored.values, predicted)
    return metrics


@dataclass(frozen=True)
class PopulationFit:
    """`measures` and `responses` are those of the cross-validated rows. The keys of `metrics` have no prefix."""

    measures: pd.DataFrame
    responses: Floats
    metrics: dict[str, float]

    @property
    def correlations(self) -> pd.Series:
        """Pearson's r by measure, the strongest first."""
        by_measure = {name: self.metrics.get(f"r/{name}") for name in self.measures}
        return pd.Series(by_measure, dtype=float).dropna().sort_values(key=abs, ascending=False, kind="stable")


@dataclass(frozen=True)
class BehaviourFit:
    """The fit to the responses in `column`, for each population that has any. `primary` is the first with an R²."""

    column: str
    from_stimuli: bool
    predictors: list[str]
    populations: dict[Population, PopulationFit]
    primary: Population

    @classmethod
    def from_responses(cls, settings: Behaviour, responses: Responses, measured: pd.DataFrame) -> BehaviourFit:
        """Fit each population. `measured` has a row for each of the `responses`, and the measures among its columns."""
        primary = responses.find_primary_population()
        names = [
            name for name in measure_names(settings.measures, "behaviour.measures") or ALL_NAMES if name in measured
        ]
        predictors, fits = select_predictors(settings.measures, names), {}
        for population in Population:
            if (rows := responses.select_answered(population)).any():
                answered, measures = responses.take(rows), measured.loc[rows, names].astype(float)
                min_items = 0 if population == primary else _MIN_ITEMS_PER_PREDICTOR * len(predictors)
                metrics = _score_population(answered, measures, predictors, min_items)
                metrics["missing"] = int(responses.is_missing[responses.populations == population].sum())
                is_fitted = answered.folds != HELD_OUT
                fits[population] = PopulationFit(measures[is_fitted], answered.values[is_fitted], metrics)
        return cls(responses.column, responses.of_stimuli, predictors, fits, primary)

    @property
    def metrics(self) -> dict[str, float]:
        """The primary population's metrics under behaviour/, and the others' under behaviour/POPULATION/.

        Nonwords and unlearnt words have the longer names even if they are primary.
        """
        metrics = {f"{BEHAVIOUR}/{name}": value for name, value in self.populations[self.primary].metrics.items()}
        for population, fit in self.populations.items():
            if population != Population.WORDS:
                metrics |= {f"{BEHAVIOUR}/{population}/{name}": value for name, value in fit.metrics.items()}
            elif population == self.primary:
                metrics[f"{BEHAVIOUR}/{population}/responses"] = fit.metrics["responses"]
        return metrics | {FROM_STIMULI: int(self.from_stimuli)}
