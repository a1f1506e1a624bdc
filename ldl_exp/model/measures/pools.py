"""Measures that compare a predicted meaning or form with a whole pool of words."""

from functools import cached_property

import numpy as np

from ldl_exp.model.measures import OF_MEANING_POOL, Wanted
from ldl_exp.numerics.arrays import Arrays, Floats, Ints, Sparse, squared_lengths
from ldl_exp.numerics.lanes import LANES
from ldl_exp.numerics.pool_scan import Pool
from ldl_exp.numerics.products import dense_sparse_t
from ldl_exp.numerics.ranked_sums import SORTED_UP_TO, ranked_sum
from ldl_exp.numerics.similarity import row_correlations, standardise
from ldl_exp.numerics.workspace import Workspace


class MeaningPool:
    """The `rows` of S that a predicted meaning is compared with."""

    def __init__(self, meanings: Floats, rows: Ints, wanted: Wanted) -> None:
        self._wanted, with_cosines = wanted, wanted.any_of("ComprehensionUncertainty")
        self._pool = Pool(meanings, rows, with_cosines) if wanted.any_of(*OF_MEANING_POOL) else None

    def measure(self, predicted: Floats, targets: Floats, work: Workspace) -> Arrays:
        """Measures of Ŝ (words x dimensions): at least the wanted. Correlations are NaN for a constant ŝ."""
        target_r = row_correlations(predicted, targets)
        measures = {
            "L1Shat": np.abs(predicted).sum(axis=1),
            "L2Shat": np.sqrt(squared_lengths(predicted)),
            "TargetCorrelation": target_r,
        }
        if self._pool is None:
            return measures
        found = self._pool.scan(predicted, target_r, self._wanted.neighbours, work)
        return measures | {
            "SemanticDensity": found.top.mean(axis=1),
            "ALC": found.mean_r,
            "EDNN": found.least_distance,
            "NNC": found.top[:, 0],
            "rank": np.where(np.isnan(target_r), np.nan, found.target_rank),
            "ComprehensionUncertainty": found.ranked_cosines,
        }


class FormPool:
    """The rows of C that a predicted form is compared with. One without a known cue has no cosine."""

    def __init__(self, cues: Sparse) -> None:
        self._cues = cues

    @cached_property
    def _units(self) -> Sparse:
        """The shortest first, since loops of one length run quicker."""
        counts = np.diff(self._cues.indptr)
        rows = self._cues[np.argsort(counts, kind="stable")[np.count_nonzero(counts == 0) :]]
        precision = np.float32 if rows.shape[0] > SORTED_UP_TO else np.float64
        return Sparse(rows.multiply(squared_lengths(rows)[:, None] ** -0.5), dtype=precision)

    def uncertainty(self, predicted: Floats, work: Workspace) -> Floats:
        """Of Ĉ (words x cues)."""
        units, alone = self._units, Workspace(work.memory / 2**20 / work.threads, threads=1)
        uncertainties, scaled = np.empty(len(predicted)), standardise(predicted, centred=False).astype(units.dtype)

        def part(start: int, stop: int) -> None:
            for first in range(start, stop, LANES):
                rows = slice(first, min(first + LANES, stop))
                uncertainties[rows] = list(map(ranked_sum, dense_sparse_t(scaled[rows], units, alone)))

        work.parallel(part, len(predicted), LANES)
        return uncertainties
