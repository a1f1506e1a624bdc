"""A job that reuses the fit of an earlier job equals its own rerun."""

import json
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from lexicon_edits import SampleLexicon, get_decoder_settings
from support import config, write

from ldl_exp import Learn
from ldl_exp.experiment.corpus import Corpus, InMemory
from ldl_exp.experiment.protocols import static
from ldl_exp.experiment.recent import RecentCache
from ldl_exp.experiment.run import run

DATASET = ("dataset=table", "dataset.path=w.csv", "dataset.features=[Lexeme,Tags]", "dataset.frequency=Count")
DEEP = ("solver=deep", "solver.hidden=16", "solver.epochs=3", "solver.patience=2")
SOLVERS = {
    "endstate": ("solver=endstate",),
    "frequency": ("solver=frequency",),
    "widrow_hoff": ("solver=widrow_hoff", "solver.curve_points=1", "solver.measures=[NNC]"),
    "phases": ("solver=widrow_hoff", "solver.curve_points=1", "phases.path=phases.yaml"),
    "deep": DEEP,
}
JOBS = {
    "paths": get_decoder_settings("learn", "build"),
    "comprehension": ("production=[]",),
    "heldout": ("production=learn", "evaluate=[heldout]", "top_k=2"),
    "stimuli": ("production=[]", "stimuli.path=w.csv", "stimuli.form=Word", "stimuli.measures=[L1Chat]"),
}
TABLES = ("words", "candidates", "supports", "along_paths", "stimuli", "phases", "learning")


@pytest.fixture(autouse=True)
def input_files(own_folder):
    SampleLexicon.generate(0).table.to_csv("w.csv", index=False)
    write("phases.yaml", "- {filter: Phase=early, events: 100}\n- {events: 100}\n")


def run_job(settings, cache, protocol=run):
    job = config(*DATASET, "split=column", "semantics.dimensions=20", *settings)
    with job.compute.workspace() as work:
        return protocol(job, Corpus.load(job, InMemory(), work, cache), work, cache)


def drop_costs(metrics):
    return {k: v for k, v in metrics.items() if not k.startswith(("seconds/", "resident_mb/", "fit_reused"))}


def assert_same_results(actual, expected):
    np.testing.assert_equal(drop_costs(actual.metrics), drop_costs(expected.metrics))
    assert (actual.curves, actual.notes) == (expected.curves, expected.notes)
    for name in TABLES:
        if (table := getattr(expected, name)) is None:
            assert getattr(actual, name) is None
        else:
            pd.testing.assert_frame_equal(getattr(actual, name), table, check_exact=True)


@pytest.mark.slow
@pytest.mark.parametrize("solver", SOLVERS)
def test_each_job_equals_its_rerun_after_any_other_job(solver):
    expected = {name: run_job((*SOLVERS[solver], *job), RecentCache()) for name, job in JOBS.items()}
    for first, second in permutations(JOBS, 2):
        cache = RecentCache()
        run_job((*SOLVERS[solver], *JOBS[first]), cache)
        reused = run_job((*SOLVERS[solver], *JOBS[second]), cache)
        assert reused.metrics["fit_reused"] == 1
        assert_same_results(reused, expected[second])


@pytest.mark.slow
def test_completing_one_jobs_model_changes_no_later_job():
    settings, cache = (*SOLVERS["widrow_hoff"], "production=[]"), RecentCache()
    first = run_job(settings, cache)
    assert "G" in first.model.matrices()
    second = run_job(settings, cache)
    assert_same_results(second, first)
    assert not any("form_correlation" in key for key in second.curves)


@pytest.mark.slow
def test_followed_measures_use_each_jobs_semantic_density_n():
    cache, settings = RecentCache(), ("solver=widrow_hoff", "solver.curve_points=1", "solver.measures=SemanticDensity")
    for neighbor_count in (2, 5):
        results = run_job((*settings, "production=[]", "measures=true", f"semantic_density_n={neighbor_count}"), cache)
        last_step = results.learning["SemanticDensity"][-len(results.words) :]
        assert last_step.tolist() == pytest.approx(results.words["SemanticDensity"].tolist())


@pytest.mark.slow
def test_a_tuning_trial_that_scores_no_phase_learns_the_maps_of_a_full_run():
    settings = (*SOLVERS["phases"], "production=[]")
    full, trial = run_job(settings, RecentCache()), run_job(settings, RecentCache(), static.run)
    assert set(trial.fold.trainer.maps) == {"comprehension"}
    for name in "FG":
        pd.testing.assert_frame_equal(trial.model.matrices()[name], full.model.matrices()[name], check_exact=True)


@dataclass(frozen=True)
class AnnotatingLearn(Learn):
    def fit(self, mappings, examples):
        examples.notes.append("annotating_learn was fitted.")
        return {}


@pytest.mark.slow
@pytest.mark.parametrize("order", [("learn", "annotating_learn"), ("annotating_learn", "learn")], ids=str)
def test_a_plug_in_decoder_is_fitted_and_noted_only_in_its_own_job(order):
    cache = RecentCache()
    notes = {decoder: run_job([f"production={decoder}"], cache).notes for decoder in order}
    assert notes["annotating_learn"] == ["annotating_learn was fitted.", *notes["learn"]]


@pytest.mark.slow
def test_a_deep_sweep_keeps_the_curves_and_note_of_g_out_of_a_job_without_production(cli):
    settings = (*DATASET, "split=column", *DEEP)
    cli("-m", *settings, "production=learn,[]", "hydra.sweep.dir=sweep")
    cli(*settings, "production=[]", "hydra.run.dir=alone")
    reused, alone = (json.loads(Path(directory, "run.json").read_text()) for directory in ("sweep/1", "alone"))
    assert reused["metrics"]["fit_reused"] == 1
    assert (reused["curves"], reused["tags"]["notes"]) == (alone["curves"], alone["tags"]["notes"])
    assert "production" not in reused["tags"]["notes"]
