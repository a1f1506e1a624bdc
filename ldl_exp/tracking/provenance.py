"""Which code made a run."""

import hashlib
import platform
import uuid
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.metadata import version
from pathlib import Path

from ldl_exp.digests import digest_of
from ldl_exp.registry import Option, is_ours
lazy from ldl_exp.tracking.user_code import UnhashableCode, hash_user_classes

_PACKAGES = ("ldl_exp", "numpy", "scipy", "numba", "pandas", "hydra-core", "mlflow", "optuna")


@cache
def code_digest() -> str:
    """A hash of the package's source, which also tells edited checkouts apart."""
    digest = hashlib.sha256()
    for file in sorted(Path(__file__).parent.parent.rglob("*.py")):
        digest.update(file.read_bytes())
    return digest.hexdigest()[:16]


def _iterate_option_classes(values: Iterable[object]) -> Iterator[type[Option]]:
    """Yield the class of each option among `values`, and of the options nested in their settings."""
    for value in values:
        if isinstance(value, Option):
            yield type(value)
            yield from _iterate_option_classes(value.settings().values())
        elif isinstance(value, tuple):
            yield from _iterate_option_classes(value)


def find_user_classes(options: Iterable[Option]) -> tuple[type[Option], ...]:
    classes = dict.fromkeys(cls for cls in _iterate_option_classes(options) if not is_ours(cls))
    return tuple(sorted(classes, key=lambda cls: (cls.group, cls.kind)))


def hash_code(user_classes: tuple[type[Option], ...]) -> tuple[str, str | None]:
    """Hash the package's source and all that `user_classes` reach. Return the hash and None.

    If something cannot be hashed, return a random hash, which no other run shares, and the name of that object.
    """
    if not user_classes:
        return code_digest(), None
    try:
        return digest_of(f"{code_digest()} {hash_user_classes(user_classes)}".encode())[:16], None
    except UnhashableCode as error:
        return uuid.uuid4().hex[:16], str(error)


def code_of(options: Iterable[Option]) -> str:
    """Return the hash of the package's source and of the user's code among `options`."""
    return hash_code(find_user_classes(options))[0]


@cache
def versions() -> dict[str, str]:
    tags = {f"version.{name}": version(name) for name in _PACKAGES}
    return tags | {"version.python": platform.python_version(), "version.code": code_digest()}
