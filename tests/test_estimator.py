"""LDL in a notebook."""

import copy
import doctest
import importlib
import itertools
import pickle
import subprocess
import sys

import naive
import numpy as np
import pandas as pd
import pytest
from own_parts import RandomFeatures
from sklearn.base import clone
from support import DEFAULT, SMALL

import ldl_exp
from ldl_exp import LDL, Beam, Endstate, InputError, Learn, Letters, WidrowHoff
from ldl_exp.data.datasets.synthetic import paradigm
from ldl_exp.model.measures import NAMES, TARGET_VARIANTS

TABLE = paradigm(2).query("Voice == 'active' and Polarity == 'positive'")
FORMS, FEATURES = TABLE["Word"].tolist(), ["Lexeme", "Person", "Number", "Tense", "Extension"]
S = pd.get_dummies(TABLE[FEATURES]).to_numpy(float) @ np.random.default_rng(0).normal(size=(14, 40))
S += np.random.default_rng(1).normal(0, 0.2, S.shape)
QUESTIONS = {
    "meanings": lambda model: pd.DataFrame(model.meanings(["blika", FORMS[0]])),
    "understand": lambda model: model.understand(["tuzoblika", *FORMS]),
    "produce one": lambda model: model.produce(vectors=S[3]),
    "produce all": lambda model: model.produce(TABLE[FEATURES], top=20),
    "measures": lambda model: model.measures(["tuzoblika", FORMS[1]]),
    "matrices": lambda model: model.matrices()["G"],
}


@pytest.fixture(scope="module")
def model():
    return LDL(decoders=["learn", "build", Beam(epochs=2)]).fit(TABLE, S, features=FEATURES)


@pytest.mark.slow
def test_it_gives_what_the_definitions_do(model):
    plain = naive.Naive(FORMS, S, 3, range(len(FORMS)))
    assert model.matrices()["F"].to_numpy() == pytest.approx(plain.F)
    assert model.matrices()["G"].to_numpy() == pytest.approx(plain.G)
    cues = [cue in naive.path_of("tuzoblika", 3) for cue in plain.cues]
    assert model.meanings("tuzoblika")[0] == pytest.approx(cues @ plain.F)


@pytest.mark.slow
def test_no_question_changes_the_model_or_a_later_answer(model):
    fresh = pickle.dumps(model)
    for name, ask in QUESTIONS.items():
        alone = ask(pickle.loads(fresh))
        for other in QUESTIONS.values():
            other(model)
        pd.testing.assert_frame_equal(ask(model), alone, check_exact=True, obj=name)
    assert pickle.dumps(model) == fresh


def test_its_answers_and_inputs_are_copies():
    meanings, counts = S.copy(), np.ones(len(S))
    model = LDL(solver="frequency").fit(FORMS, meanings, counts)
    before = model.understand(FORMS)
    meanings[:], counts[:] = 1, 0
    for matrix in model.matrices().values():
        matrix.iloc[:] = 0
    pd.testing.assert_frame_equal(model.understand(FORMS), before)


@pytest.mark.slow
def test_it_is_saved_and_loaded(model):
    model.save("model")
    loaded = pickle.loads(pickle.dumps(ldl_exp.load_model("model")))
    assert isinstance(loaded, LDL)
    for ask in QUESTIONS.values():
        pd.testing.assert_frame_equal(ask(loaded), ask(model), check_exact=True)
    assert loaded.understand(TABLE)["form"].unique().tolist() == list(dict.fromkeys(FORMS))


@pytest.mark.slow
def test_it_follows_scikit_learn(model):
    unfitted = clone(model)
    assert unfitted.get_params() == model.get_params()
    with pytest.raises(InputError, match="not fitted"):
        unfitted.understand("a")
    tuned = LDL(Letters(2), Endstate()).set_params(solver__ridge=1.0, decoders=[Learn(0.1)])
    assert repr(tuned) == "LDL(cues=Letters(n=2), solver=Endstate(ridge=1.0), decoders=[Learn(threshold=0.1)])"
    assert tuned.get_params()["cues__n"] == 2
    assert clone(tuned).fit(FORMS, S).fitted_.parts.solver.ridge == 1
    assert repr(LDL()) == "LDL()"


def test_it_prints_in_jupyter_with_text_as_text():
    html = LDL().fit(["a", "b"], np.eye(2), features=pd.DataFrame({"<b>": ["x", "y"]}))._repr_html_()
    assert "&lt;b&gt;" in html
    assert "2, of which 2 are learnt" in html
    assert "not fitted" in LDL()._repr_html_()


def test_its_defaults_are_the_commands():
    assert LDL().fit(["a"], [[1, 2]]).fitted_.parts == DEFAULT.parts


