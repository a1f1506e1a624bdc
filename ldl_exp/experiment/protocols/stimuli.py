"""Put a trial list to a fitted model."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ldl_exp.data.letter_case import LetterCase
from ldl_exp.data.stimuli import Stimuli, for_stimuli
from ldl_exp.data.tables import beside_input, typed_cells
from ldl_exp.experiment.config import Config
from ldl_exp.experiment.corpus import Corpus
from ldl_exp.experiment.folds import Fold
from ldl_exp.experiment.learnt_words import find_learnt_words
from ldl_exp.experiment.metrics import LEARNT
from ldl_exp.experiment.trial_list import TrialList
from ldl_exp.model.fitted import Fitted
from ldl_exp.model.measures import OF_PRODUCTION, Wanted
from ldl_exp.model.questions.items import Items
from ldl_exp.model.questions.measuring import notes_on_measures
from ldl_exp.model.stimuli import measure_stimuli
from ldl_exp.model.training import Plan
from ldl_exp.numerics.arrays import Bools
from ldl_exp.numerics.workspace import Workspace


@dataclass(frozen=True)
class MeasuredStimuli:
    """`table` is what stimuli.csv holds."""

    table: pd.DataFrame
    metrics: dict[str, float]
    notes: list[str]


def measures_in(table: pd.DataFrame) -> pd.DataFrame:
    """Our own columns of such a table. The input's may be named like measures that were not computed."""
    return table.loc[:, "is_word":]


def _notes(settings: Stimuli, listed: TrialList, fitted: Fitted, is_learnt: Bools) -> list[str]:
    vocabulary, trials, is_word = fitted.mappings.vocabulary, listed.trials, listed.is_word
    targets, case = listed.find_targets(vocabulary.forms), LetterCase(vocabulary.forms.spelled)
    has_no_cue = np.diff(Items.of_forms(fitted.mappings, trials.forms).encoded.cues.indptr) == 0
    in_other_case = np.array([settings.ignore_case is None and bool(case.word_but_for_case(f)) for f in trials.forms])
    is_heldout = (targets >= 0) & vocabulary.heldout[targets]
    in_lexicon = vocabulary.forms.first_places(trials.forms)[trials.stimuli] >= 0
    masks = {
        "show held-out words, which the model has not learnt. split=none learns all.": is_heldout,
        "show training words that the solver has not learnt.": (targets >= 0) & ~is_heldout & ~is_learnt,
        "show a word that has no vector, and so has no target and teaches nothing.": is_word & (targets < 0),
        "show a form of the lexicon that stimuli.lexicality marks as a nonword.": ~is_word & in_lexicon,
        "show a word in another letter case, which has no target without stimuli.ignore_case=true.": in_other_case[
            trials.stimuli
        ],
        "show a form without any cue that the fitted model knows.": has_no_cue[trials.stimuli],
        "show a nonword, and teach nothing without stimuli.nonword.": ~is_word
        & (settings.learn and not settings.nonword),
        "have a prime without any cue that the fitted model knows.": has_no_cue[trials.primes[trials.primes >= 0]],
    }
    notes = [f"{mask.sum():,} trials {text}" for text, mask in masks.items() if mask.any()]
    return notes + [f"{key} has no effect without stimuli.learn=true." for key in settings.idle_settings]


def measure(
    settings: Stimuli, listed: TrialList, fitted: Fitted, wanted: Wanted, work: Workspace, learnt_words: Bools
) -> MeasuredStimuli:
    """Measure every trial. `learnt_words` says for each word of the model's vocabulary whether it was learnt."""
    measured = measure_stimuli(fitted, listed.trials, wanted, settings.learning, work)
    cells, type_notes = typed_cells(listed.sheet, settings.text_columns(listed.sheet))
    targets = listed.find_targets(fitted.mappings.vocabulary.forms)
    is_word, is_learnt = listed.is_word, np.append(learnt_words, False)[targets]
    if (is_word & ~is_learnt).any():
        measured.insert(1, LEARNT, is_learnt)
    counts = {
        "trials": len(measured),
        "nonwords": (~is_word).sum(),
        "unlearnt": (is_word & ~is_learnt).sum(),
        "words_without_vectors": (is_word & (targets < 0)).sum(),
        "participants": listed.trials.participants.max() + 1,
    }
    return MeasuredStimuli(
        beside_input(cells, measured, "trial"),
        {f"stimuli/{name}": int(count) for name, count in counts.items()},
        [
            *_notes(settings, listed, fitted, is_learnt),
            *notes_on_measures(fitted, wanted),
            *map(for_stimuli, type_notes),
        ],
    )


def run(config: Config, corpus: Corpus, fold: Fold, work: Workspace) -> MeasuredStimuli:
    """All its time but the fit's counts as the stage "stimuli"."""
    settings, listed, responses = config.stimuli, corpus.stimuli, corpus.responses
    assert listed is not None
    predictors = config.behaviour.measures if settings.measures and responses and responses.of_stimuli else ()
    names, neighbours = [*settings.measures, *predictors], config.general.semantic_density_n
    wanted = Wanted.of_stimuli(names, settings.prime is not None, neighbours, "stimuli.measures")
    plan = Plan(len(listed.trials.forms), settings.learn or wanted.any_of(*OF_PRODUCTION))
    fitted = fold.model(config, work, plan).fitted_
    with work.timed("stimuli"):
        found = measure(settings, listed, fitted, wanted, work.untimed(), find_learnt_words(config, corpus, fold))
    if config.dataset.filter and not settings.lexicality and found.metrics["stimuli/nonwords"]:
        found.notes.append("A stimulus that dataset.filter leaves out of the lexicon counts as a nonword.")
    return found
