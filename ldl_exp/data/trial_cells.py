"""Cells as experiment software writes them: stimuli inside HTML, responses inside lists, and screens between trials."""

import re
from html.parser import HTMLParser

import pandas as pd

from ldl_exp.data.missing_values import is_missing
from ldl_exp.text import clean

# An opening tag alone is no evidence of HTML: linguists write infixes as k<um>ain.
_MARKUP = (
    r"(?i)</[a-z][a-z0-9]*\s*>|<(?:br|hr|img)\b[^<>]*>|<(?:p|div|span|font|b|strong|center|h[1-6])(?:\s[^<>]*)?>"
    r"|&(?:[a-z]{2,8}|#[0-9]+|#x[0-9a-f]+);"
)
_WRAPPED_WORD = r"^<(?:p|div|span)(?: [^<>]*)?>([^<>& \t\n\xa0]+)</(?:p|div|span)>$"  # needs no parser
_INVISIBLE_ELEMENTS = ("style", "script")
_BLOCK_ELEMENTS = re.compile(r"p|div|br|h[1-6]|li|td|tr")
_FIXATION = r"[+＋✚]"
_MIN_INSTRUCTION_SPACES = 3
_MIN_MARKER_CELLS = 3  # two could be the form NA beside a missing prime or response
# For the programs that write a row per screen or event: a column that identifies them, and a typical filter.
_EVENT_LOG_FILTERS = {
    "PennElementName": "Parameter=PressedKey",  # PCIbex
    "Zone Type": "Zone Type=response_keyboard",  # Gorilla's Task Builder 1
    "Response Type": "Response Type=response",  # Gorilla's Task Builder 2
    "trial_index": "task=response",  # jsPsych
}
_MIN_REPEATED_SHARE = 1 / 3  # of the rows; two rows per trial give 1/2


class _TextExtractor(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.fragments: list[str] = []
        self._is_visible = True

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._is_visible = tag not in _INVISIBLE_ELEMENTS
        self.fragments.append(" " if _BLOCK_ELEMENTS.fullmatch(tag) else "")

    def handle_endtag(self, tag: str) -> None:
        self._is_visible = True
        self.fragments.append(" " if _BLOCK_ELEMENTS.fullmatch(tag) else "")

    def handle_data(self, data: str) -> None:
        self.fragments.append(data if self._is_visible else "")


def _extract_text(markup: str) -> str:
    extractor = _TextExtractor()
    extractor.feed(markup)
    extractor.close()
    return clean(" ".join("".join(extractor.fragments).split()))


def strip_html(cells: pd.Series) -> pd.Series:
    """Return `cells` with each fragment of HTML replaced by the text that a browser shows."""
    cells = cells.str.replace(_WRAPPED_WORD, r"\1", regex=True)
    is_markup = cells.str.contains(_MARKUP)
    texts = {markup: _extract_text(markup) for markup in cells[is_markup].unique().tolist()}
    return cells.mask(is_markup, cells[is_markup].map(texts)) if texts else cells


def unwrap_lists(cells: pd.Series) -> pd.Series:
    """Return `cells` with PsychoPy's lists of at most one response, [0.53] and [], replaced by their content."""
    return cells.str.replace(r"^\[([^\[\],]*)\]$", r"\1", regex=True)


def find_screens(stimuli: pd.Series, lexicon_forms: pd.Series) -> pd.Series:
    """Return which `stimuli` are evidently a fixation cross or an instruction, given the `lexicon_forms`."""
    is_screen = stimuli.str.fullmatch(_FIXATION)
    if not lexicon_forms.str.contains(" ", regex=False).any():
        is_screen |= stimuli.str.count(" ") >= _MIN_INSTRUCTION_SPACES
    return is_screen & ~stimuli.isin(lexicon_forms) if is_screen.any() else is_screen


def find_marked_stimuli(cells: pd.DataFrame, column: str, lexicon_forms: pd.Series) -> pd.Series:
    """Return which stimuli in `column` are a missing-value marker that recurs in their row, and no lexicon form."""
    is_marker = is_missing(cells[column]) & ~cells[column].isin(lexicon_forms)
    min_count = min(_MIN_MARKER_CELLS, max(2, cells.shape[1]))
    return is_marker & (cells.eq(cells[column], axis=0).sum(axis=1) >= min_count) if is_marker.any() else is_marker


def suggest_event_filter(cells: pd.DataFrame, column: str) -> str | None:
    """Return an example of a condition, if `cells` are an event log that repeats `column` in consecutive rows."""
    example = next((condition for name, condition in _EVENT_LOG_FILTERS.items() if name in cells), None)
    return example if example and (cells[column] == cells[column].shift()).mean() > _MIN_REPEATED_SHARE else None
