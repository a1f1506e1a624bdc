"""Faults that JudiLing (J) and pyndl (P) have had, by the number of their public report."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from support import SMALL, config

import ldl_exp
from ldl_exp.experiment.metrics import token_accuracy
from ldl_exp.model.maps import Examples
from ldl_exp.numerics.correlation_search import best_rows
from ldl_exp.numerics.workspace import Workspace

E = np.eye(4)


def recognised(predictions, pool, targets):
    rows = sparse.eye_array(len(predictions), format="csr")
    return best_rows(rows, np.array(predictions, float), np.array(pool, float), np.array(targets), Workspace(1))


def peak_memory(action):
    tracemalloc.start()
    try:
        action()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.slow
def test_j82_labels_stay_with_their_vectors():
    table = pd.DataFrame({"Word": ["ab", "cd", "ab", "ef"], "Split": ["heldout", "train", "train", "train"]})
    results = ldl_exp.run(table, "split=column", meanings=E[[3, 0, 1, 2]])
    assert results.words["comprehension_predicted_row"][0] == 2
    assert (results.metrics["heldout/comprehension_strict"], results.metrics["heldout/comprehension"]) == (0, 1)


def test_j73_predictions_are_not_swapped_with_targets():
    predictions, meanings = [[1, 0, 0], [3, 2, 0]], [[1, 0, 0], [0, 1, 0]]
    assert recognised(predictions, meanings, [0, 1]).rows[:, 0].tolist() == [0, 0]
    assert recognised(meanings, predictions, [0, 1]).rows[:, 0].tolist() == [0, 1]


@pytest.mark.slow
def test_j76_gold_supports_do_not_depend_on_other_options():
    table = pd.DataFrame({"Word": ["tap", "ta", "ta", "ta", "kap"]})
    settings = ("split=none", "measures=true", "semantic_density_n=2")
    a, b = (
        ldl_exp.run(table, *settings, *more, meanings=E[[0, 0, 0, 0, 1]] + [0, 0, 0.1, 0] * np.eye(5, 1))
        for more in (["learn.threshold=0.5"], ["learn.candidates=1", "learn.max_tolerated=2"])
    )
    assert a.words["learn_predicted"][0] == "ta"
    assert a.supports.query("row == 0")["cue"].tolist() == ["#ta", "tap", "ap#"]
    assert a.words["PathSum"][0] / a.words["MeanWordSupport"][0] == pytest.approx(2)
    pd.testing.assert_frame_equal(a.supports, b.supports)


@pytest.mark.slow
@pytest.mark.parametrize("split", ["none", "careful", "random"])
def test_j62_without_noise_and_inflection_a_lexemes_rows_are_equal(split):
    flat = ("semantics.noise_sd=0", "semantics.inflection_sd=0", "semantics.inflection_mean_sd=0")
    meanings = ldl_exp.run(*SMALL, *flat, f"split={split}", "production=[]").model.matrices()["S"]
    assert len(meanings.drop_duplicates()) == 2


def test_j87_training_words_are_rivals():
    assert recognised([[3, 2, 1, 0]], E[:3], [2]).target_rank[0] == 3


@pytest.mark.slow
@pytest.mark.parametrize("counts", [[3, 1], [1.5, 0.5]])
def test_j84_frequency_weights(counts):
    table = pd.DataFrame({"Word": ["a", "a"], "Count": counts})
    results = ldl_exp.run(table, "solver=frequency", "split=none", frequency="Count", meanings=np.eye(2))
    assert results.model.matrices()["F"].loc["#a#"].tolist() == pytest.approx([0.7389, 0.2463], abs=5e-5)


@pytest.mark.slow
def test_j100_weighting_needs_no_dense_diagonal():
    rng = np.random.default_rng(0)
    cues = sparse.csr_array(rng.random((100_000, 50)) < 0.1, dtype=float)
    examples = Examples(cues, rng.random((100_000, 10)), np.arange(100_000), 1, Workspace(64), rng.random(100_000))
    solver = config("solver=frequency").solver
    assert peak_memory(lambda: [solver.fit(examples, way).formed() for way in ("comprehension", "production")]) < 1e8


def test_j118_token_accuracy():
    assert token_accuracy(np.array([True, False, False]), np.array([8, 1, 1])) == pytest.approx(0.8)
    table = pd.DataFrame({"Word": ["a"] * 3 + ["b", "c"], "Count": [1, 1, 8, 1, 1]})
    table["Split"] = ["train"] * 2 + ["heldout"] * 3
    metrics = ldl_exp.run(table, "split=column", frequency="Count", meanings=E[[0, 0, 0, 1, 2]]).metrics
    assert metrics["heldout/comprehension"] == pytest.approx(1 / 3)
    assert metrics["heldout/comprehension_tokens"] == pytest.approx(0.8)


@pytest.mark.slow
def test_j113_a_feature_only_in_heldout_words_is_reported():
    table = pd.DataFrame({"Word": ["cat", "dogs", "cata"], "L": ["cat", "dog", "cat"], "N": ["sg", "pl", "du"]})
    results = ldl_exp.run(table.assign(Split=["train", "train", "heldout"]), "split=column", features=["L", "N"])
    assert results.words["unseen_features"].tolist() == ["", "", "N=du"]
    assert any("N=du" in note for note in results.notes)


@pytest.mark.slow
def test_j112_training_by_token_builds_no_token_matrix():
    solver = config("solver=widrow_hoff", "solver.order=frequency", "solver.epochs=1").solver
    seen = []
    examples = Examples(sparse.eye_array(3, format="csr"), E[:3], np.arange(3), 1, Workspace(64), np.full(3, 1e6))
    examples.observe = lambda direction, events, fitted, scores, work: seen.append((events, fitted.matrix))
    replace(solver, tokens=1).fit(examples, "comprehension")  # compiles, unmeasured
    assert peak_memory(lambda: solver.fit(examples, "comprehension")) < 1e7
    assert seen[-1] == (3_000_000, pytest.approx(E[:3]))


@pytest.mark.slow
def test_ja7b4bfe_an_empty_cell_splits_and_adds_nothing():
    table = pd.DataFrame(
        {"Word": ["go", "gom"] * 10, "L": np.repeat(list("abcdefghij"), 2), "Person": [None, "1"] * 10}
    )
    settings = ("semantics.noise_sd=0", "production=[]", "split=random")
    both, bare = (ldl_exp.run(table, *settings, features=features) for features in (["L", "Person"], ["L"]))
    assert both.metrics["heldout/words"] == 2
    assert both.model.matrices()["S"].iloc[0].tolist() == bare.model.matrices()["S"].iloc[0].tolist()


@pytest.mark.slow
def test_j7cfa811_length_counts_tokens():
    table = pd.DataFrame({"Word": ["nda.ci.sha", "nda.ca"]})
    results = ldl_exp.run(table, "cues=tokens", "split=none", "measures=true", "semantic_density_n=1", meanings=E[:2])
    assert results.supports.query("row == 0")["cue"].tolist() == ["#.nda", "nda.ci", "ci.sha", "sha.#"]
    assert results.model.fitted_.mappings.longest_path == 4


def test_p78_unseen_cues_are_counted():
    table = pd.DataFrame({"Word": ["cat", "zzz"], "Split": ["train", "heldout"]})
    results = ldl_exp.run(table, "split=column", meanings=E[:2])
    model = results.model
    assert model.meanings("cap")[0].tolist() == model.matrices()["F"].loc["#ca"].tolist()
    found = model.understand(["cap", "zzz"], top=1)
    assert found[["unseen_cues", "predicted"]].to_numpy().tolist() == [[2, "cat"], [3, ""]]
    assert results.metrics["heldout/comprehension"] == results.metrics["heldout/comprehension_top5"] == 0


@pytest.mark.slow
def test_p148_duplicates_count_once():
    table = pd.DataFrame({"Word": ["banana", "ban"], "F": ["pl_pl_cat", "pl_cat"]})
    results = ldl_exp.run(table, "dataset.feature_separator=_", "semantics.noise_sd=0", "split=none", features="F")
    matrices = results.model.matrices()
    assert matrices["S"].loc["banana"].tolist() == matrices["S"].loc["ban"].tolist()
    assert matrices["C"].loc["banana", "ana"] == 1
    assert (results.model.fitted_.mappings.words.paths[0] == matrices["C"].columns.get_loc("ana")).sum() == 2


@pytest.mark.slow
def test_p9_learning_resumes_from_a_saved_model():
    table = pd.DataFrame({"Word": ["a"]})
    settings = ("solver=widrow_hoff", "solver.rate=0.1", "solver.production_rate=0.1", "solver.epochs=1", "split=none")
    for expected, more in ((0.1, []), (0.19, ["solver.warm_start=0.1"])):
        model = ldl_exp.run(table, *settings, *more, meanings=np.eye(1, 2)).model
        assert [model.matrices()[name].iloc[0, 0] for name in "FG"] == pytest.approx([expected] * 2)
        model.save(str(expected))
