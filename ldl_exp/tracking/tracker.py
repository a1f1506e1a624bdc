"""Logging that never costs a result: when the store fails, the run goes on and its record stays on disk."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

from ldl_exp.errors import InputError, describe
from ldl_exp.interrupts import call_in_thread, is_exit_forced, uninterrupted
from ldl_exp.tracking.environment import BRIEF, PATIENT, mlflow_environment
from ldl_exp.tracking.location import embedded_file, require, tracking_uri
from ldl_exp.tracking.record import Curves, Record
from ldl_exp.tracking.reporting import warn
lazy from ldl_exp.tracking.snapshot import get_readable_uri
lazy from ldl_exp.tracking.store import Store, is_record_error, open_store

_RETRY_DELAY_S = 60  # a store that was unavailable is not tried again for this long
_BETWEEN_POINTS = 1.0  # seconds
_failed_at: dict[str, float] = {}


@contextmanager
def _opened(uri: str, waiting: dict[str, str]) -> Iterator[Store]:
    """Ctrl-C waits for the block's end, so that a run in an embedded store is logged whole."""
    with mlflow_environment(waiting):
        connect = open_store  # imports MLflow, which Ctrl-C may interrupt
        with uninterrupted() if embedded_file(uri) else nullcontext():
            yield connect(uri)


def _get_advice(uri: str, error: Exception) -> str:
    """Choose by the error's text, since MLflow wraps SQLite's exceptions in its own."""
    file, text = embedded_file(uri), str(error)
    if "mlflow db upgrade" in text:
        return "Back up its database, then migrate it with: mlflow db upgrade DATABASE_URI"
    if file is None:
        return "Check MLFLOW_TRACKING_URI."
    if "database is locked" in text:
        return f"Close the other program that is using {file}, and repeat the command."
    if any(symptom in text for symptom in ("malformed", "not a database", "no such table", "no such column")):
        return f"{file} is damaged. Rename it and run ldl-exp sync."
    return f"Check the permissions of {file} and its directory, and the free disk space."


@contextmanager
def required_store(create: bool = False) -> Iterator[Store]:
    """The store, for commands that are nothing without it. Without `create`, a read-only store can be read."""
    uri = tracking_uri()
    if not create:
        require(uri)
    try:
        with _opened(uri if create else call_in_thread(lambda: get_readable_uri(uri)), PATIENT) as store:
            yield store
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"The MLflow store failed ({describe(error)[:200]}). {_get_advice(uri, error)}") from None


class Tracker:
    def __init__(self, enabled: bool) -> None:
        self._enabled = enabled
        self._warned_uids: set[str | None] = set()

    def _warn_of_failure(self, cause: str, record: Record | None) -> None:
        """Warn once for each `record`, and once for all trials of a study."""
        if record:
            if (uid := record.parent_uid if record.kind == "trial" else record.uid) in self._warned_uids:
                return
            self._warned_uids.add(uid)
        subject = f" for {record.name!r}" if record else ""
        warn(f"MLflow failed{subject} ({cause}). Results stay on disk; log them later with: ldl-exp sync")

    def attempt[T](self, action: Callable[[Store], T], record: Record | None = None) -> T | None:
        """Return the action's result, or None if tracking is off or the store fails. A warning names `record`."""
        uri, store = tracking_uri(), None
        if not self._enabled or is_exit_forced():
            return None
        if time.monotonic() < _failed_at.get(uri, -_RETRY_DELAY_S) + _RETRY_DELAY_S:
            if record and record.ended:
                self._warn_of_failure(f"skipped: it was unavailable in the last {_RETRY_DELAY_S} s", record)
            return None
        try:
            with _opened(uri, BRIEF) as store:
                return action(store)
        except Exception as error:
            if store is None or not is_record_error(error):
                _failed_at[uri] = time.monotonic()
            self._warn_of_failure(describe(error)[:300], record)
            return None

    def start(self, record: Record) -> None:
        self.attempt(lambda store: store.start(record), record)

    def log_points(self, record: Record, curves: Curves) -> None:
        self.attempt(lambda store: store.log_points(record, curves), record)

    def watcher(self, record: Record) -> Callable[[int, Mapping[str, float]], None]:
        """It logs the points of a started run's curves as they come, about once a second. `finish` logs the last."""
        waiting: Curves = {}
        logged_at = time.monotonic()

        def watch(step: int, points: Mapping[str, float]) -> None:
            nonlocal logged_at
            for key, value in points.items():
                waiting.setdefault(key, []).append((step, value))
            if time.monotonic() > logged_at + _BETWEEN_POINTS:
                self.log_points(record, waiting)
                waiting.clear()
                logged_at = time.monotonic()

        return watch

    def finish(self, record: Record, folder: Path | None) -> None:
        """Log an ended run. Its folder, if it has one, holds the record already and learns of the outcome after."""

        def log(store: Store) -> None:
            store.finish(record, folder)
            record.logged = True

        try:
            self.attempt(log, record)
        finally:
            if folder and record.run_id:
                with suppress(OSError):
                    record.save(folder)

    def abort(self, record: Record, error: BaseException, folder: Path | None = None) -> None:
        """Log a run's failure. One that was interrupted before it had started leaves no trace.

        One that had ended in `folder` keeps its status. If a server was logging it, `sync` will finish that.
        """
        if record.ended is None:
            record.end(error)
            if record.run_id or isinstance(error, Exception):
                self.finish(record, None)
        elif not record.logged and embedded_file(tracking_uri()):
            self.finish(record, folder)
