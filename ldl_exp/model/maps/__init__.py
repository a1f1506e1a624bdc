"""Maps between cues and meanings, and the solvers that fit them."""

from ldl_exp.model.maps.examples import Examples
from ldl_exp.model.maps.solver import LinearMap, Map, Solver

__all__ = ["Examples", "LinearMap", "Map", "Solver"]
