"""Editing only held-out rows changes no fitted state and no other word's production."""

import numpy as np
import pandas as pd
import pytest
from lexicon_edits import SampleLexicon, get_decoder_settings, get_fitted_state

import ldl_exp
from ldl_exp import InputError

PHASES = {"phases.steps": [{"filter": "Phase=early", "events": 150}, {"events": 150}], "solver.curve_points": 1}
DEEP = ("solver=deep", "solver.hidden=16", "solver.epochs=3", "solver.patience=2")
LINEAR_SOLVERS = {
    "endstate": ("solver=endstate",),
    "frequency": ("solver=frequency",),
    "widrow_hoff": ("solver=widrow_hoff", "solver.order=frequency", "solver.curve_points=1"),
    "phases": ("solver=widrow_hoff", PHASES),
}
SEMANTICS = {
    "simulated": ("semantics=simulated",),
    "one_hot": ("semantics=one_hot",),
    "vectors": (),
    "normalised": ("semantics.normalise=length",),
    "composed": ("semantics.composed=true", "semantics.normalise=columns"),
}
PATH_DECODERS = get_decoder_settings("learn", "build")
ALL_DECODERS = get_decoder_settings("learn", "build", "beam", "analogy")
BEHAVIOUR = ("behaviour.column=RT", "behaviour.measures=[L1Shat,L1Chat]", "behaviour.folds=3")
CASES = {
    **{
        f"{solver}-{semantics}": (*LINEAR_SOLVERS[solver], *SEMANTICS[semantics], *PATH_DECODERS)
        for solver in LINEAR_SOLVERS
        for semantics in SEMANTICS
    },
    "components": ("semantics=simulated", "cues.components=10", "production=[]"),
    "components-phases": ("solver=widrow_hoff", PHASES, "cues.components=10", "production=[]"),
    "behaviour": ("solver=frequency", "semantics=simulated", *BEHAVIOUR, *PATH_DECODERS),
    "behaviour-phases": ("solver=widrow_hoff", PHASES, *BEHAVIOUR, *PATH_DECODERS),
}
NETWORK_CASES = {
    "networks-simulated": ("semantics=simulated", *ALL_DECODERS),
    "networks-phases": ("solver=widrow_hoff", PHASES, "semantics=one_hot", *ALL_DECODERS),
    "networks-deep": (*DEEP, *BEHAVIOUR, *ALL_DECODERS),
    "deep-one_hot": (*DEEP, "semantics=one_hot", *PATH_DECODERS),
    "fiddl-components": (*DEEP, "solver.order=frequency", "cues.components=10", "semantics=simulated", "production=[]"),
}


def assert_same_productions(original, edited, rows):
    expected, actual = (
        results.candidates[results.candidates["row"].isin(rows)].reset_index(drop=True)
        for results in (original, edited)
    )
    pd.testing.assert_frame_equal(actual, expected, rtol=1e-9)
    assert set(expected["algorithm"]) == set(original.config.tasks[1:])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("seed", "settings"),
    [pytest.param(seed, settings, id=name) for seed, (name, settings) in enumerate((CASES | NETWORK_CASES).items())],
)
def test_editing_heldout_rows_changes_no_fitted_state_and_no_other_production(seed, settings):
    lexicon = SampleLexicon.generate(seed)
    is_edited = (lexicon.table["Split"] == "heldout") & (lexicon.table.index < 30)  # two held-out rows stay
    original, edited = (
        version.run(*settings, "split=column", f"seed={seed}")
        for version in (lexicon, lexicon.edit_rows(is_edited, seed))
    )
    np.testing.assert_equal(get_fitted_state(edited), get_fitted_state(original))
    assert_same_productions(original, edited, np.flatnonzero(~is_edited))
    if original.behaviour:
        names = ("r2", "r2_baseline", "r2_combined", "r/L1Shat", "r/L1Chat", "responses")
        expected, actual = ([results.metrics[f"behaviour/{name}"] for name in names] for results in (original, edited))
        assert actual == pytest.approx(expected)


@pytest.mark.slow
def test_analogy_ignores_the_features_of_a_heldout_row():
    """One word of each cell is held out, so that all tenses tie in frequency."""
    lexicon = SampleLexicon.generate(0)
    tags = lexicon.table["Tags"]
    lexicon.table["Split"] = np.where(tags.duplicated(), "train", "heldout")
    relabelled = SampleLexicon(lexicon.table.copy(), lexicon.vectors)
    relabelled.table.loc[0, "Tags"] = tags.str[:3].unique()[-1] + tags[0][3:]
    original, edited = (
        version.run("split=column", *get_decoder_settings("analogy")) for version in (lexicon, relabelled)
    )
    assert_same_productions(original, edited, lexicon.table.index)


@pytest.mark.slow
def test_wug_takes_its_cell_from_no_heldout_word():
    forms, meanings = ["doga", "cats", "dogs", "cata", "emus"], np.random.default_rng(0).normal(size=(5, 9))
    meanings[4] = ldl_exp.LDL(decoders=[]).fit(forms[:4], meanings[:4]).meanings("dogas")[0]  # so that it wins
    productions = []
    for case in ("nom", "acc"):
        features = pd.DataFrame({"Lexeme": ["x", "y", "x", "y", "z"], "Case": ["nom", "acc", "acc", "nom", case]})
        model = ldl_exp.LDL().fit(forms, meanings, features=features, heldout=np.arange(5) == 4)
        productions.append(model.produce({"Case": "acc"}, base="dogas"))
    pd.testing.assert_frame_equal(*productions)


TAGGED = pd.DataFrame(
    {
        "Word": ["doga", "cat", "dogs", "emua"],
        "Lexeme": ["dog", "cat", "dog", "emu"],
        "Number": ["du", "sg", "pl", "du"],
        "Split": ["heldout", "train", "train", "heldout"],
    }
)


def run_one_hot(*settings, table=TAGGED, meanings=None):
    settings += ("solver=widrow_hoff", "production=[]", *["semantics=one_hot"] * (meanings is None))
    return ldl_exp.run(table, *settings, features=["Lexeme", "Number"], meanings=meanings).model


@pytest.mark.slow
def test_unseen_one_hot_features_share_a_dimension_that_preserves_the_length():
    expected = [[0, 1, 0, 0, 1], [1, 0, 1, 0, 0], [0, 1, 0, 1, 0], [0, 0, 0, 0, 2**0.5]]
    np.testing.assert_array_equal(run_one_hot("split=column").matrices()["S"], expected)


@pytest.mark.slow
def test_a_one_hot_warm_start_keeps_the_dimensions_of_its_model():
    (start := run_one_hot("split=column")).save("start")
    reversed_rows = run_one_hot("split=column", "solver.warm_start=start", table=TAGGED[::-1])
    np.testing.assert_array_equal(reversed_rows.matrices()["S"][::-1], start.matrices()["S"])
    with pytest.raises(InputError, match="no one-hot dimension for Lexeme=emu"):
        run_one_hot("split=none", "solver.warm_start=start")


@pytest.mark.slow
@pytest.mark.parametrize("row_count", [3, 4])
def test_a_one_hot_warm_start_accepts_a_model_whose_dimensions_cover_all_rows(row_count):
    """With 3 rows, one feature is unseen, so that both layouts have the same width."""
    table = TAGGED[:row_count]
    design = run_one_hot("split=none", table=table).matrices()["S"].to_numpy()
    run_one_hot("split=column", table=table, meanings=design).save("start")
    resumed = run_one_hot("split=column", "solver.warm_start=start", table=table)
    np.testing.assert_array_equal(resumed.matrices()["S"], design)
