"""Exclusive access to an output directory, across processes."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ldl_exp.errors import InputError
from ldl_exp.writing import remove_if_empty

_POLL_INTERVAL_S = 0.1


def _try_acquire(lock: FileLock) -> bool:
    """FileNotFoundError means that the last holder has just removed the empty directory; the next call creates it."""
    with suppress(Timeout, FileNotFoundError):
        lock.acquire(blocking=False)
    return lock.is_locked


@contextmanager
def lock_directory(directory: Path, scope: str = "run", wait: bool = True) -> Iterator[None]:
    """Hold the lock named `scope` in `directory`. The system releases it if the process dies.

    If another process holds it, wait for it, or with `wait=False` raise an `InputError`.
    """
    existed, lock_file = directory.exists(), directory.absolute() / f".ldl-{scope}.lock"
    directory.mkdir(parents=True, exist_ok=True)
    lock = FileLock(lock_file)
    if not _try_acquire(lock):
        if not wait:
            raise InputError(f"Another command is writing to {directory}. Try again when it has ended.")
        print(f"Waiting for another command that is writing to {directory}.", file=sys.stderr)
        while not _try_acquire(lock):
            time.sleep(_POLL_INTERVAL_S)
    try:
        yield
    finally:
        # filelock rejects a lock on an unlinked file. On Windows this fails, and `release` deletes the file.
        with suppress(OSError):
            lock_file.unlink()
        lock.release()
        if not existed:
            remove_if_empty(directory)
