"""An event file of pyndl, as a lexicon with its order of learning."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ldl_exp.data.datasets import Dataset
from ldl_exp.data.readers.files import existing
from ldl_exp.data.readers.pyndl import read_events
from ldl_exp.data.sheet import Sheet
from ldl_exp.errors import InputError
from ldl_exp.model.cues import CueEncoder
from ldl_exp.model.cues.ngrams import Separator


@dataclass(frozen=True, kw_only=True)
class Pyndl(Dataset):
    """A word is a kind of event. It is called by its outcomes, which are its features too."""

    form: str = "outcomes"
    features: tuple[str, ...] = ("outcomes",)
    feature_separator: Separator | None = "_"
    frequency: str | None = "frequency"
    variants: Literal["whole"] = "whole"
    path: str | None = None

    def inputs(self) -> dict[str, Path]:
        return {"dataset": existing(self.path, "dataset.path")}

    def read(self, path: Path) -> Sheet:
        return read_events(path)

    def check_cues(self, cues: CueEncoder) -> None:
        if not cues.is_given:
            raise InputError("The events of dataset=pyndl list their own cues. Add cues=listed production=[].")
