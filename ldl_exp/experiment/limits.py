"""Refusing, before the work starts, what is too large."""

from ldl_exp.errors import InputError
from ldl_exp.experiment.config import Config
from ldl_exp.numerics.memory import GIB, available_memory
from ldl_exp.numerics.ridge import LARGEST_FACTOR, factor_side
from ldl_exp.numerics.workspace import allowed_threads

MOST_ROWS = 1_000_000
MOST_CUES = 500_000
MOST_DIMENSIONS = 15_000


def check_rows(rows: int) -> None:
    if rows > MOST_ROWS:
        raise InputError(f"The lexicon has {rows:,} rows, and the limit is {MOST_ROWS:,}. Cut it with dataset.filter.")


def check_size(config: Config, words: int, cues: int, dimensions: int, simulated: bool) -> None:
    """Check the limits, and an estimate of the memory that fitting and evaluating will add."""
    if cues > MOST_CUES:
        raise InputError(f"The words have {cues:,} cues, and the limit is {MOST_CUES:,}. Lower cues.n.")
    fewer = config.semantics.advice_on_width
    if dimensions > MOST_DIMENSIONS:
        raise InputError(f"Meanings of {dimensions:,} dimensions are over the limit of {MOST_DIMENSIONS:,}. {fewer}.")
    side, producing = factor_side(words, cues), bool(config.production or config.general.measures or config.extras)
    learners = (config.compute.threads or allowed_threads() if config.stimuli.participant else 1) * config.stimuli.learn
    needs = {
        f"{fewer}.": 8 * dimensions * ((words if simulated else 0) + cues * (5 if producing else 2))
        + (8 * min(words, dimensions) ** 2 if producing else 0),
        "Lower cues.n, or cut the lexicon with dataset.filter.": 8 * side**2 if side <= LARGEST_FACTOR else 0,
        "Lower the algorithms' candidates, or set evaluate=[heldout].": 100
        * words
        * sum(decoder.candidates for decoder in config.production),
        "Lower compute.threads, so that fewer participants learn at once.": 8 * 4 * dimensions * cues * learners,
        "Lower compute.memory_mb.": min(config.compute.memory_mb * 2**20, 8 * (words + cues) * (cues + dimensions)),
    }
    needed, available = sum(needs.values()), available_memory()
    if needed > available:
        raise InputError(
            f"{words:,} words with {cues:,} cues and {dimensions:,} dimensions need about {needed / GIB:.1f} GiB "
            f"more memory, and {available / GIB:.1f} GiB is left. {max(needs, key=needs.__getitem__)}"
        )
