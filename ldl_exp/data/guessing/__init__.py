"""The settings that `ldl-exp inspect` proposes for a file. No run uses a guess.

Where the evidence is insufficient, a function raises an InputError that names the setting to add.
"""

from ldl_exp.data.guessing.columns import guess_columns, is_trial_list
from ldl_exp.data.guessing.kinds import guess_kind

__all__ = ["guess_columns", "guess_kind", "is_trial_list"]
