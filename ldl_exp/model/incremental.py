"""`partial_fit`: Widrow-Hoff updates of a model, by words that it may not know yet."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from ldl_exp.model.cues.components import fit_space
from ldl_exp.model.fitted import Fitted, Parts
from ldl_exp.model.mappings import Mappings
from ldl_exp.model.maps import LinearMap
from ldl_exp.model.maps.examples import Direction
from ldl_exp.model.maps.updates import update
from ldl_exp.model.meanings.feature_space import under_known_headers
from ldl_exp.model.training import Trainer
from ldl_exp.model.vocabulary import Vocabulary
from ldl_exp.model.warm_start import matrices_of
from ldl_exp.numerics.arrays import Floats, Ints
from ldl_exp.numerics.workspace import Workspace


def enlarged(known: Mappings | None, events: Vocabulary, meanings: Floats) -> tuple[Vocabulary, Floats, Ints]:
    """The vocabulary with the new words of `events`, its S, and each event's place in it.

    A word is new unless an earlier one has its form, cues and very meaning. A held-out word becomes a training word.
    """
    if known:
        known.check_width(meanings)
    old = known.vocabulary if known else _selection(events, np.arange(0))
    old_meanings = known.meanings if known else meanings[:0]
    homophones = np.flatnonzero(old.forms.spelled.isin(events.forms.spelled))
    keys = old.forms.take(homophones).identities.tolist()
    places = {(key, old_meanings[i].tobytes()): i for key, i in zip(keys[::-1], homophones[::-1], strict=True)}
    new: list[int] = []
    found = np.empty(len(events), dtype=np.int64)
    for event, form in enumerate(events.forms.identities.tolist()):
        found[event] = places.setdefault((form, meanings[event].tobytes()), len(old) + len(new))
        if found[event] == len(old) + len(new):
            new.append(event)
    added = _selection(events, np.array(new, dtype=np.int64))
    cells = under_known_headers(added.features.cells, old.features.columns)
    vocabulary = replace(
        old,
        forms=old.forms.followed_by(added.forms),
        features=old.features.of_other(pd.concat([old.features.cells, cells])),
        bases=None if old.bases is None else pd.concat([old.bases, added.bases], ignore_index=True),
        training=np.union1d(old.training, found),
        rows=np.concatenate([old.rows, old.rows.max(initial=-1) + 1 + added.rows]),
    )
    return vocabulary, np.concatenate([old_meanings, meanings[new]]), found


def _selection(words: Vocabulary, places: Ints) -> Vocabulary:
    return replace(words.take(places), training=np.arange(len(places)), rows=np.arange(len(places)))


def updated(
    earlier: Fitted | None,
    events: Vocabulary,
    meanings: Floats,
    rates: Mapping[Direction, float | None],
    parts: Parts,
    work: Workspace,
) -> Fitted:
    """The model after these events, in order. Its decoders and feature vectors are fitted anew."""
    known = earlier.mappings if earlier else None
    vocabulary, all_meanings, places = enlarged(known, events, meanings)
    space = known.space.extended(events.forms) if known else fit_space(parts.cues, events.forms)
    trainer = Trainer.in_space(space, vocabulary, all_meanings, parts, work)
    learnt_before = np.arange(0)
    if earlier and known:
        trainer.examples.start, trainer.inherited = matrices_of(known), earlier.inherited
        learnt_before = np.searchsorted(vocabulary.training, known.vocabulary.training)
    order = np.searchsorted(vocabulary.training, places)
    for direction, rate in rates.items():
        rate = parts.solver.learning_rate(direction) if rate is None else rate
        trainer.maps[direction] = LinearMap(update(trainer.examples, direction, order, rate, learnt_before))
    return trainer.fit(parts)
