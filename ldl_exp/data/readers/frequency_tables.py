"""Paralex's table of frequencies: each row has one value from one source, for a form, a lexeme, a cell or a pair."""

import pandas as pd

from ldl_exp.data.readers.numbers import format_numbers, read_numbers
from ldl_exp.data.sheet import Sheet
from ldl_exp.errors import InputError

# The columns that identify what a row counts, and the column that gets its value. The earlier entry has priority.
_LEVELS = (
    (["form"], "frequency"),
    (["lexeme", "cell"], "frequency"),
    (["lexeme"], "lexeme_frequency"),
    (["cell"], "cell_frequency"),
)
_KEYS = ["form", "lexeme", "cell"]
_MAX_SOURCES = 100


def join_frequencies(forms: pd.DataFrame, table: Sheet) -> pd.DataFrame:
    """Return `forms` with a column for each level that `table` counts. A form without a value has an empty cell.

    Counts of different sources are not comparable, so each source then has a column, such as frequency_SOURCE.
    """
    value_column = next((name for name in ("value", "frequency") if name in table.cells), None)
    if value_column is None:
        raise InputError(f"{table.names[0]} has no column value, which the standard asks for. Correct its header.")
    counts = table.cells.reindex(columns=[*_KEYS, "source"], fill_value="")
    counts = counts.assign(value=read_numbers(table, value_column)).dropna(subset="value")
    if counts["source"].nunique() > _MAX_SOURCES:
        raise InputError(f"{table.names[0]} has over {_MAX_SOURCES} sources. Keep the rows of those you need.")
    identifiers = forms.reindex(columns=["form_id", "lexeme", "cell"], fill_value="").set_axis(_KEYS, axis=1)
    columns: dict[str, dict[str, pd.Series]] = {}
    for keys, name in _LEVELS:
        is_at_level = (counts[keys] != "").all(axis=1)
        for source, rows in counts[is_at_level].groupby("source", sort=False):
            values = identifiers.join(rows.groupby(keys)["value"].sum(), on=keys)["value"]
            by_source = columns.setdefault(name, {})
            by_source[source] = by_source.get(source, values).fillna(values)
        counts = counts[~is_at_level]
    joined = {
        name if len(by_source) == 1 and name not in forms else f"{name}_{source or 'table'}": values
        for name, by_source in columns.items()
        for source, values in by_source.items()
    }
    return forms.assign(**{name: format_numbers(values) for name, values in joined.items() if name not in forms})
