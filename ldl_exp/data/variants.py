"""Cells that hold several forms of one meaning, such as dreamed/dreamt."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
from rapidfuzz.fuzz import ratio

from ldl_exp.data.sheet import Sheet
from ldl_exp.numerics.arrays import Ints

_SIGN = re.compile(r"[,;/]| ~ ")
_ALIKE = 60  # percent of their letters
_SHORTEST = 3  # letters


def _parts(form: str, lexeme: str) -> list[str]:
    """A sign that the lexeme has too belongs to the word, as in a proverb."""
    signs = {sign for sign in _SIGN.findall(form) if sign not in lexeme}
    parts = [part.strip() for part in re.split("|".join(signs), form)] if signs else []
    return parts if len(parts) > 1 and all(parts) else [form]


def _are_variants(form: str, parts: list[str], lexeme: str) -> bool:
    """The same signs are letters in SAMPA and DISC, and commas stand in phrases. So there must be more to go by."""
    alike = all(len(part) >= _SHORTEST and ratio(parts[0], part) >= _ALIKE for part in parts[1:])
    single_words = not any(" " in part for part in parts)
    return alike or (single_words and " " in form and (bool(lexeme) or "," not in form) and " " not in lexeme)


def find_variants(forms: pd.Series, lexemes: pd.Series | None, every_sign: bool) -> dict[int, list[str]]:
    """The forms in each cell that has several, by its place. Unless `every_sign` divides, they must look the part.

    Once most cells with some sign do, it divides in all of them.
    """
    places = np.flatnonzero(forms.str.contains(_SIGN.pattern)).tolist()
    texts = forms.iloc[places].tolist()
    own = [""] * len(places) if lexemes is None else lexemes.iloc[places].tolist()
    found, likely = {}, {}
    for place, form, lexeme in zip(places, texts, own, strict=True):
        if len(parts := _parts(form, lexeme)) > 1:
            found[place] = list(dict.fromkeys(parts))
            if _are_variants(form, parts, lexeme):
                likely[place] = found[place]
    return found if every_sign or 2 * len(likely) > len(found) else likely


def with_variants(sheet: Sheet, column: str, variants: dict[int, list[str]], first_free: int) -> tuple[Sheet, Ints]:
    """A row for each variant, and each row's number in the input.

    The first variant stays in its row. The others follow the table, numbered from `first_free`.
    """
    further = [(place, form) for place, forms in variants.items() for form in forms[1:]]
    rows = np.array([*range(len(sheet)), *(place for place, _ in further)])
    forms = [*sheet.cells[column].tolist(), *(form for _, form in further)]
    for place, (first, *_) in variants.items():
        forms[place] = first
    numbers = np.concatenate([sheet.cells.index, first_free + np.arange(len(further))])
    cells = sheet.cells.iloc[rows].set_axis(numbers).assign(**{column: pd.array(forms, dtype="str")})
    origins = sheet.cells.index.to_numpy()[rows]
    typed = None if sheet.typed is None else sheet.typed.loc[origins].set_axis(numbers)
    return replace(sheet.with_rows(cells, rows), typed=typed), origins
