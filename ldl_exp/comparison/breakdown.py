"""A run's accuracies for each value of some input columns, as runs of their own."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq

from ldl_exp.comparison.traits import ABSENT, BY
from ldl_exp.comparison.word_tables import list_input_columns, read_word_table
from ldl_exp.errors import InputError, listing
from ldl_exp.experiment.intervals import count_distinct_words, estimate_accuracy
from ldl_exp.experiment.metrics import as_metrics, select_derived_values
from ldl_exp.text import column_text, find_column
from ldl_exp.tracking.record import Record
from ldl_exp.tracking.tracker import required_store

_MOST_VALUES = 200


def _words(run: Record, columns: Sequence[str], tasks: Sequence[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The run's words: their values in these columns, and their part and outcomes."""
    with tempfile.TemporaryDirectory() as scratch, required_store() as store:
        if (file := store.download(str(run.run_id), "words.parquet", Path(scratch))) is None:
            raise InputError(f"MLflow has no words.parquet of the run {run.name}. Leave that out by a condition.")
        known, headers = pq.read_schema(file).names, {}
        for name in columns:
            if not (found := find_column(known, f"{name}_input") or find_column(known, name)):
                inputs = listing(list_input_columns(file))
                raise InputError(f"--by: the run {run.name} has no column {name!r}. Choose from: {inputs}.")
            headers[name] = found[0]
        outcomes = ["split", *(f"{task}_correct" for task in tasks)]
        words = read_word_table(file, run, [*headers.values(), *outcomes])
    return pd.DataFrame({name: column_text(words[own]).replace("", ABSENT) for name, own in headers.items()}), words


def _by_value(run: Record, columns: Sequence[str]) -> Iterator[Record]:
    tasks = ["comprehension", *run.algorithms]
    values, words = _words(run, columns, tasks)
    if (groups := values.groupby(list(values), sort=False)).ngroups > _MOST_VALUES:
        raise InputError(
            f"--by gives {groups.ngroups:,} groups, and the limit is {_MOST_VALUES}. Choose another column."
        )
    for chosen, group in groups:
        metrics = select_derived_values(run.metrics, run.algorithms)
        for part, own in words.loc[group.index].groupby("split"):
            metrics |= {f"{part}/words": count_distinct_words(own), f"{part}/rows": len(own)}
            for task in tasks:
                metrics |= as_metrics(f"{part}/{task}", estimate_accuracy(own[f"{task}_correct"], own))
        params = run.params | {BY + name: str(value) for name, value in zip(values, chosen, strict=True)}
        yield replace(run, params=params, metrics=metrics, uid=f"{run.uid} {chosen}")


def broken_down(runs: Sequence[Record], columns: Sequence[str]) -> list[Record]:
    """Without any columns, the runs as they are."""
    return [own for run in runs for own in _by_value(run, columns)] if columns else list(runs)
