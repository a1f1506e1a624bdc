"""Wrong arguments of the Python API, and parameters that are set after fit."""

import copy

import numpy as np
import pandas as pd
import pytest

import ldl_exp
from ldl_exp import LDL, Build, Deep, InputError, Learn, Letters, WidrowHoff, fit_map

FORMS = ["black", "brick", "click"]
S = np.random.default_rng(0).normal(size=(3, 6))
FEATURES = pd.DataFrame({"Lexeme": ["a", "b", "c"], "Tense": ["past", "present", "past"]})
TABLE = FEATURES.assign(Word=FORMS)
RAGGED = [[1, 2], [3]]


def create_model(**params):
    return LDL(**{"cues": Letters(), "solver": WidrowHoff(rate=0.1), "decoders": [Learn(), Build()]} | params)


@pytest.fixture
def model():
    return create_model().fit(FORMS, S, features=FEATURES)


def parametrize_cases(cases):
    return pytest.mark.parametrize(("name", "call"), cases, ids=[name for name, _ in cases])


@parametrize_cases(
    [
        ("places", lambda model: model.evaluate([7])),
        ("places", lambda model: model.evaluate([])),
        ("places", lambda model: model.evaluate("black")),
        ("places", lambda model: model.evaluate([True, False])),
        ("top_k", lambda model: model.evaluate(top_k=0)),
        ("measures", lambda model: model.evaluate(measures=7)),
        ("semantic_density_n", lambda model: model.evaluate(measures=True, semantic_density_n="many")),
        ("start", lambda model: model.fit(FORMS, S, start="m")),
        ("start", lambda model: model.fit(FORMS, S, start="")),
        ("frequency", lambda model: model.fit(FORMS, S, np.zeros((3, 0)))),
        ("feature_separator", lambda model: LDL(feature_separator=[";"]).fit(FORMS, S, features=FEATURES)),
        ("seed", lambda model: LDL(seed=S).fit(FORMS, S)),
        ("cues", lambda model: LDL(TABLE).fit(FORMS, S)),
        ("top", lambda model: model.understand(FORMS, top=True)),
        ("features", lambda model: model.produce(7)),
        ("base", lambda model: model.produce({"Tense": "past"}, base=7)),
        ("vectors", lambda model: model.produce(vectors=RAGGED)),
        ("algorithm", lambda model: model.produce(vectors=S, algorithm=np.array(["learn", "build"]))),
        ("names", lambda model: model.measures(FORMS, names=[7])),
        ("semantic_density_n", lambda model: model.measures(FORMS, semantic_density_n=1.5)),
        ("nonword", lambda model: model.trials(FORMS, nonword=7)),
        ("path", lambda model: model.save(None)),
        ("path", lambda model: ldl_exp.load_model(model)),
        ("frequency", lambda model: fit_map(S, S, frequency=RAGGED)),
        ("inputs", lambda model: fit_map(S, S).predict(RAGGED)),
        ("experiment", lambda model: ldl_exp.run(experiment=[7])),
        ("conditions", lambda model: ldl_exp.compare(["seed=1"])),
        ("metrics", lambda model: ldl_exp.compare(metrics=7)),
    ]
)
def test_a_wrong_argument_is_named_in_one_line(model, name, call):
    with pytest.raises(InputError, match=rf"\A.*\b{name}\b.*\Z"):
        call(model)
    assert model.understand(FORMS, top=1)["predicted"].tolist() == FORMS


@pytest.mark.parametrize("places", [[2, 0], [0, -1], [True, False, True], {0, 2}, range(0, 3, 2)], ids=str)
def test_evaluate_takes_indices_and_masks(model, places):
    assert model.evaluate(places).words["target_form"].tolist() == ["black", "click"]


def test_evaluate_takes_the_name_of_one_measure(model):
    norms = model.evaluate(measures="L1Shat").words["L1Shat"]
    assert norms.tolist() == pytest.approx(np.abs(model.meanings(FORMS)).sum(axis=1))


