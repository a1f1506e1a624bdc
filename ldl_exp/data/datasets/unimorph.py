"""A UniMorph or SIGMORPHON file, or a language from UniMorph's repositories."""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import ClassVar

from ldl_exp.data.datasets import Dataset
from ldl_exp.data.readers.download import NotPublished, is_at_hand, locate
from ldl_exp.data.readers.files import ENCODING, existing
from ldl_exp.data.readers.unimorph import read_unimorph
from ldl_exp.data.sheet import Sheet
from ldl_exp.errors import InputError

# Language code: commit, SHA-256. Any other language is fetched as it stands, with no checksum to go by.
_PINNED = {
    "swc": (
        "02a2bdec0e5cb0dc93b6ef11db4d54a82c34b224",
        "fed7a61f279f5f1db3216cf33aa72cea9cb16fdf175d884508c187e03ef4a924",
    ),
    "est": (
        "97663990872e6bbc06701839d33462833676ebc2",
        "602b778567b4607514ee380152fe8a6ccd70dbc15190339f7f5a6d9a710b899f",
    ),
}
_BRANCHES = ("master", "main")
# What follows the code in the names of a language's files. The first layout whose files are all there counts.
_LAYOUTS = (("",), (".xz",), (".1", ".2"))
_TO_CHOOSE = {
    "ckb": "has a file for each script: arab/ckb-arab.tsv and latn/ckb-latn.tsv",
    "kaz": "has only 385 lines in the file kaz, and the bulk in others, such as kaz.noun.tsv",
}
_NON_COMMERCIAL = r"(?i)(?<![a-z])(ces|slk|ukr)(?![a-z]).*\.xz$"  # file names, in the repositories or the cache


@dataclass(frozen=True, kw_only=True)
class Unimorph(Dataset):
    """A file at `path`, or the `language` with a code such as swc or est."""

    expects_variants: ClassVar[bool] = True

    form: str = "form"
    features: tuple[str, ...] = ("lemma", "tags")
    path: str | None = None
    language: str | None = None
    url: str = "https://raw.githubusercontent.com/unimorph"
    encoding: str = ENCODING

    def __post_init__(self) -> None:
        if self.language and not re.fullmatch("[a-z]{3,4}", self.language):
            raise InputError(
                f"dataset.language={self.language} is no code of three or four letters, such as swc or est."
            )
        if self.language and self.path:
            raise InputError("dataset.language and dataset.path both name the data. Remove one.")

    @property
    def label(self) -> str:
        return f"{super().label}_{self.language}" if self.language else super().label

    def _local_name(self, ending: str) -> str:
        return f"unimorph_{self.language}{ending}" + ("" if ending == ".xz" else ".tsv")

    def _published_files(self, code: str) -> list[Path]:
        def fetch(branch: str, layout: tuple[str, ...], sha256: str | None = None) -> list[Path]:
            return [locate(self._local_name(end), f"{self.url}/{code}/{branch}/{code}{end}", sha256) for end in layout]

        if code in _PINNED:
            commit, sha256 = _PINNED[code]
            return fetch(commit, _LAYOUTS[0], sha256)
        if code not in _TO_CHOOSE:
            at_hand = [layout for layout in _LAYOUTS if all(is_at_hand(self._local_name(end)) for end in layout)]
            for layout in at_hand or _LAYOUTS:
                for branch in _BRANCHES:
                    with suppress(NotPublished):
                        return fetch(branch, layout)
        cause = _TO_CHOOSE.get(code, f"has no file {code}, {code}.xz or {code}.1, or does not exist")
        raise InputError(
            f"UniMorph's repository {code} {cause}. Fetch the file that you need from "
            f"https://github.com/unimorph/{code}, and name it in dataset.path instead of dataset.language."
        )

    def inputs(self) -> dict[str, Path]:
        if self.path:
            return {"dataset": existing(self.path, "dataset.path")}
        if not self.language:
            raise InputError("dataset=unimorph needs dataset.path=FILE or a code, such as dataset.language=swc.")
        first, *further = self._published_files(self.language)
        return {"dataset": first} | {f"dataset.part{i}": file for i, file in enumerate(further, 2)}

    def sheet(self) -> Sheet:
        return reduce(Sheet.followed_by, map(self.read, self.inputs().values()))

    def read(self, path: Path) -> Sheet:
        sheet = read_unimorph(path, self.encoding)
        if re.search(_NON_COMMERCIAL, path.name):
            return sheet.noting("The data are the UniMorph contributors', under CC BY-NC-SA: not for commercial use.")
        return sheet
