"""Composing configs with Hydra."""

import copy
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, cast

import hydra
from hydra.core.config_search_path import ConfigSearchPath, SearchPathQuery
from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig
from hydra.core.object_type import ObjectType
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override, OverrideType
from hydra.core.plugins import Plugins
from hydra.errors import ConfigCompositionException, MissingConfigException
from hydra.plugins.search_path_plugin import SearchPathPlugin
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf

from ldl_exp.conf_folder import CONF
from ldl_exp.config.auto_split import AUTO_SPLIT, resolve_auto_split
from ldl_exp.config.classes import config_nodes, option_classes
from ldl_exp.config.hydra_adapter import own_state
from ldl_exp.config.keys import all_keys, assign, lookup
from ldl_exp.config.messages import plain_errors, unknown_key
from ldl_exp.config.overrides import key_of
from ldl_exp.config.yaml_files import as_yaml, read_saved
from ldl_exp.errors import InputError
from ldl_exp.registry import is_ours

HYDRA_VERSION = "1.3"
_SAVED = "ldl_exp_saved"

_user_folder: ContextVar[Path | None] = ContextVar("user_folder", default=None)
_stored: dict[tuple[str | None, str], dict[str, Any]] = {}


class UserFolderFirst(SearchPathPlugin):
    """The user's options win over ours. With Hydra's own --config-dir, ours would win in silence."""

    def manipulate_search_path(self, search_path: ConfigSearchPath) -> None:
        if folder := _user_folder.get():
            search_path.prepend("user", f"file://{folder}", SearchPathQuery(provider="main"))


def _store(group: str | None, name: str, package: str | None, values: dict[str, Any]) -> None:
    if _stored.get((group, name)) != values:
        ConfigStore.instance().store(name, values, group, package, provider="ldl_exp")
        _stored[group, name] = values


def _without_hydra(config: DictConfig) -> DictConfig:
    return OmegaConf.masked_copy(config, [str(key) for key in config if key != "hydra"])


def _with(values: dict[str, Any], settings: Mapping[str, Any]) -> dict[str, Any]:
    """A copy, in which these dotted keys are set."""
    values = copy.deepcopy(values)
    for key, value in settings.items():
        if not assign(values, key, value):
            raise unknown_key(key)
    return values


