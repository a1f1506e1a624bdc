"""NumPy's .npy and .npz files. Pickled arrays are refused."""

import io
import zlib
from pathlib import Path
from tokenize import TokenError
from typing import IO
from zipfile import BadZipFile, ZipFile

import numpy as np

from ldl_exp.data.readers.files import check_archive_size, read_bytes
from ldl_exp.data.readers.foreign_formats import SIGNATURE_BYTES, refuse_foreign_format, refuse_placeholder
from ldl_exp.errors import InputError, listing
from ldl_exp.text import clean

_NUMERIC_KINDS, _TEXT_KINDS = "biuf", "US"


def _read_array(file: IO[bytes], name: str) -> np.ndarray:
    try:
        return np.lib.format.read_array(file, allow_pickle=False)
    except (ValueError, SyntaxError, TokenError, TypeError, MemoryError, OverflowError) as error:
        advice = "Save it with numpy.save"
        if "pickle" in str(error):
            advice = "No pickle is loaded: save numbers with dtype=float, and words with dtype=str"
        raise InputError(f"{name} is not an array of numbers or words ({error}). {advice}.") from None


def read_npy(path: Path) -> np.ndarray:
    with path.open("rb") if path.suffix.lower() == ".npy" else io.BytesIO(read_bytes(path)) as file:
        if not (head := file.read(SIGNATURE_BYTES)).startswith(np.lib.format.MAGIC_PREFIX):
            refuse_foreign_format(head, path.name)
        file.seek(0)
        return _read_array(file, path.name)


def _read_members(path: Path) -> dict[str, np.ndarray]:
    refuse_placeholder(path)
    try:
        with ZipFile(path) as archive:
            check_archive_size(archive, path)
            names = {member.removesuffix(".npy"): member for member in archive.namelist()}
            return {
                key: _read_array(archive.open(member), f"{key[:60]!r} in {path.name}") for key, member in names.items()
            }
    except InputError, PermissionError:
        raise
    except (BadZipFile, EOFError, OSError, RuntimeError, ValueError, zlib.error) as error:
        raise InputError(f"{path.name} is not a readable NumPy archive ({error}). Save it with numpy.savez.") from None


def read_npz(path: Path) -> tuple[np.ndarray, list[str] | None]:
    """Return the matrix and its words: either one 2-D array beside an array of words, or a vector under each word."""
    arrays = {key: array for key, array in _read_members(path).items() if array.size}
    if {"format", "shape", "data"} <= arrays.keys() and arrays["format"].dtype.kind in _TEXT_KINDS:
        raise InputError(f"{path.name} is a SciPy sparse matrix. Save it with numpy.save(file, matrix.toarray()).")
    numeric = {key: array for key, array in arrays.items() if array.dtype.kind in _NUMERIC_KINDS}
    shapes = {array.shape for array in numeric.values()}
    if len(numeric) == len(arrays) and len(shapes) == 1 and len(shapes.pop()) == 1:
        return np.stack(list(numeric.values())), list(map(clean, numeric))
    matrices = [array for array in numeric.values() if array.ndim == 2]
    labels = [array for array in arrays.values() if array.dtype.kind in _TEXT_KINDS and array.ndim == 1]
    matching = [array for array in labels if matrices and len(array) == len(matrices[0])]
    if len(matrices) != 1 or len(matching) != bool(labels):
        contents = listing((f"{key} {array.shape}" for key, array in arrays.items()), 6)
        raise InputError(
            f"{path.name} must have one matrix and at most one array with a word for each row, but has: "
            f"{contents or 'nothing'}. Save it with numpy.savez(file, words=..., vectors=...)."
        )
    if not matching:
        return matrices[0], None
    try:
        words = [word.decode() if isinstance(word, bytes) else word.encode().decode() for word in matching[0].tolist()]
    except ValueError, SystemError:
        raise InputError(f"The words of {path.name} are not valid Unicode. Save them with dtype=str.") from None
    return matrices[0], list(map(clean, words))
