"""The fast search against a naive enumeration. Three letters make cycles and ties common."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from naive import Naive, correlation, path_of
from scipy import sparse
from support import DEFAULT, model_of

from ldl_exp.model.cues.inventory import Inventory
from ldl_exp.model.decoders.paths import search as path_search
from ldl_exp.model.maps import positions
from ldl_exp.model.query import Query
from ldl_exp.model.questions.items import Items
from ldl_exp.model.questions.understanding import recognise
from ldl_exp.numerics.arrays import TIE
from ldl_exp.numerics.correlation_search import best_rows
from ldl_exp.numerics.path_sums import MOST_LOCAL
from ldl_exp.numerics.row_products import RowProducts
from ldl_exp.numerics.similarity import standardise
from ldl_exp.numerics.workspace import Workspace

LEARN, BUILD = DEFAULT.production
TRANSITIONS = st.sampled_from(["training", "overlap", "all_forms"])


def mappings_of(forms, meanings, n, train=None):
    return model_of(forms, meanings, n, train, decoders="learn").fitted_.mappings


@st.composite
def lexicons(draw):
    forms = draw(st.lists(st.text("abc", min_size=1, max_size=4), min_size=3, max_size=9))
    meanings = np.random.default_rng(draw(st.integers(0, 99))).normal(size=(len(forms), draw(st.integers(3, 12))))
    n, train = draw(st.integers(1, 4)), list(range(draw(st.integers(2, len(forms)))))
    work = Workspace(draw(st.sampled_from([0.0002, 64])))
    return forms, (mappings_of(forms, meanings, n, train), work), Naive(forms, meanings, n, train)


def decode(model, decoder):
    mappings, work = model
    query = Query(mappings, mappings.meanings, RowProducts(mappings.cue_vectors, work), work)
    graph, targets = decoder.prepare({}, mappings), Items.of_words(mappings, np.arange(len(query))).as_proposals()
    found = decoder.decode(graph, query, DEFAULT.scorer)
    return found, found.forms.spelled.to_numpy(), decoder.obstacles(graph, query, targets, found)


def check(forms, model, decoder, enumerate_paths):
    found, spelled, obstacles = decode(model, decoder)
    for word, meaning in enumerate(model[0].meanings):
        expected, own = enumerate_paths(meaning), found.meaning == word
        assert found.considered[word] == len(expected)
        best = sorted(expected.values(), reverse=True)[: decoder.candidates]
        assert found.r[own] == pytest.approx(best, abs=1e-7)
        assert [expected[form] for form in spelled[own]] == pytest.approx(best, abs=1e-7)
        assert len(set(spelled[own])) == own.sum()
        assert (obstacles.reason[word] == "") == (forms[word] in expected)


@pytest.mark.slow
@given(
    lexicons(), TRANSITIONS, st.sampled_from([-0.05, 0.0, 0.01, 0.2]), st.integers(0, 2), st.sampled_from([0.1, 0.3])
)
def test_learn_finds_the_best_of_all_paths(lexicon, transitions, threshold, tolerated, gap):
    forms, model, naive = lexicon
    tolerance = threshold - gap
    learn = replace(LEARN, transitions=transitions, threshold=threshold, tolerance=tolerance, max_tolerated=tolerated)

    def enumerate_paths(meaning):
        supports = naive.supports(meaning)

        def cost(t, cue):
            return 0 if supports[t][cue] > threshold else 1 if supports[t][cue] > tolerance else np.inf

        return naive.candidates(meaning, transitions, cost, tolerated)

    check(forms, model, learn, enumerate_paths)


@pytest.mark.slow
@given(lexicons(), TRANSITIONS, st.integers(1, 12))
def test_build_finds_the_best_of_all_paths(lexicon, transitions, neighbors):
    forms, model, naive = lexicon

    def enumerate_paths(meaning):
        cues = naive.neighbour_cues(meaning, neighbors)
        return naive.candidates(meaning, transitions, lambda t, cue: 0 if cue in cues else np.inf, 0)

    check(forms, model, replace(BUILD, transitions=transitions, neighbors=neighbors), enumerate_paths)


@pytest.mark.slow
@given(lexicons())
def test_past_its_budget_a_word_is_marked_and_keeps_its_best_paths(lexicon):
    """These lattices are narrower than the fallback, which must therefore lose nothing."""
    _, model, _ = lexicon
    learn = replace(LEARN, max_tolerated=1)
    exact, cut = decode(model, learn)[0], decode(model, replace(learn, budget=2))[0]
    assert not exact.inexact.any()
    assert (cut.inexact == (exact.considered > 2)).all()
    assert cut.r == pytest.approx(exact.r)


@pytest.mark.slow
@given(lexicons(), TRANSITIONS, st.sampled_from([-0.05, 0.01, 0.2]), st.integers(0, 1), st.sampled_from([3, 10**6]))
def test_a_trial_learns_what_the_whole_search_would_tell(lexicon, transitions, threshold, tolerated, budget):
    _, (mappings, work), _ = lexicon
    query = Query(mappings, mappings.meanings, RowProducts(mappings.cue_vectors, work), work)
    targets = Items.of_words(mappings, np.arange(len(query))).as_proposals()
    for decoder in (replace(LEARN, threshold=threshold, max_tolerated=tolerated), replace(BUILD, neighbors=3)):
        decoder = replace(decoder, transitions=transitions, budget=budget)
        found = decoder.decode(graph := decoder.prepare({}, mappings), query, DEFAULT.scorer)
        wins, considered = decoder.successes(graph, query, DEFAULT.scorer, targets)
        assert wins.tolist() == (found.target_rank(targets) == 1).tolist()
        assert considered.tolist() == found.considered.tolist()


@pytest.mark.parametrize(
    ("forms", "expected"),
    [([["ba", "n"], ["na", "a"]], True), ([["ny", "a"], ["nya"]], False), ([["a", "bc"], ["ab", "c"]], False)],
)
def test_paths_that_could_be_spelled_alike_are_noticed(forms, expected):
    assert Inventory.of(forms, 2).spells_once == expected


@pytest.mark.slow
@pytest.mark.parametrize(("sparse_cost", "way"), [(0.001, "way back"), (1000, "whole")])
def test_each_way_to_the_supports_gives_the_plain_ones(sparse_cost, way, monkeypatch):
    monkeypatch.setattr(positions, "_SPARSE_COST", sparse_cost)
    rng = np.random.default_rng(0)
    forms = ["".join(rng.choice(list("abc"), rng.integers(2, 7))) for _ in range(80)]
    meanings = rng.normal(size=(80, 10))
    mappings, naive = mappings_of(forms, meanings, 2), Naive(forms, meanings, 2, list(range(80)))
    assert (mappings.positions.way_back is None, mappings.positions.whole is None) == (way == "whole", way != "whole")
    query = Query(mappings, meanings, None, Workspace(64))
    assert query.predicted_cues == pytest.approx(meanings @ mappings.production.matrix, abs=1e-11)
    expected = [
        naive.supports(meaning)[t][cue]
        for form, meaning in zip(forms, meanings, strict=True)
        for t, cue in enumerate(path_of(form, 2))
    ]
    assert query.support.along(mappings.words.paths, np.arange(80)) == pytest.approx(expected, abs=1e-9)


def test_an_astronomical_search_ends():
    rng = np.random.default_rng(0)
    forms = ["".join(rng.choice(list("abcd"), 40)) for _ in range(30)]
    found = decode((mappings_of(forms, rng.normal(size=(30, 20)), 2), Workspace(64)), BUILD)[0]
    assert found.considered.min() > 1e20
    assert found.inexact.all()
    assert len(found.meaning) == 30 * BUILD.candidates


def long_words():
    """Paths of many cues that part and meet again, with more cues in play than get a table of their own."""
    rng = np.random.default_rng(0)
    letters = [chr(0x4E00 + number) for number in range(60)]
    columns = [letters[:20], letters[20:40], ["-"], letters[40:46], letters[46:52]]
    forms = list(dict.fromkeys("".join(rng.choice(own) for own in columns) for _ in range(400)))
    meanings = rng.normal(size=(len(forms), 4)) @ rng.normal(size=(4, 60)) + 0.3 * rng.normal(size=(len(forms), 60))
    return forms, meanings


@pytest.mark.slow
@pytest.mark.parametrize("memory", [0.01, 64])
@pytest.mark.parametrize("n", [2, 3])
def test_wide_lattices_keep_their_best_paths(n, memory):
    forms, meanings = long_words()
    mappings, work = mappings_of(forms, meanings, n), Workspace(memory)
    query = Query(mappings, meanings[:40], RowProducts(mappings.cue_vectors, work), work)
    build = replace(BUILD, neighbors=len(forms))
    found = build.decode(graph := build.prepare({}, mappings), query, DEFAULT.scorer)
    paths, ended = [[len(graph.is_end)]], []
    while paths:
        paths = [[*p, cue] for p in paths for cue in graph.successors[graph.offsets[p[-1]] : graph.offsets[p[-1] + 1]]]
        ended += [path[1:] for path in paths if graph.is_end[path[-1]]]
    r = standardise(meanings[:40]) @ standardise(mappings.cue_vectors[np.array(ended)].sum(axis=1)).T
    assert (len(mappings.space) > MOST_LOCAL) == (n == 3)
    assert found.considered.tolist() == [len(ended)] * 40
    assert found.r.reshape(40, -1) == pytest.approx(-np.sort(-r)[:, : build.candidates], abs=1e-9)


@pytest.mark.slow
def test_a_result_does_not_depend_on_earlier_searches():
    forms, meanings = long_words()
    mappings, work = mappings_of(forms, meanings, 3), Workspace(64)
    products, graph = RowProducts(mappings.cue_vectors, work), BUILD.prepare({}, mappings)

    def search(words, products):
        return BUILD.decode(graph, Query(mappings, meanings[:words], products, work), DEFAULT.scorer).r.tolist()

    fresh = [search(words, RowProducts(mappings.cue_vectors, work)) for words in (3, 300, 3)]
    assert [search(words, products) for words in (3, 300, 3)] == fresh


def test_near_ties_are_settled_beyond_float32():
    rng = np.random.default_rng(0)
    meanings = rng.normal(size=500) + 1e-6 * rng.normal(size=(300, 500))
    predicted = rng.normal(size=(40, 500))
    r = np.corrcoef(predicted, meanings)[:40, 40:]
    found = best_rows(sparse.eye_array(40, format="csr"), predicted, meanings, np.arange(40), Workspace(0.1))
    assert r[range(40), found.rows[:, 0]] == pytest.approx(r.max(axis=1), abs=TIE, rel=0)
    assert found.target_rank.tolist() == (1 + (r > r.diagonal()[:, None] + TIE).sum(axis=1)).tolist()


@pytest.mark.slow
@given(lexicons())
def test_recognition_is_the_best_correlation(lexicon):
    forms, (model, work), naive = lexicon
    for rows in (np.arange(len(forms)), np.array([1])):
        found = recognise(model, model.encoded.cues[rows], work, rows, top=2)
        for i, word in enumerate(rows):
            r = np.array([correlation(naive.C[word] @ naive.F, meaning) for meaning in model.meanings])
            if np.isnan(r).all():
                assert found.rows[i, 0] == -1
                continue
            assert found.rows[i].tolist() == np.argsort(-r)[:2].tolist()
            assert found.r[i, 0] == pytest.approx(r.max())
            assert found.target_r[i] == pytest.approx(r[word])
            assert found.target_rank[i] == 1 + (r > r[word]).sum()


@pytest.mark.slow
@pytest.mark.parametrize("width", [2, 5])
def test_past_its_budget_the_search_goes_on_with_the_best_unfinished_paths(width, monkeypatch):
    monkeypatch.setattr(path_search, "FALLBACK_WIDTH", width)
    rng = np.random.default_rng(width)
    forms = ["".join(rng.choice(list("abc"), 5)) for _ in range(12)]
    meanings = rng.normal(size=(12, 30))
    naive = Naive(forms, meanings, 2, range(12))
    found = decode(
        (mappings_of(forms, meanings, 2), Workspace(64)), replace(BUILD, neighbors=12, budget=1, candidates=2)
    )[0]
    pruned = False
    for word, meaning in enumerate(meanings):

        def r(path, meaning=meaning):
            return correlation(sum(naive.F[naive.cues.index(cue)] for cue in path), meaning)

        complete = {tuple(path_of(form, 2)) for form in naive.candidates(meaning, "training", lambda t, cue: 0, 0)}
        kept, ended = {()}, []
        for length in range(1, naive.longest + 1):
            grown = {path[:length] for path in complete if path[: length - 1] in kept and len(path) >= length}
            ended += grown & complete
            kept = set(sorted(grown - complete, key=lambda path: (-round(r(path), 9), order(naive, path)))[:width])
        expected = sorted(map(r, ended), reverse=True)[:2]
        assert found.r[found.meaning == word] == pytest.approx(expected)
        pruned |= expected[0] < max(map(r, complete)) - 1e-6
    assert pruned


def order(naive, path):
    return [naive.cues.index(cue) for cue in path]
