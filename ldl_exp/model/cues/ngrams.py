"""Cues that are runs of n tokens. C is binary, and a word is also a path of such cues."""

import re
from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Annotated, ClassVar, Self

import numpy as np
import pandas as pd
from annotated_types import Interval, MinLen

from ldl_exp.errors import InputError
from ldl_exp.model.cues.encoder import CueEncoder, CueSpace, Encoded, Place, empty_form, numbered
from ldl_exp.model.cues.forms import Forms
from ldl_exp.model.cues.inventory import BOUNDARY, Inventory
from ldl_exp.model.cues.named import NamedSpace
from ldl_exp.numerics.arrays import Arrays, Sparse

MOST_TOKENS = 200
_CONTROL = re.compile(r"[\x00-\x1f]")

Size = Annotated[int, Interval(ge=1, le=10)]
Sizes = Size | Annotated[tuple[Size, ...], MinLen(1)]
Separator = Annotated[str, MinLen(1)]


@dataclass(frozen=True)
class CueType(CueEncoder):
    """A cue is `n` tokens. A form is cut at `separator` if there is one, and otherwise by the type's rule, `cut`.

    With several sizes in `n`, C has the cues of all, and there are no paths. `boundary` marks a word's edge in names.
    """

    default_joiner: ClassVar[str] = "."

    n: Sizes = 2
    separator: Separator | None = None
    boundary: Separator = field(default=BOUNDARY, kw_only=True)

    @abstractmethod
    def cut(self, form: str) -> list[str]:
        """The form's tokens, which joined together give the form again."""

    @property
    def label(self) -> str:
        return self.kind.removesuffix("s") + "+".join(map(str, self.sizes))

    @property
    def sizes(self) -> list[int]:
        return np.unique(self.n).tolist()

    @property
    def has_paths(self) -> bool:
        return len(self.sizes) == 1 and self.components is None

    @property
    def joiner(self) -> str:
        """What stands between the tokens in a cue's name."""
        return self.separator or self.default_joiner

    def tokenise(self, form: str) -> list[str]:
        if self.separator is None:
            return self.cut(form)
        return [token for token in map(str.strip, form.split(self.separator)) if token]

    def for_phones(self) -> Self:
        return replace(self, separator=" ")

    def tokens_of(self, forms: Forms) -> list[list[str]]:
        return list(map(self.tokenise, forms)) if forms.tokens is None else forms.tokens

    def stored_forms(self, spelled: pd.Series) -> Forms:
        return Forms(spelled, self.separator)

    def read(self, texts: Iterable[str], place: Place = numbered) -> Forms:
        forms = []
        for i, text in enumerate(texts):
            tokens = self.tokenise(text)
            if not tokens:
                raise empty_form(place(i))
            if len(tokens) > MOST_TOKENS:
                raise InputError(
                    f"{place(i)}: the form has {len(tokens):,} tokens, and the limit is {MOST_TOKENS}. "
                    "Shorten it, or check that dataset.form names the column of word forms."
                )
            if not text.isprintable() and _CONTROL.search(text):
                raise InputError(f"{place(i)}: {text!r} holds a tab, line break or control character. Remove it.")
            forms.append(tokens)
        return Forms(pd.Series(list(map((self.separator or "").join, forms)), dtype="str"), self.separator, forms)

    def cues_of(self, forms: Forms) -> pd.Series:
        """The name of each cue of each form, size by size and in their order. It is indexed by the form's place."""
        tokens, names = self.tokens_of(forms), []
        for size in self.sizes:
            paths = (own := Inventory.of(tokens, size)).encode(tokens).paths
            known = pd.array(own.names(self.joiner, self.boundary), dtype="str")
            names.append(pd.Series(known.take(paths.values), paths.owners))
        return pd.concat(names)

    def fit(self, forms: Forms) -> CueSpace:
        if len(self.sizes) > 1:
            return NamedSpace(self.cues_of).extended(forms)
        return NgramSpace(self, Inventory.of(self.tokens_of(forms), self.sizes[0]))

    def restore(self, state: Arrays) -> CueSpace:
        if len(self.sizes) > 1:
            return NamedSpace.restore(self.cues_of, state)
        return NgramSpace(self, Inventory(tuple(state["tokens"].tolist()), state["ngrams"]))


@dataclass(frozen=True)
class NgramSpace(CueSpace):
    cue_type: CueType
    ngrams: Inventory

    @property
    def inventory(self) -> Inventory:
        return self.ngrams

    def __len__(self) -> int:
        return len(self.ngrams)

    def names(self) -> list[str]:
        return self.ngrams.names(self.cue_type.joiner, self.cue_type.boundary)

    def encode(self, forms: Forms) -> Encoded:
        words = self.ngrams.encode(self.cue_type.tokens_of(forms))
        return Encoded(words.paths.binary(len(self)), words)

    def transform(self, forms: Forms) -> Sparse:
        return self.encode(forms).cues

    def state(self) -> Arrays:
        return {"tokens": np.array(self.ngrams.tokens), "ngrams": self.ngrams.cues}

    def extended(self, forms: Forms) -> NgramSpace:
        return NgramSpace(self.cue_type, Inventory.of(self.cue_type.tokens_of(forms), self.ngrams.n, self.ngrams))
