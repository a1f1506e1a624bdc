"""C, S, F and G with their labels."""

import numpy as np
import pandas as pd

from ldl_exp.model.mappings import Mappings
from ldl_exp.numerics.arrays import is_binary


def labelled_matrices(mappings: Mappings) -> dict[str, pd.DataFrame]:
    words = pd.Index(mappings.vocabulary.forms.plain, name="word")
    cues = pd.Index(mappings.space.names(), name="cue")
    dimensions = pd.Index([f"S{i + 1}" for i in range(mappings.dimensions)], name="dimension")
    values = mappings.encoded.cues
    frames = {
        "C": pd.DataFrame((values.astype(np.int8) if is_binary(values) else values).toarray(), words, cues, copy=False),
        "S": pd.DataFrame(mappings.meanings, words, dimensions, copy=True),
    }
    forward, backward = mappings.matrices
    for name, matrix, rows, columns in (("F", forward, cues, dimensions), ("G", backward, dimensions, cues)):
        if matrix is not None:
            frames[name] = pd.DataFrame(matrix, rows, columns, copy=True)
    return frames
