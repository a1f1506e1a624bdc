"""A second process that imports MLflow and logs, while the command imports its own libraries and computes.

Importing MLflow takes longer than a small run. A thread could not do it alongside, since imports hold the GIL.
"""

import gc
import importlib
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ldl_exp.interrupts import SIGNALS, is_exit_forced, uninterrupted
from ldl_exp.tracking.environment import BRIEF, mlflow_environment
from ldl_exp.tracking.location import embedded_file, tracking_uri
from ldl_exp.tracking.owner import ACTING_FOR, this_process
from ldl_exp.tracking.record import Curves, Record
from ldl_exp.tracking.tracker import Tracker


class AheadTracker(Tracker):
    """For one run. It passes the run's calls on to the process, and waits for it only when the run ends."""

    def __init__(self) -> None:
        super().__init__(enabled=True)
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), ACTING_FOR: this_process()},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self._is_in_use = self._has_ended = False

    def _send(self, method: str, record: Record, *arguments: object) -> None:
        assert self._process.stdin
        self._is_in_use = True
        with uninterrupted(), suppress(OSError):  # `finish` reports a process that has died
            pickle.dump((os.getcwd(), dict(os.environ), sys.argv, method, record, arguments), self._process.stdin)
            self._process.stdin.flush()

    def start(self, record: Record) -> None:
        if embedded_file(tracking_uri()):
            self._send("start", record)
        else:  # a server may keep us waiting, and then Ctrl-C must not
            super().start(record)

    def log_points(self, record: Record, curves: Curves) -> None:
        if self._is_in_use:
            self._send("log_points", record, curves)
        else:
            super().log_points(record, curves)

    def finish(self, record: Record, folder: Path | None) -> None:
        """It returns once all that was sent is in the store. Any later call is served by this process."""
        if not self._is_in_use or self._has_ended or is_exit_forced():
            super().finish(record, folder)
            return
        with uninterrupted():
            self._send("finish", record, folder)
            self._has_ended = True
            if answer := self._process.communicate()[0]:
                record.run_id, record.logged = pickle.loads(answer)
            else:
                self._warn_of_failure(f"its process ended with code {self._process.returncode}", record)

    def abort(self, record: Record, error: BaseException, folder: Path | None = None) -> None:
        if self._is_in_use and record.ended is None:
            record.end(error)
            self.finish(record, None)
        else:
            super().abort(record, error, folder)

    def close(self) -> None:
        """Wait until the process has logged what it was sent, unless Ctrl-C is pressed again. Then kill it."""
        try:
            if self._is_in_use and not self._has_ended and not is_exit_forced():
                self._process.communicate()
        finally:
            with suppress(OSError), self._process:
                self._process.kill()


@contextmanager
def tracker_ahead(is_wanted: bool) -> Iterator[Tracker]:
    """A plain tracker where there is nothing to gain."""
    if not is_wanted or "mlflow" in sys.modules or not embedded_file(tracking_uri()):
        yield Tracker(enabled=True)
        return
    tracker = AheadTracker()
    try:
        yield tracker
    finally:
        tracker.close()


def _calls() -> Iterator[tuple[str, Record, tuple[Any, ...]]]:
    """Each is made in the folder and the environment that the command had when it sent it."""
    with suppress(EOFError, pickle.UnpicklingError):  # the command has ended, or was killed
        while True:
            folder, environment, sys.argv, *call = pickle.load(sys.stdin.buffer)
            os.chdir(folder)
            os.environ.update(environment)
            yield tuple(call)


def _serve() -> None:
    for number in SIGNALS:  # the command logs the run as killed, which ends this process too
        signal.signal(number, signal.SIG_IGN)
    gc.disable()
    sys.modules["pandas"] = None  # type: ignore[assignment]  # MLflow does without it, and then loads a third sooner
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    with mlflow_environment(BRIEF), suppress(Exception):  # the tracker reports it
        importlib.import_module("ldl_exp.tracking.store")
    gc.freeze()
    gc.enable()
    tracker, run_id, logged = Tracker(enabled=True), None, False
    for method, record, arguments in _calls():
        record.run_id = run_id
        getattr(tracker, method)(record, *arguments)
        run_id, logged = record.run_id, record.logged
    with suppress(OSError):
        answers.write(pickle.dumps((run_id, logged)))
        answers.flush()
    os._exit(0)  # all is committed, and unloading the libraries would keep the command waiting


if __name__ == "__main__":
    _serve()