@pytest.mark.slow
def test_it_needs_no_hydra_store_or_file():
    program = (
        "import os, sys; from ldl_exp import LDL; LDL().fit(['ab', 'ba'], [[1, 2], [2, 1]]).understand('ab'); "
        "print({'hydra', 'omegaconf', 'mlflow', 'optuna', 'sklearn'} & set(sys.modules), os.listdir())"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set() []\n"


@pytest.mark.parametrize(
    "forms",
    [tuple(FORMS), np.array(FORMS), np.array(FORMS)[:, None], TABLE["Word"], TABLE[["Word"]], TABLE, iter(FORMS)],
    ids=["tuple", "array", "column", "Series", "one column", "table", "iterator"],
)
def test_forms_come_in_any_container(model, forms):
    assert (LDL(decoders=[]).fit(forms, S.tolist()).meanings(FORMS) == model.meanings(FORMS)).all()


def test_pandas_data_are_joined_on_their_labels():
    expected = LDL(solver="frequency").fit(
        FORMS, S, TABLE["Frequency"].tolist(), features=TABLE[FEATURES].to_dict("list")
    )
    shuffled = TABLE.sample(frac=1, random_state=0)
    meanings = pd.DataFrame(S, TABLE.index).loc[shuffled.index]
    found = LDL(solver="frequency").fit(TABLE["Word"], meanings, shuffled["Frequency"], features=shuffled[FEATURES])
    pd.testing.assert_frame_equal(found.understand(FORMS), expected.understand(FORMS))


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda: LDL("leter3").fit(FORMS, S), "Did you mean letter3"),
        (lambda: LDL(Letters(0)).fit(FORMS, S), r"cues\.n=0"),
        (lambda: LDL(decoders=["learn", Learn(0.1)]).fit(FORMS, S), "given twice"),
        (lambda: LDL(solver="frequency").fit(FORMS, S), "needs counts"),
        (lambda: LDL(solver="frequency").fit(FORMS, S, -np.ones(144)), "0 or more"),
        (lambda: LDL(solver=WidrowHoff(warm_start="folder")).fit(FORMS, S), "start="),
        (lambda: LDL().fit(FORMS, S, events=FORMS), "widrow_hoff"),
        (lambda: LDL().fit(FORMS, S[1:]), "143 rows"),
        (lambda: LDL().fit(["a", "b"], [[1, 2], [3]]), "matrix of numbers"),
        (lambda: LDL().fit(["a", np.nan], np.eye(2)), "Form 2 is nan"),
        (lambda: LDL().fit([], S), "one or more"),
        (lambda: LDL().fit(TABLE[FEATURES], S), "which column"),
        (lambda: LDL().fit(FORMS, S, heldout=[True] * 144), "leave some"),
        (lambda: LDL().fit(FORMS, S).produce(S), "vectors="),
        (lambda: LDL().fit(FORMS, S).produce({"Tense": "past"}), "without features"),
        (lambda: LDL().fit(FORMS, S).measures(["a"], [[1, 2]]), "Give 40"),
        (lambda: LDL().fit(FORMS, S).partial_fit(["a"], [[1, 2]]), "Give 40"),
        (lambda: LDL(solver=RandomFeatures()).fit(FORMS, S).partial_fit(FORMS, S), "as matrices"),
        (lambda: LDL().set_params(solvr="frequency"), "Did you mean solver"),
    ],
)
def test_bad_input_is_named(action, message):
    with pytest.raises(InputError, match=message):
        action()


@pytest.mark.slow
def test_it_gives_a_runs_tables_and_a_runs_model_is_one():
    results = ldl_exp.run(TABLE, form="Word", features=FEATURES, meanings=S, measures=True)
    heldout = (results.words["split"] == "heldout").to_numpy()
    own = clone(results.model).fit(TABLE, S, features=FEATURES, heldout=heldout).evaluate(measures=True)
    pd.testing.assert_frame_equal(own.words, results.scores, atol=1e-8)
    pd.testing.assert_frame_equal(own.candidates, results.candidates, atol=1e-9)
    pd.testing.assert_frame_equal(own.supports, results.supports, atol=1e-9)
    asked = results.model.measures(TABLE["Word"][heldout], S[heldout])[list(NAMES)]
    pd.testing.assert_frame_equal(asked, results.scores[list(NAMES)][heldout].reset_index(drop=True), check_dtype=False)


def test_any_form_is_measured_as_a_stimulus(model):
    table, (_, s, _, g) = model.measures(["tuzoblika", FORMS[5], "qqq"]), model.matrices().values()
    shat = model.meanings(table["form"])
    assert table["L1Chat"].tolist() == pytest.approx(np.abs(shat @ g.to_numpy()).sum(axis=1))
    assert table["NNC"][:2].tolist() == pytest.approx(np.corrcoef(shat[:2], s)[:2, 2:].max(axis=1))
    assert table["TargetCorrelation"][1] == pytest.approx(naive.correlation(shat[1], S[5]))
    assert set(table.columns[table.iloc[0].isna()]) == {"TargetCorrelation", "rank", "recognition", *TARGET_VARIANTS}
    assert (table["rank"][1], table["recognition"][1], table["unseen_cues"][2]) == (1, True, 3)
    assert table.iloc[2][["NNC", "SCPP"]].isna().all()


