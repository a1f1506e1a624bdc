"""`ldl-exp predict --stimuli`: a run's settings of the stimuli, as flags."""

import argparse
import re

lazy import pandas as pd

from ldl_exp.errors import InputError
lazy from ldl_exp.data.stimuli import Stimuli
lazy from ldl_exp.experiment.protocols.stimuli import measure
lazy from ldl_exp.experiment.trial_list import TrialList
lazy from ldl_exp.model.estimator import LDL
lazy from ldl_exp.model.questions.measuring import wanted_of
lazy from ldl_exp.numerics.workspace import Compute
lazy from ldl_exp.progress import progress
lazy from ldl_exp.settings import check, defaults_of

_FLAGS = {"path": "stimuli", "form": "column"}  # the other settings have their own names
_OF_TRIALS = ("prime", "participant", "filter", "lexicality", "learn", "rate", "production_rate", "nonword")


def add_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("stimuli", "As the settings stimuli.* of a run.")
    group.add_argument("--measures", nargs="*", metavar="NAME", help="only these; with --forms, measure those instead")
    group.add_argument("--prime", metavar="COLUMN")
    group.add_argument("--participant", metavar="COLUMN")
    group.add_argument("--filter", nargs="+", metavar="CONDITION", help="the rows that are trials")
    group.add_argument("--lexicality", nargs="+", metavar="COLUMN=VALUE", help="the trials that show words")
    group.add_argument("--learn", action="store_true", default=None, help="update F and G after each trial")
    group.add_argument("--rate", type=float, help="default: 0.001")
    group.add_argument("--production-rate", type=float, metavar="RATE", help="for G; default: --rate")
    group.add_argument("--nonword", nargs="+", metavar="WORD", help="the words whose meanings a nonword evokes")
    group.add_argument("--semantic-density-n", type=int, metavar="N", help="default: 8")
    group.add_argument("--ignore-case", nargs="?", const="true", choices=["true", "false"])
    group.add_argument("--quotes", choices=["true", "false"])
    group.add_argument("--decimal", choices=[".", ","])
    group.add_argument("--delimiter", metavar="NAME")
    group.add_argument("--header", type=int, metavar="LINE")
    group.add_argument("--encoding")
    group.add_argument("--worksheet")


def check_flags(parser: argparse.ArgumentParser, options: argparse.Namespace) -> None:
    for name in () if options.stimuli else _OF_TRIALS:
        if getattr(options, name) is not None:
            parser.error(f"{_flag(name)} needs --stimuli FILE")
    for name in () if options.learn else ("rate", "production_rate", "nonword"):
        if getattr(options, name) is not None:
            parser.error(f"{_flag(name)} needs --learn")
    if options.measures is not None and not (options.stimuli or options.forms or options.forms_file):
        parser.error("--measures needs --stimuli, --forms or --forms-file")


def _flag(setting: str) -> str:
    return "--" + _FLAGS.get(setting, setting).replace("_", "-")


def _in_flags(message: str) -> str:
    return re.sub(rf"\bstimuli\.({'|'.join(defaults_of(Stimuli))})\b", lambda match: _flag(match[1]), message)


def measured_stimuli(model: LDL, options: argparse.Namespace) -> tuple[pd.DataFrame, list[str]]:
    """The table that a run writes as stimuli.csv, and its notes."""
    fitted, given = model.fitted_, {name: getattr(options, _FLAGS.get(name, name)) for name in defaults_of(Stimuli)}
    try:
        settings = check(Stimuli, {name: value for name, value in given.items() if value is not None}, "stimuli")
        wanted = wanted_of(
            fitted, settings.measures, settings.prime is not None, options.semantic_density_n, "--measures"
        )
        sheet = settings.read()
        vocabulary = fitted.mappings.vocabulary
        trials = settings.trials(sheet, fitted.parts.cues, vocabulary.forms, vocabulary.forms_without_vectors)
        with Compute().workspace(progress) as work:
            found = measure(settings, TrialList(sheet, trials), fitted, wanted, work, ~vocabulary.heldout)
    except InputError as error:
        raise InputError(_in_flags(str(error))) from None
    return found.table, list(map(_in_flags, found.notes))
