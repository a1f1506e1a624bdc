"""Cues and meanings beyond n-grams and simulation, pyndl's events, and the options of comprehension and paths."""

import gzip
from pathlib import Path

import naive
import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA
from support import SMALL, write

import ldl_exp
from ldl_exp import LDL, Build, InputError, Learn, Letters

RNG = np.random.default_rng(0)
FORMS = ["banana", "bata", "taba", "na", "kobata", "nako"]
MEANINGS = RNG.normal(size=(6, 12))
TOKENS = pd.DataFrame({"Word": FORMS * 10, "Lexeme": FORMS * 10, "Take": np.repeat(range(10), 6)})
SOUNDS = np.tile(RNG.normal(size=(6, 8)), (10, 1)) + 0.05 * RNG.normal(size=(60, 8))
GIVEN = ("dataset=table", "dataset.path=w.csv", "dataset.features=Lexeme", "production=[]")
EVENTS = ("dataset=pyndl", "cues=listed", "semantics=one_hot", "production=[]", "split=none")


@pytest.mark.slow
def test_a_matrix_of_cues_gives_each_token_its_own_row(cli):
    TOKENS.to_csv("w.csv", index=False)
    np.save("c.npy", SOUNDS)
    settings = (*GIVEN, "cues=matrix", "cues.path=c.npy", "dataset.filter=Take>0")
    results = ldl_exp.run(*settings)
    train, (c, s, f, _) = (results.words["split"] == "train").to_numpy(), results.model.matrices().values()
    assert (c.to_numpy() == SOUNDS[6:]).all() and f.to_numpy() == pytest.approx(
        naive.ridge(c[train].values, s[train].values)
    )
    assert results.metrics["heldout/comprehension"] == 1 and results.metrics["heldout/words"] == 5
    results.model.save("model")
    model = ldl_exp.load_model("model")
    assert model.understand(SOUNDS[:6], top=1)["predicted"].tolist() == FORMS
    assert model.meanings("bata")[0] == pytest.approx(SOUNDS[7] @ f.to_numpy())
    assert model.measures(SOUNDS[:2], names=["L1Shat"])["L1Shat"].tolist() == pytest.approx(
        abs(SOUNDS[:2] @ f.values).sum(1)
    )
    cli("predict", "model", "--forms", "blick", ok=False).refused("no row for 'blick'")
    cli("tune", *settings, "tuning.metric=comprehension", "tuning.trials=2")
    cli(*settings, "hydra.run.dir=a")
    np.save("c.npy", SOUNDS[::-1])
    assert "differ from those of the run that --from repeats, in: cues.path" in cli("--from", "a/config.yaml").out
    np.save("c.npy", SOUNDS[:7])
    cli(*settings, ok=False).refused("c.npy has 7 rows")


def test_the_estimator_takes_rows_of_c_in_place_of_forms():
    rows, meanings = pd.DataFrame(SOUNDS, TOKENS["Word"]), np.tile(MEANINGS, (10, 1))
    model = LDL("matrix", decoders=[]).fit(rows[:30], meanings[:30]).partial_fit(rows[24:], meanings[24:])
    assert len(model.matrices()["C"]) == 60 and model.understand(rows, top=1)["predicted"].tolist() == FORMS * 10
    with pytest.raises(InputError, match="needs C"):
        LDL("matrix", decoders=[]).fit(FORMS, MEANINGS)


@pytest.mark.slow
def test_listed_cues(cli):
    table = pd.DataFrame(
        {"Word": ["a", "a", "b", "c"], "Lexeme": list("xxyz"), "Cues": ["p q", "q r", "s  t s", "t u"]}
    )
    table.to_csv("w.csv", index=False)
    cli(*GIVEN, "cues=listed", "split=none", ok=False).refused("'_'", "cues.separator")
    cli(*GIVEN, "cues=listed", "cues.separator= ", "split=none", "save_model=true", "hydra.run.dir=a")
    model = ldl_exp.load_model("a")
    assert "".join(model.matrices()["C"]) == "pqrstu" and model.matrices()["C"].sum(axis=1).tolist() == [2] * 4
    found = model.understand(["b", "u t zz"], top=1)
    assert found[["predicted", "unseen_cues"]].to_numpy().tolist() == [["b", 0], ["c", 1]]


