"""A table in the terminal, and as CSV, Markdown and LaTeX, in which text stays text."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import pandas as pd

from ldl_exp.markup import as_markdown, one_line
from ldl_exp.report.csv import write_csv
from ldl_exp.report.terminal import say, show

_FONTS = ("Charis SIL", "Noto Serif", "DejaVu Serif", "Times New Roman")
_LATEX = str.maketrans(
    {sign: rf"\{sign}" for sign in "&%$#_{}"}
    | {sign: f"{{{sign}}}" for sign in "[]*"}  # after \\ they would be read as its arguments
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "–": "--"}
    | {"²": r"\textsuperscript{2}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


def _lines(table: pd.DataFrame) -> list[list[str]]:
    return [[one_line(cell) for cell in row] for row in [table.columns, *table.to_numpy()]]


def markdown(table: pd.DataFrame, caption: Sequence[str]) -> str:
    head, *body = ([as_markdown(cell) for cell in row] for row in _lines(table))
    lines = "".join(f"| {' | '.join(row)} |\n" for row in [head, ["---"] * len(head), *body])
    return lines + "".join(f"\n{as_markdown(paragraph)}\n" for paragraph in caption)


def _rows(table: pd.DataFrame) -> list[str]:
    return [" & ".join(cell.translate(_LATEX) for cell in row) + r" \\" for row in _lines(table)]


def latex(table: pd.DataFrame, caption: Sequence[str]) -> str:
    """A tabular for the booktabs package. The caption is printed below its last rule, so that it stays with it."""
    (head, *body), columns = _rows(table), table.shape[1]
    across = rf"\multicolumn{{{columns}}}{{p{{0.95\linewidth}}}}"
    notes = [rf"{across}{{\footnotesize\raggedright {one_line(text).translate(_LATEX)}}} \\" for text in caption]
    begin = rf"\begin{{tabular}}{{{'l' * columns}}}"
    return "\n".join([begin, r"\toprule", head, r"\midrule", *body, r"\bottomrule", *notes, r"\end{tabular}", ""])


def latex_document(table: pd.DataFrame, caption: Sequence[str]) -> str:
    """For XeLaTeX or LuaLaTeX, in the first installed font that has IPA and Cyrillic, on paper as wide as it needs."""
    head, *body = _rows(table)
    signs = sum(max(map(len, column)) + 2 for column in zip(*_lines(table), strict=True))
    width = min(max(210, 30 + round(2.3 * signs)), 5000)
    fonts = "".join(rf"\IfFontExistsTF{{{font}}}{{\setmainfont{{{font}}}}}{{" for font in _FONTS) + "}" * len(_FONTS)
    lines = [
        "% !TeX program = xelatex",
        r"\documentclass{article}",
        rf"\usepackage[paperwidth={width}mm,paperheight=297mm,margin=15mm]{{geometry}}",
        r"\usepackage{booktabs,longtable,fontspec}",
        fonts,
        r"\setcounter{LTchunksize}{2000}",  # so that one pass aligns the columns
        r"\begin{document}",
        rf"\begin{{longtable}}[l]{{{'l' * table.shape[1]}}}",
        *(r"\toprule", head, r"\midrule", *body, r"\bottomrule"),
        r"\end{longtable}",
        *(rf"\noindent{{\footnotesize\raggedright {one_line(text).translate(_LATEX)}\par}}" for text in caption),
        r"\end{document}",
    ]
    return "\n".join([*lines, ""])


@dataclass(frozen=True)
class Document:
    """The same results as `numbers` for a program, and as a `table` with the paragraphs of its `caption`."""

    SUFFIXES: ClassVar = (".csv", ".md", ".tex", ".document.tex")

    numbers: pd.DataFrame
    table: pd.DataFrame
    caption: list[str]

    def write(self, stem: Path) -> None:
        write_csv(self.numbers, stem.with_suffix(".csv"))
        for suffix, written in zip(self.SUFFIXES[1:], (markdown, latex, latex_document), strict=True):
            stem.with_suffix(suffix).write_text(written(self.table, self.caption), encoding="utf-8")

    def show(self, title: str) -> None:
        show(self.table, title)
        say("")
        for paragraph in self.caption:
            say(paragraph, "yellow" if paragraph.startswith("Note") else "")
