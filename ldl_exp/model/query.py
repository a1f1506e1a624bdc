"""A block of meanings to be produced, and forms that are proposed for them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ldl_exp.model.cues.inventory import Words
from ldl_exp.model.mappings import Mappings
from ldl_exp.model.maps.positions import PositionMaps, Support
from ldl_exp.numerics.arrays import Floats, Ints, Sparse
from ldl_exp.numerics.neighbours import nearest_binary_rows
from ldl_exp.numerics.path_sums import shadows_of
from ldl_exp.numerics.products import dense_sparse_t
from ldl_exp.numerics.row_products import RowProducts
from ldl_exp.numerics.similarity import standardise
from ldl_exp.numerics.workspace import Workspace


@dataclass(frozen=True)
class Bases:
    """For each meaning a form to start from, or "". They are citation forms, unless `meanings` say what they mean."""

    spelled: pd.Series
    meanings: Floats | None = None

    def __getitem__(self, block: slice | Ints) -> Bases:
        return Bases(self.spelled.iloc[block], None if self.meanings is None else self.meanings[block])


class Query:
    """`meanings` (count x dimensions), and what the maps make of them.

    It lasts for one question. Each product is computed once, for all decoders and whatever their settings.
    It is a block `among` so many meanings of that question.
    """

    def __init__(
        self,
        mappings: Mappings,
        meanings: Floats,
        cue_products: RowProducts | None,
        work: Workspace,
        bases: Bases | None = None,
        among: int | None = None,
    ) -> None:
        self.mappings, self.meanings, self.cue_products, self.work = mappings, meanings, cue_products, work
        self.bases, self.among = bases, among or len(meanings)
        self._neighbours = np.empty((len(meanings), 0), dtype=np.int32)

    def __len__(self) -> int:
        return len(self.meanings)

    def with_cues(self, predicted: Floats) -> Query:
        """Set Ĉ, where it comes from another G than that of the mappings."""
        self.predicted_cues = predicted
        return self

    def one(self, row: int) -> Query:
        """One of its meanings, with its ĉ and positional support."""
        rows = slice(row, row + 1)
        own = Query(self.mappings, self.meanings[rows], self.cue_products, self.work)
        own.support = Support(self.support.values[rows], self.support.columns)
        return own.with_cues(self.predicted_cues[rows])

    @cached_property
    def standardised(self) -> Floats:
        return standardise(self.meanings)

    @cached_property
    def cue_dots(self) -> Floats:
        """The product of each standardised meaning with each cue's row of F."""
        assert self.cue_products is not None
        return self.standardised @ self.cue_products.vectors.T

    @cached_property
    def shadows(self) -> tuple[Floats, Floats]:
        assert self.cue_products is not None
        return shadows_of(self.standardised, self.cue_products.vectors)

    @property
    def _positions(self) -> PositionMaps:
        assert self.mappings.positions is not None
        return self.mappings.positions

    @property
    def _position_inputs(self) -> Floats:
        return self.meanings if self._positions.from_meanings else self.predicted_cues

    @cached_property
    def _half_support(self) -> Floats:
        return self._positions.times_first(self._position_inputs)

    @cached_property
    def predicted_cues(self) -> Floats:
        """Ĉ (count x cues)."""
        positions = self.mappings.positions
        with self.work.timed("support"):
            if positions is not None and positions.way_back is not None:
                return dense_sparse_t(self._half_support, positions.way_back, self.work)
            return self.mappings.predicted_cues(self.meanings)

    @cached_property
    def support(self) -> Support:
        """Positional support, for a decoder that `needs_positions`."""
        positions = self._positions
        with self.work.timed("support"):
            if positions.whole is not None:
                return Support(self._position_inputs @ positions.whole, positions.columns)
            return Support(dense_sparse_t(self._half_support, positions.second, self.work), positions.columns)

    def neighbours(self, count: int) -> Ints:
        """The training words (`count` each, or all there are) whose binary rows of C correlate best with ĉ."""
        cues = self.mappings.training.cues
        count = min(count, cues.shape[0])
        if count > self._neighbours.shape[1]:
            self._neighbours = nearest_binary_rows(self.predicted_cues, cues, count, self.work)
        return self._neighbours[:, :count]


@dataclass(frozen=True)
class Proposals:
    """Form i is `spelled[i]`, and is proposed for the query's meaning `meaning[i]`. They are grouped by meaning."""

    meaning: Ints
    spelled: pd.Series
    words: Words | None  # if the cues have paths

    @classmethod
    def of_words(cls, meaning: Ints, words: Words, mappings: Mappings) -> Proposals:
        spelled = mappings.inventory.spell(words.tokens, mappings.vocabulary.forms.separator or "")
        return cls(meaning, pd.Series(spelled, dtype="str"), words)

    @classmethod
    def of_texts(cls, texts: Iterable[Iterable[str]], mappings: Mappings) -> Proposals:
        """From the forms for each meaning in turn. One that is listed twice counts once."""
        distinct = [list(dict.fromkeys(own)) for own in texts]
        meaning = np.repeat(np.arange(len(distinct)), [len(own) for own in distinct])
        return cls.of_forms(meaning, [text for own in distinct for text in own], mappings)

    @classmethod
    def of_forms(cls, meaning: Ints, texts: Iterable[str], mappings: Mappings) -> Proposals:
        forms = mappings.encoder.read(texts, lambda place: "A proposed form")
        return cls(meaning, forms.spelled, mappings.space.encode(forms).words if mappings.encoder.has_paths else None)

    def __len__(self) -> int:
        return len(self.meaning)

    def take(self, places: Ints) -> Proposals:
        words = None if self.words is None else self.words.take(places)
        return Proposals(self.meaning[places], pd.Series(self.spelled.array.take(places)), words)

    def cues(self, mappings: Mappings) -> Sparse:
        """Their rows of C."""
        if self.words is not None:
            return self.words.paths.binary(len(mappings.space))
        return mappings.space.encode(mappings.encoder.stored_forms(self.spelled)).cues
