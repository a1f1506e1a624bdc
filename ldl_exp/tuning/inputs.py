"""The files that any trial of a study may read. A study stands for one version of each."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ldl_exp.digests import path_digest
from ldl_exp.errors import InputError
from ldl_exp.experiment.config import Config
from ldl_exp.experiment.corpus import InMemory, input_paths


class InputChanged(InputError):
    """It ends the study, where impossible settings end only their trial."""


@dataclass(frozen=True)
class StudyInputs:
    digests: dict[Path, str]

    @classmethod
    def of(cls, configs: Iterable[Config], in_memory: InMemory) -> StudyInputs:
        paths: dict[Path, None] = {}
        for config in configs:
            paths |= dict.fromkeys(input_paths(config, in_memory).values())
        return cls({path: path_digest(path) for path in paths})

    def check(self) -> None:
        for path, digest in self.digests.items():
            if not path.exists() or path_digest(path) != digest:
                raise InputChanged(f"{path} changed during the study. Repeat the command to start one on the new data.")
