"""Accuracies and their intervals. Every figure is derived from the word table."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby

import numpy as np
import pandas as pd

from ldl_exp.data.lexicon import Lexicon
from ldl_exp.experiment.behaviour import BehaviourMetric
from ldl_exp.experiment.config import Config
from ldl_exp.experiment.feature_accuracy import score_features
from ldl_exp.experiment.intervals import (
    WORD_ROW,
    Estimate,
    count_distinct_words,
    estimate_accuracy,
    estimate_mean,
    select_first_rows,
)
from ldl_exp.model.cues.forms import Forms

PARTS = ("train", "heldout")
LEARNT = "is_learnt"  # a column of the word table and of the stimuli, present only if some word is not learnt
# Held-out words that are also scored separately: the suffix of their metrics, and their flag in the word table.
NEW = {"new_forms": "new_form", "new_lexemes": "new_lexeme"}
# For each part, the suffixes of all such subsets, and the metrics that count their words.
SUBSETS = {
    "train": {"learnt": "train/words_learnt", "unlearnt": "train/words_unlearnt"},
    "heldout": {subset: f"heldout/words_with_{subset}" for subset in NEW},
}


def as_metrics(name: str, estimate: Estimate) -> dict[str, float]:
    return dict(zip((name, f"{name}_low", f"{name}_high"), estimate, strict=True))


def is_share(metric: str) -> bool:
    """Whether it is an accuracy on one part of the words."""
    part, _, name = metric.partition("/")
    return part in PARTS and (name.startswith("feature/") or not re.search(r"^(words|rows)(_|$)|_inexact$", name))


def find_subset(metric: str) -> str | None:
    """Return the subset of its part that an accuracy covers, such as "new_forms", or None for the whole part."""
    part, _, name = metric.partition("/")
    subsets = SUBSETS[part] if is_share(metric) and "/" not in name else {}
    return next((subset for subset in subsets if name.endswith(f"_{subset}")), None)


def words_behind(metric: str, metrics: Mapping[str, float]) -> int:
    """How many distinct words, or responses, a run's metric covers. For one that names no part, all evaluated words."""
    part, _, name = metric.partition("/")
    if of_responses := BehaviourMetric.parse(metric):
        return of_responses.count_responses(metrics)
    if part == "phases":
        return int(metrics[f"{metric.rpartition('/')[0]}/words"])
    if part not in PARTS:
        return int(sum(metrics.get(f"{name}/words", 0) for name in PARTS))
    subset = find_subset(metric)
    count = SUBSETS[part][subset] if subset else f"{part}/words_with_{name.removesuffix('_with_target')}"
    return int(metrics.get(count, metrics[f"{part}/words"]))


def subsets_that_differ(metrics: Mapping[str, float]) -> list[tuple[str, str]]:
    """Return the (part, subset) pairs in which the subset has some of the part's words, and not all."""
    return [
        (part, subset)
        for part, subsets in SUBSETS.items()
        for subset, count in subsets.items()
        if 0 < metrics.get(count, 0) < metrics.get(f"{part}/words", 0)
    ]


def select_derived_values(metrics: Mapping[str, float], algorithms: Iterable[str]) -> dict[str, float]:
    """Return the settings that a run with these production `algorithms` derived from its data."""
    prefixes = ("solver/", *(f"{algorithm}/" for algorithm in algorithms))
    return {name: metrics[name] for name in sorted(metrics) if name == "dimensions" or name.startswith(prefixes)}


def has_repeats(metrics: Mapping[str, float]) -> bool:
    """Return whether a run evaluated some word in several rows."""
    return any(metrics.get(f"{part}/rows", 0) > metrics.get(f"{part}/words", 0) for part in PARTS)


def token_accuracy(correct: np.ndarray, frequency: np.ndarray) -> float:
    return float(np.average(correct, weights=frequency))


