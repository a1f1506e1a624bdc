"""Progress bars."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn


@cache
def _bars() -> Progress:
    columns = (TextColumn("{task.description}"), BarColumn(), TimeElapsedColumn())
    return Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)


@contextmanager
def progress(stage: str) -> Iterator[Callable[[float], None]]:
    """A bar in a terminal, and nothing in a log. It pulses until the stage reports its first share."""
    if not sys.stderr.isatty():
        yield lambda share: None
        return
    bars = _bars()
    task = bars.add_task(stage, total=None)
    bars.start()
    try:
        yield lambda share: bars.update(task, total=1.0, advance=share)
    finally:
        bars.remove_task(task)
        if not bars.tasks:
            bars.stop()
