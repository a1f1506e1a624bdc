"""What the networks learn from: pairs of forms of one lexeme, drawn anew for each pass."""

from dataclasses import dataclass, replace

import numpy as np
import scipy  # it loads `optimize`, which is slow to import, on first use

from ldl_exp.model.decoders.edits import search
from ldl_exp.model.decoders.edits.alignment import COPY
from ldl_exp.model.decoders.edits.context import Tasks, id_count, steps_towards
from ldl_exp.model.decoders.edits.families import Families
from ldl_exp.numerics.arrays import Arrays, Bools, Floats, Ints, Ragged, squared_lengths

_PARTNERS = 8  # of a word: so many of its family from the nearest cells, and as many from any
# Chances, per word and pass: of being made from another form though it has a citation form, of giving that citation
# form or an invented one, and of being copied whole. And the chance that a pair has a witness.
_FROM_KIN, _TO_BASE, _TO_INVENTED, _COPIED, _WITNESSED = 0.6, 0.1, 0.2, 0.03, 0.7
_RARE, _GRAFTED = 30, 0.7  # a cell with fewer words is taught more often, and then mostly on the stems of other words
_KEPT_COPIES = 0.4  # of the steps deep inside a stem, which teach little
_HIDDEN_SLOTS = 0.08
_MOST_INVENTED, _MOST_MODELS, _MOST_TRIED = 8000, 1000, 5000


def _partners(families: Families, cells: Floats) -> Ragged:
    rng, chosen = np.random.default_rng(0), []
    for word, family in enumerate(families.of_word.tolist()):
        others = families.nearest(family, cells[word], cells)
        others = others[others != word]
        chosen.append(others if len(others) <= _PARTNERS else [*others[:_PARTNERS], *rng.choice(others, _PARTNERS)])
    return Ragged.from_rows(chosen)


def _repeats(cells: Floats) -> Floats:
    _, cell, sizes = np.unique(cells.round(), axis=0, return_inverse=True, return_counts=True)
    own = sizes[cell.ravel()]
    return ((min(_RARE, np.median(own)) / own) ** 0.75 - 1).clip(0)


def _drawn(choices: Ragged, rows: Ints, rng: np.random.Generator) -> Ints:
    """One value from each of these rows, or -1."""
    counts = choices.lengths[rows]
    places = choices.offsets[rows] + (rng.random(len(rows)) * counts).astype(int)
    return np.where(counts > 0, np.append(choices.values, -1)[places], -1)


def _followed_by(forms: Ragged, further: list[Ints]) -> Ragged:
    return Ragged.from_lengths(np.concatenate([forms.values, *further]), [*forms.lengths, *map(len, further)])


