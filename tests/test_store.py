"""The store survives upgrades, deletion, dead workers, silent servers and Ctrl-C."""

import os
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import optuna
import psutil
import pytest
from optuna.storages.journal import JournalFileBackend, JournalStorage
from sqlalchemy import event
from sqlalchemy.orm import Session
from support import COMMAND, SMALL, client, free_port, started, statuses, tracked, wait_for

import ldl_exp


def command(*arguments, **options):
    return subprocess.run([*COMMAND, *arguments], capture_output=True, text=True, **options)


def sql(statement, file="runs/mlflow.db"):
    with closing(sqlite3.connect(file)) as database, database:
        return database.execute(statement).fetchall()


@pytest.mark.slow
def test_jobs_that_change_folder_share_the_store_and_the_inputs(cli, verbs):
    cli("-m", *verbs, "seed=1,2", "hydra.job.chdir=true")
    assert list(Path().rglob("mlflow.db")) == [Path("runs/mlflow.db")]
    assert statuses() == ["FINISHED"] * 2


@pytest.mark.slow
def test_a_run_is_logged_though_another_adds_its_dataset_at_the_same_moment(cli):
    rivals = []

    def add_first(session, *_):
        if not rivals and any(type(row).__name__ == "SqlDataset" for row in session.new):
            rivals.append(command(*SMALL, "production=[]"))

    event.listen(Session, "before_flush", add_first)
    try:
        assert cli(*SMALL).err == ""
    finally:
        event.remove(Session, "before_flush", add_first)
    assert len(rivals) == 1 and statuses() == ["FINISHED"] * 2
    assert sql("SELECT COUNT(*), COUNT(DISTINCT source_id) FROM inputs") == [(2, 1)]


