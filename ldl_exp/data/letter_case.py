"""Stimuli that are shown in another letter case than the lexicon's, as targets often are."""

import pandas as pd

_DOTTED_AND_DOTLESS = str.maketrans("Iİ", "ıi")
_GREEK_ACCENTS = str.maketrans("άέήίόύώ", "αεηιουω")  # capitals are written without


class LetterCase:
    """That of a lexicon's `words`. If they have a dotless i, I and İ are told apart as in Turkish."""

    def __init__(self, words: pd.Series) -> None:
        listed = words.tolist()
        self._words, self._capitals = set(listed), 2 * words.str.isupper().sum() > len(words)
        self._table = _DOTTED_AND_DOTLESS if words.str.contains("ı").any() else {}
        # All at once, which is much quicker. No form holds a NUL.
        letters = self._letters("\0".join(listed)).split("\0")
        self._by_letters = dict(zip(reversed(letters), reversed(listed), strict=True))

    def _letters(self, text: str) -> str:
        return text.translate(self._table).casefold().translate(_GREEK_ACCENTS)

    def word_but_for_case(self, text: str) -> str | None:
        word = None if text in self._words else self._by_letters.get(self._letters(text))
        return None if word and word.islower() and text.islower() else word

    def adapted(self, text: str) -> str:
        """The word that it is, in whatever case; or else the text in the lexicon's usual case."""
        if text in self._words:
            return text
        return self.word_but_for_case(text) or (text.upper() if self._capitals else text.translate(self._table).lower())

    def first_misfit(self, texts: list[str]) -> str | None:
        """One of these distinct texts, if they are plainly not in the lexicon's case."""
        others = [text for text in texts if text not in self._words]
        words = [text for text in others if self.word_but_for_case(text)]
        opposite = [text for text in others if (text.islower() if self._capitals else text.isupper())]
        if len(words) > len(texts) - len(others) or 2 * len(opposite) > len(texts):
            return [*words, *opposite][0]
        return None
