"""A sweep: checked whole, launched by Hydra, and tracked as the parent of its runs."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

from ldl_exp.config.compose import Composer
from ldl_exp.config.grid import Grid, GridJob
from ldl_exp.config.launching import launching, sweep_folder, uses_joblib
from ldl_exp.digests import digest_of
from ldl_exp.errors import InputError, describe, listing
from ldl_exp.experiment.config import Config
from ldl_exp.experiment.corpus import InMemory, input_paths
from ldl_exp.experiment.recent import RecentCache
from ldl_exp.locking import lock_directory
from ldl_exp.numerics.workspace import silent
from ldl_exp.progress import progress
from ldl_exp.report.terminal import say
from ldl_exp.runner.folder import RunFolder
from ldl_exp.runner.job import Job
from ldl_exp.tracking.identity import get_identifying_settings
from ldl_exp.tracking.owner import this_process
from ldl_exp.tracking.record import FILE, FINGERPRINT, Record
from ldl_exp.tracking.reporting import warn
from ldl_exp.tracking.saved import PREVIOUS, Saved, all_records, from_here
from ldl_exp.tracking.sync import log_missing
from ldl_exp.tracking.tracker import Tracker
from ldl_exp.writing import remove_if_empty
lazy from ldl_exp.runner.workers import bind_launcher_workers


class JobFailed(Exception):
    """Raised so that Hydra's callbacks see the failure. Its arguments are the cause and the job's record."""


@lru_cache(maxsize=1)
def _worker_cache(sweep: tuple[str, int]) -> RecentCache:
    """What a worker keeps between the jobs of one sweep: one fit at a time."""
    return RecentCache()


@dataclass(frozen=True)
class _Task:
    """What a launcher calls for each job, in this process or another. It returns the job's record."""

    parent: Record
    jobs: list[GridJob]
    done: dict[str, Path] | None  # when resuming: the folders of the finished runs, by fingerprint
    inputs: dict[str, Path]
    leader: str

    def _must_keep(self, directory: Path) -> bool:
        """Whether the run in `directory` stays there: when resuming any, even a damaged one; else this sweep's own.

        A run that has only lost files is replaced.
        """
        existing = Record.load(directory)
        if self.done is None:
            return bool(existing and existing.has_all_files(directory) and existing.parent_uid == self.parent.uid)
        if existing is None:
            return (directory / FILE).exists()
        return existing.has_all_files(directory) or any(
            (directory / name).exists() for name in existing.find_changed_files(directory)
        )

    def _place(self, folder: Path, fingerprint: str) -> Path | None:
        """Return None for a finished job, and otherwise `folder` or the first sibling whose run need not stay."""
        if self.done and fingerprint in self.done:
            return None
        directory = folder
        while self._must_keep(directory):
            directory = directory.with_name(f"{directory.name}-{fingerprint[:8]}")
        return directory

    def __call__(self, number: int, folder: Path) -> Record:
        job = Job(
            Config.of(self.jobs[number].values),
            folder,
            self.jobs[number].name or None,
            self.parent,
            other_inputs=self.inputs,
        )
        heading = f"[{number + 1}/{len(self.jobs)}] {job.record.name}"
        try:
            bars = progress if this_process() == self.leader else silent
            results = job.run(bars, _worker_cache((self.leader, self.parent.started)), self._place)
        except Exception as error:
            say(f"{heading}: failed. {describe(error)}")
            raise JobFailed(describe(error), job.record) from None
        finally:
            remove_if_empty(folder)
        if results:
            say(f"{heading}: {results.metrics['seconds/model']:.1f} s")
        else:
            say(f"{heading}: finished before, in {from_here((self.done or {})[job.record.tags[FINGERPRINT]])}")
        return job.record


def _record_of(outcome: Any) -> Record:
    """From what a job returned or raised."""
    if isinstance(outcome, JobFailed):
        return outcome.args[1]
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def _all_inputs(configs: Iterable[Config]) -> dict[str, Path]:
    """The files that any job reads. A job whose file is missing says so itself."""
    inputs: dict[Path, str] = {}
    distinct = {(c.dataset, c.cues, c.semantics, c.solver, c.split, c.stimuli.path, c.phases.path): c for c in configs}
    for config in distinct.values():
        with suppress(InputError):
            inputs |= {path: key for key, path in input_paths(config, InMemory()).items()}
    return {f"{key}={path}": path for path, key in inputs.items()}


