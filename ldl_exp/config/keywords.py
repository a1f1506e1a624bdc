"""Settings from Python: keywords and dictionaries, whose values are never turned into text and parsed."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ldl_exp.config.classes import BASES, full_key, shape_of
from ldl_exp.config.overrides import key_of, quote
from ldl_exp.errors import InputError
from ldl_exp.experiment.config import GROUPS, General
from ldl_exp.model.decoders import Decoder
from ldl_exp.presets import resolve
from ldl_exp.registry import Option
from ldl_exp.settings import check_ordered, defaults_of


def _flat(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """`{"learn": {"threshold": 0.1}}` and `learn__threshold=0.1` both give `production.learn.threshold`."""
    for name, value in values.items():
        key = full_key(prefix + str(name).replace("__", "."))
        key = Decoder.group if key == "decoders" else key
        if isinstance(value, Mapping) and key not in defaults_of(General):
            yield from _flat(value, f"{key}.")
        else:
            yield key, value


def _plain(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, np.generic):
        return value.item()
    is_list = np.iterable(value) and not isinstance(value, str | Mapping)
    return list(map(_plain, value)) if is_list else value


def _values_of(option: Option) -> dict[str, Any]:
    """With the class itself as its `kind`, since a notebook may have defined another of that name since."""
    return {**option.plain(), "kind": type(option)}


@dataclass
class Keywords:
    """`choices` are options by name, which Hydra has to compose. `assigned` are values to be set in the result."""

    choices: list[str] = field(default_factory=list)
    assigned: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, dictionaries: Sequence[Mapping[str, Any]], typed: Sequence[str]) -> Keywords:
        """`typed` are the settings that were given as strings, none of which may be given here too."""
        keywords, taken = cls(), {full_key(key_of(override)) for override in typed}
        for key, value in sorted(
            (pair for own in dictionaries for pair in _flat(own)), key=lambda pair: "." in pair[0]
        ):
            if key in taken:
                raise InputError(f"{key} is given twice. Remove one.")
            taken.add(key)
            check_ordered(value, key)
            keywords._add(key, _plain(value))
        for group in keywords.assigned.keys() & BASES.keys():
            if inner := [key_of(o) for o in typed if full_key(key_of(o)).startswith(f"{group}.")]:
                raise InputError(f"{group} is given as an object, and {inner[0]} as a string. Set it in the object.")
        return keywords

    def _add(self, key: str, value: Any) -> None:
        if key == Decoder.group:
            listed = value if isinstance(value, list) else [value]
            if all(isinstance(item, str) for item in listed):
                self.choices.append(f"{key}=[{','.join(listed)}]")
            else:
                decoders = [resolve(Decoder, item, key) for item in listed]
                self.assigned[key] = {decoder.kind: _values_of(decoder) for decoder in decoders}
                if len(self.assigned[key]) < len(decoders):
                    raise InputError("production has one decoder twice. Make one run for each of its settings.")
        elif key in GROUPS and not isinstance(value, str):
            self.assigned[key] = _values_of(resolve(GROUPS[key], value, key))
        elif key in GROUPS or key == "experiment":
            if value is not None and not isinstance(value, str):
                raise InputError(f"{key} has type {type(value).__name__}. Give the name of an option.")
            self.choices.append(f"{key}={'none' if value is None else value}")
        elif key.startswith("hydra."):
            self.choices.append(f"{key}={quote(str(value))}")
        else:
            is_one_of_a_list = shape_of(key).startswith("list") and not isinstance(value, list)
            self.assigned[key] = [value] if is_one_of_a_list else value
