"""Reading an embedded store that this process cannot write to.

Opening a store writes: it takes a file lock, migrates the schema, relocates artifacts and closes abandoned runs.
"""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from ldl_exp.tracking import location, schema
from ldl_exp.writing import is_writable


@cache
def _create_snapshot(file: Path, modified_ns: int) -> TemporaryDirectory[str]:
    """Copy `file` once for each modification time. The directory is deleted when the process exits."""
    directory = TemporaryDirectory(prefix="ldl-store-")
    snapshot = Path(directory.name, file.name)
    schema.copy_migrated(file, snapshot)
    location.follow_move(snapshot, file.parent)
    return directory


def get_readable_uri(uri: str) -> str:
    """Return `uri`, or for a read-only embedded store the URI of a temporary copy that uses the same artifacts."""
    file = location.embedded_file(uri)
    if file is None or (is_writable(file) and is_writable(file.parent)):
        return uri
    return location.sqlite_uri(Path(_create_snapshot(file, file.stat().st_mtime_ns).name, file.name))
