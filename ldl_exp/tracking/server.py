"""The MLflow UI, on this machine only."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from ldl_exp.errors import InputError
from ldl_exp.interrupts import call_in_thread
from ldl_exp.tracking import location, schema
from ldl_exp.tracking.environment import PATIENT, QUIET, mlflow_environment
from ldl_exp.tracking.reporting import warn
from ldl_exp.tracking.snapshot import get_readable_uri
from ldl_exp.tracking.tracker import required_store
from ldl_exp.writing import is_writable

HOST = "127.0.0.1"
_FIRST_PORT = 5000


def _listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


def _is_free(port: int) -> bool:
    try:
        socket.create_server((HOST, port)).close()
    except OSError, OverflowError:
        return False
    return not _listening(port)  # macOS lets us bind beside AirPlay, which has port 5000 on all addresses


def _prepare_store() -> str:
    """Return the URI of the store to serve, with a current schema, so that the server and we do not both migrate it."""
    location.require(uri := location.tracking_uri())
    if file := location.embedded_file(uri):
        with mlflow_environment(PATIENT):
            if (snapshot_uri := get_readable_uri(uri)) != uri:
                warn(f"{file} is read-only. The UI shows a temporary copy, so edits are not saved.")
                return snapshot_uri
            schema.bring_up_to_date(file)
        return uri
    with required_store():  # creates the tables of an empty database
        return uri


@contextmanager
def serving(port: int | None) -> Iterator[tuple[str, subprocess.Popen[bytes]]]:
    """Start the UI and yield its address once it answers. Without a port, take the first free one from 5000."""
    chosen = next(filter(_is_free, [port] if port else range(_FIRST_PORT, _FIRST_PORT + 100)), None)
    if chosen is None:
        raise InputError(f"Port {port or _FIRST_PORT} cannot be used. Choose another with --port.")
    # A database URI may hold a password, which `ps` would show to other users as an argument.
    environment = QUIET | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"} | dict(os.environ)
    environment["MLFLOW_BACKEND_STORE_URI"] = call_in_thread(_prepare_store)
    command = [sys.executable, "-m", "mlflow", "server", "--no-serve-artifacts"]
    command += ["--default-artifact-root", (location.RUNS / location.ARTIFACTS).absolute().as_uri()]
    command += ["--host", HOST, "--port", str(chosen), "--workers", "1", "--uvicorn-opts", "--log-level warning"]
    log = location.RUNS / "ui.log"
    if not is_writable(log):
        log = Path(tempfile.mkdtemp(prefix="ldl-ui-"), log.name)
    log.parent.mkdir(exist_ok=True)
    with log.open("wb") as output:
        server = subprocess.Popen(command, env=environment, stdout=output, stderr=output)
    try:
        with required_store() as store:  # opening it also mends a moved store and closes abandoned runs
            page = store.runs_page()
        while not _listening(chosen):
            if server.poll() is not None:
                raise InputError(f"The MLflow UI did not start. Its messages are in {log}.")
            time.sleep(0.1)
        yield f"http://{HOST}:{chosen}{page}", server
    finally:
        with suppress(psutil.NoSuchProcess):
            for process in [*psutil.Process(server.pid).children(recursive=True), server]:
                process.terminate()
        server.wait()
