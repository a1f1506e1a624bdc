"""Comprehension accuracy by feature, each over the words that have the feature."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ldl_exp.data.lexicon import Lexicon
from ldl_exp.experiment.intervals import count_distinct_words

MAX_TAGS = 200  # per column; the most frequent in the lexicon are scored


@dataclass(frozen=True)
class FeatureAccuracy:
    """The accuracy on a whole `column` if `tag` is None, and otherwise on one tag in its cells."""

    column: str
    tag: str | None
    accuracy: float
    word_count: int


def find_recognised_words(words: pd.DataFrame, lexicon: Lexicon) -> np.ndarray:
    """Return the lexicon index of the word recognised in each row of the word table `words`, or -1 for none."""
    return pd.Index(lexicon.rows).get_indexer(words["comprehension_predicted_row"].fillna(-1).astype(int))


def score_features(words: pd.DataFrame, lexicon: Lexicon) -> Iterator[FeatureAccuracy]:
    """Yield the accuracy of each feature column and, where a cell can hold several tags, of each tag.

    A column is correct if the recognised word has the same cell, and a tag if the recognised word has that tag.
    A column or tag that no row of the word table `words` has is omitted.
    """
    features, targets, recognised = lexicon.features, words.index.to_numpy(), find_recognised_words(words, lexicon)
    for column, is_wrong in features.mistaken(targets, recognised).items():
        indices = [index for index, (name, _) in enumerate(features.names) if name == column]
        matrix = features.matrix[:, indices]
        tag_counts = np.diff(matrix.indptr)
        masks: dict[str | None, tuple[np.ndarray, np.ndarray]] = {None: (tag_counts[targets] > 0, ~is_wrong)}
        if tag_counts.max() > 1:
            for tag in np.argsort(-matrix.sum(axis=0), kind="stable")[:MAX_TAGS]:
                has_tag = np.append(matrix[:, [tag]].toarray() > 0, False)
                masks[features.names[indices[tag]][1]] = has_tag[targets], has_tag[recognised]
        for name, (has_feature, is_correct) in masks.items():
            if has_feature.any():
                word_count = count_distinct_words(words, pd.Series(has_feature, words.index))
                yield FeatureAccuracy(column, name, float(is_correct[has_feature].mean()), word_count)
