"""The search space, and the config that a point in it stands for."""

import copy
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

from ldl_exp.conf_folder import CONF
from ldl_exp.config.classes import full_key
from ldl_exp.config.compose import Composer
from ldl_exp.config.keys import assign, has_key, lookup
from ldl_exp.config.overrides import key_of
from ldl_exp.config.yaml_files import read_yaml
from ldl_exp.errors import InputError
from ldl_exp.experiment.config import Config, as_text
from ldl_exp.experiment.objective import Objective
from ldl_exp.settings import Settings, check

Point = dict[str, Any]
_TUNABLE = (
    "cues",
    "semantics.",
    "solver",
    "scorer",
    "similarity",
    "production.",
    "stimuli.rate",
    "stimuli.production_rate",
    "semantic_density_n",
)


@dataclass(frozen=True)
class Range(Settings):
    low: int | float
    high: int | float
    log: bool

    @property
    def whole(self) -> bool:
        return isinstance(self.low, int) and isinstance(self.high, int)


Dimension = Range | tuple[Any, ...]


def _dimension(key: str, given: Any, current: Any) -> Dimension:
    if not key.startswith(_TUNABLE):
        raise InputError(
            f"{key} cannot be tuned: all trials must face the same words and tasks. Tune cues, solver, the "
            "stimuli's rates and the settings of semantics and production, and compare the rest in a sweep."
        )
    if isinstance(given, list) and given and not any(isinstance(choice, dict) for choice in given):
        return tuple(given)
    if not isinstance(given, dict):
        raise InputError(f"In the search space, give {key} a list of choices or a range such as {{low: 1, high: 9}}.")
    span = check(Range, {"log": False, **given}, key)
    if span.low > span.high or (span.log and span.low <= 0):
        raise InputError(f"In the search space, {key} needs low <= high, and low > 0 if log is true.")
    return replace(span, low=float(span.low)) if isinstance(current, float) else span


def _read(path: str | Path) -> dict[str, Any]:
    entries: dict[str, Any] = {}
    for key, dimension in read_yaml(path, "tuning.space").items():
        if (name := full_key(str(key))) in entries:
            raise InputError(f"The search space has {name} twice, once without its prefix. Remove one.")
        entries[name] = dimension
    return entries


def _default_entries(config: Config, values: dict[str, Any]) -> dict[str, Any]:
    """The settings of the algorithms that the metric is about or, if it is about none, those of the maps."""
    objective = Objective.of(config)
    decoders = objective.decoders(config) if objective else config.production
    if objective is None or decoders:
        file, used = "space.yaml", tuple(f"production.{decoder.kind}." for decoder in decoders)
    else:
        learns = objective.is_behavioural and config.stimuli.learn
        file, used = "space_of_maps.yaml", ("solver.", "stimuli.") if learns else ("solver.",)
    entries = {k: given for k, given in _read(CONF / file).items() if k.startswith(used) and has_key(values, k)}
    if own := config.solver.own_space:
        return {k: v for k, v in entries.items() if not k.startswith("solver.")} | _read(CONF / own)
    return entries


