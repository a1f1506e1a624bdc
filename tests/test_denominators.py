"""An accuracy covers the words that it is about, and a repeated word is one observation."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import SMALL, tracked

import ldl_exp
from ldl_exp.data.datasets.synthetic import paradigm

FEATURES = ["Lexeme", "Person", "Number", "Tense", "Extension"]
WORDS = paradigm(2).query("Voice == 'active' and Polarity == 'positive'")[["Word", *FEATURES]].reset_index(drop=True)
FILE_SETTINGS = ("dataset=table", "dataset.path=words.csv", f"dataset.features={','.join(FEATURES)}")
NARROW = ("semantics.dimensions=4", "production=[]", "split=none")  # so that comprehension makes errors


def compute_wilson(correct):
    return tuple(stats.binomtest(int(correct.sum()), len(correct)).proportion_ci(method="wilson"))


def get_recognised(results, column):
    return results.words.set_index("row")[column][results.words["comprehension_predicted_row"]].to_numpy()


@pytest.mark.slow
def test_feature_accuracy_covers_the_words_that_have_the_feature():
    results = ldl_exp.run(WORDS.assign(Tense=WORDS["Tense"].where(WORDS.index % 4 == 0)), *NARROW, features=FEATURES)
    has_tense = results.words["Tense"] != ""
    is_same = results.words["Tense"] == get_recognised(results, "Tense")
    assert results.metrics["train/feature/Tense"] == is_same[has_tense].mean() != is_same.mean()
    assert results.metrics["train/words_with_feature/Tense"] == 36


@pytest.mark.slow
def test_tags_are_scored_one_by_one(cli):
    table = WORDS[["Word", "Lexeme"]].assign(tags=WORDS["Tense"] + ";" + WORDS["Number"])
    results = ldl_exp.run(table, *NARROW, features=["Lexeme", "tags"], track=True)
    recognised = pd.Series(get_recognised(results, "tags"))
    for tag in ("past", "sg"):
        has_tag = table["tags"].str.contains(tag)
        assert results.metrics[f"train/feature/tags/{tag}"] == recognised[has_tag].str.contains(tag).mean()
    assert results.metrics["train/feature/tags"] == (recognised == table["tags"]).mean()
    assert not any(key.startswith("train/feature/Lexeme/") for key in results.metrics)
    assert ldl_exp.compare(metrics=["train/feature/tags/past"])["words"].tolist() == [48]


@pytest.mark.slow
def test_share_of_errors_counts_the_errors(cli):
    cli(*SMALL, "split.fraction=0.3", "hydra.run.dir=out")
    errors = pd.read_parquet("out/words.parquet").query("split == 'heldout' and not build_correct")
    assert ldl_exp.compare(metrics=["heldout/build_errors_with_target"])["words"].tolist() == [len(errors)]


@pytest.mark.slow
def test_intervals_and_tests_count_distinct_words(cli):
    WORDS.loc[WORDS.index.repeat(10)].to_csv("words.csv", index=False)
    settings = (*FILE_SETTINGS, "split.fraction=0.25", "evaluate=[heldout]", "group_by=Number")
    assert "36 words in 360 rows" in cli(*settings, "production=learn", "hydra.run.dir=learn").out
    cli(*settings, "production=build", "hydra.run.dir=build")
    learn, build = (pd.read_parquet(f"{name}/words.parquet").drop_duplicates(FEATURES) for name in ("learn", "build"))
    metrics = tracked()[0].data.metrics
    assert (metrics["heldout/words"], metrics["heldout/rows"]) == (36, 360)
    assert (metrics["heldout/learn_low"], metrics["heldout/learn_high"]) == pytest.approx(
        compute_wilson(learn["learn_correct"])
    )
    assert metrics["heldout/learn_distinct"] == learn["learn_correct"].mean()

    singular = learn.query("Number == 'sg'")["learn_correct"]
    group = pd.read_csv("learn/groups.csv").query("value == 'sg' and task == 'learn'").iloc[0]
    broken_down = ldl_exp.compare(by="Number").query("Number == 'sg' and metric == 'heldout/learn'").iloc[0]
    for row in (group, broken_down):
        assert (row["words"], row["low"], row["high"]) == pytest.approx((len(singular), *compute_wilson(singular)))

    cli("compare", "--paired", "learn", "build", "--output", "out")
    test, first, second = pd.read_csv("out/paired.csv").iloc[-1], learn["learn_correct"], build["build_correct"]
    expected = stats.binomtest(int((first & ~second).sum()), int((first != second).sum())).pvalue
    assert (test["words"], test["p"]) == pytest.approx((36, expected))


@pytest.mark.slow
def test_latin_with_each_row_ten_times(data):
    latin = pd.read_csv(data / "latin.csv")
    features = ["Lexeme", "Person", "Number", "Tense", "Voice", "Mood"]
    metrics = ldl_exp.run(latin.loc[latin.index.repeat(10)], "evaluate=[heldout]", features=features).metrics
    figures = [metrics[f"heldout/{name}"] for name in ("words", "learn_low", "learn_high")]
    assert figures == pytest.approx([68, 0.700, 0.885], abs=1e-3)


@pytest.mark.slow
def test_one_frequent_word_does_not_narrow_the_interval():
    repeats = np.where(WORDS.index == 0, 1000, 1)
    metrics = ldl_exp.run(
        WORDS.loc[WORDS.index.repeat(repeats)], "split=none", "production=[]", features=FEATURES
    ).metrics
    assert metrics["train/comprehension_high"] - metrics["train/comprehension_low"] > 0.5
    assert metrics["train/comprehension_distinct_high"] - metrics["train/comprehension_distinct_low"] < 0.17


@pytest.mark.slow
def test_sizes_under_kfold_are_means_over_the_folds():
    results = ldl_exp.run(WORDS[::4], "split=kfold", "split.k=3", "production=[]", features=FEATURES)
    training_sets = (results.words.loc[results.words["fold"] != fold, "Word"] for fold in (1, 2, 3))
    counts = [len({f"#{word}#"[i : i + 3] for word in words for i in range(len(word))}) for words in training_sets]
    assert results.metrics["cues"] == pytest.approx(np.mean(counts)) != counts[-1]


@pytest.mark.slow
def test_derived_dimensions_get_a_column_where_they_differ(cli):
    sweep = ("-m", *SMALL, "production=[]", "cues.n=2,3", "seed=1,2")
    cli(*sweep, "hydra.sweep.dir=derived")
    expected = {run.data.params["cues.n"]: run.data.metrics["dimensions"] for run in tracked()}
    assert len(set(expected.values())) == 2
    assert set(pd.read_csv("derived/summary.csv")["dimensions"]) == set(expected.values())
    assert "| dimensions |" in Path("derived/summary.md").read_text()
    assert f"dimensions={expected['2']:.0f}" in cli("compare", "cues.n=2").out
    cli(*sweep, "semantics.dimensions=30", "hydra.sweep.dir=fixed")
    assert "dimensions" not in pd.read_csv("fixed/summary.csv")
