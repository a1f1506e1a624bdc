"""Tables and scatter plots of the fit to responses, with a column or a plot for each population."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from ldl_exp.data.responses import Population
from ldl_exp.experiment.behaviour import BehaviourFit, describe_cue_source
from ldl_exp.numerics.arrays import evenly_spaced
from ldl_exp.report.summaries import format_number

_MAX_POINTS, _BIN_COUNT, _MAX_PLOTS = 600, 10, 3
_ABSENT = "–"


def label_measure(name: str, from_stimuli: bool) -> str:
    """Return the measure's name and, if it depends on ĉ, how that was computed."""
    return f"{name} ({source})" if (source := describe_cue_source([name], from_stimuli)) else name


def build_regression_table(fit: BehaviourFit) -> pd.DataFrame:
    """Return each regression's R², with a column for each population's cross-validated and held-out responses."""
    source = describe_cue_source(fit.predictors, fit.from_stimuli)
    regressions = {
        "r2_baseline": "log frequency and length",
        "r2": f"the measures ({source})" if source else "the measures",
        "r2_combined": "both",
    }
    table = {"regression on": list(regressions.values())}
    for population, population_fit in fit.populations.items():
        metrics = population_fit.metrics
        for prefix, qualifier in (("", ""), ("heldout/", "held-out ")):
            if f"{prefix}r2" in metrics:
                header = f"{qualifier}{population.label} ({metrics[f'{prefix}responses']:,})"
                table[header] = [f"{metrics[prefix + name]:.3f}" for name in regressions]
    return pd.DataFrame(table)


def build_correlation_table(fit: BehaviourFit, count_per_population: int) -> pd.DataFrame:
    """Return each population's r for the measures that are among the strongest of any population."""
    regressed = (own for own in fit.populations.values() if "r2" in own.metrics)  # the others have too few items
    strongest = (name for own in regressed for name in own.correlations.index[:count_per_population])
    names = list(dict.fromkeys(strongest))
    table = {"measure": [label_measure(name, fit.from_stimuli) for name in names]}
    for population, population_fit in fit.populations.items():
        metrics, cells = population_fit.metrics, []
        for name in names:
            r, count = metrics.get(f"r/{name}"), metrics.get(f"responses_with/{name}")
            cells.append(_ABSENT if r is None else f"{r:+.3f}" + (f" ({count:,})" if count else ""))
        table[f"{population.label} ({metrics['responses']:,})"] = cells
    return pd.DataFrame(table)


def _build_scatter(values: np.ndarray, responses: np.ndarray) -> dict[str, Any]:
    """Return a sample of the points and each decile's mean, in axis fractions. The axes omit the outermost 1%."""
    points = np.column_stack([values, responses])[np.isfinite(values)]
    low, high = np.quantile(points, [0.005, 0.995], axis=0)
    low, high = np.where(low < high, low, points.min(axis=0)), np.where(low < high, high, points.max(axis=0))
    scaled = (points - low) / (high - low)
    deciles = np.searchsorted(np.quantile(scaled[:, 0], np.linspace(0, 1, _BIN_COUNT + 1)[1:-1]), scaled[:, 0])
    visible = scaled[((scaled >= 0) & (scaled <= 1)).all(axis=1)]
    return {
        "points": evenly_spaced(visible, _MAX_POINTS).tolist(),
        "means": pd.DataFrame(scaled).groupby(deciles).mean().clip(0, 1).to_numpy().tolist(),
        "x_ends": [format_number(low[0]), format_number(high[0])],
        "y_ends": [format_number(low[1]), format_number(high[1])],
    }


def build_plots(fit: BehaviourFit) -> Iterator[tuple[Population, pd.Series, dict[str, dict[str, Any]]]]:
    """Yield each population with its correlations, and scatter plots of its strongest measures, all by label."""
    for population, population_fit in fit.populations.items():
        correlations, measures = population_fit.correlations, population_fit.measures
        labels = {name: label_measure(name, fit.from_stimuli) for name in correlations.index}
        scatters = {
            labels[name]: _build_scatter(measures[name].to_numpy(), population_fit.responses)
            for name in correlations.index[:_MAX_PLOTS]
        }
        if labels:
            yield population, correlations.rename(labels), scatters
