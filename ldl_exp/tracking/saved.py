"""Finding the records on disk. runs/elsewhere/ has a pointer to each run folder outside runs/."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from ldl_exp.digests import digest_of
from ldl_exp.errors import InputError
from ldl_exp.tracking.location import RUNS
from ldl_exp.tracking.record import FILE, Record
from ldl_exp.tracking.reporting import ErrorHandler, warn_of_skipped
from ldl_exp.writing import STAGE_PREFIX

PREVIOUS = "previous"  # in a run's folder: the earlier runs that stood there
_POINTERS = RUNS / "elsewhere"

Saved = tuple[Path, Record]


def from_here(folder: Path) -> Path:
    """Relative to the working folder if it lies inside, so that both can be moved together."""
    folder, here = folder.resolve(), Path.cwd().resolve()
    return folder.relative_to(here) if folder.is_relative_to(here) else folder


def _get_pointer_path(content: bytes) -> Path:
    """A pointer is named after the hash of its content, by which it is verified."""
    return _POINTERS / digest_of(content)[:16]


def remember(folder: Path) -> None:
    """Where runs/ cannot be written, `ldl-exp sync` has to be given the folder."""
    if not folder.resolve().is_relative_to(RUNS.resolve()):
        place = bytes(from_here(folder))
        with suppress(OSError):
            _POINTERS.mkdir(parents=True, exist_ok=True)
            _get_pointer_path(place).write_bytes(place)


def _read_pointers(on_error: ErrorHandler) -> Iterator[Path]:
    """Yield the directory that each valid pointer names."""
    for pointer in _POINTERS.glob("[0-9a-f]" * 16):
        content = b""
        with suppress(OSError):
            content = pointer.read_bytes()
        if _get_pointer_path(content) == pointer:
            yield Path(os.fsdecode(content))
        else:
            on_error(pointer, "This pointer is damaged. Delete it, and log its run with: ldl-exp sync DIRECTORY")


def _load(files: Iterable[Path], on_error: ErrorHandler) -> list[Saved]:
    """Each run once, by its latest record. Sweeps and studies come before what they hold."""
    valid = []
    for directory in sorted({file.parent for file in files if not file.parent.name.startswith(STAGE_PREFIX)}):
        try:
            if record := Record.read(directory):
                valid.append((directory, record))
        except InputError as error:
            on_error(directory, str(error))
    latest = {record.uid: (folder, record) for folder, record in sorted(valid, key=lambda saved: saved[1].ended or 0)}
    return sorted(latest.values(), key=lambda saved: (saved[1].kind in ("run", "trial"), saved[1].started))


def records_below(roots: Iterable[Path], on_error: ErrorHandler = warn_of_skipped) -> list[Saved]:
    return _load((file for root in roots for file in root.rglob(FILE)), on_error)


def all_records(*more_roots: Path, on_error: ErrorHandler = warn_of_skipped) -> list[Saved]:
    """Those of every run that was started from the working folder, and any below `more_roots`."""
    files = [file for root in (RUNS, *more_roots) for file in root.rglob(FILE)]
    for directory in _read_pointers(on_error):
        files += [directory / FILE, *directory.glob(f"{PREVIOUS}/*/{FILE}")]
    return _load(files, on_error)
