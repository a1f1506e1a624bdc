"""Where the MLflow store is, and the care that an embedded one needs."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from ldl_exp.errors import InputError

RUNS = Path("runs")
ARTIFACTS = "artifacts"  # beside an embedded store, and in RUNS for any other database
ARTIFACTS_TAG = "ldl.artifacts"  # on an experiment: its artifacts' folder, relative to the store
_SQLITE = "sqlite:///"


def sqlite_uri(file: Path) -> str:
    return _SQLITE + quote(file.absolute().as_posix(), safe="/:")


def tracking_uri() -> str:
    return os.environ.get("MLFLOW_TRACKING_URI") or sqlite_uri(RUNS / "mlflow.db")


def embedded_file(uri: str) -> Path | None:
    """The database file, if the store is one."""
    return Path(unquote(uri.removeprefix(_SQLITE).partition("?")[0])).absolute() if uri.startswith(_SQLITE) else None


def is_server(uri: str) -> bool:
    return urlsplit(uri).scheme in ("http", "https")


def require(uri: str) -> None:
    if (file := embedded_file(uri)) and not file.exists():
        raise InputError(
            f"There are no tracked runs in {file.parent}. Go to the folder where you ran ldl-exp, "
            "or log its runs with ldl-exp sync."
        )


def follow_move(file: Path, root: Path) -> None:
    """Rewrite the absolute artifact locations in the store `file`, for the artifacts that have moved to `root`."""
    query = (
        "SELECT experiment_id, artifact_location, value "
        "FROM experiments JOIN experiment_tags USING (experiment_id) WHERE key = ?"
    )
    with closing(sqlite3.connect(file, timeout=60)) as database, database:
        for experiment, old, relative in database.execute(query, [ARTIFACTS_TAG]).fetchall():
            folder = root / str(relative)
            if (new := folder.as_uri()) != old and old.endswith(f"/{relative}") and folder.is_dir():
                database.execute(
                    "UPDATE experiments SET artifact_location = ? WHERE experiment_id = ?", [new, experiment]
                )
                database.execute(
                    "UPDATE runs SET artifact_uri = ? || '/' || run_uuid || '/artifacts' WHERE experiment_id = ?",
                    [new, experiment],
                )
