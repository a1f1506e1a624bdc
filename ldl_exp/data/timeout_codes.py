"""Codes such as -1 or 0, which experiment software writes in place of a reaction time."""

import numpy as np

from ldl_exp.errors import InputError, listing
from ldl_exp.numerics.arrays import Floats

_MAX_CODE_SHARE = 1 / 3
_MIN_GAP_IN_STEPS = 5  # so that 0 passes on a scale of ratings, counts or accuracies
# In interquartile ranges, so that the lower tail of centred or logarithmic responses passes.
# Codes are usually integers.
_MIN_GAP_FOR_INTEGERS, _MIN_GAP_FOR_FRACTIONS = 0.5, 1.5


def check_timeout_codes(responses: Floats, column: str) -> None:
    """Raise InputError if a few of the finite `responses` are 0 or less, and a wide gap separates them from the rest.

    The gap reaches from 0 to the 5th percentile of the positive responses, so a few anticipations do not close it.
    """
    codes, positive = responses[responses <= 0], responses[responses > 0]
    if not 0 < len(codes) <= _MAX_CODE_SHARE * len(responses) or len(distinct := np.unique(positive)) < 3:
        return
    gap, lower_quartile, upper_quartile = np.quantile(positive, [0.05, 0.25, 0.75])
    are_integers = (codes % 1 == 0).all()
    if not are_integers and (positive < gap / 2).sum() >= len(codes):
        return
    min_gap = (_MIN_GAP_FOR_INTEGERS if are_integers else _MIN_GAP_FOR_FRACTIONS) * (upper_quartile - lower_quartile)
    if gap > max(min_gap, _MIN_GAP_IN_STEPS * np.diff(distinct).min()):
        values = listing((f"{code:g}" for code in np.unique(codes)), 4)
        raise InputError(
            f"{len(codes):,} responses in {column} are {values}, far below the others, like codes for a timeout. To "
            f"leave them out, add 'behaviour.filter=[{column}>0]'; to keep them, "
            f"'behaviour.filter=[{column}>={np.floor(codes.min()):.0f}]'."
        )
