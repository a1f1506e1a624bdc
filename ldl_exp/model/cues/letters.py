"""Cues of letters."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import regex

from ldl_exp.errors import InputError
from ldl_exp.model.cues.forms import Forms
from ldl_exp.model.cues.ngrams import CueType, Sizes

_GRAPHEME = regex.compile(r"\X")
_TIED_GRAPHEMES = regex.compile(r"\X(?:(?<=[\u035c\u0361]\p{M}*)\X)*")
_MODIFIERS = regex.compile(r"[\p{Lm}\p{Sk}:]")
_LONGEST_PHONE = 1.6  # letters on average; the words of a phrase have more
_SAMPLE = 500


def graphemes(form: str, bind_ties: bool = True) -> list[str]:
    """The letters as a reader sees them: a base character with its accents is one, and so is t͡s."""
    if form.isascii():
        return list(form)
    return (_TIED_GRAPHEMES if bind_ties and ("\u0361" in form or "\u035c" in form) else _GRAPHEME).findall(form)


def are_spaced_phones(forms: Sequence[str]) -> bool:
    """Whether most forms have spaces between pieces of about one letter."""
    sample = forms[:: 1 + len(forms) // _SAMPLE]
    spaced = [form for form in sample if " " in form]
    pieces = [len(graphemes(_MODIFIERS.sub("", piece))) for form in spaced for piece in form.split()]
    return 2 * len(spaced) > len(sample) and sum(pieces) < _LONGEST_PHONE * len(pieces)


def refuse_spaced_phones(forms: Forms, mend: str) -> None:
    if forms.separator is None and are_spaced_phones(texts := forms.spelled.tolist()):
        example = next(text for text in texts if " " in text)
        raise InputError(f"Forms such as {example!r} are phones with spaces between. To read them so, add {mend}.")


@dataclass(frozen=True)
class Letters(CueType):
    """Runs of `n` letters: `Letters(3)` cuts "cat" into #ca, cat and at#. With `bind_marks`, t͡s is one letter."""

    default_joiner: ClassVar[str] = ""

    n: Sizes = 3
    bind_marks: bool = True

    def cut(self, form: str) -> list[str]:
        return graphemes(form, self.bind_marks)

    def check(self, forms: Forms) -> None:
        refuse_spaced_phones(forms, "cues.separator=' '")
