"""One word's lattice: the (position, cue) pairs that lie on some complete path, and how many paths there are."""

from typing import NamedTuple

import numpy as np

from ldl_exp.model.decoders.paths.graph import Graph
from ldl_exp.numerics.arrays import Floats, Ints
from ldl_exp.numerics.kernel import kernel


class Rule(NamedTuple):
    """A cue may stand where its support exceeds `threshold`; `tolerated` of a path need only exceed `tolerance`."""

    threshold: float
    tolerance: float
    tolerated: int


class Lattice(NamedTuple):
    """Room for one word at a time. Node 0 stands before the first cue.

    Node v is the cue `cue[v]`, uses up `cost[v]` of the tolerance, and leads to `edges[first[v]:last[v]]`.
    `paths[v, u]` counts the ways to end after it with u tolerated cues to spare. An ending leads nowhere.
    After `number_cues`, a node that lies on a path has its cue's `local` number, and `arrivals` ways lead to it.
    """

    cue: Ints
    cost: Ints
    spent: Ints  # the least tolerance used on the way here
    first: Ints
    last: Ints
    edges: Ints
    paths: Floats
    latest: Ints  # per cue, its newest node
    local: Ints
    arrivals: Floats


def make_lattice(graph: Graph, longest: int, rule: Rule) -> Lattice:
    cues = len(graph.is_end)
    nodes = longest * cues + 1
    cue, cost, spent, first, last, local = (np.empty(nodes, dtype=np.int32) for _ in range(6))
    edges = np.empty(longest * len(graph.successors), dtype=np.int32)
    paths = np.empty((nodes, rule.tolerated + 1))
    return Lattice(cue, cost, spent, first, last, edges, paths, np.zeros(cues, dtype=np.int32), local, np.empty(nodes))


@kernel
def grow(lattice: Lattice, graph: Graph, rule: Rule, columns: Ints, support: Floats) -> int:
    """Lay out all that the start can reach, position by position. Returns the number of nodes."""
    cue, cost, spent, first, last, edges, paths, latest, _, _ = lattice
    offsets, successors, is_end, shortest = graph
    cue[0], cost[0], spent[0] = len(is_end), 0, 0
    layer, nodes, edge_count = 0, 1, 0
    for position in range(len(columns) + 1):
        next_layer = nodes
        for node in range(layer, next_layer):
            ends = position >= shortest and is_end[cue[node]]
            for spare in range(rule.tolerated + 1):
                paths[node, spare] = ends
            first[node] = edge_count
            if not ends and position < len(columns):
                for at in range(offsets[cue[node]], offsets[cue[node] + 1]):
                    after = successors[at]
                    column = columns[position, after]
                    value = support[column] if column >= 0 else 0.0
                    weak = int(value <= rule.threshold)
                    used = spent[node] + weak
                    if used > rule.tolerated or (weak and value <= rule.tolerance):
                        continue
                    if latest[after] < next_layer:
                        latest[after] = nodes
                        cue[nodes], cost[nodes], spent[nodes] = after, weak, used
                        nodes += 1
                    child = latest[after]
                    spent[child] = min(spent[child], used)
                    edges[edge_count] = child
                    edge_count += 1
            last[node] = edge_count
        layer = next_layer
    for node in range(1, nodes):
        latest[cue[node]] = 0
    return nodes


@kernel
def prune(lattice: Lattice, nodes: int, tolerated: int) -> float:
    """Going backwards, drop the edges that reach no ending. Returns the number of complete paths."""
    _, cost, spent, first, last, edges, paths, _, _, _ = lattice
    for node in range(nodes - 1, -1, -1):
        kept = first[node]
        for at in range(first[node], last[node]):
            child = edges[at]
            if paths[child, tolerated - spent[node] - cost[child]] > 0:
                edges[kept] = child
                kept += 1
                for spare in range(cost[child], tolerated + 1):
                    paths[node, spare] += paths[child, spare - cost[child]]
        last[node] = kept
    return paths[0, tolerated]


@kernel
def number_cues(lattice: Lattice, nodes: int, cues: Ints) -> int:
    """Fill in the distinct `cues` of a pruned lattice. Returns their count."""
    cue, _, _, first, last, edges, _, latest, local, arrivals = lattice
    arrivals[0], arrivals[1:nodes], count = 1.0, 0.0, 0
    for node in range(nodes):
        if arrivals[node] == 0:
            continue
        for at in range(first[node], last[node]):
            arrivals[edges[at]] += arrivals[node]
        if node > 0:
            if latest[cue[node]] == 0:
                cues[count], count = cue[node], count + 1
                latest[cue[node]] = count
            local[node] = latest[cue[node]] - 1
    for number in range(count):
        latest[cues[number]] = 0
    return count
