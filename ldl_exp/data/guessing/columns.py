"""Which columns of a table hold the forms, the lexeme, the features and the counts."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from rapidfuzz.fuzz import partial_ratio

from ldl_exp.data.datasets.table import Table
from ldl_exp.data.missing_values import blank_missing_text, is_missing
from ldl_exp.data.non_words import reasons_to_leave_out
from ldl_exp.data.readers import headers
from ldl_exp.data.readers.headers import find_standard_header, normalize_header
from ldl_exp.data.readers.numbers import AmbiguousNumbers, holds_numbers, read_numbers
from ldl_exp.data.sheet import Sheet
from ldl_exp.errors import InputError, listing
from ldl_exp.model.cues.letters import are_spaced_phones

type Settings = dict[str, str | list[str]]

# Each in order of preference, as `normalize_header` spells them.
FORM_NAMES = (
    *headers.FORM, "words", "forms", "spelling", "orth", "wort", "wortform", "woord", "mot", "forme", "palabra",
    "forma", "stimulus", "item", "target", "token", "entry",
)  # fmt: skip
_LEXEME_NAMES = (*headers.LEXEME, "lemme", "lema", "lexem", "verb", "noun", "infinitive")
_INFLECTION_NAMES = (
    "person", "number", "tense", "case", "mood", "voice", "aspect", "polarity", "degree", "definiteness", "possession",
    "possessor", "extension", "evidentiality", "verbform", "nombre", "personne", "temps", "cas", "infover", "numerus",
    "kasus", "tempus", "modus", "persona", "numero", "número", "tiempo", "modo", "caso",
)  # fmt: skip
_CLASS_NAMES = ("gender", "genre", "genus", "animacy", "class", "pos", "upos", "partofspeech", "wordclass", "cgram")
_NON_FEATURE_NAMES = r"split|fold|gloss|meaning|translation|note|comment|source|annotator|speaker|participant"
_SPLIT_LABELS = r"(?i)train(ing)?|test(ing)?|dev|val(id|idation)?|held.?out|"
_DERIVED_FREQUENCY_NAMES = r"log|lg|zipf|lem|cd|rank|rang|class|band|bigr|trigr|neigh|orthon|phonon|dom|low"
_PARTICIPANT_NAMES = ("subject", "participant", "subj", "subjectnr", "subjectid", "participantid")
_RESPONSE_NAMES = r"(?i)(^|[\W_])rt$|(response|reaction).?time"

_SAMPLE_ROWS = 200
_MAX_TEXT_VALUES, _MAX_NUMERIC_VALUES = 60, 25  # of a column of grammatical features
_MIN_LEXEME_SIMILARITY = 65  # percent of its letters that a lexeme shares with its forms
_MAX_LOG_FREQUENCY = 20
_MIN_DISTINCTION = 1.1  # by this factor, a possible feature multiplies the distinct meanings


def read_with_header(path: Path, table: Table) -> Sheet:
    return table.read_with(path, [*table.columns, *FORM_NAMES, *headers.LEXEME])


def is_trial_list(columns: Iterable[str]) -> bool:
    """Return whether `columns` name a stimulus, or a participant and a response time."""
    names = list(columns)
    has_responses = any(re.search(_RESPONSE_NAMES, name) for name in names)
    has_participants = find_standard_header(names, _PARTICIPANT_NAMES) is not None
    return find_standard_header(names, ["stimulus"]) is not None or (has_participants and has_responses)


def _refuse_second_header_row(sheet: Sheet, numeric_columns: list[str]) -> None:
    """Refuse a header with unnamed columns if the row below it has words in all columns of numbers."""
    first = sheet.cells[numeric_columns].iloc[0]
    has_unnamed = any(re.fullmatch(r"column_\d+", name) for name in sheet.cells)
    if has_unnamed and (first.str.match(r"[\d_]*[^\W\d]{2}") & ~is_missing(first)).all():
        line = sheet.lines[0]
        raise InputError(
            f"{sheet.place(0)} ({listing(sheet.cells.iloc[0], 4)}) could be the header, or the row above it. Add "
            f"dataset.header={line} or dataset.header={line - 1}."
        )


def _has_header(sheet: Sheet, path: Path) -> bool:
    """Return whether the row that `sheet` took for its header is one."""
    names = list(sheet.cells)
    has_standard_name = find_standard_header(names, FORM_NAMES) or headers.has_standard_header(names)
    if numeric := [name for name in names if holds_numbers(sheet.cells[name])]:
        # A repeated header has its column's number as a suffix.
        if not all(holds_numbers(pd.Series([re.sub(r"_\d+$", "", name)], dtype="str")) for name in numeric):
            _refuse_second_header_row(sheet, numeric)
            return True
        if len(numeric) == 1 or not has_standard_name:
            return False
    if len(names) == 1:  # a word list may start with "case" or "count"
        if find_standard_header(names, FORM_NAMES + headers.LEXEME):
            return True
    elif has_standard_name or find_standard_header(names, _LEXEME_NAMES + _INFLECTION_NAMES):
        return True
    if len(names) > 1 and any(are_spaced_phones([name]) or (sheet.cells[name] == name).any() for name in names):
        return False
    raise InputError(
        f"The first row of {path.name} ({listing(names, 4)}) could be a header or a word. Add dataset.header=true or "
        "dataset.header=false."
    )


def _guess_form(cells: pd.DataFrame, text_columns: list[str], name: str) -> str:
    if form := find_standard_header(text_columns, FORM_NAMES):
        return form
    distinct = cells[text_columns].nunique()
    candidates = [column for column in text_columns if 2 * distinct[column] > distinct.max()]
    phones = [column for column in candidates if are_spaced_phones(cells[column].head(_SAMPLE_ROWS).tolist())]
    if len(candidates) == 1 or (len(phones) == 1 and len(candidates) == 2):
        return (phones or candidates)[0]
    examples = listing(f"{column} ({cells[column].iloc[0][:20]})" for column in candidates or cells)
    raise InputError(f"Which column of {name} holds the word forms? Add dataset.form= with one of: {examples}.")


def _guess_lexeme(cells: pd.DataFrame, form: str, candidates: list[str]) -> str | None:
    """Return the column with a lexeme's name, or the only one whose values repeat and resemble the forms."""
    if lexeme := find_standard_header(candidates, _LEXEME_NAMES):
        return lexeme
    sample, form_count = cells.iloc[:: 1 + len(cells) // _SAMPLE_ROWS], cells[form].nunique()
    similar = [
        column
        for column in candidates
        if 4 * cells[column].nunique() <= 3 * form_count
        and sample[column].str.len().median() > 2
        and np.mean(list(map(partial_ratio, sample[column].str[:50], sample[form].str[:50], strict=True)))
        >= _MIN_LEXEME_SIMILARITY
    ]
    return similar[0] if len(similar) == 1 else None


def _could_be_feature(column: pd.Series) -> bool:
    """Return whether `column` has few values, and is neither a split nor an annotation."""
    name, values = str(column.name), blank_missing_text(column).drop_duplicates()
    if re.search(_NON_FEATURE_NAMES, name.casefold()) or values.str.fullmatch(_SPLIT_LABELS).all() or len(values) < 2:
        return False
    if holds_numbers(column):
        return len(values) <= _MAX_NUMERIC_VALUES and bool(values.str.fullmatch(r"[0-9]{0,2}(\.0)?").all())
    return len(values) <= _MAX_TEXT_VALUES or normalize_header(name) in (*headers.TAGS, "infover")


def _count_distinct(cells: pd.DataFrame, columns: list[str]) -> int:
    return len(cells[columns].drop_duplicates())


def _is_paradigm(cells: pd.DataFrame, form: str, lexeme: str, features: list[str]) -> bool:
    """Return whether nearly every lexeme has each combination of `features`, with one form."""
    filled_count = _count_distinct(cells, [lexeme, *features])
    slot_count = cells[lexeme].nunique() * _count_distinct(cells, features)
    return max(slot_count, _count_distinct(cells, [lexeme, *features, form])) <= _MIN_DISTINCTION * filled_count


def _guess_features(cells: pd.DataFrame, form: str, text_columns: list[str], name: str) -> list[str]:
    """Return the lexeme and the columns that have grammatical names or form a paradigm, or else the form."""
    if are_spaced_phones(cells[form].head(_SAMPLE_ROWS).tolist()) and len(text_columns) == 2:
        return [column for column in text_columns if column != form]
    closed = [column for column in cells if column != form and _could_be_feature(cells[column])]
    inflections = [column for column in closed if normalize_header(column) in _INFLECTION_NAMES + headers.TAGS]
    named = [column for column in closed if column in inflections or normalize_header(column) in _CLASS_NAMES]
    others = [column for column in text_columns if column != form and column not in named]
    if (lexeme := _guess_lexeme(cells, form, others)) is None:
        if inflections and others and not is_trial_list(cells):
            raise InputError(
                f"Which column of {name} holds the lexeme: {listing(others)}? Put it first, as in dataset.features="
                f"[{','.join([others[0], *named])}]. If each form is its own lexeme, put {form} first."
            )
        return [form, *(named if inflections else [])]
    features = [lexeme, *named]
    meaning_count = _count_distinct(cells, features)
    unknown = [
        column
        for column in closed
        if column in others
        and column != lexeme
        and _count_distinct(cells, [*features, column]) > _MIN_DISTINCTION * meaning_count
    ]
    if not unknown or _count_distinct(cells, [*features, form]) <= _MIN_DISTINCTION * meaning_count:
        return features
    if _is_paradigm(cells, form, lexeme, [*named, *unknown]):
        return [*features, *unknown]
    raise InputError(
        f"Are these columns of {name} grammatical features: {listing(unknown)}? Add "
        f"dataset.features=[{','.join([*features, *unknown])}], without those that are not."
    )


def _guess_frequency(sheet: Sheet, numeric_columns: list[str], has_header: bool) -> str | None:
    """Return the first column with a frequency's name that has a count in every row; with no header, the only one."""
    if has_header:
        candidates = [
            *filter(None, [find_standard_header(numeric_columns, headers.FREQUENCY)]),
            *(
                column
                for column in numeric_columns
                if re.search("fr[eé]q|^(w|word|token)?counts?$|subtlwf", normalize_header(column))
                and not re.search(_DERIVED_FREQUENCY_NAMES, normalize_header(column))
            ),
        ]
    else:
        ranks = pd.RangeIndex(1, len(sheet) + 1).astype("str")
        candidates = [column for column in numeric_columns if (sheet.cells[column] == ranks).mean() < 0.9]
        candidates = candidates if len(candidates) == 1 else []
    for column in candidates:
        if not is_missing(sheet.cells[column]).any():
            try:
                counts = read_numbers(sheet, column, counts=True)
            except AmbiguousNumbers:
                raise
            except InputError:
                if sheet.cells[column].str.startswith("-").any():  # logarithms
                    continue
                raise
            is_logarithmic = counts.max() < _MAX_LOG_FREQUENCY and (counts % 1 > 0).mean() > 0.5
            if not (is_logarithmic and normalize_header(column).endswith("frequency")):  # as in languageR
                return column
    return None


def guess_columns(path: Path, table: Table, form: str | None, has_features: bool = False) -> Settings:
    """Return settings of `dataset=table`.

    Parameters
    ----------
    table
        Has the user's settings.
    form, has_features
        The column of forms if the user has named it, and whether the user has named the features.
    """
    has_header = table.header is not False and (bool(table.header) or not (form or "").isdecimal())
    if has_header:
        sheet = read_with_header(path, table)
        has_header = bool(table.header or form) or _has_header(sheet, path)
    settings: Settings = {} if has_header else {"header": "false"}
    sheet = replace(sheet if has_header else table.read_with(path, None), stated_decimal=table.decimal)
    numeric_columns = [column for column in sheet.cells if holds_numbers(sheet.cells[column])]
    text_columns = [column for column in sheet.cells if column not in numeric_columns]
    form = sheet.column(form, "dataset.form") if form else _guess_form(sheet.cells, text_columns, path.name)
    settings["form"] = form
    if not len(sheet := sheet.keep(reasons_to_leave_out(sheet, form, []) == "")):
        return settings
    if not has_features:
        settings["features"] = features = _guess_features(sheet.cells, form, text_columns, path.name)
        tags = [sheet.cells[column] for column in features[1:] if find_standard_header([column], headers.TAGS)]
        if any(cells.str.contains("|", regex=False).any() and not cells.str.contains(";").any() for cells in tags):
            settings["feature_separator"] = "|"
    if table.frequency is None and (frequency := _guess_frequency(sheet, numeric_columns, has_header)):
        settings["frequency"] = frequency
    return settings
