"""Values that come from Python, one row per word: an array in the words' order, or pandas data joined on its labels."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ldl_exp.errors import InputError, listing
from ldl_exp.model.meanings.vectors import checked
from ldl_exp.numerics.arrays import Floats, Ints
from ldl_exp.text import cell_text, find_column


def _is_numbered(index: pd.Index) -> bool:
    """Whether the index is the one that pandas gives to rows without labels."""
    return index.name is None and index.equals(pd.RangeIndex(len(index)))


def _or_by_position(name: str) -> str:
    return f"or pass {name}.to_numpy() if its rows are in the table's order."


def _join(labels: pd.Index, keys: pd.Index, values: pd.DataFrame, name: str) -> Ints:
    """For each key, the row of `values` that has it as its label."""
    if len(absent := keys.difference(labels, sort=False)):
        raise InputError(
            f"{name} has no row labelled {listing(absent, 3)}. Label its rows with the forms or with the table's "
            f"index, {_or_by_position(name)}"
        )
    first = np.flatnonzero(~labels.duplicated())
    repeats = np.flatnonzero(labels.duplicated() & labels.isin(keys))
    twins = first[labels[first].get_indexer(labels[repeats])]
    if (differs := (values.iloc[repeats].to_numpy() != values.iloc[twins].to_numpy()).any(axis=1)).any():
        raise InputError(
            f"{name} has different rows labelled {listing(labels[repeats[differs]].unique(), 3)}. "
            f"Give it the table's index, {_or_by_position(name)}"
        )
    return first[labels[first].get_indexer(keys)]


@dataclass(frozen=True)
class WordLabels:
    """What words can be known by. `cells` is their text, indexed by their places in a table that has `index`.

    Some rows of that table may be left out, and a row with variants has several words.
    """

    cells: pd.DataFrame
    form_column: str
    index: pd.Index

    @property
    def forms(self) -> pd.Series:
        return self.cells[self.form_column]

    def by_position(self, count: int, name: str) -> Ints:
        """Each word's row among `count`, which are either the words' or the whole table's."""
        if count not in (len(self.cells), len(self.index)):
            raise InputError(
                f"{name} has {count:,} rows, but the lexicon has {len(self.index):,}. "
                "Give one row per word, in the lexicon's order."
            )
        return self.cells.index.to_numpy() if count == len(self.index) else np.arange(count)

    def _keys(self, labels: pd.Index) -> tuple[pd.Index, pd.Index]:
        """The labels, and each word's own, in the same terms: a column's text, or the table's index."""
        named = find_column(self.cells.columns, str(labels.name)) if labels.name is not None else []
        own = self.index[self.cells.index]
        if not named and (pd.api.types.is_integer_dtype(labels) or own.isin(labels).all()):
            return labels, own
        return labels.map(cell_text), pd.Index(self.cells[named[0] if named else self.form_column])

    def rows_in(self, values: pd.DataFrame, name: str) -> Ints:
        """Each word's row of `values`."""
        if _is_numbered(values.index) and len(values) in (len(self.cells), len(self.index)):
            if not self.index.is_monotonic_increasing and self.index.sort_values().equals(values.index):
                raise InputError(
                    f"The table's rows are not in the order of its index, so it is unclear which row of {name} is "
                    f"whose. Pass {name}.loc[table.index] to join on the index, {_or_by_position(name)}"
                )
            return self.by_position(len(values), name)
        labels, keys = self._keys(values.index)
        if len(labels) in (len(self.cells), len(self.index)):
            in_order = self.by_position(len(labels), name)
            if labels[in_order].equals(keys):  # then homographs keep their own rows
                return in_order
        return _join(labels, keys, values, name)

    def meanings(self, given: np.ndarray | pd.DataFrame) -> Floats:
        """S, as a copy that later changes to `given` do not reach. One column of text may hold its labels."""
        if not isinstance(given, pd.DataFrame):
            values = checked(given, "meanings")
            return values[self.by_position(len(values), "meanings")]
        given = given.infer_objects()
        text = [name for name, column in given.items() if not pd.api.types.is_numeric_dtype(column)]
        given = given.set_index(text[0]) if len(text) == 1 else given
        return checked(given.astype(float, errors="ignore"), "meanings")[self.rows_in(given, "meanings")]
