"""The command logs through a second process. These tests run it as users do, since it starts only then."""

import json
import os
import signal
import subprocess
from pathlib import Path

import psutil
import pytest
from support import COMMAND, SMALL, client, started, statuses, tracked, wait_for, write

LONG = (*SMALL, "production=[]", "solver=widrow_hoff", "solver.epochs=1000000", "solver.curve_points=1000")


@pytest.mark.slow
def test_the_run_is_whole_in_the_store_when_the_command_returns(store):
    settings = ("solver=widrow_hoff", "hydra.run.dir=out", "hydra.job.chdir=true")
    ended = subprocess.run([*COMMAND, *SMALL, *settings], capture_output=True, text=True, check=True)
    (run,), record = tracked(), json.loads(Path("out/run.json").read_text())
    assert (run.info.status, run.data.tags["mlflow.source.name"], ended.stderr) == ("FINISHED", "ldl-exp", "")
    assert (record["run_id"], record["logged"]) == (run.info.run_id, True)
    assert run.info.run_id in ended.stdout
    assert {file.path for file in client().list_artifacts(run.info.run_id)} == set(record["files"])


@pytest.mark.slow
def test_a_failure_after_the_start_is_logged_with_its_cause(store):
    subprocess.run([*COMMAND, *SMALL, "solver=widrow_hoff", "solver.rate=0.9"], capture_output=True)
    assert statuses() == ["FAILED"]
    assert "diverged" in tracked()[0].data.tags["error"]


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_curves_arrive_during_the_run_and_no_process_outlives_it(store, number):
    with started(*COMMAND, *LONG, start_new_session=True) as process:
        wait_for(Path("runs/mlflow.db").exists)
        wait_for(lambda: any(run.data.metrics for run in tracked()))
        children = psutil.Process(process.pid).children()
        (os.killpg if number == signal.SIGINT else os.kill)(process.pid, number)  # Ctrl-C reaches the whole group
        assert "Traceback" not in process.communicate(timeout=60)[1]
    assert len(children) == 1
    wait_for(lambda: not children[0].is_running() or children[0].status() == psutil.STATUS_ZOMBIE)
    assert statuses() == ["KILLED" if number == signal.SIGINT else "RUNNING"]


@pytest.mark.slow
def test_results_outlive_the_logging_process(cli):
    write("cull.py", "import psutil\nfor child in psutil.Process().children():\n    child.kill()\n")
    ended = subprocess.run([*COMMAND, *SMALL, "--plugin", "cull.py"], capture_output=True, text=True, check=True)
    assert "log them later with: ldl-exp sync" in ended.stderr
    assert "Logged 1 runs" in cli("sync").out


INTERRUPTS_WHILE_WAITING = """
import os, signal, subprocess
wait = subprocess.Popen.communicate
subprocess.Popen.communicate = lambda process: (os.killpg(0, signal.SIGINT), wait(process))[1]
"""


@pytest.mark.slow
def test_ctrl_c_while_a_finished_run_is_logged_keeps_it(store):
    write("impatient.py", INTERRUPTS_WHILE_WAITING)
    with started(*COMMAND, *SMALL, "--plugin", "impatient.py", "hydra.run.dir=out", start_new_session=True) as process:
        errors = process.communicate(timeout=120)[1]
    assert (process.returncode, len(errors.splitlines())) == (130, 1)
    (run,), record = tracked(), json.loads(Path("out/run.json").read_text())
    assert (run.info.status, record["logged"]) == ("FINISHED", True)
    assert {file.path for file in client().list_artifacts(run.info.run_id)} == set(record["files"])
