"""Repairing a study's journal: a file with one JSON operation per line, to which Optuna appends."""

import json
import os
import shutil
from pathlib import Path


def _find_valid_length(content: bytes) -> int:
    """Return the number of bytes before the first line that is incomplete or is no operation."""
    length = 0
    for line in content.splitlines(keepends=True):
        try:
            operation = json.loads(line)
        except ValueError:
            break
        if not line.endswith(b"\n") or not isinstance(operation, dict) or "op_code" not in operation:
            break
        length += len(line)
    return length


def truncate_invalid_lines(file: Path) -> None:
    """Truncate the journal `file` before its first invalid line. The caller must hold the journal's lock.

    Later operations refer to earlier ones, so they go too, and the study repeats their trials. If any do, the whole
    file is first copied to `*.damaged`.
    """
    content = file.read_bytes()
    if (length := _find_valid_length(content)) < len(content):
        if b"\n" in content[length:]:
            shutil.copyfile(file, file.with_name(f"{file.name}.damaged"))
        os.truncate(file, length)


def has_incomplete_line(file: Path) -> bool:
    """Return whether `file` ends without a line break, as after a write that failed."""
    with file.open("rb") as stream:
        size = stream.seek(0, os.SEEK_END)
        stream.seek(max(0, size - 1))
        return stream.read() not in (b"", b"\n")
