"""What Hydra and the command line need to know of the classes of settings: their defaults, and their types."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, TypeAliasType, Union, get_args, get_origin, get_type_hints

from ldl_exp.conf_folder import preset_names
from ldl_exp.data.phases import Phase
from ldl_exp.experiment.config import GROUPS, SECTIONS, General
from ldl_exp.model.decoders import Decoder
from ldl_exp.presets import CLASS_DEFAULTS
from ldl_exp.registry import Option, is_ours, options_of
from ldl_exp.settings import ROW_CHOICE, defaults_of

BASES: dict[str, type[Option]] = {**GROUPS, Decoder.group: Decoder}
Shape = Literal["text", "list", "list of row choices", "other"]


def option_classes() -> tuple[type[Option], ...]:
    return tuple(cls for base in BASES.values() for cls in options_of(base).values())


def _package(cls: type[Option]) -> str:
    """Where its settings stand in the config."""
    return f"{cls.group}.{cls.kind}" if issubclass(cls, Decoder) else cls.group


def config_nodes() -> Iterator[tuple[str, str, str, dict[str, Any]]]:
    """The group, name, package and values of each config that stands for a class's defaults.

    A class of the user's is also an option by itself, so that it needs no YAML file.
    """
    sections = {key: defaults_of(section) for key, section in SECTIONS.items()}
    yield CLASS_DEFAULTS, "run", "_global_", {**defaults_of(General), "production": {}, **sections}
    for cls in option_classes():
        values = {"kind": cls.kind, **defaults_of(cls)}
        yield f"{CLASS_DEFAULTS}/{cls.group}", cls.kind, _package(cls), values
        if not is_ours(cls) and cls.kind not in preset_names(cls.group):
            yield cls.group, cls.kind, _package(cls), values


def with_defaults(values: dict[str, Any]) -> dict[str, Any]:
    """A saved config, with the settings that its classes have gained since it was written."""

    def filled(base: type[Option], own: Any) -> Any:
        cls = options_of(base).get(str(own.get("kind"))) if isinstance(own, dict) else None
        return defaults_of(cls) | own if cls else own

    whole = values | {key: filled(base, values[key]) for key, base in GROUPS.items() if key in values}
    if isinstance(decoders := values.get(Decoder.group), dict):
        whole[Decoder.group] = {name: filled(Decoder, own) for name, own in decoders.items()}
    return whole


def _shape(annotation: Any) -> Shape:
    if isinstance(annotation, TypeAliasType):
        return _shape(annotation.__value__)
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return "list of row choices" if ROW_CHOICE in arguments else _shape(arguments[0])
    if origin is Union:
        shapes = {_shape(argument) for argument in arguments if argument is not type(None)}
        return shapes.pop() if len(shapes) == 1 else "other"
    if annotation is str or (origin is Literal and all(isinstance(value, str) for value in arguments)):
        return "text"
    return "list" if origin is tuple and arguments[0] is not Phase else "other"


def shape_of(key: str) -> Shape:
    """Of the setting with this full key, if all the classes that have it agree."""
    package, _, name = key.rpartition(".")
    if package in ("hydra.run", "hydra.sweep") and name == "dir":
        return "text"
    classes: list[type] = [cls for cls in option_classes() if _package(cls) == package]
    if section := SECTIONS.get(package) if package else General:
        classes.append(section)
    shapes = {_shape(get_type_hints(cls, include_extras=True)[name]) for cls in classes if name in defaults_of(cls)}
    return shapes.pop() if len(shapes) == 1 else "other"


def full_key(key: str) -> str:
    """`learn.threshold` is short for `production.learn.threshold`."""
    name = key.partition(".")[0]
    is_taken = name in (*BASES, *SECTIONS, *defaults_of(General))
    return f"{Decoder.group}.{key}" if not is_taken and name in options_of(Decoder) else key
