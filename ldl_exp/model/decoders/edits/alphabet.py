"""The symbols that are edited: decomposed letters, or phones."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np

from ldl_exp.numerics.arrays import Arrays, Ints, Ragged

NOTHING, UNKNOWN = 0, 1  # the ids of a place beyond a form, and of any symbol that training lacked
VOWEL, MARK = 1, 2  # kinds of symbol; any other is 0
_MOST_PHONES = 150  # if there are more tokens, they are syllables or morphemes, and their letters are edited


def _vowels(forms: Sequence[Sequence[int]], count: int) -> Ints:
    """Vowels and consonants take turns, in any script. The vowels are the side whose symbols are more frequent."""
    neighbours = np.zeros((count, count))
    pairs = np.array([pair for form in forms for pair in pairwise(form) if pair[0] != pair[1]]).reshape(-1, 2)
    np.add.at(neighbours, (pairs[:, 0].astype(int), pairs[:, 1].astype(int)), 1)
    neighbours += neighbours.T
    degrees = neighbours.sum(axis=1) + 1e-9
    side = np.linalg.eigh(neighbours / np.sqrt(np.outer(degrees, degrees)))[1][:, 0]
    sides = (np.flatnonzero(side > 1e-6), np.flatnonzero(side < -1e-6))
    return max(sides, key=lambda own: (degrees[own].sum() / max(1, len(own)), own.tolist()))


@dataclass(frozen=True)
class Alphabet:
    """`symbols[i]` has the id i. With a `separator` they are tokens, and otherwise letters with their marks apart."""

    symbols: list[str]
    kinds: Ints
    separator: str

    @classmethod
    def of(cls, forms: Sequence[str], separator: str | None) -> Alphabet:
        has_phones = separator and len({token for form in forms for token in form.split(separator)}) <= _MOST_PHONES
        empty = cls(["", ""], np.zeros(2, dtype=np.int64), separator if separator and has_phones else "")
        symbols = ["", "", *sorted(set(chain.from_iterable(map(empty._cut, forms))))]
        kinds = np.array([MARK * (len(symbol) == 1 and unicodedata.category(symbol) == "Mn") for symbol in symbols])
        ids = {symbol: i for i, symbol in enumerate(symbols) if kinds[i] != MARK}
        letters = [[ids[symbol] for symbol in empty._cut(form) if symbol in ids] for form in forms]
        kinds[_vowels(letters, len(symbols))] = VOWEL
        return cls(symbols, kinds, empty.separator)

    @classmethod
    def restore(cls, state: Arrays) -> Alphabet:
        return cls(state["symbols"].tolist(), state["kinds"], str(state["separator"]))

    def state(self) -> Arrays:
        return {"symbols": np.array(self.symbols), "kinds": self.kinds, "separator": np.array(self.separator)}

    def _cut(self, form: str) -> list[str]:
        return form.split(self.separator) if self.separator and form else list(unicodedata.normalize("NFD", form))

    def encode(self, forms: Sequence[str]) -> tuple[Ragged, list[str]]:
        """The forms' ids, and the symbols by id. New ones follow the alphabet's: they can be copied, not inserted."""
        ids = {symbol: i for i, symbol in enumerate(self.symbols[2:], 2)}
        rows = [[ids.setdefault(symbol, len(ids) + 2) for symbol in self._cut(form)] for form in forms]
        return Ragged.from_rows(rows), ["", "", *ids]

    def spell(self, ids: Sequence[int], symbols: Sequence[str]) -> str:
        return unicodedata.normalize("NFC", self.separator.join([symbols[i] for i in ids]))
