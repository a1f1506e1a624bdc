"""Beam search for the forms that the network finds most probable."""

import numpy as np

from ldl_exp.model.decoders.next_token.context import Prefixes
from ldl_exp.model.decoders.next_token.network import meaning_controls, predict
from ldl_exp.numerics.arrays import TIE, Arrays, Floats, Ints, Ragged
from ldl_exp.numerics.kernel import kernel
from ldl_exp.numerics.shortlist import make_room


@kernel
def _record(forms: Ints, slots: Ints, form_scores: Floats, words: Ints, beam: Ints, scores: Floats) -> None:
    """Enter the forms of `beam` among their words' best, if they are good enough."""
    for i, word in enumerate(words):
        if scores[i] > form_scores[word, -1] + TIE:
            slot = slots[word, -1]
            slots[word, make_room(form_scores[word], slots[word], scores[i])] = slot
            for position in range(beam.shape[1]):
                forms[word, slot, position] = beam[i, position]


@kernel
def _extend(words: Ints, scores: Floats, following: Floats, form_scores: Floats, best: Floats, steps: Ints) -> None:
    """Each word's best extensions: their scores, and their places in the flattened `following`.

    Scores only fall, so an extension that is no better than a word's worst finished form is dropped.
    """
    tokens = following.shape[1]
    for parent, word in enumerate(words):
        for token in range(1, tokens):
            score = scores[parent] + following[parent, token]
            if score > max(best[word, -1], form_scores[word, -1]) + TIE:
                steps[word, make_room(best[word], steps[word], score)] = parent * tokens + token


def _controls(network: Arrays, meanings: Floats) -> Floats:
    return meaning_controls(network, (meanings - network["mean"]) @ network["axes"])


def log_probabilities(network: Arrays, meanings: Floats, meaning: Ints, forms: Ragged) -> Floats:
    """Of form i, given `meanings[meaning[i]]`. It is -inf for a form with a token that the network lacks."""
    closed = Ragged.from_lengths(np.insert(forms.values, forms.offsets[1:], 0), forms.lengths + 1)
    tokens, ends = closed.values.clip(0), np.arange(len(closed.values))
    prefixes = Prefixes(tokens, ends - closed.positions, ends, meaning[closed.owners])
    following = predict(network, _controls(network, meanings), prefixes)
    return closed.sums(np.where(closed.values < 0, -np.inf, following[ends, tokens]))


def propose(network: Arrays, meanings: Floats, width: int, longest: int) -> tuple[Ints, Floats]:
    """Up to `width` distinct forms of 1 to `longest` tokens for each meaning, most probable first.

    Returns their tokens (meanings x width x longest, filled up with 0) and their log probabilities (-inf for none).
    """
    count = len(meanings)
    controls = _controls(network, meanings)
    forms = np.zeros((count, width, longest), np.int32)
    slots, form_scores = np.tile(np.arange(width), (count, 1)), np.full((count, width), -np.inf)
    words, scores, beam = np.arange(count), np.zeros(count), np.zeros((count, longest), np.int32)
    for length in range(longest + 1):
        starts = np.arange(len(words)) * longest
        following = predict(network, controls, Prefixes(beam.ravel(), starts, starts + length, words))
        if length > 0:
            _record(forms, slots, form_scores, words, beam, scores + following[:, 0])
        if length == longest or len(words) == 0:
            break
        best, steps = np.full((count, width), -np.inf), np.zeros((count, width), np.int64)
        _extend(words, scores, following, form_scores, best, steps)
        parents, tokens = np.divmod(steps[best > -np.inf], following.shape[1])
        words, scores, beam = words[parents], best[best > -np.inf], beam[parents]
        beam[:, length] = tokens
    return np.take_along_axis(forms, slots[:, :, None], axis=1), form_scores
