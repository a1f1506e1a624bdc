"""Following only the most promising paths of a lattice."""

import numpy as np

from ldl_exp.model.decoders.paths.best import Best, correlation, offer
from ldl_exp.model.decoders.paths.lattice import Lattice
from ldl_exp.numerics.arrays import TIE
from ldl_exp.numerics.kernel import kernel
from ldl_exp.numerics.path_sums import WordSums, added_squared_length
from ldl_exp.numerics.shortlist import make_room


@kernel
def walk_best(lattice: Lattice, word: WordSums, best: Best, width: int) -> None:
    """Position by position, going on with the `width` unfinished paths that correlate best."""
    _, cost, _, first, last, edges, paths, _, local, _ = lattice
    longest = best.paths.shape[1]
    # Rows 0 to width hold the paths of even length, the others those of odd length.
    held = np.empty((2 * width, longest), dtype=np.int32)
    tip, spare = np.empty((2, 2 * width), dtype=np.int32)
    dot, squared = np.zeros((2, 2 * width))
    scores, order = np.full(width, -np.inf), np.zeros(width, dtype=np.int32)
    tip[0], spare[0], scores[0] = 0, paths.shape[1] - 1, 0.0
    for depth in range(longest):
        parents = order[scores > -np.inf]
        for place in range(width):
            scores[place], order[place] = -np.inf, (depth + 1) % 2 * width + place
        for parent in parents:
            for at in range(first[tip[parent]], last[tip[parent]]):
                node = edges[at]
                left = spare[parent] - cost[node]
                if left < 0 or paths[node, left] == 0:
                    continue
                held[parent, depth] = local[node]
                new_dot = dot[parent] + word.dots[local[node]]
                new_squared = squared[parent] + added_squared_length(word, held, parent, depth + 1)
                r = correlation(new_dot, new_squared)
                if first[node] == last[node]:
                    if r > best.r[-1]:
                        for position in range(longest):
                            best.paths[-1, position] = word.cues[held[parent, position]] if position <= depth else -1
                        offer(best, r, False)
                elif r > scores[-1] + TIE:
                    row = order[-1]
                    order[make_room(scores, order, r)] = row
                    for position in range(depth + 1):
                        held[row, position] = held[parent, position]
                    tip[row], spare[row], dot[row], squared[row] = node, left, new_dot, new_squared
