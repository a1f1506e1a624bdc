"""The forms that a network finds most probable for some tasks, and the probability of any form."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from ldl_exp.model.cues.ngrams import MOST_TOKENS
from ldl_exp.model.decoders.edits.alignment import COPY, DELETE, END
from ldl_exp.model.decoders.edits.context import SLOTS, Tasks, guides_of, rows_in_search, steps_towards
from ldl_exp.model.decoders.edits.network import controls, predict, slot_effects
from ldl_exp.numerics.arrays import Arrays, Floats, Ints
from ldl_exp.numerics.kernel import kernel

_MARGIN = 1.25  # in log probability, for each unit of width: what lies further behind a task's best is dropped
_ROWS_AT_ONCE = 512
_HASH = np.random.default_rng(0).integers(2**62, size=SLOTS + 1)


@kernel
def _inputs(effects: Floats, rows: Ints) -> Floats:
    """For each row, the sum of its slots' effects. They are added in pairs, as SLOTS is even."""
    sums = np.zeros((len(rows), effects.shape[2]), effects.dtype)
    for i, row in enumerate(rows):
        total = sums[i]
        for slot in range(0, SLOTS, 2):
            first, second = effects[slot, row[slot]], effects[slot + 1, row[slot + 1]]
            for unit in range(len(total)):
                total[unit] += first[unit] + second[unit]
    return sums


def _predictor(network: Arrays, cells: Floats) -> Callable[[Ints, Ints], Floats]:
    """From rows and their tasks to the log probability of each action."""
    effects, own_controls = slot_effects(network), controls(np, network, cells)

    def predicted(rows: Ints, task: Ints) -> Floats:
        blocks = (slice(first, first + _ROWS_AT_ONCE) for first in range(0, len(rows), _ROWS_AT_ONCE))
        return np.concatenate([predict(np, network, _inputs(effects, rows[b]), own_controls[task[b]]) for b in blocks])

    return predicted


def propose(network: Arrays, tasks: Tasks, cells: Floats, width: int, growth: int) -> Iterator[tuple[int, list[int]]]:
    """A beam search. It yields tasks, each with a form that is at most `growth` symbols longer than its source."""
    count, lengths = len(cells), np.diff(tasks.offsets)[tasks.sources]
    predicted, guides = _predictor(network, cells), guides_of(tasks, int(lengths.max(initial=0)))
    longest = np.minimum(lengths + growth, MOST_TOKENS)
    task, score, best_ended = np.arange(count), np.zeros(count), np.full(count, -np.inf)
    place, written = np.zeros((2, count), dtype=np.int64)
    out, done = np.zeros((count, longest.max(initial=0) + 1), np.int32), np.zeros((count, 0), np.int32)
    while len(task):
        rows = rows_in_search(tasks, guides, task, place, out, written, done)
        following = score[:, None] + predicted(rows, task)
        following[place == lengths[task], COPY : DELETE + 1] = -np.inf
        following[written == longest[task], END + 1 :] = following[written == 0, END] = -np.inf
        np.maximum.at(best_ended, task, following[:, END])
        best = best_ended.copy()
        np.maximum.at(best, task, following.max(axis=1))
        parent, action = np.nonzero(following > best[task, None] - _MARGIN * width)
        order = np.lexsort((-following[parent, action].round(9), task[parent]))
        owners = task[parent[order]]
        kept = order[np.arange(len(order)) - np.searchsorted(owners, owners) < width]
        for ended in parent[kept[action[kept] == END]].tolist():
            yield int(task[ended]), out[ended, : written[ended]].tolist()
        parent, action = parent[kept[action[kept] != END]], action[kept[action[kept] != END]]
        score, task, place, written, out = (
            following[parent, action],
            task[parent],
            place[parent],
            written[parent],
            out[parent],
        )
        copied = tasks.symbols[tasks.offsets[tasks.sources[task]] + np.minimum(place, lengths[task] - 1)]
        out[np.arange(len(task)), written] = np.where(action == COPY, copied, action - 1)
        place, written = place + (action <= DELETE), written + (action != DELETE)
        done = np.column_stack([done[parent], action]).astype(np.int32)


def log_probabilities(networks: list[Arrays], tasks: Tasks, cells: Floats, task: Ints, targets: Ints) -> Floats:
    """Networks x pairs: that `task[i]` gives the form `targets[i]` by the cheapest edits."""
    own = tasks._replace(sources=tasks.sources[task], witnesses=tasks.witnesses[task])
    rows, actions, pairs = steps_towards(own, targets)
    step = pd.factorize(rows @ _HASH[:-1] + task[pairs] * _HASH[-1])[0]  # a task's forms share most of their steps
    first, possible = np.unique(step, return_index=True)[1], actions <= len(tasks.kinds)
    found = np.empty((len(networks), len(task)))
    for network, sums in zip(networks, found, strict=True):
        following = _predictor(network, cells)(rows[first], task[pairs[first]])
        sums[:] = np.bincount(pairs, np.where(possible, following[step, actions * possible], -np.inf))
    return found
