"""Forms, counts and features as they come from Python: lists, arrays, Series or DataFrames."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ldl_exp.errors import InputError, listing
from ldl_exp.model.cues import CueEncoder
from ldl_exp.model.cues.forms import Forms
from ldl_exp.model.fitted import Parts
from ldl_exp.model.meanings.features import Features, without_na_features
from ldl_exp.model.meanings.labelled import WordLabels
from ldl_exp.model.meanings.vectors import finite_matrix
from ldl_exp.model.stimuli.trials import Trials
from ldl_exp.model.vocabulary import Vocabulary
from ldl_exp.numerics.arrays import Floats, Ints
from ldl_exp.settings import check_ordered
from ldl_exp.text import clean, column_text, find_column

type FormsLike = str | Iterable[str] | pd.DataFrame | np.ndarray
type FeaturesLike = pd.DataFrame | Mapping[str, Any] | Iterable[Mapping[str, Any]]

_USUAL_HEADERS = ("Word", "Form")


def _form_column(table: pd.DataFrame, preferred: Iterable[str | None]) -> str:
    """The only column, or the first that has one of the `preferred` or usual headers."""
    headers = (*filter(None, preferred), *_USUAL_HEADERS)
    found = list(table) if table.shape[1] == 1 else [c for header in headers for c in find_column(table, header)]
    if not found:
        raise InputError(
            f"It is unclear which column holds the forms. Pass just that one, of: {listing(table.columns)}."
        )
    return found[0]


def _is_matrix(forms: Any) -> bool:
    if isinstance(forms, pd.DataFrame):
        return all(map(pd.api.types.is_numeric_dtype, forms.dtypes))
    return isinstance(forms, np.ndarray) and forms.ndim == 2 and forms.dtype.kind in "biuf"


def sort_if_unordered(forms: FormsLike) -> FormsLike:
    """Sort a set of `forms`, for a method that pairs them with nothing and labels its result with them."""
    return sorted(forms, key=str) if isinstance(forms, set | frozenset) else forms


def parse_strings(value: Any, name: str) -> list[str]:
    """Return the argument `name`, which is a string or an iterable of strings, as a list."""
    strings = list(value) if np.iterable(value) and not isinstance(value, str) else [value]
    for item in strings:
        if not isinstance(item, str):
            raise InputError(f"{name} has a value of type {type(item).__name__}. Give a string or a list of strings.")
    return strings


def parse_indices(value: Any, count: int, name: str) -> Ints:
    """Return the distinct indices below `count` that `value` selects in NumPy's way, or all if it is None."""
    if value is None:
        return np.arange(count)
    try:
        indices = np.unique(np.arange(count)[np.asarray(list(value) if np.iterable(value) else value)])
    except IndexError, ValueError, TypeError:
        indices = np.arange(0)
    if not len(indices):
        raise InputError(
            f"{name} must select some of the model's {count:,} words. Give integers from 0 to {count - 1}, "
            "or True or False for each word."
        )
    return indices


def word_labels(forms: FormsLike, *preferred_headers: str | None) -> WordLabels:
    """The forms as text, with whatever else a DataFrame says of them."""
    check_ordered(forms, "forms")
    if isinstance(forms, pd.Series):
        forms = forms.to_frame("form" if forms.name is None else forms.name)
    if not isinstance(forms, pd.DataFrame):
        listed = [forms] if isinstance(forms, str) or not np.iterable(forms) else list(forms)
        values = np.array(listed, dtype=object)
        forms = pd.DataFrame(
            {"form": values if values.ndim == 1 else values[:, 0] if values.shape[1:] == (1,) else [None]}
        )
    table = forms.reset_index(drop=True).rename(columns=lambda header: clean(str(header)))
    if table.columns.has_duplicates:
        raise InputError("Two columns of the table have one name. Rename one.")
    column = _form_column(table, preferred_headers)
    is_text = [isinstance(form, str) for form in table[column].tolist()]
    if not is_text:
        raise InputError("Give one or more forms, each as text.")
    if not all(is_text):
        place = is_text.index(False)
        raise InputError(
            f"Form {place + 1} is {table[column][place]!r}. Give each form as text; "
            "pandas.read_csv keeps words such as NA with dtype=str, keep_default_na=False."
        )
    cells = pd.DataFrame({header: column_text(values) for header, values in table.items()})
    return WordLabels(cells, column, forms.index)


