"""Cues of tokens that the user has marked, such as phones or syllables."""

from dataclasses import dataclass

from ldl_exp.model.cues.ngrams import CueType, Separator


@dataclass(frozen=True)
class Tokens(CueType):
    """Runs of `n` tokens, between which the form has `separator`."""

    separator: Separator = "."

    def cut(self, form: str) -> list[str]:
        return self.tokenise(form)
