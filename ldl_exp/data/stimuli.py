"""A trial list: its settings, and its table."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
import pandas as pd
from annotated_types import Ge

from ldl_exp.data.conditions import meeting_all
from ldl_exp.data.letter_case import LetterCase
from ldl_exp.data.lexicality import BY_LEXICON, check_lexicality_columns
from ldl_exp.data.missing_values import is_missing
from ldl_exp.data.non_words import TOTAL, reasons_to_leave_out
from ldl_exp.data.readers.delimited import DelimiterName
from ldl_exp.data.readers.files import ENCODING, content_suffix, existing, read_bytes
from ldl_exp.data.readers.headers import TOP
from ldl_exp.data.readers.spreadsheets import read_spreadsheet
from ldl_exp.data.readers.trial_json import JSON_START, JSON_SUFFIXES, read_trial_json
from ldl_exp.data.sheet import EmptyTable, Sheet
from ldl_exp.data.trial_cells import find_marked_stimuli, find_screens, strip_html, suggest_event_filter, unwrap_lists
from ldl_exp.data.trial_files import FILE_COLUMN, concatenate_sheets, list_trial_files
from ldl_exp.errors import InputError, listing
from ldl_exp.model.cues import CueEncoder
from ldl_exp.model.cues.forms import Forms
from ldl_exp.model.measures import PRIME, measure_names
from ldl_exp.model.stimuli.learning import RATE, Learning, nonword_places
from ldl_exp.model.stimuli.trials import Trials
from ldl_exp.numerics.arrays import Bools
from ldl_exp.settings import Positive, RowChoices, Settings, defaults_of
from ldl_exp.text import clean, find_column

IN_MEMORY = "(a DataFrame)"  # in place of a path
MOST_TRIALS = 5_000_000


def for_stimuli(message: str) -> str:
    """The readers' messages name the settings of `dataset`. The stimuli have their own."""
    return re.sub(r"dataset\.(?=encoding|worksheet|quotes|decimal|delimiter|header)", "stimuli.", message)


@contextmanager
def messages_for_stimuli() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(for_stimuli(str(error))) from None


def _check_count(rows: int) -> None:
    if rows > MOST_TRIALS:
        raise InputError(f"The trials have more rows than the limit of {MOST_TRIALS:,}. Split the file.")


