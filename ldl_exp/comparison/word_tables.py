"""Reading a stored word table, with its repeated words identified."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq

from ldl_exp.comparison.definitions import is_legacy
from ldl_exp.experiment.intervals import WORD_ROW
from ldl_exp.text import find_column
from ldl_exp.tracking.record import Record


def list_input_columns(file: Path) -> list[str]:
    """Return the columns of the word table in `file` that come from the user's table."""
    names = pq.read_schema(file).names
    return names[1 : names.index("split")]


def read_word_table(file: Path, run: Record | None, columns: Sequence[str] | None = None) -> pd.DataFrame:
    """Return `columns` of words.parquet, or all, and `WORD_ROW` if the table repeats a word.

    Releases before 0.3 did not store `WORD_ROW`. In their tables, two rows are one word if they agree in the form and
    in the columns of dataset.features or, without those, in every input column.
    """
    names = pq.read_schema(file).names
    words = pd.read_parquet(file, columns=[n for n in names if columns is None or n in (*columns, WORD_ROW)])
    if run is not None and is_legacy(run.metrics):
        inputs = list_input_columns(file)
        features = run.params.get("dataset.features", "")[1:-1].split(",")
        keys = ["target_form", *([column for name in features for column in find_column(inputs, name)] or inputs)]
        identities = pd.read_parquet(file, columns=["row", *keys])
        words[WORD_ROW] = identities.groupby(keys, dropna=False)["row"].transform("first")
    return words
