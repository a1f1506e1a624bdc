"""The markers that programs write for a missing value. No reader applies them to a column of forms."""

import pandas as pd

# Written by R, pandas, Excel, SPSS and databases. They are missing in a column of text too.
UNAMBIGUOUS_MARKERS = ("", "NA", "N/A", "n/a", "#N/A", "#NA", "<NA>", "NaN", "NULL", "#NULL!", "\\N")
# Written by JavaScript, Python, Julia, Stata and the English Lexicon Project. Each can also be a word or a feature
# value, as in Possessor=None.
_WORD_LIKE_MARKERS = ("null", "undefined", "None", "nan", "missing", ".", "#")
MISSING_MARKERS = UNAMBIGUOUS_MARKERS + _WORD_LIKE_MARKERS


def is_missing(cells: pd.Series) -> pd.Series:
    """Return which `cells` are empty or hold any marker. Use it for a column of numbers."""
    return cells.isin(MISSING_MARKERS)


def blank_missing_text(cells: pd.Series, forms: pd.Series | None = None) -> pd.Series:
    """Return a column of text with "" in place of its markers.

    A word-like marker counts only if all other cells are integers, as in Person. If `cells` may spell a word, as a
    lexeme does, pass the rows' `forms`: a marker that equals its row's form, ignoring case, is then kept.
    """
    missing = is_missing(cells)
    if not (missing & (cells != "")).any():
        return cells
    if missing.all() or not cells[~missing].str.fullmatch(r"[0-9]+(\.0)?").all():
        missing = cells.isin(UNAMBIGUOUS_MARKERS)
    if forms is not None:
        missing &= cells.str.upper() != forms.str.upper()
    return cells.mask(missing, "")
