"""A treebank in CoNLL-U, as word types with counts or as tokens in their sentences."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ldl_exp.data.datasets import Dataset
from ldl_exp.data.readers.files import ENCODING, existing
from ldl_exp.data.readers.treebanks import count_types, list_treebank_files, read_tokens
from ldl_exp.data.sheet import Sheet


@dataclass(frozen=True, kw_only=True)
class Conllu(Dataset):
    """The file `path`, or every .conllu file in that directory.

    Parameters
    ----------
    unit
        A `type` is a distinct form, lemma, part of speech and set of features. A `token` is one occurrence.
    lowercase
        Whether forms are converted to lower case, so that The and the are one type.
    """

    form: str = "form"
    features: tuple[str, ...] = ("lemma", "upos", "feats")
    frequency: str | None = "frequency"
    variants: Literal["whole"] = "whole"
    path: str | None = None
    unit: Literal["type", "token"] = "type"
    lowercase: bool = False
    encoding: str = ENCODING

    def _resolve_path(self) -> Path:
        return existing(self.path, "dataset.path", or_folder=True)

    def files(self, path: Path, key: str) -> dict[str, Path]:
        if not path.is_dir():
            return {key: path}
        return {f"{key}.file{number}": file for number, file in enumerate(list_treebank_files(path), 1)}

    def inputs(self) -> dict[str, Path]:
        return self.files(self._resolve_path(), "dataset")

    def sheet(self) -> Sheet:
        return self.read(self._resolve_path())

    def read(self, path: Path) -> Sheet:
        tokens = read_tokens(path, self.encoding, self.lowercase, with_context=self.unit == "token")
        return tokens if self.unit == "token" else count_types(tokens)
