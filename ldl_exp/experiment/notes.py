"""What a reader of the accuracies must know about a run."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd

from ldl_exp.data.non_words import GAP, TOTAL
from ldl_exp.data.responses import Population
from ldl_exp.errors import listing
from ldl_exp.experiment.behaviour import BehaviourFit
from ldl_exp.experiment.config import Config
from ldl_exp.experiment.corpus import Corpus, Source
from ldl_exp.experiment.intervals import count_distinct_words
from ldl_exp.experiment.metrics import LEARNT

_NO_WORDS = {GAP: ("a gap without a form", "gaps without a form"), TOTAL: ("a total", "totals")}


def merged(notes: Iterable[str]) -> list[str]:
    """The notes of several folds or seeds, each once. Those that differ only in their opening count give its range."""
    counts: dict[str, list[int]] = {}
    for note in notes:
        count, text = match.groups() if (match := re.fullmatch(r"([\d,]+) (.*)", note)) else (None, note)
        counts.setdefault(text, []).extend([int(count.replace(",", ""))] if count else [])
    return [f"{span(own)} {text}" if own else text for text, own in counts.items()]


def span(counts: Collection[int]) -> str:
    """The one count, or the least and the greatest."""
    return " to ".join(f"{count:,}" for count in sorted({min(counts), max(counts)}))


def _near_duplicates(features: tuple[tuple[str, str], ...]) -> list[str]:
    """Case can be meaningful, so Past and past stay two features. More often one is a slip."""
    spellings = defaultdict(list)
    for column, value in features:
        spellings[column, re.sub(r"\.0*$", "", unicodedata.normalize("NFKC", value).casefold())].append(value)
    return [f"{column}: {' / '.join(values)}" for (column, _), values in spellings.items() if len(values) > 1]


def _repeated_in_training(corpus: Corpus) -> int:
    """Held-out rows whose form and meaning a training row has too."""
    words = corpus.population.words
    return sum(int(np.isin(words[heldout], words[~heldout]).sum()) for heldout in corpus.folds)


def on_reading(source: Source) -> list[str]:
    """What has become of the input's rows."""
    lexicon = source.lexicon
    notes = list(lexicon.sheet.notes)
    for reason, rows in lexicon.left_out.groupby("reason"):
        one, several = _NO_WORDS[str(reason)]
        fate = f"row is {one} and was left out," if len(rows) == 1 else f"rows are {several} and were left out, first"
        notes.append(f"{len(rows):,} {fate} at {rows['place'].iloc[0]} (listed in left_out.csv).")
    if missing := len(source.without_vectors):
        notes.append(
            f"{missing:,} of {missing + len(lexicon):,} rows have no vector and were left out "
            "(listed in without_vectors.csv)."
        )
    if alike := _near_duplicates(lexicon.features.names):
        notes.append(f"These count as different features, though they are spelt nearly alike: {listing(alike, 4)}.")
    return notes


def on_bases(config: Config, heldout_equals_base: pd.Series) -> list[str]:
    given = listing(decoder.kind for decoder in config.production if decoder.base_column)
    notes = [f"{given} is given each word's citation form, from the column {config.parts.base_column}."]
    if len(heldout_equals_base):
        notes.append(f"{heldout_equals_base.sum():,} held-out words equal their citation form.")
    return notes


def on_responses(corpus: Corpus, fit: BehaviourFit) -> list[str]:
    responses, notes = corpus.responses, []
    assert responses is not None
    if missing_count := responses.is_missing.sum():
        notes.append(f"{missing_count:,} rows have no response in {responses.column}, and were skipped.")
    if corpus.stimuli and not responses.of_stimuli:
        notes.append(f"The stimuli have no column {responses.column}, so the responses are the lexicon's.")
    if corpus.lexicon.frequency is None:
        notes.append("The baseline has length but no frequency. Name a column of counts in dataset.frequency.")
    for population, population_fit in fit.populations.items():
        count = population_fit.metrics["responses"] + population_fit.metrics.get("heldout/responses", 0)
        if "r2" not in population_fit.metrics:
            notes.append(f"{count:,} responses to {population.label} have too few items for a regression.")
        elif population == Population.UNLEARNT:
            separately = "" if population == fit.primary else " They are scored separately."
            notes.append(f"{count:,} responses are to words that the model has not learnt.{separately}")
    return notes


def caveats(config: Config, corpus: Corpus, words: pd.DataFrame) -> list[str]:
    notes = on_reading(corpus.source)
    if count := _repeated_in_training(corpus):
        notes.append(f"{count:,} held-out rows repeat a training row's form and meaning, so they are not unseen.")
    if LEARNT in words and (count := count_distinct_words(words, ~words[LEARNT] & (words["split"] == "train"))):
        notes.append(
            f"{count:,} training words are not learnt. Training accuracy includes them, unless it says learnt."
        )
    if (words["split"] == "heldout").any() and not words["new_form"].any():
        notes.append("No held-out form is new: the model has learnt each one in another row.")
    if count := count_distinct_words(words, (words["unseen_cues"] > 0) & (words["split"] == "heldout")):
        notes.append(f"{count:,} held-out words have cues that no training word has.")
    if count := count_distinct_words(words, is_novel := words["unseen_features"] != ""):
        names = words.loc[is_novel, "unseen_features"].str.split(", ").explode().unique()
        notes.append(f"{count:,} held-out words have features unseen in training: {listing(names, 6)}.")
    for task in config.tasks[1:]:
        if count := count_distinct_words(words, words[f"{task}_inexact"]):
            notes.append(f"{count:,} words have more paths than {task} may score, so it searched them inexactly.")
    return notes + corpus.forms.notes()
