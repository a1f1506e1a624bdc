"""People's responses to words or stimuli, such as reaction times."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Annotated

import numpy as np
import pandas as pd
from annotated_types import Interval

from ldl_exp.data.conditions import SeparatorIn, column_and_sign, meeting_all
from ldl_exp.data.readers.numbers import MISSING, read_numbers
from ldl_exp.data.sheet import Sheet
from ldl_exp.errors import InputError
from ldl_exp.model.cues.letters import graphemes
from ldl_exp.model.measures import measure_names
from ldl_exp.numerics.arrays import Bools, Floats, Ints
from ldl_exp.settings import Fraction, RowChoices, Settings
from ldl_exp.text import find_column

HELD_OUT = -1  # in place of a fold
_MIN_ITEMS = 3


class Population(StrEnum):
    """The kinds of item whose responses are never pooled, in order of precedence."""

    WORDS = "words"  # that the model has learnt
    UNLEARNT = "unlearnt"  # words that the split holds out, that the solver skips, or that have no vector
    NONWORDS = "nonwords"

    @property
    def label(self) -> str:
        return "unlearnt words" if self is Population.UNLEARNT else self.value


@dataclass(frozen=True)
class Behaviour(Settings):
    """`column` holds the responses: in the stimuli if they have it, and otherwise in the lexicon.

    Parameters
    ----------
    measures
        The predictors. By default, all that are measured.
    filter
        Conditions that a row must meet for its response to count. The model still meets the other rows.
    folds
        Of the cross-validation. All the rows of one form are in one fold.
    heldout
        A share of the items that is scored separately, and affects no other figure.
    """

    column: str | None = None
    measures: tuple[str, ...] = ()
    filter: RowChoices = ()
    folds: Annotated[int, Interval(ge=2, le=100)] = 10
    heldout: Fraction | None = None

    def __post_init__(self) -> None:
        measure_names(self.measures, "behaviour.measures")
        if self.column is None and (self.measures or self.filter or self.heldout):
            raise InputError("The settings of behaviour need responses. Name their column in behaviour.column.")


@dataclass(frozen=True)
class Shown:
    """The rows of a table that has responses.

    Parameters
    ----------
    forms
        Without separators. The rows of one form are one item.
    frequency
        NaN for a form that the lexicon lacks. If the lexicon has no counts, 1 for a word.
    is_measured, populations
        Whether the run measures the row, and its `Population`.
    """

    sheet: Sheet
    forms: pd.Series
    frequency: Floats
    is_measured: Bools
    populations: np.ndarray
    separator_in: SeparatorIn


def _draw_folds(items: Ints, fold_count: int, heldout_share: float, seed: int) -> Ints:
    """Return a fold, or HELD_OUT, for each element of `items`. Equal items share one."""
    codes, distinct = pd.factorize(items, sort=True)
    order = np.random.default_rng([seed, 3]).permutation(len(distinct))
    folds, fitted = np.full(len(distinct), HELD_OUT), order[round(heldout_share * len(order)) :]
    folds[fitted] = np.arange(len(fitted)) % fold_count
    return folds[codes]


@dataclass(frozen=True)
class Responses:
    """Each array has one element for each row of the stimuli, or of the lexicon.

    Parameters
    ----------
    values
        NaN where a response is missing or does not count.
    items, populations
        A number that the rows of one form share, and the row's `Population`.
    folds
        Drawn within each population, so that none depends on another's rows.
    baseline
        Shape (rows, 2): log frequency and length.
    is_missing
        Whether the row would count if it had a response.
    """

    column: str
    of_stimuli: bool
    values: Floats
    items: Ints
    populations: np.ndarray
    folds: Ints
    baseline: Floats
    is_missing: Bools

    @classmethod
    def of(cls, settings: Behaviour, shown: Shown, of_stimuli: bool, seed: int) -> Responses:
        column = shown.sheet.column(str(settings.column), "behaviour.column")
        on_others = [own for own in settings.filter if not find_column([column], column_and_sign(own)[0])]
        counts, would_count = (
            shown.is_measured & meeting_all(shown.sheet, conditions, shown.separator_in, "behaviour.filter")
            for conditions in (settings.filter, on_others)
        )
        missing = would_count & shown.sheet.cells[column].isin(MISSING).to_numpy()
        values = np.full(len(counts), np.nan)
        values[counts] = read_numbers(shown.sheet.keep(counts), column) if counts.any() else ()
        items, forms = shown.forms.factorize()
        lengths = np.array([len(graphemes(form)) for form in forms.tolist()], dtype=float)
        baseline = np.column_stack([np.log(np.where(shown.frequency > 0, shown.frequency, np.nan)), lengths[items]])
        folds = np.zeros(len(items), dtype=np.int64)
        responses = cls(column, of_stimuli, values, items, shown.populations, folds, baseline, missing)
        has_learnt_words = responses.select_answered(Population.WORDS).any()
        for population in Population:
            # Beside learnt words, the unlearnt ones take no part in a study, so none has to be held out.
            share = 0 if population == Population.UNLEARNT and has_learnt_words else settings.heldout or 0
            members, rows = shown.populations == population, responses.select_answered(population)
            member_items = pd.factorize(items[members])[0]
            folds[rows] = _draw_folds(member_items[rows[members]], settings.folds, share, seed)
        primary = responses.take(responses.select_answered(responses.find_primary_population()))
        if settings.heldout and not (heldout := primary.take(primary.folds == HELD_OUT)).supports_regression():
            raise heldout._describe_shortage(" that are held out")
        return responses

    def select_answered(self, population: Population) -> Bools:
        """Return which rows belong to `population` and have a response that counts."""
        return (self.populations == population) & np.isfinite(self.values)

    def count_items(self) -> int:
        return len(np.unique(self.items))

    def supports_regression(self) -> bool:
        """Return whether there are enough items, with responses that differ. All rows must have a response."""
        return self.count_items() >= _MIN_ITEMS and bool(np.ptp(self.values) > 0)

    def _describe_shortage(self, qualifier: str) -> InputError:
        return InputError(
            f"The column {self.column} has responses for {self.count_items():,} items{qualifier}. A regression needs "
            f"{_MIN_ITEMS} or more, with responses that differ. Check the settings of behaviour."
        )

    def find_primary_population(self) -> Population:
        """Return the first population whose cross-validated rows support a regression, or raise InputError."""
        is_fitted = self.folds != HELD_OUT
        fitted = {population: self.take(self.select_answered(population) & is_fitted) for population in Population}
        for population, responses in fitted.items():
            if responses.supports_regression():
                return population
        largest = max(fitted, key=lambda population: fitted[population].count_items())
        beside = "" if is_fitted.all() else " beside the held-out ones"
        raise fitted[largest]._describe_shortage(f" ({largest.label}){beside}")

    def take(self, rows: Ints | Bools) -> Responses:
        arrays = {name: value[rows] for name, value in vars(self).items() if isinstance(value, np.ndarray)}
        return Responses(self.column, self.of_stimuli, **arrays)

    def mark_unlearnt(self, is_learnt: Bools) -> Responses:
        """Return a copy in which each word whose `is_learnt` is false belongs to the unlearnt population."""
        is_skipped = (self.populations == Population.WORDS) & ~is_learnt
        return replace(self, populations=np.where(is_skipped, Population.UNLEARNT, self.populations))

    def drop_heldout(self) -> Responses:
        """Return a copy with only the responses that a study's trials may see."""
        is_hidden = self.folds == HELD_OUT
        if self.find_primary_population() != Population.UNLEARNT:
            is_hidden |= self.populations == Population.UNLEARNT
        return replace(self, values=np.where(is_hidden, np.nan, self.values))
