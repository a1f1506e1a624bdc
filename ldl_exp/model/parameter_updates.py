"""Applying parameters that were set after `fit` to the fitted state. None is ever ignored."""

from collections.abc import Iterable
from dataclasses import replace

from ldl_exp.errors import InputError
from ldl_exp.model.decoders import Decoder
from ldl_exp.model.fitted import Fitted, FittedDecoder, Parts

_LEARNING_RATES = {"rate", "production_rate"}


def _create_refit_error(name: str, advice: str = "") -> InputError:
    return InputError(
        f"The parameter {name} has changed since the model was fitted. Call fit again, or set it back.{advice}"
    )


def _check_unchanged(fitted: Fitted, parts: Parts, separator: str | None, names: Iterable[str]) -> None:
    """Require `fitted` to have the vocabulary that `parts` and `separator` define, and the same fields `names`."""
    for name in ("cues", *names):
        if getattr(parts, name) != getattr(fitted.parts, name):
            raise _create_refit_error(name)
    if separator != fitted.mappings.vocabulary.features.separator:
        raise _create_refit_error("feature_separator")
    if parts.base_column != fitted.parts.base_column:
        raise _create_refit_error("decoders")


def _reuse_decoder(fitted: Fitted, decoder: Decoder) -> FittedDecoder:
    for previous in fitted.decoders:
        if (previous.settings.kind, previous.settings.fit_key) == (decoder.kind, decoder.fit_key):
            return replace(previous, settings=decoder)
    raise _create_refit_error("decoders")


def apply_for_inference(fitted: Fitted, parts: Parts, separator: str | None) -> Fitted:
    """Return `fitted` with `parts`. Raise InputError if they differ in anything that needs training."""
    _check_unchanged(fitted, parts, separator, ("solver", "seed"))
    decoders = tuple(_reuse_decoder(fitted, decoder) for decoder in parts.decoders)
    mappings = replace(fitted.mappings, similarity=parts.similarity)
    return replace(fitted, mappings=mappings, parts=parts, decoders=decoders)


def check_for_partial_fit(fitted: Fitted, parts: Parts, separator: str | None) -> None:
    """Raise InputError unless `partial_fit` can apply `parts`: it refits the decoders, and reads the solver's rates."""
    _check_unchanged(fitted, parts, separator, ())
    previous, current = fitted.parts.solver.plain(), parts.solver.plain()
    if any(previous.get(name) != value for name, value in current.items() if name not in _LEARNING_RATES):
        raise _create_refit_error(
            "solver", " For other learning rates, pass rate= and production_rate= to partial_fit."
        )
