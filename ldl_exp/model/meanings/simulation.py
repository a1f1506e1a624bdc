"""Simulated meanings: a random vector per feature, summed, with noise per word."""

import hashlib
from dataclasses import dataclass

import numpy as np

from ldl_exp.numerics.arrays import Floats, Sparse
from ldl_exp.numerics.workspace import Workspace

_NOISE_ROWS = 256  # words that share one random stream


@dataclass(frozen=True)
class Spread:
    """A feature's vector is Normal(μ, values), with its own μ drawn from Normal(0, mean)."""

    mean: float
    values: float

    def draw(self, feature: tuple[str, str], dimensions: int, seed: int) -> Floats:
        """The stream depends on the feature's name, so that no word's features change another's vectors."""
        name = "\0".join([feature[0].casefold(), feature[1]])
        rng = np.random.default_rng([seed, int.from_bytes(hashlib.sha256(name.encode()).digest()[:16])])
        return rng.normal(rng.normal(0, self.mean), self.values, dimensions)


def simulate(features: Sparse, vectors: Floats, noise: float, seed: int, work: Workspace) -> Floats:
    """S (words x dimensions), from `features` (words x features) and `vectors` (features x dimensions)."""
    meanings = np.empty((features.shape[0], vectors.shape[1]))

    def fill(start: int, stop: int) -> None:
        for first in range(start, stop, _NOISE_ROWS):
            part = meanings[first : first + _NOISE_ROWS]
            np.random.default_rng([seed, 0, first, 1]).standard_normal(out=part)
            part *= noise
            part += features[first : first + _NOISE_ROWS] @ vectors

    work.parallel(fill, len(meanings), _NOISE_ROWS)
    return meanings
