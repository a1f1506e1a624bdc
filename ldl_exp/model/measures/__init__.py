"""Per-word measures, under the names that JudiLingMeasures gives them. docs/outputs.md defines each."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ldl_exp.errors import InputError, suggest

NAMES = (
    "L1Shat", "L2Shat", "SemanticDensity", "ALC", "EDNN", "NNC", "DistanceTravelledF", "TargetCorrelation",
    "rank", "recognition", "ComprehensionUncertainty", "ProductionUncertainty", "DistanceTravelledG",
    "C-Precision", "L1Chat", "SemanticSupportForForm", "Support", "SCPP", "PathSum", "TargetPathSum",
    "PathSumChat", "WithinPathEntropies", "MeanWordSupport", "MeanWordSupportChat", "lwlr", "lwlrChat",
    "PathCounts", "ALDC", "PathEntropiesSCP", "PathEntropiesChat",
)  # fmt: skip
PRIME = "PrimeTargetCorrelation"
OF_CANDIDATES = NAMES[NAMES.index("SCPP") :]
OF_PRODUCTION = NAMES[NAMES.index("ProductionUncertainty") :]
OF_MEANING_POOL = ("SemanticDensity", "ALC", "EDNN", "NNC", "rank", "ComprehensionUncertainty")
SEMANTIC_DENSITY_N = 8
# A stimulus has each measure of ĉ twice: from ĉ = ŝG under its plain name, and from ĉ = sG with this suffix.
TARGET_SUFFIX = "_target"
OF_PREDICTED_CUES = tuple(name for name in OF_PRODUCTION if name != "DistanceTravelledG")
TARGET_VARIANTS = tuple(name + TARGET_SUFFIX for name in OF_PREDICTED_CUES)
ALL_NAMES = (*NAMES, PRIME, *TARGET_VARIANTS)


def get_base_name(measure: str) -> str:
    """Return the name of `measure` without `TARGET_SUFFIX`."""
    return measure.removesuffix(TARGET_SUFFIX)


def drop_duplicate_variants(names: Sequence[str]) -> tuple[str, ...]:
    """Return `names` without each target variant whose plain measure is among them."""
    return tuple(name for name in names if name not in TARGET_VARIANTS or get_base_name(name) not in names)


def measure_names(given: Iterable[str], key: str) -> tuple[str, ...]:
    """These names as we spell them, in the order of the tables. `key` is the setting that lists them."""
    known, given = {name.casefold(): name for name in ALL_NAMES}, list(given)
    for name in given:
        if name.casefold() not in known:
            raise InputError(f"{key}: there is no measure {name!r}. {suggest(name, known.values())}")
    return tuple(name for folded, name in known.items() if folded in map(str.casefold, given))


@dataclass(frozen=True)
class Wanted:
    """The measures to compute, and the `neighbours` over which SemanticDensity is taken."""

    names: tuple[str, ...] = NAMES
    neighbours: int = SEMANTIC_DENSITY_N

    @classmethod
    def of_stimuli(cls, names: Iterable[str], primed: bool, neighbours: int, key: str) -> Wanted:
        """Without `names`, all. Primes bring their own measure."""
        return cls(
            measure_names([*(tuple(names) or (*NAMES, *TARGET_VARIANTS)), *([PRIME] if primed else [])], key),
            neighbours,
        )

    def any_of(self, *names: str) -> bool:
        """Return whether any of `names` is selected, under its plain name or as its target variant."""
        return not set(names).isdisjoint(map(get_base_name, self.names))

    @property
    def target_variants(self) -> Wanted:
        """The selected measures that start from ĉ = sG."""
        return Wanted(tuple(name for name in self.names if name in TARGET_VARIANTS), self.neighbours)