class Space:
    def __init__(self, composer: Composer, overrides: Sequence[str], assigned: Mapping[str, Any] = {}) -> None:
        """`overrides`, in Hydra's grammar, and values `assigned` from Python give what is not searched."""
        self._composer, self._overrides = composer, list(overrides)
        self.assigned, self.base = assigned, composer.values(overrides, assigned)
        self._composed: dict[tuple[str, ...], dict[str, Any]] = {(): self.base}
        config = Config.of(self.base)
        entries = _read(config.tuning.space) if config.tuning.space else _default_entries(config, self.base)
        if not config.stimuli.learn and (idle := [key for key in entries if key.startswith("stimuli.")]):
            raise InputError(f"The search space has {idle[0]}, which has no effect. Add stimuli.learn=true.")
        if not entries:
            raise InputError("There is nothing to tune. Choose a production algorithm, or give tuning.space=FILE.")
        self.dimensions = {key: _dimension(key, given, lookup(self.base, key)) for key, given in entries.items()}
        self._groups = [key for key in self.dimensions if "." not in key and composer.is_group(key)]
        if "cues" in self._groups and "cues.n" in (*map(key_of, overrides), *assigned):
            raise InputError(
                "cues.n would override every option of cues in the search space. Remove it, or search cues.n."
            )
        labels = config.parameters()
        self.user_point = {key: labels[key] if key in self._groups else lookup(self.base, key) for key in entries}
        for key in self._groups:
            for choice in _ends(self.dimensions[key]):
                self._with_groups({key: choice})
        self._check_keys()

    def _check_keys(self) -> None:
        """Let Hydra refuse a key that no combination of the searched groups has."""
        for key in set(self.dimensions) - set(self._groups):
            if not any(has_key(values, key) for values in self._composed.values()):
                self._composer.values([*self._overrides, f"{key}=null"])

    def _changes_group(self, point: Point, key: str) -> bool:
        """Return whether `point` selects another option for the group `key`. The user's own keeps all its settings."""
        return key in point and point[key] != self.user_point[key]

    def _with_groups(self, point: Point) -> dict[str, Any]:
        chosen = tuple(f"{key}={point[key]}" for key in self._groups if self._changes_group(point, key))
        if chosen not in self._composed:
            assigned = {key: value for key, value in self.assigned.items() if key not in map(key_of, chosen)}
            kept = [override for override in self._overrides if key_of(override) not in map(key_of, chosen)]
            self._composed[chosen] = self._composer.values([*kept, *chosen], assigned)
        return self._composed[chosen]

    def applicable(self, point: Point) -> Point:
        """The point without the keys that its choice of groups lacks."""
        values = self._with_groups(point)
        return {key: value for key, value in point.items() if key in self._groups or has_key(values, key)}

    def values(self, point: Point) -> dict[str, Any]:
        values = copy.deepcopy(self._with_groups(point))
        for key, value in self.applicable(point).items():
            if key not in self._groups:
                assign(values, key, value)
        return values

    def variants(self) -> Iterator[Config]:
        """Configs that between them have every option and every listed choice of the space, and so read every file."""
        groups = [[(key, choice) for choice in _ends(self.dimensions[key])] for key in self._groups]
        lists = {key: span for key, span in self.dimensions.items() if isinstance(span, tuple) and "." in key}
        for chosen in map(dict, product(*groups)):
            for point in [chosen, *(chosen | {key: choice} for key, choices in lists.items() for choice in choices)]:
                with suppress(InputError):  # the trials that draw it will say why
                    yield Config.of(self.values(point))

    def is_searched(self, parameter: str) -> bool:
        """Whether a parameter of the untuned run can have another value in a trial."""
        group = parameter.partition(".")[0]
        labelled = parameter == "cues" and "cues.n" in self.dimensions
        return labelled or parameter in self.dimensions or group in self._groups

    def overrides(self, point: Point) -> list[str]:
        keys = (key for key in self.applicable(point) if key not in self._groups or self._changes_group(point, key))
        return [f"{key.removeprefix('production.')}={as_text(point[key])}" for key in keys]

    def default(self) -> Point | None:
        """The settings as they stand without tuning, if they lie in the space."""
        point = self.user_point
        return point if all(_within(point[key], span) for key, span in self.dimensions.items()) else None


def _ends(dimension: Dimension) -> tuple[Any, ...]:
    return (dimension.low, dimension.high) if isinstance(dimension, Range) else dimension


def get_relative_position(value: Any, dimension: Dimension) -> float | None:
    """Return where `value` lies in `dimension`, from 0 to 1 on its scale; None if outside, or if unordered."""
    if not _within(value, dimension) or len(set(map(repr, _ends(dimension)))) < 2:
        return None
    if isinstance(dimension, Range):
        low, high, scaled = (math.log(x) if dimension.log else x for x in (dimension.low, dimension.high, value))
        return (scaled - low) / (high - low)
    if not all(type(choice) in (int, float) for choice in dimension):
        return None
    ordered = sorted(set(dimension))
    return ordered.index(value) / max(1, len(ordered) - 1)


def _within(value: Any, dimension: Dimension) -> bool:
    if isinstance(dimension, Range):
        return (
            isinstance(value, int | float)
            and dimension.low <= value <= dimension.high
            and not (dimension.whole and value % 1)
        )
    return value in dimension
