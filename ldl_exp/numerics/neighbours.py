"""The rows of a binary matrix that correlate best with a dense row."""

import numpy as np

from ldl_exp.numerics.arrays import TIE, Floats, Ints, Ragged, Sparse
from ldl_exp.numerics.kernel import kernel
from ldl_exp.numerics.lanes import LANES, count_above, load, new_tile, store
from ldl_exp.numerics.products import fill_tile, sum_rows
from ldl_exp.numerics.shortlist import make_room
from ldl_exp.numerics.similarity import standardise
from ldl_exp.numerics.workspace import Workspace


@kernel
def _nearest(predicted: Floats, cues: Ints, offsets: Ints, scale: Floats, out: Ints) -> None:
    tile, own, bars = new_tile(predicted.shape[1], np.dtype(np.float64)), np.empty((1, LANES)), np.empty((1, LANES))
    for first in range(0, len(predicted), LANES):
        count = fill_tile(tile, predicted, first)
        scores = np.full((count, out.shape[1]), -np.inf)
        for lane in range(LANES):
            bars[0, lane] = -np.inf if lane < count else np.inf
        for word in range(len(scale)):
            r = sum_rows(tile, cues, offsets[word], offsets[word + 1]) * scale[word]
            if count_above(r, load(bars, 0)) == 0:
                continue
            store(own, 0, r)
            for lane in range(count):
                if own[0, lane] > bars[0, lane]:
                    out[first + lane, make_room(scores[lane], out[first + lane], own[0, lane])] = word
                    bars[0, lane] = scores[lane, -1] + TIE


def inverse_lengths(cues: Sparse) -> Floats:
    """One over the length of each binary row once it is centred; 0 for a constant row."""
    ones = np.diff(cues.indptr)
    lengths = np.sqrt(ones - ones**2 / cues.shape[1])
    return np.divide(1, lengths, out=np.zeros_like(lengths), where=lengths > 0)


def nearest_binary_rows(predicted: Floats, cues: Sparse, count: int, work: Workspace) -> Ints:
    """For each row of Ĉ, the `count` best rows of the binary C, best first; of equals, the earlier."""
    words, scale = Ragged.from_sparse(cues), inverse_lengths(cues)
    out = np.zeros((len(predicted), count), dtype=np.int32)

    def search(a: int, b: int) -> None:
        _nearest(standardise(predicted[a:b]), words.values, words.offsets, scale, out[a:b])

    work.parallel(search, len(predicted), LANES)
    return out
