"""The entry point: it picks the command and turns errors into one line. It imports little, so help is quick."""

import atexit
import gc
import importlib
import io
import os
import re
import signal
import sys
import traceback
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from types import ModuleType

from ldl_exp.cli.arguments import Parser
from ldl_exp.conf_folder import CONF, PLUGINS, preset_names
from ldl_exp.errors import InputError, describe
lazy from ldl_exp.interrupts import is_exit_forced
lazy from ldl_exp.tracking.ahead import tracker_ahead

COMMANDS = ("inspect", "tune", "compare", "ui", "predict", "sync")
_NO_TRACKED_RUN = {"-m", "--multirun", "-c", "--cfg", "-sc", "--shell-completion", "tracking.enabled=false"}


def _help() -> str:
    """The options are those that conf/ has, each group's default first."""
    chosen = re.findall(r"\w+", (CONF / "config.yaml").read_text(encoding="utf-8"))
    groups = (folder.name for folder in CONF.iterdir() if folder.is_dir())
    options = {group: ", ".join(sorted(preset_names(group), key=lambda name: name not in chosen)) for group in groups}
    return files("ldl_exp.cli").joinpath("help.txt").read_text(encoding="utf-8").format(**options)


def _without_plugins(arguments: list[str]) -> list[str]:
    """--plugin serves every command. It is passed on in the environment, where worker processes find it too."""
    parser = Parser("ldl-exp", add_help=False, allow_abbrev=False)
    parser.add_argument("--plugin", action="append", default=[])
    options, others = parser.parse_known_args(arguments)
    if plugins := [os.path.abspath(name) if name.endswith(".py") else name for name in options.plugin]:
        os.environ[PLUGINS] = os.pathsep.join(filter(None, [os.environ.get(PLUGINS), *plugins]))
    return others


@cache
def _imported(command: str) -> ModuleType:
    """The libraries make millions of lasting objects, which the garbage collector need never scan."""
    gc.disable()
    try:
        return importlib.import_module(f"ldl_exp.cli.{command}")
    finally:
        gc.freeze()
        gc.enable()


def _dispatch(arguments: list[str]) -> int:
    arguments = _without_plugins(arguments)
    command = arguments.pop(0) if arguments and arguments[0] in COMMANDS else "run"
    if command in ("run", "tune") and {"-h", "--help"} & set(arguments):
        print(_help(), end="")
        return 0
    if arguments == ["--version"]:
        print(f"ldl_exp {version('ldl_exp')}")
        return 0
    if command != "run":
        return _imported(command).main(arguments)
    with tracker_ahead(_NO_TRACKED_RUN.isdisjoint(arguments)) as tracker:  # before the slow imports
        return _imported(command).main(arguments, tracker)


def main() -> int:
    gc.set_threshold(200_000, 20, 20)
    atexit.register(gc.freeze)  # spares a last scan of all objects
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a log's encoding may lack a language's letters
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that a terminated run is logged as killed
    try:
        return _dispatch(sys.argv[1:])
    except KeyboardInterrupt:
        message = "Interrupted. Finished runs are kept: a sweep goes on with resume=true, a study by itself."
        print(message + (" Log any that MLflow lacks with: ldl-exp sync" if is_exit_forced() else ""), file=sys.stderr)
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except Exception as error:
        if os.environ.get("HYDRA_FULL_ERROR") or not isinstance(error, InputError | OSError | MemoryError):
            traceback.print_exc()
        print(f"Error: {describe(error)}", file=sys.stderr)
        return 1
