"""Choosing rows that can be spared."""

import numpy as np

from ldl_exp.numerics.arrays import Bools, Ints, Ragged, Sparse


def spare_groups(items: Sparse, groups: Ints, wanted: int, rng: np.random.Generator) -> Bools:
    """Whole groups of rows at random, until they have `wanted` rows, such that every column of `items` stays filled.

    There are fewer if no more can be spared. `groups` numbers each row's group from 0, and no item is negative.
    """
    sizes = np.bincount(groups)
    by_group = Ragged.from_lengths(groups, np.ones(len(groups), dtype=int)).binary(len(sizes)).T.tocsr() @ items
    left, spared = np.bincount(by_group.indices).tolist(), np.zeros(len(sizes), dtype=bool)
    for group in rng.permutation(len(sizes)):
        needed = by_group.indices[by_group.indptr[group] : by_group.indptr[group + 1]].tolist()
        if all(left[item] > 1 for item in needed):
            for item in needed:
                left[item] -= 1
            spared[group] = True
            if (wanted := wanted - sizes[group]) <= 0:
                break
    return spared[groups]
