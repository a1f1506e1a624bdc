"""Lines and tables. Users' text is never read as markup."""

import re
import sys

import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

_WIDTH = 1000  # so that rich wraps nothing


def console() -> Console:
    return Console(markup=False, emoji=False, highlight=False, width=_WIDTH)


def say(text: str, style: str = "") -> None:
    console().print(text, style=style, soft_wrap=True)


def _table(names: list[str], rows: list[list[str]]) -> Table:
    table = Table(*(Column(Text(name)) for name in names), box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        table.add_row(*map(Text, row))
    return table


def show(frame: pd.DataFrame, title: str = "") -> None:
    """A cell is never broken. A table too wide for the terminal loses its intervals, and says so."""
    names = [str(name) for name in frame.columns]
    rows = [
        ["" if pd.isna(v) else f"{v:.4f}" if isinstance(v, float) else str(v) for v in row]
        for row in frame.itertuples(index=False)
    ]
    say(f"\n{title}" if title else "", "bold")
    short = [[re.sub(r" \[-?[\d.]+, -?[\d.]+\]", "", cell) for cell in row] for row in rows]
    if short != rows and sys.stdout.isatty() and console().measure(_table(names, rows)).maximum > Console().width:
        rows = short
        say("Intervals are left out to fit the window; the files have them.", "dim")
    console().print(_table(names, rows))
