"""Writing and reading a model's folder."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from ldl_exp.errors import InputError, describe
from ldl_exp.persistence.checksums import CHECKSUMS_FILE, verify_checksums, write_checksums
from ldl_exp.persistence.contents import Contents, array_file, get_table_file, read_array, read_table
from ldl_exp.persistence.format1 import read_format_1
from ldl_exp.writing import stage_in

FORMAT = 3  # format 2 has the same files, without checksums
_DESCRIPTION = "model.json"


def model_folder(path: str | Path) -> Path:
    """A model's own folder, from that or from the folder of the run which saved it."""
    root = Path(path).expanduser()
    for folder in (root, root / "model"):
        if (folder / _DESCRIPTION).is_file() or (folder / CHECKSUMS_FILE).is_file():
            return folder
    raise InputError(f"There is no saved model in {root}. Name the folder of a run with save_model=true.")


def write(contents: Contents, folder: Path) -> None:
    """The folder appears whole, or not at all."""
    if folder.exists():
        raise InputError(f"{folder} exists already. Save the model in a new folder.")
    listed = {"arrays": {part: list(own) for part, own in contents.arrays.items()}, "tables": list(contents.tables)}
    with stage_in(folder.absolute().parent) as stage:
        (draft := stage / "model").mkdir()
        for part, own in contents.arrays.items():
            for name, array in own.items():
                try:
                    np.save(draft / array_file(part, name), array, allow_pickle=False)
                except ValueError as error:
                    raise InputError(
                        f"{name!r} of the model's {part} cannot be saved ({error}). A state must be a dictionary "
                        "from plain names to NumPy arrays of numbers or text."
                    ) from None
        for name, table in contents.tables.items():
            table.to_parquet(draft / get_table_file(name), index=False)
        description = json.dumps({"format": FORMAT, **contents.about, **listed}, ensure_ascii=False)
        (draft / _DESCRIPTION).write_text(description, encoding="utf-8")
        write_checksums(draft)
        draft.rename(folder)


def _read_contents(directory: Path) -> Contents:
    metadata = json.loads((directory / _DESCRIPTION).read_text(encoding="utf-8"))
    version = metadata["format"]
    if version > FORMAT:
        raise InputError(f"The model in {directory} has format {version}, not {FORMAT}. Upgrade ldl_exp.")
    # The file's presence counts too, so that a corrupted format number cannot disable verification.
    has_checksums = version not in (1, 2) or (directory / CHECKSUMS_FILE).exists()
    if has_checksums:
        verify_checksums(directory, [_DESCRIPTION])
    if version == 1:
        return read_format_1(directory, metadata)
    array_files = {part: {name: array_file(part, name) for name in names} for part, names in metadata["arrays"].items()}
    table_files = {name: get_table_file(name) for name in metadata["tables"]}
    if has_checksums:
        verify_checksums(directory, [file for files in (*array_files.values(), table_files) for file in files.values()])
    arrays = {
        part: {name: read_array(directory / file) for name, file in files.items()}
        for part, files in array_files.items()
    }
    return Contents(metadata, arrays, {name: read_table(directory / file) for name, file in table_files.items()})


@contextmanager
def reading(path: str | Path) -> Iterator[Contents]:
    """Yield the contents of the model at `path`, in the current format.

    An exception from reading them, or from the block that restores them, is reported as a damaged model.
    """
    directory = model_folder(path)
    try:
        yield _read_contents(directory)
    except InputError, MemoryError, PermissionError:
        raise
    except Exception as error:  # parsers of corrupted bytes raise many types, such as tokenize.TokenError
        cause = f"{error.filename} is missing" if isinstance(error, FileNotFoundError) else describe(error)[:200]
        raise InputError(
            f"The model in {directory} is damaged ({cause.removeprefix('ValueError: ')}). Copy or save it again."
        ) from error
