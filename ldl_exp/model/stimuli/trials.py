"""A sequence of trials."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ldl_exp.model.cues import CueEncoder
from ldl_exp.model.cues.encoder import Place, empty_form, numbered
from ldl_exp.model.cues.forms import Forms
from ldl_exp.model.questions.items import Items
from ldl_exp.numerics.arrays import Bools, Floats, Ints
from ldl_exp.numerics.similarity import row_correlations


@dataclass(frozen=True)
class Trials:
    """Trial t shows `forms[stimuli[t]]` to `participants[t]`, after `forms[primes[t]]` unless that is -1.

    `is_word` has the lexicality of each of `forms`. If it is None, the words are the forms in the model's vocabulary.
    """

    forms: Forms
    stimuli: Ints
    primes: Ints
    participants: Ints
    is_word: Bools | None = None

    @classmethod
    def of(
        cls,
        encoder: CueEncoder,
        stimuli: pd.Series,
        primes: pd.Series | None = None,
        participants: pd.Series | None = None,
        place: Place = numbered,
    ) -> Trials:
        """From a text for each trial. An empty prime is none."""
        count = len(stimuli)
        if (empty := (stimuli == "").to_numpy()).any():
            raise empty_form(place(int(np.argmax(empty))))
        texts = stimuli if primes is None else pd.concat([stimuli, primes.mask(primes == "")])
        codes, distinct = texts.factorize()
        forms = encoder.read(distinct.tolist(), lambda form: place(int(np.argmax(codes == form)) % count))
        people = np.zeros(count, dtype=np.int64) if participants is None else participants.factorize()[0]
        return cls(forms, codes[:count], np.full(count, -1) if primes is None else codes[count:], people)

    def __len__(self) -> int:
        return len(self.stimuli)

    def __getitem__(self, rows: slice | Ints) -> Trials:
        return replace(self, stimuli=self.stimuli[rows], primes=self.primes[rows], participants=self.participants[rows])

    def with_lexicality(self, is_word: Bools) -> Trials:
        """Return a copy in which trial t shows a word if `is_word[t]`. A form with both values gets two entries."""
        is_word_form = np.bincount(self.stimuli[is_word], minlength=len(self.forms)) > 0
        is_conflict = ~is_word & is_word_form[self.stimuli]
        duplicated, codes = np.unique(self.stimuli[is_conflict], return_inverse=True)
        stimuli = self.stimuli.copy()
        stimuli[is_conflict] = len(self.forms) + codes
        forms = self.forms.take(np.append(np.arange(len(self.forms)), duplicated))
        return replace(self, forms=forms, stimuli=stimuli, is_word=np.pad(is_word_form, (0, len(duplicated))))

    def by_participant(self) -> list[Ints]:
        """The places of each one's trials, in order."""
        order = np.argsort(self.participants, kind="stable")
        return np.split(order, np.flatnonzero(np.diff(self.participants[order])) + 1)


def prime_correlations(trials: Trials, items: Items, understood_primes: Floats) -> Floats:
    """r between each prime's ŝ and its target's s; NaN without a prime, or for a nonword. `items` are the forms."""
    targets = items.targets[trials.stimuli]
    r = row_correlations(understood_primes, items.meanings[targets])
    return np.where((trials.primes >= 0) & (targets >= 0), r, np.nan)
