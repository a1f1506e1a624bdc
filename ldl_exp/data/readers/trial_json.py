"""jsPsych's JSON: an array with an object for each trial, or several such arrays in sequence, as JATOS stores them."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from ldl_exp.data.readers.files import EMPTY_CELL_BYTES, check_expanded_size, read_text
from ldl_exp.data.sheet import Sheet
from ldl_exp.digests import path_digest
from ldl_exp.errors import InputError
from ldl_exp.text import cell_text, clean

JSON_SUFFIXES = (".json", ".jsonl")
JSON_START = re.compile(rb'\s*(\[\s*)?\{\s*"')  # JATOS saves JSON as .txt
_WRAPPER_KEYS = ("trials", "data")  # of jsPsych's DataCollection, and of OSWeb
_WHITESPACE = re.compile(r"\s*")


def _parse_trials(text: str) -> Iterator[Any]:
    """Yield the elements of each JSON array in `text`, also if it is under a wrapper key, and any other value as is."""
    decoder, offset = json.JSONDecoder(), 0
    while (offset := _WHITESPACE.match(text, offset).end()) < len(text):  # type: ignore[union-attr]
        value, offset = decoder.raw_decode(text, offset)
        if isinstance(value, dict):
            value = next((value[key] for key in _WRAPPER_KEYS if isinstance(value.get(key), list)), value)
        yield from value if isinstance(value, list) else [value]


def _format_value(value: object) -> str:
    """Return `value` as jsPsych would write it in a CSV cell, but "" for null."""
    if isinstance(value, str):
        return clean(value)
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return "" if value is None else cell_text(value)


def read_trial_json(path: Path, encoding: str) -> Sheet:
    """Return a row for each trial, and a column for each key. A row's line is its number among the trials."""
    text = read_text(path, encoding)
    try:
        trials = list(_parse_trials(text))
        if not all(isinstance(trial, dict) for trial in trials):
            raise InputError(f"{path.name} is JSON, but no array with an object for each trial. Export it as CSV.")
        names = {key: clean(key) for key in set().union(*trials)}
        check_expanded_size(EMPTY_CELL_BYTES * len(trials) * len(names), path)
        rows = [{names[key]: _format_value(value) for key, value in trial.items()} for trial in trials]
        cells = pd.DataFrame(rows, dtype="str").fillna("")
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path.name} is not valid JSON ({str(error)[:100]}). Export it again, or as CSV.") from None
    return Sheet.of(cells, range(1, len(cells) + 1), path.name, path_digest(path), ".")
