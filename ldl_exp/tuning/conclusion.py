"""Choosing a study's final settings: the best trial's, less every change that gains nothing."""

import json
from collections.abc import Callable
from dataclasses import asdict, replace

from ldl_exp.errors import InputError
from ldl_exp.experiment.config import Config
from ldl_exp.experiment.protocols.validation import Score, Validation
from ldl_exp.tuning.ranking import SCORE_TOLERANCE, Trial, Winner, select_winner
from ldl_exp.tuning.space import Point, Space
from ldl_exp.tuning.study import Study


def _score_point(point: Point, study: Study, space: Space, get_validation: Callable[[], Validation]) -> Score:
    """Return the validation score of `point`, which is computed once and then stored in the `study`."""
    key = f"score {json.dumps(point, sort_keys=True)}"
    if not isinstance(stored := study.note(key), dict):
        stored = asdict(get_validation().score(Config.of(space.values(point))))
        study.set_note(key, stored)
    return Score(**stored)


def _list_unproven_changes(winner: Winner, space: Space) -> list[str]:
    """Return the winner's changed settings, unless the ranking has already shown each of them to gain."""
    changed = [key for key, value in space.applicable(winner.point).items() if value != space.user_point[key]]
    algorithms = {key.split(".")[1] for key in changed if key.startswith("production.")}
    is_one_per_algorithm = winner.score.merit is None and len(algorithms) == len(changed)
    return [] if len(changed) < 2 or is_one_per_algorithm else changed


def choose_settings(
    study: Study, trials: list[Trial], space: Space, get_validation: Callable[[], Validation]
) -> tuple[Trial, Winner]:
    """Return the user's settings and the winning ones, each with its validation score.

    Each setting that the best of `trials` changes is set back to the user's value, if that does not lower the score.
    `get_validation` is called only if a point has to be scored that no trial has.
    """

    def find_trial(point: Point) -> Trial:
        matching = next((trial for trial in trials if trial.point == point), None)
        return matching or Trial(None, point, _score_point(point, study, space, get_validation))

    baseline = find_trial(space.user_point)
    winner = select_winner([baseline, *trials], space.dimensions, space.user_point)
    for key in _list_unproven_changes(winner, space):
        try:
            reverted = find_trial(winner.point | {key: space.user_point[key]})
        except InputError:  # the user's value is impossible beside the winner's other settings
            continue
        if reverted.score.value >= winner.score.value - SCORE_TOLERANCE:
            winner = replace(winner, point=reverted.point, score=reverted.score, reverted=(*winner.reverted, key))
    return baseline, winner
