"""The contract that every production algorithm keeps."""

import numpy as np
import pandas as pd
import pytest
from naive import correlation, path_of
from own_parts import Recall
from support import SMALL, options, quick

import ldl_exp
from ldl_exp.data.datasets.synthetic import paradigm

FEATURES = ["Lexeme", "Person", "Number", "Polarity", "Tense", "Extension", "Voice"]


@pytest.fixture(scope="module", params=[*options("production"), Recall.kind])
def name(request):
    return request.param


@pytest.fixture(scope="module")
def results(name):
    return ldl_exp.run(*SMALL, *quick(name))


@pytest.mark.slow
def test_produces_the_training_words(name, results):
    assert results.metrics[f"train/{name}"] > 0.85


@pytest.mark.slow
def test_the_word_table_follows_from_the_candidates(name, results):
    words, candidates = results.words.set_index("row"), results.candidates
    assert not candidates.duplicated(["row", "form"]).any()
    assert (candidates["rank"] == candidates.groupby("row").cumcount() + 1).all()
    winners = candidates[candidates["rank"] == 1].set_index("row").reindex(words.index)
    assert words[f"{name}_predicted"].tolist() == winners["form"].fillna("").tolist()
    assert (words[f"{name}_correct"] == (words[f"{name}_predicted"] == words["Word"])).all()
    assert ((words[f"{name}_miss"] == "") == words[f"{name}_correct"]).all()
    assert results.metrics[f"heldout/{name}"] == words.query("split == 'heldout'")[f"{name}_correct"].mean()


@pytest.mark.slow
def test_scoring_a_candidate_gives_its_r_and_probability(results):
    candidates, meanings = results.candidates.sample(30, random_state=0), results.model.matrices()["S"]
    scored = results.model.score_forms(
        candidates["form"], vectors=meanings.set_axis(results.words["row"]).loc[candidates["row"]]
    )
    for column in {"r", "probability"} & set(candidates):
        assert scored[column].tolist() == pytest.approx(candidates[column].tolist(), nan_ok=True)
    assert results.candidates.filter(["probability"]).groupby(results.candidates["row"]).sum().le(1).all(axis=None)


@pytest.mark.slow
def test_r_is_synthesis_by_analysis(results):
    matrices = results.model.matrices()
    meanings = matrices["S"].set_axis(results.words["row"])
    for candidate in results.candidates.sample(40, random_state=0).itertuples():
        cues = ["".join(cue) for cue in path_of(candidate.form, 3)]
        meaning = matrices["F"].reindex(cues).sum()
        assert candidate.r == pytest.approx(correlation(meaning, meanings.loc[candidate.row]), nan_ok=True)


@pytest.mark.slow
def test_memory_and_threads_change_nothing(name, results):
    other = ldl_exp.run(*SMALL, *quick(name), "compute.memory_mb=1", "compute.threads=1")
    pd.testing.assert_frame_equal(other.candidates, results.candidates, atol=1e-9)
    pd.testing.assert_frame_equal(other.words, results.words, atol=1e-9)


@pytest.mark.slow
def test_heldout_forms_shape_nothing(name):
    table = paradigm(1).assign(Split=lambda t: np.where(t.index % 7 == 3, "heldout", "train"))
    spoiled = table.assign(Word=table["Word"].mask(table["Split"] == "heldout", table["Word"].str[::-1] * 3 + "q"))
    a, b = (ldl_exp.run(t, *quick(name), "split=column", features=FEATURES) for t in (table, spoiled))
    pd.testing.assert_frame_equal(a.candidates.drop(columns="correct"), b.candidates.drop(columns="correct"))
    assert not a.saw_heldout


@pytest.mark.slow
def test_a_saved_model_gives_the_same_candidates(name, results):
    results.model.save("model")
    again = ldl_exp.load_model("model").produce(vectors=results.model.matrices()["S"].to_numpy(), top=15)
    again = again[again["form"] != ""]
    assert again["form"].tolist() == results.candidates["form"].tolist()
    assert again["r"].tolist() == pytest.approx(results.candidates["r"].tolist(), nan_ok=True)


@pytest.mark.slow
@pytest.mark.parametrize("n", [1, 2, 5])
def test_tiny_lexicons_and_forms_shorter_than_n(name, n):
    table = pd.DataFrame({"Word": ["a", "bc", "def"]})
    results = ldl_exp.run(table, *quick(name), "split=none", f"cues.n={n}", meanings=np.eye(3, 4))
    assert [sorted(form) for form in results.words[f"{name}_predicted"]] == [["a"], ["b", "c"], ["d", "e", "f"]]
