"""Options: the interchangeable classes of a group, such as the solvers. Defining a subclass registers it."""

import copyreg
import dataclasses
import importlib
import inspect
import os
import pkgutil
import re
import sys
from abc import ABC
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any, ClassVar

from ldl_exp.conf_folder import PLUGINS
from ldl_exp.errors import InputError, describe, suggest
from ldl_exp.settings import Settings, check

_definitions = count()
# A notebook's class is sent to worker processes by value. Its fields' mark for "no default" must arrive as itself.
copyreg.pickle(type(dataclasses.MISSING), lambda missing: "MISSING")


@dataclasses.dataclass(frozen=True)
class Option(Settings, ABC):
    """The base of each group's base. An option is a frozen dataclass whose fields are its settings.

    Its `kind` names it in configs and saved models. Unless the class sets one, `WidrowHoff` is `widrow_hoff`.
    """

    group: ClassVar[str]
    kind: ClassVar[str]
    _defined: ClassVar[int]

    def __init_subclass__(cls) -> None:
        cls._defined = next(_definitions)
        if "kind" not in vars(cls):
            cls.kind = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", cls.__name__).lower()

    @property
    def label(self) -> str:
        """A short name for tables and run names."""
        return self.kind

    def plain(self) -> dict[str, Any]:
        """The values from which `choose` makes this option again."""
        return {"kind": self.kind, **{name: _plain(value) for name, value in self.settings().items()}}

    def settings(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}

    def inputs(self) -> dict[str, Path]:
        """Each file or folder that the option reads, by the setting that names it. All are hashed."""
        return {}


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return list(map(_plain, value))
    return value.plain() if isinstance(value, Option) else value


def is_ours(cls: type) -> bool:
    return cls.__module__.startswith("ldl_exp.")


@cache
def _import_plugin(name: str) -> None:
    """A file's folder joins the import path, from which worker processes get it too."""
    file = Path(name).resolve() if name.endswith(".py") else None
    try:
        if file:
            sys.path.append(str(file.resolve(strict=True).parent))
        module = importlib.import_module(file.stem if file else name)
    except Exception as error:
        raise InputError(
            f"Cannot import the plugin {name} ({describe(error)}). Check --plugin or {PLUGINS}."
        ) from error
    if file and Path(module.__file__ or "").resolve() != file:
        raise InputError(f"Python has another module called {file.stem}. Rename the plugin {name}.")


def import_plugins() -> None:
    for name in filter(None, os.environ.get(PLUGINS, "").split(os.pathsep)):
        _import_plugin(name)


@cache
def _import_package_of(base: type) -> None:
    package = importlib.import_module(str(sys.modules[base.__module__].__package__))
    for module in pkgutil.iter_modules(package.__path__):
        importlib.import_module(f"{package.__name__}.{module.name}")


def _descendants[Chosen: Option](cls: type[Chosen]) -> Iterator[type[Chosen]]:
    for child in cls.__subclasses__():
        yield child
        yield from _descendants(child)


def options_of[Chosen: Option](base: type[Chosen]) -> dict[str, type[Chosen]]:
    """The classes of a group by kind: those in the base's package, and any that the user has defined.

    Of two with one kind ours counts, so that it always means the same; and otherwise the later, as in a notebook.
    """
    _import_package_of(base)
    import_plugins()
    classes = sorted(_descendants(base), key=lambda cls: (is_ours(cls), cls._defined))
    return {cls.kind: cls for cls in classes if not (is_ours(cls) and inspect.isabstract(cls))}


def option_class[Chosen: Option](base: type[Chosen], kind: str | type[Chosen], key: str) -> type[Chosen]:
    known = options_of(base)
    cls = kind if isinstance(kind, type) else known.get(str(kind))
    if cls is None:
        raise InputError(
            f"{key}.kind={kind} is unknown. {suggest(str(kind), sorted(known))} "
            "A class of your own must be defined or imported first; for the command, add --plugin FILE.py."
        )
    if known[cls.kind] is not cls and is_ours(known[cls.kind]):
        raise InputError(
            f"ldl_exp has its own {base.group} option {cls.kind}. Give the class {cls.__name__} another name."
        )
    if inspect.isabstract(cls):
        raise InputError(
            f"The class {cls.__name__} lacks a method. Define: {', '.join(sorted(cls.__abstractmethods__))}."
        )
    return cls


def choose[Chosen: Option](base: type[Chosen], values: Any, key: str) -> Chosen:
    """The option that `values["kind"]` names, or is the class of, with its settings checked."""
    if isinstance(values, base):
        values = {"kind": type(values), **values.settings()}
    if not isinstance(values, Mapping) or "kind" not in values:
        raise InputError(f"{key} must be an option. Start a file of your own from one, with `defaults: [OPTION]`.")
    settings = {name: value for name, value in values.items() if name != "kind"}
    return check(option_class(base, values["kind"], key), settings, key)
