"""A public table, known by name and checksum. `path` puts a copy of the user's in its place."""

from dataclasses import dataclass
from pathlib import Path

from ldl_exp.data.datasets.table import Table
from ldl_exp.data.readers.download import locate


@dataclass(frozen=True, kw_only=True)
class Published(Table):
    file: str
    url: str
    sha256: str

    def inputs(self) -> dict[str, Path]:
        return super().inputs() if self.path else {"dataset": locate(self.file, self.url, self.sha256)}
