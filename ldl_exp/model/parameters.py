"""scikit-learn's conventions for an estimator's parameters, without the cost of importing it."""

import dataclasses
import html
import inspect
from typing import Any, Self

from ldl_exp.errors import InputError, suggest
from ldl_exp.registry import Option


class Parameterised:
    """A class whose `__init__` only stores its arguments, each under its own name."""

    @classmethod
    def _defaults(cls) -> dict[str, Any]:
        return {name: parameter.default for name, parameter in inspect.signature(cls).parameters.items()}

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """With `deep`, also the settings of options that were given as objects, such as `solver__ridge`."""
        params = {name: getattr(self, name) for name in self._defaults()}
        options = [(name, value) for name, value in params.items() if deep and isinstance(value, Option)]
        return params | {f"{name}__{key}": v for name, option in options for key, v in option.settings().items()}

    def set_params(self, **params: Any) -> Self:
        """A fitted estimator applies them at its next call, or raises InputError if they need a new `fit`."""
        for key, value in sorted(params.items(), key=lambda item: "__" in item[0]):
            if key not in (known := self.get_params()):
                raise InputError(f"{type(self).__name__} has no parameter {key}. {suggest(key, known)}")
            name, _, setting = key.partition("__")
            setattr(self, name, dataclasses.replace(getattr(self, name), **{setting: value}) if setting else value)
        return self

    def __repr__(self) -> str:
        changed = {
            name: v for name, default in self._defaults().items() if repr(v := getattr(self, name)) != repr(default)
        }
        return f"{type(self).__name__}({', '.join(f'{name}={_brief(value)}' for name, value in changed.items())})"


def _brief(value: Any) -> str:
    """An option without its defaults."""
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_brief, value))}]"
    if not isinstance(value, Option):
        return repr(value)
    changed = [f.name for f in dataclasses.fields(value) if getattr(value, f.name) != f.default]
    return f"{type(value).__name__}({', '.join(f'{name}={getattr(value, name)!r}' for name in changed)})"


def html_summary(title: str, facts: dict[str, str]) -> str:
    rows = "".join(
        f'<tr><th>{html.escape(name)}</th><td style="text-align:left">{html.escape(text)}</td></tr>'
        for name, text in facts.items()
    )
    return f"<div><code>{html.escape(title)}</code><table>{rows}</table></div>"