@pytest.mark.slow
def test_several_sizes_give_the_cues_of_each():
    mixed, *single = (LDL(Letters(n), decoders=[]).fit(FORMS, MEANINGS).matrices()["C"] for n in ((2, 3), 2, 3))
    pd.testing.assert_frame_equal(mixed, pd.concat(single, axis=1))
    assert ldl_exp.run(*SMALL, "cues.n=[2,3]", "production=[]").config.cues.label == "letter2+3"


@pytest.mark.slow
def test_components_are_those_of_the_training_words():
    whole, reduced = (ldl_exp.run(*SMALL, "production=[]", cues={"components": k}) for k in (None, 6))
    assert whole.words["split"].equals(reduced.words["split"])
    c, train = whole.model.matrices()["C"].to_numpy(float), (whole.words["split"] == "train").to_numpy()
    reduced.model.save("model")
    found = ldl_exp.load_model("model").matrices()["C"].to_numpy()
    assert abs(found) == pytest.approx(abs(PCA(6, svd_solver="full").fit(c[train]).transform(c)), abs=1e-8)


@pytest.mark.slow
@pytest.mark.parametrize("cues", ["cues=matrix", "cues=listed", "cues.n=[2,3]", "cues.components=5"])
@pytest.mark.parametrize("decoder", ["learn", "build", "beam"])
def test_path_decoders_refuse_them_before_any_work(cues, decoder):
    with pytest.raises(InputError, match=f"{decoder} follows paths"):
        ldl_exp.run("dataset=table", "dataset.path=absent.csv", cues, production=decoder)


def test_the_boundary_sign_names_the_cues():
    model = LDL(Letters(2, boundary="|"), decoders=[]).fit(["a#", "|b"], MEANINGS[:2])
    assert list(model.matrices()["C"]) == ["|a", "a#", "#|", "|\\|", "\\|b", "b|"]


def meanings_of(table, **settings):
    return ldl_exp.run(table, production=[], **{"split": "none"} | settings).model.matrices()["S"].to_numpy()


@pytest.mark.slow
def test_further_lexeme_columns_share_their_vectors_and_their_spread():
    table = pd.DataFrame({"Word": FORMS[:4], "Head": ["a", "b", "a", "b"], "Modifier": ["", "", "b", "a"]})
    settings = {"lexemes": ["Modifier"], "noise_sd": 0, "inflection_sd": 0, "dimensions": 9}
    a, b, *compounds = meanings_of(table, features=["Head", "Modifier"], semantics=settings)
    assert np.array(compounds) == pytest.approx(np.array([a + b] * 2))


@pytest.mark.slow
def test_one_hot_normalised_and_composed_meanings():
    table = pd.DataFrame({"Word": FORMS, "Lexeme": list("aabbcc"), "Tense": list("xyxyxy")})
    design, named = pd.get_dummies(table[["Lexeme", "Tense"]]).to_numpy(float), {"features": ["Lexeme", "Tense"]}
    assert (meanings_of(table, semantics="one_hot", **named) == design).all()
    assert (meanings_of(table, semantics="one_hot") == np.eye(6)).all()
    halves, units = (
        meanings_of(table, meanings=MEANINGS, semantics__normalise=by, **named) for by in ("columns", "length")
    )
    assert halves == pytest.approx(MEANINGS / 2) and units * np.linalg.norm(MEANINGS, axis=1)[:, None] == pytest.approx(
        MEANINGS
    )
    table["Split"] = ["train"] * 5 + ["heldout"]
    composed = meanings_of(table, meanings=MEANINGS, semantics__composed=True, split="column", **named)
    assert composed == pytest.approx(design @ np.linalg.lstsq(design[:5], MEANINGS[:5])[0], abs=2e-3)


