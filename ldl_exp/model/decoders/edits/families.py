"""Finding the known forms of a lexeme, by a meaning or by a citation form."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from rapidfuzz.distance import Indel
from rapidfuzz.process import cpdist
from scipy import linalg, sparse

from ldl_exp.numerics.arrays import Arrays, Floats, Ints, Ragged, squared_lengths
from ldl_exp.numerics.correlation_search import BestRows, best_rows
from ldl_exp.numerics.similarity import row_correlations
from ldl_exp.numerics.workspace import Workspace

_DAMPING, _ABOVE_LATER = 0.95, 25
_CLOSE_ENOUGH = 0.4  # of the usual correlation between a training word and its family
_SAMPLE = 500
_NEIGHBOURS, _LEAST_LIKENESS = 16, 0.55  # without lexemes: a family is the near meanings that have such like forms


def _closest(keys: Floats, among: Floats, top: int, work: Workspace) -> BestRows:
    return best_rows(None, keys, among, np.zeros(len(keys), dtype=np.int64), work, top)


@dataclass(frozen=True)
class LexicalKeys:
    """What a meaning says of its lexeme: the `directions` that many lexemes share are damped, each by its share."""

    mean: Floats
    directions: Floats  # dimensions x directions, orthonormal
    damping: Floats

    @classmethod
    def without(cls, mean: Floats, inflections: Floats) -> LexicalKeys:
        """From the vectors of the inflectional features."""
        directions = linalg.orth(inflections.T, 1e-6)
        return cls(mean, directions, np.full(directions.shape[1], _DAMPING))

    @classmethod
    def levelled(cls, mean: Floats, axes: Floats, meanings: Floats) -> LexicalKeys:
        """The leading components of these meanings are damped to the last, but stay well above all later ones."""
        directions, centred = axes / (np.linalg.norm(axes.astype(float), axis=0) + 1e-30), meanings - mean
        variances = (centred @ directions).var(axis=0) + 1e-30
        later = (squared_lengths(centred).mean() - variances.sum()) / max(1, len(axes) - len(variances))
        level = max(variances.min(), _ABOVE_LATER * later, 1e-4 * variances.max())
        return cls(mean, directions, 1 - np.sqrt(level / variances.clip(level)))

    def __call__(self, meanings: Floats) -> Floats:
        keys = meanings - self.mean
        keys -= (keys @ self.directions * self.damping) @ self.directions.T
        return keys


@dataclass(frozen=True)
class Families:
    """Training word i belongs to the family `of_word[i]`, whose forms are the training words `members[family]`."""

    of_word: Ints
    members: Ragged

    @classmethod
    def by_label(cls, labels: pd.Series) -> Families:
        """A word without a label is alone."""
        own = np.where(labels == "", len(labels) + np.arange(len(labels)), labels.factorize()[0])
        of_word = pd.factorize(own)[0]
        return cls(of_word, Ragged.from_lengths(np.argsort(of_word, kind="stable"), np.bincount(of_word)))

    @classmethod
    def by_likeness(cls, keys: Floats, forms: list[str], work: Workspace) -> Families:
        """Each word has a family of its own."""
        everyone, texts = np.arange(len(forms)), np.array(forms, dtype=object)
        near = _closest(keys, keys, min(_NEIGHBOURS + 1, len(forms)), work).rows
        likeness = cpdist(np.repeat(texts, near.shape[1]), texts[near.ravel()], scorer=Indel.normalized_similarity)
        kept = (likeness.reshape(near.shape) >= _LEAST_LIKENESS) & (near >= 0) & (near != everyone[:, None])
        return cls(everyone, Ragged.from_table(np.c_[everyone, near], np.c_[np.ones(len(forms), dtype=bool), kept]))

    @classmethod
    def restore(cls, state: Arrays) -> Families:
        return cls(state["family"], Ragged(state["members"], state["member_offsets"]))

    def state(self) -> Arrays:
        return {"family": self.of_word, "members": self.members.values, "member_offsets": self.members.offsets}

    def nearest(self, family: int, cell: Floats, cells: Floats, costs: Floats | float = 1.0) -> Ints:
        """Its members, those whose `cells` are most like this one first. `costs` weigh a difference in each column."""
        own = self.members[family] if family >= 0 else self.members.values[:0]
        return own[np.argsort((costs * np.abs(cells[own] - cell)).sum(axis=1).round(9), kind="stable")]


@dataclass(frozen=True)
class FamilyFinder:
    """`rows` are the training words' places in `meanings`."""

    families: Families
    keys: LexicalKeys
    meanings: Floats
    rows: Ints

    @cached_property
    def _centres(self) -> Floats:
        of_word = self.families.of_word
        shape, shares = (len(self.families.members), len(self.meanings)), 1 / np.bincount(of_word)[of_word]
        centres = sparse.csr_array((shares, (of_word, self.rows)), shape) @ self.meanings
        for block in np.array_split(centres, 1 + len(centres) // _SAMPLE):
            block[:] = self.keys(block)
        return centres

    @cached_property
    def _usual_r(self) -> float:
        words = slice(None, None, 1 + len(self.rows) // _SAMPLE)
        own = self._centres[self.families.of_word[words]]
        return float(np.median(np.nan_to_num(row_correlations(self.keys(self.meanings[self.rows[words]]), own))))

    def find(self, meanings: Floats, work: Workspace) -> Ints:
        """For each meaning the closest family, or -1 if none is close. A lexicon of one lexeme has no other."""
        if len(self.families.members) == 1:
            return np.zeros(len(meanings), dtype=np.int64)
        found = _closest(self.keys(meanings), self._centres, 1, work)
        return np.where(found.r[:, 0] >= _CLOSE_ENOUGH * self._usual_r, found.rows[:, 0], -1)
