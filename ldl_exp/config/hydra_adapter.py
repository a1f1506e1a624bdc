"""All that we use of Hydra beyond its public API. This is why its version is pinned."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hydra import version
from hydra._internal.callbacks import Callbacks
from hydra._internal.core_plugins import file_config_source
from hydra._internal.sources_registry import SourcesRegistry
from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig
from hydra.core.utils import JobReturn, JobRuntime
from hydra.plugins.config_source import ConfigResult
from hydra.types import HydraContext
from omegaconf import DictConfig

from ldl_exp.data.readers.yaml_documents import open_yaml


class FileConfigSource(file_config_source.FileConfigSource):
    """Checks the files of --config-dir and hydra.searchpath as Hydra loads them.

    It has its base's name, because Hydra's plugin scan rejects a scheme that is registered under another name.
    """

    def load_config(self, config_path: str) -> ConfigResult:
        if self.provider == "main":  # conf/
            return super().load_config(config_path)
        with open_yaml(Path(self.path, self._normalize_file_name(config_path))):
            return super().load_config(config_path)


@contextmanager
def own_state(instance: Any = None) -> Iterator[GlobalHydra]:
    """Hydra's global state is ours inside the block, and the caller's again after it, who may be a Hydra app too.

    `instance` is what an earlier block has left in `GlobalHydra.hydra`, or None for a block that initialises Hydra.
    """
    shared, base, config = GlobalHydra.instance(), version.VersionBase.instance(), HydraConfig.instance()
    runtime, sources = JobRuntime.instance(), SourcesRegistry.instance().types
    previous_source = sources.get("file", file_config_source.FileConfigSource)
    before = shared.hydra, base.version_base, config.cfg, runtime.conf.copy()
    shared.hydra, sources["file"] = instance, FileConfigSource
    try:
        yield shared
    finally:
        shared.hydra, base.version_base, config.cfg, runtime.conf = before
        sources["file"] = previous_source


def context_for(config: DictConfig) -> HydraContext:
    """What launchers and `run_job` need: the loader, and the user's callbacks."""
    return HydraContext(GlobalHydra.instance().config_loader(), Callbacks(config))


def outcome_of(job: JobReturn) -> Any:
    """What the job returned or raised. `return_value` would print a line and raise."""
    return job._return_value
