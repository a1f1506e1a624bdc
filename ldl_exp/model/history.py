"""What a model has learnt, which it remembers across warm starts."""

import zlib
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ldl_exp.model.vocabulary import Vocabulary
from ldl_exp.numerics.arrays import Floats, Ints

NO_WORDS = pd.DataFrame(columns=["form", "lexeme", "meaning"]).astype({"form": "str", "lexeme": "str", "meaning": int})


def word_table(vocabulary: Vocabulary, meanings: Floats, rows: Ints) -> pd.DataFrame:
    """The `form`, `lexeme` and `meaning` (a checksum of the vector) of the words at these places."""
    forms, lexemes = vocabulary.forms.spelled, vocabulary.features.lexemes
    checksums = np.array([zlib.crc32(meanings[row].tobytes()) for row in rows], dtype=np.int64)
    return pd.DataFrame({"form": forms.array.take(rows), "lexeme": lexemes.array.take(rows), "meaning": checksums})


@dataclass(frozen=True)
class History:
    """`words` is a `word_table`. It is not `complete` if it goes back to a model of format 1 with a start."""

    words: pd.DataFrame = field(default_factory=NO_WORDS.copy)
    complete: bool = True

    def with_words(self, words: pd.DataFrame) -> History:
        return History(pd.concat([self.words, words]).drop_duplicates(ignore_index=True), self.complete)

    def leaks(self, vocabulary: Vocabulary, meanings: Floats) -> list[str]:
        """A note if a held-out word was learnt, as a form or with its meaning, in a way that training does not."""
        heldout = np.flatnonzero(vocabulary.heldout)
        if not len(heldout) or self.words.empty:
            return []
        tables = (self.words, *(word_table(vocabulary, meanings, rows) for rows in (vocabulary.training, heldout)))
        for columns in (["form"], ["form", "meaning"]):
            learnt, trained, unseen = (pd.MultiIndex.from_frame(table[columns]) for table in tables)
            if (unseen.isin(learnt) & ~unseen.isin(trained)).any():
                return ["The model of solver.warm_start has learnt words that are held out here."]
        if not self.complete:
            return ["solver.warm_start goes back to a model whose words were not recorded: it may know held-out words."]
        return []
