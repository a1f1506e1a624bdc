"""A pronouncing dictionary, such as CMUdict."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from annotated_types import MinLen

from ldl_exp.data.datasets import Dataset
from ldl_exp.data.readers.cmudict import read_cmudict
from ldl_exp.data.readers.files import ENCODING, existing
from ldl_exp.data.sheet import Sheet


@dataclass(frozen=True, kw_only=True)
class Cmudict(Dataset):
    """A row for each pronunciation. Its phones are the form, and its word is the lexeme."""

    form: str = "phones"
    features: tuple[str, ...] = ("word",)
    feature_separator: Annotated[str, MinLen(1)] | None = None
    variants: Literal["whole"] = "whole"
    path: str | None = None
    encoding: str = ENCODING

    def inputs(self) -> dict[str, Path]:
        return {"dataset": existing(self.path, "dataset.path")}

    def read(self, path: Path) -> Sheet:
        return read_cmudict(path, self.encoding)

    def has_phones(self, column: str | None) -> bool:
        return (column or self.form).casefold() == "phones"