@pytest.mark.slow
def test_the_advice_to_sync_works_for_a_run_anywhere(cli, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{free_port()}")
        advice = cli(*SMALL, "hydra.run.dir=far/away").err.rpartition("ldl-exp ")[2].split()
    assert "Logged 1 runs" in cli(*advice).out
    assert statuses() == ["FINISHED"]


@pytest.mark.slow
def test_a_deleted_store_is_filled_again_from_the_folders(cli):
    cli("-m", *SMALL, "seed=1,2")
    cli("-m", *SMALL, "seed=1,2,3", "resume=true")
    for fraction in (0.2, 0.3):
        cli(*SMALL, f"split.fraction={fraction}", "hydra.run.dir=outside")
    before = ldl_exp.compare(), ldl_exp.compare(sweep="latest")
    Path("runs/mlflow.db").unlink()
    assert "Logged 7 runs" in command("sync").stdout
    assert before[0].equals(ldl_exp.compare())
    assert before[1].equals(ldl_exp.compare(sweep="latest"))
    assert tracked()[0].data.tags["mlflow.parentRunId"] == tracked("sweep")[0].info.run_id
    client().delete_run(tracked()[0].info.run_id)
    assert "Logged 0 runs" in cli("sync").out


def downgrade(steps):
    """Undo MLflow's last migrations with its own scripts."""
    from alembic import command
    from mlflow.store.db.utils import _get_alembic_config

    command.downgrade(_get_alembic_config("sqlite:///runs/mlflow.db"), f"-{steps}")


@pytest.mark.slow
@pytest.mark.parametrize("tables_missing", [True, False])
def test_an_older_store_is_backed_up_and_migrated(cli, tables_missing):
    cli(*SMALL)
    (newest,) = sql("SELECT * FROM alembic_version")
    environment = dict(os.environ)
    if tables_missing:
        downgrade(1)
    else:  # a later MLflow, with one more migration that only adds a column
        import mlflow

        shutil.copytree(Path(mlflow.__file__).parent, "site/mlflow", ignore=shutil.ignore_patterns("js"))
        Path("site/mlflow/store/db_migrations/versions/later.py").write_text(
            f"from alembic import op\nrevision = 'later'\ndown_revision = {newest[0]!r}\n"
            "def upgrade():\n    op.execute('ALTER TABLE runs ADD COLUMN extra TEXT')\n"
        )
        paths = [str(Path("site").absolute()), *filter(None, [os.environ.get("PYTHONPATH")])]
        environment["PYTHONPATH"], newest = os.pathsep.join(paths), ("later",)
    older = sql("SELECT * FROM alembic_version")
    assert "Warning" not in command(*SMALL, "seed=2", env=environment).stderr
    assert sql("SELECT * FROM alembic_version") == [newest]
    assert sql("SELECT status FROM runs") == [("FINISHED",)] * 2
    (backup,) = Path("runs").glob("*.backup")
    assert sql("SELECT * FROM alembic_version", backup) == older


@pytest.mark.slow
def test_a_newer_store_is_left_alone_with_the_true_cause(store):
    sql("UPDATE alembic_version SET version_num = 'ffffffffffff'")
    assert "newer MLflow" in command("sync").stderr


@pytest.mark.slow
@pytest.mark.parametrize("last_sign", [{"alive": 1.0}, {}], ids=["long ago", "just now"])
def test_a_trial_of_a_dead_worker_on_another_machine_expires(cli, monkeypatch, last_sign):
    monkeypatch.setattr("ldl_exp.tuning.study._EXPIRY", 1, raising=False)
    cli("tune", *SMALL, "tuning.trials=2")
    (folder,) = Path("runs/tuning").iterdir()
    storage = JournalStorage(JournalFileBackend(str(folder / "study.journal")))
    trial = optuna.load_study(study_name=folder.name, storage=storage).ask()
    for key, value in {"owner": "123 456.0 another-machine", **last_sign}.items():
        trial.set_user_attr(key, value)
    assert "wins" in cli("tune", *SMALL, "tuning.trials=3").out
    assert len((folder / "trials.csv").read_text().splitlines()) == 1 + 3


@pytest.mark.slow
def test_a_living_trial_on_another_machine_is_left_to_its_worker(tmp_path, monkeypatch):
    from ldl_exp.tuning import study as module

    monkeypatch.setattr(module, "_HEARTBEAT", 0.1)
    theirs, ours = (module.Study(tmp_path, None, 1, worker) for worker in (0, 1))
    trial = theirs.ask(SimpleNamespace(dimensions={}, default=lambda: None), 1)
    trial.set_user_attr("owner", "123 456.0 another-machine")
    with module.kept_alive(trial):
        assert not ours.expire_silent()
    assert ours.running() == 1


INTERRUPTED_IN_A_TRANSACTION = """
import os, signal, sys, time
from sqlalchemy import Engine, event
from ldl_exp.cli.main import main

os.environ["MLFLOW_DISABLE_TELEMETRY"], os.environ["MLFLOW_LOGGING_LEVEL"] = "true", "ERROR"
import mlflow  # so that this process logs, as under the Python API

sent = []

@event.listens_for(Engine, "after_cursor_execute")
def interrupt(connection, cursor, statement, *rest):
    if statement.startswith("INSERT INTO metrics") and not sent:
        sent.append(os.kill(os.getpid(), signal.SIGINT))
        time.sleep(0.2)

sys.exit(main())
"""


@pytest.mark.slow
def test_ctrl_c_during_logging_stops_cleanly_and_keeps_the_run(store):
    arguments = [sys.executable, "-c", INTERRUPTED_IN_A_TRANSACTION, *SMALL, "hydra.run.dir=out"]
    ended = subprocess.run(arguments, capture_output=True, text=True)
    assert (ended.returncode, len(ended.stderr.splitlines())) == (130, 1)
    (run,) = tracked()
    assert (run.info.status, run.data.metrics["train/words"]) == ("FINISHED", 130)
    assert len(client().list_artifacts(run.info.run_id)) == len(os.listdir("out")) - 1


@pytest.mark.slow
@pytest.mark.parametrize(
    "arguments",
    [
        ("-m", "solver.epochs=1000000,1000001", "hydra/launcher=joblib", "hydra.launcher.n_jobs=3"),
        ("tune", "solver.epochs=1000000", "production=learn", "tuning.workers=2"),
    ],
    ids=["sweep", "study"],
)
def test_workers_end_when_their_command_is_killed(store, arguments):
    def busy():
        family = psutil.Process(process.pid).children(recursive=True)
        return sum(member.memory_info().rss > 200e6 for member in family) >= 2 and family

    first, *rest = arguments
    with started(*COMMAND, first, *SMALL, "solver=widrow_hoff", *rest) as process:
        family = wait_for(busy)
        process.send_signal(signal.SIGKILL)
        try:
            wait_for(lambda: not any(p.is_running() and p.status() != psutil.STATUS_ZOMBIE for p in family), 30)
        finally:
            for member in filter(psutil.Process.is_running, family):
                member.kill()


@pytest.mark.slow
def test_a_silent_server_is_asked_once_and_briefly(cli, monkeypatch):
    waits, set_timeout = [], socket.socket.settimeout

    def hasten(connection, seconds):
        waits.append(seconds)
        set_timeout(connection, 0.2)

    with socket.create_server(("127.0.0.1", 0)) as server:
        monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{server.getsockname()[1]}")
        monkeypatch.setattr(socket.socket, "settimeout", hasten)
        assert "ldl-exp sync" in cli(*SMALL).err
        server.setblocking(False)
        server.accept()[0].close()
        with pytest.raises(BlockingIOError):
            server.accept()
    assert max(waits) <= 10


@pytest.mark.slow
def test_a_study_that_cannot_start_is_a_failed_run(cli):
    cli("tune", *SMALL, "dataset.form=Absent", ok=False).refused("no column")
    assert statuses("study") == ["FAILED"]
    assert "Absent" in tracked("study")[0].data.tags["error"]
