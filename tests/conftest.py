import functools
import http.server
import os
import shutil
import sys
import threading
from dataclasses import dataclass
from pathlib import Path

import absl.logging
import pytest
from hypothesis import HealthCheck, settings

from ldl_exp.cli.main import main
from ldl_exp.tracking.location import sqlite_uri

settings.register_profile(
    "quick", max_examples=120, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")

# Optax imports absl, whose handler closes its stream when Hydra sets up logging. That must not be pytest's capture.
absl.logging.get_absl_handler().python_handler.stream = sys.__stderr__

os.environ.update(MLFLOW_DISABLE_TELEMETRY="true", MLFLOW_MODEL_CATALOG_URI="")  # tests also use MLflow directly
if os.environ.get("LDL_DATA_DIR"):
    os.environ["LDL_DATA_DIR"] = str(Path(os.environ["LDL_DATA_DIR"]).resolve())


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("LDL_FORBID_SKIPS"):
        report.outcome = "failed"
    return report


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """Each test works in its own folder, away from the user's store and cache."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    monkeypatch.setenv("LDL_CACHE_DIR", str(tmp_path / "cache"))


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("LDL_DATA_DIR", "."))
    if not (folder / "latin.csv").is_file():
        pytest.skip("needs the real lexicons in LDL_DATA_DIR")
    return folder


@pytest.fixture(scope="session")
def reference(data):
    if not (data.parent / "reference").is_dir():
        pytest.skip("needs JudiLing's predictions in reference/, beside LDL_DATA_DIR")
    return data.parent / "reference"


@pytest.fixture
def verbs():
    """The tutorial's file in the working folder, and the settings that read it."""
    shutil.copy(Path(__file__).parent.parent / "docs/verbs.csv", ".")
    return "dataset=table", "dataset.path=verbs.csv", "dataset.form=Form", "dataset.features=Verb,Person,Number,Tense"


@pytest.fixture
def lexdec():
    """The second tutorial's files in the working folder, and the settings of a model on its lexicon."""
    shutil.copytree(Path(__file__).parent.parent / "docs/experiment", ".", dirs_exist_ok=True)
    lexicon = ("dataset=table", "dataset.path=words.csv", "dataset.frequency=Count", "solver=frequency")
    return *lexicon, "semantics=embeddings", "semantics.path=vectors.txt", "split=none", "production=[]"


@pytest.fixture
def no_fitting(monkeypatch):
    monkeypatch.setattr("ldl_exp.model.training.Trainer.of", lambda *_, **__: pytest.fail("a model was fitted"))


@pytest.fixture(scope="session")
def empty_store(tmp_path_factory):
    from ldl_exp.tracking.store import Store

    file = tmp_path_factory.mktemp("store") / "mlflow.db"
    Store(sqlite_uri(file))
    return file


@pytest.fixture
def store(empty_store, own_folder):
    """A real, empty store in runs/ (a copy, since making one takes seconds)."""
    Path("runs").mkdir()
    shutil.copy(empty_store, "runs/mlflow.db")


@dataclass
class Ended:
    code: int
    out: str
    err: str

    def refused(self, *words):
        """It failed with one line that holds these words."""
        assert self.code == 1
        assert len(self.err.splitlines()) == 1, self.err
        assert all(word in self.err for word in words), self.err


@pytest.fixture
def cli(monkeypatch, capsys, store):
    def call(*arguments, ok=True):
        monkeypatch.setattr(sys, "argv", ["ldl-exp", *map(str, arguments)])
        ended = Ended(main(), *capsys.readouterr())
        assert ended.code == 0 or not ok, ended.err
        return ended

    return call


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.delenv("LDL_DATA_DIR", raising=False)
    (tmp_path / "site").mkdir()
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{site.server_port}"
        site.shutdown()
