"""`ldl-exp predict`, where it produces or scores forms."""

import argparse
import re
from typing import Any

lazy import numpy as np
lazy import pandas as pd

from ldl_exp.errors import InputError, listing
lazy from ldl_exp.data.readers.files import existing
lazy from ldl_exp.data.readers.matrices import read_matrix
lazy from ldl_exp.data.readers.spreadsheets import read_spreadsheet
lazy from ldl_exp.data.tables import typed_cells
lazy from ldl_exp.model.estimator import LDL
lazy from ldl_exp.text import find_column


def add_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("new words, and forms of your own")
    group.add_argument("--base", nargs="+", metavar="FORM", help="inflect each of these for the features")
    group.add_argument("--base-features", metavar="BUNDLE", help="the base's own, if it is not a citation form")
    group.add_argument(
        "--base-column", metavar="COLUMN", help="the bases in --features-file; default: Base, if it has one"
    )
    group.add_argument("--candidates", nargs="+", metavar="FORM", help="score these forms, and produce none")
    group.add_argument("--candidate-column", metavar="COLUMN", help="likewise, a form in each row of --features-file")


def check_flags(parser: argparse.ArgumentParser, options: argparse.Namespace) -> None:
    if (options.base or options.base_features or options.candidates) and not (
        options.features or options.features_file or options.vectors
    ):
        parser.error("--base, --base-features and --candidates need --features, --features-file or --vectors")
    if (options.base_column or options.candidate_column) and not options.features_file:
        parser.error("--base-column and --candidate-column need --features-file")
    if (options.base and options.base_column) or (options.candidates and options.candidate_column):
        parser.error("give forms either in a column or on the command line")


def _bundle(text: str) -> dict[str, str]:
    pairs = [pair.partition("=") for pair in re.split(r",(?=[^,=]+=)", text)]
    if not all(equals for _, equals, _ in pairs):
        raise InputError(f"{text!r} is no bundle of features. Write it like Lexeme=go,Tense=past.")
    if len(bundle := {column.strip(): value for column, _, value in pairs}) < len(pairs):
        raise InputError(f"{text!r} names a column twice. Put a space between bundles.")
    return bundle


def _from_file(model: LDL, options: argparse.Namespace) -> tuple[dict[str, Any], pd.DataFrame]:
    """The arguments that the file gives, a row each; and its other columns. With bases, it may lack some features."""
    columns = model.fitted_.mappings.vocabulary.features.columns
    named = [options.base_column or "Base", *filter(None, [options.candidate_column])]
    sheet = read_spreadsheet(existing(options.features_file, "--features-file"), [*columns, *named])
    used = {}
    if options.base_column or (
        find_column(sheet.cells, "Base") and not find_column(columns, "Base") and not options.base
    ):
        used["base"] = sheet.column(named[0], "--base-column")
    if options.candidate_column:
        used["forms"] = sheet.column(options.candidate_column, "--candidate-column")
    if "base" in used or options.base:
        if not any(find_column(sheet.cells, column) for column in columns[1:]):
            raise InputError(f"{sheet.names[0]} has no column of features. Add some of: {listing(columns[1:])}.")
        columns = [column for column in columns if find_column(sheet.cells, column)]
    elif len(columns) > 1:
        sheet.column(columns[0], "that header", " For new words, give their forms in a column Base instead.")
    features = [sheet.column(column, "that header") for column in columns]
    others = typed_cells(sheet, ())[0].drop(columns=[*features, *used.values()])
    return {"features": sheet.cells[features], **{name: sheet.cells[column] for name, column in used.items()}}, others


def _with_each(arguments: dict[str, Any], name: str, values: list[str]) -> dict[str, Any]:
    """Every row of the arguments with each of the values, which vary fastest."""
    count = len(next(iter(arguments.values())))
    rows = np.repeat(np.arange(count), len(values))
    return {key: own.take(rows, axis=0) for key, own in arguments.items()} | {name: pd.Series(values * count)}


def produced(model: LDL, options: argparse.Namespace) -> pd.DataFrame:
    """The table of `produce` or `score_forms`, and after it the other columns of the user's file."""
    arguments: dict[str, Any]
    if options.features_file:
        arguments, others = _from_file(model, options)
        arguments["others"] = others
    elif options.vectors:
        arguments = {"vectors": read_matrix(existing(options.vectors, "--vectors"))}
    else:
        arguments = {"features": pd.DataFrame(map(_bundle, options.features))}
    for name, values in (("base", options.base), ("forms", options.candidates)):
        arguments = _with_each(arguments, name, values) if values else arguments
    others, base_features = arguments.pop("others", None), options.base_features and _bundle(options.base_features)
    arguments |= {"base_features": base_features, "algorithm": options.algorithm}
    table = model.score_forms(**arguments) if "forms" in arguments else model.produce(**arguments, top=options.top)
    if others is None or not {"base", "forms"} & set(arguments):
        return table
    own = others.rename(columns=lambda name: f"{name}_input" if name in table else name)
    return pd.concat([table, own.iloc[table["row"]].set_axis(table.index)], axis=1)
