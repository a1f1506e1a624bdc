"""Scoring every path of a lattice, from both ends.

Where many beginnings meet in a node that has a few endings, each half is summed up once. A whole path then needs only
the products between its halves, and those are added up for all of the node's endings side by side.
For a word with many cues, shadows first rule out most paths, and only the others' lengths are summed up.
"""

from typing import Any, NamedTuple

import numpy as np

from ldl_exp.model.decoders.paths.best import Best, correlation, is_done, offer
from ldl_exp.model.decoders.paths.lattice import Lattice
from ldl_exp.numerics.arrays import Floats, Ints
from ldl_exp.numerics.kernel import allocation_free, kernel, long_step
from ldl_exp.numerics.lanes import load, new_tile, store, total_of, zeros_for
from ldl_exp.numerics.path_sums import WordSums, added_squared_length, pair_product

_BEGINNINGS, _ENDINGS = 2**15, 512  # at once
_ARRIVALS_PER_ENDING = 3  # from which a node is worth splitting at
_SLACK = 1e-7  # below the worst of the best paths, from which one is looked at closely
_SHADOW_SLACK = 0.999  # for float32
_ROWS = 512  # cues whose products with the endings are kept


class Halves(NamedTuple):
    """Half i has the first `length[i]` local `cues[i]` and their sums, and ends in `node[i]` with tolerance to `spare`.

    The rest is a depth-first walk under way. Its `path` has `depth[0]` cues, and a level of the others for each.
    """

    cues: Ints
    length: Ints
    node: Ints
    spare: Ints
    dot: Floats
    squared: Floats
    depth: Ints
    path: Ints
    edges: Ints  # levels x (the next edge, the last, the tolerance left)
    sums: Floats  # levels x (dot, squared)


class Room(NamedTuple):
    """`products[row[cue]]` has a local cue's products with each ending, if `owners` has the cue in that row."""

    beginnings: Halves
    endings: Halves
    row: Ints
    owners: Ints
    products: Floats
    total: Floats
    shadows: Floats  # of the endings
    hopeful: Ints


def _halves(count: int, longest: int) -> Halves:
    listed = (np.empty((count, longest), np.int32), *np.empty((3, count), np.int32), *np.empty((2, count)))
    levels = np.empty((longest + 1, 3), np.int32), np.empty((longest + 1, 2))
    return Halves(*listed, np.zeros(1, np.int64), np.empty((1, longest), np.int32), *levels)  # type: ignore[call-arg]


def make_walk_room(cues: int, longest: int) -> Room:
    rows = np.zeros(cues, np.int32), np.empty(_ROWS, np.int32), np.empty((_ROWS, _ENDINGS)), np.empty(_ENDINGS)
    screening = new_tile(_ENDINGS, np.dtype(np.float32)), np.empty(_ENDINGS, np.int64)
    return Room(_halves(_BEGINNINGS, longest), _halves(_ENDINGS, longest), *rows, *screening)


@allocation_free
def _begin(halves: Halves, lattice: Lattice, node: int, spare: int) -> None:
    halves.depth[0], halves.sums[0, 0], halves.sums[0, 1] = 0, 0.0, 0.0
    halves.edges[0, 0], halves.edges[0, 1], halves.edges[0, 2] = lattice.first[node], lattice.last[node], spare


@long_step
def _walk(halves: Halves, lattice: Lattice, word: WordSums, splitting: bool) -> int:
    """List paths up to their end or, if `splitting`, to a node worth splitting at. It pauses when the list is full."""
    _, cost, _, first, last, edges, paths, _, local, arrivals = lattice
    path, levels, sums, depth, count = halves.path, halves.edges, halves.sums, halves.depth[0], 0
    while depth >= 0 and count < len(halves.node):
        if levels[depth, 0] == levels[depth, 1]:
            depth -= 1
            continue
        node = edges[levels[depth, 0]]
        levels[depth, 0] += 1
        left = levels[depth, 2] - cost[node]
        if left < 0 or paths[node, left] == 0:
            continue
        path[0, depth] = local[node]
        dot = sums[depth, 0] + word.dots[local[node]]
        squared = sums[depth, 1] + (0.0 if word.is_screened[0] else added_squared_length(word, path, 0, depth + 1))
        splits = splitting and 4 <= paths[node, left] <= min(_ENDINGS, arrivals[node] / _ARRIVALS_PER_ENDING)
        if first[node] < last[node] and not splits:
            depth += 1
            levels[depth, 0], levels[depth, 1], levels[depth, 2] = first[node], last[node], left
            sums[depth, 0], sums[depth, 1] = dot, squared
            continue
        for position in range(depth + 1):
            halves.cues[count, position] = path[0, position]
        halves.length[count], halves.node[count], halves.spare[count] = depth + 1, node, left
        halves.dot[count], halves.squared[count] = dot, squared
        count += 1
    halves.depth[0] = depth
    return count


@allocation_free
def _write(best: Best, word: WordSums, halves: Halves, half: int, start: int) -> None:
    """Put a half's cues in the spare row, from `start` on."""
    for position in range(start, best.paths.shape[1]):
        is_inside = position - start < halves.length[half]
        best.paths[-1, position] = word.cues[halves.cues[half, position - start]] if is_inside else -1


