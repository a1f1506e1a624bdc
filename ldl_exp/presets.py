"""The named options in conf/, such as letter3, read without Hydra."""

from functools import cache
from typing import Any

import yaml

from ldl_exp.conf_folder import CONF, preset_names
from ldl_exp.errors import InputError, format_value, suggest
from ldl_exp.registry import Option, choose, options_of
from ldl_exp.settings import check_ordered

# In a YAML file's list of defaults, /defaults_of/GROUP/KIND stands for the defaults of that class.
CLASS_DEFAULTS = "defaults_of"


@cache
def preset_values(group: str, name: str) -> dict[str, Any]:
    """The `kind`, and the settings in which the option differs from its class."""
    own = yaml.safe_load((CONF / group / f"{name}.yaml").read_text(encoding="utf-8"))
    values: dict[str, Any] = {}
    for parent in own.pop("defaults", []):
        of_class = parent.startswith(f"/{CLASS_DEFAULTS}/")
        values |= {"kind": parent.rpartition("/")[2]} if of_class else preset_values(group, parent)
    return values | (own.get(name, {}) if group == "production" else own)


def resolve[Chosen: Option](base: type[Chosen], option: Chosen | str, key: str) -> Chosen:
    """An option from its name in conf/, from the kind of a class, or from an object, which is checked."""
    if isinstance(option, base):
        for name, value in option.settings().items():
            check_ordered(value, f"{key}.{name}")
        return choose(base, option, key)
    presets = preset_names(base.group)
    if isinstance(option, str) and option in presets:
        return choose(base, preset_values(base.group, option), key)
    if isinstance(option, str) and option in options_of(base):
        return choose(base, {"kind": option}, key)
    advice = suggest(str(option), presets)
    raise InputError(f"{key}={format_value(option)} is no option, and no {base.__name__} object. {advice}")
