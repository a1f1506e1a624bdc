"""A cue encoder, a non-linear solver, a scorer and a decoder, as a user would write them outside the package."""

from dataclasses import dataclass

import numpy as np

from ldl_exp import CueEncoder, CueSpace, Map, ProposingDecoder, Scorer, Solver


@dataclass(frozen=True)
class WeightedPairs(CueSpace):
    pairs: np.ndarray
    decay: np.ndarray

    def names(self):
        return self.pairs.tolist()

    def transform(self, forms):
        columns, cues = {pair: i for i, pair in enumerate(self.pairs)}, np.zeros((len(forms), len(self.pairs)))
        for row, form in enumerate(forms):
            for place, pair in enumerate(pairs_of(form)):
                if pair in columns:
                    cues[row, columns[pair]] += (-self.decay) ** place
        return cues


def pairs_of(form):
    return [f"^{form}$"[i : i + 2] for i in range(len(form) + 1)]


@dataclass(frozen=True)
class Fading(CueEncoder):
    """Letter pairs whose weights fade along the word and alternate in sign: C is real-valued, and has no paths."""

    decay: float = 0.9

    def fit(self, forms):
        return WeightedPairs(np.unique([pair for form in forms for pair in pairs_of(form)]), np.array(self.decay))

    def restore(self, state):
        return WeightedPairs(**state)


@dataclass(frozen=True)
class HiddenLayer(Map):
    first: np.ndarray
    second: np.ndarray

    def predict(self, inputs):
        return np.tanh(inputs @ self.first) @ self.second


@dataclass(frozen=True)
class RandomFeatures(Solver):
    """A fixed random hidden layer, and ridge regression from that."""

    units: int = 400

    def fit(self, examples, direction):
        inputs, outputs = examples.cues.toarray(), examples.meanings
        if direction == "production":
            inputs, outputs = outputs, inputs
        scale = np.sqrt((inputs**2).sum(axis=1).mean())
        first = np.random.default_rng(examples.seed).normal(size=(inputs.shape[1], self.units)) / scale
        hidden = np.tanh(inputs @ first)
        return HiddenLayer(first, np.linalg.solve(hidden.T @ hidden + 0.1 * np.eye(self.units), hidden.T @ outputs))

    def restore(self, state, direction):
        return HiddenLayer(**state)


@dataclass(frozen=True)
class Cosine(Scorer):
    def score(self, query, forms):
        understood = query.mappings.predicted_meanings(forms.cues(query.mappings))
        intended = query.meanings[forms.meaning]
        lengths = np.linalg.norm(understood, axis=1) * np.linalg.norm(intended, axis=1)
        return (understood * intended).sum(axis=1) / np.where(lengths > 0, lengths, np.nan)


@dataclass(frozen=True)
class Recall(ProposingDecoder):
    """Proposes the forms of the training words with the nearest meanings."""

    nearest: int = 3

    def fit(self, mappings, examples):
        return {"forms": np.array(list(mappings.vocabulary.training_forms)), "meanings": examples.meanings}

    def propose(self, state, query):
        distances = (state["meanings"] ** 2).sum(axis=1) - 2 * query.meanings @ state["meanings"].T
        return state["forms"][np.argsort(distances, axis=1)[:, : self.nearest]].tolist()
