"""Treebanks in CoNLL-U, as https://universaldependencies.org/format.html defines it."""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
lazy import conllu
lazy from conllu.exceptions import ParseException

from ldl_exp.data.readers.files import check_expanded_size, content_suffix, read_text
from ldl_exp.data.sheet import Sheet
from ldl_exp.digests import path_digest
from ldl_exp.errors import InputError

type Span = tuple[int, int]

_SUFFIXES = (".conllu", ".conllup")
_TYPE_COLUMNS = ["form", "lemma", "upos", "feats"]
_TOKEN_COLUMNS = [*_TYPE_COLUMNS, "xpos", "deprel", "id", "sentence_id", "sentence", "start", "end"]
_UNSPECIFIED = "_"
# Parsers that return the field as text.
_TEXT_FIELDS: dict[str, Any] = dict.fromkeys(("xpos", "feats", "head", "deps", "misc"), getitem)
_TOKEN_LINE = re.compile(r"\d+([-.]\d+)?(\t[^\t]+){5}\t(\d+|_)(\t[^\t]+){3}")
_WHITESPACE = re.compile(r"\s*")


def list_treebank_files(directory: Path) -> list[Path]:
    files = sorted(file for file in directory.iterdir() if file.is_file() and not file.name.startswith("."))
    return [file for file in files if content_suffix(file) in _SUFFIXES]


def is_treebank(path: Path, lines: Sequence[str]) -> bool:
    """Return whether `path` has the extension of CoNLL-U, or its first `lines` have the layout."""
    tokens = [line for line in lines if not line.startswith("#")]
    return content_suffix(path) in _SUFFIXES or (bool(tokens) and all(map(_TOKEN_LINE.fullmatch, tokens[:20])))


def _parse_sentences(path: Path, encoding: str) -> Iterator[tuple[conllu.TokenList, list[int]]]:
    """Yield each sentence that has tokens, with their line numbers."""
    lines = [line.strip() for line in read_text(path, encoding).split("\n")]
    token_lines = [number for number, line in enumerate(lines, 1) if line and line[0] != "#"]
    offset = 0
    try:
        for sentence in conllu.parse_incr(io.StringIO("\n".join(lines)), field_parsers=_TEXT_FIELDS):
            numbers, fields = token_lines[offset : offset + len(sentence)], list(sentence.default_fields or ())
            for number, token in zip(numbers, sentence, strict=True):
                if lines[number - 1].count("\t") != len(fields) - 1 or token.get("id") is None or "form" not in token:
                    raise InputError(
                        f"{path.name}, line {number}: expected {len(fields)} fields with tabs between them, starting "
                        "with an ID and a form. Correct the line, or check dataset=."
                    )
            offset += len(sentence)
            if numbers:
                yield sentence, numbers
    except InputError:
        raise
    except (ParseException, ValueError) as error:
        raise InputError(
            f"{path.name}, line {token_lines[offset]}: the sentence that starts here is not CoNLL-U "
            f"({str(error)[:100]}). Correct it, or check dataset=."
        ) from None


def _group_surface_tokens(sentence: conllu.TokenList) -> list[tuple[conllu.Token, list[int]]]:
    """Return each token of the text with the indices of its words. A range, such as du for de le, has several."""
    groups: list[tuple[conllu.Token, list[int]]] = []
    range_end = -1
    for index, token in enumerate(sentence):
        token_id = token["id"]
        if not isinstance(token_id, int):
            if token_id[1] == "-":
                groups.append((token, []))
                range_end = token_id[2]
        elif token_id <= range_end:
            groups[-1][1].append(index)
        else:
            groups.append((token, [index]))
    return groups


def _align_forms(forms: list[str], text: str) -> list[Span] | None:
    """Return the span of each form, or None unless `text` consists of the `forms` and whitespace."""
    spans, end = [], 0
    for form in forms:
        start = _WHITESPACE.match(text, end).end()  # type: ignore[union-attr]
        if not text.startswith(form, start):
            return None
        spans.append((start, end := start + len(form)))
    return None if text[end:].strip() else spans


