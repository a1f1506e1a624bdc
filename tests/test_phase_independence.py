"""Later phases and later trials change nothing in earlier ones."""

import numpy as np
import own_parts  # noqa: F401 (registers cues=fading)
import pandas as pd
import pytest
from lexicon_edits import SampleLexicon, get_decoder_settings
from naive import widrow_hoff

EARLY_EVENTS = 90
FIRST, SECOND = {"filter": "Phase=early", "events": EARLY_EVENTS}, {"filter": "Phase=late", "events": 60}
SOLVER = ("solver=widrow_hoff", "solver.curve_points=2", "phases.by=Phase", "phases.words=20")
PATH_DECODERS = get_decoder_settings("learn", "build")
MEASURES = "solver.measures=[TargetCorrelation,L1Chat]"
CASES = {
    "vectors": PATH_DECODERS,
    "fixed rates": ("solver.rate=0.05", "solver.production_rate=0.00005", *PATH_DECODERS),
    "frequency": ("solver.order=frequency", *PATH_DECODERS),
    "simulated": ("semantics=simulated", *PATH_DECODERS),
    "one_hot": ("semantics=one_hot", *PATH_DECODERS),
    "composed": ("semantics.composed=true", *PATH_DECODERS),
    "components": ("cues.components=10", "production=[]"),
    "several sizes": ("cues.n=[2,3]", "production=[]"),
    "plug-in cues": ("cues=fading", "production=[]"),
    "measures": (MEASURES, "production=[]"),
}


def run_phases(lexicon, *settings, steps=(FIRST, SECOND), split="column"):
    return lexicon.run(*SOLVER, *settings, f"split={split}", {"phases.steps": list(steps)})


def assert_same_first_phase(expected, actual):
    def select_curves(results):
        curves = {key: [p for p in points if p[0] <= EARLY_EVENTS] for key, points in results.curves.items()}
        return {key: points for key, points in curves.items() if points}

    assert select_curves(actual) == select_curves(expected)
    assert len(select_curves(expected)["curve/train/form_correlation"]) == 2
    columns = ["events", "group", "task", "words", "accuracy", "intrusions"]
    first, second = (r.phases.loc[r.phases["events"] <= EARLY_EVENTS, columns] for r in (expected, actual))
    pd.testing.assert_frame_equal(first, second, check_exact=True)
    if expected.learning is not None:
        first, second = (r.learning[r.learning["step"] <= EARLY_EVENTS] for r in (expected, actual))
        pd.testing.assert_frame_equal(first, second, check_exact=True)


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [
        *(pytest.param(settings, id=name) for name, settings in CASES.items()),
        pytest.param(get_decoder_settings("beam", "analogy"), id="networks"),
    ],
)
def test_editing_the_words_of_a_later_phase_changes_no_earlier_result(settings):
    lexicon = SampleLexicon.generate(1)
    edited = lexicon.edit_rows(lexicon.table["Phase"] == "late", 1)
    assert_same_first_phase(run_phases(lexicon, *settings), run_phases(edited, *settings))


@pytest.mark.slow
@pytest.mark.parametrize("semantics", ["simulated", "one_hot"])
def test_the_first_phase_equals_a_run_on_its_words_alone(semantics):
    table = SampleLexicon.generate(2).table.sort_values("Phase", kind="stable", ignore_index=True)
    settings = (f"semantics={semantics}", MEASURES, *PATH_DECODERS)
    alone = run_phases(SampleLexicon(table.query("Phase == 'early'"), None), *settings, steps=[FIRST], split="none")
    assert_same_first_phase(alone, run_phases(SampleLexicon(table, None), *settings, split="none"))


@pytest.mark.slow
@pytest.mark.parametrize("settings", [(), ("semantics=one_hot",), ("cues=fading",)], ids=str)
@pytest.mark.parametrize("has_idle_words", [False, True])
def test_each_phase_has_the_default_rate_of_the_words_so_far(settings, has_idle_words):
    lexicon = SampleLexicon.generate(3)
    lexicon = lexicon.edit_rows(lexicon.table["Phase"] == "late", 3)
    if has_idle_words:
        lexicon.table.loc[[0, 1], "Phase"] = "never"
    results = run_phases(lexicon, *settings, "solver.order=rows", "production=[]", split="none")
    matrices = {name: matrix.to_numpy() for name, matrix in results.model.matrices().items()}
    early, late = (np.flatnonzero(lexicon.table["Phase"] == phase) for phase in ("early", "late"))
    for name, inputs, outputs, metric in (("F", "C", "S", "solver/rate"), ("G", "S", "C", "solver/production_rate")):
        x, y = matrices[inputs], matrices[outputs]
        first_rate, second_rate = (0.5 / (x[words] ** 2).sum(axis=1).max() for words in (early, [*early, *late]))
        weights = widrow_hoff(x, y, np.resize(early, EARLY_EVENTS), first_rate)
        expected = weights + widrow_hoff(x, y - x @ weights, np.resize(late, SECOND["events"]), second_rate)
        np.testing.assert_allclose(matrices[name], expected, atol=1e-12)
        assert second_rate < first_rate == pytest.approx(results.metrics[metric])
        assert results.metrics[f"{metric}_phase_2"] == pytest.approx(second_rate)


@pytest.mark.slow
def test_simulated_meanings_are_as_wide_as_the_first_phase_has_cues():
    lexicon = SampleLexicon.generate(4)
    lexicon = lexicon.edit_rows(lexicon.table["Phase"] == "late", 4)
    forms = lexicon.table.query("Phase == 'early' and Split == 'train'")["Word"]
    cue_count = len({f"#{form}#"[i : i + 3] for form in forms for i in range(len(form))})
    results = run_phases(lexicon, "semantics=simulated", "production=[]")
    assert results.metrics["dimensions"] == cue_count < results.metrics["cues"]
    results.model.save("start")
    resumed = lexicon.run("solver=widrow_hoff", "solver.warm_start=start", "semantics=simulated", "split=column")
    assert resumed.metrics["dimensions"] == cue_count


@pytest.mark.slow
def test_phases_after_a_warm_start_equal_one_run():
    lexicon, settings = SampleLexicon.generate(5), ("solver.order=rows", "production=[]", "semantics=one_hot")
    settings += ("solver.rate=0.05", "solver.production_rate=0.05")
    run_phases(lexicon, *settings).model.save("start")
    resumed = run_phases(lexicon, *settings, "solver.warm_start=start").model.matrices()
    expected = run_phases(lexicon, *settings, steps=[FIRST, SECOND] * 2).model.matrices()
    for name in "FG":
        pd.testing.assert_frame_equal(resumed[name], expected[name], atol=1e-12)


@pytest.mark.slow
def test_later_trials_change_no_earlier_measure():
    lexicon = SampleLexicon.generate(6)
    forms = [*lexicon.table["Word"][:8], "balux", "kemux", "balux"]
    model = lexicon.run("split=column", "production=learn").model
    learning = {"rate": 0.01, "production_rate": 0.0001, "nonword": ["bala"]}
    expected, extended = (model.trials(trials, **learning) for trials in (forms, [*forms, "zyxwvutszyx", "uxa"]))
    pd.testing.assert_frame_equal(extended[: len(forms)], expected, rtol=1e-9)
