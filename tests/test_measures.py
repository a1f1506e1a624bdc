"""The worked values are those of JudiLingMeasures' definitions, to six decimals."""

import numpy as np
import pandas as pd
import pytest
from naive import correlation
from scipy import sparse
from scipy.spatial.distance import cdist
from support import SMALL

import ldl_exp
from ldl_exp.model.cues.inventory import Words
from ldl_exp.model.decoders import Candidates
from ldl_exp.model.maps.positions import Support
from ldl_exp.model.measures import NAMES, Wanted, paths
from ldl_exp.model.measures.pools import FormPool, MeaningPool
from ldl_exp.model.query import Proposals
from ldl_exp.numerics.arrays import TIE, Ragged
from ldl_exp.numerics.ranked_sums import ranked_sum
from ldl_exp.numerics.similarity import row_correlations, standardise
from ldl_exp.numerics.workspace import Workspace

WORK = Workspace(1)
POOL = np.array([[1.0, 0, 0, 2], [0, 3, 1, 0], [2, 1, 0, 1]])
SHAT = np.array([[2.0, 1, -1, 2]])
CHAT = np.array([[0.9, 0.6, 0.8, 0.3, -0.1]])
GOLD = Words(Ragged.from_rows([[1, 2, 3]]), Ragged.from_rows([[0, 1, 2]]))
SUPPORT = Support(np.array([[0.8, 0.4, 0.2]]), np.where(np.eye(3, 5), np.arange(3)[:, None], -1))


def agree(measures, **expected):
    assert {name: measures[name][0] for name in expected} == pytest.approx(expected, abs=1e-6, nan_ok=True)


def test_meaning():
    agree(
        MeaningPool(POOL, np.arange(3), Wanted(neighbours=2)).measure(SHAT, POOL[:1], WORK),
        L1Shat=6, L2Shat=3.162278, SemanticDensity=0.802287, ALC=0.423747, EDNN=1.414214, NNC=0.866025,
        TargetCorrelation=0.738549, rank=2, ComprehensionUncertainty=2.921603,
    )  # fmt: skip


def test_constant_vectors_spoil_nothing_else():
    pool = MeaningPool(np.vstack([POOL, np.full(4, 9.0)]), np.arange(4), Wanted(neighbours=2))
    agree(pool.measure(SHAT, POOL[:1], WORK), SemanticDensity=0.802287, ALC=0.423747, rank=2)
    agree(pool.measure(0 * SHAT, POOL[:1], WORK), L1Shat=0, NNC=np.nan, rank=np.nan, EDNN=5**0.5)


def test_form():
    pool = sparse.csr_array([[1.0, 1, 1, 0, 0], [1, 0, 0, 1, 0], [0, 0, 0, 1, 1]])
    agree(paths.target_measures(CHAT, GOLD.paths), SemanticSupportForForm=2.3, Support=0.8)
    assert FormPool(pool).uncertainty(CHAT, WORK) == pytest.approx([2.595968])
    assert row_correlations(CHAT, pool[[0]].toarray()) == pytest.approx([0.898933])
    assert paths.distance_travelled(np.array([[3.0, 4], [3, 0], [0, 4]]), GOLD.paths, WORK) == [14]


def test_paths():
    words = Words(Ragged.from_rows([[1, 2, 3], [1, 2]]), Ragged.from_rows([[0, 1, 2], [0, 3]]))
    found = Candidates(
        Proposals(np.array([0, 0]), pd.Series(["tap", "ta"]), words),
        np.array([0.9, 0.3]),
        np.array([2]),
        np.array([False]),
    )
    agree(
        paths.candidate_measures(CHAT, SUPPORT, GOLD, found),
        SCPP=0.9, PathSum=1.4, TargetPathSum=1.4, PathSumChat=2.3, WithinPathEntropies=1.378783,
        MeanWordSupport=0.466667, MeanWordSupportChat=0.766667, lwlr=15, lwlrChat=5, PathCounts=2,
        PathEntropiesSCP=0.811278, PathEntropiesChat=0.927527, ALDC=0.5,
    )  # fmt: skip


def test_no_candidate():
    nothing = Ragged.from_rows([])
    found = Candidates(
        Proposals(np.zeros(0, int), pd.Series([]), Words(nothing, nothing)), np.zeros(0), np.zeros(1), np.array([False])
    )
    measures = paths.candidate_measures(CHAT, SUPPORT, GOLD, found)
    agree(measures, TargetPathSum=1.4, PathSumChat=0, PathCounts=0, PathEntropiesSCP=0)
    agree(measures, SCPP=np.nan, PathSum=np.nan, ALDC=np.nan, lwlr=np.nan, PathEntropiesChat=np.nan)
    assert measures["no_candidate"][0]


