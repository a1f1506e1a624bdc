"""Public files: from $LDL_DATA_DIR, else from the cache, else downloaded into the cache."""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

lazy import pooch

from ldl_exp.digests import path_digest
from ldl_exp.errors import InputError
from ldl_exp.progress import progress


class NotPublished(InputError):
    """The server has answered that it has no such file."""


@dataclass
class _Meter:
    """Takes pooch's reports of progress. They move the bar in a terminal; a log gets a line for each tenth."""

    name: str
    advance: Callable[[float], None]
    total: int = 0
    done: int = 0

    def update(self, size: int) -> None:
        before, self.done = self.done, min(self.done + size, self.total)
        if self.done > before:
            self.advance((self.done - before) / self.total)
            if not sys.stderr.isatty() and 10 * self.done // self.total > 10 * before // self.total:
                share, megabytes = self.done / self.total, self.total / 1e6
                print(f"Downloading {self.name}: {share:.0%} of {megabytes:,.1f} MB", file=sys.stderr, flush=True)

    def reset(self) -> None:
        pass

    close = reset


def _cache() -> Path:
    return Path(os.environ.get("LDL_CACHE_DIR") or pooch.os_cache("ldl_exp"))


def _download(name: str, url: str, sha256: str | None) -> Path:
    pooch.get_logger().setLevel("WARNING")
    try:
        with progress(f"downloading {name}") as advance:
            downloader = pooch.HTTPDownloader(_Meter(name, advance), chunk_size=2**18, timeout=20)
            return Path(pooch.retrieve(url, sha256 and f"sha256:{sha256}", name, _cache(), downloader=downloader))
    except (OSError, ValueError) as error:
        cause = type(error).__name__ if isinstance(error, OSError) else "its checksum is wrong"
        is_absent = getattr(getattr(error, "response", None), "status_code", None) in (403, 404)
        raise (NotPublished if is_absent else InputError)(
            f"Could not download {url} ({cause}). Get the file another way and save it as {_cache() / name}, "
            "or under that name in the folder that LDL_DATA_DIR names."
        ) from None


def _in_data_folder(name: str) -> Path | None:
    folder = os.environ.get("LDL_DATA_DIR")
    return local if folder and (local := Path(folder).expanduser() / name).is_file() else None


def is_at_hand(name: str) -> bool:
    """Whether `locate` would find it without asking a server."""
    return bool(_in_data_folder(name)) or (_cache() / name).is_file()


def locate(name: str, url: str, sha256: str | None) -> Path:
    if not (local := _in_data_folder(name)):
        return _download(name, url, sha256)
    if sha256 and path_digest(local) != sha256:
        raise InputError(
            f"{local} is not the published file: its checksum differs. Replace it, or name it in dataset.path "
            "to use it as it is."
        )
    return local
