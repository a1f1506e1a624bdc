"""Choosing the tracked runs to compare."""

from collections.abc import Sequence

from ldl_exp.config.classes import full_key
from ldl_exp.errors import InputError, listing, suggest
from ldl_exp.tracking.record import GROUP, SUPERSEDED, Record
from ldl_exp.tracking.tracker import required_store


def _meeting(runs: list[Record], condition: str) -> list[Record]:
    key, equals, value = condition.partition("=")
    key, keys = full_key(key), sorted({name for run in runs for name in run.params})
    if not equals or key not in keys:
        raise InputError(f"{condition!r} is no condition of the form setting=value. {suggest(key, keys)}")
    wanted = {value, *value.split(","), *(f"[{item}]" for item in value.split(","))}
    if kept := [run for run in runs if run.params.get(key) in wanted]:
        return kept
    raise InputError(f"No run has {condition}. They have: {listing({run.params.get(key): 0 for run in runs})}.")


def _groups(parents: list[Record], runs: list[Record]) -> list[tuple[str, list[Record]]]:
    """The sweeps and studies that have finished runs, each by its name as it is now, the latest first.

    A run whose sweep is not in the store goes by the name that the sweep had.
    """
    by_uid, uids = {run.uid: run for run in runs}, {parent.uid for parent in parents}
    children: dict[str, list[Record]] = {}
    for run in runs:
        if GROUP in run.tags and SUPERSEDED not in run.tags:
            children.setdefault(run.parent_uid if run.parent_uid in uids else run.tags[GROUP], []).append(run)
    groups = []
    for parent in parents:
        own = children.pop(parent.uid, [])
        members = [by_uid[uid] for uid in parent.members if uid in by_uid] if parent.status != "KILLED" else []
        if own := members or own or children.pop(parent.name, []):
            groups.append((max(parent.ended or 0, *(run.started for run in own)), parent.name, own))
    groups += [(own[-1].started, name, own) for name, own in children.items()]
    return [(name, own) for _, name, own in sorted(groups, key=lambda group: -group[0])]


def select(conditions: Sequence[str] = (), sweep: str | None = None) -> list[Record]:
    """The finished runs that meet all conditions (`cues=letter3,syllable2`), of one sweep or study if named."""
    with required_store() as store:
        runs = store.records("run")
        parents = [*store.records("sweep", finished=False), *store.records("study", finished=False)] if sweep else []
    if not runs:
        raise InputError("No tracked run has finished yet. Start one with ldl-exp, or log some with ldl-exp sync.")
    if sweep:
        groups = _groups(parents, runs)
        chosen = groups[:1] if sweep == "latest" else [group for group in groups if group[0] == sweep]
        if not chosen:
            advice = suggest(sweep, dict(groups)) if groups else "Start one with -m."
            raise InputError(f"There is no sweep {sweep!r}. {advice}")
        runs = list({run.uid: run for _, own in chosen for run in own}.values())
    for condition in conditions:
        runs = _meeting(runs, condition)
    return runs
