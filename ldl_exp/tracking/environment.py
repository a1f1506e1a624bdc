"""The settings under which MLflow is used. They hold only while it is, so a caller's process keeps its own."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager

QUIET = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_LOGGING_LEVEL": "ERROR",
}
_TIMEOUT = "MLFLOW_HTTP_REQUEST_TIMEOUT"
# MLflow's defaults would retry for minutes. These retry after 0, 2 and 4 seconds.
_RETRIES = {"MLFLOW_HTTP_REQUEST_MAX_RETRIES": "3", "MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR": "1"}
# A run's results are on disk, so it has a short timeout, and ignores a Retry-After header, which may ask for hours.
BRIEF = _RETRIES | {_TIMEOUT: "8", "MLFLOW_HTTP_RESPECT_RETRY_AFTER_HEADER": "false"}
PATIENT = _RETRIES | {_TIMEOUT: "20"}
_TRANSFER_TIMEOUT_FACTOR = 4
_MIN_UPLOAD_BYTES_PER_S = 100_000


@contextmanager
def extend_timeout_for_upload(byte_count: int) -> Iterator[None]:
    """Within `mlflow_environment`, extend the timeout for an upload of `byte_count` bytes."""
    timeout = os.environ[_TIMEOUT]
    os.environ[_TIMEOUT] = str(_TRANSFER_TIMEOUT_FACTOR * int(timeout) + byte_count // _MIN_UPLOAD_BYTES_PER_S)
    try:
        yield
    finally:
        os.environ[_TIMEOUT] = timeout


@contextmanager
def quiet_logger(name: str) -> Iterator[None]:
    """Let a library log errors only. Afterwards every logger has its old level, whatever the library has set."""
    own = logging.getLogger(name)
    loggers = [logging.root, *logging.root.manager.loggerDict.values()]
    levels = {logger: logger.level for logger in loggers if isinstance(logger, logging.Logger)}
    own.setLevel(logging.ERROR)
    try:
        yield
    finally:
        for logger, level in levels.items():
            if logger.level != level:
                logger.setLevel(level)


@contextmanager
def mlflow_environment(waiting: dict[str, str]) -> Iterator[None]:
    """`waiting` is BRIEF or PATIENT. A variable that the user has set wins."""
    added = {name: value for name, value in (QUIET | waiting).items() if name not in os.environ}
    os.environ.update(added)
    try:
        with quiet_logger("mlflow"):
            yield
    finally:
        for name in added:
            os.environ.pop(name, None)
