"""The checksums of a saved model's files, which detect accidental corruption."""

import json
from collections.abc import Iterable
from pathlib import Path

from isal.isal_zlib import crc32

CHECKSUMS_FILE = "checksums.json"
_CHUNK_BYTES = 2**20


def _compute_checksum(file: Path) -> str:
    """Return "SIZE:CRC32". Every load reads all files, and CRC-32 is several times faster than SHA-256."""
    checksum = 0
    with file.open("rb") as stream:
        while chunk := stream.read(_CHUNK_BYTES):
            checksum = crc32(chunk, checksum)
        return f"{stream.tell()}:{checksum:08x}"


def write_checksums(directory: Path) -> None:
    """Record the checksum of every file in `directory`.

    The JSON has no whitespace, so a change to any of its own bytes also fails verification.
    """
    checksums = {file.name: _compute_checksum(file) for file in sorted(directory.iterdir())}
    (directory / CHECKSUMS_FILE).write_text(json.dumps(checksums, separators=(",", ":")), encoding="utf-8")


def verify_checksums(directory: Path, file_names: Iterable[str]) -> None:
    """Raise ValueError unless each of `file_names` in `directory` has its recorded checksum."""
    try:
        expected = dict(json.loads((directory / CHECKSUMS_FILE).read_text(encoding="utf-8")))
    except ValueError, TypeError:
        raise ValueError(f"{CHECKSUMS_FILE} is not a JSON object") from None
    for name in file_names:
        if _compute_checksum(directory / name) != expected.get(name):
            raise ValueError(f"{name} does not match its entry in {CHECKSUMS_FILE}")
