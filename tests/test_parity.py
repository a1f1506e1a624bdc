"""JudiLing's per-word predictions, and the paper's figures."""

import runpy

import numpy as np
import pandas as pd
import pytest

import ldl_exp

TOLERANT = ("production=learn", "learn.threshold=0.05", "learn.tolerance=-0.1", "learn.max_tolerated=1")
MODES = {
    "all": ("split=none",),
    "heldout": ("split=column", "evaluate=[heldout]"),
    "heldout_tolerant": ("split=column", "evaluate=[heldout]", *TOLERANT),
}
CASES = [
    *(("latin_letter3", mode) for mode in MODES),
    *((f"kinyarwanda_{cues}", mode) for cues in ("letter3", "syllable2") for mode in ("all", "heldout")),
    ("kinyarwanda_syllable3", "heldout"),
]


@pytest.mark.slow
@pytest.mark.parametrize(("case", "mode"), CASES)
def test_every_prediction_equals_judilings(reference, case, mode):
    lexicon, meanings = runpy.run_path(str(reference / "make_inputs.py"))["make"](case)
    words = ldl_exp.run(lexicon, f"cues={case.split('_')[1]}", *MODES[mode], meanings=meanings).words
    files = list(reference.glob(f"{case}.{mode}.*.csv.gz"))
    assert files
    for file in files:
        task, theirs = file.name.split(".")[2], pd.read_csv(file)
        assert words["row"].tolist() == theirs["row"].tolist()
        assert words[f"{task}_r"].tolist() == pytest.approx(theirs["r"].tolist(), abs=1e-5, nan_ok=True)
        same = words[f"{task}_predicted"] == theirs["predicted"].fillna("").str.replace(".", "")
        tied = theirs["r"] == theirs.get("runner_up_r")
        assert (same | tied).all()


@pytest.mark.slow
@pytest.mark.parametrize("mode", MODES)
def test_the_29_numeric_measures_equal_judilingmeasures(reference, mode):
    lexicon, meanings = runpy.run_path(str(reference / "make_inputs.py"))["make"]("latin_letter3")
    ours = ldl_exp.run(lexicon, *MODES[mode], "measures=true", meanings=meanings).words.set_index("row")
    theirs = pd.read_csv(reference / f"measures/latin_letter3.{mode}.csv.gz", index_col="row")
    names = theirs.columns.drop("recognition")
    assert (len(names), ours.index.tolist()) == (29, theirs.index.tolist())
    # The relative part is for sums near 100,000, and for the three columns that JudiLingMeasures holds in float32.
    close = np.isclose(ours[names].astype(float), theirs[names], rtol=1e-6, atol=1e-6, equal_nan=True)
    differing = {(theirs.index[row], names[column]) for row, column in np.argwhere(~close)}
    tie = {(523, name) for name in ("PathSum", "WithinPathEntropies", "MeanWordSupport", "lwlr")}
    assert differing <= (tie if mode == "all" else set())


@pytest.mark.slow
@pytest.mark.parametrize(("cues", "published"), [("letter3", (96.4, 82.0, 78.8)), ("syllable2", (98.6, 94.5, 89.3))])
def test_table_8(data, cues, published):
    metrics = ldl_exp.run("dataset=kinyarwanda", f"cues={cues}", "split=none").metrics
    for task, figure in zip(("comprehension", "learn", "build"), published, strict=True):
        slack = 4 if (cues, task) == ("letter3", "build") else 1.5
        assert 100 * metrics[f"train/{task}"] == pytest.approx(figure, abs=slack)
    assert metrics["train/learn_inexact"] == metrics["train/build_inexact"] == 0


@pytest.mark.slow
def test_table_10_on_the_stand_in_vectors(data, cli):
    cli("experiment=table10", f"semantics.path={data / 'kinyarwanda_news_100d.txt'}", "hydra.sweep.dir=out")
    summary = pd.read_csv("out/summary.csv").query("metric == 'train/comprehension'")
    assert (100 * summary["mean"]).round(1).tolist() == [78.3, 90.6, 99.3]
    assert summary["published"].tolist() == pytest.approx([0.82, 0.927, 0.986])
    assert len(pd.read_parquet("out/0/words.parquet")) == 424
    assert len(pd.read_csv("out/0/without_vectors.csv")) == 11528 - 424


@pytest.mark.slow
def test_our_syllables_are_the_papers(data):
    from support import config

    table = pd.read_csv(next(data.glob("kinyarwandaVerbs*.csv")), sep=";")
    cues = config("cues=syllable2").cues
    assert [".".join(cues.tokenise(form)) for form in table["Word"]] == table["WordSyl2"].tolist()
