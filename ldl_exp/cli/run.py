"""`ldl-exp [overrides]` and `ldl-exp -m ...`."""

import argparse
from pathlib import Path

from ldl_exp.cli.arguments import composer_for, override_parser
from ldl_exp.config.compose import Composer, DictConfig, is_sweep
from ldl_exp.config.grid import Grid, expand, steering_config
from ldl_exp.config.launching import hydra_command, run_single
from ldl_exp.config.overrides import in_hydra_grammar, key_of
from ldl_exp.errors import InputError
from ldl_exp.tracking.tracker import Tracker
lazy from ldl_exp.comparison.export import Document
lazy from ldl_exp.comparison.table import Comparison
lazy from ldl_exp.experiment.config import Config
lazy from ldl_exp.progress import progress
lazy from ldl_exp.report.console import show_results
lazy from ldl_exp.report.terminal import say
lazy from ldl_exp.runner.job import Job
lazy from ldl_exp.runner.sweep import Sweep
lazy from ldl_exp.tracking.record import Record

_INFO = ("all", "config", "defaults", "defaults-tree", "plugins", "searchpath")


def _single(composer: Composer, composed: DictConfig, tracker: Tracker) -> None:
    config = Config.of(composer.plain(composed))
    job = Job(config, folder := composer.folder(composed), tracker=tracker)
    if job.config.general.resume:
        raise InputError("resume=true skips the finished jobs of a sweep. Add -m, or remove it.")

    def run_and_show() -> None:
        if results := job.run(progress):
            show_results(results)
        say(f"Report: {folder / 'report.html'}")
        if job.record.logged:
            say(f"MLflow run {job.record.run_id}; browse with: ldl-exp ui")

    run_single(composer, composed, folder, run_and_show)


def _sweep(composer: Composer, grid: Grid) -> None:
    sweep = Sweep(composer, grid)

    def summarise(runs: list[Record], folder: Path) -> None:
        document = Comparison.of(runs, published=sweep.config.general.published).document()
        document.write(folder / "summary")
        document.show(sweep.record.name)
        say(f"Runs and summary: {sweep.folder}")

    runs = sweep.run(summarise, [f"summary{suffix}" for suffix in Document.SUFFIXES])
    if failed := [run for run in runs if run.status != "FINISHED"]:
        raise InputError(f"{len(failed)} of {len(runs)} jobs failed, the first with: {failed[0].tags.get('error')}")


def _options(arguments: list[str]) -> argparse.Namespace:
    parser = override_parser()
    parser.add_argument("-m", "--multirun", action="store_true")
    parser.add_argument("-c", "--cfg", choices=["job", "hydra", "all"])
    parser.add_argument("-p", "--package")
    parser.add_argument("-i", "--info", nargs="?", const="all", choices=_INFO)
    parser.add_argument("--hydra-help", action="store_true")
    parser.add_argument("-sc", "--shell-completion", action="store_true")
    # Hydra's flags for what happens here anyway: one run, and resolved values from --cfg job.
    parser.add_argument("--resolve", "-r", "--run", action="store_true")
    options = parser.parse_intermixed_args(arguments)
    if options.package and not options.cfg:
        parser.error("--package needs --cfg job")
    return options


def _as_sweep(typed: list[str]) -> list[str]:
    """hydra.run.dir serves a sweep too, unless it has a folder of its own."""
    overrides = in_hydra_grammar(typed, sweep=True)
    if "hydra.sweep.dir" not in map(key_of, overrides):
        overrides += [o.replace(".run.", ".sweep.", 1) for o in overrides if key_of(o) == "hydra.run.dir"]
    return overrides


def _composed_or_grid(composer: Composer, typed: list[str], multirun: bool) -> DictConfig | Grid:
    """Without -m, an experiment or hydra.mode may still make it a sweep, which then takes seed=1,2,3 too."""
    if multirun:
        return expand(composer, _as_sweep(typed))
    try:
        if not is_sweep(composed := composer.compose(in_hydra_grammar(typed))):
            return composed
    except InputError:
        steering = [o for o in typed if key_of(o).startswith("hydra") or key_of(o) == "experiment"]
        if not is_sweep(steering_config(composer, _as_sweep(steering))):
            raise
    return expand(composer, _as_sweep(typed))


def main(arguments: list[str], tracker: Tracker) -> int:
    options = _options(arguments)
    composer, _ = composer_for(options)
    if options.shell_completion:
        hydra_command(composer, ["--shell-completion", *options.overrides])
    elif options.hydra_help or options.info:
        flags = ["--hydra-help"] if options.hydra_help else ["--info", options.info]
        composer.compose(overrides := in_hydra_grammar(options.overrides))  # for our messages, where Hydra's are long
        hydra_command(composer, [*overrides, *flags])
    else:
        found = _composed_or_grid(composer, options.overrides, options.multirun)
        if options.cfg:
            composed = found.master if isinstance(found, Grid) else found
            print(composer.shown(composed, options.cfg, options.package), end="")
        elif isinstance(found, Grid):
            _sweep(composer, found)
        else:
            _single(composer, found, tracker)
    return 0
