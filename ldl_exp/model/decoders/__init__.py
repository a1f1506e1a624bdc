"""Decoders: how a meaning becomes a form."""

from ldl_exp.model.decoders.decoder import Candidates, Decoder, ProposingDecoder

__all__ = ["Candidates", "Decoder", "ProposingDecoder"]
