"""Learning in phases, against a plain Widrow-Hoff loop."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from naive import Naive, correlation, widrow_hoff
from support import client, tracked, write

import ldl_exp

WORDS = pd.DataFrame(
    {
        "Word": ["hand", "dog", "house", "cat", "hand", "hund", "haus", "katze", "chien", "chat"],
        "Language": ["en"] * 4 + ["de"] * 4 + ["fr <b>"] * 2,
        "Count": [4, 3, 2, 1, 0, 5, 5, 0, 1, 1],
    }
)
CONCEPTS = np.random.default_rng(0).normal(size=(4, 12))[[0, 1, 2, 3, 0, 1, 2, 3, 1, 3]]
S = CONCEPTS + 0.2 * np.random.default_rng(1).normal(size=(10, 12))
STEPS = [{"filter": "Language=en", "events": 42}, {"filter": ["Language=en|de"], "events": 40}, {"events": 30}]
EVENTS = [*(i % 4 for i in range(42)), *(i % 8 for i in range(40)), *(i % 10 for i in range(30))]
SOLVER = {"rate": 0.1, "production_rate": 0.02, "order": "rows", "curve_points": 2}
OWN = ("dataset=table", "dataset.path=w.csv", "semantics=matrix", "semantics.path=s.npy", "split=none")
PHASED = (*OWN, "solver=widrow_hoff", "phases.path=phases.yaml")


@pytest.fixture(autouse=True)
def files(own_folder):
    WORDS.to_csv("w.csv", index=False)
    np.save("s.npy", S)
    write(
        "phases.yaml",
        "- name: first\n  filter: Language=en\n  events: 40\n- filter: [Language=de|fr <b>]\n  events: 60\n",
    )


def run(steps=STEPS, **solver):
    settings = {"phases.steps": steps} | {f"solver.{key}": value for key, value in (SOLVER | solver).items()}
    return ldl_exp.run(*OWN, "dataset.frequency=Count", "solver=widrow_hoff", "production=learn", settings)


@pytest.mark.slow
def test_the_curves_equal_a_plain_loop_over_the_words_so_far():
    results, whole = run(), Naive(WORDS["Word"].tolist(), S, 3, range(10))
    np.testing.assert_allclose(results.model.matrices()["F"], widrow_hoff(whole.C, S, EVENTS, 0.1), atol=1e-12)
    np.testing.assert_allclose(results.model.matrices()["G"], widrow_hoff(S, whole.C, EVENTS, 0.02), atol=1e-12)
    expected = []
    for events, met in [(21, 4), (42, 4), (62, 8), (82, 8), (97, 10), (112, 10)]:
        words, plain = WORDS[:met], Naive(WORDS["Word"].tolist()[:met], S, 3, list(range(met)))
        own = len(plain.cues)
        plain.F = widrow_hoff(whole.C, S, EVENTS[:events], 0.1)[:own]
        plain.G = widrow_hoff(S, whole.C, EVENTS[:events], 0.02)[:, :own]
        for group, members in words.groupby("Language", sort=False):
            understood, produced = [], []
            for i in members.index:
                understood.append(np.argmax([correlation(plain.C[i] @ plain.F, s) for s in S[:met]]))
                support = plain.supports(S[i])
                found = plain.candidates(S[i], "training", lambda t, cue: support[t][cue] <= 0.01, 0)  # noqa: B023
                produced.append(max(found, key=found.get, default=""))
            heard, forms = words.loc[understood], members["Word"].to_numpy()
            right = heard["Word"].to_numpy() == forms
            expected.append(
                (events, group, "comprehension", right.mean(), (~right & (heard["Language"] != group)).mean())
            )
            foreign = np.isin(produced, words["Word"]) & ~np.isin(produced, forms)
            expected.append((events, group, "learn", (produced == forms).mean(), foreign.mean()))
    found = results.phases[["events", "group", "task", "accuracy", "intrusions"]]
    pd.testing.assert_frame_equal(found, pd.DataFrame(expected, columns=found.columns))
    assert found["intrusions"].max() > 0
    by_language = results.words.groupby("Language")["learn_correct"].mean()
    assert [results.metrics[f"phases/{group}/learn"] for group in ("de", "en", "fr _b_")] == by_language.tolist()


@pytest.mark.slow
def test_events_by_frequency_are_each_words_share():
    cues = run([{"filter": "Language=de", "events": 1000}], order="frequency", rate=1e-9).model.matrices()["F"]
    copies = [
        cues.loc[cue] @ S[i] / (S[i] @ S[i]) / 1e-9 for i, cue in ((5, "#hu"), (6, "aus"), (7, "#ka"), (1, "#do"))
    ]
    assert copies == pytest.approx([500, 500, 0, 0], abs=0.01)


@pytest.mark.slow
def test_a_later_phase_shapes_no_earlier_point():
    shorter, longer = run(STEPS[:2], order="shuffled"), run(order="shuffled")
    columns = ["events", "group", "task", "accuracy", "intrusions"]
    pd.testing.assert_frame_equal(shorter.phases[columns], longer.phases[columns][: len(shorter.phases)])
    assert "2 training words are in no phase, so F and G have not learnt them." in shorter.notes


@pytest.mark.slow
def test_without_a_column_a_words_group_is_its_first_phase():
    table = run([{"filter": "Count>=3", "events": 20, "name": "early"}, {"events": 20}]).phases
    assert table.groupby("group")["words"].first().to_dict() == {"early": 4, "phase 2": 6}


@pytest.mark.slow
def test_curves_go_to_mlflow_and_the_report(cli):
    shown = cli(*PHASED, "hydra.run.dir=out").out
    (logged,), table = tracked(), pd.read_csv("out/phases.csv").query("group == 'de' and task == 'build'")
    for name, column in {"build": "accuracy", "build_intrusions_from_en": "intrusions_from_en"}.items():
        history = client().get_metric_history(logged.info.run_id, f"curve/phases/de/{name}")
        assert [(point.step, point.value) for point in history] == list(
            zip(range(46, 101, 6), table[column], strict=True)
        )
    assert len(client().get_metric_history(logged.info.run_id, "curve/train/comprehension")) == 20
    page = Path("out/report.html").read_text()
    assert "learn: intrusions" in page and "fr &lt;b&gt;" in page and "fr <b>" not in page and "first" in shown
    cli("--from", "out/config.yaml", "hydra.run.dir=again")
    assert Path("again/phases.csv").read_text() == Path("out/phases.csv").read_text()
    assert "group de" in cli("compare", "--metric", "phases/de/learn").out


@pytest.mark.slow
def test_jobs_that_share_a_fit_have_the_curves_of_their_own_decoders(cli):
    cli("-m", *PHASED, "production=learn,build", "hydra.sweep.dir=sweep")
    cli(*PHASED, "production=build", "hydra.run.dir=alone")
    assert Path("sweep/1/phases.csv").read_text() == Path("alone/phases.csv").read_text()
    assert len(client().get_metric_history(tracked()[1].info.run_id, "curve/train/comprehension")) == 20


@pytest.mark.slow
def test_phases_in_an_experiment_are_saved_and_repeated(cli):
    Path("mine/experiment").mkdir(parents=True)
    write("mine/experiment/e.yaml", "# @package _global_\nphases:\n  steps:\n    - {filter: Language=en, events: 9}\n")
    cli("--config-dir", "mine", "experiment=e", *PHASED[:-1], "hydra.run.dir=out")
    cli("--from", "out/config.yaml", "hydra.run.dir=again")
    assert [run.data.params["phases.steps"] for run in tracked()] == ["[9 of Language=en]"] * 2


@pytest.mark.slow
def test_as_many_words_are_scored_as_were_asked_for():
    assert set(ldl_exp.run(*PHASED, "phases.words=3").phases.query("group == 'en'")["words"]) == {3}


@pytest.mark.slow
def test_the_default_space_has_the_rate_of_widrow_hoff(store):
    tuning = {"metric": "phases/de/comprehension", "trials": 2, "careful": False}
    assert list(ldl_exp.tune(*PHASED, tuning=tuning).settings) == ["solver.rate"]


@pytest.mark.slow
def test_a_study_lowers_intrusions(store):
    write("space.yaml", "solver.production_rate: {low: 0.0001, high: 0.05, log: true}")
    tuning = {"metric": "phases/de/learn_intrusions", "space": "space.yaml", "trials": 5, "careful": False}
    outcome = ldl_exp.tune(*PHASED, tuning=tuning)
    scores = pd.read_csv(Path(outcome.folder, "trials.csv"))["phases/de/learn_intrusions"]
    assert outcome.metrics["winner"]["validation/phases/de/learn_intrusions"] == scores.min()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("content", "settings", "words"),
    [
        ("- {filter: Language=nl, events: 5}", (), ["phase 1", "no row has Language=nl"]),
        ("- {events: 5}\n- {filter: [Language=en, Count>9], events: 5}", (), ["Phase 2", "no training word"]),
        ("- {filter: Word=katze, events: 5}", ("solver.order=frequency", "dataset.frequency=Count"), ["Phase 1"]),
        ("- {filter: Language=en, events: 0}", (), ["phase 1.events=0"]),
        ("- {filter: Language=en}", (), ["phase 1.events has no value"]),
        ("- {filtre: Language=en, events: 5}", (), ["Did you mean phase 1.filter?"]),
        ("- {events: 1,000}", (), ["comma"]),
        ("", (), ["phases.yaml must be a list"]),
        ("- {events: 5", (), ["not valid YAML"]),
        ("- {events: 5}", ("solver=endstate",), ["solver=widrow_hoff"]),
        ("- {events: 5}", ("phases.by=Tongue",), ["phases.by"]),
    ],
)
def test_bad_phases_are_refused_before_any_fit(content, settings, words, cli, no_fitting):
    write("phases.yaml", content)
    cli(*PHASED, *settings, ok=False).refused(*words)
