"""Logging the runs on disk that the store lacks."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from ldl_exp.errors import InputError, describe, listing
from ldl_exp.locking import lock_directory
from ldl_exp.tracking.record import Record
from ldl_exp.tracking.reporting import ErrorHandler, warn, warn_of_skipped
from ldl_exp.tracking.saved import Saved
lazy from ldl_exp.tracking.store import Store


def _log_record(store: Store, directory: Path, record: Record) -> None:
    """Log `record` with those of its files whose hash still matches, and save its new state in `directory`."""
    with lock_directory(directory, wait=False):
        if (current := Record.load(directory)) is None or current.uid != record.uid:
            raise InputError("Another command has just replaced its run. Run ldl-exp sync again.")
        changed = record.find_changed_files(directory)
        store.start(record)
        record.logged = False
        record.save(directory)
        store.finish(replace(record, files=[name for name in record.files if name not in changed]), directory)
        record.logged = True
        record.save(directory)
    if changed:
        warn(f"{directory} is logged without the files that were edited or deleted since its run: {listing(changed)}.")


def log_missing(store: Store, saved: Iterable[Saved], on_error: ErrorHandler = warn_of_skipped) -> list[Saved]:
    """Log the runs that never reached this store, or not whole, and return them. One deleted in the UI stays so.

    A record that fails is passed to `on_error`, and the others are logged unless the server has become unreachable.
    """
    store.close_abandoned()
    known, logged = store.by_uid(), []
    for directory, record in saved:
        stored, parent = known.get(record.uid), known.get(record.parent_uid or "")
        if stored and (stored.status == "DELETED" or record.logged):
            continue
        record.run_id = stored.run_id if stored else None
        record.parent_id = parent.run_id if parent and parent.status != "DELETED" else None
        try:
            _log_record(store, directory, record)
        except Exception as error:
            store.check_connection()
            on_error(directory, describe(error)[:400])
        else:
            known[record.uid] = record
            logged.append((directory, record))
    return logged