@dataclass(frozen=True)
class Lexemes:
    """The training words.

    Parameters
    ----------
    forms, cells
        The words'; then those of each one's citation form, which may be empty; then those of invented forms. `cells`
        ends in a row of zeros.
    partners, invented
        For each word: other words of its lexeme, and forms that were invented for it.
    repeats
        How many more times each word is taught in a pass.
    """

    forms: Ragged
    cells: Floats
    kinds: Ints
    partners: Ragged
    invented: Ragged
    repeats: Floats

    @classmethod
    def of(cls, forms: Ragged, cells: Floats, kinds: Ints, families: Families, are_features: bool) -> Lexemes:
        count = len(families.of_word)
        none, repeats = Ragged.from_rows([[]] * count), _repeats(cells[:count]) * are_features
        return cls(forms, cells.astype(np.float32), kinds, _partners(families, cells), none, repeats)

    def __len__(self) -> int:
        return len(self.partners)

    @property
    def lonely(self) -> Ints:
        """The words that have no citation form, and one partner at most. Without any pair to go by, none."""
        has_base = self.forms.lengths[len(self) : 2 * len(self)] > 0
        return np.flatnonzero(~has_base & (self.partners.lengths < 2) & self.partners.lengths.any())

    def _tasks(self, forms: Ragged, sources: Ints, witnesses: Ints) -> Tasks:
        return Tasks(
            forms.values, forms.offsets, np.ascontiguousarray(sources), np.ascontiguousarray(witnesses), self.kinds
        )

    def with_invented(self, network: Arrays, rng: np.random.Generator) -> Lexemes:
        """The network gives each lonely word a further form, in a cell that the lexeme of a like word has.

        Those forms have errors, but mostly serve as sources. So every real word can teach how its cell is made.
        """
        words = np.sort(rng.permutation(self.lonely)[:_MOST_INVENTED])
        models = rng.permutation(np.flatnonzero(self.partners.lengths))[:_MOST_MODELS]
        distances = squared_lengths(self.cells[models]) - 2 * self.cells[words] @ self.cells[models].T
        like = models[(distances + rng.random(distances.shape, np.float32)).argmin(axis=1)]
        wanted, witnesses = self.cells[_drawn(self.partners, like, rng)], _drawn(self.partners, words, rng)
        tasks, cells = (
            self._tasks(self.forms, words, witnesses),
            np.hstack([wanted, self.cells[words], self.cells[witnesses]]),
        )
        found = dict(search.propose(network, tasks, cells, 1, int(self.forms.lengths.max())))
        new = [task for task in sorted(found) if found[task] != self.forms[words[task]].tolist()]
        return replace(
            self,
            forms=_followed_by(self.forms, [np.array(found[task]) for task in new]),
            cells=np.vstack([self.cells[:-1], wanted[new], self.cells[-1:]]),
            invented=Ragged.from_lengths(
                len(self.forms) + np.arange(len(new)), np.bincount(words[new], minlength=len(self))
            ),
        )

    def costs_of_change(self, networks: list[Arrays], rng: np.random.Generator) -> Floats:
        """For each column of the cells, how much less sure the networks are of an edit that changes it.

        A form that differs in person may tell more of a word than one that differs in voice.
        """
        if not self.partners.lengths.any():
            return np.ones(self.cells.shape[1])
        words = rng.choice(np.flatnonzero(self.partners.lengths), min(_MOST_TRIED, len(self.partners.values)))
        sources, none = _drawn(self.partners, words, rng), np.full(len(words), -1)
        tasks, cells = self._tasks(self.forms, sources, none), self.cells[np.c_[words, sources, none]]
        log_p = search.log_probabilities(networks, tasks, cells.reshape(len(words), -1), np.arange(len(words)), words)
        changes = np.c_[np.abs(cells[:, 0] - cells[:, 1]), np.ones(len(words))].astype(float)
        costs = scipy.optimize.lsq_linear(changes, -log_p.mean(axis=0).clip(-5), (0, np.inf)).x[:-1]
        return (costs + 0.2 * costs.mean()).round(4) + 1e-3

    def _pairs(self, words: Ints, rng: np.random.Generator) -> Ints:
        """Rows of source, witness and target."""

        def chance(share: float) -> Bools:
            return rng.random(len(words)) < share

        bases, kin, invented = words + len(self), _drawn(self.partners, words, rng), _drawn(self.invented, words, rng)
        has_base, witness = (
            self.forms.lengths[bases] > 0,
            np.where(chance(_WITNESSED), _drawn(self.partners, words, rng), -1),
        )
        pairs = [
            np.c_[bases, witness, words][has_base],
            np.c_[kin, np.where(witness == kin, -1, witness), words][(kin >= 0) & (chance(_FROM_KIN) | ~has_base)],
            np.c_[invented, witness, words][invented >= 0],
            np.c_[words, kin, bases][has_base & chance(_TO_BASE)],
            np.c_[words, kin, invented][(invented >= 0) & chance(_TO_INVENTED)],
            np.c_[words, kin, words][chance(_COPIED)],
        ]
        return np.concatenate(pairs)

    def _grafted(self, pairs: Ints, rng: np.random.Generator) -> tuple[list[Ints], Ints]:
        """New forms, in which most of the stem that a pair begins with is another word's; and the pairs with those."""
        made: list[Ints] = []
        pairs = pairs.copy()
        for pair in np.flatnonzero(rng.random(len(pairs)) < _GRAFTED):
            source, target = self.forms[pairs[pair, 0]], self.forms[pairs[pair, 2]]
            shortest = min(len(source), len(target))
            if (shared := int(np.argmin(np.append(source[:shortest] == target[:shortest], False)))) >= 4:
                cut, word = shared - rng.integers(1, 4), int(rng.integers(len(self)))
                other = self.forms[word + len(self)] if self.forms.lengths[word + len(self)] else self.forms[word]
                stem = other[: max(1, len(other) - (len(source) - cut))]
                pairs[pair, ::2] = len(self.forms) + len(made) + np.arange(2)
                made += [np.append(stem, source[cut:]), np.append(stem, target[cut:])]
        return made, pairs

    def steps(self, words: Ints, rng: np.random.Generator) -> tuple[Ints, Floats, Ints, Ints]:
        """A pass through these words, shuffled: the rows, the pairs' cells, and each row's pair and action."""
        pairs = self._pairs(words, rng)
        more = np.pad(self.repeats, (0, len(self.forms)))[pairs[:, 2]] + rng.random(len(pairs))
        repeated = np.repeat(pairs, more.astype(int), axis=0)
        repeated[:, 1] = -1
        cells = self.cells[np.concatenate([pairs, repeated])[:, [2, 0, 1]]].reshape(-1, 3 * self.cells.shape[1])
        made, repeated = self._grafted(repeated, rng)
        sources, witnesses, targets = np.ascontiguousarray(np.concatenate([pairs, repeated]).T)
        rows, actions, owners = steps_towards(self._tasks(_followed_by(self.forms, made), sources, witnesses), targets)
        inside = np.all([np.roll(actions, shift) == COPY for shift in (1, 0, -1, -2)], axis=0)
        order = rng.permutation(np.flatnonzero(~inside | (rng.random(len(actions)) < _KEPT_COPIES)))
        rows = rows[order]
        rows[rng.random(rows.shape, np.float32) < _HIDDEN_SLOTS] = id_count(len(self.kinds)) - 1
        return rows, cells, owners[order], actions[order]
