"""`ldl-exp inspect`."""

import argparse
from dataclasses import fields
from pathlib import Path

from ldl_exp.cli.arguments import composer_for, override_parser
from ldl_exp.errors import InputError
from ldl_exp.shell import format_command
lazy from ldl_exp.config.compose import Composer
lazy from ldl_exp.config.overrides import in_hydra_grammar, quote
lazy from ldl_exp.data.datasets.table import Table
lazy from ldl_exp.data.guessing import guess_columns, guess_kind, is_trial_list
lazy from ldl_exp.data.lexicon import Lexicon
lazy from ldl_exp.data.missing_values import is_missing
lazy from ldl_exp.data.readers.files import existing
lazy from ldl_exp.experiment.config import Config
lazy from ldl_exp.experiment.corpus import InMemory, Source, read_lexicon
lazy from ldl_exp.experiment.notes import on_reading
lazy from ldl_exp.model.cues.letters import Letters, are_spaced_phones
lazy from ldl_exp.model.cues.syllables import Syllables
lazy from ldl_exp.report import inspection
lazy from ldl_exp.report.terminal import say

_HELP = """usage: ldl-exp inspect [FILE] [SETTING=VALUE ...]

Show how a file, or a dataset's folder, is read: its rows, its features, some forms cut into cues, the rows that are
left out, and how many words have a vector. It ends with a command to run, and fits and writes nothing.

It takes a run's settings and flags (see ldl-exp --help). The kind of dataset and its columns are guessed unless the
settings name them. Where the file does not show which column is which, it names the setting to add."""
_SPLITS: tuple[list[str], ...] = ([], ["split=random"], ["split=none"])  # the first that works is proposed
# The Rescorla-Wagner model of pyndl.
_EVENT_SETTINGS = {
    "cues": "listed",
    "semantics": "one_hot",
    "solver": "widrow_hoff",
    "split": "none",
    "production": "[]",
}


def _config(composer: Composer, overrides: list[str]) -> Config:
    return Config.of(composer.values(in_hydra_grammar(overrides)))


def _override(key: str, value: str | list[str]) -> str:
    def written(text: str) -> str:
        return quote(text) if text == "null" or set(text) & set(",[]'\"") else text

    return f"{key}=[{','.join(map(written, value))}]" if isinstance(value, list) else f"{key}={written(value)}"


def _dataset_settings(composer: Composer, file: str, typed: dict[str, str]) -> list[str]:
    """What must stand before the `typed` settings for a run to read this file."""
    path = existing(file, "the file's name", or_folder=True)
    of_tables = {f"dataset.{field.name}" for field in fields(Table)}
    table = _config(composer, ["dataset=table", *(f"{k}={v}" for k, v in typed.items() if k in of_tables)]).dataset
    assert isinstance(table, Table)
    kind = typed.get("dataset") or guess_kind(path, table)
    if "dataset" not in typed and "dataset.form" in typed and kind == "wide":
        kind = "table"
    form = table.form if "dataset.form" in typed else None
    columns = guess_columns(path, table, form, "dataset.features" in typed) if kind == "table" else {}
    settings = {"dataset": kind, "dataset.path": file} | {f"dataset.{key}": value for key, value in columns.items()}
    overrides = [_override(key, value) for key, value in settings.items() if key not in typed]
    return overrides + [
        f"{key}={value}" for key, value in _EVENT_SETTINGS.items() if kind == "pyndl" and key not in typed
    ]


def _has_complete_counts(lexicon: Lexicon) -> bool:
    counts = lexicon.sheet.cells.get("frequency")
    return counts is not None and not is_missing(counts).any()


def _list_splits(overrides: list[str], source: Source) -> list[list[str]]:
    """Return the split settings to try. A random split is pointless where no two words share a simulated feature."""
    if any(override.startswith("split") for override in overrides):
        return [[]]
    has_shared_meanings = source.vectors is not None or len(source.lexicon.features.columns) > 1
    return list(_SPLITS) if has_shared_meanings else [_SPLITS[0], _SPLITS[-1]]


def _cue_settings(config: Config, source: Source) -> list[str]:
    cues = config.cues
    if not isinstance(cues, Letters | Syllables) or cues.separator is not None:
        return []
    if not are_spaced_phones(source.lexicon.column(cues.column, "cues.column").tolist()):
        return []
    return ["cues.separator= ", *(["cues.phones=true"] if isinstance(cues, Syllables) else [])]


def _file_and_settings(options: argparse.Namespace) -> tuple[str | None, list[str]]:
    files = [text for text in options.overrides if Path(text[:255]).exists() or not ("=" in text or text[:1] == "~")]
    files += [text for text in options.overrides if text.startswith("~/") and text not in files]
    if len(files) > 1:
        raise InputError(f"inspect takes one file, and got {files[0]} and {files[1]}. Write settings as key=value.")
    if not options.overrides and not options.saved:
        raise InputError("Name a file, as in: ldl-exp inspect verbs.csv")
    return next(iter(files), None), [text for text in options.overrides if text not in files]


def main(arguments: list[str]) -> int:
    if {"-h", "--help"} & set(arguments):
        print(_HELP)
        return 0
    options = override_parser().parse_intermixed_args(arguments)
    file, overrides = _file_and_settings(options)

    composer, flags = composer_for(options)
    typed = dict(override.partition("=")[::2] for override in overrides)
    guessed = _dataset_settings(composer, file, typed) if file else []
    if guessed:
        say(f"Guessed: {format_command(guessed)}\n", "dim")
    config = _config(composer, overrides := [*guessed, *overrides])
    lexicon = read_lexicon(config, InMemory())
    if "dataset=paralex" in guessed and "dataset.frequency" not in typed and _has_complete_counts(lexicon):
        config = _config(composer, overrides := [*overrides, "dataset.frequency=frequency"])
        lexicon = read_lexicon(config, InMemory())
    inspection.show_lexicon(lexicon, config.dataset.label)
    source = Source.with_meanings(lexicon, config, InMemory())
    inspection.show_vectors(source)
    config = _config(composer, overrides := [*overrides, *_cue_settings(config, source)])
    population = source.population(config.cues)
    inspection.show_cues(source.lexicon, population.forms, config.cues)
    for note in [*on_reading(source), *population.forms.notes()]:
        say(f"Note: {note.partition(' (listed in')[0].rstrip('.')}.", "yellow")
    if file and is_trial_list(lexicon.sheet.cells):
        stimuli = format_command([_override("stimuli.path", file), _override("stimuli.form", lexicon.form_column)])
        say(f"Note: This looks like a trial list. To measure its trials, add to a lexicon's run: {stimuli}", "yellow")
    for split in _list_splits(overrides, source):
        try:
            _config(composer, [*overrides, *split]).split.folds(population, config.split_rng())
        except InputError as error:
            refusal = error
        else:
            say(f"\nTo run it:\n{format_command(['ldl-exp', *flags, *overrides, *split])}")
            return 0
    raise refusal
