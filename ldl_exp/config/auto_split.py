"""The default split. A simulated experiment needs a model that has learnt every word."""

from collections.abc import Iterable
from typing import Any

from ldl_exp.config.keys import lookup
from ldl_exp.data.splits.careful import Careful
from ldl_exp.data.splits.none import NoSplit
from ldl_exp.settings import defaults_of

AUTO_SPLIT = "auto"


def resolve_auto_split(values: dict[str, Any], user_keys: Iterable[str]) -> Any:
    """Return the settings of split=auto for a run's composed `values`. `user_keys` are the keys that the user set.

    The result is split=none if the run has stimuli or behaviour, and nothing in it asks for held-out words.
    """
    is_simulation = lookup(values, "stimuli.path") or lookup(values, "behaviour.column")
    is_customised = values["split"] != {"kind": Careful.kind, **defaults_of(Careful)}
    is_requested = values.get("evaluate") == ["heldout"] or any(key.startswith("split.") for key in user_keys)
    return {"kind": NoSplit.kind} if is_simulation and not (is_customised or is_requested) else values["split"]
