"""Widrow-Hoff learning in phases. Each phase has a model of its own, which no word of a later phase affects."""

from collections import deque
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ldl_exp.data.phases import Schedule
from ldl_exp.experiment.meaning_source import MeaningSource
from ldl_exp.model.cues import CueEncoder, CueSpace
from ldl_exp.model.fitted import Fitted, Parts
from ldl_exp.model.maps import Examples, LinearMap, Map
from ldl_exp.model.maps.events import check_event_count
from ldl_exp.model.maps.examples import Direction
from ldl_exp.model.maps.updates import RATE_SETTINGS, Learner
from ldl_exp.model.maps.widrow_hoff import TOO_MANY_EVENTS, WidrowHoff
from ldl_exp.model.training import Trainer, fit_cue_space
from ldl_exp.model.vocabulary import Vocabulary
from ldl_exp.numerics.arrays import Bools, Floats
from ldl_exp.numerics.workspace import Advance, Workspace

type Keys = Sequence[Hashable]  # identify the cues or the dimensions of a map across phases


def _get_cumulative_masks(schedule: Schedule) -> list[Bools]:
    """Return, for each phase, which words occur in it or in an earlier one."""
    return list(np.logical_or.accumulate(schedule.members))


def _is_refitted(encoder: CueEncoder, space: CueSpace, start: Fitted | None) -> bool:
    """Return whether `space` gets new cues by being fitted again, because its class does not implement `extended`.

    Principal components are never refitted: that would change what the learnt weights mean.
    """
    return type(space).extended is CueSpace.extended and encoder.components is None and start is None


def fit_phase_spaces(
    encoder: CueEncoder, vocabulary: Vocabulary, schedule: Schedule, start: Fitted | None
) -> list[CueSpace]:
    """Return the cue space of each phase, and last that of all training words."""
    is_training = ~vocabulary.heldout
    previous, *masks = [mask & is_training for mask in [*_get_cumulative_masks(schedule), is_training]]
    spaces = [fit_cue_space(encoder, vocabulary.forms.take(np.flatnonzero(previous)), start)]
    for mask in masks:
        space, added, previous = spaces[-1], np.flatnonzero(mask & ~previous), mask
        if len(added) and _is_refitted(encoder, space, start):
            space = encoder.fit(vocabulary.forms.take(np.flatnonzero(mask)))
        elif len(added):
            space = space.extended(vocabulary.forms.take(added))
        spaces.append(space)
    return spaces


def _reindex_axis(weights: Floats, axis: int, old_keys: Keys, new_keys: Keys) -> Floats:
    """Reorder `axis` from `old_keys` to `new_keys`, with zeros for new keys. Trailing zeros may be omitted."""
    if list(old_keys) == list(new_keys[: len(old_keys)]):
        return weights
    indices = {key: index for index, key in enumerate(old_keys)}
    padded = np.insert(weights, len(old_keys), 0, axis)
    return padded.take([indices.get(key, len(old_keys)) for key in new_keys], axis)


@dataclass(frozen=True)
class PhaseModel:
    """The model of the words in `mask`, which are those of phases 0 to `index`. Its maps are updated in place."""

    index: int
    mask: Bools
    trainer: Trainer
    keys: tuple[Keys, Keys]  # of its cues and its dimensions

    def transfer_weights(self, direction: Direction, keys: tuple[Keys, Keys]) -> Floats:
        """Return F or G as `Examples.start` for a model whose cues and dimensions have these `keys`."""
        weights, axes = self.trainer.maps[direction].matrix, (0, 1) if direction == "comprehension" else (1, 0)
        assert weights is not None
        for axis, old_keys, new_keys in zip(axes, self.keys, keys, strict=True):
            weights = _reindex_axis(weights, axis, old_keys, new_keys)
        return weights


