"""stored/format1_project is a working folder of release 0.1.0, on synthetic words. Never make it anew: migrate.

It has a sweep, a study, two saved models (the second started from the first), and the table that `compare` gave.
The store's absolute paths were made relative, and its host name was replaced.
"""

import json
import shutil
import urllib.request
from pathlib import Path

import pandas as pd
import pytest
from support import COMMAND, keep_rows, started, tracked

import ldl_exp

PROJECT = Path(__file__).parent / "stored/format1_project"
KEYS = ["solver", "split", "solver.ridge", "solver.warm_start", "build.neighbors", "metric"]


@pytest.fixture(autouse=True)
def project(store):
    shutil.copytree(PROJECT, ".", dirs_exist_ok=True)


def assert_the_old_table():
    now, then = (
        ldl_exp.compare(),
        pd.read_csv(PROJECT / "comparison.csv", dtype=dict.fromkeys(KEYS, str), na_filter=False),
    )
    pd.testing.assert_frame_equal(now[list(then)], then, check_dtype=False)


@pytest.mark.slow
def test_it_compares_as_it_did(cli):
    assert_the_old_table()
    assert set(ldl_exp.compare(sweep="ridges")["seeds"]) == {2}
    assert set(ldl_exp.compare(sweep="latest")["build.neighbors"]) == {"15", "22"}
    assert len(ldl_exp.compare(metrics=["heldout/comprehension_strict_top5"])) == 4
    out = cli("compare").out
    assert "has learnt words that are held out" in out
    assert "kept no hash of solver.warm_start" in out
    assert "build.neighbors=22" in cli("compare", "--paired", "default", "winner").out
    assert "Logged 0 runs" in cli("sync").out


@pytest.mark.slow
def test_its_folders_fill_a_new_store(cli):
    Path("runs/mlflow.db").unlink()
    assert "Logged 13 runs" in cli("sync").out
    assert_the_old_table()
    assert set(ldl_exp.compare(sweep="ridges")["seeds"]) == {2}


@pytest.mark.slow
def test_the_ui_serves_its_runs_and_their_files():
    with started(*COMMAND, "ui", "--no-browser") as process:
        address = process.stdout.readline().split()[3].partition("/#")[0]
        for run in tracked():
            with urllib.request.urlopen(f"{address}/get-artifact?run_uuid={run.info.run_id}&path=metrics.json") as file:
                assert json.load(file).items() <= run.data.metrics.items()


@pytest.mark.slow
def test_its_models_predict_by_folder_and_by_name(cli):
    words = pd.read_parquet("runs/second/words.parquet")
    for number, model in enumerate(["runs/second", "second"]):
        cli("predict", model, "--features-file", "verbs.csv", "--algorithm=learn", "--top=1", f"--output={number}.csv")
        assert pd.read_csv(f"{number}.csv")["form"].fillna("").tolist() == words["learn_predicted"].tolist()


@pytest.mark.slow
def test_its_models_start_new_ones_and_own_up_to_what_they_may_know(cli):
    assert "has learnt words that are held out" in cli("--from", "runs/second", "hydra.run.dir=again").out
    old, new = (pd.read_parquet(f"{run}/words.parquet") for run in ("runs/second", "again"))
    assert new["comprehension_r"].tolist() == pytest.approx(old["comprehension_r"].tolist())
    assert "may know held-out words" in cli("--from", "runs/second", "solver.warm_start=runs/second").out


@pytest.mark.slow
def test_its_runs_notice_changed_data_and_make_way_for_new_ones(cli):
    keep_rows("verbs.csv", 30)
    assert "The data differ" in cli("--from", "runs/first", "hydra.run.dir=runs/first").out
    assert len(list(Path("runs/first/previous").glob("*/model/F.npy"))) == 1
