"""Finding a run and its files from what a user knows of it."""

from pathlib import Path

from ldl_exp.errors import InputError, listing
from ldl_exp.tracking.record import FINGERPRINT, Record
from ldl_exp.tracking.tracker import required_store


def _tracked_run(run: str) -> Record:
    """By its name or the start of its MLflow id. A name that repeats of one run or studies share means the latest."""
    if "/" in run and "=" not in run:
        raise InputError(f"There is no folder {run}. Name a run's folder, or its MLflow id.")
    with required_store() as store:
        matches = [r for r in store.records("run") if r.name == run or str(r.run_id).startswith(run)]
        studies = {study.uid for study in store.records("study", finished=False)}
    repeats = len({match.tags.get(FINGERPRINT) for match in matches}) == 1
    if not matches or not (repeats or all(m.name == run and m.parent_uid in studies for m in matches)):
        ids = f", oldest first: {listing(str(match.run_id)[:8] for match in matches)}" if matches else ""
        raise InputError(f"{len(matches)} finished runs match {run!r}. Name a run's folder, or its MLflow id{ids}.")
    return matches[-1]


def run_file(run: str, name: str, scratch: Path) -> tuple[Path, Record | None]:
    """The file or folder `name` of a run, given by its folder, its name or its MLflow id; and the run's record."""
    if (folder := Path(run).expanduser()).is_dir():
        if not (folder / name).exists():
            raise InputError(f"{folder} has no {name}. Name the folder of a finished run.")
        if (saved := Record.load(folder)) and not saved.is_as_written(folder, name):
            raise InputError(f"{folder / name} was changed after its run. Restore it, or name the run's MLflow id.")
        return folder / name, saved
    record = _tracked_run(run)
    with required_store() as store:
        path = store.download(str(record.run_id), name, scratch)
    if path is None:
        advice = " Run it with save_model=true." if name == "model" else ""
        raise InputError(f"The run {run} has no {name}.{advice}")
    return path, record
