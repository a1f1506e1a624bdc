"""What is to be produced: meanings from features or vectors, and the forms to start from."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ldl_exp.errors import InputError
from ldl_exp.model.fitted import Fitted
from ldl_exp.model.meanings.feature_space import as_learnt, described
from ldl_exp.model.meanings.features import Features
from ldl_exp.model.meanings.vectors import checked
from ldl_exp.model.query import Bases
from ldl_exp.model.questions.wugs import Wugs
from ldl_exp.model.vocabulary import Vocabulary
from ldl_exp.numerics.arrays import Bools, Floats, Ints, wrap_single_row
from ldl_exp.numerics.workspace import Workspace
from ldl_exp.settings import check_ordered
from ldl_exp.text import column_text


@dataclass(frozen=True)
class Request:
    """`about` has columns that describe each meaning. A decoder that edits bases gets `for_editing` instead."""

    meanings: Floats
    for_editing: Floats
    bases: Bases | None
    about: pd.DataFrame

    def __len__(self) -> int:
        return len(self.meanings)

    def take(self, rows: Ints) -> Request:
        bases, about = None if self.bases is None else self.bases[rows], self.about.iloc[rows].reset_index(drop=True)
        return Request(self.meanings[rows], self.for_editing[rows], bases, about)


def matched(counts: Mapping[str, int]) -> list[Ints]:
    """For arguments of these lengths, the rows that go together. One of a single row goes with all."""
    most = max(counts.values())
    if any(count not in (1, most) for count in counts.values()):
        given = " and ".join(f"{count:,} of {name}" for name, count in counts.items())
        raise InputError(f"There are {given}. Give as many of each, or just one.")
    return [np.arange(most) % count for count in counts.values()]


def _bundles(given: Any, known: Features) -> pd.DataFrame:
    given = given.to_dict() if isinstance(given, pd.Series) else given
    try:
        bundles = pd.DataFrame([given] if isinstance(given, Mapping) else given)
    except ValueError, TypeError:
        bundles = pd.DataFrame()
    if bundles.empty or isinstance(bundles.columns, pd.RangeIndex):
        raise InputError("Give features as a dictionary from column to value or as a DataFrame, or give vectors=.")
    if not known.columns:
        raise InputError("This model was trained without features (dataset.features). Give it vectors instead.")
    return as_learnt(bundles, known)


def _read_bases(fitted: Fitted, base: Any) -> pd.Series:
    check_ordered(base, "base")
    is_single = base is None or isinstance(base, str)
    if not is_single and not np.iterable(base):
        raise InputError(f"base has type {type(base).__name__}. Give a form as a string, or a list of forms.")
    texts = column_text(pd.Series([base] if is_single else list(base), dtype=object))
    bases = fitted.parts.cues.read_bases(texts, lambda place: f"Base {place + 1}")
    fitted.mappings.vocabulary.forms.check_written_alike(bases, "the base")
    return bases


def _of_vectors(fitted: Fitted, vectors: ArrayLike, base: Any) -> Request:
    """A base that the model cannot take for a citation form means what it is understood as."""
    mappings = fitted.mappings
    meanings = mappings.check_width(checked(wrap_single_row(vectors), "vectors"))
    if base is None:
        return Request(meanings, meanings, None, pd.DataFrame(index=range(len(meanings))))
    given = _read_bases(fitted, base)
    rows, own = matched({"vectors": len(meanings), "base": len(given)})
    spelled, understood = given.iloc[own].reset_index(drop=True), None
    if mappings.vocabulary.bases is None:
        understood = mappings.predicted_meanings(mappings.space.encode(mappings.encoder.stored_forms(spelled)).cues)
    return Request(meanings[rows], meanings[rows], Bases(spelled, understood), pd.DataFrame({"base": spelled}))


@dataclass(frozen=True)
class _Asked:
    """Bundles of features under the model's own headers, each with a base or "", and that base's features."""

    wanted: pd.DataFrame
    bases: pd.Series
    of_bases: pd.DataFrame

    @classmethod
    def of(cls, fitted: Fitted, features: Any, base: Any, base_features: Any) -> _Asked:
        """A lexeme whose citation form the model knows needs no base."""
        vocabulary, given = fitted.mappings.vocabulary, _read_bases(fitted, base)
        known, listed = vocabulary.features, vocabulary.bases
        wanted = _bundles(features, known)
        parts = (wanted, given, _bundles({known.columns[0]: ""} if base_features is None else base_features, known))
        rows = matched(dict(zip(("features", "base", "base_features"), map(len, parts), strict=True)))
        wanted, bases, of_bases = (part.iloc[own].reset_index(drop=True) for part, own in zip(parts, rows, strict=True))
        if listed is not None:
            by_lexeme = listed[listed != ""].groupby(vocabulary.features.lexemes).first().drop("", errors="ignore")
            bases = bases.mask(bases == "", wanted.iloc[:, 0].map(by_lexeme)).fillna("")
        return cls(wanted, bases, of_bases)

    def new_words(self, vocabulary: Vocabulary) -> Bools:
        """The rows whose meaning must come from their base."""
        known, lexemes = vocabulary.features, self.wanted.iloc[:, 0]
        if len(known.columns) < 2:
            if vocabulary.bases is None and (self.bases != "").any():
                raise InputError("A new word needs a model with a column for the lexeme and others for its features.")
            return np.zeros(len(lexemes), dtype=bool)
        is_word = pd.MultiIndex.from_frame(self.wanted).isin(pd.MultiIndex.from_frame(known.cells))
        is_new = ~is_word & ~lexemes.isin(known.lexemes.iloc[vocabulary.training].replace("", None))
        if len(unknown := lexemes[is_new & (lexemes != "") & (self.bases == "")]):
            raise InputError(
                f"The model has not learnt the lexeme {unknown.iloc[0]!r}. To inflect a new word, give a form of it: "
                "--base FORM, or in Python base=."
            )
        return (is_new & (self.bases != "")).to_numpy()


def _of_features(fitted: Fitted, features: Any, base: Any, base_features: Any, work: Workspace) -> Request:
    mappings, space, vocabulary = fitted.mappings, fitted.feature_space, fitted.mappings.vocabulary
    assert space is not None
    asked = _Asked.of(fitted, features, base, base_features)
    is_wug, wanted, bases = asked.new_words(vocabulary), asked.wanted.copy(), asked.bases
    if not is_wug.any():
        meanings, about = space.compose(wanted, vocabulary.features, mappings.meanings)
        return Request(meanings, meanings, Bases(bases), about if base is None else about.assign(base=bases))
    forms = mappings.encoder.stored_forms(bases[is_wug].reset_index(drop=True))
    wugs = Wugs.of(fitted, forms, wanted[is_wug], asked.of_bases[is_wug], work)
    wanted[is_wug] = wugs.cells.to_numpy()
    meanings, about = space.compose(wanted, vocabulary.features, mappings.meanings)
    for_editing, of_bases = meanings.copy(), np.zeros_like(meanings)
    meanings[is_wug], for_editing[is_wug], of_bases[is_wug] = wugs.meanings, wugs.of_cells, wugs.of_base_cells
    about = about.assign(base=bases, base_features="", missing_features=about["missing_features"].mask(is_wug, ""))
    about.loc[is_wug, "base_features"] = described(wugs.base_cells)
    are_citation_forms = vocabulary.bases is not None and base_features is None
    return Request(
        meanings, for_editing, Bases(bases) if are_citation_forms else Bases(bases.where(is_wug, ""), of_bases), about
    )


def request_of(
    fitted: Fitted, features: Any, vectors: ArrayLike | None, base: Any, base_features: Any, work: Workspace
) -> Request:
    if (features is None) == (vectors is None):
        raise InputError("Give either features or vectors to produce forms for.")
    if base_features is not None and (base is None or features is None):
        raise InputError("base_features describe a base that is inflected by features. Give base and features too.")
    if vectors is not None:
        return _of_vectors(fitted, vectors, base)
    return _of_features(fitted, features, base, base_features, work)
