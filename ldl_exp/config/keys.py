"""Dotted keys in nested values."""

import copy
from collections.abc import Iterator
from functools import reduce
from typing import Any


def all_keys(values: dict[str, Any], prefix: str = "") -> Iterator[str]:
    for name, value in values.items():
        yield from all_keys(value, f"{prefix}{name}.") if isinstance(value, dict) else [prefix + name]


def has_key(values: dict[str, Any], key: str) -> bool:
    return key in all_keys(values)


def lookup(values: Any, key: str) -> Any:
    """The value, or None if there is no such key."""
    return reduce(lambda node, name: node.get(name) if isinstance(node, dict) else None, key.split("."), values)


def assign(values: dict[str, Any], key: str, value: Any) -> bool:
    """Set a key that is there already. Returns whether it was."""
    parent, _, name = key.rpartition(".")
    node = lookup(values, parent) if parent else values
    if found := isinstance(node, dict) and name in node:
        node[name] = copy.deepcopy(value)
    return found