@dataclass(frozen=True)
class Stimuli(Settings):
    """A table with a row for each trial, in the order in which they were shown.

    Parameters
    ----------
    path
        A file; or a directory or glob, in which each file is a participant unless `participant` names a column.
    form, prime, participant
        Headers of its columns.
    filter
        Conditions that a row must meet to be a trial. A row without a stimulus never is.
    header
        The header's line number, where the rule that finds it fails.
    lexicality
        Conditions that the trials of words meet, or "lexicon". By default the words are the lexicon's, and a column
        that contradicts this is refused.
    measures
        Their names. By default, all that the model can give.
    learn, rate, production_rate, nonword
        Whether each trial updates F and G; η for both, or for G apart; and the words whose meanings a nonword evokes.
    ignore_case
        Whether a stimulus is read as the word that differs from it only in case, or else in the lexicon's case.
        None is False, but refuses a list whose case is plainly not the lexicon's.
    """

    path: str | None = None
    form: str = "Stimulus"
    prime: str | None = None
    participant: str | None = None
    measures: tuple[str, ...] = ()
    learn: bool = False
    rate: Positive = RATE
    production_rate: Positive | None = None
    nonword: tuple[str, ...] = ()
    ignore_case: bool | None = None
    encoding: str = ENCODING
    worksheet: str | None = None
    quotes: bool = True
    decimal: Literal[".", ","] | None = None
    lexicality: RowChoices = ()
    filter: RowChoices = ()
    delimiter: DelimiterName | None = None
    header: Annotated[int, Ge(1)] | None = None

    def __post_init__(self) -> None:
        if PRIME in measure_names(self.measures, "stimuli.measures") and self.prime is None:
            raise InputError(f"{PRIME} needs primes. Name their column in stimuli.prime.")
        if self.path is None:
            for name in (
                name for name, default in defaults_of(Stimuli).items() if getattr(self, name) not in (default, ())
            ):
                raise InputError(f"stimuli.{name} is set, but there are no stimuli. Add stimuli.path=FILE.")

    def inputs(self) -> dict[str, Path]:
        """Return the files to be read. Those of a directory or glob have the keys stimuli.path/NAME."""
        if self.path is None or self.path == IN_MEMORY:
            return {}
        if (files := list_trial_files(self.path)) is None:
            return {"stimuli.path": existing(self.path, "stimuli.path")}
        return {f"stimuli.path/{name}": file for name, file in files.items()}

    @property
    def learning(self) -> Learning | None:
        return Learning(self.rate, self.production_rate, tuple(map(clean, self.nonword))) if self.learn else None

    @property
    def idle_settings(self) -> list[str]:
        """Those of learning that are set, if there is no learning."""
        given = {"rate": self.rate != RATE, "production_rate": self.production_rate, "nonword": self.nonword}
        return [f"stimuli.{name}" for name, is_set in given.items() if is_set and not self.learn]

    def _read_file(self, path: Path, columns: list[str]) -> Sheet:
        content = read_bytes(path)
        _check_count(content.count(b"\n") - TOP)  # before it is parsed, which is slow
        if content_suffix(path) in JSON_SUFFIXES or JSON_START.match(content):
            return read_trial_json(path, self.encoding)
        return read_spreadsheet(path, columns, self.encoding, self.worksheet, self.quotes, self.delimiter, self.header)

    def _read_files(self, columns: list[str]) -> Sheet:
        if (files := list_trial_files(str(self.path))) is None:
            return self._read_file(existing(self.path, "stimuli.path"), columns)
        sheets, row_count = {}, 0
        for name, path in files.items():
            with suppress(EmptyTable):  # a session that was aborted before its first trial
                sheets[name] = self._read_file(path, columns)
                _check_count(row_count := row_count + len(sheets[name]))
        if not sheets:
            raise InputError(f"The files of stimuli.path={self.path} have no rows. Name the participants' data.")
        empty = [name for name in files if name not in sheets]
        notes = [f"{len(empty):,} files have no rows, and were skipped: {listing(empty, 4)}."] if empty else []
        return concatenate_sheets(sheets, columns).noting(*notes)

    def read(self, frame: pd.DataFrame | None = None, responses: str | None = None) -> Sheet:
        """Return the rows that are trials, from the files or from the DataFrame that stands in for them.

        `responses` is a further column that they may have. Stimuli and primes lose their HTML.
        """
        if frame is not None:
            sheet = Sheet.from_frame(frame, "the stimuli")
        else:
            with messages_for_stimuli():
                sheet = self._read_files([*filter(None, [self.form, self.prime, self.participant, responses])])
        _check_count(len(sheet))
        texts = (self._column(sheet, key) for key in ("form", "prime"))
        cleaned = {str(cells.name): strip_html(cells) for cells in texts if cells is not None}
        cleaned |= {column: unwrap_lists(sheet.cells[column]) for column in find_column(sheet.cells, responses or "")}
        return self._select_trials(replace(sheet, cells=sheet.cells.assign(**cleaned), stated_decimal=self.decimal))

    def _select_trials(self, sheet: Sheet) -> Sheet:
        column = sheet.column(self.form, "stimuli.form")
        has_stimulus = (sheet.cells[column] != "").to_numpy()
        if not has_stimulus.any():
            raise InputError(f"The column {column} is empty. Name the column of stimuli in stimuli.form.")
        if not has_stimulus.all():
            first = sheet.place(int(np.argmin(has_stimulus)))
            note = f"{(~has_stimulus).sum():,} rows have no stimulus, and were skipped, first at {first}."
            sheet = sheet.keep(has_stimulus).noting(note)
        if (is_total := reasons_to_leave_out(sheet, column, []) == TOTAL).any():
            first = sheet.place(int(np.argmax(is_total)))
            sheet = sheet.keep(~is_total).noting(
                f"{is_total.sum():,} rows are totals, and were skipped, first at {first}."
            )
        with messages_for_stimuli():
            is_selected = meeting_all(sheet, self.filter, lambda column: None, "stimuli.filter")
        if not is_selected.any():
            raise InputError(f"No trial meets all of stimuli.filter=[{','.join(self.filter)}]. Remove a condition.")
        if is_selected.all():
            return sheet
        return sheet.keep(is_selected).noting(
            f"{(~is_selected).sum():,} rows do not meet stimuli.filter, and were skipped."
        )

    def _column(self, sheet: Sheet, setting: str) -> pd.Series | None:
        name = getattr(self, setting)
        if name is None and setting == "participant" and len(sheet.names) > 1:
            name = FILE_COLUMN
        advice = " If it has no header, write one above it. If the header is on another line, set stimuli.header."
        return None if name is None else sheet.cells[sheet.column(name, f"stimuli.{setting}", advice)]

    def _check_rows_are_trials(self, sheet: Sheet, forms: pd.Series, known: Forms) -> None:
        """Raise InputError for rows that are evidently no trials, unless the filter has the condition COLUMN!=."""
        column = str(forms.name)
        if any(find_column([f"{column}!="], condition) for condition in self.filter):
            return
        override = f"to keep all, add 'stimuli.filter={column}!='."
        if (is_screen := find_screens(forms, known.spelled).to_numpy()).any():
            row = int(np.argmax(is_screen))
            raise InputError(
                f"{sheet.place(row)}: {forms.iloc[row][:30]!r} looks like a fixation cross or an instruction. Select "
                f"the trials, as in stimuli.filter=task=word; {override}"
            )
        cells = sheet.cells.drop(
            columns=[name for name in find_column(sheet.cells, self.prime or "") if name != column]
        )
        if (is_marker := find_marked_stimuli(cells, column, known.spelled).to_numpy()).any():
            row = int(np.argmax(is_marker))
            raise InputError(
                f"{sheet.place(row)}: {forms.iloc[row]!r} in the column {column} could be a missing value or a form. "
                f"To skip such rows, add 'stimuli.filter={column}!={forms.iloc[row]}'; {override}"
            )
        if condition := suggest_event_filter(sheet.cells, column):
            raise InputError(
                f"{sheet.names[0]} repeats its stimuli in consecutive rows, like a log with several rows per trial. "
                f"Select one row per trial, as in 'stimuli.filter={condition}'; {override}"
            )

    def text_columns(self, sheet: Sheet) -> list[str]:
        columns = (self._column(sheet, key) for key in ("form", "prime", "participant"))
        return [str(column.name) for column in columns if column is not None]

    def _in_case_of(self, words: pd.Series, texts: pd.Series) -> pd.Series:
        if self.ignore_case is False:
            return texts
        case, distinct = LetterCase(words), texts[texts != ""].unique().tolist()
        if self.ignore_case:
            return texts.map({text: case.adapted(text) for text in distinct}).fillna(texts)
        if example := case.first_misfit(distinct):
            raise InputError(
                f"The column {texts.name} has forms such as {example!r}, in another case than the lexicon's. "
                "Add stimuli.ignore_case=true, or =false if they are meant to be other forms."
            )
        return texts

    def _find_words(self, sheet: Sheet, trials: Trials, listed_forms: pd.Series) -> Bools:
        """Return whether each trial shows a word. `listed_forms` are all the forms that the lexicon lists."""
        if self.lexicality not in ((), (BY_LEXICON,)):
            return meeting_all(sheet, self.lexicality, lambda column: None, "stimuli.lexicality")
        in_lexicon = trials.forms.spelled.isin(listed_forms).to_numpy()[trials.stimuli]
        if not self.lexicality:
            check_lexicality_columns(sheet, sheet.column(self.form, "stimuli.form"), trials.stimuli, in_lexicon)
        return in_lexicon

    def trials(self, sheet: Sheet, encoder: CueEncoder, known: Forms, without_vectors: Collection[str] = ()) -> Trials:
        """The sheet's trials, checked for a model whose words have the `known` forms.

        The forms in `without_vectors` are words too, though the model lacks them.
        """
        forms, primes, participants = (self._column(sheet, key) for key in ("form", "prime", "participant"))
        assert forms is not None
        if participants is not None and (empty := (participants == "").to_numpy()).any():
            raise InputError(
                f"{sheet.place(int(np.argmax(empty)))}: the participant is empty. Fill it in, or remove the row."
            )
        self._check_rows_are_trials(sheet, forms, known)
        known.check_written_alike(forms, "stimuli.form")
        if primes is not None:
            primes = primes.mask(is_missing(primes) & ~primes.isin(known.spelled), "")
            if (primes == "").all():
                raise InputError(f"The column {primes.name} is empty, so no trial has a prime. Remove stimuli.prime.")
            primes = self._in_case_of(known.spelled, primes)
        nonword_places(tuple(map(clean, self.nonword)), encoder, known)
        listed_forms = pd.concat([known.spelled, pd.Series(list(without_vectors), dtype="str")])
        trials = Trials.of(encoder, self._in_case_of(listed_forms, forms), primes, participants, sheet.place)
        return trials.with_lexicality(self._find_words(sheet, trials, listed_forms))
