"""The correlation of Σ F[cue], along a path of cues, with a target s, without ever building that sum.

With F's rows centred and s standardised, it is Σ F[cue]·s over the root of Σ F[a]·F[b] for all pairs of the path's
cues. Both sums grow cue by cue.
"""

from typing import NamedTuple

import numpy as np

from ldl_exp.numerics.arrays import Bools, Floats, Ints, Ragged, evenly_spaced
from ldl_exp.numerics.kernel import allocation_free, kernel
from ldl_exp.numerics.lanes import LANES, new_tile
from ldl_exp.numerics.products import dot, dot_rows
from ldl_exp.numerics.row_products import CueProducts, RowProducts, cue_product, known_product
from ldl_exp.numerics.workspace import Workspace

MOST_LOCAL = 512  # cues of a word whose products still get a table of their own
AXES = LANES - 1


class Targets(NamedTuple):
    """Standardised meanings, and what is known beforehand of them and F. All but `meanings` may have no rows.

    `dots` is the meanings times Fᵀ. The shadows are the meanings' and the cues' places along some orthonormal axes.
    """

    meanings: Floats
    dots: Floats
    shadows: Floats
    cue_shadows: Floats

    def part(self, start: int, stop: int) -> Targets:
        return Targets(self.meanings[start:stop], self.dots[start:stop], self.shadows[start:stop], self.cue_shadows)


def shadows_of(meanings: Floats, vectors: Floats) -> tuple[Floats, Floats]:
    """Of standardised meanings and of F's rows, along up to AXES directions in which those meanings vary most."""
    sample = evenly_spaced(meanings, 256)
    variances, mixtures = np.linalg.eigh(sample @ sample.T)
    leading = np.flatnonzero(variances > 1e-3)[-AXES:]
    axes = np.zeros((meanings.shape[1], AXES))
    axes[:, : len(leading)] = sample.T @ (mixtures[:, leading] / np.sqrt(variances[leading]))
    return meanings @ axes, vectors @ axes


class WordSums(NamedTuple):
    """What one word's paths need, small enough to stay in cache. Its cues have local numbers, from 0.

    Local cue i is `cues[i]`, and has the product `dots[i]` with the target. If they are few and their paths many,
    `table` remembers their products in `side[0]` rows. If they are many, the word `is_screened[0]`: each has a row of
    `shadows`, whose last axis is what the others leave of the target. A sum is at least as long as its shadow, which
    caps its correlation.
    """

    shared: CueProducts
    cues: Ints
    dots: Floats
    table: Floats
    side: Ints
    is_screened: Bools
    shadows: Floats


def make_word_sums(shared: CueProducts) -> WordSums:
    count = len(shared.vectors)
    table, shadows = np.empty(min(count, MOST_LOCAL) ** 2), new_tile(count, np.dtype(np.float32))
    side, is_screened = np.zeros(1, np.int64), np.zeros(1, bool)
    return WordSums(shared, np.empty(count, np.int32), np.empty(count), table, side, is_screened, shadows)


@kernel
def start_word(sums: WordSums, count: int, paths: float, targets: Targets, word: int) -> None:
    """Once the first `count` of its `cues` are filled in."""
    vectors, means = sums.shared.vectors, sums.shared.means
    sums.side[0] = count if count <= MOST_LOCAL and paths > count**2 / 4 else 0
    sums.is_screened[0] = count > MOST_LOCAL and len(targets.shadows) > 0
    for place in range(sums.side[0] ** 2):
        sums.table[place] = 0.0
    for local in range(count):
        cue = sums.cues[local]
        if len(targets.dots):
            sums.dots[local] = targets.dots[word, cue]
        else:
            sums.dots[local] = dot_rows(vectors, cue, means[cue], targets.meanings, word, 0.0)
    if sums.is_screened[0]:
        own = targets.shadows[word]
        left = 1 - dot(own, own)
        for local in range(count):
            shadow = targets.cue_shadows[sums.cues[local]]
            for axis in range(AXES):
                sums.shadows[local, axis] = shadow[axis]
            sums.shadows[local, AXES] = (sums.dots[local] - dot(shadow, own)) / np.sqrt(left) if left > 1e-4 else 0.0


@allocation_free
def pair_product(sums: WordSums, first: int, second: int) -> float:
    """Of two local cues."""
    side = sums.side[0]
    if side == 0:
        return cue_product(sums.shared, sums.cues[first], sums.cues[second])
    value = sums.table[np.uint64(first * side + second)]
    if value == 0.0:
        value = cue_product(sums.shared, sums.cues[first], sums.cues[second])
        sums.table[first * side + second] = sums.table[second * side + first] = value
    return value


@allocation_free
def added_squared_length(sums: WordSums, paths: Ints, row: int, length: int) -> float:
    """What the last of the first `length` local cues of `paths[row]` adds to the squared length of their meaning."""
    last, total = paths[row, length - 1], 0.0
    if sums.side[0] == 0 and sums.shared.is_whole:  # most of a search is spent here, and this loop has no branch
        cue = sums.cues[np.uint32(last)]
        for position in range(length - 1):
            total += known_product(sums.shared, cue, sums.cues[np.uint32(paths[row, np.uint32(position)])])
        return 2 * total + known_product(sums.shared, cue, cue)
    for position in range(length - 1):
        total += pair_product(sums, last, paths[row, position])
    return 2 * total + pair_product(sums, last, last)


@kernel
def _correlate(
    vectors: Floats, means: Floats, cues: Ints, offsets: Ints, words: Ints, targets: Floats, out: Floats
) -> None:
    total = np.empty(vectors.shape[1])
    for i in range(len(words)):
        total[:] = 0.0
        for cue in cues[offsets[i] : offsets[i + 1]]:
            if cue >= 0:
                row, mean = vectors[cue], means[cue]
                for j in range(len(total)):
                    total[j] += row[j] - mean
        squared = dot(total, total)
        out[i] = dot(total, targets[words[i]]) / np.sqrt(squared) if squared > 0 else np.nan


def correlate(cue_products: RowProducts, paths: Ragged, targets: Floats, words: Ints, work: Workspace) -> Floats:
    """The correlation of path i with `targets[words[i]]`. Negative cues add nothing; with no other, NaN.

    These are few paths for each word, so their sums are built after all.
    """
    words, out = words.astype(np.int64), np.empty(len(paths))

    def part(a: int, b: int) -> None:
        _correlate(
            cue_products.vectors,
            cue_products.means,
            paths.values,
            paths.offsets[a : b + 1],
            words[a:b],
            targets,
            out[a:b],
        )

    work.parallel(part, len(paths), 256)
    return out