def test_partial_fit_is_widrow_hoff_in_order_with_new_cues_and_words():
    forms, meanings = ["blick", FORMS[0], "blick", "black"], S[[7, 0, 7, 8]] * [[-1], [1], [-1], [-1]]
    model = LDL().fit(FORMS, S)
    before, earlier = model.matrices(), copy.copy(model)
    after = model.partial_fit(forms, meanings, rate=0.05, production_rate=0.001).matrices()
    assert after["S"].index.tolist() == [*FORMS, "blick", "black"]
    cues = after["F"].index
    f, g = (
        before["F"].reindex(cues, fill_value=0).to_numpy(copy=True),
        before["G"].reindex(columns=cues, fill_value=0).to_numpy(copy=True),
    )
    for form, s in zip(forms, meanings, strict=True):
        c = cues.isin(map("".join, naive.path_of(form, 3)))
        f, g = f + 0.05 * np.outer(c, s - c @ f), g + 0.001 * np.outer(s, c - s @ g)
    assert (after["F"].to_numpy(), after["G"].to_numpy()) == (pytest.approx(f), pytest.approx(g))
    assert earlier.matrices()["F"].equals(before["F"])
    model.partial_fit(forms * 50, np.tile(meanings, (50, 1)))
    assert model.understand("blick", top=1)["predicted"][0] == "blick"
    assert model.produce(vectors=meanings[3], top=1)["form"].tolist() == ["black", "black"]


@pytest.mark.parametrize("fitted", [False, True])
def test_partial_fit_does_not_depend_on_how_events_are_divided(fitted):
    models = [LDL(decoders=[]).fit(FORMS[:9], S[:9]) if fitted else LDL(decoders=[]) for _ in range(2)]
    models[0].partial_fit(FORMS, S)
    for start, stop in itertools.pairwise([0, 1, 2, 30, 144]):
        models[1].partial_fit(FORMS[start:stop], S[start:stop])
    for once, divided in zip(*(model.matrices().values() for model in models), strict=True):
        pd.testing.assert_frame_equal(once, divided, atol=1e-12)


@pytest.mark.slow
def test_partial_fit_takes_the_solvers_rates_and_makes_heldout_words_learnt():
    solver = WidrowHoff(rate=0.05, production_rate=0.001, epochs=1, order="rows")
    whole = LDL(solver=solver).fit(FORMS, S)
    model = LDL(solver=solver).fit(FORMS, S, heldout=np.arange(144) >= 100).partial_fit(FORMS[100:], S[100:])
    pd.testing.assert_frame_equal(model.evaluate().words, whole.evaluate().words, atol=1e-9)


def test_a_diverging_update_leaves_the_model_as_it_was():
    model = LDL().fit(FORMS, S)
    before = model.meanings(FORMS)
    with pytest.raises(InputError, match="diverged"):
        model.partial_fit(FORMS, S, rate=5)
    assert (model.meanings(FORMS) == before).all()


SAME = ("cues=syllable2", "cues.n=3", "learn.threshold=0.05", "production=[learn]", "seed=2", "evaluate=[heldout]")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "keywords"),
    [
        (
            [],
            {
                "cues": "syllable3",
                "production": "learn",
                "learn": {"threshold": 0.05},
                "seed": 2,
                "evaluate": "heldout",
            },
        ),
        ([{"cues": "syllable2", "cues.n": np.int64(3), "learn.threshold": 0.05}, *SAME[3:]], {}),
        (SAME[4:], {"cues": ldl_exp.Syllables(3), "decoders": [Learn(threshold=0.05)]}),
        (SAME[:2] + SAME[3:], {"learn__threshold": 0.05}),
    ],
)
def test_run_takes_keywords_dictionaries_and_objects(arguments, keywords):
    assert ldl_exp.run(*SMALL, *arguments, **keywords).config == ldl_exp.run(*SMALL, *SAME).config


@pytest.mark.slow
def test_values_from_python_are_never_parsed(tmp_path):
    header = "a, 'b' ${c} [d]"
    TABLE.rename(columns={"Word": header}).to_csv(path := tmp_path / "x=1,${y}.csv", index=False)
    results = ldl_exp.run(dataset="table", dataset__path=path, form=header, features=FEATURES, production=[])
    assert results.words[header].tolist() == FORMS


@pytest.mark.parametrize(
    ("arguments", "keywords", "message"),
    [
        ([], {"sed": 2}, "Did you mean seed"),
        ([], {"learn": {"treshold": 1}}, r"learn\.threshold\?"),
        ([], {"beam": {"width": 1}}, "choose production=beam"),
        (["seed=1"], {"seed": 2}, "given twice"),
        (["cues.n=2"], {"cues": Letters()}, "Set it in the object"),
        ([], {"solver": Letters()}, "no Solver object"),
    ],
)
def test_bad_keywords_are_named(arguments, keywords, message):
    with pytest.raises(InputError, match=message):
        ldl_exp.run(*arguments, **keywords)


@pytest.mark.slow
@pytest.mark.parametrize("module", ["ldl_exp.api", "ldl_exp.model.estimator"])
def test_the_examples_in_docstrings_hold(module):
    failed, tried = doctest.testmod(importlib.import_module(module))
    assert (failed, tried > 0) == (0, True)