def words_of(forms: FormsLike, encoder: CueEncoder, header: str | None = None) -> tuple[WordLabels, Forms]:
    """Their labels and their forms, with any cues that come with them. Bare rows of C are named by their numbers."""
    rows = pd.DataFrame(forms) if encoder.takes_rows and _is_matrix(forms) else None
    if rows is None:
        labels = word_labels(forms, encoder.form_column, header)
    else:
        labels = word_labels(pd.Series(rows.index.astype(str), rows.index))
    return labels, encoder.with_given(
        encoder.read(labels.forms.tolist()),
        lambda name: next((labels.cells[found] for found in find_column(labels.cells, name)), None),
        lambda: None if rows is None else finite_matrix(rows.to_numpy(dtype=float), "C"),
    )


def per_word(values: Any, labels: WordLabels, name: str, min_columns: int = 1) -> pd.DataFrame:
    """One row for each word: pandas data by their labels, and anything else by position."""
    check_ordered(values, name)
    labelled = isinstance(values, pd.Series | pd.DataFrame)
    try:
        table = pd.DataFrame(values)
    except ValueError, TypeError:
        table = None
    if table is None or table.shape[1] < min_columns:
        raise InputError(f"{name} must have one entry for each word. Give a list, an array or a DataFrame.")
    rows = labels.rows_in(table, name) if labelled else labels.by_position(len(table), name)
    return table.iloc[rows].reset_index(drop=True)


def counts_of(frequency: ArrayLike, labels: WordLabels) -> Floats:
    table = per_word(frequency, labels, "frequency")
    counts = pd.to_numeric(table.iloc[:, 0], errors="coerce").to_numpy(dtype=float, na_value=np.nan, copy=True)
    if table.shape[1] != 1 or not (np.isfinite(counts) & (counts >= 0)).all():
        raise InputError("frequency must have a number of 0 or more for each word. Fill in or remove the others.")
    return counts


def trials_of(labels: WordLabels, forms: Forms, encoder: CueEncoder, primes: Any, participants: Any) -> Trials:
    """`primes` and `participants` are None, or have an entry for each form."""
    for name, values in (("primes", primes), ("participants", participants)):
        if isinstance(values, list | tuple | np.ndarray) and np.iterable(values) and len(values) != len(labels.cells):
            raise InputError(f"{name} has {len(values):,} entries for {len(labels.cells):,} forms. Give one for each.")
    before, people = (
        None if values is None else column_text(per_word(values, labels, name).iloc[:, 0])
        for name, values in (("primes", primes), ("participants", participants))
    )
    if people is not None and (people == "").any():
        raise InputError(f"Form {np.argmax(people == '') + 1} has no participant. Fill it in.")
    trials = Trials.of(encoder, labels.forms, before, people)
    if forms.given is None:
        return trials
    if before is not None:
        raise InputError("Primes are words of the model. Give the forms by their spellings too, without their cues.")
    return replace(trials, forms=forms, stimuli=np.arange(len(forms)))


def _base_texts(header: str, labels: WordLabels, features: pd.DataFrame) -> pd.Series:
    for table in (labels.cells, features):
        if found := find_column(table, header):
            return table[found[0]]
    raise InputError(
        f"There is no column {header!r} of citation forms. Have it in a DataFrame of forms, or in features."
    )


def vocabulary_of(
    labels: WordLabels,
    forms: Forms,
    parts: Parts,
    features: Any,
    separator: str | None,
    heldout: ArrayLike | None = None,
) -> Vocabulary:
    """`features` is a table with a row per word, or the headers of such columns beside the forms."""
    texts = labels.forms
    headers = [features] if isinstance(features, str) else features if isinstance(features, list | tuple) else None
    if features is None:
        cells = labels.cells[[]]
    elif headers is not None and all(isinstance(header, str) for header in headers):
        if absent := [header for header in headers if not find_column(labels.cells, header)]:
            raise InputError(f"The forms come without a column {absent[0]!r}. Give features as a DataFrame.")
        cells = labels.cells[list(dict.fromkeys(find_column(labels.cells, header)[0] for header in headers))]
    else:
        table = per_word(features, labels, "features", min_columns=0)
        cells = pd.DataFrame({clean(str(header)): column_text(values) for header, values in table.items()}, table.index)
    training = np.arange(len(texts))
    if heldout is not None:
        flags = per_word(heldout, labels, "heldout").iloc[:, 0]
        if not pd.api.types.is_bool_dtype(flags) or flags.all():
            raise InputError("heldout must be True or False for each word, and leave some words to train on.")
        training = training[~flags.to_numpy(dtype=bool)]
    found, bases = Features.of(without_na_features(cells, texts), separator), None
    if parts.base_column is not None:
        bases = parts.cues.read_bases(_base_texts(parts.base_column, labels, cells))
        forms.check_written_alike(bases, f"the column {parts.base_column}")
    return Vocabulary(forms, found, training, np.arange(len(texts)), labels.form_column, bases=bases)