@pytest.mark.slow
def test_a_run_has_all_thirty_with_each_parts_own_pool():
    results, blocked = (ldl_exp.run(*SMALL, "measures=true", f"compute.memory_mb={mb}") for mb in (512, 1))
    words, matrices = results.words, results.model.matrices()
    assert [column for column in words if column in NAMES] == list(NAMES)
    assert len(NAMES) == 30
    pd.testing.assert_frame_equal(words, blocked.words)
    r = np.corrcoef(matrices["C"] @ matrices["F"], matrices["S"])[:144, 144:]
    train = (words["split"] == "train").to_numpy()
    assert words["ALC"].tolist() == pytest.approx(np.where(train, r[:, train].mean(axis=1), r.mean(axis=1)))
    by_word = results.supports.groupby("row")
    assert by_word["support"].sum().tolist() == pytest.approx(words["SemanticSupportForForm"].tolist())
    assert by_word["positional_support"].sum().tolist() == pytest.approx(words["TargetPathSum"].tolist())


@pytest.mark.slow
def test_functional_load_and_the_distance_travelled_in_g():
    results = ldl_exp.run(*SMALL, "measures=true", "split=none")
    c, _, f, g = results.model.matrices().values()
    for place in (0, 77):
        word = results.words.iloc[place]
        cues = results.supports[results.supports["row"] == word["row"]]
        loads = [correlation(f.loc[cue], c.iloc[place] @ f) for cue in cues["cue"]]
        assert cues["functional_load"].tolist() == pytest.approx(loads)
        steps = np.diff(g[cues["cue"]].to_numpy().T, axis=0, prepend=0)
        assert word["DistanceTravelledG"] == pytest.approx(np.linalg.norm(steps, axis=1).sum())


@pytest.mark.parametrize("kind", ["normal", "outlier", "ties", "constant"])
def test_uncertainty_over_a_large_pool_is_that_of_sorting(kind):
    values = np.random.default_rng(0).normal(size=60_000)
    values = {"outlier": np.r_[values, 1e4], "ties": values.round(), "constant": 0 * values}.get(kind, values)
    expected = (np.sort(values) - values.min()) @ np.arange(len(values)) / (np.ptp(values) or np.nan)
    assert ranked_sum(values) == pytest.approx(expected, rel=1e-6, nan_ok=True)


def plain_uncertainty(row, pool):
    pool = pool[pool.any(axis=1)]
    cosines = np.sort(pool @ row / np.linalg.norm(pool, axis=1))
    return (cosines - cosines[0]) @ np.arange(len(pool)) / np.ptp(cosines)


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-25, 0), (1e25, 0), (1, 300)])
@pytest.mark.parametrize(("size", "names"), [(150, NAMES), (150, ("NNC",)), (45_000, NAMES)])
def test_the_pool_of_meanings_is_scanned_as_if_in_full_precision(size, names, scale, offset):
    """Only the first case has no float32. Twins differ by less than that can tell, and some rows are constant."""
    rng = np.random.default_rng(0)
    meanings = rng.normal(size=(size, 12)) + offset
    meanings[1::2] = meanings[::2] + 1e-8 * rng.normal(size=(size // 2, 12))
    meanings[10], meanings[20] = 0, offset + 1
    meanings *= scale
    rows, targets = np.arange(4, size), meanings[30:50]
    predicted, pool = targets + scale * rng.normal(size=targets.shape), meanings[rows]
    found = MeaningPool(meanings, rows, Wanted(names, 5)).measure(predicted, targets, WORK)
    r = standardise(predicted) @ standardise(pool[np.ptp(pool, axis=1) > 0]).T
    top, target_r = -np.sort(-r)[:, :5], row_correlations(predicted, targets)
    assert found["NNC"] == pytest.approx(top[:, 0], abs=2e-10)
    assert found["SemanticDensity"] == pytest.approx(top.mean(axis=1), abs=2e-10)
    assert found["ALC"] == pytest.approx(r.mean(axis=1), abs=1e-10)
    assert found["rank"].tolist() == (1 + (r > target_r[:, None] + TIE).sum(axis=1)).tolist()
    assert found["EDNN"] == pytest.approx(cdist(predicted, pool).min(axis=1), rel=1e-12, abs=0)
    if names == NAMES:
        expected = [plain_uncertainty(row, pool) for row in predicted]
        assert found["ComprehensionUncertainty"] == pytest.approx(expected, rel=1e-6 if size > 150 else 1e-9)


@pytest.mark.slow
def test_production_uncertainty_over_a_large_pool():
    rng = np.random.default_rng(0)
    cues, predicted = (rng.random((40_000, 30)) < 0.2).astype(float), rng.normal(size=(40, 30))
    expected = [plain_uncertainty(row, cues) for row in predicted]
    assert FormPool(sparse.csr_array(cues)).uncertainty(predicted, WORK) == pytest.approx(expected, rel=1e-6)
