import string
from dataclasses import replace

import naive
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from support import SMALL, config, model_of, write

import ldl_exp
from ldl_exp import InputError
from ldl_exp.numerics import ridge
from ldl_exp.numerics.delta_rule import learn_backwards
from ldl_exp.numerics.workspace import Workspace

WIDROW_HOFF = config("solver=widrow_hoff").solver


def lexicon(words, dimensions, letters="abcd"):
    rng = np.random.default_rng(words)
    forms = ["".join(rng.choice(list(letters), rng.integers(2, 7))) for _ in range(words)]
    return forms, rng.normal(size=(words, dimensions)), rng.integers(1, 50, words).astype(float)


@pytest.mark.slow
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("iterative", [False, True])
@pytest.mark.parametrize(
    ("words", "dimensions", "n"), [(200, 20, 2), (12, 40, 3), (60, 5, 4), (900, 40, 4), (40, 70, 1)]
)
def test_end_state_is_ridge_regression_in_every_shape(words, dimensions, n, iterative, weighted, monkeypatch):
    if iterative:
        monkeypatch.setattr(ridge, "LARGEST_FACTOR", 1)
    forms, meanings, counts = lexicon(words, dimensions)
    solver = config("solver=frequency" if weighted else "solver=endstate").solver
    model = model_of(forms, meanings, n, solver=solver, frequency=counts)
    scale = np.sqrt(counts / counts.max())[:, None] if weighted else 1
    c, s, f, g = (matrix.to_numpy() for matrix in model.matrices().values())
    c, s = c * scale, s * scale
    assert f == pytest.approx(naive.ridge(c, s), abs=1e-8)
    assert g == pytest.approx(naive.ridge(s, c), abs=1e-8)


@pytest.mark.parametrize("dimensions", [7, 150])
def test_widrow_hoff_is_the_plain_rule(dimensions):
    forms, meanings, _ = lexicon(50, dimensions)
    forms, meanings = list(dict.fromkeys(forms))[:40], meanings[:40]
    events = np.random.default_rng(0).integers(40, size=450)
    solver = replace(WIDROW_HOFF, rate=0.05, production_rate=0.003, epochs=2)
    model = model_of(forms, meanings, 2, solver=solver, events=[forms[event] for event in events])
    (c, _, f, g), twice = (matrix.to_numpy() for matrix in model.matrices().values()), [*events, *events]
    assert f == pytest.approx(naive.widrow_hoff(c, meanings, twice, 0.05), abs=1e-11)
    assert g == pytest.approx(naive.widrow_hoff(meanings, c, twice, 0.003), abs=1e-11)


@pytest.mark.parametrize("count", [1, 2, 95, 700])
def test_learning_backwards_is_the_plain_rule_from_any_start(count):
    rng = np.random.default_rng(count)
    meanings, cues = rng.normal(size=(30, 6)), rng.normal(size=(30, 40)) * (rng.random((30, 40)) < 0.1)
    earlier, events = rng.integers(30, size=20), rng.integers(30, size=count)
    weights = naive.widrow_hoff(meanings, cues, earlier, 0.02)
    learn_backwards(weights, sparse.csr_array(cues), meanings, np.arange(30), events, 0.02, Workspace(64))
    assert weights == pytest.approx(naive.widrow_hoff(meanings, cues, [*earlier, *events], 0.02), abs=1e-12)


@pytest.mark.slow
@pytest.mark.parametrize("key", ["solver.rate", "solver.production_rate"])
def test_divergence_names_the_rate(key):
    with pytest.raises(InputError, match=f"diverged with {key}=0.9"):
        ldl_exp.run(*SMALL, "solver=widrow_hoff", f"{key}=0.9")


@pytest.mark.slow
@pytest.mark.parametrize("dataset", [("dataset=latin",), ("dataset=kinyarwanda", "solver.epochs=2")])
def test_the_default_rate_converges_both_ways(dataset, data):
    curves = ldl_exp.run(*dataset, "solver=widrow_hoff", "production=learn", "evaluate=[heldout]").curves
    for name in ("comprehension", "form_correlation"):
        values = [value for _, value in curves[f"curve/train/{name}"]]
        assert len(values) == 11
        assert values[-1] > max(values[1], 0.6)


@pytest.mark.slow
def test_an_event_file_sets_the_order_and_skips_heldout_words():
    words = ldl_exp.run(*SMALL, "production=[]").words
    write("events.txt", "\n".join(words["Word"]))
    runs = [ldl_exp.run(*SMALL, "solver=widrow_hoff", o) for o in ("solver.events=events.txt", "solver.order=rows")]
    assert runs[0].words["comprehension_r"].tolist() == runs[1].words["comprehension_r"].tolist()
    assert "14 of the 144 events" in runs[0].notes[0]


@pytest.mark.slow
def test_a_warm_start_keeps_old_cues_and_owns_up_to_heldout_words():
    settings = (*SMALL, "solver=widrow_hoff", "semantics.dimensions=30")
    first = ldl_exp.run(*settings, "split=none", "dataset.lexemes=3")
    first.model.save("first")
    second = ldl_exp.run(*settings, "solver.warm_start=first")
    assert second.metrics["cues"] == first.metrics["cues"]
    assert second.saw_heldout
    with pytest.raises(InputError, match="Set seed=1"):
        ldl_exp.run(*settings, "solver.warm_start=first", "seed=2")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("counts", "more", "copies"),
    [
        ([1] * 20 + [0, 0.2, 40_000], [], [1] * 20 + [0, 1, 40_000]),
        ([2] * 20 + [0, 4, 56], ["solver.tokens=50"], [1] * 20 + [0, 2, 28]),
    ],
)
def test_learning_by_frequency_takes_exactly_so_many_copies(counts, more, copies):
    """A word with one cue of its own has the weight 1 − (1 − η)ⁿ after n events."""
    table = pd.DataFrame({"Word": list(string.ascii_lowercase[:23]), "Count": counts})
    settings = ("solver=widrow_hoff", "solver.order=frequency", "solver.epochs=2", "solver.rate=1e-5", "split=none")
    model = ldl_exp.run(table, *settings, *more, frequency="Count", meanings=np.eye(23)).model
    events = np.log1p(-np.diag(model.matrices()["F"])) / np.log1p(-1e-5)
    assert events == pytest.approx(2 * np.array(copies), abs=1e-4)
