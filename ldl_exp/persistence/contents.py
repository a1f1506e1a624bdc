"""What a model's folder holds, and how its files are named."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
lazy from pyarrow import parquet


@dataclass(frozen=True)
class Contents:
    """`arrays` are named within their part of the model, such as `arrays["F"]["matrix"]`."""

    about: dict[str, Any]
    arrays: dict[str, dict[str, np.ndarray]]
    tables: dict[str, pd.DataFrame]


def array_file(part: str, name: str = "matrix") -> str:
    """F.npy for F's matrix, and PART_NAME.npy for the others."""
    stem = part if name == "matrix" else f"{part}_{name}"
    if not re.fullmatch(r"\w+", stem, re.ASCII):
        raise ValueError(f"{stem!r} is no name for an array")
    return f"{stem}.npy"


def get_table_file(name: str) -> str:
    return f"{Path(name).name}.parquet"


def read_array(file: Path) -> np.ndarray:
    """Memory-map `file`. Raise ValueError if its header does not describe its data."""
    mapped = np.load(file, mmap_mode="c", allow_pickle=False)
    if not mapped.dtype.isnative or mapped.offset + mapped.nbytes != file.stat().st_size:
        raise ValueError(f"the header of {file.name} does not match its data")
    if mapped.dtype.kind == "U":
        mapped.tobytes().decode("utf-32-le")  # NumPy does not validate code points
    return np.asarray(mapped)


def read_table(file: Path) -> pd.DataFrame:
    """Read the Parquet `file`. Raise ValueError if it is malformed."""
    try:
        with parquet.ParquetFile(file) as reader:
            table = reader.read(use_threads=False)
        table.validate(full=True)  # the reader does not validate UTF-8
    except pa.ArrowException as error:
        raise ValueError(f"{file.name} is not valid Parquet: {error}") from error
    return table.to_pandas(ignore_metadata=True)
