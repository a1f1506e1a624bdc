"""Hashing the user's code and data that a plug-in class reaches through its methods, globals, closures and imports."""

import dis
import hashlib
import importlib
import pickle
import sys
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property
from importlib.metadata import distributions
from importlib.util import find_spec, resolve_name
from pathlib import Path
from types import CodeType, FunctionType, LazyImportType, MappingProxyType, MethodType, ModuleType, SimpleNamespace
from typing import Any

from ldl_exp.digests import path_digest
from ldl_exp.registry import Option, is_ours

type Definition = FunctionType | type | ModuleType

_GLOBAL_LOADS = {"LOAD_GLOBAL", "LOAD_NAME", "LOAD_FROM_DICT_OR_GLOBALS"}
# Functions that load code whose name is known only at run time.
_DYNAMIC_BUILTINS = {"eval", "exec", "globals", "__import__"}
_DYNAMIC_LOADERS = {"import_module", "spec_from_file_location", "run_path", "run_module"}
_CLASS_BOOKKEEPING = {"_abc_impl", "_defined", "__annotate_func__"}


class UnhashableCode(Exception):
    """Its message is the qualified name of the object that cannot be hashed."""


def _iterate_instructions(code: CodeType) -> Iterator[dis.Instruction]:
    """Yield the instructions of `code` and of the functions and classes nested in it."""
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _iterate_instructions(constant)


def _find_imports(instructions: Sequence[dis.Instruction], package: str | None) -> Iterator[str]:
    """Yield the absolute name of each imported module, and MODULE.NAME for each `from MODULE import NAME`."""
    instructions, module = [i for i in instructions if i.opname != "EXTENDED_ARG"], ""
    for index, instruction in enumerate(instructions):
        if instruction.opname == "IMPORT_NAME":
            level = instructions[index - 2].argval
            module = resolve_name("." * level + instruction.argval, package)
            yield module
        elif instruction.opname == "IMPORT_FROM":
            yield f"{module}.{instruction.argval}"


def _hash_source_file(namespace: Mapping[str, Any]) -> str | None:
    """Hash the file of the module whose globals are `namespace`. A notebook has none."""
    file = namespace.get("__file__")
    return path_digest(Path(file)) if file and Path(file).is_file() else None


def _get_global(namespace: Mapping[str, Any], name: str) -> Any:
    value = namespace[name]
    return value.resolve() if isinstance(value, LazyImportType) else value


@cache
def _get_library_versions(package: str) -> list[str]:
    return [distribution.version for distribution in distributions(name=package)]