class Sweep:
    """Making one checks every job's config, so that a mistake stops the sweep before any work."""

    def __init__(self, composer: Composer, grid: Grid) -> None:
        configs = [Config.of(job.values) for job in grid.jobs]
        self._composer, self._grid, self.config, self.folder = composer, grid, configs[0], sweep_folder(composer, grid)
        self._inputs = _all_inputs(configs)
        parameters = [config.parameters() for config in configs]
        self._job_settings = set(map(get_identifying_settings, parameters))
        settings = digest_of(repr(parameters).encode())
        name = self.config.tracking.name or f"sweep {datetime.now():%Y-%m-%d %H:%M:%S}"
        self.record = Record(name, "sweep", self.config.tracking.experiment, tags={FINGERPRINT: settings})
        self._tracker = Tracker(self.config.tracking.enabled)

    def _find_reusable_runs(self, deleted_uids: set[str]) -> dict[str, Saved]:
        """Return the runs on disk that have a job's settings and whose files are unchanged, by fingerprint."""
        reusable = {}
        for directory, run in all_records(self.folder):
            if run.kind != "run" or run.uid in deleted_uids or directory.parent.name == PREVIOUS:
                continue
            if FINGERPRINT not in run.tags or get_identifying_settings(run.params) not in self._job_settings:
                continue
            if changed := run.find_changed_files(directory):
                warn(f"{directory} is not reused, as files were edited or deleted since its run: {listing(changed)}.")
            else:
                reusable[run.tags[FINGERPRINT]] = directory, run
        return reusable

    def _resume(self) -> dict[str, Saved]:
        """Take over this user's latest sweep with these settings, and return the reusable runs by fingerprint."""
        record, known = self.record, self._tracker.attempt(lambda store: store.by_uid()) or {}
        for earlier in self._tracker.attempt(lambda store: store.find_user_sweeps()) or []:
            if earlier.tags.get(FINGERPRINT) == record.tags[FINGERPRINT]:
                record.go_on_from(earlier)
        return self._find_reusable_runs({uid for uid, run in known.items() if run.status == "DELETED"})

    def _launch(self, launch: Callable[[_Task], list[Any]], done: dict[str, Saved] | None) -> list[Record]:
        folders = None if done is None else {fingerprint: folder for fingerprint, (folder, _) in done.items()}
        if uses_joblib(self._grid):
            bind_launcher_workers()
        try:
            return list(
                map(_record_of, launch(_Task(self.record, self._grid.jobs, folders, self._inputs, this_process())))
            )
        except Exception as error:
            raise InputError(
                f"The sweep broke off ({describe(error)[:200]}). If a worker ran out of memory, use fewer at once. "
                "To go on, repeat the command with resume=true."
            ) from None

    def run(self, summarise: Callable[[list[Record], Path], None], names: Iterable[str]) -> list[Record]:
        """Returns each job's record. `summarise` gets the finished ones, and writes the files that have `names`."""
        with lock_directory(self.folder, "sweep"), launching(self._composer, self._grid) as launch:
            return self._run(launch, summarise, names)

    def _run(
        self,
        launch: Callable[[_Task], list[Any]],
        summarise: Callable[[list[Record], Path], None],
        names: Iterable[str],
    ) -> list[Record]:
        record, tracker = self.record, self._tracker
        folder = RunFolder(self.folder, self._inputs, "Move it, or choose another hydra.sweep.dir.")
        folder.check_free(names)
        done = self._resume() if self.config.general.resume else None
        try:
            tracker.start(record)
            launched = self._launch(launch, done)
            reused = {i: done[run.tags[FINGERPRINT]] for i, run in enumerate(launched) if done and run.ended is None}
            runs = [reused[i][1] if i in reused else run for i, run in enumerate(launched)]
            if reused:
                tracker.attempt(lambda store: log_missing(store, reused.values()))
            finished = [run for run in runs if run.status == "FINISHED"]
            failed = len(runs) - len(finished)
            failure = InputError(f"{failed} of {len(runs)} jobs failed.") if failed else None
            record.metrics = {"jobs": len(runs), "failed_jobs": failed}
            record.list_members([run.uid for run in runs])
            with lock_directory(self.folder):  # not held earlier, since a job may have this directory too
                if finished:
                    with folder.staged(record, failure) as stage:
                        summarise(finished, stage)
                else:
                    record.end(failure)
                tracker.finish(record, self.folder if finished else None)
        except BaseException as error:
            tracker.abort(record, error, self.folder if record.files else None)
            raise
        finally:
            tracker.attempt(lambda store: store.close_abandoned(record.run_id))
        return runs
