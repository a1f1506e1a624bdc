"""A ready-made C of any real values, with one row per word."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

import numpy as np
import pandas as pd

from ldl_exp.errors import InputError
from ldl_exp.model.cues.encoder import CueEncoder, CueSpace, GivenColumn, GivenRows
from ldl_exp.model.cues.forms import Forms
from ldl_exp.numerics.arrays import Arrays, Floats


def _names(width: int) -> list[str]:
    return [f"C{column + 1}" for column in range(width)]


@dataclass(frozen=True)
class MatrixSpace(CueSpace):
    width: int

    def names(self) -> list[str]:
        return _names(self.width)

    def transform(self, forms: Forms) -> Floats:
        assert forms.given is not None
        if forms.given.shape[1] != self.width:
            raise InputError(f"The rows of C have {forms.given.shape[1]} values. Give {self.width}, as in training.")
        return forms.given.to_numpy()

    def state(self) -> Arrays:
        return {"width": np.array(self.width)}


@dataclass(frozen=True)
class CueMatrix(CueEncoder):
    """A run reads C from `path`. `LDL` takes rows of C in place of forms: an array, or a DataFrame indexed by form.

    With `pad`, rows of the file that are shorter than the longest are filled with 0 on the right, as are the rows that
    a fitted model is asked about.
    """

    kind: ClassVar[str] = "matrix"
    is_given: ClassVar[bool] = True

    takes_rows: ClassVar[bool] = True
    path: str | None = None
    pad: bool = False

    def inputs(self) -> dict[str, Path]:
        if self.path is None:
            raise InputError("cues.path is not set. Add cues.path=path/to/your/file.")
        return {"cues.path": Path(self.path)}

    def with_given(self, forms: Forms, column: GivenColumn, rows: GivenRows) -> Forms:
        if (values := rows()) is None:
            return forms
        return replace(forms, given=pd.DataFrame(values, columns=_names(values.shape[1]), copy=True))

    def completed(self, forms: Forms, known: Forms) -> Forms:
        if forms.given is not None:
            if self.pad and known.given is not None and forms.given.shape[1] < known.given.shape[1]:
                return replace(forms, given=forms.given.reindex(columns=known.given.columns, fill_value=0.0))
            return forms
        if ((places := known.first_places(forms)) < 0).any():
            raise InputError(
                f"cues=matrix has no row for {forms[int(np.argmin(places))]!r}. Add it to the lexicon as a held-out "
                "word or, in Python, give its row of C in place of the form."
            )
        return replace(forms, given=known.take(places).given)

    def check(self, forms: Forms) -> None:
        if forms.given is None:
            raise InputError("cues=matrix needs C. Give it in place of the forms: an array, or a DataFrame of numbers.")

    def fit(self, forms: Forms) -> MatrixSpace:
        self.check(forms)
        assert forms.given is not None
        return MatrixSpace(forms.given.shape[1])

    def restore(self, state: Arrays) -> MatrixSpace:
        return MatrixSpace(int(state["width"]))
