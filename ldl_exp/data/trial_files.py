"""The files that `stimuli.path` names: one file, or a directory or glob with one file per participant."""

import glob
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from ldl_exp.data.readers.files import content_suffix
from ldl_exp.data.readers.trial_json import JSON_SUFFIXES
from ldl_exp.data.readers.workbooks import WORKBOOKS
from ldl_exp.data.sheet import Sheet
from ldl_exp.digests import digest_of
from ldl_exp.errors import InputError, listing
from ldl_exp.text import find_column

FILE_COLUMN = "source_file"
# A directory gives the files of the first kind that it has. PsychoPy saves each session in several formats.
_SUFFIXES_BY_PRIORITY = ((".csv", ".tsv"), tuple(WORKBOOKS), JSON_SUFFIXES, (".txt", ".dat"))


def _is_visible_file(path: Path) -> bool:
    return path.is_file() and not path.name.startswith((".", "~$"))  # ~$ marks Excel's lock files


def list_trial_files(setting: str) -> dict[str, Path] | None:
    """Return the files of a directory or glob in alphabetical order, by their path below the directory that they share.

    Returns None if `setting` is neither, and raises InputError if it matches no table.
    """
    path = Path(setting).expanduser()
    if path.is_dir():
        visible = list(filter(_is_visible_file, path.iterdir()))
        kinds = ([file for file in visible if content_suffix(file) in suffixes] for suffixes in _SUFFIXES_BY_PRIORITY)
        files = next(filter(None, kinds), [])
    elif path.exists() or not set(setting) & set("*?["):
        return None
    else:
        files = list(filter(_is_visible_file, map(Path, glob.glob(str(path), recursive=True))))
    if not files:
        raise InputError(
            f"stimuli.path={setting} matches no table. Name a file, a directory, or a glob like data/*.csv."
        )
    root = os.path.commonpath([file.absolute().parent for file in files])
    return {file.absolute().relative_to(root).as_posix(): file for file in sorted(files)}


def concatenate_sheets(sheets: Mapping[str, Sheet], required_columns: Sequence[str]) -> Sheet:
    """Return the rows of all `sheets`, after a column `FILE_COLUMN` with each row's key in `sheets`.

    Raises InputError if only some sheets have one of `required_columns`, or if two are identical.
    """
    for column in required_columns:
        lacking = [name for name, sheet in sheets.items() if not find_column(sheet.cells, column)]
        if 0 < len(lacking) < len(sheets):
            raise InputError(
                f"The column {column!r} is in the other files, but not in {listing(lacking, 3)}. Move away what is "
                "no participant's data, or select the files with a glob in stimuli.path."
            )
    names_by_digest: dict[str, str] = {}
    headers: dict[str, str] = {}
    frames = []
    for name, sheet in sheets.items():
        if (original := names_by_digest.setdefault(sheet.digest, name)) != name:
            raise InputError(f"{name} is a copy of {original}, so its trials would count twice. Remove one.")
        renamed = {column: headers.setdefault(column.casefold(), column) for column in sheet.cells}
        frames.append(
            sheet.cells.rename(columns=renamed) if len(set(renamed.values())) == len(renamed) else sheet.cells
        )
    sizes, cells = list(map(len, frames)), pd.concat(frames, ignore_index=True).fillna("")
    cells = cells.rename(columns={FILE_COLUMN: f"{FILE_COLUMN}_input"})
    cells.insert(0, FILE_COLUMN, pd.Series(np.repeat(list(sheets), sizes), dtype="str"))
    decimals = {sheet.decimal for sheet in sheets.values()}
    combined = Sheet(
        cells,
        np.concatenate([sheet.lines for sheet in sheets.values()]),
        np.repeat(np.arange(len(sheets)), sizes),
        tuple(sheets),
        digest_of(repr(names_by_digest).encode()),
    )
    notes = dict.fromkeys(note for sheet in sheets.values() for note in sheet.notes)
    return replace(combined, decimal=decimals.pop() if len(decimals) == 1 else None, notes=tuple(notes))
