"""The one rule for writing: we replace or move only what we wrote, and never an input."""

import os
import shutil
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from ldl_exp.errors import InputError

STAGE_PREFIX = ".partial-"


def check_replaceable(
    folder: Path, names: Iterable[str], ours: Iterable[str], inputs: Mapping[str, Path], advice: str
) -> None:
    """Refuse unless each of `names` in `folder` is free, or is one of `ours` and holds none of the `inputs`.

    `inputs` gives each input's path by the setting that names it.
    """
    ours = set(ours)
    for name in sorted(names):
        path = folder / name
        if not (path.exists() or path.is_symlink()):
            continue
        for key, source in inputs.items():
            if source.resolve().is_relative_to(path.resolve()):
                raise InputError(f"{path} is in the way, and {key} reads it. {advice}")
        if name not in ours:
            raise InputError(f"{path} is in the way: ldl_exp did not write it, or it was edited since. {advice}")


def is_writable(path: Path) -> bool:
    """Whether this process may modify `path` or, if it does not exist, create it."""
    path = path.absolute()
    return os.access(next(filter(Path.exists, [path, *path.parents])), os.W_OK)


def move_all(moves: Sequence[tuple[Path, Path]]) -> None:
    """Rename each (source, target) pair in order, to targets that do not exist. On any error, undo all renames."""
    completed: list[tuple[Path, Path]] = []
    try:
        for source, target in moves:
            source.rename(target)
            completed.append((source, target))
    except BaseException as error:
        for moved_from, moved_to in reversed(completed):
            moved_to.rename(moved_from)
        if not isinstance(error, PermissionError):  # Windows raises it for a file that another program has open
            raise
        raise InputError(
            f"Cannot move {source} ({error.strerror}), so no file was changed. Close any program that has it open, "
            "such as Excel, check its permissions, and repeat the command."
        ) from None


def remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


@contextmanager
def stage_in(folder: Path) -> Iterator[Path]:
    """A hidden folder inside `folder`, from which finished files can be renamed into place. It leaves no trace."""
    existed = folder.exists()
    # Not tempfile.mkdtemp: on Windows, files inherit its owner-only permissions and keep them when they are renamed.
    stage = folder.absolute() / f"{STAGE_PREFIX}{uuid.uuid4().hex[:12]}"
    stage.mkdir(parents=True)
    try:
        yield stage
    finally:
        shutil.rmtree(stage, ignore_errors=True)
        if not existed:
            remove_if_empty(folder)
