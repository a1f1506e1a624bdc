import json
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import COMMAND, SMALL, started, statuses, tracked, wait_for, write

import ldl_exp
from ldl_exp.data.datasets.synthetic import paradigm
from ldl_exp.tuning.study import Study


def study():
    (folder,) = Path("runs/tuning").iterdir()
    return folder


def reruns_the_winner(cli, out):
    cli(*shlex.split(out.splitlines()[-1])[1:], "hydra.run.dir=again")
    return Path("again/words.csv").read_bytes() == (study() / "winner/words.csv").read_bytes()


@pytest.mark.slow
def test_a_study_from_start_to_its_winners_command(cli):
    out = cli("tune", *SMALL, "tuning.trials=6").out
    (parent,), trials = tracked("study"), tracked("trial")
    assert statuses("trial") + statuses("study") == ["FINISHED"] * 7
    assert {run.data.tags["mlflow.parentRunId"] for run in trials} == {parent.info.run_id}
    assert trials[0].data.params == {"production.learn.threshold": "0.01", "production.build.neighbors": "15"}
    assert not any("heldout" in name for run in trials for name in run.data.metrics)
    assert (study() / "parameters.png").stat().st_size > 5000
    assert cli("tune", *SMALL, "tuning.trials=6").out == out
    assert [run.info.run_name for run in tracked()] == ["default", "winner"]
    assert reruns_the_winner(cli, out)


@pytest.mark.slow
def test_heldout_words_do_not_touch_the_trials(store):
    table = paradigm(1).assign(Split=lambda t: np.where(t.index % 7 == 3, "heldout", "train"))
    spoiled = table.assign(Word=table["Word"].mask(table["Split"] == "heldout", table["Word"].str[::-1]))
    settings = ("split=column", "tuning.trials=4", "learn.transitions=all_forms", "tracking.enabled=false")
    a, b = (ldl_exp.tune(t, *settings, features=list(table)[1:8]) for t in (table, spoiled))
    assert a.folder != b.folder
    assert Path(a.folder, "trials.csv").read_text() == Path(b.folder, "trials.csv").read_text()


@pytest.mark.slow
def test_any_key_can_be_tuned_and_the_split_stays_put(cli):
    write("space.yaml", "cues: [syllable2]\nsolver.ridge: {low: 0.01, high: 1, log: true}\nlearn.max_tolerated: [0, 1]")
    out = cli("tune", *SMALL, "tuning.space=space.yaml", "tuning.trials=3").out
    default, winner = (pd.read_parquet(study() / name / "words.parquet") for name in ("default", "winner"))
    assert default["split"].tolist() == winner["split"].tolist()
    assert tracked()[1].data.params["cues"] == "syllable2"
    assert reruns_the_winner(cli, out)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("space", "words"),
    [
        ("learn.treshold: [1]", "production.learn.threshold?"),
        ("seed: [1, 2]", "cannot be tuned"),
        ("solver.ridge: {low: 0, high: 1, log: true}", "low > 0"),
        ("solver.ridge: 3", "list of choices"),
        ("solver.ridge: [-1]", "Every trial failed"),
        ("learn.threshold: [0.1]\nproduction.learn.threshold: [0.2]", "production.learn.threshold twice"),
        ("a: [", "not valid YAML"),
    ],
)
def test_a_faulty_space(cli, space, words):
    write("space.yaml", space)
    cli("tune", *SMALL, "tuning.space=space.yaml", "tuning.trials=2", ok=False).refused(words)


@pytest.mark.slow
def test_the_winner_has_each_algorithms_best_setting(store):
    outcome = ldl_exp.tune(*SMALL, "cues=syllable2", "tuning.trials=8", "tuning.validation=0.3")
    trials = pd.read_csv(study() / "trials.csv")
    assert [outcome.metrics["winner"][f"validation/{task}"] for task in ("learn", "build")] == pytest.approx(
        trials[["learn", "build"]].max().tolist()
    )


@pytest.mark.slow
def test_a_killed_study_resumes_with_several_workers(cli):
    with started(*COMMAND, "tune", *SMALL, "tuning.trials=100000"):
        wait_for(lambda: len(tracked("trial")) >= 3)
    before = {run.info.run_name for run in tracked("trial") if run.info.status == "FINISHED"}
    total = len(before) + 8
    cli("tune", *SMALL, f"tuning.trials={total}", "tuning.workers=2")
    numbers = pd.read_csv(study() / "trials.csv")["trial"]
    assert len(numbers) == total
    assert before <= {f"trial {number}" for number in numbers}
    assert statuses("study") == ["FINISHED"]
    assert "RUNNING" not in statuses("trial")


@pytest.mark.slow
def test_a_worker_that_is_killed_while_it_writes_leaves_no_lock():
    stalled = "import os, time; os.fsync = lambda file: (print(flush=True), time.sleep(600))"
    opening = "from pathlib import Path; from ldl_exp.tuning.study import Study; Study(Path('runs/s'), None, 1)"
    Study(Path("runs/s"), None, 1)
    with started(sys.executable, "-c", f"{stalled}; {opening}") as writer:
        writer.stdout.readline()
    subprocess.run([sys.executable, "-c", opening], check=True, timeout=25)


@pytest.mark.slow
def test_a_database_url_holds_the_study_and_stays_out_of_the_outputs(cli):
    cli("tune", *SMALL, "tuning.trials=2", "tuning.storage=sqlite:///secret.db")
    assert Path("secret.db").exists()
    assert not (study() / "study.journal").exists()
    assert json.loads((study() / "outcome.json").read_text())["trial"] in (0, 1)
    assert not any(b"secret.db" in file.read_bytes() for file in Path("runs").rglob("*") if file.is_file())
