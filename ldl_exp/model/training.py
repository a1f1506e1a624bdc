"""Fitting. A `Trainer` does each piece of work once, however many models it is asked for."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Protocol

import numpy as np

from ldl_exp.errors import InputError
from ldl_exp.model import warm_start
from ldl_exp.model.cues import CueEncoder, CueSpace, Encoded
from ldl_exp.model.cues.components import fit_space, restore_space
from ldl_exp.model.cues.forms import Forms
from ldl_exp.model.decoders import Decoder
from ldl_exp.model.fitted import Fitted, FittedDecoder, Parts
from ldl_exp.model.history import History
from ldl_exp.model.mappings import Mappings, longest_path
from ldl_exp.model.maps import Examples, Map, Solver
from ldl_exp.model.maps.examples import Direction
from ldl_exp.model.maps.positions import POSITION_RIDGE, PositionMaps
from ldl_exp.model.vocabulary import Vocabulary
from ldl_exp.numerics.arrays import Floats, Ints
from ldl_exp.numerics.ridge import regress, row_picker
from ldl_exp.numerics.row_products import RowProducts
from ldl_exp.numerics.workspace import Workspace


@dataclass(frozen=True)
class Plan:
    """All that a model is going to be asked, so that its fit can leave out the rest. Such a model cannot be saved.

    It will understand and produce so many `words`. It gets G only for a decoder, or if it `measures_production`.
    For few words, G and the positional maps stay in factors, which is cheaper than forming them.
    """

    words: int
    measures_production: bool = False


def events_for(forms: Sequence[str], training_forms: Iterable[str]) -> tuple[Ints, int]:
    """The training words that a list of forms stands for, and how many of its forms are none.

    A form stands for each of its homophones in turn.
    """
    words = defaultdict(list)
    for word, form in enumerate(training_forms):
        words[form].append(word)
    events = [word for form in forms for word in words.get(form, [])]
    if not events:
        raise InputError("solver.events lists no training word. Write one form on each line, as in the lexicon.")
    return np.array(events), sum(form not in words for form in forms)


def fit_cue_space(encoder: CueEncoder, forms: Forms, start: Fitted | None) -> CueSpace:
    """Return the cues of the training `forms`, after those of the `start` model if there is one."""
    if start is None:
        return fit_space(encoder, forms)
    warm_start.check_cues(start.mappings, encoder)
    return restore_space(encoder, start.mappings.space.state()).extended(forms)


def _get_decoder_key(decoder: Decoder) -> Hashable:
    """Return the cache key. A subclass may inherit `fit_key` and still override `fit` or `prepare`."""
    return type(decoder).fit, type(decoder).prepare, decoder.fit_key


class MapFitter(Protocol):
    """The methods of `Solver` that a `Trainer` calls."""

    def fit(self, examples: Examples, direction: Direction) -> Map: ...

    def get_derived_values(self, examples: Examples, direction: Direction, fitted: Map) -> dict[str, float]: ...


@dataclass
class Trainer:
    """One vocabulary with its cues, meanings and solver. Sweeps and studies keep it, to try other decoders."""

    vocabulary: Vocabulary
    encoder: CueEncoder
    space: CueSpace
    encoded: Encoded
    training: Encoded
    solver: Solver
    examples: Examples
    inherited: History = field(default_factory=History)
    maps: dict[Direction, Map] = field(default_factory=dict)  # those fitted so far
    map_fitter: MapFitter | None = None  # replaces `solver`, as in a run with phases
    _decoders: dict[Hashable, FittedDecoder] = field(default_factory=dict)
    _notes: dict[Hashable, list[str]] = field(default_factory=dict)  # by direction or decoder key

    @classmethod
    def in_space(
        cls, space: CueSpace, vocabulary: Vocabulary, meanings: Floats, parts: Parts, work: Workspace
    ) -> Trainer:
        with work.timed("cues"):
            encoded = space.encode(vocabulary.forms)
            training = encoded.take(vocabulary.training)
        examples = Examples(
            training.cues, meanings, vocabulary.training, parts.seed, work, features=vocabulary.features
        )
        without_tokens = replace(vocabulary, forms=replace(vocabulary.forms, tokens=None))
        return cls(without_tokens, parts.cues, space, encoded, training, parts.solver, examples)

    @classmethod
    def of(
        cls,
        vocabulary: Vocabulary,
        meanings: Floats,
        parts: Parts,
        work: Workspace,
        *,
        frequency: Floats | None = None,
        events: Ints | None = None,
        start: Fitted | None = None,
        space: CueSpace | None = None,
    ) -> Trainer:
        """Find the cues. `meanings` is S, which is not copied.

        `frequency` covers the whole vocabulary, `events` are training words, and `start` is a model to go on from.
        `space` is the cue space, if the caller has fitted it.
        """
        encoder, solver = parts.cues, parts.solver
        if (start or events is not None) and not solver.is_incremental:
            raise InputError(f"solver={solver.label} takes no events and no start. Use solver=widrow_hoff.")
        counts = None if frequency is None else frequency[vocabulary.training]
        if solver.needs_frequency and counts is None:
            raise InputError(f"solver={solver.label} needs counts. Give them to fit as frequency=.")
        if solver.needs_frequency and not np.any(counts):
            raise InputError("Every training word has a frequency of 0. Check dataset.frequency.")
        if space is None:
            with work.timed("cues"):
                space = fit_cue_space(encoder, vocabulary.training_forms, start)
        trainer = cls.in_space(space, vocabulary, meanings, parts, work)
        trainer.examples.frequency, trainer.examples.events = counts, events
        if start:
            warm_start.check_meanings(start.mappings, vocabulary, meanings)
            trainer.examples.start, trainer.inherited = warm_start.matrices_of(start.mappings), start.history()
        return trainer

    @contextmanager
    def _capture_notes(self, key: Hashable) -> Iterator[None]:
        """Store under `key` the notes that are added to `examples.notes` in this context."""
        self.examples.notes = self._notes[key] = []
        try:
            yield
        finally:
            self.examples.notes = []

    def get_notes(self, directions: Iterable[Direction], decoders: Iterable[Decoder]) -> list[str]:
        """Return the notes from fitting these maps and decoders, and none from any others."""
        keys = [*directions, *map(_get_decoder_key, decoders)]
        return [note for key in keys for note in self._notes.get(key, ())]

    def get_derived_values(self, directions: Iterable[Direction], fitted: Fitted) -> dict[str, float]:
        """Return, by metric name, the values derived from the data for these maps and the decoders of `fitted`."""
        fitter = self.map_fitter or self.solver
        groups = [("solver", fitter.get_derived_values(self.examples, d, self._map(d))) for d in directions]
        groups += [(d.settings.kind, d.settings.get_derived_values(d.learnt, fitted.mappings)) for d in fitted.decoders]
        return {f"{group}/{name}": value for group, values in groups for name, value in values.items()}

    def _map(self, direction: Direction) -> Map:
        if direction not in self.maps:
            with self._capture_notes(direction):
                self.maps[direction] = (self.map_fitter or self.solver).fit(self.examples, direction)
        return self.maps[direction]

    @cached_property
    def _formed_production(self) -> Map:
        return self._map("production").formed()

    def _linear_stand_in(self) -> Floats:
        """The end state's F."""
        examples = self.examples
        picker = row_picker(examples.rows, len(examples.all_meanings))
        return regress(examples.cue_ridge(POSITION_RIDGE), examples.cues, picker, examples.all_meanings)

    @cached_property
    def _cue_vectors(self) -> Floats:
        matrix = self._map("comprehension").matrix
        return self._linear_stand_in() if matrix is None else matrix

    @cached_property
    def _products(self) -> RowProducts:
        return RowProducts(self._cue_vectors, self.examples.work)

    @cached_property
    def _positions(self) -> PositionMaps:
        words, inventory = self.training.words, self.space.inventory
        assert words is not None and inventory is not None
        ridge = self.examples.cue_ridge(POSITION_RIDGE)
        return PositionMaps.fit(words.paths, self.training.cues, longest_path(words, inventory), ridge)

    @cached_property
    def _formed_positions(self) -> PositionMaps:
        return self._positions.formed(self._formed_production.matrix).with_shortcut(self.training.cues)

    def _mappings(self, parts: Parts, plan: Plan | None) -> Mappings:
        meanings, comprehension, decoders = self.examples.all_meanings, self._map("comprehension"), parts.decoders
        production = positions = vectors = None
        many_words = plan is None or plan.words > meanings.shape[1]
        needs_positions = any(decoder.needs_positions for decoder in decoders)
        if plan is None or plan.measures_production or (needs_positions and many_words):
            production = self._formed_production
        elif any(decoder.needs_production for decoder in decoders):
            production = self._map("production")
            production = self._formed_production if production.is_worth_forming(plan.words) else production
        if needs_positions:
            positions = self._formed_positions if many_words else self._positions
        if comprehension.matrix is not None or any(decoder.needs_paths for decoder in decoders):
            vectors = self._cue_vectors
        products = self._products if plan and decoders and vectors is not None else None
        return Mappings(
            self.vocabulary, self.encoder, self.space, self.encoded, self.training, meanings,
            comprehension, production, positions, vectors, parts.similarity, products,
        )  # fmt: skip

    def _decoder(self, decoder: Decoder, mappings: Mappings) -> FittedDecoder:
        if (key := _get_decoder_key(decoder)) not in self._decoders:
            with self._capture_notes(key):
                learnt = decoder.fit(mappings, self.examples)
            self._decoders[key] = FittedDecoder(decoder, learnt, decoder.prepare(learnt, mappings))
        return replace(self._decoders[key], settings=decoder)

    def fit(self, parts: Parts, plan: Plan | None = None) -> Fitted:
        """`parts` may have any decoders and scorer. Without a `plan`, the model can answer anything and be saved."""
        assert (parts.cues, parts.solver, parts.seed) == (self.encoder, self.solver, self.examples.seed)
        examples, decoders = self.examples, parts.decoders
        with examples.work.stage("fit"):
            mappings = self._mappings(parts, plan)
            if decoders and not any(decoder.needs_production for decoder in decoders):
                examples.forget_ridges()  # no positional map needs them, and a network needs the memory
            fitted = tuple(self._decoder(decoder, mappings) for decoder in decoders)
            feature_space = None if plan else examples.feature_space
        return Fitted(mappings, parts, fitted, feature_space, self.inherited)
