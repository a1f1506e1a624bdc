"""Typed settings: frozen dataclasses with their defaults, checked when they are made from plain values."""

import dataclasses
from collections.abc import Mapping
from functools import cache
from typing import Annotated, Any, ClassVar

from annotated_types import Ge, Gt, Lt
from pydantic import TypeAdapter, ValidationError

from ldl_exp.errors import InputError, format_value, suggest

Positive = Annotated[float, Gt(0)]
NonNegative = Annotated[float, Ge(0)]
Fraction = Annotated[float, Gt(0), Lt(1)]
Count = Annotated[int, Ge(1)]
# A list in which `a,b` could also mean one job for each, so that a sweep must be given brackets.
ROW_CHOICE = "chooses rows"
RowChoices = Annotated[tuple[str, ...], ROW_CHOICE]


@dataclasses.dataclass(frozen=True)
class Settings:
    """Base of every group of settings."""

    __pydantic_config__: ClassVar[dict[str, Any]] = {
        "extra": "forbid",
        "coerce_numbers_to_str": True,
        "allow_inf_nan": False,
    }


def defaults_of(cls: type) -> dict[str, Any]:
    """A class's settings with their defaults, as YAML would give them. One without a default is None."""
    values = {}
    for field in dataclasses.fields(cls):
        value = field.default if field.default_factory is dataclasses.MISSING else field.default_factory()
        values[field.name] = (
            None if value is dataclasses.MISSING else list(value) if isinstance(value, tuple) else value
        )
    return values


@cache
def _adapter(annotation: Any) -> TypeAdapter[Any]:
    return TypeAdapter(annotation)


def _impossible(name: str, fault: Mapping[str, Any]) -> InputError:
    advice = fault["msg"].replace("Input should", "it should").replace("valid tuple", "list such as [a,b]")
    if fault["type"] == "string_type":
        advice = "it should be text, so put it in quotes"
    return InputError(f"{name}={format_value(fault['input'])} is not possible: {advice}.")


def check_ordered(value: Any, name: str) -> None:
    """Reject a set, or a list of sets, as the argument `name`: its order differs from one process to the next."""
    items = value if isinstance(value, list | tuple) else ()
    if any(isinstance(item, set | frozenset) for item in (value, *items)):
        raise InputError(f"{name} is given as a set, which has no order. Give a list.")


def check_value(annotation: Any, value: Any, name: str) -> Any:
    try:
        return _adapter(annotation).validate_python(value)
    except ValidationError as error:
        raise _impossible(name, error.errors()[0]) from None


def check[T](cls: type[T], values: Any, key: str) -> T:
    """Make `cls` from plain values. `key` is their place in the config, for messages."""
    try:
        return _adapter(cls).validate_python(values)  # type: ignore[arg-type]
    except ValidationError as error:
        fault = error.errors()[0]
        name = ".".join(filter(None, [key, *(str(part) for part in fault["loc"][:1])]))
        if fault["type"] == "value_error":
            raise InputError(str(fault["ctx"]["error"])) from None
        if fault["type"] == "unexpected_keyword_argument":
            known = (".".join(filter(None, [key, setting])) for setting in defaults_of(cls))
            raise InputError(f"There is no setting {name}. {suggest(name, known)}") from None
        if fault["type"] == "missing":
            raise InputError(f"{name} has no value. Add {name}=...") from None
        raise _impossible(name, fault) from None
