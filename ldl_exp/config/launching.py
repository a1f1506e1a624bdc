"""Running jobs as Hydra does: through its launchers, with its callbacks and environment."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.core.plugins import Plugins
from hydra.core.utils import JobReturn, run_job
from hydra.types import RunMode
from omegaconf import DictConfig

from ldl_exp.conf_folder import CONF
from ldl_exp.config.compose import HYDRA_VERSION, Composer
from ldl_exp.config.grid import Grid
from ldl_exp.config.hydra_adapter import context_for, outcome_of
from ldl_exp.config.messages import plain_errors
from ldl_exp.writing import remove_if_empty

_LARGEST_BATCH = 1000  # Slurm's default limit for an array, unless hydra.sweeper.max_batch_size sets another


@dataclass(frozen=True)
class _Task:
    """Calls `job(number, folder)`. Under hydra.job.chdir too, the inputs and the store are where they were."""

    job: Callable[[int, Path], Any]
    working_folder: Path

    def __call__(self, config: DictConfig) -> Any:
        own = HydraConfig.get()
        with chdir(self.working_folder):
            return self.job(own.job.num if own.mode == RunMode.MULTIRUN else 0, Path(own.runtime.output_dir))


def run_single(composer: Composer, config: DictConfig, folder: Path, job: Callable[[], None]) -> None:
    """`folder` is the one that the composer has found for the config."""
    existed, config.hydra.mode, config.hydra.run.dir = folder.exists(), RunMode.RUN, str(folder).replace("${", r"\${")
    with composer.active(config):
        with plain_errors():
            context = context_for(config)
        context.callbacks.on_run_start(config=config, config_name=composer.config_name)
        try:
            ended = run_job(_Task(lambda number, folder: job(), Path.cwd()), config, "hydra.run.dir", None, context)
        finally:
            if not existed:
                remove_if_empty(folder)
        context.callbacks.on_run_end(config=config, config_name=composer.config_name, job_return=ended)
    if isinstance(error := outcome_of(ended), Exception):
        raise error


def uses_joblib(grid: Grid) -> bool:
    return "joblib" in grid.master.hydra.launcher._target_


def sweep_folder(composer: Composer, grid: Grid) -> Path:
    with composer.active(grid.master), plain_errors():
        return Path(grid.master.hydra.sweep.dir)


@contextmanager
def launching(composer: Composer, grid: Grid) -> Iterator[Callable[[Callable[[int, Path], Any]], list[Any]]]:
    """Yields a function that runs `job(number, folder)` for every job, and gives what each returned or raised."""
    master = grid.master
    with composer.active(master):
        with plain_errors():
            context = context_for(master)

        def launch(job: Callable[[int, Path], Any]) -> list[Any]:
            launcher = Plugins.instance().instantiate_launcher(context, _Task(job, Path.cwd()), master)
            size = max(0, master.hydra.sweeper.max_batch_size or 0) or _LARGEST_BATCH
            ended: list[JobReturn] = []
            for first in range(0, len(grid.jobs), size):
                batch = [[*own.overrides, "hydra.mode=MULTIRUN"] for own in grid.jobs[first : first + size]]
                ended += launcher.launch(batch, initial_job_idx=first)
            return list(map(outcome_of, ended))

        context.callbacks.on_multirun_start(config=master, config_name=composer.config_name)
        yield launch
        context.callbacks.on_multirun_end(config=master, config_name=composer.config_name)


def hydra_command(composer: Composer, arguments: Sequence[str]) -> None:
    """Let Hydra answer one of its flags that run nothing, such as --info."""
    typed, sys.argv = sys.argv, [sys.argv[0], *arguments]
    try:
        with composer.uninitialised():
            hydra.main(str(CONF), composer.config_name, HYDRA_VERSION)(lambda config: None)()
    finally:
        sys.argv = typed
