"""A run logs each value that it derived from the data, and none that was given."""

from dataclasses import dataclass

import pytest
from lexicon_edits import SampleLexicon

from ldl_exp import Endstate
from ldl_exp.numerics import descent

LEXICON = SampleLexicon.generate(0)
TRAINING = LEXICON.table.query("Split == 'train'")
LONGEST_FORM = TRAINING["Word"].str.len().max()


def get_derived_metrics(results):
    prefixes = tuple(f"{name}/" for name in ("solver", *results.config.tasks[1:]))
    return {name: value for name, value in results.metrics.items() if name.startswith(prefixes)}


def run(*settings):
    return LEXICON.run("split=column", *settings)


@pytest.mark.slow
def test_the_logged_values_reproduce_the_run():
    derived = run("solver=widrow_hoff", "solver.order=frequency")
    assert get_derived_metrics(derived) == pytest.approx(
        {
            "solver/rate": 0.5 / LONGEST_FORM,
            "solver/production_rate": 0.5 / (LEXICON.vectors[TRAINING.index] ** 2).sum(axis=1).max(),
            "solver/tokens": TRAINING["Count"].sum(),
            "learn/longest": LONGEST_FORM + 1,
            "build/longest": LONGEST_FORM + 1,
        }
    )
    settings = [f"{name.replace('/', '.')}={value}" for name, value in get_derived_metrics(derived).items()]
    assert get_derived_metrics(run("solver=widrow_hoff", "solver.order=frequency", *settings)) == {}
    rates = [setting for setting in settings if "tokens" not in setting]  # with tokens, the counts are resampled
    given = run("solver=widrow_hoff", "solver.order=frequency", *rates)
    assert given.curves == derived.curves and given.candidates.equals(derived.candidates)


@pytest.mark.slow
def test_the_rate_of_g_is_logged_only_if_the_run_fits_g():
    assert list(get_derived_metrics(run("solver=widrow_hoff", "production=[]"))) == ["solver/rate"]


@pytest.mark.slow
@pytest.mark.parametrize("checks", [1, 2])
def test_the_epochs_that_early_stopping_chose_are_logged(checks):
    settings = ("solver=deep", "solver.hidden=16", "solver.rate=0.05", "solver.batch=8", "production=build")
    results = run(*settings, "solver.patience=2", f"solver.checks={checks}")
    for metric, direction in (("solver/epochs", "comprehension"), ("solver/production_epochs", "production")):
        losses = results.curves[f"curve/validation/{direction}_loss"]
        best_step, steps_per_epoch = min(losses, key=lambda point: point[1])[0], losses[checks - 1][0]
        assert results.metrics[metric] == best_step / steps_per_epoch < 100
    assert list(get_derived_metrics(run(*settings, "solver.epochs=2"))) == ["build/longest"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("decoder", "settings", "given", "always_derived"),
    [
        ("beam", (), "beam.epochs=2", {"batch", "components", "longest"}),
        ("analogy", ("analogy.networks=1",), "analogy.steps=5", {"batch"}),
    ],
)
def test_the_steps_that_a_network_took_are_logged(decoder, settings, given, always_derived, monkeypatch):
    step_counts, take_steps = [], descent.Training.take_steps

    def count_steps(training, batches):
        step_counts.append(len(losses := take_steps(training, batches)))
        return losses

    monkeypatch.setattr(descent.Training, "take_steps", count_steps)
    settings = (f"production={decoder}", f"{decoder}.hidden=8", *settings)
    assert run(*settings).metrics[f"{decoder}/steps"] == sum(step_counts)
    assert set(get_derived_metrics(run(*settings, given))) == {f"{decoder}/{name}" for name in always_derived}


@dataclass(frozen=True)
class CountingEndstate(Endstate):
    def get_derived_values(self, examples, direction, fitted):
        return {f"{direction}_words": len(examples.rows)}


@pytest.mark.slow
def test_a_plug_in_solver_logs_its_own_values():
    results = run("solver=counting_endstate", "production=[]")
    assert get_derived_metrics(results) == {"solver/comprehension_words": len(TRAINING)}
