"""The checks that every YAML file from a user gets, whichever library then loads it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import yaml

from ldl_exp.data.readers.files import read_text
from ldl_exp.errors import InputError, describe

MAX_DEPTH = 20  # of nested lists and mappings; loaders recurse, and no setting needs more than a few levels
_MAX_ALIASED_NODES = 100_000


def _create_yaml_error(file_name: str, node: yaml.Node, problem: str) -> InputError:
    return InputError(f"{file_name}, line {node.start_mark.line + 1}: {problem}")


def _check_keys(mapping: yaml.MappingNode, file_name: str) -> None:
    keys = set()
    for key, _ in mapping.value:
        if isinstance(key, yaml.ScalarNode):
            if key.value in keys:
                problem = f"duplicate key {key.value[:60]!r}. Keep one, and write several values as a list: [a, b]."
                raise _create_yaml_error(file_name, key, problem)
            keys.add(key.value)


def _check_timestamp(scalar: yaml.Node, file_name: str) -> None:
    if scalar.tag == "tag:yaml.org,2002:timestamp":
        raise _create_yaml_error(file_name, scalar, f"YAML reads {scalar.value[:60]} as a date. Put it in quotes.")


def _check_structure(text: str, file_name: str, parses_dates: bool) -> None:
    """Traverse the document with its aliases expanded. Without aliases, it has about one node per character at most."""
    root = yaml.compose(text, yaml.SafeLoader)
    stack, remaining_nodes = [] if root is None else [(root, 0)], 2 * len(text) + _MAX_ALIASED_NODES
    while stack:
        node, depth = stack.pop()
        if depth > MAX_DEPTH:
            raise RecursionError
        if (remaining_nodes := remaining_nodes - 1) < 0:
            raise InputError(f"The aliases (*name) in {file_name} expand to too many values. Remove some.")
        if isinstance(node, yaml.MappingNode):
            _check_keys(node, file_name)
            stack += [(child, depth + 1) for pair in node.value for child in pair]
        elif isinstance(node, yaml.SequenceNode):
            stack += [(child, depth + 1) for child in node.value]
        elif parses_dates:
            _check_timestamp(node, file_name)


@contextmanager
def open_yaml(file: Path, parses_dates: bool = False) -> Iterator[str]:
    """Yield the checked text of `file` to a block that only loads it. Any failure there becomes an InputError.

    `parses_dates` is for PyYAML's loader, which unlike OmegaConf's converts text such as 2020-01-31.
    """
    text = read_text(file)
    try:
        _check_structure(text, file.name, parses_dates)
        yield text
    except InputError, MemoryError:
        raise
    except RecursionError:
        raise InputError(f"{file.name} is nested more than {MAX_DEPTH} levels deep. Remove the nesting.") from None
    except Exception as error:  # PyYAML's constructors raise built-in errors too, such as KeyError for `!!bool x`
        raise InputError(f"{file.name} is not valid YAML ({describe(error)[:300]}). Correct the file.") from None
