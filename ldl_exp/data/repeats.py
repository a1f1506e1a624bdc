"""Rows that repeat one word: the same form with the same meaning."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ldl_exp.data.lexicon import Lexicon
from ldl_exp.numerics.arrays import Floats, Ints


def _vector_ids(vectors: Floats, rows: Ints) -> Ints:
    return pd.factorize(np.array([hash((vectors[row] + 0.0).tobytes()) for row in rows]))[0]


def _components(links: Ints, count: int) -> Ints:
    """A number for each of `count` rows, which linked rows share. `links` is 2 x links."""
    graph = sparse.coo_array((np.ones(links.shape[1]), tuple(links)), shape=(count, count))
    return pd.factorize(connected_components(graph, directed=False)[1])[0]


def word_ids(lexicon: Lexicon, spellings: Sequence[pd.Series], vectors: Floats | None) -> Ints:
    """A number that the rows of one word share, counted in order of first appearance.

    Two rows are one word if they agree in any of the `spellings`, and in their features or their vectors.
    """
    count = len(lexicon)
    bundles = lexicon.features.bundles()
    has_features = np.diff(lexicon.features.matrix.indptr) > 0
    links = [np.empty((2, 0), dtype=int)]

    def link(rows: Ints, forms: Ints, meanings: Ints) -> None:
        _, first, word = np.unique(forms * count + meanings, return_index=True, return_inverse=True)
        links.append(np.array([rows, rows[first[word]]]))

    for spelling in spellings:
        forms = spelling.factorize()[0]
        homophones = np.flatnonzero(np.bincount(forms)[forms] > 1)
        described = homophones[has_features[homophones]]
        link(described, forms[described], bundles[described])
        if vectors is not None and len(homophones):
            link(homophones, forms[homophones], _vector_ids(vectors, homophones))
    return _components(np.concatenate(links, axis=1), count)


def joined_groups(*groupings: Ints) -> Ints:
    """The smallest groups that part no group of any of these. Each gives the rows' groups, counted from 0."""
    rows = np.arange(len(groupings[0]))
    links = [np.array([rows, np.unique(groups, return_index=True)[1][groups]]) for groups in groupings]
    return _components(np.concatenate(links, axis=1), len(rows))
