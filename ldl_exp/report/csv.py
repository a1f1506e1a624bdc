"""CSV in which text stays text."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

_NUMBER = r"^[+-]([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]+)?$"


def _guard(texts: pa.Array) -> pa.Array:
    """Put an apostrophe before what a spreadsheet would run as a formula."""
    risky = pc.match_substring_regex(texts, r"^[=+\-@\t\r]")
    if not pc.any(risky).as_py():
        return texts
    risky = pc.and_not(risky, pc.match_substring_regex(texts, _NUMBER))
    return pc.if_else(risky, pc.utf8_replace_slice(texts, 0, 0, "'"), texts)


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """UTF-8, commas, decimal points, and nothing for a missing value."""
    columns = [pa.array(values, from_pandas=True) for _, values in frame.items()]
    columns = [_guard(c) if c.type in (pa.string(), pa.large_string()) else c for c in columns]
    names = _guard(pa.array([str(name) for name in frame.columns], pa.string())).to_pylist()
    with path.open("wb") as file:
        csv.write_csv(pa.table(columns, names=names), file)
