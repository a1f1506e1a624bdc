"""Stimuli: any forms, in a sequence of trials, measured by a fitted model that may learn as it goes."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ldl_exp.errors import InputError
from ldl_exp.model.fitted import Fitted
from ldl_exp.model.measures import PRIME, Wanted
from ldl_exp.model.questions.items import Items
from ldl_exp.model.questions.measuring import measures_of
from ldl_exp.model.stimuli.learning import Learning
from ldl_exp.model.stimuli.participants import measure_while_learning
from ldl_exp.model.stimuli.trials import Trials, prime_correlations
from ldl_exp.numerics.workspace import Workspace


def _measure_as_fitted(fitted: Fitted, trials: Trials, items: Items, wanted: Wanted, work: Workspace) -> pd.DataFrame:
    """A form is measured once, however often it is shown."""
    mappings, (shown, place) = fitted.mappings, np.unique(trials.stimuli, return_inverse=True)
    table = measures_of(fitted, items[shown], True, wanted, work).iloc[place].reset_index(drop=True)
    if wanted.any_of(PRIME):
        correlations = np.empty(len(trials))
        for block in work.blocks(len(trials), 4 * mappings.dimensions):
            understood = mappings.predicted_meanings(items.encoded.cues[trials.primes[block]])
            correlations[block] = prime_correlations(trials[block], items, understood)
        table[PRIME] = correlations
    return table


def measure_stimuli(
    fitted: Fitted, trials: Trials, wanted: Wanted, learning: Learning | None, work: Workspace
) -> pd.DataFrame:
    """One row for each trial: whether its stimulus `is_word`, its `unseen_cues`, and its measures."""
    if wanted.any_of(PRIME) and not (trials.primes >= 0).any():
        raise InputError(f"{PRIME} needs primes, and no trial has one. Give some, or leave that measure out.")
    items = Items.of_forms(fitted.mappings, trials.forms)
    is_word = trials.is_word
    if is_word is None:
        is_word = (items.targets >= 0) | trials.forms.spelled.isin(
            fitted.mappings.vocabulary.forms_without_vectors
        ).to_numpy()
    trials = replace(trials, forms=items.forms, is_word=is_word)
    items = replace(items, targets=np.where(is_word, items.targets, -1))
    if learning is None:
        table = _measure_as_fitted(fitted, trials, items, wanted, work)
    else:
        table = measure_while_learning(fitted, trials, items, wanted, learning, work)
    about = {"is_word": is_word, "unseen_cues": items.encoded.unseen_cues}
    return pd.concat([pd.DataFrame({name: values[trials.stimuli] for name, values in about.items()}), table], axis=1)
