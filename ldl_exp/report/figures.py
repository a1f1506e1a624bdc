"""Figures for papers. matplotlib is slow to import, so only the commands that draw import this."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from matplotlib.text import Text

from ldl_exp.errors import listing
from ldl_exp.report.fonts import families_for
from ldl_exp.report.terminal import say

COLOURS = ("#3f78a8", "#d9703a", "#4c9a6a", "#8d6cab", "#b8a03a", "#c2566f", "#4aa3a8", "#6b6f76")
MARKERS = "osD^vPX"  # as many as share no divisor with the colours, so that 56 series differ
_STYLE = {"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False, "font.size": 9}


def _set_fonts(drawing: Figure, name: str) -> None:
    ticks = [label for axis in drawing.axes for label in (*axis.get_xticklabels(), *axis.get_yticklabels())]
    labels = [*ticks, *drawing.findobj(Text)]
    families, missing = families_for("".join(label.get_text() for label in labels))
    for label in labels:
        label.set_fontfamily(families)
    if missing:
        signs = listing((f"{sign} (U+{ord(sign):04X})" for sign in sorted(missing)), 4)
        say(f"Note: no font on this machine has {signs}, so {name} shows boxes. Install one, such as Noto.", "yellow")


@contextmanager
def figure(stem: Path, width: float, height: float) -> Iterator[Figure]:
    """A figure of that size in inches, saved as PNG and PDF. Text in it is never read as mathematics."""
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing from font")  # one note says it for all
        drawing = Figure((width, height), layout="constrained")
        yield drawing
        _set_fonts(drawing, f"{stem.name}.png")
        for suffix in (".png", ".pdf"):
            drawing.savefig(stem.with_suffix(suffix), dpi=150)
