"""A small lexicon with every kind of column, edits to some of its rows, and snapshots of a fitted model."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

import ldl_exp
from ldl_exp.model.saving import contents_of

SUFFIXES = {"PRS;SG": "a", "PRS;PL": "amu", "PST;SG": "it", "PST;PL": "itmu", "FUT;SG": "os", "FUT;PL": "osmu"}
STEMS = ["bal", "kem", "dor", "nis", "tul", "mag", "pol", "ren"]
DECODERS = {
    "learn": ("learn.transitions=overlap", "learn.max_tolerated=1"),
    "build": ("build.neighbors=4",),
    "beam": ("beam.hidden=16", "beam.epochs=3", "beam.width=3"),
    "analogy": ("analogy.hidden=16", "analogy.steps=20", "analogy.networks=1", "analogy.width=2"),
}


def get_decoder_settings(*decoders):
    return f"production=[{','.join(decoders)}]", *(setting for name in decoders for setting in DECODERS[name])


@dataclass(frozen=True)
class SampleLexicon:
    table: pd.DataFrame
    vectors: np.ndarray

    @classmethod
    def generate(cls, seed):
        """Its first rows are held out and in phase 2, so that they come first in any numbering over all rows."""
        rng = np.random.default_rng(seed)
        rows = [(stem + suffix, stem, tags) for stem in STEMS for tags, suffix in SUFFIXES.items()]
        table = pd.DataFrame(rows, columns=["Word", "Lexeme", "Tags"]).sample(frac=1, random_state=seed)
        table = table.reset_index(drop=True).assign(
            Split=np.where(np.arange(len(rows)) % 7 < 1, "heldout", "train"),
            Phase=np.where(np.arange(len(rows)) % 5 < 2, "late", "early"),
            Count=rng.integers(1, 20, len(rows)),
            RT=rng.normal(600, 50, len(rows)),
        )
        design = pd.concat([pd.get_dummies(table["Lexeme"]), table["Tags"].str.get_dummies(";")], axis=1)
        vectors = design.to_numpy(float) @ rng.normal(size=(design.shape[1], 24))
        return cls(table, vectors + 0.1 * rng.normal(size=vectors.shape))

    def edit_rows(self, mask, seed):
        """Change the form, features, count, vector and response of each row in `mask`, to unseen extremes."""
        rng, table, vectors = np.random.default_rng(seed), self.table.copy(), self.vectors.copy()
        for number, row in enumerate(np.flatnonzero(mask)):
            tags = ";".join([*rng.permutation(list(SUFFIXES))[0].split(";")[::-1], *["NEG"] * (number % 3 == 1)])
            form = "".join(rng.choice(list("aiuxyzwm"), rng.integers(9, 15)))
            lexeme = rng.choice([*STEMS, "xyz", "wam"])
            table.loc[row, ["Word", "Lexeme", "Tags", "Count", "RT"]] = form, lexeme, tags, 1000 + row, 5000.0 + row
            vectors[row] = 30 * rng.normal(size=vectors.shape[1])
        return SampleLexicon(table, vectors)

    def run(self, *settings):
        """`settings` without `semantics=` use the lexicon's vectors."""
        has_semantics = any(isinstance(setting, str) and setting.startswith("semantics=") for setting in settings)
        columns = {"features": ["Lexeme", "Tags"], "frequency": "Count"}
        return ldl_exp.run(self.table, *settings, meanings=None if has_semantics else self.vectors, **columns)


def get_fitted_state(results):
    """Return every array that the saved model would have, with S cut to the training words, and the feature names."""
    fitted = results.model.fitted_
    contents = contents_of(fitted)
    groups = {name: arrays for name, arrays in contents.arrays.items() if name not in ("S", "words")}
    state = {f"{group}/{name}": values for group, arrays in groups.items() for name, values in arrays.items()}
    training = fitted.mappings.vocabulary.training
    return state | {"S": fitted.mappings.meanings[training], "features": np.array(fitted.feature_space.names)}
