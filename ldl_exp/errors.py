"""The error that users are meant to read."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad data or settings. The message is one line that names the cause and the mend."""


def listing(names: Iterable[object], most: int = 12) -> str:
    """Names joined by commas, cut short after `most`."""
    items = [str(name)[:60] for name in names]
    return ", ".join(items[:most]) + (f" and {len(items) - most} more" if len(items) > most else "")


def format_value(value: object, max_length: int = 200) -> str:
    """Return the repr of `value` on one line, truncated to `max_length`."""
    text = " ".join(map(str.strip, repr(value).splitlines()))
    return text if len(text) <= max_length else f"{text[:max_length]}..."


def suggest(wrong: str, choices: Iterable[str]) -> str:
    """A sentence that offers the closest choice, or else lists them."""
    known = list(choices)
    close = get_close_matches(wrong, known, n=1, cutoff=0.75)
    return f"Did you mean {close[0]}?" if close else f"Choose from: {listing(known)}."


def describe(error: BaseException) -> str:
    """Any failure as one line."""
    if isinstance(error, KeyboardInterrupt):
        return "Interrupted."
    if isinstance(error, InputError):
        text = str(error)
    elif isinstance(error, MemoryError):
        text = "Out of memory. Lower semantics.dimensions or compute.memory_mb, or use fewer rows."
    elif isinstance(error, OSError):
        text = f"{error}. Check the path, its permissions and the free disk space."
    else:
        text = f"{type(error).__name__}: {error}"
    return " ".join(text.split())
