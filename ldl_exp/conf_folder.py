"""Where options are found: conf/, and the user's plugins."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
# A checkout has conf/ beside the package; a wheel carries it inside.
CONF = _PACKAGE / "_conf" if (_PACKAGE / "_conf").is_dir() else _PACKAGE.parent / "conf"
PLUGINS = "LDL_PLUGINS"  # a variable with the modules or .py files of the user's own options, divided as in PATH


def preset_names(group: str) -> list[str]:
    return sorted(file.stem for file in (CONF / group).glob("[!_]*.yaml"))
