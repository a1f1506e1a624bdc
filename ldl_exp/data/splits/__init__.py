"""Splits: which words are held out."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar

import numpy as np

from ldl_exp.data.lexicon import Lexicon
from ldl_exp.data.repeats import joined_groups, word_ids
from ldl_exp.errors import InputError
from ldl_exp.model.cues import CueEncoder
from ldl_exp.model.cues.forms import Forms
from ldl_exp.numerics.arrays import Bools, Floats, Ints
from ldl_exp.registry import Option
from ldl_exp.text import find_column

HELD_OUT = 0.1  # the share of the words, by default


@dataclass(frozen=True)
class Population:
    """The rows to be split. `forms` are read for the run's `cues`, and `read_forms` reads them for any others."""

    lexicon: Lexicon
    vectors: Floats | None
    cues: CueEncoder
    forms: Forms
    read_forms: Callable[[CueEncoder], Forms]

    def __len__(self) -> int:
        return len(self.lexicon)

    @cached_property
    def words(self) -> Ints:
        """Per row, the number of its word. A split that is drawn keeps the rows of a word together."""
        spellings = [self.lexicon.column(None, "dataset.form")]
        if self.forms.given is not None:
            spellings = [self.forms.identities]
        elif self.cues.form_column is not None:
            spellings.append(self.forms.spelled)
        return word_ids(self.lexicon, spellings, self.vectors)

    def groups(self, column: str | None) -> Ints:
        """Per row, the number of its value in this column; with None, of its word. A word's rows stay together."""
        if column is None:
            return self.words
        lexicon = self.lexicon
        if column.casefold() == "lexeme" and lexicon.features.columns and not find_column(lexicon.sheet.cells, column):
            column = lexicon.features.columns[0]
        values = lexicon.column(column, "split.by")
        if (empty := (values == "").to_numpy()).any():
            place = lexicon.sheet.place(int(np.argmax(empty)))
            raise InputError(f"{place}: the column {values.name}, which split.by names, is empty. Fill it in.")
        return joined_groups(values.factorize()[0], self.words)


@dataclass(frozen=True)
class Split(Option):
    group: ClassVar[str] = "split"

    def tables(self) -> list[Path]:
        """Files to read in place of the dataset's own."""
        return []

    @abstractmethod
    def folds(self, population: Population, rng: np.random.Generator) -> list[Bools]:
        """For each model to be fitted, the rows held out from it."""


def share(words: int, fraction: float, key: str) -> int:
    """How many words that fraction is."""
    count = round(words * fraction)
    if not 0 < count < words:
        raise InputError(
            f"{key}={fraction} of {words} words leaves one part empty. Change it, or use split=none for so few words."
        )
    return count


def both_parts(heldout: Bools, key: str) -> list[Bools]:
    if heldout.all() or not heldout.any():
        lacking = "training" if heldout.all() else "held-out"
        raise InputError(f"{key} leaves no {lacking} words. Change it, or use split=none to train on all.")
    return [heldout]
