"""The tables that the terminal and the report both show, derived from the word table."""

from collections import Counter

import numpy as np
import pandas as pd

from ldl_exp.experiment.feature_accuracy import find_recognised_words, score_features
from ldl_exp.experiment.intervals import WORD_ROW, count_distinct_words, select_first_rows
from ldl_exp.experiment.metrics import has_repeats, parts_of, subsets_that_differ, words_behind
from ldl_exp.experiment.results import Results
from ldl_exp.model.meanings.feature_space import described

PART_NAMES = {"train": "training", "heldout": "held out"}


def percent(value: float, low: float | None = None, high: float | None = None) -> str:
    interval = "" if low is None or high is None or not low < high - 1e-12 else f" [{100 * low:.1f}, {100 * high:.1f}]"
    return f"{100 * value:.1f}{interval}"


def format_number(value: float) -> str:
    """Return four significant digits, or all integer digits from 1,000 on."""
    return "–" if np.isnan(value) else f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def subset_name(subset: str) -> str:
    return subset.replace("_", " ")


def format_word_count(word_count: int, row_count: int) -> str:
    """Return the number of distinct words, and that of their rows if it differs."""
    return f"{word_count:,}" + (
        f" word{'s' * (word_count > 1)} in {row_count:,} rows" if row_count > word_count else ""
    )


def describe_lexicon_size(results: Results) -> str:
    """Return the lexicon's number of words, or of rows if it repeats a word."""
    return f"{len(results.lexicon):,} {'rows' if WORD_ROW in results.scores else 'words'}"


def interval_note(results: Results) -> str:
    repeats = "Accuracy counts every row, unless it says distinct words. " * has_repeats(results.metrics)
    if "fold" not in results.scores:
        return f"{repeats}95% intervals are Wilson's, over {'distinct ' * bool(repeats)}words."
    apart = "; on new forms or lexemes alone, Wilson's over words" if subsets_that_differ(results.metrics) else ""
    return f"{repeats}95% intervals are Student's, over {results.scores['fold'].max()} folds{apart}."


def accuracy_table(results: Results) -> pd.DataFrame:
    """In percent, with 95% intervals. Each task is followed by its other rules."""
    config, metrics = results.config, results.metrics
    k = config.general.top_k

    def label_subsets(task: str) -> dict[str, str]:
        labels = {f"{task}_distinct": "  distinct words"}
        for part, subset in subsets_that_differ(metrics):
            count = words_behind(f"{part}/{task}_{subset}", metrics)
            labels[f"{task}_{subset}"] = f"  {subset_name(subset)} ({count:,})"
        return labels

    names = {
        "comprehension": "comprehension",
        **label_subsets("comprehension"),
        "comprehension_strict": "  the very row",
        f"comprehension_top{k}": f"  form among the best {k}",
        f"comprehension_strict_top{k}": f"  row among the best {k}",
        "comprehension_tokens": "  by token",
    }
    for decoder in config.production:
        task = decoder.kind
        names |= {task: decoder.label, **label_subsets(task), f"{task}_tokens": "  by token"}
        if any(metrics.get(f"{p}/{task}_any_variant", 0) > metrics.get(f"{p}/{task}", 0) + 0.005 for p in PART_NAMES):
            names[f"{task}_any_variant"] = "  any form listed for the meaning"
        names[f"{task}_errors_with_target"] = f"  errors with target in best {decoder.candidates}"
    table = {"accuracy, %": names}
    for part, own in parts_of(results.scores):
        table[f"{PART_NAMES[part]} ({format_word_count(count_distinct_words(own), len(own))})"] = {
            name: percent(metrics[key], metrics.get(f"{key}_low"), metrics.get(f"{key}_high"))
            for name in names
            if (key := f"{part}/{name}") in metrics
        }
    frame = pd.DataFrame(table)
    return frame.dropna(subset=frame.columns[1:], how="all").fillna("")


