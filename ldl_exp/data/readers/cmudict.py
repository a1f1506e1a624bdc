"""Pronouncing dictionaries in CMUdict's layout: a word, whitespace, and phones with spaces between them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from ldl_exp.data.readers.files import read_lines
from ldl_exp.data.sheet import Sheet
from ldl_exp.digests import path_digest
from ldl_exp.errors import InputError
from ldl_exp.model.cues.letters import are_spaced_phones

# Version 0.7b has entries such as ;SEMI-COLON and #HASH-MARK, so a comment's marker must stand alone.
_COMMENT = re.compile(r"^\s*(;;;|[;#]+(\s|$)).*|\s#+\s.*")
# The decimal numbers are the probabilities that Kaldi and the Montreal Forced Aligner put before the phones.
_ENTRY = re.compile(r"\s*(\S+?)(?:\((\d+)\))?\s+(?:\d\.\d+\s+)*+(\S.*)")
_ARPABET = re.compile(r"([A-Z]{1,3}[0-2]?( |$))+")


def _parse_entry(text: str) -> tuple[str, str, str] | None:
    """Return the word, its variant number and its phones; None if `text` is not an entry."""
    match = _ENTRY.fullmatch(text)
    return (match[1], match[2] or "", " ".join(match[3].split())) if match else None


def _strip_comment(text: str) -> str:
    return (_COMMENT.sub("", text) if "#" in text or ";" in text else text).strip()


def is_pronouncing_dictionary(lines: Sequence[str]) -> bool:
    """Return whether most `lines` are a word and a varying number of phones.

    With a table's delimiter between the two they are a table, unless they have CMUdict's comments, variants or phones.
    """
    texts = list(filter(None, map(_strip_comment, lines)))
    has_markup = any(re.match(r";;;|\S+\(\d\)\s", line) for line in lines)
    has_markup |= all(re.fullmatch(r"\S+\t[A-Z]+[0-2]?( [A-Z]+[0-2]?)*", text) for text in texts)
    delimiter = re.compile(r".[,;|\\]" if has_markup else r".[,;|\\\t]")
    entries = [entry for text in texts if not delimiter.search(text) and (entry := _parse_entry(text))]
    words, phones = [word for word, _, _ in entries], [phones for _, _, phones in entries if " " in phones]
    if 2 * len(phones) <= len(texts) or len({text.count(" ") for text in phones}) < 2:
        return False
    if 2 * sum(bool(re.search(r"(^| )[-0-9.]+( |$)", text)) for text in phones) > len(phones):
        return False
    # In a list of transcriptions, the first field is a phone too.
    if 2 * sum(bool(_ARPABET.fullmatch(text)) for text in phones) > len(phones):
        return has_markup or not all(map(_ARPABET.fullmatch, words))
    unstressed = [re.sub(r"(?<=\S)[0-2]\b", "", text) for text in phones]
    return are_spaced_phones(unstressed) and not are_spaced_phones([" ".join(words)])


def read_cmudict(path: Path, encoding: str) -> Sheet:
    """Return a row for each entry, with the columns `word`, `variant` and `phones`."""
    lines, entries = [], []
    for line, text in read_lines(path, encoding):
        if text := _strip_comment(text):
            if (entry := _parse_entry(text)) is None:
                raise InputError(
                    f"{path.name}, line {line}: expected a word, a space and its phones, but found {text[:40]!r}. "
                    "Correct or remove the line."
                )
            lines.append(line)
            entries.append(entry)
    cells = pd.DataFrame(entries, columns=["word", "variant", "phones"], dtype="str")
    return replace(Sheet.of(cells, lines, path.name, path_digest(path), "."), spelling="word")
