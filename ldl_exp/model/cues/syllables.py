"""Cues of open syllables."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from typing import Annotated, Self

from annotated_types import MinLen

from ldl_exp.errors import InputError, listing
from ldl_exp.model.cues import CueType
from ldl_exp.model.cues.forms import Forms
from ldl_exp.model.cues.letters import graphemes, refuse_spaced_phones

# Latin, IPA, Greek and Cyrillic. Capitals and accented letters follow from these.
_VOWELS = set("aeiouyæøœıǝ" "ɑɐɒɔəɘɚɛɜɝɞɤɨɪɯɵɶɩʉʊʌʏɿʅᵻᵿ" "αεηιουω" "аеиоуыэюяієәөүұӕѣѫѧѵ")  # fmt: skip
_GLIDES = set("wйў")
_VOWELS_AMONG_CONSONANTS = set("yъ")  # kysymys and път, but not nyama and объект
_LENGTH_AND_TONE = set("ːˑ:˞˥˦˧˨˩ˉˊˇˋˆ˙⁰¹²³⁴⁵⁶⁷⁸⁹0123456789")
_VOWEL, _SOMETIMES_VOWEL, _GLIDE, _MARK, _CONSONANT = "VYWMC"
_NUCLEUS = re.compile("(?:V|(?<![VM])Y(?![YW]*V))M*")  # over the roles of a form's letters
_LONGEST_SYLLABLE = 4  # letters; a longer form in one piece has vowels that were missed


def _base(letter: str) -> str:
    return unicodedata.normalize("NFD", letter)[0]


def _usual_role(letter: str) -> str:
    letter = letter.lower()
    if letter in _VOWELS_AMONG_CONSONANTS:
        return _SOMETIMES_VOWEL
    return _GLIDE if letter[0] in _GLIDES else _VOWEL if _base(letter) in _VOWELS else _CONSONANT


@cache
def _role_finder(vowels: str | None, bind_marks: bool) -> Callable[[str], str]:
    listed = set(graphemes(unicodedata.normalize("NFC", vowels or "")))

    @cache
    def role(letter: str) -> str:
        if letter in listed or _base(letter) in listed:
            return _VOWEL
        if bind_marks and letter[0] in _LENGTH_AND_TONE:
            return _MARK
        return _CONSONANT if vowels else _usual_role(letter)

    return role


def _grouped(pieces: list[str], roles: str) -> list[str]:
    """The pieces, joined up to the end of each nucleus."""
    edges = [0, *(nucleus.end() for nucleus in _NUCLEUS.finditer(roles))]
    if edges[-1] < len(pieces):
        edges.append(len(pieces))
    return ["".join(pieces[start:stop]) for start, stop in pairwise(edges)]


@dataclass(frozen=True)
class Syllables(CueType):
    """A syllable ends after each vowel, accented or not. Consonants after the last one make a token.

    Parameters
    ----------
    vowels
        None is those of Latin, IPA, Greek and Cyrillic in both cases, with y where no vowel stands beside it.
    bind_marks
        Whether marks of length and tone stay with their vowel, and a tie bar binds its letters.
    phones
        Whether `separator` stands between phones, which are joined into syllables, and not between syllables.
    """

    vowels: Annotated[str, MinLen(1)] | None = None
    bind_marks: bool = True
    phones: bool = False

    def _roles(self, text: str) -> str:
        return "".join(map(_role_finder(self.vowels, self.bind_marks), graphemes(text, self.bind_marks)))

    def cut(self, form: str) -> list[str]:
        letters = graphemes(form, self.bind_marks)
        return _grouped(letters, "".join(map(_role_finder(self.vowels, self.bind_marks), letters)))

    def _phone_role(self, phone: str) -> str:
        roles = self._roles(phone)
        return _VOWEL if _NUCLEUS.search(roles) else _CONSONANT if roles.strip(_MARK) else _MARK

    def tokenise(self, form: str) -> list[str]:
        tokens = super().tokenise(form)
        if self.phones and self.separator:
            return _grouped(tokens, "".join(map(self._phone_role, tokens)))
        return tokens

    def for_phones(self) -> Self:
        return replace(self, separator=" ", phones=True)

    def _is_syllable(self, text: str) -> bool:
        roles = self._roles(text).replace(_MARK, "")
        return len(roles) <= _LONGEST_SYLLABLE and bool(_NUCLEUS.search(roles))

    def check(self, forms: Forms) -> None:
        refuse_spaced_phones(forms, "cues.separator=' ' cues.phones=true")
        if self.separator is not None and not self.phones:
            return
        uncut = [tokens[0] for tokens in self.tokens_of(forms) if len(tokens) == 1 and not self._is_syllable(tokens[0])]
        if 2 * len(uncut) > len(forms):
            raise InputError(
                f"{len(uncut):,} of {len(forms):,} forms are not cut into syllables ({listing(uncut, 3)}). "
                "List the language's vowels in cues.vowels, or use cues=letter3."
            )
