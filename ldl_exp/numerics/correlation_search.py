"""Which rows of S correlate best with each row of C F. No matrix of all pairs is formed.

All pairs are compared in float32. Whatever comes close enough to matter is settled in float64.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ldl_exp.numerics.arrays import TIE, Floats, Ints, Ragged, Sparse, is_binary
from ldl_exp.numerics.kernel import allocation_free, kernel
from ldl_exp.numerics.lanes import LANES, count_above, load, new_tile, store
from ldl_exp.numerics.products import dot, dot_rows, sparse_dense, sum_rows
from ldl_exp.numerics.shortlist import make_room
from ldl_exp.numerics.similarity import standardise, standardised_single
from ldl_exp.numerics.workspace import Advance, Workspace

# What float32 may be off by, relative to the lengths of a word's rows of F: some 50 times its typical error.
_SLACK = 1e-5


@dataclass(frozen=True)
class BestRows:
    """Per row of C. One whose prediction is constant has rows -1, rank 0 and NaN."""

    rows: Ints  # words x top: the best rows of S, best first
    r: Floats  # words x top
    target_r: Floats
    target_rank: Ints


class _Search(NamedTuple):
    """Word w's predicted meaning is the sum of the rows `cues[offsets[w]:offsets[w + 1]]` of `vectors`."""

    cues: Ints
    offsets: Ints
    vectors: Floats
    means: Floats
    lengths: Floats
    slack: Floats
    target_r: Floats
    best: Floats
    best_row: Ints
    rank: Ints
    unit: float  # of the products in float32
    bars: Floats  # in that unit: the product below which a rival does not matter to the word


@kernel
def _predict(search: _Search, first: int, targets: Floats) -> None:
    """The length of each predicted meaning, and its correlation with its standardised target."""
    cues, offsets, vectors, means, lengths, _, target_r, _, _, _, _, _ = search
    meaning = np.empty(vectors.shape[1])
    for word in range(first, first + len(targets)):
        meaning[:] = 0.0
        for at in range(offsets[word], offsets[word + 1]):
            row, mean = vectors[cues[at]], means[cues[at]]
            for j in range(len(meaning)):
                meaning[j] += row[j] - mean
        lengths[word] = np.sqrt(dot(meaning, meaning))
        target_r[word] = dot(meaning, targets[word - first]) / lengths[word]


@allocation_free
def _exact_correlation(search: _Search, word: int, meanings: Floats, row: int, scale: float) -> float:
    total = 0.0
    for at in range(search.offsets[word], search.offsets[word + 1]):
        cue = search.cues[at]
        total += dot_rows(search.vectors, cue, search.means[cue], meanings, row, 0.0)
    return total * scale / search.lengths[word]


@allocation_free
def _to_enter(search: _Search, word: int) -> float:
    """What a rival's correlation has to exceed. A sole winner is at least as good as the target."""
    return max(search.best[word, -1], search.target_r[word] - 2 * TIE if search.best.shape[1] == 1 else -2.0)


@allocation_free
def _settle(search: _Search, word: int, sums: Floats, meanings: Floats, row: int, scales: Floats) -> None:
    """Let the meanings from `row` on compete for a word. `sums` are its products with them, in float32."""
    target, close, best, best_row = search.target_r[word], search.slack[word], search.best[word], search.best_row[word]
    factor = search.unit / search.lengths[word]
    for lane in range(len(scales)):
        r = sums[lane] * factor
        may_enter = r > _to_enter(search, word) - close
        if may_enter or abs(r - target) < close:
            r = _exact_correlation(search, word, meanings, row + lane, scales[lane])
        search.rank[word] += r > target + TIE
        if may_enter and r > best[-1] + TIE:
            best_row[make_room(best, best_row, r)] = row + lane
    search.bars[word] = (min(_to_enter(search, word), target) - close) / factor


@kernel
def _compare_with_block(
    search: _Search, words: Ints, products: Floats, meanings: Floats, row: int, scales: Floats
) -> None:
    """`products` has F Sᵀ for the meanings from `row` on. Its rows are cut into lanes."""
    tile, sums = new_tile(len(search.vectors), np.dtype(np.float32)), np.empty((1, LANES), np.float32)
    cues, offsets, bars, tiles = search.cues, search.offsets, search.bars, len(products) // len(tile)
    for number in range(tiles):
        for cue in range(len(tile)):
            store(tile, cue, load(products, cue * tiles + number))
        first = number * LANES
        for word in words:
            own = sum_rows(tile, cues, offsets[word], offsets[word + 1])
            if count_above(own, bars[word]):
                store(sums, 0, own)
                _settle(search, word, sums[0], meanings, row + first, scales[first : first + LANES])


def best_rows(
    cues: Sparse | None,
    vectors: Floats,
    meanings: Floats,
    targets: Ints,
    work: Workspace,
    top: int = 1,
    advance: Advance = lambda share: None,
    centred: bool = True,
) -> BestRows:
    """Compare words (q x K) with all `meanings` (N x d), of which `targets` (q) are their own.

    `vectors` is F, or without `cues` Ŝ itself. Ŝ Sᵀ = C (F Sᵀ) is a small dense product and a sparse sum.
    Unless the rows are to be `centred`, r is the cosine.
    """
    count, dimensions = len(vectors) if cues is None else cues.shape[0], meanings.shape[1]
    # The kernels add up whole rows of F. If C has other values than 1, or Ŝ is smaller than F, they get Ŝ's instead.
    if cues is not None and (count < len(vectors) or not is_binary(cues)):
        cues, vectors = None, sparse_dense(cues, vectors, work)
    words = Ragged.from_lengths(range(count), [1] * count) if cues is None else Ragged.from_sparse(cues)
    single_precision, scales = standardised_single(vectors, centred, work)
    sizes = np.divide(1, scales, out=np.zeros(len(scales)), where=scales > 0)
    unit = float(sizes.max()) or 1.0
    single_precision *= (sizes / unit).astype(np.float32)[:, None]
    means = vectors.mean(axis=1) if centred else np.zeros(len(vectors))
    lengths, slack, target_r = np.zeros((3, count))
    best, row, rank = np.full((count, top), -2.0), np.full((count, top), -1), np.ones(count, dtype=np.int64)
    found_so_far = (best, row, rank, unit, np.full(count, -np.inf, np.float32))
    search = _Search(words.values, words.offsets, vectors, means, lengths, slack, target_r, *found_so_far)

    def predict(start: int, stop: int) -> None:
        for first in range(start, stop, LANES):
            _predict(search, first, standardise(meanings[targets[first : first + LANES]], centred))

    work.parallel(predict, count, LANES)
    meaningful = lengths > 1e-12 * unit
    active = np.flatnonzero(meaningful)
    active = active[np.argsort(words.lengths[active], kind="stable")]  # loops of one length run quicker
    slack[active] = _SLACK * words.sums(sizes[words.values])[active] / lengths[active]

    def compare(block: slice) -> None:
        rivals = meanings[block]
        standard, scales = standardised_single(rivals, centred, work, LANES)
        products, share = (single_precision @ standard.T).reshape(-1, LANES), -(-count // work.threads)
        work.parallel(
            lambda a, b: _compare_with_block(search, active[a:b], products, meanings, block.start, scales),
            len(active),
            share,
        )
        advance(len(rivals) / len(meanings))

    for block in work.blocks(len(meanings), dimensions + len(vectors)) if len(active) else []:
        compare(block)
    found = np.where(row >= 0, best, np.nan)
    return BestRows(row, found, np.where(meaningful, target_r, np.nan), np.where(meaningful, rank, 0))
