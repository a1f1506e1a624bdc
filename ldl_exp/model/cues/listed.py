"""Cues that a column lists for each word."""

from dataclasses import dataclass, replace
from typing import ClassVar

import pandas as pd

from ldl_exp.errors import InputError
from ldl_exp.model.cues.encoder import CueEncoder, GivenColumn, GivenRows
from ldl_exp.model.cues.forms import Forms
from ldl_exp.model.cues.named import NamedSpace
from ldl_exp.model.cues.ngrams import Separator
from ldl_exp.numerics.arrays import Arrays

_NUMBERS = r"(\w*[\[(])?[-+.,; ]*[0-9][-+0-9.,; ef]*[\])]?"  # also Julia's Float32[0.1, 0.3] and R's c(0.1, 0.3)


def _with_lists(forms: Forms, lists: pd.Series) -> Forms:
    return replace(forms, given=pd.DataFrame({"cues": lists.array}))


@dataclass(frozen=True)
class ListedCues(CueEncoder):
    """A word's cues stand in `column`, with `separator` between them. A form that is no word is read as such a list."""

    kind: ClassVar[str] = "listed"
    is_given: ClassVar[bool] = True

    column: str = "Cues"
    separator: Separator = "_"

    @property
    def form_column(self) -> None:
        return None

    def with_given(self, forms: Forms, column: GivenColumn, rows: GivenRows) -> Forms:
        return forms if (lists := column(self.column)) is None else _with_lists(forms, lists)

    def completed(self, forms: Forms, known: Forms) -> Forms:
        if forms.given is not None or known.given is None:
            return forms
        places = known.first_places(forms)
        return _with_lists(forms, forms.spelled.mask(places >= 0, known.given["cues"].array.take(places)))

    def cues_of(self, forms: Forms) -> pd.Series:
        lists = forms.spelled if forms.given is None else forms.given["cues"]
        cues = lists.str.split(self.separator, regex=False).explode().str.strip()
        return cues[cues != ""]

    def _find_vectors(self, lists: pd.Series) -> pd.Series:
        """Return which cells are numbers in brackets, or numbers with decimals. Bare integers may be cue IDs."""
        spaced = lists if self.separator == "." else lists.str.replace(self.separator, " ")
        has_decimals = spaced.str.contains(r"[0-9]\.[0-9]") & (self.separator != ".")
        return spaced.str.fullmatch(_NUMBERS) & (has_decimals | spaced.str.contains(r"^\w*[\[(]"))

    def check(self, forms: Forms) -> None:
        if forms.given is None:
            raise InputError(f"cues=listed reads the column {self.column}. Give the forms in a DataFrame that has it.")
        lists, counts = forms.given["cues"], self.cues_of(forms).groupby(level=0).size()
        if len(bare := lists.index.difference(counts.index)):
            raise InputError(f"The word {forms[bare[0]]!r} has no cue in the column {self.column}. List some.")
        if 2 * (is_vector := self._find_vectors(lists)).sum() > len(lists):
            raise InputError(
                f"The column {self.column} holds vectors of numbers, such as {lists[is_vector].iloc[0][:40]!r}, and "
                "cues=listed would make each number a binary cue. Save the column as a file with a row per word, and "
                "use cues=matrix cues.path=FILE, with cues.pad=true if the rows differ in length."
            )
        if counts.max() == 1:
            raise InputError(
                f"No cell of the column {self.column} has {self.separator!r} between cues; the first is "
                f"{lists.iloc[0][:40]!r}. Set cues.separator to the sign that divides them."
            )

    def fit(self, forms: Forms) -> NamedSpace:
        return NamedSpace(self.cues_of).extended(forms)

    def restore(self, state: Arrays) -> NamedSpace:
        return NamedSpace.restore(self.cues_of, state)