def feature_table(results: Results) -> pd.DataFrame:
    """Accuracy for each feature column and, indented, each tag; in parentheses, the words that have the feature."""
    rows: dict[tuple[str, str | None], dict[str, str]] = {}
    for part, own in parts_of(results.scores):
        for score in score_features(own, results.lexicon):
            label = score.column if score.tag is None else f"  {score.tag}"
            row = rows.setdefault((score.column, score.tag), {"feature": label})
            row[PART_NAMES[part]] = f"{percent(score.accuracy)} ({score.word_count:,})"
    ordered = sorted(rows, key=lambda key: results.lexicon.features.columns.index(key[0]))
    return pd.DataFrame([rows[key] for key in ordered]).fillna("")


def group_table(groups: pd.DataFrame) -> pd.DataFrame:
    """`Results.accuracy_by`, with a column per task."""
    cells = groups.assign(accuracy=groups["accuracy"].map(percent), split=groups["split"].map(PART_NAMES))
    wide = cells.pivot(index=["column", "value", "split", "words"], columns="task", values="accuracy")
    order = groups[["column", "value", "split", "words"]].assign(split=cells["split"]).drop_duplicates()
    return order.join(wide[groups["task"].unique()], on=list(order.columns))


def confusions(results: Results, most: int) -> pd.DataFrame:
    """Per part and feature column, the commonest pairs of a target's value and the one that was understood."""
    lexicon, rows = results.lexicon, []
    for part, own in reversed(list(parts_of(results.scores))):
        words = select_first_rows(own[~own["comprehension_strict"] & own["comprehension_predicted_row"].notna()])
        heard = find_recognised_words(words, lexicon)
        for column, values in lexicon.features.cells.items():
            pairs = zip(values.array.take(words.index).tolist(), values.array.take(heard).tolist(), strict=True)
            counts = Counter(pair for pair in pairs if pair[0] != pair[1]).most_common(most)
            rows += [(PART_NAMES[part], column, *(cell or "(none)" for cell in pair), count) for pair, count in counts]
    return pd.DataFrame(rows, columns=["part", "feature", "target", "understood as", "words"])


def errors(results: Results, task: str, most: int) -> pd.DataFrame:
    """A task's errors, the held-out ones first. `listed` says how many of them these are."""
    wrong = results.scores[~results.scores[f"{task}_correct"]]
    count, wrong = len(wrong), wrong.iloc[np.argsort((wrong["split"] == "train").to_numpy(), kind="stable")[:most]]
    if task == "comprehension":
        cause = wrong["comprehension_mistaken"].replace("", "no feature")
    else:
        cause = wrong[f"{task}_miss"] + (" at position " + wrong[f"{task}_miss_position"].astype("str")).fillna("")
    return pd.DataFrame(
        {
            "task": task,
            "listed": f"all {count:,}" if count <= most else f"{most:,} of {count:,}; report.html has more",
            "split": wrong["split"],
            "row": results.lexicon.rows[wrong.index],
            "target": wrong["target_form"],
            "predicted": wrong[f"{task}_predicted"],
            "r": wrong[f"{task}_r"],
            "target_r": wrong[f"{task}_target_r"],
            "cause": cause,
            "meaning": described(results.lexicon.features.cells.iloc[wrong.index]),
        }
    )


def misses(results: Results, task: str) -> dict[str, pd.DataFrame]:
    """Per part, held out first: each reason's count of `words`, and an example's `target` and `predicted`."""
    tables = {}
    for part, own in reversed(list(parts_of(results.scores))):
        wrong = select_first_rows(own[~own[f"{task}_correct"]])[["target_form", f"{task}_predicted", f"{task}_miss"]]
        examples = wrong.set_axis(["target", "predicted", "miss"], axis=1).drop_duplicates("miss").set_index("miss")
        tables[PART_NAMES[part]] = wrong[f"{task}_miss"].value_counts().to_frame("words").join(examples)
    return tables


def paths_kept(results: Results, task: str, thresholds: np.ndarray) -> dict[str, np.ndarray]:
    """Per part, the share of words whose own path each threshold would keep, without tolerance."""
    return {
        PART_NAMES[part]: (own[f"{task}_weakest_support"].to_numpy()[:, None] > thresholds).mean(axis=0)
        for part, own in parts_of(results.scores)
    }
