"""Command-line arguments, with errors of one line."""

import argparse
import os
from pathlib import Path
from typing import NoReturn

from ldl_exp.conf_folder import PLUGINS
from ldl_exp.errors import InputError
lazy from ldl_exp.config.compose import Composer


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}. See {self.prog} --help.")


def override_parser() -> Parser:
    """For the commands that take overrides, between which flags may stand."""
    parser = Parser("ldl-exp", add_help=False, allow_abbrev=False)
    parser.add_argument("overrides", nargs="*")
    parser.add_argument("--from", dest="saved")
    parser.add_argument("--config-dir", "-cd", "--config-path", "-cp")
    parser.add_argument("--config-name", "-cn")
    return parser


def composer_for(options: argparse.Namespace) -> tuple[Composer, list[str]]:
    """The composer that the flags ask for, and flags that would ask for it again."""
    folder, saved = options.config_dir, options.saved
    named = Path(folder or ".") / f"{(options.config_name or 'config').removesuffix('.yaml')}.yaml"
    if options.config_name or (folder and named.is_file()):
        saved = saved or str(named)
    flags = [f"{flag}={value}" for flag, value in (("--config-dir", folder), ("--from", saved)) if value]
    flags += [f"--plugin={name}" for name in os.environ.get(PLUGINS, "").split(os.pathsep) if name]
    return Composer(folder, saved), flags
