"""Cue encoders: how a form becomes a row of C."""

from ldl_exp.model.cues.encoder import CueEncoder, CueSpace, Encoded
from ldl_exp.model.cues.ngrams import CueType

__all__ = ["CueEncoder", "CueSpace", "CueType", "Encoded"]
