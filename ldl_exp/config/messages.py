"""Hydra's errors, as one line each."""

from collections.abc import Iterator
from contextlib import contextmanager

import yaml
from hydra.errors import HydraException, MissingConfigException, OverrideParseException
from omegaconf.errors import OmegaConfBaseException

from ldl_exp.conf_folder import preset_names
from ldl_exp.config.classes import BASES
from ldl_exp.config.defaults import preset_settings
from ldl_exp.errors import InputError, suggest
from ldl_exp.experiment.config import SECTIONS, General
from ldl_exp.markup import one_line
from ldl_exp.settings import defaults_of


def unknown_key(key: str) -> InputError:
    """Name the options that do have the key or, failing that, the closest key that any has."""
    group = key.partition(".")[0]
    keys = {}
    for name in preset_names(group) if group in BASES else []:
        package = f"{group}.{name}" if group == "production" else group
        keys[name] = [f"{package}.{setting}" for setting in preset_settings(group, name)]
    if owners := [f"{group}={name}" for name, own in keys.items() if key in own]:
        return InputError(f"{key} is no setting of the chosen {group}. Remove it, or choose {' or '.join(owners)}.")
    general = [*defaults_of(General), *BASES, "experiment"]
    general += [f"{section}.{name}" for section, cls in SECTIONS.items() for name in defaults_of(cls)]
    known = dict.fromkeys([name for own in keys.values() for name in own] or general)
    return InputError(f"There is no setting {key}. {suggest(key, known)}")


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except MissingConfigException as error:
        group, _, option = (error.missing_cfg_file or "").rpartition("/")
        options = [name for name in error.options or [] if not name.startswith("_")]
        advice = (suggest(option, options) if options else "") + " Your own .yaml files need --config-dir."
        raise InputError(f"{group or 'The config'} has no option {option!r}. {advice}") from None
    except OverrideParseException as error:
        raise InputError(f"Cannot read the setting {error.override}. Write key=value, with text in quotes.") from None
    except (HydraException, OmegaConfBaseException, yaml.YAMLError, ValueError) as error:
        raise InputError(one_line(str(error) or error.__cause__)[:400]) from None
