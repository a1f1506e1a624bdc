"""Reading and writing settings as YAML."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

from omegaconf import OmegaConf

from ldl_exp.config.classes import with_defaults
from ldl_exp.data.readers.files import existing
from ldl_exp.data.readers.yaml_documents import open_yaml
from ldl_exp.errors import InputError
from ldl_exp.model.scorers.synthesis import Synthesis


def read_yaml(path: str | Path, key: str) -> dict[str, Any]:
    file = existing(path, key)
    with open_yaml(file) as text:
        values = OmegaConf.to_container(OmegaConf.create(text))
    if not isinstance(values, dict) or not values:
        raise InputError(f"{file.name} holds no settings. Write one `key: value` on each line.")
    return cast(dict[str, Any], values)


def read_saved(saved: str | Path) -> dict[str, Any]:
    """A run's config.yaml, or the user's own, as a primary config for Hydra.

    One of format 1 has no scorer and no `origin`, but the run.json beside it has the same hashes.
    """
    file = Path(saved).expanduser()
    file = file / "config.yaml" if file.is_dir() else file
    values = with_defaults(read_yaml(file, "--from"))
    if "origin" not in values and file.name == "config.yaml":
        with suppress(OSError, ValueError, KeyError, TypeError):
            tags = json.loads(file.with_name("run.json").read_text(encoding="utf-8"))["tags"]
            values["origin"] = {key: tags[key] for key in tags if key.endswith(".sha256") or key == "version.code"}
    listed = values.pop("defaults", ["base", "_self_"])
    if not isinstance(listed, list) or not all(isinstance(entry, str | dict | None) for entry in listed):
        raise InputError(f"defaults in {file.name} must be a list of options, such as [base, _self_]. Correct it.")
    if "scorer" not in values and "base" in listed and not any("scorer" in entry for entry in listed if entry):
        listed.insert(listed.index("base") + 1, {"scorer": Synthesis.kind})
    return {"defaults": listed, **values}


def _escaped(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _escaped(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_escaped(item) for item in value]
    return value.replace("${", r"\${") if isinstance(value, str) else value


def as_yaml(values: dict[str, Any]) -> str:
    """Text that composes to the same values. A literal ${ is escaped."""
    return OmegaConf.to_yaml(OmegaConf.create(_escaped(values)))
