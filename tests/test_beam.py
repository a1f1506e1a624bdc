"""Tests of the next-token network and its beam search."""

from itertools import product

import numpy as np
import pytest
from support import SMALL

import ldl_exp
from ldl_exp.model.decoders.next_token.context import Prefixes
from ldl_exp.model.decoders.next_token.network import initial_weights, loss, meaning_controls, predict
from ldl_exp.model.decoders.next_token.search import log_probabilities, propose
from ldl_exp.model.decoders.next_token.training import train
from ldl_exp.numerics.arrays import Ragged
from ldl_exp.numerics.components import principal_axes, project

VARIANTS = pytest.mark.parametrize("hidden", [0, 16])
FORMS = [(1, 2), (2, 1, 1), (3,)]


def prefixes_of(forms):
    """Return every prefix of the forms, and the token that follows each."""
    tokens, spans = [], []
    for word, form in enumerate(forms):
        spans += [(len(tokens), len(tokens) + length, word) for length in range(len(form) + 1)]
        tokens += [*form, 0]
    flat = np.array(tokens, np.int32)
    return Prefixes(flat, *np.array(spans).T.copy()), flat


def in_turn(job, parts):
    return [job(part) for part in parts]


def fit(S, hidden, rows=(0, 1, 2), epochs=None, advance=lambda fraction: None):
    return train(Ragged.from_rows(FORMS), 4, S, np.array(rows), hidden, epochs, 0, in_turn, advance)


def candidates(network, meanings, width):
    """A {form: log probability} for each meaning, in the order proposed."""
    return [
        {tuple(form[form > 0].tolist()): score for form, score in zip(*word, strict=True) if score > -np.inf}
        for word in zip(*propose(network, meanings, width, 4), strict=True)
    ]


@VARIANTS
def test_the_loss_that_is_trained_is_that_of_the_predictions(hidden):
    rng, forms = np.random.default_rng(0), [(1, 2), (3,), (1, 2, 3) * 12]
    weights = {name: rng.normal(w, 0.05) for name, w in initial_weights(3, 4, hidden, rng).items()}
    components, (prefixes, targets) = rng.normal(size=(3, 3)), prefixes_of(forms)
    predicted = predict(weights, meaning_controls(weights, components), prefixes)
    batch = (Ragged.from_rows(forms).padded(37), prefixes.words, prefixes.ends - prefixes.starts, np.ones(len(targets)))
    wanted = 0.9 * np.eye(4)[targets] + 0.1 / 4
    assert loss(np, weights, components, *batch) == pytest.approx(-(wanted * predicted).sum(axis=1).mean())


@pytest.mark.slow
def test_without_hidden_layers_log_odds_are_linear_in_the_meaning():
    rng = np.random.default_rng(0)
    weights = initial_weights(3, 4, 0, rng)
    a, b = rng.normal(0, 7, (2, 1, 3)).astype(np.float32)
    prefixes, _ = prefixes_of([(1, 2, 3)])
    odds = [np.diff(predict(weights, meaning_controls(weights, z), prefixes)) for z in (a, b, (a + b) / 2)]
    np.testing.assert_allclose((odds[0] + odds[1]) / 2, odds[2], atol=1e-4)


@pytest.mark.slow
@VARIANTS
@pytest.mark.parametrize("width", [81, 200])
def test_wide_beam_matches_enumeration(hidden, width):
    S = np.random.default_rng(0).normal(size=(5, 4))
    network = fit(S, hidden, epochs=3)
    controls = meaning_controls(network, project(S, np.arange(5), network["mean"], network["axes"]))
    for word, found in enumerate(candidates(network, S, width)):
        scores = {}
        for form in (form for length in range(1, 5) for form in product((1, 2, 3), repeat=length)):
            prefixes, targets = prefixes_of([form])
            scores[form] = np.choose(targets, predict(network, controls[[word]], prefixes).T).sum()
        assert list(found.values()) == pytest.approx(sorted(scores.values())[::-1][:width], abs=1e-3)
        assert found == pytest.approx({form: scores[form] for form in found}, abs=1e-3)
        scored = log_probabilities(network, S, np.full(len(found), word), Ragged.from_rows(list(found)))
        assert scored == pytest.approx(list(found.values()), abs=1e-3)


@pytest.mark.slow
@VARIANTS
def test_learns_a_tiny_lexicon_from_its_own_rows_alone(hidden):
    S = np.random.default_rng(0).normal(size=(4, 4))
    S[:, 0], S[1] = 0.1, np.nan
    progress = []
    network = fit(S, hidden, rows=(3, 0, 2), advance=progress.append)
    together = candidates(network, S[[3, 0, 2]], 3)
    assert [next(iter(found)) for found in together] == FORMS
    assert candidates(network, S[[0]], 3)[0] == pytest.approx(together[1], abs=1e-3)
    assert sum(progress) == pytest.approx(1)


@pytest.mark.slow
@VARIANTS
def test_constant_meanings_still_give_candidates(hidden):
    S = np.full((3, 4), 0.1)
    assert set(candidates(fit(S, hidden, epochs=300), S, 3)[0]) == set(FORMS)


@pytest.mark.slow
@pytest.mark.parametrize(("rank", "noise"), [(30, 1), (30, 0), (200, 1)])
def test_keeps_the_components_above_the_noise(rank, noise):
    rng = np.random.default_rng(0)
    S = rng.normal(size=(800, rank)) @ rng.normal(size=(rank, 400)) + rng.normal(0, noise, (800, 400))
    assert principal_axes(S, np.arange(800), rng, in_turn)[1].shape == (400, rank)


@pytest.mark.slow
def test_produces_cues_and_transitions_that_it_never_saw(data):
    results = ldl_exp.run("dataset=latin", "production=[learn,beam]", "split=random", "cues.n=5")
    unseen = results.words.query("unseen_cues > 0")
    assert not unseen["learn_correct"].any()
    assert unseen["beam_correct"].mean() > 0.8


@pytest.mark.slow
def test_a_form_without_r_never_wins_over_one_with():
    results = ldl_exp.run(
        *SMALL, "production=beam", "beam.epochs=1", "beam.hidden=4", "beam.width=200", "beam.candidates=200"
    )
    by_word = results.candidates.assign(no_r=results.candidates["r"].isna()).groupby("row")["no_r"]
    mixed = by_word.any() & ~by_word.all()
    assert mixed.any()
    assert not by_word.first()[mixed].any()
