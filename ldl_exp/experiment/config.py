"""The typed config of one run."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Annotated, Any, Literal

import numpy as np
from annotated_types import Interval, MinLen

from ldl_exp.data.datasets import Dataset
from ldl_exp.data.phases import Phases
from ldl_exp.data.responses import Behaviour
from ldl_exp.data.semantics import Semantics
from ldl_exp.data.splits import Split
from ldl_exp.data.splits.careful import Careful
from ldl_exp.data.stimuli import Stimuli
from ldl_exp.digests import digest_of
from ldl_exp.errors import InputError, suggest
from ldl_exp.experiment.curves import followed_measures
from ldl_exp.model.cues import CueEncoder
from ldl_exp.model.decoders import Decoder
from ldl_exp.model.fitted import SEED, Parts, Seed
from ldl_exp.model.maps import Solver
from ldl_exp.model.maps.widrow_hoff import WidrowHoff
from ldl_exp.model.measures import SEMANTIC_DENSITY_N, measure_names
from ldl_exp.model.questions.evaluation import TOP
from ldl_exp.model.questions.measuring import check_measurable
from ldl_exp.model.scorers import Scorer
from ldl_exp.numerics.similar_rows import SIMILARITY, Similarity
from ldl_exp.numerics.workspace import Compute
from ldl_exp.registry import Option, choose, options_of
from ldl_exp.settings import Count, Fraction, Settings, check, defaults_of

Part = Literal["train", "heldout"]
# Settings that choose what is reported, and settings of the machine. They change a run's cost, and no accuracy.
REPORTING = ("evaluate", "top_k", "group_by", "measures", "semantic_density_n", "save_model", "candidates_csv")
MACHINE = ("compute.memory_mb", "compute.threads")


@dataclass(frozen=True)
class Tracking(Settings):
    """With `name` None, a run is named after its settings."""

    enabled: bool = True
    experiment: Annotated[str, MinLen(1)] = "ldl_exp"
    name: str | None = None


@dataclass(frozen=True)
class Tuning(Settings):
    """The settings of a study.

    Parameters
    ----------
    trials
        In all, counting those of earlier starts.
    space
        A YAML file like conf/space.yaml, or None for the default.
    metric, direction
        Any metric of a run, or None for the mean accuracy of the production algorithms. Without a direction, costs
        and intrusions are minimised, a correlation is made strong whatever its sign, and all else is maximised.
    validation, careful
        The share of the training words on which trials are scored, and whether their cues and features must occur
        in the other training words.
    storage
        The URL of a database for Optuna, or None for a journal file under runs/tuning/.
    """

    trials: Count = 100
    space: str | None = None
    metric: Annotated[str, MinLen(1)] | None = None
    direction: Literal["maximize", "minimize"] | None = None
    validation: Fraction = 0.1
    careful: bool = True
    workers: Annotated[int, Interval(ge=1, le=256)] = 1
    storage: str | None = None


@dataclass(frozen=True)
class General(Settings):
    """The settings at the top level."""

    seed: Seed = SEED
    similarity: Similarity = SIMILARITY
    evaluate: Annotated[tuple[Part, ...], MinLen(1)] = ("train", "heldout")
    top_k: Count = TOP
    group_by: tuple[str, ...] = ()
    measures: bool = False
    semantic_density_n: Count = SEMANTIC_DENSITY_N
    save_model: bool = False
    candidates_csv: bool = False
    resume: bool = False
    published: dict[str, dict[str, float]] = field(default_factory=dict)  # by cue type: figures to print beside ours
    origin: dict[str, str] = field(default_factory=dict)  # in a run's config.yaml: the hashes that --from checks


# The groups of which a run has one option each, and the sections that have no options.
GROUPS: dict[str, type[Option]] = {base.group: base for base in (Dataset, CueEncoder, Semantics, Solver, Scorer, Split)}
# An extra is part of a run's settings only if the run has it.
EXTRAS: dict[str, type[Settings]] = {"stimuli": Stimuli, "behaviour": Behaviour, "phases": Phases}
SECTIONS: dict[str, type[Settings]] = {"compute": Compute, "tracking": Tracking, "tuning": Tuning, **EXTRAS}


def _decoders(values: Any) -> tuple[Decoder, ...]:
    """An experiment may hold settings for an algorithm that the command leaves out. Those have no `kind`."""
    if not isinstance(values, Mapping) or not all(isinstance(own, Mapping) for own in values.values()):
        raise InputError("production must name algorithms, as in production=[learn,build].")
    classes = options_of(Decoder)
    for name, own in values.items():
        if "kind" not in own:
            if name not in classes:
                raise InputError(f"production.{name} is no algorithm. {suggest(name, classes)}")
            known = [f"{name}.{setting}" for setting in defaults_of(classes[name])]
            for key in {f"{name}.{setting}" for setting in own} - set(known):
                raise InputError(f"There is no setting {key}. {suggest(key, known)}")
    return tuple(choose(Decoder, own, f"production.{name}") for name, own in values.items() if "kind" in own)


def _cues_for(dataset: Dataset, cues: CueEncoder, split: Split) -> dict[str, Option]:
    """Cues take the phones that a dataset is known to give as their tokens."""

    def suited(encoder: CueEncoder) -> CueEncoder:
        return encoder.for_phones() if dataset.has_phones(encoder.form_column) else encoder

    if isinstance(split, Careful):
        split = replace(split, cues=tuple(map(suited, split.cues)))
    return {"cues": suited(cues), "split": split}


@dataclass(frozen=True)
class Config:
    dataset: Dataset
    cues: CueEncoder
    semantics: Semantics
    solver: Solver
    scorer: Scorer
    split: Split
    production: tuple[Decoder, ...]
    stimuli: Stimuli
    behaviour: Behaviour
    phases: Phases
    compute: Compute
    tracking: Tracking
    tuning: Tuning
    general: General

    def __post_init__(self) -> None:
        if self.parts.solver.needs_frequency and self.dataset.frequency is None:
            raise InputError(f"solver={self.solver.label} needs counts. Name their column in dataset.frequency.")
        for key in ("stimuli", "behaviour"):
            names = measure_names(getattr(self, key).measures, f"{key}.measures")
            check_measurable(names, self.production, f"{key}.measures")
        followed_measures(self.parts)
        self.dataset.check_cues(self.cues)
        if self.stimuli.path and self.stimuli.learn and not self.solver.is_linear:
            raise InputError(f"stimuli.learn updates matrices, and solver={self.solver.label} has networks. Drop one.")
        if self.phases.are_given:
            if not isinstance(self.solver, WidrowHoff):
                raise InputError("Phases are learnt event by event. Add solver=widrow_hoff.")
            if self.solver.events or self.solver.tokens:
                raise InputError("The phases give the events. Remove solver.events and solver.tokens.")

    @property
    def extras(self) -> dict[str, Settings]:
        """Those that it has."""
        has = {"stimuli": self.stimuli.path, "behaviour": self.behaviour.column, "phases": self.phases.are_given}
        return {key: getattr(self, key) for key in EXTRAS if has[key]}

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Config:
        """Check plain values, such as those that Hydra has composed."""
        rest = dict(values)
        parts: dict[str, Any] = {key: choose(base, rest.pop(key, None), key) for key, base in GROUPS.items()}
        parts |= _cues_for(parts["dataset"], parts["cues"], parts["split"])
        parts["production"] = _decoders(rest.pop("production", None))
        parts |= {key: check(section, rest.pop(key, None), key) for key, section in SECTIONS.items()}
        return cls(**parts, general=check(General, rest, ""))

    def plain(self) -> dict[str, Any]:
        """The values that make this run again.

        What steers a study or a sweep is no part of it, and tuning.storage may hold a password.
        """
        values = {key: getattr(self.general, key) for key in ("seed", "similarity", *REPORTING)}
        values |= {key: getattr(self, key).plain() for key in GROUPS}
        values["production"] = {decoder.kind: decoder.plain() for decoder in self.production}
        values |= {key: asdict(section) for key, section in self.extras.items()}
        return values | {"compute": vars(self.compute), "tracking": vars(self.tracking)}

    @property
    def parts(self) -> Parts:
        """Of its model."""
        return Parts(self.cues, self.solver, self.production, self.scorer, self.general.seed, self.general.similarity)

    def split_rng(self) -> np.random.Generator:
        return np.random.default_rng([self.general.seed, 1])

    @property
    def options(self) -> list[Option]:
        return [*(getattr(self, key) for key in GROUPS), *self.production, *getattr(self.split, "cues", ())]

    @property
    def tasks(self) -> list[str]:
        return ["comprehension", *(decoder.kind for decoder in self.production)]

    @property
    def title(self) -> str:
        return f"{self.dataset.title} {self.cues.title} {self.solver.label} {self.split.label} seed={self.general.seed}"

    def parameters(self) -> dict[str, str]:
        """The run's settings, flat and as text."""
        groups = {key: getattr(self, key) for key in GROUPS}
        flat = {**groups, "production": tuple(self.tasks[1:]), "seed": self.general.seed}
        for key, option in (groups | {f"production.{d.kind}": d for d in self.production}).items():
            flat |= {f"{key}.{name}": value for name, value in option.settings().items()}
        if careful_for := flat.get("split.cues"):  # their labels leave out settings such as the vowels
            flat["split.cues.sha256"] = digest_of(repr(careful_for).encode())
        flat |= {key: getattr(self.general, key) for key in ("similarity", *REPORTING)}
        for key, section in (self.extras | {"compute": self.compute}).items():
            flat |= {f"{key}.{name}": value for name, value in vars(section).items()}
        return {key: as_text(value) for key, value in flat.items()}


def as_text(value: Any) -> str:
    """A value as it would be typed in an override."""
    if isinstance(value, tuple | list):
        return f"[{','.join(repr(text) if ',' in text else text for text in map(as_text, value))}]"
    if isinstance(value, Option):
        return value.label
    return "null" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
