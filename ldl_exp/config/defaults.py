"""What the settings are when the user changes nothing."""

import re
from functools import cache
from typing import Any

from ldl_exp.conf_folder import preset_names
from ldl_exp.config.classes import BASES
from ldl_exp.experiment.config import as_text
from ldl_exp.presets import preset_values
from ldl_exp.registry import options_of
from ldl_exp.settings import defaults_of


def preset_settings(group: str, name: str) -> dict[str, Any]:
    """All the settings of one of our named options."""
    values = dict(preset_values(group, name))
    return defaults_of(options_of(BASES[group])[values.pop("kind")]) | values


@cache
def option_defaults(group: str, label: str) -> dict[str, str]:
    """The settings, as text, of the option of ours that has this label or comes closest: letter3 for letter4."""
    names, stem = preset_names(group), re.split("[^a-z]", label)[0] or label
    fitting = [name for name in names if name == label] or [name for name in names if name.startswith(stem)]
    return {key: as_text(value) for key, value in preset_settings(group, fitting[0]).items()} if fitting else {}