@allocation_free
def _shadow(word: WordSums, halves: Halves, half: int) -> Any:
    shadow = zeros_for(word.shadows)
    for position in range(halves.length[half]):
        shadow = shadow + load(word.shadows, halves.cues[half, position])
    return shadow


@allocation_free
def _squared(word: WordSums, halves: Halves, half: int) -> float:
    """A screened half is summed up only when that is needed."""
    if halves.squared[half] == 0.0:
        for length in range(1, halves.length[half] + 1):
            halves.squared[half] += added_squared_length(word, halves.cues, half, length)
    return float(halves.squared[half])


@allocation_free
def _with_ending(word: WordSums, cue: int, tails: Halves, tail: int) -> float:
    product = 0.0
    for later in range(tails.length[tail]):
        product += pair_product(word, cue, tails.cues[tail, later])
    return 2 * product


@allocation_free
def _screen(room: Room, word: WordSums, head: int, endings: int, bar: float) -> int:
    """List as `hopeful` the endings with which the beginning's shadow correlates above `bar`. Returns their count."""
    first_dot, own, count = room.beginnings.dot[head], _shadow(word, room.beginnings, head), 0
    for tail in range(endings):
        dot, shadow = first_dot + room.endings.dot[tail], own + load(room.shadows, tail)
        room.hopeful[np.uint32(count)] = tail
        count += dot * abs(dot) >= _SHADOW_SLACK * bar * bar * total_of(shadow * shadow)
    return count


@allocation_free
def _consider(room: Room, word: WordSums, head: int, tail: int, squared: float, best: Best) -> None:
    heads, tails = room.beginnings, room.endings
    r = correlation(heads.dot[head] + tails.dot[tail], squared)
    if r > best.r[-1] - _SLACK:
        _write(best, word, heads, head, 0)
        _write(best, word, tails, tail, heads.length[head])
        offer(best, r, True)


@long_step
def _join(room: Room, word: WordSums, members: Ints, endings: int, best: Best) -> None:
    """Offer each of these beginnings with each of the listed endings."""
    heads, tails, row, owners, products, total, shadows, hopeful = room
    used, is_screened = 0, word.is_screened[0]
    for tail in range(endings if is_screened else 0):
        store(shadows, tail, _shadow(word, tails, tail))
    for head in members:
        if is_done(best):
            return
        bar, above = max(best.r[-1], -2.0) - _SLACK, 0
        if is_screened and bar > 0:
            count = _screen(room, word, head, endings, bar)
            if count <= 1 + endings // 2:  # few enough to take one by one
                for tail in hopeful[:count]:
                    squared = _squared(word, heads, head) + _squared(word, tails, tail)
                    for position in range(heads.length[head]):
                        squared += _with_ending(word, heads.cues[head, position], tails, tail)
                    _consider(room, word, head, tail, squared, best)
                continue
        if used + heads.length[head] > len(owners):
            used = 0
        squared = _squared(word, heads, head)
        for tail in range(endings):
            total[tail] = _squared(word, tails, tail) + squared
        for position in range(heads.length[head] if tails.length[0] else 0):
            cue = heads.cues[head, position]
            if row[cue] >= used or owners[row[cue]] != cue:
                row[cue], owners[used], used = used, cue, used + 1
                for tail in range(endings):
                    products[row[cue], tail] = _with_ending(word, cue, tails, tail)
            own = np.uint32(row[cue])
            for tail in range(endings):
                total[tail] += products[own, tail]
        for tail in range(endings):  # r > bar, without a root
            dot = heads.dot[head] + tails.dot[tail]
            above += dot * abs(dot) > bar * abs(bar) * total[tail]
        for tail in range(endings if above else 0):
            _consider(room, word, head, tail, total[tail], best)


@kernel
def walk_all(lattice: Lattice, word: WordSums, room: Room, best: Best, nodes: int) -> None:
    heads, tails, spares = room.beginnings, room.endings, lattice.paths.shape[1]
    _begin(heads, lattice, 0, spares - 1)
    while heads.depth[0] >= 0 and not is_done(best):
        count = _walk(heads, lattice, word, True)
        # The beginnings are sorted by their meeting: a node with its tolerance. Whole paths meet in 0.
        meetings, members, stops = (
            np.zeros(count, np.int64),
            np.empty(count, np.int64),
            np.zeros(nodes * spares + 1, np.int64),
        )
        for head in range(count):
            if lattice.first[heads.node[head]] < lattice.last[heads.node[head]]:
                meetings[head] = heads.node[head] * spares + heads.spare[head]
            stops[meetings[head] + 1] += 1
        stops = np.cumsum(stops)
        for head in range(count):
            members[stops[meetings[head]]] = head
            stops[meetings[head]] += 1
        tails.length[0], tails.dot[0], tails.squared[0] = 0, 0.0, 0.0  # a whole path has one ending, which is empty
        _join(room, word, members[: stops[0]], 1, best)
        for meeting in range(1, nodes * spares):
            if stops[meeting] > stops[meeting - 1] and not is_done(best):
                _begin(tails, lattice, meeting // spares, meeting % spares)
                endings = _walk(tails, lattice, word, False)
                _join(room, word, members[stops[meeting - 1] : stops[meeting]], endings, best)
