"""stored/format2_project is a working directory of release 0.2.0, on synthetic words. Never regenerate it: migrate.

It has a run with responses to words and nonwords and a saved model, a run with ratings of the lexicon, a sweep on
repeated rows, a study, and the table that `compare` gave. Its reports and plots were removed, the store's absolute
paths were made relative, and its host name was replaced.
"""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from scipy import stats

import ldl_exp

PROJECT = Path(__file__).parent / "stored/format2_project"


@pytest.fixture(autouse=True)
def project(store):
    shutil.copytree(PROJECT, ".", dirs_exist_ok=True)


def assert_stored_figures():
    current, stored = ldl_exp.compare(), pd.read_csv(PROJECT / "comparison.csv")
    columns = ["mean", "low", "high", "words"]
    pd.testing.assert_frame_equal(current[columns], stored[columns], check_dtype=False)
    assert [name.partition(" (")[0] for name in current["metric"]] == stored["metric"].tolist()


@pytest.mark.slow
def test_stored_runs_keep_their_figures(cli):
    assert_stored_figures()
    assert "build.neighbors=22" in cli("compare", "--paired", "default", "winner").out
    assert "Logged 0 runs" in cli("sync").out


@pytest.mark.slow
def test_stored_directories_fill_a_new_store(cli):
    Path("runs/mlflow.db").unlink()
    assert "Logged 11 runs" in cli("sync").out
    assert_stored_figures()


@pytest.mark.slow
def test_stored_model_gives_its_stimuli_table(cli):
    cli("predict", "pooled", "--stimuli", "trials.csv", "--measures", "L1Shat", "L1Chat", "--output", "again.csv")
    pd.testing.assert_frame_equal(pd.read_csv("again.csv"), pd.read_csv("runs/pooled/stimuli.csv"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("run", "condition", "metric", "expected"),
    [
        ("pooled", "behaviour.column=RT", "behaviour/r2", "before 0.3: all items pooled; ĉ = ŝG"),
        ("pooled", "behaviour.column=RT", "train/feature/Tense", "before 0.3: over all words"),
        ("repeats/0", "dataset.path=repeats.csv", "heldout/learn", "before 0.3: interval over rows"),
    ],
)
def test_redefined_metric_gets_its_own_column(run, condition, metric, expected, cli):
    cli("--from", f"runs/{run}")
    old, new = ldl_exp.compare(condition, metrics=[metric])["metric"]
    assert old == f"{metric} ({expected})" and "before" not in new
    cli("compare", condition, "--metric", metric, "--output", "out")
    header, _, *rows = (line.split(" | ") for line in Path("out/comparison.md").read_text().splitlines()[:4])
    (column,) = (index for index, name in enumerate(header) if "before 0.3" in name)
    assert [bool(row[column].strip("| ")) for row in rows] == [True, False]


@pytest.mark.slow
def test_unchanged_metric_shares_its_column(cli):
    cli("--from", "runs/ratings")
    table = ldl_exp.compare("behaviour.column=Rating", metrics=["behaviour/r2"])
    assert table["metric"].tolist() == ["behaviour/r2"] * 2
    assert table["mean"][0] == pytest.approx(table["mean"][1])


@pytest.mark.slow
def test_paired_test_counts_a_stored_runs_repeats_once(cli):
    cli("compare", "--paired", "runs/repeats/0", "runs/repeats/1", "--output", "out")
    test = pd.read_csv("out/paired.csv").iloc[-1]
    tables = (pd.read_parquet(f"runs/repeats/{job}/words.parquet").query("split == 'heldout'")[::2] for job in (0, 1))
    learn, build = (table[f"{task}_correct"] for table, task in zip(tables, ("learn", "build"), strict=True))
    expected = stats.binomtest(int((learn & ~build).sum()), int((learn != build).sum())).pvalue
    assert (test["words"], test["p"]) == pytest.approx((len(learn), expected))
