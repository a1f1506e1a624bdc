"""What every cue encoder provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Annotated, ClassVar, Self

import numpy as np
import pandas as pd
from annotated_types import Interval

from ldl_exp.errors import InputError
from ldl_exp.model.cues.forms import Forms
from ldl_exp.model.cues.inventory import Inventory, Words
from ldl_exp.numerics.arrays import Arrays, Floats, Ints, Sparse
from ldl_exp.registry import Option

Place = Callable[[int], str]  # says where the i-th text came from, for a message
GivenColumn = Callable[[str], pd.Series | None]  # by its header
GivenRows = Callable[[], Floats | None]


def numbered(place: int) -> str:
    return f"Form {place + 1}"


@dataclass(frozen=True)
class Encoded:
    """Forms as rows of C and, if their cues lie along paths, as `words`. Others may count their `unseen` cues."""

    cues: Sparse
    words: Words | None = None
    unseen: Ints | None = None

    def take(self, places: Ints) -> Encoded:
        words = None if self.words is None else self.words.take(places)
        return Encoded(self.cues[places], words, None if self.unseen is None else self.unseen[places])

    @property
    def unseen_cues(self) -> Ints:
        if self.words is not None:
            return self.words.unseen_cues
        return np.zeros(self.cues.shape[0], dtype=np.int64) if self.unseen is None else self.unseen


class CueSpace(ABC):
    """The cues that an encoder has found in the training forms. It never changes once it is made."""

    @property
    def inventory(self) -> Inventory | None:
        """The tokens and n-grams, if forms are paths of those. Only path decoders and path measures need it."""
        return None

    @abstractmethod
    def names(self) -> list[str]:
        """One for each column of C."""

    @abstractmethod
    def transform(self, forms: Forms) -> Floats | Sparse:
        """C (forms x cues) for any forms: dense or sparse, with any real values."""

    def state(self) -> Arrays:
        """The arrays from which `CueEncoder.restore` makes this again. By default, its attributes."""
        return dict(vars(self))

    def extended(self, forms: Forms) -> CueSpace:
        """With the new cues of further training forms after the old. By default there are none."""
        return self

    def __len__(self) -> int:
        return len(self.names())

    def encode(self, forms: Forms) -> Encoded:
        cues = Sparse(self.transform(forms), dtype=float, copy=True)
        if cues.shape != (len(forms), len(self)) or not np.isfinite(cues.data).all():
            raise InputError(
                f"{type(self).__name__}.transform must give finite numbers, with a row for each of {len(forms)} "
                f"forms and a column for each of its {len(self)} names. It gave the shape {cues.shape}."
            )
        cues.sum_duplicates()
        cues.eliminate_zeros()
        return Encoded(cues)


@dataclass(frozen=True)
class CueEncoder(Option):
    """The settings of one way to encode forms. `column` is where a run finds them; None means `dataset.form`.

    With `components`, C is replaced by so many principal components of the training words' rows.
    For n-grams of some kind of token, subclass `CueType` instead.
    """

    group: ClassVar[str] = "cues"
    is_given: ClassVar[bool] = False  # whether each word's cues come from the user, so that a new form has none

    takes_rows: ClassVar[bool] = False  # whether, in Python, rows of C may stand in place of forms
    column: str | None = field(default=None, kw_only=True)
    components: Annotated[int, Interval(ge=2, le=5000)] | None = field(default=None, kw_only=True)

    @property
    def has_paths(self) -> bool:
        return False

    @property
    def title(self) -> str:
        """Its label, with any components."""
        return self.label + (f" ({self.components} components)" if self.components else "")

    @property
    def form_column(self) -> str | None:
        """The column of the forms, if that is not `dataset.form`."""
        return self.column

    @abstractmethod
    def fit(self, forms: Forms) -> CueSpace:
        """Find the cues of the training forms."""

    @abstractmethod
    def restore(self, state: Arrays) -> CueSpace:
        """The space whose `state()` this is."""

    def for_phones(self) -> Self:
        """This encoder, for forms that have a space between their phones."""
        return self

    def check(self, forms: Forms) -> None:
        """Refuse a lexicon that, taken as a whole, does not suit these settings."""

    def with_given(self, forms: Forms, column: GivenColumn, rows: GivenRows) -> Forms:
        """The forms with their `given` cues, if it takes any: from a `column` beside them, or as their `rows` of C."""
        return forms

    def completed(self, forms: Forms, known: Forms) -> Forms:
        """Forms about which a model with the `known` words is asked, with whatever `given` cues they lack."""
        return forms

    def stored_forms(self, spelled: pd.Series) -> Forms:
        """Forms that `read` has checked before."""
        return Forms(spelled)

    def read(self, texts: Iterable[str], place: Place = numbered) -> Forms:
        """Check forms as users give them."""
        spelled = pd.Series(list(texts), dtype="str")
        if (empty := (spelled == "").to_numpy()).any():
            raise empty_form(place(int(np.argmax(empty))))
        return Forms(spelled)

    def read_bases(self, texts: pd.Series, place: Place = numbered) -> pd.Series:
        """Citation forms, spelled as forms are. An empty one stays empty."""
        codes, distinct = texts.mask(texts == "").factorize()
        forms = self.read(distinct.tolist(), lambda form: place(int(np.argmax(codes == form))))
        return pd.Series(forms.spelled.array.take(codes, allow_fill=True), dtype="str").fillna("")


def empty_form(place: str) -> InputError:
    return InputError(f"{place}: the form is empty. Fill it in, or remove the row.")
