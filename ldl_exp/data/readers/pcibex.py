"""PCIbex results: rows without a header, whose columns are named in comments that can change between rows."""

import re
from pathlib import Path

from ldl_exp.data.readers.files import EMPTY_CELL_BYTES, check_expanded_size
from ldl_exp.data.readers.headers import Rows
from ldl_exp.errors import InputError

_MARKER = "Columns below this comment are as follows"
_COLUMN_COMMENT = re.compile(r"#\s*(\d+)\. (.+?)\.?\s*")


def is_pcibex_results(lines: list[str]) -> bool:
    """Return whether `lines`, the first non-empty ones of a file, begin PCIbex's results."""
    return bool(lines) and lines[0].startswith("#") and any(line.startswith("#") and _MARKER in line for line in lines)


def read_pcibex_rows(lines: list[str], path: Path) -> Rows:
    """Return a header with every column that any comment names, and the rows of `lines` aligned with it.

    A comment renames the column with its number for all rows below. Commas within a value are written as %2C.
    """
    names: dict[int, str] = {}
    indices: dict[str, int] = {}
    records: list[tuple[int, dict[int, str]]] = []
    for number, line in enumerate(map(str.strip, lines), 1):
        if match := _COLUMN_COMMENT.fullmatch(line):
            names[int(match[1])] = match[2]
        elif re.match(r"#\s*Line \d+:", line):
            raise InputError(
                f"{path.name}, line {number}: these PCIbex results spread a trial over several lines. Convert them to "
                "a table with one row per trial, with read.pcibex in R."
            )
        elif line and not line.startswith("#"):
            record: dict[int, str] = {}
            for position, cell in enumerate(line.split(","), 1):
                if position not in names:
                    raise InputError(
                        f"{path.name}, line {number}: no comment of these PCIbex results names column {position}. "
                        "Download the results again, and do not edit them."
                    )
                index = indices.setdefault(names[position], len(indices))
                if index in record:  # a logged value may have the name of a standard column
                    index = indices.setdefault(f"{names[position]}_{position}", len(indices))
                record[index] = cell.replace("%2C", ",").strip()
            records.append((number, record))
    check_expanded_size(EMPTY_CELL_BYTES * len(records) * len(indices), path)
    rows = [(number, [record.get(index, "") for index in range(len(indices))]) for number, record in records]
    return [(1, list(indices)), *rows]
