"""Which words a fitted model has learnt. A solver may skip some training words."""

import numpy as np

from ldl_exp.data.responses import Responses
from ldl_exp.experiment.config import Config
from ldl_exp.experiment.corpus import Corpus
from ldl_exp.experiment.folds import Fold
from ldl_exp.numerics.arrays import Bools


def find_learnt_words(config: Config, corpus: Corpus, fold: Fold) -> Bools:
    """Return, for each row of the lexicon, whether it is a training row whose word F and G have learnt.

    A word counts if the solver presents any of its rows, or if the model of a warm start has learnt its form.
    """
    trainer, word_ids = fold.trainer, corpus.population.words
    vocabulary = trainer.vocabulary
    presented = vocabulary.training[config.solver.find_learnt_words(trainer.examples)]
    if fold.schedule:
        presented = presented[fold.schedule.groups[presented] >= 0]
    is_inherited = vocabulary.forms.spelled.isin(trainer.inherited.words["form"]).to_numpy()
    return ~vocabulary.heldout & (np.isin(word_ids, word_ids[presented]) | is_inherited)


def mark_skipped_words(responses: Responses, config: Config, corpus: Corpus, fold: Fold) -> Responses:
    """Return `responses` with the training words that the solver skips moved to the unlearnt population."""
    is_learnt = find_learnt_words(config, corpus, fold)
    if responses.of_stimuli and corpus.stimuli:
        is_learnt = np.append(is_learnt, False)[corpus.stimuli.find_targets(corpus.forms)]
    return responses.mark_unlearnt(is_learnt)