def _locate_words(sentence: conllu.TokenList) -> tuple[str, dict[int, Span]]:
    """Return the sentence's text, and the span of each word by its index in `sentence`.

    The text is rebuilt from the tokens if its comment is absent or does not match them. The words of a range share
    its span, unless they spell it.
    """
    groups, text = _group_surface_tokens(sentence), sentence.metadata.get("text") or ""
    forms = [token["form"].strip() for token, _ in groups]
    if (token_spans := _align_forms(forms, text)) is None:
        spaces = ["" if "SpaceAfter=No" in token.get("misc", "") else " " for token, _ in groups]
        text = "".join(form + space for form, space in zip(forms, spaces, strict=True)).strip()
        token_spans = _align_forms(forms, text) or []
    spans = {}
    for (_, indices), (start, end) in zip(groups, token_spans, strict=True):
        parts = _align_forms([sentence[i]["form"] for i in indices], text[start:end]) if len(indices) > 1 else None
        for position, index in enumerate(indices):
            spans[index] = (start + parts[position][0], start + parts[position][1]) if parts else (start, end)
    return text, spans


def _read_file(path: Path, encoding: str, with_context: bool) -> Sheet:
    rows, lines, context_size = [], [], 0
    fields = _TOKEN_COLUMNS[:6] if with_context else _TYPE_COLUMNS
    for number, (sentence, line_numbers) in enumerate(_parse_sentences(path, encoding), 1):
        if with_context:
            text, spans = _locate_words(sentence)
            sentence_id = sentence.metadata.get("sent_id") or str(number)
            check_expanded_size(context_size := context_size + (len(text) + len(sentence_id)) * len(sentence), path)
        for index, token in enumerate(map(dict, sentence)):
            if isinstance(token["id"], int) and token.get("upos") != "PUNCT":
                row = [token.get(field, _UNSPECIFIED).strip() for field in fields]
                if with_context:
                    row += str(token["id"]), sentence_id, text, *map(str, spans[index])
                rows.append(row)
                lines.append(line_numbers[index])
    cells = pd.DataFrame(rows, columns=_TOKEN_COLUMNS if with_context else _TYPE_COLUMNS, dtype="str")
    if (cells["form"] == _UNSPECIFIED).all():
        raise InputError(
            f"{path.name} has no word forms. If the treebank is published without its text, add the text as its "
            "README describes."
        )
    for field in fields[1:]:
        cells[field] = cells[field].mask(cells[field] == _UNSPECIFIED, cells["form"] if field == "lemma" else "")
    cells["feats"] = cells["feats"].str.replace("|", ";")
    return Sheet.of(cells.assign(file=path.name, frequency="1"), lines, path.name, path_digest(path), ".")


def read_tokens(path: Path, encoding: str, lowercase: bool, with_context: bool) -> Sheet:
    """Return a row for each word of a file or directory, without punctuation, ranges and empty nodes.

    `with_context` adds the columns `sentence`, `start` and `end`, among others. The word is `sentence[start:end]`.
    """
    if not (files := list_treebank_files(path) if path.is_dir() else [path]):
        raise InputError(f"{path.name} has no .conllu file. Set dataset.path to a treebank's directory or file.")
    sheet = reduce(Sheet.followed_by, (_read_file(file, encoding, with_context) for file in files))
    return replace(sheet, cells=sheet.cells.assign(form=sheet.cells["form"].str.lower())) if lowercase else sheet


def count_types(tokens: Sheet) -> Sheet:
    """Return a row for each word type with its `frequency`, in order of first occurrence."""
    type_ids = tokens.cells.groupby(_TYPE_COLUMNS, sort=False).ngroup()
    _, first_rows, counts = np.unique(type_ids, return_index=True, return_counts=True)
    cells = tokens.cells[_TYPE_COLUMNS].iloc[first_rows].reset_index(drop=True)
    return tokens.with_rows(cells.assign(frequency=pd.Series(counts).astype("str")), first_rows)
