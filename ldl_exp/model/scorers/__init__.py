"""Scorers: how well a form expresses a meaning."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar

from ldl_exp.model.mappings import Mappings
from ldl_exp.model.query import Proposals, Query
from ldl_exp.numerics.arrays import Floats
from ldl_exp.registry import Option


@dataclass(frozen=True)
class Scorer(Option):
    """Every decoder ranks its forms with the scorer, and tables give the score as r."""

    group: ClassVar[str] = "scorer"

    @abstractmethod
    def score(self, query: Query, forms: Proposals) -> Floats:
        """For each form, a number from −1 to 1, the higher the better; or NaN if it cannot be scored."""

    def adds_up(self, mappings: Mappings) -> bool:
        """Whether the score is the correlation of Σ F[cue] with the meaning, which a path search computes as it goes.

        Otherwise that search only draws up a shortlist, which `score` then ranks.
        """
        return False
