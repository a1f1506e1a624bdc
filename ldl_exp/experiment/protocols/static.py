"""Fit each fold, and evaluate the lexicon's own words."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ldl_exp.errors import InputError
from ldl_exp.experiment import notes
from ldl_exp.experiment.config import Config
from ldl_exp.experiment.corpus import Corpus
from ldl_exp.experiment.curves import followed_measures
from ldl_exp.experiment.folds import Fold
from ldl_exp.experiment.intervals import WORD_ROW, select_first_rows
from ldl_exp.experiment.learnt_words import find_learnt_words
from ldl_exp.experiment.metrics import LEARNT, accuracies
from ldl_exp.experiment.recent import RecentCache
from ldl_exp.experiment.results import Results
from ldl_exp.model.measures import NAMES, OF_PRODUCTION, Wanted, measure_names
from ldl_exp.model.questions.evaluation import Evaluation
from ldl_exp.model.questions.measuring import notes_on_measures
from ldl_exp.model.training import Plan
from ldl_exp.numerics.arrays import Bools, Ints
from ldl_exp.numerics.workspace import Workspace


def _evaluated(config: Config, heldout: Bools, several_folds: bool) -> Ints:
    """With several folds every word is held out once, and is evaluated only then."""
    parts = config.general.evaluate
    places = np.flatnonzero(np.where(heldout, "heldout" in parts, "train" in parts and not several_folds))
    if not len(places):
        raise InputError(f"split={config.split.label} has no words for evaluate=[{parts[0]}]. Change either.")
    return places


def _measures_of_words(config: Config, corpus: Corpus) -> tuple[str, ...]:
    """Responses to the lexicon's words need measures, even without measures=true."""
    if config.general.measures:
        return NAMES
    if corpus.responses is None or corpus.responses.of_stimuli:
        return ()
    return measure_names(config.behaviour.measures, "behaviour.measures") or NAMES


def _add_population_columns(words: pd.DataFrame, config: Config, corpus: Corpus, fold: Fold) -> pd.DataFrame:
    """Return the word table with `WORD_ROW` if the lexicon repeats a word, and `LEARNT` if the solver skips one."""
    words, indices, word_ids = words.copy(deep=False), words.index.to_numpy(), corpus.population.words
    if len(corpus.folds) == 1 and (~(is_learnt := find_learnt_words(config, corpus, fold)) & ~corpus.folds[0]).any():
        words.insert(2, LEARNT, is_learnt[indices])
    if word_ids.max() + 1 < len(word_ids):
        first_indices = np.unique(word_ids, return_index=True)[1]
        words.insert(2, WORD_ROW, corpus.lexicon.rows[first_indices[word_ids[indices]]])
    return words


def evaluate(config: Config, corpus: Corpus, fold: Fold, places: Ints, work: Workspace) -> tuple[Evaluation, list[str]]:
    """The fold's tables, and its notes."""
    general, names = config.general, _measures_of_words(config, corpus)
    with_production = Wanted(names).any_of(*OF_PRODUCTION) or bool(followed_measures(config.parts)["production"])
    model, key = fold.model(config, work, Plan(len(places), with_production)), (places.tobytes(), general.top_k)
    evaluation = model.evaluate(
        places,
        top_k=general.top_k,
        measures=names,
        semantic_density_n=general.semantic_density_n,
        work=work,
        understood=fold.understood.get(key),
    )
    fold.understood[key] = evaluation.understood
    evaluation = replace(evaluation, words=_add_population_columns(evaluation.words, config, corpus, fold))
    on_measures = notes_on_measures(model.fitted_, Wanted(names)) if names else []
    return evaluation, [*fold.notes, *fold.trainer.examples.notes, *on_measures]


def run(config: Config, corpus: Corpus, work: Workspace, cache: RecentCache) -> Results:
    """`cache` supplies the fit if the job before this one had the same."""
    several = len(corpus.folds) > 1
    tables: list[Evaluation] = []
    leaks, remarks = [decoder.leak for decoder in config.production if decoder.leak], []

    def run_fold(number: int) -> Fold:
        """A function of its own, so that one fold's memory is free before the next is fitted."""
        places = _evaluated(config, corpus.folds[number], several)
        fold = Fold.cached(config, corpus, number, work, cache)
        evaluation, own_notes = evaluate(config, corpus, fold, places, work)
        if several:
            evaluation.words.insert(1, "fold", number + 1)
        tables.append(evaluation)
        leaks.extend(fold.leaks)
        remarks.extend(own_notes)
        return fold

    for number in range(len(corpus.folds) - 1):
        run_fold(number)
    fold = run_fold(len(corpus.folds) - 1)
    with work.timed("metrics"):
        whole = Evaluation.joined(tables)
        metrics = accuracies(config, whole.words, corpus.lexicon, corpus.forms)
    metrics |= {"cues": len(fold.trainer.space), "dimensions": fold.trainer.examples.all_meanings.shape[1]}
    metrics |= {
        "words_without_vectors": len(corpus.source.without_vectors),
        "rows_left_out": len(corpus.lexicon.left_out),
    }
    if (bases := fold.trainer.vocabulary.bases) is not None:
        equal = (bases == corpus.forms.spelled)[select_first_rows(whole.words[whole.words["split"] == "heldout"]).index]
        metrics |= {"heldout/words_equal_to_base": int(equal.sum())} if len(equal) else {}
        remarks.extend(notes.on_bases(config, equal))
    cells, type_notes = corpus.source.typed_cells(config)
    return Results(
        config=config,
        source=corpus.source,
        cells=cells,
        scores=whole.words,
        candidates=whole.candidates,
        supports=whole.supports,
        along_paths=whole.along_paths,
        metrics=metrics,
        curves={} if several else dict(fold.recorder.curves),
        learning=None if several else fold.recorder.measured(),
        notes=[*notes.merged([*leaks, *remarks]), *notes.caveats(config, corpus, whole.words), *type_notes],
        saw_heldout=bool(leaks),
        fold=None if several else fold,
    )
