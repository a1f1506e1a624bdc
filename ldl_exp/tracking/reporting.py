"""Warnings about records that cannot be read or logged."""

import sys
from collections.abc import Callable
from pathlib import Path

type ErrorHandler = Callable[[Path, str], None]  # receives a record's path and the cause of its failure


def warn(message: str) -> None:
    print(f"Warning: {message}", file=sys.stderr)


def warn_of_skipped(source: Path | str, cause: str) -> None:
    warn(f"Skipped {source}. {cause}")