def parts_of(words: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    return ((part, own) for part in PARTS if len(own := words[words["split"] == part]))


def metric_names(texts: Iterable[str]) -> list[str]:
    """Users' texts as distinct parts of metrics' names, in which MLflow allows few signs."""
    names: list[str] = []
    for number, text in enumerate(texts, 1):
        name = re.sub(r"[^\w -]", "_", unicodedata.normalize("NFC", text))[:100].strip() or "_"
        names.append(f"{name}_{number}" if name in names else name)
    return names


def _variants(lexicon: Lexicon, forms: Forms) -> pd.MultiIndex | None:
    """Each word's set of features and its form, if the lexicon has several forms for some set."""
    if not lexicon.features.columns:
        return None
    sets = lexicon.features.bundles()
    pairs = pd.MultiIndex.from_arrays([sets, forms.plain])
    return pairs if len(pairs.unique()) > sets.max() + 1 else None


def _select_subsets(part: str, words: pd.DataFrame) -> dict[str, pd.Series]:
    """Return the mask of each of `SUBSETS[part]` that the word table `words` has a column for."""
    if part == "heldout":
        return {subset: words[column] for subset, column in NEW.items()}
    return {"learnt": words[LEARNT], "unlearnt": ~words[LEARNT]} if LEARNT in words else {}


def _compute_feature_metrics(part: str, words: pd.DataFrame, lexicon: Lexicon) -> dict[str, float]:
    features, metrics = lexicon.features, {}
    columns = dict(zip(features.columns, metric_names(features.columns), strict=True))
    for column, group in groupby(score_features(words, lexicon), key=lambda score: score.column):
        whole, *tags = group
        names = [columns[column], *(f"{columns[column]}/{name}" for name in metric_names(str(s.tag) for s in tags))]
        for name, score in zip(names, [whole, *tags], strict=True):
            metrics[f"{part}/feature/{name}"] = score.accuracy
            metrics[f"{part}/words_with_feature/{name}"] = score.word_count
    return metrics


def accuracies(config: Config, words: pd.DataFrame, lexicon: Lexicon, forms: Forms) -> dict[str, float]:
    metrics: dict[str, float] = {}
    variants = _variants(lexicon, forms) if config.production else None
    for part, own in parts_of(words):
        k = config.general.top_k
        scores = {task: own[f"{task}_correct"] for task in config.tasks}
        scores |= {
            "comprehension_strict": own["comprehension_strict"],
            f"comprehension_top{k}": own["comprehension_in_top_k"],
            f"comprehension_strict_top{k}": (own["comprehension_target_rank"] <= k).fillna(False).astype(bool),
        }
        for subset, mask in _select_subsets(part, own).items():
            metrics[SUBSETS[part][subset]] = count_distinct_words(own, mask)
            if mask.any():
                scores |= {f"{task}_{subset}": scores[task][mask] for task in config.tasks}
        if len(first_rows := select_first_rows(own)) < len(own):
            scores |= {f"{task}_distinct": first_rows[f"{task}_correct"] for task in config.tasks}
        for task in config.tasks[1:]:
            if (is_wrong := ~own[f"{task}_correct"]).any():
                metrics[f"{part}/{task}_errors_with_target"] = float(
                    own[f"{task}_target_rank"][is_wrong].notna().mean()
                )
                metrics[f"{part}/words_with_{task}_errors"] = count_distinct_words(own, is_wrong)
            metrics[f"{part}/{task}_inexact"] = count_distinct_words(own, own[f"{task}_inexact"])
            if variants is not None:
                produced = pd.MultiIndex.from_arrays(
                    [variants.get_level_values(0)[own.index], own[f"{task}_predicted"]]
                )
                scores[f"{task}_any_variant"] = pd.Series(variants.unique().get_indexer(produced) >= 0, own.index)
        for name, correct in scores.items():
            if "fold" in own and count_distinct_words(own.filter([WORD_ROW]).loc[correct.index]) == len(first_rows):
                estimate = estimate_mean(correct.groupby(own["fold"]).mean().tolist())
            else:
                estimate = estimate_accuracy(correct, own)
            metrics |= as_metrics(f"{part}/{name}", estimate)
        if lexicon.frequency is not None and (frequency := lexicon.frequency[own.index]).any():
            metrics |= {f"{part}/{t}_tokens": token_accuracy(scores[t].to_numpy(), frequency) for t in config.tasks}
        metrics |= _compute_feature_metrics(part, own, lexicon)
        metrics |= {f"{part}/words": len(first_rows), f"{part}/rows": len(own)}
        metrics[f"{part}/words_with_unseen_cues"] = count_distinct_words(own, own["unseen_cues"] > 0)
        metrics[f"{part}/words_with_unseen_features"] = count_distinct_words(own, own["unseen_features"] != "")
    return metrics
