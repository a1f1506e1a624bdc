from pathlib import Path

import pandas as pd
import pytest
from scipy import stats
from support import SMALL, tracked

import ldl_exp
from ldl_exp.comparison.export import latex, markdown
from ldl_exp.comparison.paired import mcnemar


@pytest.mark.slow
def test_runs_are_pivoted_by_what_varies(cli):
    cli("-m", *SMALL, "cues=letter3,syllable2", "production=learn,build", "seed=1,2,3")
    cli(*SMALL, "seed=3")  # a repeat, which must not count as a fourth seed
    cli("compare", "--output", "out")
    table = pd.read_csv("out/comparison.csv")
    assert list(table)[:6] == ["cues", "metric", "mean", "low", "high", "seeds"]
    assert set(table["seeds"]) == {3}
    runs = [run.data for run in tracked() if run.data.params["cues"] == "syllable2"]
    values = [run.metrics["heldout/build"] for run in runs if "heldout/build" in run.metrics]
    row = table.query("cues == 'syllable2' and metric == 'heldout/build'").iloc[0]
    assert row["mean"] == pytest.approx(sum(values) / 3)
    assert row["low"] == pytest.approx(max(0, stats.t.interval(0.95, 2, row["mean"], stats.sem(values))[0]))
    assert {path.suffix for path in Path("out").iterdir()} == {".csv", ".md", ".tex", ".png", ".pdf"}
    chosen = ldl_exp.compare("cues=letter3", "seed=1,2", sweep="latest", metrics=["seconds/model"])
    assert chosen[["production", "seeds"]].to_numpy().tolist() == [["[learn]", 2], ["[build]", 2]]
    cli("compare", "cues=letter9", ok=False).refused("They have: letter3, syllable2")


@pytest.mark.slow
def test_runs_on_other_data_are_not_averaged(cli):
    from ldl_exp.data.datasets.synthetic import paradigm

    for seed in (1, 2):
        ldl_exp.run(paradigm(seed), f"seed={seed}", "production=[]", features="Lexeme", track=True)
    assert ldl_exp.compare()["dataset.sha256"].nunique() == 2


@pytest.mark.slow
def test_the_paired_test(cli):
    cli(*SMALL, "hydra.run.dir=a", "split.fraction=0.3")
    cli(*SMALL, "hydra.run.dir=b", "split.fraction=0.3", "build.neighbors=2", "tracking.name=few")
    cli("compare", "--paired", "a", "few", "--output", "out")
    row = pd.read_csv("out/paired.csv").query("part == 'heldout' and task == 'build'").iloc[0]
    a, b = (pd.read_parquet(f"{run}/words.parquet").query("split == 'heldout'")["build_correct"] for run in "ab")
    assert row["p"] == pytest.approx(stats.binomtest(int((a & ~b).sum()), int((a != b).sum())).pvalue)
    assert mcnemar(0, 0) == mcnemar(4, 4) == 1
    cli(*SMALL, "hydra.run.dir=c", "seed=2")
    cli("compare", "--paired", "a", "c", ok=False).refused("same words")


def test_exports_keep_text_as_text():
    table = pd.DataFrame({"a_b": [r"\input{x} & 5%", "[x](y) | <b>"]})
    assert r"\textbackslash{}input\{x\} \& 5\% \\" in latex(table, [])
    assert r"| [x\](y) \| \<b\> |" in markdown(table, [])
    assert r"a\_b 5\%} \\" in latex(table, ["a_b\n5%"])
    assert markdown(table, ["<b>"]).endswith("\n\\<b\\>\n")
