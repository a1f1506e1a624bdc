"""Word embeddings, joined to the lexicon on a column. Words without a vector are left out."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from ldl_exp.data.lexicon import Lexicon
from ldl_exp.data.readers.download import NotPublished, locate
from ldl_exp.data.readers.files import existing
from ldl_exp.data.readers.word_vectors import WordVectors, scan_word_vectors
from ldl_exp.data.semantics import Semantics
from ldl_exp.errors import InputError, listing
from ldl_exp.model.meanings.vectors import checked
from ldl_exp.numerics.arrays import Floats


def _lists_the_rows(found: WordVectors, lexicon: Lexicon, keys: pd.Series) -> bool:
    """Whether the file has an entry for each row of the lexicon, in its order."""
    if found.count not in (len(lexicon), sum(lexicon.table_sizes)):
        return False
    places = lexicon.labels().by_position(found.count, found.name)
    return all(place in found.places.get(key, ()) for key, place in zip(keys, places.tolist(), strict=True))


@dataclass(frozen=True)
class Embeddings(Semantics):
    """The vectors in `path`, or those that fastText has published for a `language` (Grave et al. 2018).

    Parameters
    ----------
    key
        The column to look up. None is that of the forms, or of their spellings if the forms are a dataset's phones.
    ignore_case
        Whether a word that the file lacks takes the vector of one that differs only in case. None is False, but
        refuses if that would mend most of the loss.
    """

    path: str | None = None
    key: str | None = None
    ignore_case: bool | None = None
    language: str | None = None
    url: str = "https://dl.fbaipublicfiles.com/fasttext/vectors-crawl"

    def __post_init__(self) -> None:
        if self.language is not None and not re.fullmatch("[a-z]{2,3}", self.language):
            raise InputError(f"semantics.language={self.language} is no code of two or three letters, such as nl.")
        if self.language and self.path:
            raise InputError("semantics.language and semantics.path both name the vectors. Remove one.")

    def inputs(self) -> dict[str, Path]:
        if self.language is None:
            return {"semantics.path": existing(self.path, "semantics.path")}
        name = f"cc.{self.language}.300.vec.gz"
        try:
            return {"semantics.language": locate(name, f"{self.url}/{name}", None)}
        except NotPublished:
            raise InputError(
                f"There is no {self.url}/{name}. Check semantics.language against "
                "https://fasttext.cc/docs/en/crawl-vectors.html, or name a file in semantics.path."
            ) from None

    def _entries(self, found: WordVectors, keys: pd.Series) -> pd.Series:
        """For each key the word of the file that gives its vector, or NaN."""
        lost = keys[[key not in found.vectors for key in keys.tolist()]]
        found.check_missing(lost.unique())
        if lost.empty:
            return keys
        first_by_letters = {word.casefold(): word for word in reversed(found.vectors)}
        in_other_case = lost.map(lambda key: first_by_letters.get(key.casefold())).dropna()
        if self.ignore_case is None and 2 * len(in_other_case) > len(lost):
            raise InputError(
                f"{len(in_other_case):,} of the {len(lost):,} rows without a vector differ from a word of {found.name} "
                f"only in case, as {lost[in_other_case.index[0]]!r} from {in_other_case.iloc[0]!r}. Add "
                "semantics.ignore_case=true to use those vectors, or =false to leave the rows out."
            )
        exact = keys.drop(lost.index)
        return (pd.concat([exact, in_other_case]) if self.ignore_case else exact).reindex(keys.index)

    def read(self, lexicon: Lexicon) -> tuple[Lexicon, Floats]:
        (path,) = self.inputs().values()
        keys = lexicon.column(self.key or lexicon.sheet.spelling, "semantics.key")
        found = scan_word_vectors(path, set(keys.tolist()))
        if found.several and _lists_the_rows(found, lexicon, keys):
            raise InputError(
                f"{path.name} has a vector for each row of the lexicon, and several for "
                f"{listing(sorted(found.several), 3)}. Use semantics=matrix, which gives each row its own."
            )
        entries = self._entries(found, keys)
        if not (covered := entries.notna().to_numpy()).any():
            raise InputError(
                f"{path.name} has no vector for any word of the column {keys.name} ({listing(keys.unique(), 3)}). "
                "Set semantics.key to the column that is spelt as in that file, and check that the file is UTF-8."
            )
        if several := sorted(found.several.intersection(entries.tolist())):
            note = f"{len(several):,} words have several vectors, and get the first: {listing(several, 6)}."
            lexicon = replace(lexicon, sheet=lexicon.sheet.noting(note))
        vectors = checked(np.array([found.vectors[entry] for entry in entries[covered].tolist()]), path.name)
        if (kept := covered | lexicon.lacks_outcomes).sum() > len(vectors):
            with_zeros = np.zeros((kept.sum(), vectors.shape[1]))
            with_zeros[covered[kept]] = vectors
            vectors = with_zeros
        return lexicon.keep(kept), vectors
