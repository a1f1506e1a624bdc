"""Datasets: where the table of words comes from, and which of its columns mean what."""

from dataclasses import dataclass, replace
from functools import partial, reduce
from pathlib import Path
from typing import Annotated, ClassVar, Literal

import numpy as np
import pandas as pd
from annotated_types import MinLen

from ldl_exp.data.conditions import meeting_all
from ldl_exp.data.lexicon import Lexicon
from ldl_exp.data.missing_values import blank_missing_text
from ldl_exp.data.non_words import is_gap, reasons_to_leave_out
from ldl_exp.data.readers.files import existing
from ldl_exp.data.readers.numbers import read_numbers
from ldl_exp.data.sheet import Sheet
from ldl_exp.data.variants import find_variants, with_variants
from ldl_exp.errors import InputError
from ldl_exp.model.cues import CueEncoder
from ldl_exp.model.cues.letters import are_spaced_phones
from ldl_exp.model.meanings.features import SEPARATOR, Features, separator_in
from ldl_exp.numerics.arrays import Ints
from ldl_exp.registry import Option
from ldl_exp.settings import RowChoices

_SAMPLE_ROWS = 500
_TAGS_WITH_BAR = r"[A-Z.]+\|[A-Z0-9.]+;"


@dataclass(frozen=True, kw_only=True)
class Dataset(Option):
    """The settings that every dataset has.

    Parameters
    ----------
    name
        For titles and tables. None is the name of the option.
    form, features, frequency
        Headers of columns. The first of the features is the lexeme.
    decimal
        The decimal mark of all numbers. None is whichever fits each column.
    filter
        Conditions that every row must meet, such as Voice=active.
    variants
        Whether a cell such as "dreamed, dreamt" is split into rows or stays whole. With None, cells that look like
        variants are split in the kinds of dataset that `expects_variants`, and refused in others.
    """

    group: ClassVar[str] = "dataset"
    expects_variants: ClassVar[bool] = False
    advice_on_columns: ClassVar[str] = ""  # for a table in which the column of forms is not found

    name: str | None = None
    form: str = "Word"
    features: tuple[str, ...] = ()
    feature_separator: Annotated[str, MinLen(1)] | None = SEPARATOR
    frequency: str | None = None
    decimal: Literal[".", ","] | None = None
    filter: RowChoices = ()
    variants: Literal["split", "whole"] | None = None

    @property
    def label(self) -> str:
        return self.name or self.kind

    @property
    def title(self) -> str:
        """Its own name, or else that of its file."""
        path = getattr(self, "path", None)
        return Path(path).name if path and self.label == self.kind else self.label

    @property
    def columns(self) -> list[str]:
        return [self.form, *self.features, *filter(None, [self.frequency])]

    def sheet(self) -> Sheet:
        """The dataset's own table."""
        return self.read(self.inputs()["dataset"])

    def read(self, path: Path) -> Sheet:
        """Another file of this dataset's kind."""
        raise InputError(f"dataset={self.label} reads no files. Add dataset=table or dataset=unimorph.")

    def files(self, path: Path, key: str) -> dict[str, Path]:
        """All that `read` opens for the `path` that the setting `key` names."""
        return {key: existing(path, key)}

    def has_phones(self, column: str | None) -> bool:
        """Whether this column, or else that of the forms, is known to have spaces between its phones."""
        return False

    def check_cues(self, cues: CueEncoder) -> None:
        """Refuse cues that do not suit this kind of dataset."""

    def _variants_in(self, sheet: Sheet, column: str, features: list[str]) -> dict[int, list[str]]:
        if self.variants == "whole":
            return {}
        lexemes = sheet.cells[features[0]] if features and features[0] != column else None
        return find_variants(sheet.cells[column], lexemes, every_sign=self.variants == "split")

    def spellings(self, lexicon: Lexicon, name: str | None, key: str) -> pd.Series:
        """The forms in the column that the setting `key` names, which must have one in each row."""
        texts = lexicon.column(name, key)
        if texts.name != lexicon.form_column:
            gaps = np.flatnonzero(is_gap(texts))
            for row in [*gaps, *self._variants_in(lexicon.sheet, str(texts.name), lexicon.features.columns)]:
                raise InputError(
                    f"{lexicon.sheet.place(row)}: {texts.iloc[row]!r} in the column {texts.name} is not one form. "
                    f"Name that column in dataset.form and not in {key}, so that its gaps and variants are handled."
                )
        return texts

    def _clean_features(self, cells: pd.DataFrame, form: str, features: list[str]) -> dict[str, pd.Series]:
        """Return the feature columns without missing-value markers, and with MorphyNet's N|GEN;SG as N;GEN;SG."""
        cleaned, forms = {}, cells[form]
        has_phones = self.has_phones(None) or are_spaced_phones(forms.head(_SAMPLE_ROWS).tolist())
        for column in features:
            is_lexeme = column == features[0]
            if column == form or (is_lexeme and has_phones):
                continue  # beside phones, the lexeme is the word's spelling
            values = blank_missing_text(cells[column], forms if is_lexeme else None)
            is_divided = separator_in(column, features, self.feature_separator) == SEPARATOR
            if is_divided and values.str.match(_TAGS_WITH_BAR).any():
                values = values.str.replace("|", SEPARATOR)
            cleaned[column] = values
        return cleaned

    def _whole(self, sheets: list[Sheet]) -> tuple[Sheet, str, list[str]]:
        """The tables as one, with the headers of its forms and features."""
        for part in sheets:
            part.column(self.form, "dataset.form", self.advice_on_columns)
            for name in self.features:
                part.column(name, "dataset.features")
        whole = reduce(Sheet.followed_by, sheets)
        form = whole.column(self.form, "dataset.form")
        features = list(dict.fromkeys(whole.column(name, "dataset.features") for name in self.features))
        cells = whole.cells.assign(**self._clean_features(whole.cells, form, features))
        return replace(whole, cells=cells, stated_decimal=self.decimal), form, features

    def _one_form_per_row(self, sheet: Sheet, form: str, features: list[str], rows: int) -> tuple[Sheet, Ints]:
        variants = self._variants_in(sheet, form, features)
        if not variants:
            return sheet, sheet.cells.index.to_numpy()
        row = next(iter(variants))
        example = f"{sheet.place(row)}: {sheet.cells[form].iloc[row][:60]!r}"
        if self.variants is None and not self.expects_variants:
            raise InputError(
                f"{example} looks like several forms. Add dataset.variants=split to give each a row, or "
                "dataset.variants=whole if it is one form."
            )
        note = f"{len(variants):,} cells hold several forms, and each form has a row of its own ({example})."
        return with_variants(sheet.noting(note), form, variants, rows)

    def lexicon(self, sheets: list[Sheet]) -> Lexicon:
        """The words of these tables that pass the filter."""
        whole, form, features = self._whole(sheets)
        reasons = reasons_to_leave_out(whole, form, features)
        sheet, others = whole.keep(reasons == ""), whole.keep(reasons != "")
        if not len(sheet):
            raise InputError(f"{whole.names[0]} has no word in the column {form}. Check dataset.form.")
        separators = partial(separator_in, feature_columns=features, separator=self.feature_separator)
        sheet = sheet.keep(meeting_all(sheet, self.filter, separators, "dataset.filter"))
        if not len(sheet):
            raise InputError("No row meets all the conditions of dataset.filter. Loosen them.")
        sheet, input_rows = self._one_form_per_row(sheet, form, features, len(whole))
        frequency = None
        if self.frequency is not None:
            frequency = read_numbers(sheet, sheet.column(self.frequency, "dataset.frequency"), counts=True)
        left_out = pd.DataFrame({"reason": reasons[reasons != ""], "place": [*map(others.place, range(len(others)))]})
        found = Features.of(sheet.cells[features], self.feature_separator)
        return Lexicon(sheet, form, found, frequency, tuple(map(len, sheets)), input_rows, left_out, others.cells)