class _CodeHasher(pickle.Pickler):
    """Pickles values into a hash. Each function, class and module is replaced by its index, and hashed once."""

    def __init__(self, classes: Sequence[type]) -> None:
        self._hash = hashlib.sha256()
        super().__init__(SimpleNamespace(write=self._hash.update), protocol=5)
        self.fast = True  # no memo, which would make the bytes depend on whether equal objects are identical
        self._plugin_packages = {cls.__module__.partition(".")[0] for cls in classes}
        self._definitions: list[Definition] = list(classes)

    def _is_library(self, module_name: str | None) -> bool:
        """Whether the module is ours, Python's, or in an installed package that defines none of the plug-ins."""
        package = (module_name or "__main__").partition(".")[0]
        if package == "ldl_exp":
            return True
        module = sys.modules.get(package)
        spec = module.__spec__ if module else find_spec(package)
        if package == "__main__" or spec is None:
            return False
        location = Path(spec.origin or next(iter(spec.submodule_search_locations or ()), ""))
        if {"site-packages", "dist-packages"} & set(location.parts):
            return package not in self._plugin_packages
        return package in sys.stdlib_module_names and (
            not spec.has_location or location.is_relative_to(sys.base_prefix)
        )

    def persistent_id(self, value: Any) -> Any:
        """Return a substitute for a value that pickle would reject, store by name only, or order arbitrarily."""
        if isinstance(value, FunctionType | type | ModuleType):
            if value not in self._definitions:
                self._definitions.append(value)
            return self._definitions.index(value)
        if isinstance(value, CodeType):  # without its file and line numbers
            parameters = value.co_varnames, value.co_argcount, value.co_kwonlyargcount
            return value.co_code, value.co_consts, value.co_names, value.co_exceptiontable, parameters
        if isinstance(value, set | frozenset):
            return type(value), sorted(value, key=repr)
        if isinstance(value, MappingProxyType):
            return dict(value)
        if isinstance(value, property):
            return property, value.fget
        if isinstance(value, cached_property):
            return cached_property, value.func
        if isinstance(value, MethodType):
            return value.__func__, value.__self__
        is_wrapper = isinstance(value, classmethod) or (callable(value) and hasattr(value, "__wrapped__"))
        if is_wrapper and self._is_library(type(value).__module__):
            return type(value), value.__wrapped__  # such as staticmethod, functools.cache, numba.njit and jax.jit
        return None

    def _describe_library_object(self, module_name: str, name: str = "") -> dict[str, Any]:
        return {"__name__": (module_name, name, _get_library_versions(module_name.partition(".")[0]))}

    def _import_user_modules(self, names: Iterator[str]) -> dict[str, ModuleType]:
        """Import those of `names` that are the user's, so that the hash is the same before and after the first call."""
        modules: dict[str, ModuleType] = {}
        for name in names:
            parts = name.split(".")
            for prefix in (".".join(parts[:length]) for length in range(1, len(parts) + 1)):
                if self._is_library(prefix) or not (prefix in sys.modules or find_spec(prefix)):
                    break
                modules[prefix] = importlib.import_module(prefix)
                if not hasattr(modules[prefix], "__path__"):
                    break
        return modules

    def _describe_function(self, function: FunctionType) -> dict[str, Any]:
        code, namespace = function.__code__, function.__globals__
        cells = zip(code.co_freevars, function.__closure__ or (), strict=True)
        closure = {name: cell.cell_contents for name, cell in cells}
        if self._is_library(namespace.get("__name__")):
            if hasattr(function, "__wrapped__"):  # a decorator's closure holds its state; singledispatch has a registry
                closure = {name: vars(function).get(name) for name in ("__wrapped__", "registry")}
            return self._describe_library_object(namespace["__name__"], code.co_qualname) | closure
        instructions = list(_iterate_instructions(code))
        names = sorted({instruction.argval for instruction in instructions if instruction.opname in _GLOBAL_LOADS})
        loaded = {instruction.argval for instruction in instructions if instruction.opcode in dis.hasname}
        if dynamic := _DYNAMIC_BUILTINS & set(names) - namespace.keys() | _DYNAMIC_LOADERS & loaded:
            raise UnhashableCode(f"{min(dynamic)}() in {function.__qualname__}")
        return {
            "__code__": (code, _hash_source_file(namespace)),
            "__defaults__": (function.__defaults__, function.__kwdefaults__),
            "__dict__": vars(function),
            **self._import_user_modules(_find_imports(instructions, namespace.get("__package__"))),
            **{name: _get_global(namespace, name) for name in names if name in namespace and name[:2] != "__"},
            **closure,
        }

    def _describe_class(self, cls: type) -> dict[str, Any]:
        if self._is_library(cls.__module__) and (is_ours(cls) or not issubclass(cls, Option)):
            return self._describe_library_object(cls.__module__, cls.__qualname__)
        module = sys.modules.get(cls.__module__)
        return {"__bases__": (cls.__name__, cls.__bases__, module and _hash_source_file(vars(module)))} | {
            name: member
            for name, member in vars(cls).items()
            if name not in _CLASS_BOOKKEEPING and (name[:2] != "__" or isinstance(member, FunctionType))
        }

    def _describe_module(self, module: ModuleType) -> dict[str, Any]:
        if self._is_library(module.__name__):
            return self._describe_library_object(module.__name__)
        names = sorted(name for name in vars(module) if name[:2] != "__")
        return {"__file__": _hash_source_file(vars(module))} | {name: getattr(module, name) for name in names}

    def _describe(self, definition: Definition) -> dict[str, Any]:
        """Return the values that determine the behaviour of `definition`, by name."""
        if isinstance(definition, FunctionType):
            return self._describe_function(definition)
        return self._describe_class(definition) if isinstance(definition, type) else self._describe_module(definition)

    def compute_digest(self) -> str:
        for definition in self._definitions:  # `persistent_id` appends to the list
            location = definition.__name__
            try:
                for name, value in self._describe(definition).items():
                    location = f"{name} in {definition.__name__}"
                    self.dump((name, value))
            except UnhashableCode:
                raise
            except Exception as error:  # an import or a `__reduce__` may raise anything
                raise UnhashableCode(location) from error
        return self._hash.hexdigest()


def hash_user_classes(classes: Sequence[type]) -> str:
    """Hash `classes`, the user's functions, classes, modules and values that they reach, and the files of those.

    The objects in memory are hashed too, since a notebook has no file, and a file may have changed since its import.
    Raise `UnhashableCode` if they reach a value that cannot be pickled, or load code dynamically.
    """
    return _CodeHasher(classes).compute_digest()
