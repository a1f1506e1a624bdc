"""Which trials show a word: as `stimuli.lexicality` states, or else as the lexicon does."""

import re

import numpy as np
import pandas as pd

from ldl_exp.data.sheet import Sheet
from ldl_exp.errors import InputError
from ldl_exp.numerics.arrays import Bools, Ints
from ldl_exp.shell import format_command

BY_LEXICON = "lexicon"  # a value of stimuli.lexicality: exactly the lexicon's forms are words

_NONWORD_LABEL = re.compile(r"n|nw|p|pw|pseudo|nonce|.*(non|pseudo)[-_ ]?(word|lexical).*", re.IGNORECASE)
_WORD_LABEL = re.compile(r"w|real|lexical|(.*[-_ ]|real|existing)?words?([-_ ].*)?", re.IGNORECASE)
_RESPONSE_HEADER = re.compile(r"resp|answer|key|button|choice|decision|acc|correct|error", re.IGNORECASE)
_EXPECTED_RESPONSE_HEADER = re.compile(r"(corr(ect)?|expected)[._ ]?(resp|ans|key)", re.IGNORECASE)
# A column without such labels counts only if the lexicon confirms it on this many distinct words and nonwords.
_MIN_CONFIRMED_FORMS = 10
_MIN_AGREEMENT = 0.95  # the share of the lexicon's forms that such a column must mark alike
_MAX_WORD_SHARE = 0.65  # the share of all forms that it may mark so: a list has about as many nonwords as words
_MAX_LABELS = 12


def _find_labels(labels: pd.Series, in_lexicon: Bools) -> tuple[list[str], list[str]]:
    """Return the values that mark words and nonwords, if `labels` (one per form) evidently states lexicality."""
    values = [value for value in labels.unique().tolist() if value]
    nonwords = list(filter(_NONWORD_LABEL.fullmatch, values))
    words = [value for value in values if value not in nonwords and _WORD_LABEL.fullmatch(value)]
    if words and (nonwords or (values == words and min(map(len, words)) > 1)):
        return words, nonwords
    if len(values) == 2 and in_lexicon.sum() >= _MIN_CONFIRMED_FORMS:
        is_marked = (labels == (label := labels[in_lexicon].mode().iloc[0])).to_numpy()
        has_nonwords = (~is_marked & ~in_lexicon).sum() >= _MIN_CONFIRMED_FORMS and is_marked.mean() <= _MAX_WORD_SHARE
        if has_nonwords and is_marked[in_lexicon].mean() >= _MIN_AGREEMENT:
            return [label], [value for value in values if value != label]
    return [], []


def check_lexicality_columns(sheet: Sheet, form_column: str, form_ids: Ints, in_lexicon: Bools) -> None:
    """Raise InputError if a column of `sheet` evidently marks the words, and contradicts the lexicon.

    `form_ids` and `in_lexicon` have one element per trial. A column that varies within a form, or whose header names
    a response, is ignored. So is any contradiction, if another column confirms the lexicon in every trial.
    """
    _, first, inverse = np.unique(form_ids, return_index=True, return_inverse=True)
    conflicts = []
    for column, cells in sheet.cells.drop(columns=form_column).items():
        labels, header = cells.iloc[first], str(column)
        is_response = _RESPONSE_HEADER.search(header) and not _EXPECTED_RESPONSE_HEADER.search(header)
        if is_response or labels.nunique() > _MAX_LABELS:
            continue
        words, nonwords = _find_labels(labels, in_lexicon[first])
        if words and ((codes := cells.factorize()[0]) == codes[first][inverse]).all():
            is_conflict = np.where(in_lexicon, cells.isin(nonwords), cells.isin(words))
            conflicts.append((column, "|".join(words), np.flatnonzero(is_conflict)))
    if conflicts and all(len(rows) for *_, rows in conflicts):
        column, label, rows = min(conflicts, key=lambda conflict: len(conflict[2]))
        example, state = sheet.cells[form_column].iloc[rows[0]], "in" if in_lexicon[rows[0]] else "not in"
        setting = format_command([f"stimuli.lexicality={column}={label}"])
        raise InputError(
            f"The column {column} marks lexicality, and contradicts the lexicon in {len(rows):,} trials: {example!r} "
            f"({sheet.place(rows[0])}) is {state} the lexicon. To follow the column, add "
            f"{setting}; to follow the lexicon, stimuli.lexicality={BY_LEXICON}."
        )
