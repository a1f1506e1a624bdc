"""Datasets in a standard that gives phones, by their folder or their metadata file."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, ClassVar, Literal

import pandas as pd
from annotated_types import MinLen

from ldl_exp.data.datasets import Dataset
from ldl_exp.data.lexicon import Lexicon
from ldl_exp.data.non_words import is_gap
from ldl_exp.data.readers.cldf import cldf_package
from ldl_exp.data.readers.files import existing
from ldl_exp.data.readers.packages import Package
from ldl_exp.data.readers.paralex import paralex_package
from ldl_exp.data.sheet import Sheet
from ldl_exp.digests import digest_of, path_digest
from ldl_exp.errors import InputError, listing
from ldl_exp.model.cues.letters import graphemes

TOKENS = "tokens"


def _spaced_letters(spellings: pd.Series) -> pd.Series:
    spaced = spellings.map(lambda form: " ".join(graphemes(form.replace(" ", "_")))).astype("str")
    return spaced.mask(is_gap(spellings), spellings)


@dataclass(frozen=True, kw_only=True)
class Packaged(Dataset):
    """The forms are in a column `tokens`: the dataset's phones or, if it gives none, its spellings' letters."""

    phones_column: ClassVar[str]
    spelling_column: ClassVar[str]

    form: str = TOKENS
    variants: Literal["split", "whole"] | None = "whole"  # both standards give each variant a row
    path: str | None = None

    @abstractmethod
    def package(self, path: Path) -> Package: ...

    def phones(self, given: pd.Series) -> pd.Series:
        return given

    def _location(self) -> Path:
        return existing(self.path or None, "dataset.path", or_folder=True)

    def files(self, path: Path, key: str) -> dict[str, Path]:
        return {f"{key}.file{number}": file for number, file in enumerate(self.package(path).files, 1)}

    def inputs(self) -> dict[str, Path]:
        return self.files(self._location(), "dataset")

    def has_phones(self, column: str | None) -> bool:
        return (column or self.form).casefold() in (TOKENS, self.phones_column.casefold())

    def sheet(self) -> Sheet:
        return self.read(self._location())

    def read(self, path: Path) -> Sheet:
        package = self.package(path)
        sheet = package.read()
        phones, spellings = sheet.cells.get(self.phones_column), sheet.cells.get(self.spelling_column)
        if phones is not None and not is_gap(phones).all():
            tokens = self.phones(phones)
        elif spellings is not None:
            tokens = _spaced_letters(spellings)
            sheet = sheet.noting(f"The dataset gives no phones, so the letters of {spellings.name} are the tokens.")
        else:
            raise InputError(f"{sheet.names[0]} has no forms. It needs {self.phones_column} or {self.spelling_column}.")
        return replace(
            sheet,
            cells=sheet.cells.assign(**{TOKENS: tokens}),
            digest=digest_of("".join(map(path_digest, package.files)).encode()),
            spelling=None if spellings is None else self.spelling_column,
        )


@dataclass(frozen=True, kw_only=True)
class Paralex(Packaged):
    """The table of forms, with the columns of the table of lexemes."""

    phones_column: ClassVar[str] = "phon_form"
    spelling_column: ClassVar[str] = "orth_form"

    features: tuple[str, ...] = ("lexeme", "cell")
    feature_separator: Annotated[str, MinLen(1)] | None = "."

    def package(self, path: Path) -> Package:
        return paralex_package(path)


@dataclass(frozen=True, kw_only=True)
class Cldf(Packaged):
    """The FormTable, with the columns of the ParameterTable. A concept is the lexeme."""

    phones_column: ClassVar[str] = "Segments"
    spelling_column: ClassVar[str] = "Form"

    features: tuple[str, ...] = ("Parameter_ID",)

    def package(self, path: Path) -> Package:
        return cldf_package(path)

    def phones(self, given: pd.Series) -> pd.Series:
        """A + marks the edge of a morpheme and is no phone. Of source/sound, the sound counts."""
        return given.str.replace(r"(^| )\+|[^ /]+/", "", regex=True).str.strip()

    def lexicon(self, sheets: list[Sheet]) -> Lexicon:
        lexicon = super().lexicon(sheets)
        languages = lexicon.sheet.cells.get("Language_ID", pd.Series()).unique()
        if len(languages) > 1 and "language_id" not in " ".join([*self.filter, *self.features]).casefold():
            raise InputError(
                f"The dataset has {len(languages):,} languages ({listing(languages, 6)}). Choose one with "
                f"dataset.filter=[Language_ID={languages[0]}], or several with | between."
            )
        return lexicon
