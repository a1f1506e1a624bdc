"""A synthetic verb paradigm in the style of a Bantu language. No word of it is real."""

import re
from dataclasses import dataclass
from itertools import product
from typing import Annotated

import numpy as np
import pandas as pd
from annotated_types import Interval

from ldl_exp.data.datasets import Dataset
from ldl_exp.data.sheet import Sheet

_SUBJECTS = {
    ("1", "sg"): "ni", ("2", "sg"): "u", ("3", "sg"): "a",
    ("1", "pl"): "tu", ("2", "pl"): "mu", ("3", "pl"): "ba",
}  # fmt: skip
_POLARITIES = {"positive": "", "negative": "si"}
_TENSES = {"present": ("ra", "a"), "past": ("a", "e"), "future": ("zo", "a")}  # prefix, final vowel
_EXTENSIONS = {"none": "", "applicative": "Ir", "causative": "Ish", "reciprocal": "an"}  # I harmonises
_VOICES = {"active": "", "passive": "w"}
_ONSETS = ["b", "d", "f", "g", "h", "k", "l", "m", "n", "p", "s", "t", "v", "z", "mb", "nd", "ng", "ny"]
# Vowels fuse where they meet, and a passive changes the consonant before it.
_FUSIONS = [("siu", "su"), ("sia", "se"), ("nia", "na"), ("^ua", "wa"), ("ua", "wa"), ("aa", "a"), ("rw", "zw")]
_COLUMNS = ["Word", "Lexeme", "Person", "Number", "Polarity", "Tense", "Extension", "Voice"]


def _stems(count: int, rng: np.random.Generator) -> list[str]:
    stems: dict[str, None] = {}
    while len(stems) < count:
        syllables = (rng.choice(_ONSETS) + rng.choice(list("aeiou")) for _ in range(rng.integers(1, 3)))
        stems["".join(syllables) + rng.choice(_ONSETS)] = None
    return list(stems)


def _fuse(text: str) -> str:
    for pattern, result in _FUSIONS:
        text = re.sub(pattern, result, text)
    return text


def paradigm(lexemes: int) -> pd.DataFrame:
    """288 forms for each lexeme, with counts that fall off as in Zipf's law. The same in every run."""
    cells = [
        (
            _fuse(_POLARITIES[polarity] + _SUBJECTS[subject] + _TENSES[tense][0]),
            _fuse(_EXTENSIONS[extension] + _VOICES[voice]) + _TENSES[tense][1],
            (*subject, polarity, tense, extension, voice),
        )
        for subject, polarity, tense, extension, voice in product(_SUBJECTS, _POLARITIES, _TENSES, _EXTENSIONS, _VOICES)
    ]
    rng = np.random.default_rng(0)
    rows = []
    for stem in _stems(lexemes, rng):
        vowel = "e" if re.findall("[aeiou]", stem)[-1] in "eo" else "i"
        rows += [(before + stem + after.replace("I", vowel), f"ku{stem}a", *cell) for before, after, cell in cells]
    table = pd.DataFrame(rows, columns=_COLUMNS)
    return table.assign(Frequency=len(table) // (1 + rng.permutation(len(table))))


@dataclass(frozen=True, kw_only=True)
class Synthetic(Dataset):
    lexemes: Annotated[int, Interval(ge=1, le=3000)] = 8
    features: tuple[str, ...] = tuple(_COLUMNS[1:])
    frequency: str | None = "Frequency"

    def sheet(self) -> Sheet:
        return Sheet.from_frame(paradigm(self.lexemes), "the synthetic lexicon")
