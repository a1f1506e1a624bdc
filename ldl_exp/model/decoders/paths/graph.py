"""Which cue may follow which."""

from typing import Literal, NamedTuple

import numpy as np
from scipy import sparse

from ldl_exp.model.cues.inventory import Inventory, row_ids
from ldl_exp.model.mappings import Mappings
from ldl_exp.numerics.arrays import Bools, Ints, Ragged

type Transitions = Literal["training", "overlap", "all_forms"]


class Graph(NamedTuple):
    """Cue k leads to `successors[offsets[k]:offsets[k + 1]]`. An extra last entry leads to the starting cues.

    With n = 1 the boundary both starts and ends a word, so a path needs `shortest` = 2 cues or more to end.
    """

    offsets: Ints
    successors: Ints
    is_end: Bools
    shortest: int


def _adjacent(paths: Ragged) -> tuple[Ints, Ints]:
    follows = np.flatnonzero(paths.positions > 0)
    before, after = paths.values[follows - 1], paths.values[follows]
    known = (before >= 0) & (after >= 0)
    return before[known], after[known]


def _overlapping(inventory: Inventory) -> tuple[Ints, Ints]:
    count = len(inventory)
    ids = row_ids(np.concatenate([inventory.cues[:, 1:], inventory.cues[:, :-1]]))
    shared = Ragged.from_lengths(ids, np.ones(2 * count, dtype=int)).binary(ids.max() + 1)
    before, after = (shared[:count] @ shared[count:].T).nonzero()
    inside = ~(inventory.is_end[before] & inventory.is_start[after])
    return before[inside], after[inside]


def make_graph(mappings: Mappings, transitions: Transitions) -> Graph:
    inventory, count = mappings.inventory, len(mappings.inventory)
    if transitions == "overlap":
        before, after = _overlapping(inventory)
    else:
        before, after = _adjacent((mappings.words if transitions == "all_forms" else mappings.training_words).paths)
    starts = np.flatnonzero(inventory.is_start)
    pairs = (np.concatenate([before, np.full(len(starts), count)]), np.concatenate([after, starts]))
    edges = Ragged.from_sparse(sparse.csr_array((np.ones(len(pairs[0])), pairs), shape=(count + 1, count)))
    return Graph(edges.offsets, edges.values, inventory.is_end, 2 if inventory.n == 1 else 1)


def unseen_transitions(graph: Graph, paths: Ragged) -> Bools:
    """For each cue of paths of known cues, whether the graph lacks the step that leads to it."""
    count = len(graph.is_end)
    edges = Ragged(graph.successors, graph.offsets).owners * count + graph.successors
    before = np.where(paths.positions > 0, np.roll(paths.values, 1), count).astype(np.int64)
    steps = before * count + paths.values
    return edges[np.searchsorted(edges, steps).clip(max=len(edges) - 1)] != steps
