"""Principal components in place of any encoder's C."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.linalg import LinearOperator, svds

from ldl_exp.errors import InputError
from ldl_exp.model.cues.encoder import CueEncoder, CueSpace, Encoded
from ldl_exp.model.cues.forms import Forms
from ldl_exp.numerics.arrays import Arrays, Floats, Sparse

_OWN = ("component_mean", "component_axes")


@dataclass(frozen=True)
class ComponentSpace(CueSpace):
    """The rows of the `whole` C, less the training words' `mean`, along the `axes`. No known cue gives zeros."""

    whole: CueSpace
    mean: Floats
    axes: Floats

    def names(self) -> list[str]:
        return [f"PC{number + 1}" for number in range(self.axes.shape[1])]

    def encode(self, forms: Forms) -> Encoded:
        encoded = self.whole.encode(forms)
        has_cue = np.diff(encoded.cues.indptr)[:, None] > 0
        return Encoded(Sparse(has_cue * (encoded.cues @ self.axes - self.mean @ self.axes)), unseen=encoded.unseen_cues)

    def transform(self, forms: Forms) -> Sparse:
        return self.encode(forms).cues

    def state(self) -> Arrays:
        return self.whole.state() | dict(zip(_OWN, (self.mean, self.axes), strict=True))


def _leading_axes(cues: Sparse, mean: Floats, count: int) -> Floats:
    """Cues x count, by falling variance. Each is turned so that its largest value is positive."""

    def times(vectors: Floats) -> Floats:
        return cues @ vectors - mean @ vectors

    def transposed_times(vectors: Floats) -> Floats:
        return cues.T @ vectors - np.multiply.outer(mean, vectors.sum(axis=0))

    centred = LinearOperator(cues.shape, times, transposed_times, times, float, transposed_times)
    _, sizes, rows = svds(centred, count, v0=np.random.default_rng(0).normal(size=min(cues.shape)))
    rows = rows[np.argsort(-sizes)]
    return np.ascontiguousarray(rows.T * np.sign(rows[np.arange(count), np.abs(rows).argmax(axis=1)]))


def fit_space(encoder: CueEncoder, forms: Forms) -> CueSpace:
    """The encoder's space for these training forms, reduced if it says so."""
    whole = encoder.fit(forms)
    if encoder.components is None:
        return whole
    cues = whole.encode(forms).cues
    if encoder.components >= min(cues.shape):
        raise InputError(
            f"cues.components={encoder.components} is too many for {cues.shape[0]:,} training words with "
            f"{cues.shape[1]:,} cues. Set it below both."
        )
    mean = cues.mean(axis=0)
    return ComponentSpace(whole, mean, _leading_axes(cues, mean, encoder.components))


def restore_space(encoder: CueEncoder, state: Arrays) -> CueSpace:
    whole = encoder.restore({name: values for name, values in state.items() if name not in _OWN})
    return whole if encoder.components is None else ComponentSpace(whole, *(state[name] for name in _OWN))
