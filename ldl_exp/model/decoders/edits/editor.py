"""All that analogy has learnt, and the tasks that it sets itself for a query."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ldl_exp.model.decoders.edits import search
from ldl_exp.model.decoders.edits.alphabet import Alphabet
from ldl_exp.model.decoders.edits.cells import CellReader, inflections
from ldl_exp.model.decoders.edits.context import Tasks
from ldl_exp.model.decoders.edits.families import Families, FamilyFinder, LexicalKeys
from ldl_exp.model.decoders.edits.pairs import Lexemes
from ldl_exp.model.decoders.edits.training import Course, train
from ldl_exp.model.mappings import Mappings
from ldl_exp.model.maps import Examples
from ldl_exp.model.query import Query
from ldl_exp.model.vocabulary import Vocabulary
from ldl_exp.numerics.arrays import Arrays, Floats, Ints, Ragged
from ldl_exp.numerics.components import LENGTH, principal_axes
from ldl_exp.numerics.workspace import Advance, Workspace

_COMPONENTS, _MOST_SAMPLED = 96, 10_000
_WITNESSES = 2  # a citation form is edited beside each of so many known forms
_IMPOSSIBLE = -100  # the log probability of a form that needs a symbol which one task can neither copy nor insert
_BASE_WEIGHT = 2  # of such a task, against one that edits a known form


def _training_texts(vocabulary: Vocabulary, with_bases: bool) -> tuple[list[str], list[str]]:
    """The training words' forms, and their citation forms, which may be empty."""
    forms, bases = list(vocabulary.training_forms), vocabulary.bases
    return forms, bases.iloc[vocabulary.training].tolist() if with_bases and bases is not None else [""] * len(forms)


def _read_all(reader: CellReader, meanings: Floats, rows: Ints, work: Workspace) -> Floats:
    return np.concatenate(
        [reader.read(meanings[rows[block]]) for block in work.blocks(len(rows), 4 * meanings.shape[1])]
    )


