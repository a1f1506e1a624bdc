"""Bringing an embedded store up to the schema of the installed MLflow."""

import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from filelock import FileLock

from ldl_exp.errors import InputError
from ldl_exp.tracking.location import sqlite_uri
from ldl_exp.writing import stage_in


@cache
def _revisions() -> tuple[set[str], set[str]]:
    """All the schemas that MLflow knows, and those of them that a later one replaces.

    They are read from its Alembic scripts as text, since importing those would import all of MLflow.
    """
    package = find_spec("mlflow")
    assert package and package.origin
    folder = Path(package.origin).parent / "store/db_migrations/versions"
    scripts = "\n".join(file.read_text(encoding="utf-8") for file in folder.glob("*.py"))
    known, replaced = (
        set(re.findall(r"""["'](\w+)["']""", " ".join(re.findall(rf"^{name}\b.*", scripts, re.MULTILINE))))
        for name in ("revision", "down_revision")
    )
    return known, replaced


def _revision_of(file: Path) -> str | None:
    with closing(sqlite3.connect(file, timeout=60)) as database:
        if not database.execute("SELECT 1 FROM sqlite_master WHERE name = 'alembic_version'").fetchone():
            return None
        return next((version for (version,) in database.execute("SELECT version_num FROM alembic_version")), None)


def _copy(source: Path, target: Path) -> None:
    """In one transaction, so that an interruption leaves the target as it was."""
    with closing(sqlite3.connect(source, timeout=60)) as old, closing(sqlite3.connect(target, timeout=60)) as new:
        old.backup(new)


def _find_outdated_revision(file: Path) -> str | None:
    """Return the store's revision if it needs a migration. Raise `InputError` if it is newer than MLflow."""
    revision, (known, replaced) = _revision_of(file), _revisions()
    if revision and known and revision not in known:
        raise InputError(f"{file} was written by a newer MLflow. Upgrade it: pip install --upgrade mlflow")
    return revision if revision in replaced else None


def copy_migrated(source: Path, target: Path) -> None:
    """Copy the store `source` to `target`, and migrate the copy if it is outdated."""
    _copy(source, target)
    command = [sys.executable, "-m", "mlflow", "db", "upgrade", sqlite_uri(target)]
    if _find_outdated_revision(source) and subprocess.run(command, capture_output=True).returncode:
        raise InputError(
            f"MLflow could not migrate {source}, which is unchanged. Rename that file, and run ldl-exp sync to log "
            "the run folders in a new store."
        )


def _migrate(file: Path, revision: str) -> None:
    """On a copy, since a migration that fails may leave its database half changed."""
    with stage_in(file.parent) as stage:
        copy_migrated(file, draft := stage / file.name)
        backups = (file.with_name(f"{file.name}.{revision}{'+' * taken}.backup") for taken in range(100))
        _copy(file, backup := next(path for path in backups if not path.exists()))
        _copy(draft, file)
    print(f"Migrated {file} for this version of MLflow. The old store is kept as {backup.name}.", file=sys.stderr)


def lock_for(file: Path) -> FileLock:
    """Processes that create or migrate a store, or create one experiment, at the same time would crash."""
    return FileLock(f"{file}.lock")


def bring_up_to_date(file: Path) -> None:
    with lock_for(file):
        if revision := _find_outdated_revision(file):
            _migrate(file, revision)
