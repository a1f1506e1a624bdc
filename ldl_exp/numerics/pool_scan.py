"""Each of some rows against a whole pool: correlations, distances and cosines, from one matrix product.

That product is in float32 where it can be, and whatever comes close enough to matter is settled in float64. A row is
taken apart into its *offset*, which is its mean times √d, and its centred rest, whose length is its *spread*.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ldl_exp.numerics.arrays import TIE, Floats, Ints
from ldl_exp.numerics.kernel import kernel, reduction
from ldl_exp.numerics.lanes import LANES, count_above, load, store
from ldl_exp.numerics.products import dot
from ldl_exp.numerics.ranked_sums import SORTED_UP_TO, ranked_sum
from ldl_exp.numerics.shortlist import make_room
from ldl_exp.numerics.similarity import standardise_into
from ldl_exp.numerics.workspace import Workspace

_SLACK = 1e-5  # what float32 may be off by: some 50 times its typical error
_LARGEST_COPY = 2**26  # values of a pool that is kept in float32 as well


class _Members(NamedTuple):
    """Member j is `vectors[rows[j]]`. The first `varying` are not constant, and have 1 / spread as their scale.

    `spreads` and `offsets` are in multiples of `unit` and cut into lanes. The offsets are counted from their `middle`.
    """

    vectors: Floats
    rows: Ints
    scales: Floats
    varying: int
    unit: float
    middle: float
    spreads: Floats
    offsets: Floats


@reduction
def _squared_distance(a: Floats, b: Floats) -> float:
    total = 0.0
    for i in range(len(a)):
        total += (a[i] - b[i]) ** 2
    return total


@kernel
def _scan(
    members: _Members,
    r: Floats,
    row: Floats,
    standard: Floats,
    spread: float,
    offset: float,
    target_r: float,
    top: Floats,
) -> tuple[int, float]:
    """One row's `r` with the members, cut into lanes. Fills `top`, and returns the target's rank and least distance."""
    vectors, rows, scales, varying, unit, middle, spreads, offsets = members
    spread, offset, rank, least = spread / unit, (offset - middle) / unit, 1, np.inf
    closeness, unused = np.empty((1, LANES), r.dtype), np.zeros(len(top), np.int32)
    for block in range(len(r)):
        own, their_spreads, gaps = load(r, block), load(spreads, block), load(offsets, block) - offset
        # A member's squared distance is no less than the row's own share less its closeness.
        close = own * their_spreads * (2 * spread) - (their_spreads * their_spreads + gaps * gaps) * (1 - 2 * _SLACK)
        bar = (1 - 2 * _SLACK) * spread**2 - _SLACK * offset**2 - least
        above = count_above(own, target_r + _SLACK)
        in_doubt = count_above(own, target_r - _SLACK) - above + count_above(own, top[-1] - _SLACK)
        if in_doubt + count_above(close, bar) == 0 and (block + 1) * LANES <= varying:
            rank += above
            continue
        store(closeness, 0, close)
        for lane in range(min(LANES, len(rows) - block * LANES)):
            member, value = block * LANES + lane, np.float64(r[block, lane])
            if closeness[0, lane] >= bar:
                least = min(least, _squared_distance(row, vectors[rows[member]]) / unit**2)
            if member < varying:
                if value > top[-1] - _SLACK or abs(value - target_r) <= 2 * _SLACK:
                    value = dot(standard, vectors[rows[member]]) * scales[member]
                    if value > top[-1]:
                        make_room(top, unused, value)
                rank += int(value > target_r + TIE)
    return rank, np.sqrt(least) * unit


@kernel
def _cosines(r: Floats, spread_shares: Floats, offset_shares: Floats, spread: float, offset: float) -> Floats:
    """But for a constant, which rescaling takes out again."""
    cosines, length = np.empty_like(spread_shares), np.hypot(spread, offset)
    spread_share, offset_share = r.dtype.type(spread / length), r.dtype.type(offset / length)
    for j in range(len(cosines)):
        cosines[j] = r[j] * spread_shares[j] * spread_share + offset_shares[j] * offset_share
    return cosines


def _parts(rows: Floats, standard: Floats) -> tuple[Floats, Floats]:
    """Their spreads and offsets. `standard` gets them standardised."""
    standardise_into(np.ascontiguousarray(rows), standard, scales := np.empty(len(rows)), True)
    return np.divide(1, scales, out=scales, where=scales > 0), rows.mean(axis=1) * rows.shape[1] ** 0.5


@dataclass(frozen=True)
class Scanned:
    """Per row. `top` has its highest correlations, and `ranked_cosines` the `ranked_sum` of its cosines."""

    top: Floats
    mean_r: Floats
    target_rank: Floats
    least_distance: Floats
    ranked_cosines: Floats


class Pool:
    """These `rows` of `vectors`. A constant one has no correlation, and one of zeros no cosine."""

    def __init__(self, vectors: Floats, rows: Ints, with_cosines: bool) -> None:
        width, padded = vectors.shape[1], len(rows) + -len(rows) % LANES
        is_single = padded * width <= _LARGEST_COPY and (len(rows) > SORTED_UP_TO or not with_cosines)
        single = np.zeros((padded, width), np.float32) if is_single else None
        (spreads, offsets), total = np.empty((2, len(rows))), np.zeros(width)
        for own in np.array_split(np.arange(len(rows)), 1 + len(rows) * width // 2**18):
            spreads[own], offsets[own] = _parts(vectors[rows[own]], standard := np.empty((len(own), width)))
            total += standard.sum(axis=0)
            if single is not None:
                single[own] = standard
        order = np.lexsort((offsets == 0, spreads == 0)) if not spreads.all() else np.arange(len(rows))
        if single is not None and not spreads.all():
            single[: len(rows)] = single[order]
        spreads, offsets = spreads[order], offsets[order]
        varying, lengths = int(np.count_nonzero(spreads)), np.hypot(spreads, offsets)
        unit, middle, count = float(spreads.max()) or 1.0, float(offsets.mean()), np.count_nonzero(lengths)
        in_lanes = np.zeros((2, padded), np.float32 if is_single else float)
        in_lanes[:, : len(rows)] = spreads / unit, (offsets - middle) / unit
        scales = np.divide(1, spreads, out=np.zeros(len(rows)), where=spreads > 0)
        self._members = _Members(vectors, rows[order], scales, varying, unit, middle, *in_lanes.reshape(2, -1, LANES))
        self._single, self._mean = single, total / (varying or np.nan)
        shares = np.array([spreads[:count], offsets[:count]]) / lengths[:count]
        shares[1] -= shares[1].sum() / max(1, count)
        self._shares = tuple(shares.astype(in_lanes.dtype)) if with_cosines else None

    def _correlate(self, standard: Floats, out: Floats) -> None:
        if self._single is not None:
            np.matmul(standard.astype(np.float32), self._single.T, out=out)
        else:
            vectors, rows, scales, *_ = self._members
            np.multiply((standard @ vectors.T).take(rows, axis=1), scales, out=out[:, : len(rows)])

    def scan(self, rows: Floats, target_r: Floats, count: int, work: Workspace) -> Scanned:
        """Each row's `count` highest correlations are kept, and `target_r` is ranked among all."""
        members, rows, standard = self._members, np.ascontiguousarray(rows), np.empty(rows.shape)
        spreads, offsets = _parts(rows, standard)
        top = np.repeat(np.where(spreads > 0, -np.inf, np.inf)[:, None], count, axis=1)
        ranks, distances, cosines = np.full((3, len(rows)), np.nan)
        blocks = work.blocks(
            len(rows), len(members.rows) // 2 if self._single is not None else 2 * len(members.vectors)
        )
        most = max((block.stop - block.start for block in blocks), default=0)
        r = np.zeros((most, members.spreads.size), members.spreads.dtype)

        def compare(block: slice) -> None:
            def part(start: int, stop: int) -> None:
                for i, own in enumerate(r[start:stop], block.start + start):
                    about = (rows[i], standard[i], spreads[i], offsets[i], target_r[i], top[i])
                    ranks[i], distances[i] = _scan(members, own.reshape(-1, LANES), *about)
                    if self._shares:
                        cosines[i] = ranked_sum(_cosines(own, self._shares[0], self._shares[1], spreads[i], offsets[i]))

            self._correlate(standard[block], r[: block.stop - block.start])
            work.parallel(part, block.stop - block.start, 4)

        for block in blocks:
            compare(block)
        mean_r = np.where(spreads > 0, standard @ self._mean, np.nan)
        return Scanned(np.where(np.isinf(top), np.nan, top), mean_r, ranks, distances, cosines)
