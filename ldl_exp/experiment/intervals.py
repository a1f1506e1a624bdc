"""Estimates with 95% intervals. Rows that repeat one word are one observation."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import special

# A column of the word table, present only if the lexicon repeats a word: the `row` of the word's first occurrence.
WORD_ROW = "word_row"

Estimate = tuple[float, float, float]  # the value, and the bounds of its 95% interval


def select_first_rows(words: pd.DataFrame) -> pd.DataFrame:
    """Return the first row of each distinct word in the word table `words`."""
    return words.drop_duplicates(WORD_ROW) if WORD_ROW in words else words


def count_distinct_words(words: pd.DataFrame, mask: pd.Series | None = None) -> int:
    """Return the number of distinct words in the word table `words`, or in its rows that `mask` selects."""
    if WORD_ROW not in words:
        return len(words) if mask is None else int(mask.sum())
    return (words[WORD_ROW] if mask is None else words[WORD_ROW][mask]).nunique()


def _compute_wilson_bounds(share: float, count: float) -> tuple[float, float]:
    z = special.ndtri(0.975)
    middle = (share * count + z**2 / 2) / (count + z**2)
    half = z * np.sqrt(count * share * (1 - share) + z**2 / 4) / (count + z**2)
    return middle - half, middle + half


def estimate_accuracy(correct: pd.Series, words: pd.DataFrame) -> Estimate:
    """Return the share of true values in `correct`, with Wilson's interval over distinct words.

    `correct` is indexed like the word table `words`, and may cover only some of its rows. For the interval, a word
    has the outcome of its first row and the weight m of its number of rows, and the sample size is Kish's
    (Σm)² / Σm². That is the number of distinct words if all are repeated equally often, and less otherwise.
    """
    value = float(correct.mean())
    if WORD_ROW in words:
        word_rows = words[WORD_ROW].loc[correct.index].to_numpy()
        _, first, weights = np.unique(word_rows, return_index=True, return_counts=True)
        share = np.average(correct.to_numpy(dtype=bool)[first], weights=weights)
        low, high = _compute_wilson_bounds(share, len(correct) ** 2 / (weights**2).sum())
    else:
        low, high = _compute_wilson_bounds(value, len(correct))
    return value, float(np.clip(low, 0, value)), float(np.clip(high, value, 1))


def estimate_mean(values: Sequence[float], minimum: float = 0.0, maximum: float = 1.0) -> Estimate:
    """Return the mean of two or more folds or seeds, with Student's interval clipped to [minimum, maximum]."""
    mean = float(np.mean(values))
    half = float(special.stdtrit(len(values) - 1, 0.975) * np.std(values, ddof=1) / np.sqrt(len(values)))
    return mean, max(minimum, mean - half), min(maximum, mean + half)
