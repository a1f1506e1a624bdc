"""Which rows of S are most similar to each row of C F: by correlation, cosine or distance."""

from typing import Literal

import numpy as np

from ldl_exp.numerics.arrays import Floats, Ints, Sparse, squared_lengths
from ldl_exp.numerics.correlation_search import BestRows, best_rows
from ldl_exp.numerics.products import sparse_dense
from ldl_exp.numerics.workspace import Advance, Workspace

type Similarity = Literal["correlation", "cosine", "euclidean"]
SIMILARITY: Similarity = "correlation"


def _by_distance(
    predicted: Floats, meanings: Floats, targets: Ints, work: Workspace, top: int, advance: Advance
) -> BestRows:
    """The nearest s has the largest ŝ·s − |s|²/2. With two further columns, that ranks as the cosine does.

    One column brings in the second term, and the other gives all meanings one length.
    """
    squared = squared_lengths(meanings)
    unit = np.sqrt(squared.max()) or 1.0
    penalty = -squared / (2 * unit)
    lengths = squared + penalty**2
    rivals = np.column_stack([meanings, penalty, np.sqrt(lengths.max() - lengths)])
    extended = np.column_stack([predicted, unit * predicted.any(axis=1), np.zeros(len(predicted))])
    found = best_rows(None, extended, rivals, targets, work, top, advance, centred=False)

    def closeness(rows: Ints, cosines: Floats) -> Floats:
        return np.where(np.isnan(cosines), np.nan, -np.linalg.norm(predicted - meanings[rows], axis=1))

    r = np.column_stack([closeness(rows, cosines) for rows, cosines in zip(found.rows.T, found.r.T, strict=True)])
    return BestRows(found.rows, r, closeness(targets, found.target_r), found.target_rank)


def similar_rows(
    cues: Sparse | None,
    vectors: Floats,
    meanings: Floats,
    similarity: Similarity,
    targets: Ints,
    work: Workspace,
    top: int = 1,
    advance: Advance = lambda share: None,
) -> BestRows:
    """As `best_rows`, with the similarity in place of r. That of two vectors a distance d apart is −d."""
    if similarity != "euclidean":
        return best_rows(cues, vectors, meanings, targets, work, top, advance, centred=similarity == "correlation")
    return _by_distance(
        vectors if cues is None else sparse_dense(cues, vectors, work), meanings, targets, work, top, advance
    )