class Composer:
    """`folder` holds the user's own options. `saved` is a run's config.yaml to start from.

    Overrides are in Hydra's grammar.
    """

    def __init__(self, folder: str | None = None, saved: str | Path | None = None) -> None:
        if folder is not None and not Path(folder).is_dir():
            raise InputError(f"There is no folder {folder}. Check --config-dir.")
        self._folder = None if folder is None else Path(folder).resolve()
        self._saved = None if saved is None else read_saved(saved)
        self._shapes: dict[tuple[str, ...], tuple[DictConfig, dict[str, Any]]] = {}
        self._groups: dict[str, bool] = {}
        self.config_name = "config" if saved is None else _SAVED
        # A worker process that gets this object gets the classes of a notebook with it.
        self._users_classes = [cls for cls in option_classes() if not is_ours(cls)]
        with self.uninitialised() as shared:
            hydra.initialize_config_dir(str(CONF), "ldl-exp", HYDRA_VERSION)
            self._hydra = shared.hydra

    def _store_configs(self) -> None:
        for node in config_nodes():
            _store(*node)
        if self._saved is not None:
            _store(None, _SAVED, None, self._saved)

    @contextmanager
    def uninitialised(self) -> Iterator[GlobalHydra]:
        """For a block that starts Hydra, and should find all our configs."""
        self._store_configs()
        Plugins.instance().register(UserFolderFirst)
        token = _user_folder.set(self._folder)
        try:
            with own_state() as shared:
                yield shared
        finally:
            _user_folder.reset(token)

    @contextmanager
    def active(self, config: DictConfig | None = None) -> Iterator[GlobalHydra]:
        """For a block that uses Hydra. With a `config`, ${hydra:...} refers to that."""
        with own_state(self._hydra) as shared:
            hydra.version.setbase(HYDRA_VERSION)
            if config is not None:
                HydraConfig.instance().set_config(config)
                OmegaConf.set_readonly(config.hydra, False)  # set_config has frozen it
            yield shared

    def parse(self, overrides: Sequence[str]) -> list[Override]:
        with self.active() as shared, plain_errors():
            return OverridesParser.create(shared.config_loader()).parse_overrides(list(overrides))

    def is_group(self, key: str) -> bool:
        """The sources are asked, since the loader's `get_group_options` would copy every stored config."""
        if key not in self._groups:
            with self.active() as shared:
                sources = shared.config_loader().get_sources()
                self._groups[key] = any(own.is_group(key) and own.list(key, ObjectType.CONFIG) for own in sources)
        return self._groups[key]

    def _is_setting(self, override: Override) -> bool:
        """Whether it gives a value to a key that should be there already."""
        is_plain = override.type == OverrideType.CHANGE and not override.is_hydra_override() and not override.package
        return is_plain and not self.is_group(override.key_or_group)

    def _divided(self, overrides: Sequence[str]) -> tuple[tuple[str, ...], dict[str, Any]]:
        """The overrides that shape the config, and the values of those that only set a key in it."""
        shaping, settings = [], {}
        for override, parsed in zip(overrides, self.parse(overrides), strict=True):
            if parsed.is_sweep_override():
                raise InputError(
                    f"{override} has several values. Add -m to sweep over them; write a list as [a,b], a number as 0.5."
                )
            if self._is_setting(parsed):
                settings[parsed.key_or_group] = parsed.value()
            else:
                shaping.append(override)
        return tuple(shaping), settings

    def _shaped(self, shaping: tuple[str, ...]) -> tuple[DictConfig, dict[str, Any]]:
        """The config of these overrides, and its unresolved values. Neither may be changed: they are kept."""
        if shaping not in self._shapes:
            config = self.compose(shaping)
            self._shapes[shaping] = config, cast(dict[str, Any], OmegaConf.to_container(_without_hydra(config)))
        return self._shapes[shaping]

    def compose(self, overrides: Sequence[str]) -> DictConfig:
        """The whole config of one run."""
        self._store_configs()
        with self.active(), plain_errors():
            try:
                return hydra.compose(self.config_name, list(overrides), return_hydra_config=True)
            except MissingConfigException:
                raise
            except ConfigCompositionException:
                shaping, settings = self._divided(overrides)
                if settings:  # say which key is unknown, if that is the cause
                    _with(self._shaped(shaping)[1], dict.fromkeys(settings))
                raise

    def folder(self, config: DictConfig, job: int | None = None) -> Path:
        """That of a run, or of the sweep's job with this number. It is entered in the config, as Hydra will do."""
        with plain_errors():
            if job is not None:
                config.hydra.job.num, config.hydra.job.id, config.hydra.mode = job, str(job), RunMode.MULTIRUN
            with self.active(config):
                own = config.hydra
                path = Path(own.run.dir) if job is None else Path(own.sweep.dir, str(own.sweep.subdir))
            own.runtime.output_dir = str(path.expanduser().absolute())
        return path.expanduser()

    def _completed(
        self, values: dict[str, Any], config: DictConfig, assigned: Mapping[str, Any], overrides: Iterable[str]
    ) -> dict[str, Any]:
        """With the values from Python, the dataset's name, the default split, and the settings of `split.cues`."""
        values = _with(values, assigned)
        if config.hydra.runtime.choices.get("split") == AUTO_SPLIT:
            values["split"] = resolve_auto_split(values, [*map(key_of, overrides), *assigned])
        if isinstance(dataset := values.get("dataset"), dict) and dataset.get("name", "") is None:
            dataset["name"] = config.hydra.runtime.choices.get("dataset", "table")
        if isinstance(cue_types := lookup(values, "split.cues"), list):
            search_path = [o for o in config.hydra.overrides.hydra if key_of(o) == "hydra.searchpath"]
            values["split"]["cues"] = [self._cue_type(c, search_path) if isinstance(c, str) else c for c in cue_types]
        return values

    def plain(self, config: DictConfig, assigned: Mapping[str, Any] = {}, job: int | None = None) -> dict[str, Any]:
        """The values of a run, or of a sweep's `job`, resolved and without Hydra's own.

        `assigned` are set on top, by their dotted keys.
        """
        self.folder(config, job)
        with self.active(config), plain_errors():
            values = OmegaConf.to_container(_without_hydra(config), resolve=True, throw_on_missing=True)
        overrides = cast(list[str], OmegaConf.to_container(config.hydra.overrides.task))  # with ${...} unresolved
        return self._completed(cast(dict[str, Any], values), config, assigned, overrides)

    def _cue_type(self, option: str, search_path: list[str]) -> Any:
        with self.active(), plain_errors():
            return OmegaConf.to_container(hydra.compose("config", [f"cues={option}", *search_path]).cues, resolve=True)

    def keys(self, overrides: Sequence[str]) -> set[str]:
        return set(all_keys(self._shaped(self._divided(overrides)[0])[1]))

    def is_sweep(self, overrides: Sequence[str]) -> bool:
        return is_sweep(self._shaped(self._divided(overrides)[0])[0])

    def values(
        self, overrides: Sequence[str], assigned: Mapping[str, Any] = {}, job: int | None = None
    ) -> dict[str, Any]:
        """As `plain`, from overrides.

        Composing takes longer than a small run. So it is done once for each choice of options, and other settings are
        just set in the result, unless Hydra has something to resolve or merge.
        """
        shaping, settings = self._divided(overrides)
        config, values = self._shaped(shaping)
        needs_hydra = any(sign in repr((values, settings)) for sign in ("${", "???"))
        if needs_hydra or any(isinstance(value, dict) for value in settings.values()):
            return self.plain(self.compose(overrides), assigned, job)
        return self._completed(_with(values, settings), config, assigned, overrides)

    def shown(self, config: DictConfig, part: str, package: str | None) -> str:
        """The job's settings, Hydra's own, or all, as YAML; or only those within `package`."""
        job = self.plain(config, job=0 if is_sweep(config) else None) if part != "hydra" else {}
        own = {"hydra": OmegaConf.to_container(config.hydra)} if part != "job" else {}
        if package in (None, "_global_"):
            return (as_yaml(job) if job else "") + (OmegaConf.to_yaml(own) if own else "")
        if (node := lookup(job | own, package)) is None:
            raise InputError(f"--package {package} names no part of the config. Try one of: {', '.join(job | own)}.")
        return f"# @package {package}\n" + (OmegaConf.to_yaml(node) if isinstance(node, dict | list) else f"{node}\n")


def is_sweep(config: DictConfig) -> bool:
    return config.hydra.mode == RunMode.MULTIRUN
