"""The traits of runs (settings, hashes of inputs, code), and which of them a table has to name."""

import re
from collections.abc import Sequence

from ldl_exp.config.defaults import option_defaults
from ldl_exp.experiment.config import EXTRAS, MACHINE, REPORTING, General, as_text
from ldl_exp.model.scorers.synthesis import Synthesis
from ldl_exp.settings import defaults_of
from ldl_exp.tracking.record import CODE, HASH, Record

ABSENT = "–"
BY = "by."  # begins the key of a column by which accuracy is broken down
Traits = dict[str, str]

_GROUPS = ("dataset", "cues", "semantics", "solver", "scorer", "split", "production")
_SHAPE_BEHAVIOUR = ("evaluate", "semantic_density_n")  # they change no accuracy, but the fit to responses
# A hash is named by the setting that it is called after, or by these.
_NAMED_BY = {
    "dataset": ("dataset", "dataset.path", "dataset.language", "dataset.lexemes", "split.train", "split.heldout"),
    "semantics": ("semantics.path", "semantics.language"),
}


def traits_of(run: Record, with_costs: bool = False) -> Traits:
    """A run's identity, less its seed. The settings that change only what a run costs count `with_costs`."""
    idle = {"seed", "dataset.name", *(() if with_costs else (*REPORTING, *MACHINE))}
    idle -= set(_SHAPE_BEHAVIOUR if "behaviour.column" in run.params else ())
    traits = {key: value for key, value in run.params.items() if key not in idle}
    traits |= {key: value for key, value in run.tags.items() if key.endswith(HASH)}
    traits["production"] = f"[{','.join(sorted(run.algorithms))}]"
    return traits | {"code": f"{run.tags.get('version.ldl_exp')}+{run.tags.get(CODE)}"}


def is_mean_of_folds(run: Record) -> bool:
    return run.params["split"] == "kfold" and not any(key.startswith(BY) for key in run.params)


def shown_key(key: str) -> str:
    return key.removeprefix("production.").removeprefix(BY)


def shown_value(key: str, value: str) -> str:
    """Hashes are cut to 8 signs."""
    return value[:8] if key.endswith(HASH) else value[: value.find("+") + 9] if key == "code" else value


def _is_default(key: str, traits: Traits) -> bool:
    """Whether a setting within a group has the value that the chosen option gives it."""
    group, *path = key.split(".")
    if key == "scorer":
        return traits[key] == Synthesis.kind
    if group in EXTRAS or key in (*_SHAPE_BEHAVIOUR, "similarity"):
        defaults = defaults_of(EXTRAS.get(group, General))
        return (name := key.removeprefix(f"{group}.")) in defaults and as_text(defaults[name]) == traits[key]
    if group not in _GROUPS or not path:
        return False
    option = path[0] if group == "production" else traits[group]
    return option_defaults(group, option).get(path[-1]) == traits[key]


def _follows_from(causes: Sequence[str], key: str, rows: Sequence[Traits]) -> bool:
    cases = {(*(row.get(cause) for cause in causes), row[key]) for row in rows}
    return len(cases) == len({case[:-1] for case in cases})


def _is_implied(key: str, rows: Sequence[Traits]) -> bool:
    """A default goes without saying, and so does the hash of a file that has one version only."""
    having = [row for row in rows if key in row]
    if key.endswith(HASH):
        name = re.sub(r"\.(file|part)\d+$", "", key.removesuffix(HASH))  # one of a dataset's several files
        return _follows_from(_NAMED_BY.get(name, (name,)), key, having)
    option = [] if key.startswith("production.") else [key.partition(".")[0]]
    return all(_is_default(key, row) for row in having) and _follows_from(option, key, having)


def _in_order(rows: Sequence[Traits]) -> list[str]:
    def place(key: str) -> tuple[object, ...]:
        group = key.partition(".")[0]
        return key == "code", key.endswith(HASH), "." in key, (*_GROUPS, group).index(group), key

    return sorted({key for row in rows for key in row}, key=place)


def differing(rows: Sequence[Traits]) -> list[str]:
    """The keys that tell the rows apart. The algorithms have their own columns, so `production` is a last resort."""
    keys = [k for k in _in_order(rows) if len({row.get(k) for row in rows}) > 1 and not _is_implied(k, rows)]
    others = [key for key in keys if key != "production"]
    return others if len({tuple(row.get(key) for key in others) for row in rows}) == len(rows) else keys


def shared(rows: Sequence[Traits]) -> str:
    """What all rows have in common, without the defaults."""
    first = rows[0]
    keys = [key for key in _in_order(rows) if key != "production" and len({row.get(key) for row in rows}) == 1]
    return ", ".join(f"{shown_key(k)}={shown_value(k, first[k])}" for k in keys if not _is_default(k, first))
