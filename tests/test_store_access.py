"""The store works in any directory, at any size, read-only, locked by another client, or in another database."""

import json
import os
import shutil
import signal
import sqlite3
import subprocess
import tomllib
from contextlib import closing, contextmanager
from pathlib import Path

import psutil
import pytest
from packaging.requirements import Requirement
from support import COMMAND, SMALL, client, started, statuses, tracked, wait_for, write

import ldl_exp

pytestmark = pytest.mark.slow
RUN = (*SMALL, "production=[]")


def test_store_works_in_a_directory_with_a_space(cli, monkeypatch):
    shutil.move("runs", "my thesis/runs")
    monkeypatch.chdir("my thesis")
    assert cli(*RUN).err == ""
    assert statuses() == ["FINISHED"]
    assert os.listdir("..") == ["my thesis"]
    project = tomllib.loads((Path(ldl_exp.__file__).parents[1] / "pyproject.toml").read_text())["project"]
    specifiers = [r.specifier for r in map(Requirement, project["dependencies"]) if r.name == "sqlalchemy"]
    assert [specifier.contains("2.0.99") for specifier in specifiers] == [False]


def test_runs_are_found_beyond_the_first_page_of_experiments(cli):
    cli(*RUN)
    with closing(sqlite3.connect("runs/mlflow.db")) as database, database:
        database.executemany(
            "INSERT INTO experiments (name, artifact_location, lifecycle_stage, creation_time, last_update_time) "
            "VALUES (?, 'unused', 'active', ?, ?)",
            [(f"other {index}", 2**42, 2**42) for index in range(1001)],
        )
    assert set(ldl_exp.compare()["seeds"]) == {1}
    assert cli("sync").out == "Logged 0 runs.\n"


def test_long_names_fit_the_columns_of_other_databases(cli):
    """SQLite ignores the declared lengths, which PostgreSQL enforces."""
    names = ["x" * 300 + suffix for suffix in "ab"]
    for name in names:
        cli(*RUN, f"tracking.name={name}", f"tracking.experiment={name}")
    stored_names = {run.info.run_name for run in tracked()}
    assert [len(name) for name in stored_names] == [247, 247]
    assert max(len(experiment.name) for experiment in client().search_experiments()) <= 256
    output = cli("compare", "--paired", *names).out
    assert all(run.info.run_id[:8] in output for run in tracked())


def test_database_uri_stays_out_of_arguments_and_artifacts_under_runs(cli, monkeypatch):
    """With a driver in its scheme, a SQLite URI is treated like that of any other database."""
    shutil.move("runs/mlflow.db", "secret.db")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite+pysqlite:///{Path('secret.db').absolute()}")
    cli(*RUN)
    with started(*COMMAND, "ui", "--no-browser") as process:
        assert f"/experiments/{tracked()[0].info.experiment_id}/" in process.stdout.readline()
        arguments = [" ".join(child.cmdline()) for child in psutil.Process(process.pid).children(recursive=True)]
    assert arguments
    assert not [line for line in arguments if "secret" in line]
    assert len(list(Path("runs/artifacts").rglob("report.html"))) == 1
    assert not Path("mlruns").exists()


def run_without_write_access(directory, *arguments):
    """Root ignores permissions unless it drops the capability to do so."""
    prefix = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] if os.geteuid() == 0 else []
    subprocess.run(["chmod", "-R", "a-w", directory], check=True)
    try:
        environment = os.environ | {"TMPDIR": str(Path.cwd())}
        command = [*prefix, *COMMAND, *arguments]
        return subprocess.run(command, cwd=directory, env=environment, capture_output=True, text=True)
    finally:
        subprocess.run(["chmod", "-R", "u+w", directory], check=True)


def test_compare_reads_a_moved_read_only_directory(cli):
    cli(*RUN)
    shutil.move("runs", "archive/runs")
    result = run_without_write_access("archive", "compare", "--by", "Tense")
    assert (result.returncode, result.stderr) == (0, "")
    assert "Tense" in Path(result.stdout.splitlines()[-1].partition(": ")[2], "comparison.csv").read_text()


def test_run_is_not_logged_to_a_copy_of_a_read_only_store(store):
    shutil.move("runs", "archive/runs")
    result = run_without_write_access("archive", *RUN, "hydra.run.dir=../out")
    assert "ldl-exp sync" in result.stderr
    assert json.loads(Path("out/run.json").read_text())["logged"] is False


# Pauses a command before it writes its files, until the file `continue` exists.
PAUSING_PLUGIN = """
import pathlib, time
from ldl_exp.runner import job

write_results = job.write_results

def pause_and_write(*arguments):
    pathlib.Path("paused").touch()
    while not pathlib.Path("continue").exists():
        time.sleep(0.05)
    write_results(*arguments)

job.write_results = pause_and_write
"""


@contextmanager
def lock_store():
    with closing(sqlite3.connect("runs/mlflow.db", isolation_level=None)) as database:
        database.execute("BEGIN IMMEDIATE")
        yield


def press_ctrl_c_twice(process):
    """The pauses let the command reach the lock, and keep the system from merging the two signals."""
    for _ in range(2):
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(1)
        os.killpg(process.pid, signal.SIGINT)


@pytest.mark.parametrize("flags", [(), ("-m",)], ids=["logging process", "same process"])
@pytest.mark.parametrize("is_finished", [True, False], ids=["while logging", "while computing"])
def test_second_ctrl_c_ends_a_command_that_waits_for_the_store(cli, flags, is_finished):
    write("pausing.py", PAUSING_PLUGIN)
    arguments = (*flags, *RUN, "hydra.run.dir=out", "--plugin", "pausing.py")
    with started(*COMMAND, *arguments, start_new_session=True) as process:
        wait_for(lambda: Path("paused").exists() and statuses() == ["RUNNING"])
        with lock_store():
            if is_finished:
                Path("continue").touch()
                wait_for(lambda: list(Path("out").rglob("run.json")))
            press_ctrl_c_twice(process)
            errors = process.communicate()[1]
    assert process.returncode == 130
    assert len(errors.splitlines()) == 1, errors  # waiting for SQLite's timeout would add a warning
    cli("sync")
    assert statuses() == ["FINISHED" if is_finished else "KILLED"]
