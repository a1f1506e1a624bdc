"""The metric that a study optimises, and how much of a run its trials need."""

import re
from dataclasses import dataclass, replace

from ldl_exp.data.responses import Behaviour, Population
from ldl_exp.data.stimuli import Stimuli
from ldl_exp.errors import InputError
from ldl_exp.experiment.behaviour import BEHAVIOUR, BehaviourMetric
from ldl_exp.experiment.config import Config
from ldl_exp.experiment.metrics import PARTS, is_share
from ldl_exp.model.decoders import Decoder
from ldl_exp.model.measures import NAMES, OF_CANDIDATES, PRIME, get_base_name, measure_names
from ldl_exp.model.questions.measuring import check_measurable

_COSTS = ("seconds/", "resident_mb/")


class UnknownMetric(InputError):
    """A trial has not given the metric."""


def _measured(config: Config, name: str) -> str:
    """The measure of that name, which the study's final runs must have too."""
    (name,) = measure_names([name], "tuning.metric")
    name = name if config.stimuli.path else get_base_name(name)  # the word table's measures all start from sG
    check_measurable([name], config.production, "tuning.metric")
    if name == PRIME and config.stimuli.prime is None:
        raise InputError(f"tuning.metric: {PRIME} needs primes. Name their column in stimuli.prime.")
    key = "behaviour.measures" if config.behaviour.measures else "stimuli.measures"
    chosen = measure_names(config.behaviour.measures or config.stimuli.measures, key)
    if chosen and name not in chosen and (name != PRIME or config.behaviour.measures):
        raise InputError(f"tuning.metric needs the measure {name}. Add it to {key}.")
    return name


@dataclass(frozen=True)
class Objective:
    """`metric` is named as a trial's own run has it. There the validation words are the held-out ones."""

    metric: str
    direction: str | None

    @classmethod
    def of(cls, config: Config) -> Objective | None:
        if (metric := config.tuning.metric) is None:
            return None
        metric = metric.removeprefix("validation/")
        if metric.startswith(("feature/", *config.tasks)):
            metric = f"heldout/{metric}"
        if metric.startswith(("r2", "r/")):
            metric = f"{BEHAVIOUR}/{metric}"
        if parsed := BehaviourMetric.parse(metric):
            statistic = f"r/{_measured(config, parsed.measure)}" if parsed.measure else parsed.statistic
            metric = str(BehaviourMetric(parsed.population, False, statistic))
            if parsed.population == Population.UNLEARNT:
                raise InputError(f"tuning.metric={metric}: unlearnt words take no part in a study. Remove unlearnt/.")
            if config.behaviour.column is None:
                raise InputError(f"tuning.metric={metric} needs responses. Name their column in behaviour.column.")
        return cls(metric, config.tuning.direction)

    @property
    def name(self) -> str:
        """What it is called among a trial's scores."""
        return self.metric.removeprefix("heldout/")

    @property
    def is_behavioural(self) -> bool:
        return self.metric.startswith(BEHAVIOUR)

    @property
    def measure(self) -> str | None:
        """The measure, if the metric is its correlation with responses."""
        return parsed.measure if (parsed := BehaviourMetric.parse(self.metric)) else None

    @property
    def is_accuracy(self) -> bool:
        """Whether it is a share of the validation words."""
        return is_share(self.metric) and self.metric.startswith("heldout")

    @property
    def is_cost(self) -> bool:
        return self.metric.startswith(_COSTS)

    def merit(self, value: float) -> float:
        """The higher, the better."""
        if self.direction is None and self.measure:
            return abs(value)
        is_unwanted = self.is_cost or re.search("_intrusions|_inexact$", self.metric)
        return -value if self.direction == "minimize" or (self.direction is None and is_unwanted) else value

    def decoders(self, config: Config) -> tuple[Decoder, ...]:
        """Those that the metric is about."""
        task = "" if self.is_behavioural or "/feature/" in self.metric else self.metric.rpartition("/")[2]
        return tuple(decoder for decoder in config.production if re.match(rf"{decoder.kind}(_|$)", task))

    def _for_responses(self, config: Config) -> Config:
        behaviour, stimuli = config.behaviour, config.stimuli
        if self.measure:
            behaviour = replace(behaviour, measures=(self.measure,))
        names = measure_names(behaviour.measures, "behaviour.measures") or NAMES
        has_paths = not set(OF_CANDIDATES).isdisjoint(map(get_base_name, names))
        production = tuple(decoder for decoder in config.production if has_paths and decoder.needs_positions)
        if stimuli.path and (behaviour.measures or not stimuli.measures):  # omits target variants that no R² uses
            stimuli = replace(stimuli, measures=tuple(n for n in names if production or n not in OF_CANDIDATES))
        general = replace(config.general, measures=False)
        return replace(config, behaviour=behaviour, stimuli=stimuli, production=production, general=general)

    def trimmed(self, config: Config) -> Config:
        """Without the work that has no bearing on the metric."""
        if self.is_behavioural:
            return self._for_responses(config)
        if self.is_cost:
            return replace(config, behaviour=Behaviour())
        part = next((part for part in PARTS if self.metric.startswith(part)), "heldout")
        general = replace(config.general, measures=False, evaluate=(part,))  # type: ignore[arg-type]
        return replace(
            config, stimuli=Stimuli(), behaviour=Behaviour(), production=self.decoders(config), general=general
        )
