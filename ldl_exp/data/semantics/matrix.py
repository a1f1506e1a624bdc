"""A ready-made S, with one row per word."""

from dataclasses import dataclass
from pathlib import Path

from ldl_exp.data.lexicon import Lexicon
from ldl_exp.data.readers.files import existing
from ldl_exp.data.semantics import Semantics
from ldl_exp.data.word_matrix import rows_for
from ldl_exp.model.meanings.vectors import checked
from ldl_exp.numerics.arrays import Floats


@dataclass(frozen=True)
class Matrix(Semantics):
    path: str | None = None

    def inputs(self) -> dict[str, Path]:
        return {"semantics.path": existing(self.path, "semantics.path")}

    def read(self, lexicon: Lexicon) -> tuple[Lexicon, Floats]:
        path = self.inputs()["semantics.path"]
        values, rows = rows_for(lexicon, path, ", or use semantics=embeddings to look the words up")
        return lexicon, checked(values, path.name, rows, exempt=lexicon.lacks_outcomes)
