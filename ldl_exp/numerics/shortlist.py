"""The few best of many items, kept while a kernel goes through them."""

from ldl_exp.numerics.arrays import TIE, Floats, Ints
from ldl_exp.numerics.kernel import inline


@inline
def make_room(scores: Floats, items: Ints, score: float) -> int:
    """Enter a score that beats the last of a falling list. Returns its place, for the caller's item."""
    place = len(scores) - 1
    while place > 0 and score > scores[place - 1] + TIE:
        scores[place], items[place] = scores[place - 1], items[place - 1]
        place -= 1
    scores[place] = score
    return place