@parametrize_cases(
    [
        ("forms", lambda model: model.fit(set(FORMS), S)),
        ("forms", lambda model: model.partial_fit(frozenset(FORMS), S)),
        ("forms", lambda model: model.meanings(set(FORMS))),
        ("forms", lambda model: model.measures(set(FORMS), S)),
        ("forms", lambda model: model.measures(set(FORMS), primes=FORMS)),
        ("forms", lambda model: model.score_forms(set(FORMS), vectors=S)),
        ("forms", lambda model: model.trials(set(FORMS))),
        ("frequency", lambda model: model.fit(FORMS, S, {1, 2, 3})),
        ("events", lambda model: model.fit(FORMS, S, events=set(FORMS))),
        ("features", lambda model: model.fit(FORMS, S, features={"a", "b", "c"})),
        ("features", lambda model: model.fit(FORMS, S, features=[{"a", "x"}, {"b", "y"}, {"c", "x"}])),
        ("primes", lambda model: model.measures(FORMS, primes=set(FORMS))),
        ("participants", lambda model: model.trials(FORMS, participants={1, 2, 3})),
        ("base", lambda model: model.produce(vectors=S, base=set(FORMS))),
        ("frequency", lambda model: fit_map(S, S, frequency={1, 2, 3})),
        ("solver.hidden", lambda model: LDL(solver=Deep(hidden={4, 5}, epochs=1)).fit(FORMS, S)),
        ("dataset.features", lambda model: ldl_exp.run(TABLE, form="Word", features=set(FEATURES), split="none")),
    ]
)
def test_a_set_is_rejected_where_order_matters(model, name, call):
    with pytest.raises(InputError, match=f"^{name} is given as a set"):
        call(model)


def test_a_set_of_forms_is_sorted_where_the_result_names_them(model):
    pd.testing.assert_frame_equal(model.understand(set(FORMS)), model.understand(FORMS))
    pd.testing.assert_frame_equal(model.measures(set(FORMS)), model.measures(FORMS))


def test_the_keys_of_a_dictionary_are_ordered(model):
    vectors = dict(zip(FORMS, S, strict=True))
    assert (create_model().fit(vectors.keys(), list(vectors.values())).meanings(FORMS) == model.meanings(FORMS)).all()


@pytest.mark.parametrize(("name", "matrix"), [("rate", "F"), ("production_rate", "G")])
def test_partial_fit_uses_a_rate_from_set_params(model, name, matrix):
    expected = copy.copy(model).partial_fit(["blick"], S[:1], **{name: 1e-9}).matrices()[matrix]
    model.set_params(**{f"solver__{name}": 1e-9}).partial_fit(["blick"], S[:1]).save("model")
    pd.testing.assert_frame_equal(model.matrices()[matrix], expected, check_exact=True)
    assert getattr(ldl_exp.load_model("model").solver, name) == 1e-9


def test_partial_fit_fits_the_decoders_from_set_params():
    model = create_model(decoders=[]).fit(FORMS, S).set_params(decoders="learn").partial_fit(FORMS, S)
    assert model.produce(vectors=S, top=1)["form"].tolist() == FORMS


@pytest.mark.slow
@pytest.mark.parametrize(
    "params",
    [{"similarity": "euclidean"}, {"decoders": [Learn(threshold=5), Build()]}, {"decoders": "build"}],
    ids=["similarity", "threshold", "fewer decoders"],
)
def test_a_parameter_that_needs_no_training_applies_at_once(model, params):
    expected, previous = create_model(**params).fit(FORMS, S, features=FEATURES), copy.copy(model)
    model.set_params(**params).save("model")
    assert not previous.evaluate().words.equals(expected.evaluate().words)
    for updated in (model, ldl_exp.load_model("model")):
        pd.testing.assert_frame_equal(updated.evaluate().words, expected.evaluate().words)


@pytest.mark.parametrize(
    ("key", "value"), [("cues__n", 2), ("solver__epochs", 1), ("solver", "endstate"), ("feature_separator", "|")]
)
@parametrize_cases(
    [
        ("partial_fit", lambda model: model.partial_fit(FORMS, S)),
        ("understand", lambda model: model.understand(FORMS)),
        ("save", lambda model: model.save("model")),
    ]
)
def test_a_parameter_that_needs_fit_is_rejected_until_it_is_set_back(model, key, value, name, call):
    previous, expected = model.get_params()[key], model.meanings(FORMS)
    with pytest.raises(InputError, match=f"parameter {key.partition('__')[0]} has changed.*Call fit again"):
        call(model.set_params(**{key: value}))
    assert (model.set_params(**{key: previous}).meanings(FORMS) == expected).all()


@pytest.mark.parametrize("params", [{"seed": 2}, {"solver__rate": 0.2}, {"decoders": "beam"}], ids=str)
def test_inference_rejects_a_parameter_that_only_training_applies(model, params):
    with pytest.raises(InputError, match="has changed since the model was fitted"):
        model.set_params(**params).produce(vectors=S)


def test_a_model_with_new_parameters_can_be_its_own_start(model):
    expected = create_model(solver=WidrowHoff(rate=0.01)).fit(FORMS, S, start=copy.copy(model))
    model.set_params(solver__rate=0.01).fit(FORMS, S, start=model)
    assert (model.meanings(FORMS) == expected.meanings(FORMS)).all()
