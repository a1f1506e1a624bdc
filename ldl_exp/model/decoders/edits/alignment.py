"""The actions that turn one sequence of symbols into another, from left to right.

END drops what is left of the source. Any action after DELETE inserts the symbol whose id is one less.
"""

import numpy as np

from ldl_exp.numerics.arrays import Ints
from ldl_exp.numerics.kernel import kernel

END, COPY, DELETE = 0, 1, 2
_OPENING = 6  # the cost of starting to insert or delete, where each symbol of a gap costs 10
_NEVER = 10**8
_MATCHED, _INSERTING, _DELETING = 0, 1, 2


@kernel
def align(source: Ints, target: Ints, actions: Ints) -> int:
    """Fill in the cheapest actions, and return their number. Where a gap has both, inserting comes before deleting."""
    n, m = len(source), len(target)
    to_go = np.full((n + 2, m + 2, 3), _NEVER)
    to_go[n, m] = 0
    for i in range(n, -1, -1):
        for j in range(m - (i == n), -1, -1):
            copy = to_go[i + 1, j + 1, _MATCHED] if i < n and j < m and source[i] == target[j] else _NEVER
            insert, delete = to_go[i, j + 1, _INSERTING] + 10, to_go[i + 1, j, _DELETING] + 10
            to_go[i, j, _MATCHED] = min(copy, insert + _OPENING, delete + _OPENING)
            to_go[i, j, _INSERTING] = min(copy, insert, delete + _OPENING)
            to_go[i, j, _DELETING] = min(copy, delete)
    i, j, count, state = 0, 0, 0, _MATCHED
    while j < m:
        least = to_go[i, j, state]
        if i < n and source[i] == target[j] and to_go[i + 1, j + 1, _MATCHED] == least:
            actions[count], i, j, state = COPY, i + 1, j + 1, _MATCHED
        elif state != _DELETING and to_go[i, j + 1, _INSERTING] + 10 + _OPENING * (state == _MATCHED) == least:
            actions[count], j, state = target[j] + 1, j + 1, _INSERTING
        else:
            actions[count], i, state = DELETE, i + 1, _DELETING
        count += 1
    actions[count] = END
    return count + 1


@kernel
def follow(source: Ints, witness: Ints, guide: Ints) -> None:
    """For each place of the source, fill in how far the witness has come there, and whether it keeps that symbol."""
    actions = np.empty(len(source) + len(witness) + 1, np.int32)
    i = j = 0
    guide[:] = 0
    for action in actions[: align(source, witness, actions) - 1]:
        if action != DELETE:
            j += 1
        if action <= DELETE:
            guide[i, 1] = action == COPY
            i += 1
            guide[i, 0] = j
    guide[i + 1 :, 0] = j
