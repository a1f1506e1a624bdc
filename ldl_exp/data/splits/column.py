"""A column of the lexicon says which words are held out."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import BeforeValidator

from ldl_exp.data.splits import Population, Split, both_parts
from ldl_exp.errors import InputError, listing
from ldl_exp.numerics.arrays import Bools


@dataclass(frozen=True)
class Column(Split):
    """With `heldout`, the rows that have that value are held out, and all others are trained on."""

    column: str = "Split"
    heldout: Annotated[str, BeforeValidator(str)] | None = None

    def folds(self, population: Population, rng: np.random.Generator) -> list[Bools]:
        lexicon = population.lexicon
        given = lexicon.column(self.column, "split.column")
        parts = given.str.lower()
        valid = (parts.isin(["train", "heldout"]) if self.heldout is None else parts != "").to_numpy()
        if not valid.all():
            row, values = int(np.argmin(valid)), given[given != ""].unique()
            mend = "Write train or heldout in every row." if self.heldout is None else "Fill it in."
            if given.iloc[row] and not parts.eq("heldout").any():
                mend = f"Which of {listing(values, 5)} means held out? Say so with split.heldout=VALUE."
            raise InputError(
                f"{lexicon.sheet.place(row)}: the column {given.name} holds {given.iloc[row][:40]!r}. {mend}"
            )
        value = "heldout" if self.heldout is None else self.heldout
        if not (heldout := (parts == value.lower()).to_numpy()).any() and self.heldout is not None:
            raise InputError(f"No row has {given.name}={value}. Set split.heldout to: {listing(given.unique())}.")
        return both_parts(heldout, "split.column")
