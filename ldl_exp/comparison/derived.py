"""Settings that a run derives from its data, such as the number of dimensions or a learning rate."""

from collections.abc import Iterable, Sequence

from ldl_exp.comparison.traits import ABSENT
from ldl_exp.experiment.metrics import select_derived_values
from ldl_exp.report.summaries import format_number
from ldl_exp.tracking.record import Record

DerivedValues = dict[str, list[float]]  # by metric: its value in each run that has it


def collect_derived_values(rows: Sequence[Sequence[Record]]) -> list[DerivedValues]:
    """Return the derived values of each table row's runs. The dimensions are omitted if every run sets them."""
    runs = [run for row in rows for run in row]
    has_fixed_dimensions = all(run.params.get("semantics.dimensions", "null") != "null" for run in runs)
    collected: list[DerivedValues] = [{} for _ in rows]
    for values, row in zip(collected, rows, strict=True):
        for run in row:
            for name, value in select_derived_values(run.metrics, run.algorithms).items():
                if name != "dimensions" or not has_fixed_dimensions:
                    values.setdefault(name, []).append(value)
    return collected


def format_range(values: Iterable[float]) -> str:
    """Return the one value, or the minimum and the maximum; `ABSENT` if there is none."""
    ordered = sorted(values)
    return " to ".join(dict.fromkeys(map(format_number, ordered[:1] + ordered[-1:]))) or ABSENT


def find_differing_names(rows: Sequence[DerivedValues]) -> list[str]:
    """Return the names of the derived values that are not the same in all `rows`."""
    names = dict.fromkeys(name for row in rows for name in row)
    return [name for name in names if len({frozenset(row.get(name, ())) for row in rows}) > 1]


def format_shared_values(rows: Sequence[DerivedValues]) -> list[str]:
    """Return `name=value` for each derived value that all `rows` share."""
    differing = find_differing_names(rows)
    return [f"{name}={format_range(values)}" for name, values in rows[0].items() if name not in differing]
