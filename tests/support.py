"""What several test files need: small lexicons, models, processes and a look into the store."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import psutil

import ldl_exp
from ldl_exp import Letters
from ldl_exp.conf_folder import CONF
from ldl_exp.config.compose import Composer
from ldl_exp.config.overrides import in_hydra_grammar
from ldl_exp.experiment.config import Config
from ldl_exp.experiment.corpus import InMemory, Source
from ldl_exp.tracking.location import tracking_uri

SMALL = ("dataset.lexemes=2", "dataset.filter=[Voice=active,Polarity=positive]")  # 144 synthetic words
COMMAND = (sys.executable, "-m", "ldl_exp")


def options(group):
    return sorted(file.stem for file in (CONF / group).glob("[!_]*.yaml"))


def quick(algorithm):
    """The settings of an algorithm, with a network that trains in a second."""
    return f"production={algorithm}", *(["analogy.hidden=48", "analogy.steps=120"] if algorithm == "analogy" else [])


def config(*overrides):
    return Config.of(Composer().values(in_hydra_grammar(overrides)))


DEFAULT = config()


def english(data):
    """The settings of a model of all English words, without production."""
    lexicon = ("dataset=table", f"dataset.path={data / 'english.csv'}", "dataset.frequency=Freq", "split=none")
    return *lexicon, "semantics=embeddings", f"semantics.path={data / 'english_300d.txt.gz'}", "production=[]"


def model_of(forms, meanings, n=3, train=None, solver="endstate", decoders=(), memory_mb=64, **given):
    """A fitted model on letter n-grams."""
    heldout = None if train is None else ~np.isin(np.arange(len(forms)), train)
    return ldl_exp.LDL(Letters(n), solver, decoders, memory_mb=memory_mb).fit(forms, meanings, heldout=heldout, **given)


def write(name, text, encoding="utf-8"):
    Path(name).write_bytes(text.encode(encoding))
    return Path(name)


def client():
    from mlflow import MlflowClient

    return MlflowClient(tracking_uri())


def tracked(kind="run"):
    """The store's runs of that kind as MLflow itself gives them, oldest first."""
    mlflow = client()
    runs = mlflow.search_runs([experiment.experiment_id for experiment in mlflow.search_experiments()])
    return sorted((run for run in runs if run.data.tags["ldl.kind"] == kind), key=lambda run: run.info.start_time)


def statuses(kind="run"):
    return [run.info.status for run in tracked(kind)]


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.1)
    return result


@contextmanager
def started(*command, **options):
    """A process, which is killed with all its children at the end."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it, and so would its children
    with subprocess.Popen([*map(str, command)], **pipes | options) as process:
        try:
            yield process
        finally:
            kill(process)


def kill(process):
    with suppress(psutil.NoSuchProcess):
        for member in [*psutil.Process(process.pid).children(recursive=True), process]:
            with suppress(psutil.NoSuchProcess):
                member.kill()
    process.wait()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def keep_rows(name, count):
    """Cut a table to its first rows."""
    write(name, "".join(Path(name).read_text().splitlines(keepends=True)[: count + 1]))


def write_vectors(name, words, seed=0, dimensions=40):
    values = np.random.default_rng(seed).normal(size=(len(words), dimensions))
    write(name, "".join(f"{word} {' '.join(map(str, row))}\n" for word, row in zip(words, values, strict=True)))


def package_copy():
    """A copy of the package that a test may edit, and the environment in which a process imports it."""
    shutil.copytree(Path(ldl_exp.__file__).parent, "site/ldl_exp")
    if not Path("site/ldl_exp/_conf").exists():
        shutil.copytree(CONF, "site/ldl_exp/_conf")
    return Path("site/ldl_exp"), os.environ | {"PYTHONPATH": str(Path("site").absolute())}


def source_of(*overrides):
    """The inputs as a run reads them."""
    return Source.load(config(*overrides), InMemory())


def words_of(*overrides):
    """Each word's form and the values of its features."""
    lexicon = source_of(*overrides).lexicon
    names, matrix = lexicon.features.names, lexicon.features.matrix
    return [(form, {names[j][1] for j in matrix[[i]].indices}) for i, form in enumerate(lexicon.column(None, ""))]


def tokens_of(*overrides):
    return source_of(*overrides).forms(config(*overrides).cues).tokens
