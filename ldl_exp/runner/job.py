"""One tracked run."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

from ldl_exp.experiment.config import Config
from ldl_exp.experiment.corpus import InMemory, input_paths
from ldl_exp.experiment.recent import RecentCache
from ldl_exp.experiment.results import Results
from ldl_exp.experiment.run import run
from ldl_exp.locking import lock_directory
from ldl_exp.markup import one_line
from ldl_exp.numerics.workspace import Progress, silent
from ldl_exp.runner.folder import RunFolder
from ldl_exp.runner.outputs import output_names, write_results
from ldl_exp.tracking.identity import departures, load_identified
from ldl_exp.tracking.provenance import versions
from ldl_exp.tracking.record import FINGERPRINT, Record
from ldl_exp.tracking.tracker import Tracker


@dataclass
class Job:
    """`record` is what becomes of it.

    `other_inputs` are files that the other jobs of its sweep read, and that it must leave in place like its own.
    """

    config: Config
    folder: Path
    name: str | None = None
    parent: Record | None = None
    in_memory: InMemory = field(default_factory=InMemory)
    other_inputs: Mapping[str, Path] = field(default_factory=dict)
    tracker: Tracker = field(default_factory=lambda: Tracker(enabled=True))  # used if tracking is enabled

    def __post_init__(self) -> None:
        config = self.config
        name = self.name or config.tracking.name or config.title
        self.record = Record(name, "run", config.tracking.experiment, config.parameters(), dict(versions()))
        if self.parent:
            self.record.nest_in(self.parent)

    def _lock_output_directory(self, lock: ExitStack, place: Callable[[Path, str], Path | None]) -> Path | None:
        """Return the directory that `place` chooses, with its lock entered in `lock`."""
        lock.enter_context(lock_directory(self.folder))
        directory = place(self.folder, self.record.tags[FINGERPRINT])
        if directory and directory != self.folder:
            lock.close()
            lock.enter_context(lock_directory(directory))
        return directory

    def run(
        self,
        progress: Progress = silent,
        cache: RecentCache | None = None,
        place: Callable[[Path, str], Path | None] = lambda folder, fingerprint: folder,
    ) -> Results | None:
        """Once the job's fingerprint is known, `place` may give it another folder, or None to skip it."""
        config, record, cache = self.config, self.record, cache or RecentCache()
        tracker = self.tracker if config.tracking.enabled else Tracker(enabled=False)
        lock = ExitStack()  # held until the run is logged, since logging reads the directory's files
        try:
            with config.compute.workspace(progress) as work:
                corpus, identity = load_identified(config, self.in_memory, work, cache)
                record.tags |= identity.tags
                if (directory := self._lock_output_directory(lock, place)) is None:
                    return None
                self.folder = directory
                folder = RunFolder(directory, {**self.other_inputs, **input_paths(config, self.in_memory)})
                folder.check_free(output_names(config, corpus.source))
                with progress("opening MLflow"):
                    tracker.start(record)
                if len(corpus.folds) == 1:
                    work.watch = tracker.watcher(record)
                results = run(config, corpus, work, cache)
                record.tags |= config.parts.get_backend_tags()
                results = replace(results, notes=departures(config.general.origin, identity, corpus) + results.notes)
                record.metrics, record.curves = results.metrics, results.curves
                record.tags["saw_heldout_forms"] = str(results.saw_heldout).lower()
                if results.notes:
                    record.tags["notes"] = "\n".join(map(one_line, results.notes))
                with progress("writing"), folder.staged(record) as stage:
                    write_results(results, record.name, identity.hashes, stage)
            with progress("logging"):
                tracker.finish(record, self.folder)
        except BaseException as error:
            if record.ended is None:
                record.metrics, record.curves = {}, {}
            tracker.abort(record, error, self.folder)
            raise
        finally:
            lock.close()
        return results
