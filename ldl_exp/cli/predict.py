"""`ldl-exp predict`."""

import argparse
import tempfile
from pathlib import Path

lazy import pandas as pd

from ldl_exp.cli import predict_forms, predict_stimuli
from ldl_exp.cli.arguments import Parser
from ldl_exp.errors import InputError
lazy from ldl_exp.data.readers.files import content_suffix, existing, read_lines
lazy from ldl_exp.data.readers.spreadsheets import read_spreadsheet
lazy from ldl_exp.data.readers.workbooks import WORKBOOKS
lazy from ldl_exp.model.estimator import LDL, load_model
lazy from ldl_exp.model.questions.evaluation import TOP
lazy from ldl_exp.report.csv import write_csv
lazy from ldl_exp.report.terminal import say, show
lazy from ldl_exp.tracking.lookup import run_file

_MOST_SHOWN = 200


def _options(arguments: list[str]) -> argparse.Namespace:
    parser = Parser("ldl-exp predict", description="Use a model that a run has saved with save_model=true.")
    parser.add_argument("model", help="the run's folder, name or MLflow id, or the model's own folder")
    job = parser.add_mutually_exclusive_group(required=True)
    job.add_argument("--forms", nargs="+", metavar="FORM", help="understand these forms")
    job.add_argument("--forms-file", metavar="FILE", help="understand the forms of a text file, one on each line")
    job.add_argument("--features", nargs="+", metavar="BUNDLE", help="produce forms for, e.g., Lexeme=go,Tense=past")
    job.add_argument("--features-file", metavar="FILE", help="produce forms for a spreadsheet with the feature columns")
    job.add_argument("--vectors", metavar="FILE", help="produce forms for the rows of a .npy or text matrix")
    job.add_argument("--stimuli", metavar="FILE", help="measure the trials of a spreadsheet, with or without learning")
    job.add_argument(
        "--export", type=Path, metavar="FOLDER", help="write labelled C, S, F, G and feature vectors as CSV"
    )
    parser.add_argument("--column", help="the column of forms in --stimuli, or in a spreadsheet as --forms-file")
    parser.add_argument("--algorithm", help="default: all that the model was saved with")
    parser.add_argument("--top", type=int, help="candidates per word; default: 5")
    parser.add_argument("--output", type=Path, metavar="FILE", help="write the table as CSV")
    predict_forms.add_flags(parser)
    predict_stimuli.add_flags(parser)
    options = parser.parse_args(arguments)
    predict_forms.check_flags(parser, options)
    predict_stimuli.check_flags(parser, options)
    if options.output and options.output.suffix.lower() != ".csv":
        parser.error("the name of --output must end in .csv")
    return options


def _forms(model: LDL, options: argparse.Namespace) -> list[str]:
    if options.forms:
        known = model.fitted_.mappings.vocabulary.forms.spelled
        if "," in "".join(options.forms) and not known.str.contains(",", regex=False).any():
            raise InputError("No word of the model holds a comma. Put spaces between the forms.")
        return options.forms
    path = existing(options.forms_file, "--forms-file")
    if options.column:
        sheet = read_spreadsheet(path, [options.column])
        return sheet.cells[sheet.column(options.column, "--column")].tolist()
    if content_suffix(path) in {".csv", ".tsv", *WORKBOOKS}:
        raise InputError(f"{path.name} is a table. Name its column of forms with --column.")
    return [line for _, line in read_lines(path)]


def _predict(model: LDL, options: argparse.Namespace) -> pd.DataFrame:
    if options.measures is not None:
        forms = _forms(model, options)
        return model.measures(forms, names=options.measures, semantic_density_n=options.semantic_density_n)
    if options.forms or options.forms_file:
        return model.understand(_forms(model, options), TOP if options.top is None else options.top)
    return predict_forms.produced(model, options)


def main(arguments: list[str]) -> int:
    options = _options(arguments)

    for path in (
        [options.export / f"{name}.csv" for name in (*"CSFG", "features")] if options.export else [options.output]
    ):
        if path and path.exists():
            raise InputError(f"{path} exists already. Remove it, or choose another name.")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        local = Path(options.model).expanduser()
        model = load_model(local if local.is_dir() else run_file(options.model, "model", Path(scratch))[0])
        if options.export:
            options.export.mkdir(parents=True, exist_ok=True)
            matrices = model.matrices() | ({"features": vectors} if len(vectors := model.feature_vectors()) else {})
            for name, matrix in matrices.items():
                write_csv(matrix.reset_index(allow_duplicates=True), options.export / f"{name}.csv")
            say(f"Wrote {', '.join(f'{name}.csv' for name in matrices)} in {options.export}")
            return 0
        table, notes = (
            predict_stimuli.measured_stimuli(model, options) if options.stimuli else (_predict(model, options), [])
        )
    for note in notes:
        say(f"Note: {note}", "yellow")
    if (
        not options.stimuli
        and "predicted" in table
        and (table["predicted"] == "").any()
        and (separator := model.fitted_.mappings.vocabulary.forms.separator)
    ):
        say(f"Some forms have no known cue. This model needs {separator!r} between their tokens.", "yellow")
    if options.output:
        write_csv(table, options.output)
        say(f"Wrote {len(table):,} rows to {options.output}")
    else:
        show(table.head(_MOST_SHOWN).loc[:, ~table.isin([""]).all()])
        if len(table) > _MOST_SHOWN:
            say(f"These are {_MOST_SHOWN} of {len(table):,} rows. --output FILE writes all.")
    return 0
