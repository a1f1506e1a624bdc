"""LDL written out plainly, as the oracle for the fast code."""

from itertools import pairwise

import numpy as np


def path_of(form, n):
    tokens = ("#", *form, "#")
    return [tokens[i : i + n] for i in range(max(1, len(tokens) - n + 1))]


def ridge(x, y, strength=0.02):
    return np.linalg.solve(x.T @ x + strength * np.eye(x.shape[1]), x.T @ y)


def correlation(a, b):
    return np.corrcoef(a, b)[0, 1] if np.ptp(a) > 1e-12 and np.ptp(b) > 1e-12 else np.nan


def widrow_hoff(x, y, events, rate):
    weights = np.zeros((x.shape[1], y.shape[1]))
    for i in events:
        weights += rate * np.outer(x[i], y[i] - x[i] @ weights)
    return weights


class Naive:
    def __init__(self, forms, meanings, n, train):
        self.n, self.train = n, train
        self.paths = [path_of(form, n) for form in forms]
        self.cues = list(dict.fromkeys(cue for i in train for cue in self.paths[i]))
        self.C = np.array([[cue in path for cue in self.cues] for path in self.paths], dtype=float)
        self.F = ridge(self.C[train], meanings[train])
        self.G = ridge(meanings[train], self.C[train])
        self.longest = max(len(forms[i]) for i in train) + (2 if n == 1 else 1)

    def supports(self, meaning):
        """Per position, each cue's support."""
        result = []
        for t in range(self.longest):
            y = np.array([[self.paths[i][t : t + 1] == [cue] for cue in self.cues] for i in self.train], dtype=float)
            result.append(dict(zip(self.cues, meaning @ self.G @ ridge(self.C[self.train], y), strict=True)))
        return result

    def neighbour_cues(self, meaning, count):
        r = np.nan_to_num([correlation(meaning @ self.G, self.C[i]) for i in self.train]).round(9)
        return {cue for j in np.argsort(-r, kind="stable")[:count] for cue in self.paths[self.train[j]]}

    def transitions(self, kind):
        if kind == "overlap":
            pairs = {(a, b) for a in self.cues for b in self.cues if a[1:] == b[:-1]}
            return {(a, b) for a, b in pairs if not (a[-1] == "#" and b[0] == "#")}
        rows = self.train if kind == "training" else range(len(self.paths))
        return {pair for i in rows for pair in pairwise(self.paths[i])}

    def candidates(self, meaning, kind, cost, allowance):
        """Every form with its r. `cost(t, cue)` is 0, 1 for a tolerated cue, or infinite."""
        allowed, found = self.transitions(kind), {}
        waiting = [([cue], cost(0, cue)) for cue in self.cues if cue[0] == "#"]
        while waiting:
            path, spent = waiting.pop()
            if spent > allowance:
                continue
            tokens = [*path[0], *(cue[-1] for cue in path[1:])]
            if len(tokens) > 1 and tokens[-1] == "#":
                found["".join(tokens[1:-1])] = correlation(sum(self.F[self.cues.index(c)] for c in path), meaning)
            elif len(path) < self.longest:
                waiting += [([*path, c], spent + cost(len(path), c)) for c in self.cues if (path[-1], c) in allowed]
        return found


class Network:
    """Rectified layers trained by Adam. `start` is each layer's weights and then its bias."""

    def __init__(self, start, sigmoid):
        self.values, self.sigmoid, self.steps = [array.astype(float) for array in start], sigmoid, 0
        self.first, self.second = ([np.zeros_like(array) for array in self.values] for _ in range(2))

    def layers(self, x):
        found = [x]
        for weights, bias in zip(self.values[:-2:2], self.values[1:-2:2], strict=True):
            found.append(np.maximum(found[-1] @ weights + bias, 0))
        last = found[-1] @ self.values[-2] + self.values[-1]
        return [*found, 1 / (1 + np.exp(-last)) if self.sigmoid else last]

    def step(self, x, y, rate):
        *inputs, output = self.layers(x)
        error, slopes = (output - y) * (1 if self.sigmoid else 2) / y.size, []
        for below, weights in zip(inputs[::-1], self.values[-2::-2], strict=True):
            slopes = [below.T @ error, error.sum(axis=0), *slopes]
            error = error @ weights.T * (below > 0)
        self.steps += 1
        for value, first, second, slope in zip(self.values, self.first, self.second, slopes, strict=True):
            first += 0.1 * (slope - first)
            second += 0.001 * (slope**2 - second)
            value -= rate * first / (1 - 0.9**self.steps) / (np.sqrt(second / (1 - 0.999**self.steps)) + 1e-8)
        return np.mean(-y * np.log(output) - (1 - y) * np.log(1 - output) if self.sigmoid else (output - y) ** 2)
