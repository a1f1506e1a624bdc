"""Which settings win a study. The user's own win every tie; among others, the middle of the plateau does."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from ldl_exp.experiment.config import as_text
from ldl_exp.experiment.protocols.validation import Score
from ldl_exp.tuning.space import Dimension, Point, get_relative_position

SCORE_TOLERANCE = 1e-12
_EDGE_WIDTH = 0.05  # as a fraction of a range


@dataclass(frozen=True)
class Trial:
    """`number` is None for the user's settings if they lie outside the search space."""

    number: int | None
    point: Point
    score: Score


@dataclass(frozen=True)
class Winner(Trial):
    """`sources` are the numbers of the trials whose settings it combines, and `number` is the best of those.

    `reverted` are the settings that were then set back to the user's values.
    """

    sources: tuple[int, ...] = ()
    reverted: tuple[str, ...] = ()


def _select_best[T: Trial](
    trials: Sequence[T], get_value: Callable[[T], float], dimensions: Mapping[str, Dimension], user_point: Point
) -> T:
    """Return the trial with the highest value. Ties are decided by the settings in `dimensions`, then by order."""
    maximum = max(map(get_value, trials))
    tied = [trial for trial in trials if get_value(trial) >= maximum - SCORE_TOLERANCE]
    for trial in tied:
        if all(trial.point[key] == user_point[key] for key in dimensions):
            return trial
    distances = [0.0] * len(tied)
    for key, dimension in dimensions.items():
        positions = [get_relative_position(trial.point[key], dimension) or 0.0 for trial in tied]
        middle = (min(positions) + max(positions)) / 2
        distances = [sum_ + (position - middle) ** 2 for sum_, position in zip(distances, positions, strict=True)]
    return min(zip(distances, tied, strict=True), key=lambda pair: round(pair[0], 9))[1]


def _combine_algorithms(
    trials: Sequence[Trial], by_task: Mapping[str, Mapping[str, Dimension]], user_point: Point
) -> Winner:
    """Return each algorithm's best settings, from `trials` that agree in all settings that algorithms share."""
    best = {
        task: _select_best(trials, lambda trial: trial.score.accuracies[task], dimensions, user_point)  # noqa: B023
        for task, dimensions in by_task.items()
    }
    point = trials[0].point | {key: best[task].point[key] for task in best for key in by_task[task]}
    score = replace(
        trials[0].score,
        accuracies=trials[0].score.accuracies | {task: trial.score.accuracies[task] for task, trial in best.items()},
        paths=trials[0].score.paths | {task: trial.score.paths[task] for task, trial in best.items()},
    )
    sources = [trial for trial in trials if trial.point == point][:1] or list(best.values())
    numbers = tuple(sorted({trial.number for trial in sources if trial.number is not None}))
    return Winner(max(sources, key=lambda trial: trial.score.value).number, point, score, numbers)


def select_winner(trials: Sequence[Trial], dimensions: Mapping[str, Dimension], user_point: Point) -> Winner:
    """Return the best settings among `trials`, where `user_point` holds the untuned value of each of `dimensions`.

    Production algorithms do not affect one another, so each gets its own best settings, from whichever trial.
    """
    by_task = {
        task: {key: dimension for key, dimension in dimensions.items() if key.startswith(f"production.{task}.")}
        for task in (trials[0].score.accuracies if trials[0].score.merit is None else ())
    }
    shared = {key: value for key, value in dimensions.items() if not any(key in keys for keys in by_task.values())}
    groups: dict[tuple[str, ...], list[Trial]] = {}
    for trial in trials:
        groups.setdefault(tuple(repr(trial.point[key]) for key in shared), []).append(trial)
    combined = [_combine_algorithms(group, by_task, user_point) for group in groups.values()]
    return _select_best(combined, lambda winner: winner.score.value, shared, user_point)


def describe_edges(point: Point, dimensions: Mapping[str, Dimension]) -> list[str]:
    """Return a note for each setting of `point` that lies at an end of its range."""
    notes = []
    for key, value in point.items():
        dimension = dimensions[key]
        position = get_relative_position(value, dimension)
        is_pair = isinstance(dimension, tuple) and len(dimension) <= 2
        if position is not None and not is_pair and min(position, 1 - position) <= _EDGE_WIDTH:
            setting, side = (
                f"{key.removeprefix('production.')}={as_text(value)}",
                "lower" if position < 0.5 else "upper",
            )
            notes.append(
                f"{setting} lies at the {side} edge of its range, so a better value may lie beyond. "
                "Widen the range in tuning.space."
            )
    return notes
