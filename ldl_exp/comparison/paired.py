"""Is one run better than another on the same words?"""

import tempfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import pandas as pd
from scipy import special

from ldl_exp.comparison.definitions import migrate_record
from ldl_exp.comparison.derived import collect_derived_values, find_differing_names, format_range, format_shared_values
from ldl_exp.comparison.export import Document
from ldl_exp.comparison.traits import ABSENT, differing, shared, shown_key, shown_value, traits_of
from ldl_exp.comparison.word_tables import read_word_table
from ldl_exp.data.repeats import joined_groups
from ldl_exp.errors import InputError
from ldl_exp.experiment.intervals import WORD_ROW
from ldl_exp.experiment.metrics import LEARNT, NEW, parts_of
from ldl_exp.report.summaries import percent, subset_name
from ldl_exp.tracking.lookup import run_file
from ldl_exp.tracking.record import GROUP, Record


def mcnemar(only_first: int, only_second: int) -> float:
    """The exact two-sided p of McNemar's test, from the words that just one of two runs has right."""
    differing = only_first + only_second
    return min(1.0, 2 * float(special.bdtr(min(only_first, only_second), differing, 0.5))) if differing else 1.0


def _tasks(words: pd.DataFrame) -> list[str]:
    return [column.removesuffix("_target_rank") for column in words.columns if column.endswith("_target_rank")]


def _parts(words: pd.DataFrame) -> dict[str, pd.DataFrame]:
    return {part: own.reset_index(drop=True) for part, own in parts_of(words)}


def _subsets(part: str, a: pd.DataFrame, b: pd.DataFrame) -> Iterator[tuple[str, pd.Series]]:
    """All the part's words; then those that are new to both runs, if they are some and not all."""
    yield part, pd.Series(True, a.index)
    for subset, column in NEW.items():
        if column in a and column in b and 0 < (new := a[column] & b[column]).sum() < len(a):
            yield f"{part}, {subset_name(subset)}", new
    is_learnt = pd.Series(True, a.index) & a.get(LEARNT, True) & b.get(LEARNT, True)
    if part == "train" and 0 < is_learnt.sum() < len(a):
        yield f"{part}, learnt by both", is_learnt


def _select_distinct_words(first: pd.DataFrame, second: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return both tables with only the first row of each word. Rows are one word if either table says so."""
    word_ids = joined_groups(*(words.get(WORD_ROW, words["row"]).factorize()[0] for words in (first, second)))
    is_first = ~pd.Series(word_ids).duplicated()
    return first[is_first], second[is_first]


def paired_test(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """Compare two word tables task by task. Two runs with one algorithm each are compared on those."""
    own, other = _tasks(first), _tasks(second)
    pairs = [(task, task) for task in own if task in other]
    if len(own) == len(other) == 2 and own != other:
        pairs.append((own[1], other[1]))
    rows, others = [], _parts(second)
    for part, a in _parts(first).items():
        if (b := others.get(part)) is None:
            continue
        if a["row"].tolist() != b["row"].tolist() or a["target_form"].tolist() != b["target_form"].tolist():
            raise InputError(
                "The two runs did not evaluate the same words. Give both the same dataset, split and seed. A careful "
                "split depends on the cues, so across cue types add a setting such as split.cues=[letter3,syllable2]."
            )
        a, b = _select_distinct_words(a, b)
        for (name, chosen), (x, y) in product(_subsets(part, a, b), pairs):
            left, right = a.loc[chosen, f"{x}_correct"], b.loc[chosen, f"{y}_correct"]
            only = int((left & ~right).sum()), int((right & ~left).sum())
            task = x if x == y else f"{x} / {y}"
            rows.append((name, task, len(left), left.mean(), right.mean(), *only, mcnemar(*only)))
    if not rows:
        raise InputError("The two runs share no evaluated part. Give both the same split and evaluate.")
    return pd.DataFrame(rows, columns=["part", "task", "words", "first", "second", "only first", "only second", "p"])


def _about(names: tuple[str, str], records: list[Record | None]) -> dict[str, str]:
    """Which runs they are, how they differ, what they share, and their notes."""
    sides = dict(zip(("first", "second"), names, strict=True))
    runs = [migrate_record(record) for record in records if record]
    if len(runs) < 2:
        return {f"{side} run": f"{name}." for side, name in sides.items()}
    traits = [traits_of(run) | {"seed": run.params["seed"]} for run in runs]
    about, keys, derived = {}, differing(traits), collect_derived_values([[run] for run in runs])
    for (side, name), run, own, run_derived in zip(sides.items(), runs, traits, derived, strict=True):
        where = [f"of {run.tags[GROUP]}"] if GROUP in run.tags else []
        where += [f"MLflow id {run.run_id[:8]}"] if run.run_id else []
        values = [f"{shown_key(key)}={shown_value(key, own.get(key, ABSENT))}" for key in keys]
        values += [f"{key}={format_range(run_derived.get(key, ()))}" for key in find_differing_names(derived)]
        about[f"{side} run"] = ", ".join([name, *where, *values]) + "."
    about["both runs"] = (
        f"{', '.join([shared(traits), *format_shared_values(derived)])}. Other settings have their defaults."
    )
    return about | {f"notes on the {side}": " ".join(r.notes) for side, r in zip(sides, runs, strict=True) if r.notes}


def paired_runs(first: str, second: str) -> Document:
    """Each run is given by its folder, its name or its MLflow id."""
    tables, records = [], []
    for run in (first, second):
        with tempfile.TemporaryDirectory() as scratch:
            file, record = run_file(run, "words.parquet", Path(scratch))
            tables.append(read_word_table(file, record))
            records.append(record)
    test, about = paired_test(*tables), _about((first, second), records)
    table = test.assign(**test[["first", "second"]].map(percent), p=test["p"].map("{:.2g}".format))
    method = "Accuracy in percent, the words that only one run has right, and McNemar's exact two-sided test."
    if any(words[WORD_ROW].duplicated().any() for words in tables if WORD_ROW in words):
        method += " A repeated word counts once, by its first row."
    return Document(test.assign(**about), table, [method, *(f"{k.capitalize()}: {text}" for k, text in about.items())])