@dataclass(frozen=True)
class PhasedLearning:
    """The `MapFitter` of a fold with phases. `spaces` are from `fit_phase_spaces`.

    Each method's `examples` are those of the whole fold.
    """

    schedule: Schedule
    vocabulary: Vocabulary
    spaces: list[CueSpace]
    meanings: MeaningSource
    parts: Parts
    start: Fitted | None
    _default_rates: dict[Direction, dict[int, float]] = field(default_factory=dict)  # by phase index

    def _get_cue_keys(self, space: CueSpace) -> Keys:
        return space.names() if _is_refitted(self.parts.cues, space, self.start) else range(len(space))

    def _build_model(self, index: int, mask: Bools, examples: Examples) -> PhaseModel:
        work, space = Workspace(examples.work.memory / 2**20, examples.work.threads), self.spaces[index]
        meanings, dimension_keys = self.meanings.build_meanings(mask, self.vocabulary.heldout, work)
        trainer = Trainer.in_space(space, self.vocabulary.take(np.flatnonzero(mask)), meanings, self.parts, work)
        if examples.frequency is not None:
            trainer.examples.frequency = examples.frequency[mask[self.vocabulary.training]]
        return PhaseModel(index, mask, trainer, (self._get_cue_keys(space), dimension_keys))

    def learn_phases(
        self, examples: Examples, directions: Sequence[Direction], advance: Advance
    ) -> Iterator[tuple[PhaseModel, int]]:
        """Learn the maps of `directions` in step. At each checkpoint, yield the phase's model and the event count."""
        solver, phases, previous = self.parts.solver, self.schedule.phases, None
        assert isinstance(solver, WidrowHoff)
        check_event_count(event_count := sum(phase.events for phase in phases), TOO_MANY_EVENTS)
        generators = {direction: np.random.default_rng(examples.seed) for direction in directions}
        for index, mask in enumerate(_get_cumulative_masks(self.schedule)):
            model, end = self._build_model(index, mask, examples), int(self.schedule.ends[index])
            span, phase_examples = range(end - phases[index].events, end), model.trainer.examples
            words = np.flatnonzero(self.schedule.members[index][mask][phase_examples.rows])

            def advance_phase(share: float, weight: float = len(span) / event_count / len(directions)) -> None:
                advance(share * weight)

            checkpoints = []
            for direction, rng in generators.items():
                start = {direction: previous.transfer_weights(direction, model.keys)} if previous else examples.start
                phase_examples.start = start
                learner = Learner(phase_examples, direction)
                model.trainer.maps[direction] = LinearMap(learner.weights)
                self._default_rates.setdefault(direction, {})[index] = learner.default_rate
                checkpoints.append(solver.learn_phase(learner, phase_examples, words, span, rng, advance_phase))
            phase_examples.start, start, previous = {}, {}, model  # frees the previous phase's weights
            for done, *_ in zip(*checkpoints, strict=True):
                yield model, done

    def complete_map(self, last: PhaseModel, examples: Examples, direction: Direction) -> Map:
        """Return F or G of the `last` phase for the whole fold. Cues and dimensions of no phase have weights of 0."""
        if last.mask.all():
            return last.trainer.maps[direction]
        weights = last.transfer_weights(direction, (self._get_cue_keys(self.spaces[-1]), self.meanings.raw[1]))
        return LinearMap(Learner(replace(examples, start={direction: weights}), direction).weights)

    def fit(self, examples: Examples, direction: Direction) -> Map:
        with examples.work.progress(f"learning {direction}") as advance:
            ((last, _),) = deque(self.learn_phases(examples, [direction], advance), maxlen=1)
        return self.complete_map(last, examples, direction)

    def get_derived_values(self, examples: Examples, direction: Direction, fitted: Map) -> dict[str, float]:
        """Return the default rate of the first phase, and of each later phase in which it changes."""
        if self.parts.solver.learning_rate(direction) is not None:
            return {}
        name, rates = RATE_SETTINGS[direction], self._default_rates[direction]
        changes = {f"{name}_phase_{i + 1}": rate for i, rate in rates.items() if i and rate != rates[i - 1]}
        return {name: rates[0], **changes}
