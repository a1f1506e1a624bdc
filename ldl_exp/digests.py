"""SHA-256 hashes, by which inputs are told apart and our own files are recognised."""

import hashlib
from functools import lru_cache
from pathlib import Path

_LARGE = 16 * 2**20  # bytes; a larger file is hashed again only when its size or times have changed


def digest_of(content: bytes | memoryview) -> str:
    return hashlib.sha256(content).hexdigest()


def _read_digest(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


@lru_cache(maxsize=64)
def _remembered_digest(file: Path, stamp: tuple[int, ...]) -> str:
    return _read_digest(file)


def path_digest(path: Path) -> str:
    """Of a file's bytes, or of the names and bytes of all that a folder holds."""
    if path.is_dir():
        return digest_of(repr([(entry.name, path_digest(entry)) for entry in sorted(path.iterdir())]).encode())
    status = path.stat()
    if status.st_size <= _LARGE:
        return _read_digest(path)
    return _remembered_digest(path.resolve(), (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
