"""A file with a matrix that has one row per word, as S or C."""

from pathlib import Path

import numpy as np
import pandas as pd

from ldl_exp.data.lexicon import Lexicon
from ldl_exp.data.readers.matrices import read_matrix_file
from ldl_exp.errors import InputError
from ldl_exp.model.meanings.vectors import finite_matrix
from ldl_exp.numerics.arrays import Ints


def _check_words(lexicon: Lexicon, words: list[tuple[int, str]], name: str, advice: str) -> None:
    """They must be those of some column of the lexicon. A row that was split into variants has lost its text."""
    given, cells = np.array([word for _, word in words], dtype=object), lexicon.sheet.cells
    was_split = pd.Index(lexicon.input_rows).duplicated(keep=False)
    fits = {column: (cells[column].to_numpy() == given) | was_split for column in [lexicon.form_column, *cells]}
    column = max(fits, key=lambda column: fits[column].sum())
    if not fits[column].all():
        row = int(np.argmin(fits[column]))
        raise InputError(
            f"{name}, line {words[row][0]} has {given[row][:40]!r}, but {lexicon.sheet.place(row)} has "
            f"{cells[column].iloc[row]!r}. Put both in one order{advice}."
        )


def rows_for(lexicon: Lexicon, path: Path, advice: str = "", pad: bool | None = None) -> tuple[np.ndarray, Ints]:
    """The unchecked row of each word, and its place in the file. `advice` offers a way round a wrong order.

    `pad` is as in `read_matrix_file`.
    """
    file = read_matrix_file(path, pad)
    if file.values.ndim != 2:
        finite_matrix(file.values, path.name)
    rows = lexicon.labels().by_position(len(file.values), path.name)
    if file.words is not None:
        _check_words(lexicon, [file.words[row] for row in rows.tolist()], path.name, advice)
    return file.values if np.array_equal(rows, np.arange(len(file.values))) else file.values[rows], rows
