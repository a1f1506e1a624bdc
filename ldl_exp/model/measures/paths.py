"""Measures along a word's own path of cues, and along its candidates' paths. An unseen cue counts as zeros."""

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist

from ldl_exp.model.cues.inventory import UNSEEN, Words
from ldl_exp.model.decoders import Candidates
from ldl_exp.model.maps.positions import Support
from ldl_exp.numerics.arrays import Arrays, Floats, Ints, Ragged
from ldl_exp.numerics.similarity import standardise
from ldl_exp.numerics.workspace import Workspace


def entropy(rows: Ragged, values: Floats) -> Floats:
    """Per row, of its positive values as shares of their sum; NaN if there is none."""
    positive = np.where(values > 0, values, 0.0)
    totals = rows.sums(positive)
    shares = np.divide(positive, totals[rows.owners], out=np.ones_like(positive), where=positive > 0)
    return np.where(totals > 0, rows.sums(-shares * np.log2(shares)), np.nan)


def _rows(vectors: Floats, cues: Ints) -> Floats:
    return np.where((cues >= 0)[:, None], vectors[cues], 0.0)


def distance_travelled(vectors: Floats, paths: Ragged, work: Workspace) -> Floats:
    """The length of the walk from the origin through each cue's row of `vectors` (cues x dimensions)."""
    before = np.where(paths.positions > 0, np.roll(paths.values, 1), UNSEEN)
    steps, step = np.unique(np.column_stack([before, paths.values]), axis=0, return_inverse=True)
    lengths = [
        np.linalg.norm(_rows(vectors, steps[block, 1]) - _rows(vectors, steps[block, 0]), axis=1)
        for block in work.blocks(len(steps), 8 * vectors.shape[1])
    ]
    return paths.sums(np.concatenate(lengths)[step.ravel()])


def cue_support(predicted: Floats, paths: Ragged, words: Ints) -> Floats:
    """ĉ at each cue of each path, where path i is one of word `words[i]`."""
    return np.where(paths.values >= 0, predicted[np.repeat(words, paths.lengths), paths.values], 0.0)


def functional_load(standardised: Floats, predicted: Floats, paths: Ragged) -> Floats:
    """For each cue of each path, the correlation of its row of F (given standardised) with the word's ŝ."""
    loads = [standardised[paths[i]] @ meaning for i, meaning in enumerate(standardise(predicted))]
    return np.where(paths.values >= 0, np.concatenate(loads), np.nan)


def target_measures(predicted: Floats, paths: Ragged) -> Arrays:
    support = cue_support(predicted, paths, np.arange(len(paths)))
    return {"SemanticSupportForForm": paths.sums(support), "Support": support[paths.offsets[1:] - 1]}


def _as_text(tokens: Ragged) -> list[str]:
    """One character per token, so that edit distance counts tokens."""
    text = (tokens.values + 0x10001).astype("<u4").tobytes().decode("utf-32-le")
    return [text[a:b] for a, b in zip(tokens.offsets[:-1].tolist(), tokens.offsets[1:].tolist(), strict=True)]


def candidate_measures(predicted: Floats, support: Support, targets: Words, found: Candidates) -> Arrays:
    """The measures that need decoding. A word without candidates gets NaN or 0, as in JudiLingMeasures."""
    everyone, forms = np.arange(len(targets)), found.forms.words
    assert forms is not None
    counts = np.bincount(found.meaning, minlength=len(targets))
    by_word = Ragged.from_lengths(found.meaning, counts)
    winners = np.flatnonzero(found.rank == 1)
    owners, paths = found.meaning[winners], forms.paths.take(winners)
    positional, plain = support.along(paths, owners), cue_support(predicted, paths, owners)
    sums = forms.paths.sums(cue_support(predicted, forms.paths, found.meaning))
    wanted = np.array(_as_text(targets.tokens), dtype=object)[found.meaning]
    distances = cpdist(_as_text(forms.tokens), list(wanted), scorer=Levenshtein.distance)

    def spread(values: Floats, otherwise: float = np.nan) -> Floats:
        column = np.full(len(targets), otherwise)
        column[owners] = values
        return column

    with np.errstate(divide="ignore", invalid="ignore"):
        return {
            "SCPP": spread(found.r[winners]),
            "PathSum": spread(paths.sums(positional)),
            "TargetPathSum": targets.paths.sums(support.along(targets.paths, everyone)),
            "PathSumChat": spread(paths.sums(plain), 0.0),
            "WithinPathEntropies": spread(entropy(paths, positional)),
            "MeanWordSupport": spread(paths.sums(positional) / paths.lengths),
            "MeanWordSupportChat": spread(paths.sums(plain) / paths.lengths),
            "lwlr": spread(paths.lengths / paths.minima(positional)),
            "lwlrChat": spread(paths.lengths / paths.minima(plain)),
            "PathCounts": counts,
            "ALDC": by_word.sums(distances.ravel()) / counts,
            "PathEntropiesSCP": np.where(counts > 0, entropy(by_word, found.r), 0.0),
            "PathEntropiesChat": entropy(by_word, sums),
            "no_candidate": counts == 0,
        }
