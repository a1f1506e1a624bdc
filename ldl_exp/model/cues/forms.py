"""Word forms, checked and ready to be encoded."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ldl_exp.errors import InputError
from ldl_exp.numerics.arrays import Ints


def without_separator(spelled: pd.Series, separator: str | None) -> pd.Series:
    return spelled.str.replace(separator, "", regex=False) if separator else spelled


@dataclass(frozen=True)
class Forms:
    """A sequence of strings. Two words are homophones if they are `spelled` alike, separators included.

    `tokens` are the forms as an encoder has cut them, kept so that it need not do that again. `given` has a
    row for each form, if the user gives each word's cues.
    """

    spelled: pd.Series
    separator: str | None = None
    tokens: list[list[str]] | None = None
    given: pd.DataFrame | None = None

    def __len__(self) -> int:
        return len(self.spelled)

    def __iter__(self) -> Iterator[str]:
        return iter(self.spelled.tolist())

    def __getitem__(self, place: int) -> str:
        return self.spelled.iloc[place]

    def take(self, places: Ints) -> Forms:
        tokens = None if self.tokens is None else [self.tokens[place] for place in places.tolist()]
        given = None if self.given is None else self.given.iloc[places].reset_index(drop=True)
        return Forms(pd.Series(self.spelled.array.take(places)), self.separator, tokens, given)

    def followed_by(self, others: Forms) -> Forms:
        given = None if self.given is None else pd.concat([self.given, others.given], ignore_index=True)
        return Forms(pd.concat([self.spelled, others.spelled], ignore_index=True), self.separator, given=given)

    def first_places(self, others: Forms) -> Ints:
        """For each of the `others`, the place of the first of these that is spelled like it, or -1."""
        first = np.flatnonzero(~self.spelled.duplicated())
        return np.append(first, -1)[pd.Index(self.spelled.iloc[first]).get_indexer(others.spelled)]

    @property
    def identities(self) -> pd.Series:
        """Texts that are equal for forms with the same spelling and, if those are given, the same cues."""
        if self.given is None:
            return self.spelled
        return self.spelled + "\t" + pd.util.hash_pandas_object(self.given, index=False).astype("str")

    @property
    def plain(self) -> pd.Series:
        """As tables show them."""
        return without_separator(self.spelled, self.separator)

    def check_written_alike(self, texts: pd.Series, name: str) -> None:
        """Refuse further forms that lack the separator which most of these have. Empty texts do not count."""
        mark, texts = self.separator, texts[texts != ""]
        is_usual = mark and 2 * self.spelled.str.contains(mark, regex=False).sum() > len(self)
        if is_usual and len(texts) and not texts.str.contains(mark, regex=False).any():
            raise InputError(
                f"The model's words have {mark!r} between their tokens, as in {self[0]!r}, but {texts.iloc[0]!r} in "
                f"{name} has not. Give forms that are written so."
            )

    def notes(self) -> list[str]:
        single = sum(len(tokens) == 1 for tokens in self.tokens or ())
        if 2 * single > len(self):
            subject = "Every form is" if single == len(self) else "Most forms are"
            return [f"{subject} a single token: check cues.separator, cues.column or cues.vowels."]
        return []
