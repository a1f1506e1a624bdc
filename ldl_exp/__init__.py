"""Experiments in Linear Discriminative Learning. Everything loads on first use, which keeps the command quick.

`LDL` is the estimator, and `run`, `tune` and `compare` match the commands. The class of each option, such as
`Letters`, `WidrowHoff` or `Learn`, can be imported from here too.
"""

import os
from typing import Any

from ldl_exp.errors import InputError
lazy from ldl_exp.api import compare, run, tune
lazy from ldl_exp.model.any_map import fit_map
lazy from ldl_exp.model.cues import CueEncoder, CueSpace, CueType
lazy from ldl_exp.model.decoders import Decoder, ProposingDecoder
lazy from ldl_exp.model.estimator import LDL, load_model
lazy from ldl_exp.model.maps import LinearMap, Map, Solver
lazy from ldl_exp.model.scorers import Scorer
lazy from ldl_exp.registry import is_ours, options_of

# Idle BLAS threads spin, and take cores from the kernels that run between matrix products. Read when NumPy loads.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")

__all__ = [
    "LDL", "CueEncoder", "CueSpace", "CueType", "Decoder", "InputError", "LinearMap", "Map", "ProposingDecoder",
    "Scorer", "Solver", "compare", "fit_map", "load_model", "run", "tune",
]  # fmt: skip


def _option_classes() -> dict[str, type]:
    bases = (CueEncoder, Solver, Decoder, Scorer)
    return {cls.__name__: cls for base in bases for cls in options_of(base).values() if is_ours(cls)}


def __dir__() -> list[str]:
    return sorted({*__all__, *_option_classes()})


def __getattr__(name: str) -> Any:
    if name[:1].isupper() and name in (classes := _option_classes()):
        return classes[name]
    raise AttributeError(f"module 'ldl_exp' has no attribute {name!r}")
