"""A run's stimuli and responses, read and checked against its lexicon."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ldl_exp.data.lexicon import Lexicon
from ldl_exp.data.responses import Population, Responses, Shown
from ldl_exp.data.sheet import Sheet
from ldl_exp.data.stimuli import messages_for_stimuli
from ldl_exp.errors import InputError, listing
from ldl_exp.experiment.config import Config
from ldl_exp.model.cues.forms import Forms, without_separator
from ldl_exp.model.measures import PRIME, measure_names
from ldl_exp.model.stimuli.trials import Trials
from ldl_exp.numerics.arrays import Bools, Ints
from ldl_exp.text import find_column


@dataclass(frozen=True)
class TrialList:
    sheet: Sheet
    trials: Trials

    @classmethod
    def of(cls, config: Config, sheet: Sheet, words: Forms, without_vectors: Collection[str] = ()) -> TrialList:
        """`words` are the model's forms, and `without_vectors` those that the lexicon lists but has no meaning for."""
        return cls(sheet, config.stimuli.trials(sheet, config.cues, words, without_vectors))

    @property
    def is_word(self) -> Bools:
        """Whether each trial shows a word."""
        assert self.trials.is_word is not None
        return self.trials.is_word[self.trials.stimuli]

    def find_targets(self, words: Forms) -> Ints:
        """Return each trial's index among `words`, or -1 for a nonword and for a word that they lack."""
        return np.where(self.is_word, words.first_places(self.trials.forms)[self.trials.stimuli], -1)

    def shown(self, lexicon: Lexicon, words: Forms, heldout: Bools) -> Shown:
        """A word has the frequency of all its homographs together."""
        trials, counts = self.trials, pd.Series(1.0 if lexicon.frequency is None else lexicon.frequency, words.spelled)
        by_form = counts.groupby(level=0).agg("max" if lexicon.frequency is None else "sum")
        targets = self.find_targets(words)
        frequency = np.where(targets >= 0, by_form.reindex(trials.forms.spelled).to_numpy()[trials.stimuli], np.nan)
        is_unlearnt = np.append(heldout, True)[targets]
        populations = np.select(
            [~self.is_word, is_unlearnt], [Population.NONWORDS, Population.UNLEARNT], Population.WORDS
        )
        forms = trials.forms.plain.iloc[trials.stimuli]
        return Shown(self.sheet, forms, frequency, np.ones(len(trials), dtype=bool), populations, lambda column: None)


def read_responses(
    config: Config, lexicon: Lexicon, words: Forms, folds: Sequence[Bools], stimuli: TrialList | None
) -> Responses:
    settings, general = config.behaviour, config.general
    column, heldout = str(settings.column), np.any(folds, axis=0)
    in_stimuli = stimuli is not None and bool(find_column(stimuli.sheet.cells, column))
    if PRIME in measure_names(settings.measures, "behaviour.measures") and not (in_stimuli and config.stimuli.prime):
        raise InputError(f"behaviour.measures: {PRIME} needs responses to stimuli, and their primes in stimuli.prime.")
    if stimuli and in_stimuli:
        with messages_for_stimuli():
            return Responses.of(settings, stimuli.shown(lexicon, words, heldout), True, general.seed)
    if stimuli:
        lexicon.sheet.column(column, "behaviour.column", f" The stimuli have: {listing(stimuli.sheet.cells, 20)}.")
    forms = without_separator(
        lexicon.column(None, "dataset.form"), None if config.cues.form_column else words.separator
    )
    frequency = np.ones(len(lexicon)) if lexicon.frequency is None else lexicon.frequency
    is_measured = np.where(heldout, "heldout" in general.evaluate, "train" in general.evaluate)
    if not is_measured.any():
        raise InputError(
            f"split={config.split.label} has no words for evaluate=[{general.evaluate[0]}]. Change either."
        )
    populations = np.where(heldout, Population.UNLEARNT, Population.WORDS)
    shown = Shown(lexicon.sheet, forms, frequency, is_measured, populations, lexicon.separator_in)
    return Responses.of(settings, shown, False, general.seed)
