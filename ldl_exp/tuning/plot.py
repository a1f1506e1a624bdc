"""The trials' scores against each tuned setting."""

from itertools import cycle
from pathlib import Path

from matplotlib.ticker import FormatStrFormatter, LogLocator, NullFormatter

from ldl_exp.experiment.config import as_text
from ldl_exp.report.figures import COLOURS, figure
from ldl_exp.tuning.ranking import Trial
from ldl_exp.tuning.space import Dimension, Range


def plot(trials: list[Trial], winner: Trial, dimensions: dict[str, Dimension], metric: str | None, stem: Path) -> None:
    """A setting of one algorithm shows that algorithm's accuracy only. `metric` names scores that are no accuracies."""
    scale, label = (1, f"validation {metric}".replace(" (", "\n(")) if metric else (100, "validation accuracy, %")
    columns, tasks = min(3, len(dimensions)), list(winner.score.accuracies)
    rows = -(-len(dimensions) // columns)
    with figure(stem, 3.8 * columns, 3 * rows) as drawing:
        for number, (key, dimension) in enumerate(dimensions.items(), 1):
            axis = drawing.add_subplot(rows, columns, number)
            shown = [task for task in tasks if key.startswith(f"production.{task}.")] or tasks
            places = [
                t.point[key] if isinstance(dimension, Range) else as_text(t.point[key]) for t in [*trials, winner]
            ]
            for task, colour in zip(tasks, cycle(COLOURS)):
                if task in shown:
                    accuracies = [scale * trial.score.accuracies[task] for trial in trials]
                    axis.scatter(places[:-1], accuracies, s=14, color=colour, alpha=0.6, linewidths=0, label=task)
            if places[-1] is not None:  # None is a default that is derived from the data
                best = [scale * winner.score.accuracies[task] for task in shown]
                axis.scatter(places[-1:] * len(best), best, s=70, facecolors="none", edgecolors="black", label="winner")
            if isinstance(dimension, Range) and dimension.log:
                axis.set_xscale("log")
                axis.xaxis.set(major_formatter=FormatStrFormatter("%g"), minor_formatter=NullFormatter())
                if dimension.high < 100 * dimension.low:
                    axis.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
            axis.set(xlabel=key.removeprefix("production."), ylabel=label)
            axis.legend(frameon=False)
