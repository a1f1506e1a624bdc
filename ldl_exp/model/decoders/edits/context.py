"""What the network sees before each action: a row of ids, one for each of its slots.

A task edits a source form. It may also have a witness: another form of the lexeme, which shows how the stem changes.
"""

from typing import NamedTuple

import numpy as np

from ldl_exp.model.decoders.edits.alignment import COPY, DELETE, align, follow
from ldl_exp.model.decoders.edits.alphabet import MARK, NOTHING, UNKNOWN, VOWEL
from ldl_exp.numerics.arrays import Ints
from ldl_exp.numerics.kernel import inline, kernel

SLOTS = 50
_ACTION_IDS, _COUNT_IDS = 5, 32  # they follow the symbols' ids


class Tasks(NamedTuple):
    """Form i is `symbols[offsets[i]:offsets[i + 1]]`. `sources` and `witnesses` name one for each task; -1 is none."""

    symbols: Ints
    offsets: Ints
    sources: Ints
    witnesses: Ints
    kinds: Ints  # of the alphabet's symbols


def id_count(alphabet_size: int) -> int:
    """The last id stands for a slot that is hidden."""
    return alphabet_size + _ACTION_IDS + _COUNT_IDS + 1


@inline
def _form(tasks: Tasks, number: int) -> Ints:
    return tasks.symbols[tasks.offsets[number] : tasks.offsets[number + 1]] if number >= 0 else tasks.symbols[:0]


@kernel
def _at(form: Ints, place: int, known: int) -> int:
    return NOTHING if place < 0 or place >= len(form) else form[place] if form[place] < known else UNKNOWN


@kernel
def _put(row: Ints, slot: int, form: Ints, start: int, stop: int, known: int) -> int:
    """Fill the slots from `slot` on with these places of a form. Returns the next slot."""
    for place in range(start, stop):
        row[slot + place - start] = _at(form, place, known)
    return slot + stop - start


@kernel
def _describe(source: Ints, witness: Ints, guide: Ints, i: int, out: Ints, done: Ints, kinds: Ints, row: Ints) -> None:
    """The row at place `i` of the source, once the actions `done` have written `out`."""
    known, counts, run = len(kinds), len(kinds) + _ACTION_IDS, 0
    while run < len(done) and done[len(done) - 1 - run] > DELETE:  # the symbols just inserted
        run += 1
    slot = _put(row, 0, source, i - 4, i + 7, known)
    slot = _put(row, slot, source, 0, 3, known)
    slot = _put(row, slot, source, len(source) - 5, len(source), known)
    slot = _put(row, slot, out, len(out) - 5, len(out), known)
    place = len(out)
    for vowel in range(3):  # the last vowels, for harmony, and the marks of two
        place -= 1
        while place >= 0 and kinds[_at(out, place, known)] != VOWEL:
            place -= 1
        slot = _put(row, slot, out, place, place + 1, known)
        if vowel < 2:
            mark = _at(out, place + 1, known)
            row[slot], slot = mark if place >= 0 and kinds[mark] == MARK else NOTHING, slot + 1
    for back in range(1, 5):
        row[slot], slot = known + (min(done[len(done) - back], 3) + 1 if back <= len(done) else 0), slot + 1
    for count in (i, len(source) - i, run, len(source)):
        row[slot], slot = counts + min(count, _COUNT_IDS - 1), slot + 1
    place = len(done) - run
    for _ in range(2):  # the last symbols inserted earlier, as in a prefix
        place -= 1
        while place >= 0 and done[place] <= DELETE:
            place -= 1
        row[slot], slot = NOTHING if place < 0 else done[place] - 1 if done[place] <= known else UNKNOWN, slot + 1
    slot = _put(row, slot, witness, guide[i, 0], guide[i, 0] + 4, known)
    slot = _put(row, slot, witness, guide[i, 0] + run, guide[i, 0] + run + 2, known)
    slot = _put(row, slot, witness, len(witness) - 3, len(witness), known)
    slot = _put(row, slot, witness, 0, 1, known)
    row[slot] = counts + guide[i, 1] + 2 * guide[min(i + 1, len(source)), 1] if len(witness) else NOTHING


@kernel
def guides_of(tasks: Tasks, longest: int) -> Ints:
    """Tasks x places x 2, as `follow` fills them in."""
    guides = np.empty((len(tasks.sources), longest + 1, 2), np.int32)
    for task, source in enumerate(tasks.sources):
        follow(_form(tasks, source), _form(tasks, tasks.witnesses[task]), guides[task])
    return guides


@kernel
def rows_in_search(tasks: Tasks, guides: Ints, task: Ints, place: Ints, out: Ints, written: Ints, done: Ints) -> Ints:
    """A row for each unfinished form. It belongs to `task[i]`, and has the first `written[i]` symbols of `out[i]`."""
    rows = np.empty((len(task), SLOTS), np.int32)
    for i, own in enumerate(task):
        source, witness = _form(tasks, tasks.sources[own]), _form(tasks, tasks.witnesses[own])
        _describe(source, witness, guides[own], place[i], out[i, : written[i]], done[i], tasks.kinds, rows[i])
    return rows


@kernel
def steps_towards(tasks: Tasks, targets: Ints) -> tuple[Ints, Ints, Ints]:
    """For every action on the way to each task's target form: its row, the action, and its task."""
    lengths = np.diff(tasks.offsets)
    most = lengths[tasks.sources].sum() + lengths[targets].sum() + len(targets)
    rows, actions, owners = np.empty((most, SLOTS), np.int32), np.empty(most, np.int32), np.empty(most, np.int32)
    first = 0
    for task, number in enumerate(targets):
        source, witness = _form(tasks, tasks.sources[task]), _form(tasks, tasks.witnesses[task])
        target, guide = _form(tasks, number), np.empty((len(source) + 1, 2), np.int32)
        follow(source, witness, guide)
        stop, i, j = first + align(source, target, actions[first:]), 0, 0
        for step in range(first, stop):
            _describe(source, witness, guide, i, target[:j], actions[first:step], tasks.kinds, rows[step])
            i, j = i + (COPY <= actions[step] <= DELETE), j + (actions[step] != DELETE)
        owners[first:stop], first = task, stop
    return rows[:first], actions[:first], owners[:first]
