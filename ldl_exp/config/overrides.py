"""Overrides as people type them, rewritten in Hydra's grammar.

Unquoted, Hydra refuses letters outside ASCII and signs such as ; = & ( that paths and column names hold.
"""

import re
from collections.abc import Iterable

from hydra.core.override_parser.types import Quote, QuotedString

from ldl_exp.config.classes import full_key, shape_of
from ldl_exp.data.readers.yaml_documents import MAX_DEPTH
from ldl_exp.errors import InputError

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_INTERPOLATION = r"\$\{(?:[^{}]|\{[^{}]*\})*\}"
# One of several values between commas: in quotes, a list in brackets, or bare. A comma in ${...} does not divide.
_ITEM = re.compile(rf"\s*(?:{_QUOTED})\s*(?=,|$)|\s*\[.*?\]\s*(?=,\s*\[|$)|(?:{_INTERPOLATION}|[^,])+")
_CHOICE = re.compile(r"choice\((.+)\)", re.DOTALL)
_OTHER_FUNCTION = re.compile(r"(glob|range|interval|sort|shuffle|tag|str)\(.*\)", re.DOTALL)
# Skips quoted text, and captures a bracket and the dictionary key that may follow it or a comma.
_STRUCTURE = re.compile(rf"{_QUOTED}|{_INTERPOLATION}|\\.|(?P<sign>[][{{}},])(?:\s*(?P<key>\w+)\s*:)?")


def quote(text: str) -> str:
    return QuotedString(text, Quote.single).with_quotes()


def _text(value: str) -> str:
    return value if value == "null" or re.fullmatch(_QUOTED, value) else quote(value)


def _list(value: str) -> str:
    value = value.strip()
    if re.fullmatch(r"\$\{[\w.]+\}", value):  # another setting's list
        return value
    inner = value[1:-1] if value.startswith("[") and value.endswith("]") else value
    return f"[{','.join(_text(item.strip()) for item in _ITEM.findall(inner))}]"


def key_of(override: str) -> str:
    return override.partition("=")[0].lstrip("+~")


def _check_structure(key: str, value: str) -> None:
    """Reject duplicate dictionary keys, of which Hydra would keep the last, and excessive nesting in `value`."""
    stack: list[set[str] | None] = []  # the keys of each open dictionary, or None for a list
    for match in _STRUCTURE.finditer(value):
        if match["sign"] in ("{", "["):
            stack.append(set() if match["sign"] == "{" else None)
        elif match["sign"] in ("}", "]"):
            del stack[-1:]
        if len(stack) > MAX_DEPTH:
            raise InputError(f"{key} is nested more than {MAX_DEPTH} levels deep. Remove the nesting.")
        if match["key"] and stack and (keys := stack[-1]) is not None:
            if match["key"] in keys:
                raise InputError(f"{key} has the duplicate key {match['key']!r}. Keep one, with a list such as [a,b].")
            keys.add(match["key"])


def _value(key: str, value: str, sweep: bool) -> str:
    shape = shape_of(key)
    write = _text if shape == "text" else _list
    if shape == "other" or (sweep and _OTHER_FUNCTION.fullmatch(value)):
        _check_structure(key, value)
        return value
    if sweep and (choice := _CHOICE.fullmatch(value)):
        return ",".join(write(item.strip()) for item in _ITEM.findall(choice[1]))
    if sweep and shape == "list of row choices" and "," in value and not value.startswith("["):
        raise InputError(f"In a sweep, write {key}=[a,b] for one list, or {key}=[a],[b] for one job each.")
    several = all(value.split(",")) and not key.startswith("hydra.") if shape == "text" else value.startswith("[")
    return ",".join(map(write, _ITEM.findall(value) if sweep and several else [value]))


def _rewrite(override: str, sweep: bool) -> str:
    left, equals, value = override.partition("=")
    if not equals and not left.startswith("~"):
        raise InputError(f"{override!r} is no command, and no setting of the form key=value. See ldl-exp --help.")
    key = full_key(key_of(override))
    if key == "experiment" and equals:  # the group is in the list of defaults already, so it takes no +
        return f"experiment={'[]' if value == 'none' else value}"
    return left.removesuffix(key_of(override)) + key + (f"={_value(key, value, sweep)}" if equals else "")


def in_hydra_grammar(overrides: Iterable[str], sweep: bool = False) -> list[str]:
    """In a sweep, commas divide the values of a text setting; otherwise they are part of the text."""
    return [_rewrite(override, sweep) for override in overrides]