@pytest.mark.slow
@pytest.mark.parametrize("similarity", ["correlation", "cosine", "euclidean"])
def test_comprehension_goes_by_the_similarity(similarity):
    forms = ldl_exp.run(*SMALL, production=[]).words["Word"]
    meanings = RNG.normal(size=(144, 5)) * RNG.uniform(0.2, 5, (144, 1)) + RNG.normal(size=(144, 1))
    LDL(decoders=[], similarity=similarity).fit(forms, meanings).save("model")
    model = ldl_exp.load_model("model")
    expected = (similarity != "euclidean") - cdist(model.meanings(forms), meanings, similarity)
    found, words = model.understand([*forms, "qqq"], top=3), model.evaluate().words
    assert found["predicted_row"][:-1].tolist() == np.argsort(-expected)[:, :3].ravel().tolist()
    assert (
        found["r"][:-1].tolist() == pytest.approx(-np.sort(-expected)[:, :3].ravel())
        and found["predicted"].iloc[-1] == ""
    )
    assert (
        words["comprehension_target_rank"].tolist() == (expected >= expected.diagonal()[:, None]).sum(axis=1).tolist()
    )
    assert ldl_exp.run(pd.DataFrame(forms), meanings=meanings, split="none", similarity=similarity).metrics[
        "train/comprehension"
    ] == pytest.approx(words["comprehension_correct"].mean())


@pytest.mark.parametrize("longest", [4, 9])
def test_the_longest_path(longest):
    plain = naive.Naive(FORMS, MEANINGS, 2, range(6))
    plain.longest = longest
    tables = LDL(Letters(2), decoders=Build(longest=longest, candidates=1000)).fit(FORMS, MEANINGS).evaluate()
    expected = plain.candidates(MEANINGS[0], "training", lambda t, cue: 0, 0)
    assert set(tables.candidates.query("row == 0")["form"]) == set(expected)
    assert (tables.words["build_miss"][0] == "too long") == (longest < 7)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("activation", "threshold"), [("sigmoid", 1 / (1 + np.exp(-0.02))), ("tanh", np.tanh(0.02)), ("relu", 0.02)]
)
def test_an_activation_moves_the_threshold(activation, threshold):
    plain, active = (
        ldl_exp.run(*SMALL, production=[learn]).candidates
        for learn in (Learn(0.02), Learn(float(threshold), activation=activation, longest=40))
    )
    pd.testing.assert_frame_equal(plain, active)


@pytest.mark.slow
def test_pyndls_events_are_learnt_in_their_order(cli):
    text = (
        "Cues\tOutcomes\tFrequency\r\n#a_a#\tone_sg\t1\r\n#b_a#\ttwo_pl\t2\r\n\r\n#c_b#\tnever\t0\r\n#a_a#\tone_sg\t1"
    )
    Path("events.tab.gz").write_bytes(gzip.compress(text.encode()))
    learning = ("dataset.path=events.tab.gz", "solver=widrow_hoff", "solver.rate=0.1", "solver.epochs=1")
    results = ldl_exp.run(*EVENTS, *learning)
    assert results.words[["outcomes", "frequency"]].to_numpy().tolist() == [["one_sg", 2], ["two_pl", 2]]
    c, s, f, _ = (matrix.to_numpy(float) for matrix in results.model.matrices().values())
    assert s.tolist() == [[1, 1, 0, 0], [0, 0, 1, 1]] and f == pytest.approx(naive.widrow_hoff(c, s, [0, 1, 1, 0], 0.1))
    cli("dataset=pyndl", learning[0], ok=False).refused("cues=listed")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a_b\tx\n", "header"),
        ("cues\toutcomes\na_b\tx\nc_d\n", "line 3"),
        ("cues\toutcomes\na_b\tx\t999999999\n", "limit"),
        ("cues\toutcomes\tfrequency\na_b\tx\t2\nc_d\ty\t\n", "line 3"),
        ("cues\toutcomes\n", "no rows"),
    ],
)
def test_bad_events_are_refused(cli, text, words):
    cli(*EVENTS, f"dataset.path={write('events.tab', text)}", ok=False).refused(words)