def _ways_to_read(vocabulary: Vocabulary, examples: Examples) -> tuple[CellReader, LexicalKeys]:
    """A meaning's cell and its lexeme: by the training words' features or, without any, by principal components."""
    meanings, rows, work = examples.all_meanings, examples.rows, examples.work
    features, vectors = inflections(vocabulary.features, examples.feature_space, rows)
    if len(vectors):
        mean = (Ragged.from_lengths(rows, [len(rows)]).counts(len(meanings)) @ meanings)[0] / len(rows)
        return CellReader.from_features(features, vectors, meanings, rows, work), LexicalKeys.without(mean, vectors)
    with work.halves() as on_halves:
        mean, axes = principal_axes(meanings, rows, np.random.default_rng(examples.seed), on_halves, [_COMPONENTS])
    sample = meanings[rows[:: 1 + len(rows) // _MOST_SAMPLED]]
    return CellReader(mean, axes * (3 / LENGTH), False), LexicalKeys.levelled(mean, axes, sample)


def learn(
    vocabulary: Vocabulary,
    examples: Examples,
    with_bases: bool,
    units: int,
    networks: int,
    steps: int | None,
    advance: Advance,
) -> Arrays:
    meanings, rows, work = examples.all_meanings, examples.rows, examples.work
    forms, bases = _training_texts(vocabulary, with_bases)
    reader, keys = _ways_to_read(vocabulary, examples)
    labels = pd.Series(bases) if any(bases) else vocabulary.features.lexemes.iloc[rows]
    families = Families.by_label(labels)
    if not any(bases) and families.members.lengths.max() == 1:
        families = Families.by_likeness(keys(meanings[rows]), forms, work)
    alphabet, cells = Alphabet.of(forms + bases, vocabulary.forms.separator), _read_all(reader, meanings, rows, work)
    all_cells = np.vstack([cells, np.tile(reader.citation, (len(rows), 1)), 0 * reader.citation])
    lexemes = Lexemes.of(alphabet.encode(forms + bases)[0], all_cells, alphabet.kinds, families, reader.of_features)
    course = Course.of(len(rows), units, steps)

    def train_each(numbers: Ints) -> list[Arrays]:
        return [
            train(lexemes, course, examples.seed, n, lambda share: advance(share / networks)) for n in numbers.tolist()
        ]

    with work.halves() as on_halves:
        trained = [own for half in on_halves(train_each, np.array_split(np.arange(networks), 2)) for own in half]
        costs = lexemes.costs_of_change(trained[:2], np.random.default_rng(examples.seed))
    state = {f"network{n}_{name}": values for n, own in enumerate(trained) for name, values in own.items()}
    state |= {"cells": cells.astype(np.float32), "costs": costs}
    return state | vars(keys) | reader.state() | families.state() | alphabet.state()


@dataclass(frozen=True)
class Edits:
    """The tasks for some meanings. Task i is for `meaning[i]`, edits `texts[sources[i]]`, and weighs `shares[i]`."""

    texts: list[str]
    meaning: Ints
    sources: Ints
    witnesses: Ints
    cells: Floats
    shares: Floats


class Editor:
    """Its networks are in float64, so that rounding, which differs with the block, decides nothing in the search."""

    def __init__(self, learnt: Arrays, mappings: Mappings, with_bases: bool, networks: int) -> None:
        vocabulary = mappings.vocabulary
        self._alphabet, self._reader = Alphabet.restore(learnt), CellReader.restore(learnt)
        self._families, self._cells = Families.restore(learnt), learnt["cells"].astype(float)
        self._costs = learnt["costs"]
        keys = LexicalKeys(learnt["mean"], learnt["directions"], learnt["damping"])
        self._finder = FamilyFinder(self._families, keys, mappings.meanings, vocabulary.training)
        self._forms, self._bases = _training_texts(vocabulary, with_bases)
        self._by_base = {
            base: family for base, family in zip(self._bases, self._families.of_word.tolist(), strict=True) if base
        }
        self._growth = int(self._alphabet.encode(self._forms)[0].lengths.max())
        self._networks = [
            {
                name.partition("_")[2]: v.astype(float)
                for name, v in learnt.items()
                if name.startswith(f"network{number}_")
            }
            for number in range(networks)
        ]

    def sources_for(self, query: Query) -> tuple[Ints, list[str], Floats]:
        """Per meaning: its family or -1, its base or "", and that base's cell."""
        given, count = query.bases, len(query)
        bases, cells = [""] * count, np.tile(self._reader.citation, (count, 1))
        if given is not None and given.meanings is not None:
            bases, cells = given.spelled.tolist(), self._reader.read(given.meanings)
        elif given is not None and self._by_base:
            bases = given.spelled.tolist()
        families = np.array([self._by_base.get(base, -1) for base in bases], dtype=np.int64)
        if len(without := np.flatnonzero([not base for base in bases])):
            families[without], cells[without] = (
                self._finder.find(query.meanings[without], query.work),
                self._reader.citation,
            )
            for row in without[families[without] >= 0].tolist():
                bases[row] = self._bases[self._families.members[families[row]][0]]
        return families, bases, cells

    def edits(self, meanings: Floats, families: Ints, bases: list[str], base_cells: Floats, most_forms: int) -> Edits:
        """A base is edited beside each of the nearest known forms, and each of those beside the nearest other."""
        wanted, cells = self._reader.read(meanings), []
        texts: list[str] = []
        tasks: list[tuple[int, int, int, int]] = []  # meaning, source, witness and weight
        for row, (family, base) in enumerate(zip(families.tolist(), bases, strict=True)):
            words = self._families.nearest(family, wanted[row], self._cells, self._costs)[:most_forms]
            if len(words) and np.array_equal(self._cells[words[0]], wanted[row]):
                words = words[:1]  # the very cell is known, and others have nothing to add
            kin = list(range(len(texts), len(texts) + len(words)))
            texts += [*(self._forms[word] for word in words), base]
            cells += [*self._cells[words], base_cells[row]]
            tasks += [(row, len(texts) - 1, witness, _BASE_WEIGHT) for witness in [*kin, -1][:_WITNESSES] if base]
            tasks += [(row, own, next((other for other in kin if other != own), -1), 1) for own in kin]
        meaning, sources, witnesses, weights = np.ascontiguousarray(np.array(tasks, dtype=np.int64).reshape(-1, 4).T)
        known = np.array([*cells, 0 * self._reader.citation])
        all_cells = np.hstack([wanted[meaning], known[sources], known[witnesses]])
        return Edits(texts, meaning, sources, witnesses, all_cells, weights / np.bincount(meaning, weights)[meaning])

    def _tasks(self, edits: Edits, further: list[str]) -> tuple[Tasks, list[str]]:
        forms, symbols = self._alphabet.encode(edits.texts + further)
        return Tasks(forms.values, forms.offsets, edits.sources, edits.witnesses, self._alphabet.kinds), symbols

    def propose(self, edits: Edits, width: int) -> list[tuple[int, str]]:
        """Meanings, each with a form. The networks take a meaning's tasks in turn, and all search a sole one."""
        (tasks, symbols), found = self._tasks(edits, []), set()
        turn = np.arange(len(edits.meaning)) - np.searchsorted(edits.meaning, edits.meaning)
        is_sole = np.bincount(edits.meaning)[edits.meaning] == 1
        for number, network in enumerate(self._networks):
            own = np.flatnonzero((turn % len(self._networks) == number) | is_sole)
            chosen = tasks._replace(sources=tasks.sources[own], witnesses=tasks.witnesses[own])
            for task, ids in search.propose(network, chosen, edits.cells[own], width, self._growth):
                found.add((int(edits.meaning[own[task]]), self._alphabet.spell(ids, symbols)))
        return sorted(found)

    def log_probabilities(self, edits: Edits, meaning: Ints, forms: list[str]) -> Floats:
        """Of `forms[i]` for `meaning[i]`: the mean over the networks and that meaning's tasks; -inf without any."""
        pairs = (
            pd.DataFrame({"meaning": meaning})
            .reset_index(names="form")
            .merge(pd.DataFrame({"meaning": edits.meaning}).reset_index(names="task"))
        )
        form, task, found = pairs["form"].to_numpy(), pairs["task"].to_numpy(), np.full(len(forms), -np.inf)
        if len(pairs):
            tasks, _ = self._tasks(edits, forms)
            each = search.log_probabilities(self._networks, tasks, edits.cells, task, len(edits.texts) + form)
            means = np.bincount(form, each.clip(_IMPOSSIBLE).mean(axis=0) * edits.shares[task], len(forms))
            found[form] = means[form]
        return found
