"""The words that the report lets a reader explore, packed for scripts/words.js."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ldl_exp.experiment.feature_accuracy import find_recognised_words
from ldl_exp.experiment.results import Results
from ldl_exp.model.decoders import Decoder
from ldl_exp.model.decoders.misses import EXPLANATIONS
from ldl_exp.model.decoders.paths.search import PathSearch
from ldl_exp.numerics.arrays import Ints
from ldl_exp.report.packing import Packer

MOST_WORDS = 15_000
_MOST_TALLIED = 50_000  # further words that only the paradigm view counts
_MOST_CANDIDATES = 30  # of a word, from all decoders together
_DIGITS = 6
_SIMILARITIES = {"correlation": "r", "cosine": "a cosine", "euclidean": "minus the distance"}


@dataclass(frozen=True)
class Selection:
    """Places in the word table: the `listed` words, errors first, and others that are only `tallied`."""

    results: Results
    listed: Ints
    tallied: Ints
    errors: int

    @classmethod
    def of(cls, results: Results) -> Selection:
        words = results.scores
        is_right = words[[f"{task}_correct" for task in results.config.tasks]].to_numpy().all(axis=1)
        listed, others = np.split(np.lexsort(((words["split"] == "train").to_numpy(), is_right)), [MOST_WORDS])
        lexemes = results.lexicon.features.lexemes.iloc[words.index].factorize()[0]
        by_errors = np.argsort(-np.bincount(lexemes, ~is_right), kind="stable")
        further = np.bincount(lexemes[others], minlength=len(by_errors))[by_errors]
        tallied = others[np.isin(lexemes[others], by_errors[np.cumsum(further) <= _MOST_TALLIED])]
        return cls(results, listed, tallied if results.lexicon.features.columns else others[:0], int((~is_right).sum()))

    @property
    def most_candidates(self) -> int:
        return max(5, _MOST_CANDIDATES // max(1, len(self.results.config.production)))

    @property
    def omissions(self) -> list[str]:
        results, notes = self.results, []
        if len(self.listed) < len(results.scores):
            errors = f"all {self.errors:,}" if self.errors <= MOST_WORDS else f"{MOST_WORDS:,} of the {self.errors:,}"
            notes.append(
                f"Only {MOST_WORDS:,} of the {len(results.scores):,} words are listed, among them {errors} with an "
                "error. words.csv has all."
            )
        if (results.candidates["rank"] > self.most_candidates).any():
            notes.append(
                f"Each decoder's first {self.most_candidates} candidates are shown. candidates.parquet has all."
            )
        return notes

    def _of_listed(self, table: pd.DataFrame) -> tuple[pd.DataFrame, list[int]]:
        """A table's rows on the listed words in their order, and where each word's rows begin."""
        numbers = self.results.lexicon.rows[self.results.scores.index[self.listed]]
        word = pd.Index(numbers).get_indexer(table["row"])
        kept = np.flatnonzero(word >= 0)
        offsets = np.cumsum([0, *np.bincount(word[kept], minlength=len(numbers))])
        return table.take(kept[np.argsort(word[kept], kind="stable")]), offsets.tolist()

    def _task(self, task: str, label: str, causes: pd.Series, packer: Packer) -> dict[str, Any]:
        scores, coded = self.results.scores, packer.coded(causes)
        own = scores[[f"{task}_{name}" for name in ("predicted", "r", "target_r", "target_rank")]].iloc[self.listed]
        return {
            "label": label,
            "correct": packer.numbers(scores[f"{task}_correct"].iloc[np.append(self.listed, self.tallied)]),
            "predicted": packer.texts(own[f"{task}_predicted"]),
            "r": packer.numbers(own[f"{task}_r"], _DIGITS),
            "targetR": packer.numbers(own[f"{task}_target_r"], _DIGITS),
            "rank": packer.numbers(own[f"{task}_target_rank"]),
            "causes": coded["values"],
            "cause": coded["codes"],
        }

    def _comprehension(self, words: pd.DataFrame, packer: Packer) -> dict[str, Any]:
        lexicon, heard = self.results.lexicon, find_recognised_words(words, self.results.lexicon)
        causes = np.select([words["comprehension_correct"], heard < 0], ["", "no known cue"], "taken for another word")
        features = [packer.coded(values.iloc[heard]) for _, values in lexicon.features.cells.items()]
        return self._task("comprehension", "comprehension", pd.Series(causes), packer) | {"heard": features}

    def _production(self, decoder: Decoder, words: pd.DataFrame, cues: pd.DataFrame, packer: Packer) -> dict[str, Any]:
        task, all_found = decoder.kind, self.results.candidates
        found, offsets = self._of_listed(
            all_found[(all_found["algorithm"] == task) & (all_found["rank"] <= self.most_candidates)]
        )
        candidates = {"offsets": offsets, "form": packer.texts(found["form"]), "r": packer.numbers(found["r"], _DIGITS)}
        if "probability" in found and found["probability"].notna().any():
            candidates["probability"] = packer.numbers(found["probability"], _DIGITS)
        about: dict[str, Any] = {"candidates": candidates, "position": packer.numbers(words[f"{task}_miss_position"])}
        if isinstance(decoder, PathSearch) and task in cues:
            threshold = decoder.rule.threshold
            about |= {"support": packer.numbers(cues[task], 4), "weak": packer.numbers(cues[task] <= threshold)}
            about |= {"threshold": threshold, "supportName": decoder.support_name}
        return self._task(task, decoder.label, words[f"{task}_miss"], packer) | about

    def packed(self) -> str:
        results, packer, cues = self.results, Packer(), pd.DataFrame()
        scores, features = results.scores, results.lexicon.features
        words, counted = scores.iloc[self.listed], np.append(self.listed, self.tallied)
        data: dict[str, Any] = {
            "similarity": _SIMILARITIES[results.config.general.similarity],
            "explanations": EXPLANATIONS,
            "row": results.lexicon.rows[words.index].tolist(),
            "form": packer.texts(words["target_form"]),
            "heldout": packer.numbers(scores["split"].iloc[counted] == "heldout"),
            "features": [packer.coded(values.iloc[scores.index[counted]]) for _, values in features.cells.items()],
        }
        if features.columns:
            uncounted = features.lexemes.iloc[np.delete(scores.index, counted)]
            data["partialLexemes"] = np.flatnonzero(pd.Index(data["features"][0]["values"]).isin(uncounted)).tolist()
        if results.along_paths is not None:
            cues, offsets = self._of_listed(results.along_paths)
            data["cues"] = {"offsets": offsets, "name": packer.texts(cues["cue"])}
        decoders = (self._production(decoder, words, cues, packer) for decoder in results.config.production)
        data["tasks"] = [self._comprehension(words, packer), *decoders]
        return packer.packed(data)
