"""A table of text cells that remembers where each row came from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ldl_exp.digests import digest_of
from ldl_exp.errors import InputError, listing
from ldl_exp.numerics.arrays import Bools, Ints
from ldl_exp.text import clean, column_text, find_column


class EmptyTable(InputError):
    """A file has no rows below its header."""


@dataclass(frozen=True)
class Sheet:
    """`cells` is indexed by the row's number in the input, from 0. Row i stood in `names[source[i]]`."""

    cells: pd.DataFrame
    lines: Ints
    source: Ints
    names: tuple[str, ...]
    digest: str
    decimal: str | None = None  # the decimal mark that this kind of file is known to use
    stated_decimal: str | None = None  # the one that the user has named
    typed: pd.DataFrame | None = None  # of a DataFrame: its columns of numbers and truth values, as they were
    notes: tuple[str, ...] = ()  # what its reader wants the user to know
    spelling: str | None = None  # the column of ordinary spellings, if the forms are phones
    events: Ints | None = None  # the rows' numbers in the order in which they occurred, if the file gives that

    @classmethod
    def of(cls, cells: pd.DataFrame, lines: Sequence[int], name: str, digest: str, decimal: str | None) -> Sheet:
        if cells.empty:
            raise EmptyTable(f"{name} has no rows of words. Give a table with a header and one word per row.")
        return cls(cells, np.array(lines), np.zeros(len(cells), dtype=int), (name,), digest, decimal)

    @classmethod
    def from_frame(cls, frame: pd.DataFrame, name: str = "the table") -> Sheet:
        """A DataFrame's values as text, as they would come from a file. Its index is not used."""
        if len({clean(str(column)) for column in frame.columns}) < frame.shape[1]:
            raise InputError(f"Two columns of {name} have one name. Rename one.")
        frame = frame.reset_index(drop=True).rename(columns=lambda column: clean(str(column))).infer_objects()
        cells = pd.DataFrame({column: column_text(values) for column, values in frame.items()})
        content = repr(list(cells)).encode() + pd.util.hash_pandas_object(cells).to_numpy().tobytes()
        sheet = cls.of(cells, range(1, len(cells) + 1), name, digest_of(content), ".")
        return replace(sheet, typed=frame.select_dtypes(["number", "bool", "boolean"]).copy())

    def __len__(self) -> int:
        return len(self.cells)

    def column(self, name: str, key: str, advice: str = "") -> str:
        """The header of the column that the setting `key` calls `name`. `advice` ends the message if there is none."""
        found = find_column(self.cells.columns, name)
        if len(found) > 1:
            raise InputError(f"{key}: {name!r} could be any of {listing(found)}. Write the name exactly.")
        if not found:
            raise InputError(
                f"{self.names[0]} has no column {name!r}. Set {key} to one of: {listing(self.cells.columns, 20)}."
                + advice
            )
        return found[0]

    def place(self, row: int) -> str:
        return f"{self.names[self.source[row]]}, line {self.lines[row]}"

    def with_rows(self, cells: pd.DataFrame, rows: Ints) -> Sheet:
        """A new table, whose i-th row comes from this one's `rows[i]`."""
        return replace(self, cells=cells, lines=self.lines[rows], source=self.source[rows])

    def keep(self, rows: Bools) -> Sheet:
        return self.with_rows(self.cells[rows], np.flatnonzero(rows))

    def noting(self, *notes: str) -> Sheet:
        return replace(self, notes=(*self.notes, *notes))

    def followed_by(self, other: Sheet) -> Sheet:
        """Both tables' rows. A column that one of them lacks is empty there."""
        matched = {c: found[0] for c in other.cells.columns if (found := find_column(self.cells.columns, c))}
        return Sheet(
            pd.concat([self.cells, other.cells.rename(columns=matched)], ignore_index=True).fillna(""),
            np.concatenate([self.lines, other.lines]),
            np.concatenate([self.source, other.source + len(self.names)]),
            self.names + other.names,
            digest_of((self.digest + other.digest).encode()),
            self.decimal if self.decimal == other.decimal else None,
            notes=tuple(dict.fromkeys(self.notes + other.notes)),
            spelling=self.spelling,
            events=self.events,
        )
