"""The jobs of a sweep."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice, product
from math import prod
from typing import Any

from hydra.core.override_parser.types import Override
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf

from ldl_exp.config.compose import Composer
from ldl_exp.config.messages import plain_errors
from ldl_exp.config.overrides import in_hydra_grammar, key_of
from ldl_exp.errors import InputError

MOST_JOBS = 10_000


@dataclass(frozen=True)
class GridJob:
    overrides: list[str]  # without Hydra's own, which the launcher adds
    name: str  # the overrides that vary
    values: dict[str, Any]


@dataclass(frozen=True)
class Grid:
    """`master` steers the sweep. It is the first job's config."""

    master: DictConfig
    jobs: list[GridJob]


def _is_hydras(override: str) -> bool:
    return re.match(r"hydra[./]", key_of(override)) is not None


def steering_config(composer: Composer, overrides: Sequence[str]) -> DictConfig:
    """Enough of a sweep's config to read Hydra's own settings: without what is swept, or only some jobs may have."""
    parsed = composer.parse(overrides)
    if swept := [o.input_line for o in parsed if o.is_sweep_override() and o.is_hydra_override()]:
        raise InputError(f"{swept[0]} has several values, but Hydra's own settings cannot be swept. Put it in quotes.")
    fixed = [override for override, own in zip(overrides, parsed, strict=True) if not own.is_sweep_override()]
    return composer.compose([o for o in fixed if _is_hydras(o) or composer.is_group(key_of(o))])


def _choices(override: Override) -> list[str]:
    if not override.is_sweep_override():
        return [str(override.input_line)]
    if not override.is_discrete_sweep():
        raise InputError(f"{override.input_line} has no list of values. List some, or search it with ldl-exp tune.")
    return [f"{override.get_key_element()}={v}" for v in islice(override.sweep_string_iterator(), MOST_JOBS + 1)]


def _without_idle_settings(
    composer: Composer, jobs: list[list[str]], swept: set[str], hydras: list[str]
) -> list[list[str]]:
    """In `production=learn,build learn.threshold=0.1,0.2`, the threshold is for learn's jobs, and build has one.

    A key that no job has stays, for Hydra to refuse.
    """

    keys_of = cache(lambda choice: composer.keys([choice, *hydras]))
    groups = {key for key in swept if composer.is_group(key)}
    own = [{key_of(choice): keys_of(choice) for choice in job if key_of(choice) in groups} for job in jobs]
    anywhere = {key for chosen in own for group, keys in chosen.items() for key in keys if key.startswith(f"{group}.")}
    kept = [
        tuple(o for o in job if (key := key_of(o)) not in anywhere or key in chosen[key.partition(".")[0]])
        for job, chosen in zip(jobs, own, strict=True)
    ]
    return [list(job) for job in dict.fromkeys(kept)]


def expand(composer: Composer, overrides: list[str]) -> Grid:
    """Every combination of the swept values. Decoding varies fastest, so that jobs in a row share their fit."""
    sweeper = steering_config(composer, overrides).hydra.sweeper
    if not sweeper._target_.endswith(".BasicSweeper"):
        raise InputError("Only Hydra's basic sweeper is supported. To search with Optuna, use ldl-exp tune.")
    with plain_errors():
        params = OmegaConf.to_container(sweeper.params) if sweeper.params else {}
    preset = in_hydra_grammar(_flat_params(params), sweep=True)
    hydras = list(filter(_is_hydras, overrides))
    typed = {key_of(override): override for override in [*preset, *overrides] if not _is_hydras(override)}
    order = sorted(typed, key=lambda key: key.partition(".")[0] in ("production", "scorer"))
    parsed = dict(zip(order, composer.parse([typed[key] for key in order]), strict=True))
    with composer.active(), plain_errors():
        choices = [_choices(override) for override in parsed.values()]
    if not 0 < (count := prod(map(len, choices))) <= MOST_JOBS:
        size = (
            f"more than {MOST_JOBS:,} jobs. Use fewer values, or ldl-exp tune" if count else "no job. Check its values"
        )
        raise InputError(f"The sweep has {size}.")
    varied = [key for key in typed if parsed[key].is_sweep_override()]
    listed = _without_idle_settings(composer, list(map(list, product(*choices))), set(varied), hydras)

    def name(job: list[str]) -> str:
        own = {key_of(override): override for override in job}
        return " ".join(own[key].removeprefix("production.").replace("'", "") for key in varied if key in own)

    jobs = [GridJob(job, name(job), composer.values([*job, *hydras], job=i)) for i, job in enumerate(listed)]
    master = composer.compose([*listed[0], *hydras])
    master.hydra.mode = RunMode.MULTIRUN
    return Grid(master, jobs)


def _flat_params(params: Any, prefix: str = "") -> list[str]:
    """hydra.sweeper.params as overrides. On the command line, a dotted key nests."""
    if not isinstance(params, dict):
        return [f"{prefix.removesuffix('.')}={params}"]
    return [override for key, value in params.items() for override in _flat_params(value, f"{prefix}{key}.")]
