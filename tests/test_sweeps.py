import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import psutil
import pytest
from support import COMMAND, SMALL, client, free_port, kill, listening, started, statuses, tracked, wait_for

SLOW = (*SMALL, "solver=widrow_hoff", "production=[]")
ENDLESS = "solver.epochs=1000000"


@pytest.mark.slow
def test_a_sweep_is_grouped_named_and_reuses_its_fits(cli):
    ended = cli("production=learn,build", "-m", *SMALL, "seed=1,2", "hydra.sweep.dir=out")
    (sweep,), runs = tracked("sweep"), tracked()
    assert [run.info.run_name for run in runs] == [f"production={p} seed={s}" for s in "12" for p in ("learn", "build")]
    assert {run.data.tags["mlflow.parentRunId"] for run in runs} == {sweep.info.run_id}
    assert [run.data.metrics["fit_reused"] for run in runs] == [0, 1, 0, 1]
    assert sweep.info.status == "FINISHED"
    assert ended.out.count("comprehension") == 1
    cli(*SMALL, "production=build", "seed=2", "hydra.run.dir=alone")
    pd.testing.assert_frame_equal(pd.read_parquet("alone/words.parquet"), pd.read_parquet("out/3/words.parquet"))


@pytest.mark.slow
def test_one_bad_value_stops_a_sweep_before_any_work(cli):
    cli("-m", *SMALL, "cues.n=2,0", ok=False).refused("cues.n=0")
    assert tracked() == tracked("sweep") == []


@pytest.mark.slow
def test_after_a_failed_job_the_others_finish(cli):
    cli("-m", *SMALL, "split.fraction=0.99,0.1", ok=False).refused("1 of 2 jobs failed", "careful split")
    assert statuses() == ["FAILED", "FINISHED"]
    assert statuses("sweep") == ["FAILED"]


@pytest.mark.slow
def test_resume_skips_only_the_same_config_and_data(cli):
    from ldl_exp.data.datasets.synthetic import paradigm

    paradigm(1).to_csv("w.csv", index=False)
    sweep = ("-m", "dataset=table", "dataset.path=w.csv", "dataset.features=[Lexeme,Tense]", "resume=true")
    cli(*sweep, "seed=1,2")
    assert cli(*sweep, "seed=1,2,3", "hydra.sweep.dir=out").out.count("finished before") == 2
    assert set(pd.read_csv("out/summary.csv")["seeds"]) == {3}
    paradigm(1)[1:].to_csv("w.csv", index=False)
    assert "finished before" not in cli(*sweep, "seed=1,2").out
    assert statuses() == ["FINISHED"] * 5


@pytest.mark.slow
def test_eight_processes_share_a_new_store():
    processes = [subprocess.Popen([*COMMAND, *SMALL, "production=[]"], stderr=subprocess.PIPE) for _ in range(8)]
    assert [(process.communicate()[1], process.returncode) for process in processes] == [(b"", 0)] * 8
    assert statuses() == ["FINISHED"] * 8


@pytest.mark.slow
def test_ctrl_c_ends_every_run_and_the_sweep_resumes(cli):
    with started(*COMMAND, "-m", *SLOW, "solver.epochs=1,1000000") as process:
        wait_for(lambda: statuses() == ["FINISHED", "RUNNING"])
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode == 130
    assert statuses() + statuses("sweep") == ["FINISHED", "KILLED", "KILLED"]
    assert cli("-m", *SLOW, "solver.epochs=1,2", "resume=true").out.count("finished before") == 1


@pytest.mark.slow
def test_a_killed_run_is_closed_by_the_next_command(cli):
    with started(*COMMAND, *SLOW, ENDLESS):
        wait_for(lambda: statuses() == ["RUNNING"])
        cli("sync")
        assert statuses() == ["RUNNING"]
    cli("sync")
    assert statuses() == ["KILLED"]


@pytest.mark.slow
def test_joblib_workers_share_the_threads_and_a_killed_one_leaves_nothing_alive(store):
    parallel = ("hydra/launcher=joblib", "hydra.launcher.n_jobs=2")
    with started(*COMMAND, "-m", *SLOW, *parallel, "solver.epochs=1,1000000,1000001") as process:
        wait_for(lambda: sorted(statuses()) == ["FINISHED", "RUNNING", "RUNNING"])
        running = next(run for run in tracked() if run.info.status == "RUNNING")
        psutil.Process(int(running.data.tags["ldl.owner"].split()[0])).kill()
        assert "resume=true" in process.communicate()[1]
    assert sorted(statuses()) + statuses("sweep") == ["FINISHED", "KILLED", "KILLED", "FAILED"]
    assert max(run.data.metrics.get("threads", 0) for run in tracked()) == max(1, len(os.sched_getaffinity(0)) // 2)


@pytest.fixture
def server(store, monkeypatch):
    """Starts a real `mlflow server` on loopback, on the same port each time."""
    port = free_port()
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{port}")
    command = [sys.executable, "-m", "mlflow", "server", "--host", "127.0.0.1", "--port", port, "--workers", 1]
    command += ["--backend-store-uri", "sqlite:///runs/mlflow.db", "--artifacts-destination", "served"]
    environment = os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}

    @contextmanager
    def serving():
        with started(*command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            wait_for(lambda: listening(port))
            yield process

    return serving


@pytest.mark.slow
def test_submitit_logs_to_a_server(server, cli):
    with server():
        cli("-m", *SMALL, "seed=1,2", "hydra/launcher=submitit_local")
        assert statuses() + statuses("sweep") == ["FINISHED"] * 3
    assert len(list(Path("served").rglob("report.html"))) == 2


@pytest.mark.slow
def test_results_outlive_a_server_that_goes_away(server, cli):
    with server() as mlflow, started(*COMMAND, *SLOW, "solver.epochs=10000", "hydra.run.dir=runs/out") as process:
        wait_for(lambda: statuses() == ["RUNNING"])
        process.send_signal(signal.SIGSTOP)
        kill(mlflow)
        process.send_signal(signal.SIGCONT)
        assert "ldl-exp sync" in process.communicate()[1]
    assert process.returncode == 0
    with server():
        assert "Logged 1 runs" in cli("sync").out
        assert "Logged 0 runs" in cli("sync").out
        (run,) = tracked()
        assert (run.info.status, run.data.tags.get("error")) == ("FINISHED", None)
        assert run.data.metrics.items() >= json.loads(Path("runs/out/metrics.json").read_text()).items()
        assert "report.html" in [artifact.path for artifact in client().list_artifacts(run.info.run_id)]
