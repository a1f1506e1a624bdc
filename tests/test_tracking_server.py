"""Logging to a real MLflow server, through a proxy that injects the responses of a busy or access-controlled one."""

import http.client
import http.server
import os
import shutil
import socket
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from support import SMALL, client, free_port, listening, started, wait_for

from ldl_exp.tracking import tracker
from ldl_exp.tracking.record import Record

pytestmark = pytest.mark.slow
RUN = (*SMALL, "production=[]")


@pytest.fixture(scope="module")
def mlflow_port(empty_store, tmp_path_factory):
    directory, port = tmp_path_factory.mktemp("server"), free_port()
    shutil.copy(empty_store, directory / "mlflow.db")
    command = [sys.executable, "-m", "mlflow", "server", "--host", "127.0.0.1", "--port", port, "--workers", 1]
    command += ["--backend-store-uri", "sqlite:///mlflow.db"]
    environment = os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    with started(*command, cwd=directory, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
        wait_for(lambda: listening(port))
        yield port


class ProxyHandler(http.server.BaseHTTPRequestHandler):
    """`server.get_status(request)` may replace a response's status. The request is forwarded unless that is a 4xx."""

    def forward(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status = self.server.get_status(f"{self.command} {self.path} {body[:5000].decode(errors='replace')}")
        content = b"Injected"
        if status is None or status >= 500:
            connection = http.client.HTTPConnection("127.0.0.1", self.server.mlflow_port)
            connection.request(self.command, self.path, body, dict(self.headers))
            response = connection.getresponse()
            status, content = (status, content) if status else (response.status, response.read())
            connection.close()
        self.send_response(status)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PUT = forward

    def log_message(self, *arguments):
        """Keep the access log out of the command's stderr."""


@pytest.fixture
def proxy(mlflow_port, monkeypatch):
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), ProxyHandler) as server:
        server.mlflow_port, server.get_status = mlflow_port, lambda request: None
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("MLFLOW_TRACKING_USERNAME", "alice")
        monkeypatch.setenv("MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR", "0")
        monkeypatch.setenv("MLFLOW_HTTP_REQUEST_BACKOFF_JITTER", "0")
        yield server
        server.shutdown()


@pytest.fixture
def experiment(tmp_path):
    """A name that no other test on this server uses."""
    return tmp_path.name


def get_runs(experiment):
    experiment_id = client().get_experiment_by_name(experiment).experiment_id
    return client().search_runs([experiment_id], order_by=["start_time"])


@pytest.mark.parametrize("status", [408, 429, 500, 503])
def test_run_is_logged_once_though_each_endpoint_fails_once(proxy, cli, experiment, status):
    failed_endpoints = set()

    def fail_once(request):
        if (endpoint := request.split()[1].partition("?")[0]) not in failed_endpoints:
            failed_endpoints.add(endpoint)
            return status
        return None

    proxy.get_status = fail_once
    assert cli(*RUN, f"tracking.experiment={experiment}", "hydra.run.dir=out").err == ""
    proxy.get_status = lambda request: None
    (run,) = get_runs(experiment)
    assert (run.info.status, len(run.inputs.dataset_inputs)) == ("FINISHED", 1)
    sizes = {artifact.path: artifact.file_size for artifact in client().list_artifacts(run.info.run_id)}
    assert sizes == {name: Path("out", name).stat().st_size for name in Record.load(Path("out")).files}


def test_upload_timeout_grows_with_the_file(proxy, experiment, monkeypatch):
    timeouts, upload_timeouts, set_timeout = [], [], socket.socket.settimeout

    def record_timeout(connection, seconds):
        if threading.current_thread() is threading.main_thread():
            timeouts.append(seconds)
        set_timeout(connection, seconds)

    monkeypatch.setattr(socket.socket, "settimeout", record_timeout)
    proxy.get_status = lambda request: upload_timeouts.append(timeouts[-1]) if request.startswith("PUT") else None
    Path("small").write_bytes(bytes(10))
    Path("large").write_bytes(bytes(5_000_000))
    record = Record("upload", "sweep", experiment, files=["small", "large"])
    record.end()
    tracker.Tracker(enabled=True).finish(record, Path())
    assert (upload_timeouts, timeouts[-1], record.logged) == ([32, 82], 8, True)


def test_each_skipped_run_is_reported(proxy, cli, experiment):
    proxy.get_status = lambda request: 429
    warnings = cli("-m", *RUN, "seed=1,2", f"tracking.experiment={experiment}").err.splitlines()
    assert [sum(f"'seed={seed}'" in line and "ldl-exp sync" in line for line in warnings) for seed in (1, 2)] == [1, 1]
    proxy.get_status = lambda request: None
    assert cli("sync").out == "Logged 3 runs.\n"


def create_abandoned_run(experiment_id, user):
    with started(sys.executable, "-c", "") as process:
        tags = {"ldl.kind": "run", "ldl.owner": f"{process.pid} 1.0 {socket.gethostname()}"}
    return client().create_run(experiment_id, tags=tags | ({"mlflow.user": user} if user else {})).info.run_id


def test_cleanup_touches_only_the_users_runs(proxy, cli, experiment):
    experiment_id = client().create_experiment(experiment)
    *others, forbidden, _ = (create_abandoned_run(experiment_id, user) for user in ("bob", None, "alice", "alice"))
    requests = []
    proxy.get_status = lambda request: requests.append(request) or (403 if forbidden in request else None)
    assert cli(*RUN, f"tracking.experiment={experiment}").err == ""
    runs = get_runs(experiment)
    assert [run.info.status for run in runs] == ["RUNNING", "RUNNING", "RUNNING", "KILLED", "FINISHED"]
    assert (runs[-1].data.tags["mlflow.user"], runs[-1].info.user_id) == ("alice", "alice")
    assert not [request for request in requests if any(run_id in request for run_id in others)]


def test_resume_does_not_take_over_another_users_sweep(proxy, cli, experiment, monkeypatch):
    for user in ("bob", "alice", "alice"):
        monkeypatch.setenv("MLFLOW_TRACKING_USERNAME", user)
        cli("-m", *RUN, "resume=true", f"tracking.experiment={experiment}")
    sweeps = [run for run in get_runs(experiment) if run.data.tags["ldl.kind"] == "sweep"]
    assert [run.data.tags.get("mlflow.user") for run in sweeps] == ["bob", "alice"]


def test_forbidden_experiment_names_the_setting_and_blocks_no_other(proxy, cli, experiment):
    forbidden = f'"experiment_id": "{client().create_experiment("ldl_exp")}"'
    proxy.get_status = lambda request: 403 if "runs/create" in request and forbidden in request else None
    (warning,) = cli(*RUN).err.splitlines()
    assert "tracking.experiment=" in warning
    assert cli(*RUN, f"tracking.experiment={experiment}").err == ""
    assert cli("sync", "--experiment", experiment).out == "Logged 1 runs.\n"
    assert [run.info.status for run in get_runs(experiment)] == ["FINISHED"] * 2
