"""Validation of a loaded model's state. Kernels do not check bounds, so an invalid index could crash the process.

Every function raises ValueError. The state of a user's own class has no known layout, and is not checked.
"""

from functools import singledispatch
from itertools import pairwise

import numpy as np
import pyarrow as pa

from ldl_exp.model.cues import CueSpace
from ldl_exp.model.cues.components import ComponentSpace
from ldl_exp.model.cues.forms import Forms
from ldl_exp.model.cues.inventory import FILLER, UNSEEN, Inventory, Words, row_ids
from ldl_exp.model.cues.matrix import MatrixSpace
from ldl_exp.model.cues.named import NamedSpace
from ldl_exp.model.cues.ngrams import NgramSpace
from ldl_exp.model.decoders import Decoder
from ldl_exp.model.decoders.analogy import Analogy
from ldl_exp.model.decoders.beam import Beam
from ldl_exp.model.decoders.edits import network as edit_network
from ldl_exp.model.decoders.edits.alphabet import MARK
from ldl_exp.model.decoders.next_token import network as token_network
from ldl_exp.model.mappings import Mappings, longest_path
from ldl_exp.model.maps import Map
from ldl_exp.model.maps.networks import NetworkMap
from ldl_exp.numerics.arrays import Arrays, Ints
from ldl_exp.persistence.contents import Contents
from ldl_exp.persistence.validation import (
    BOOLEAN,
    FLOAT,
    TEXT,
    Shape,
    check_array,
    check_distinct,
    check_increasing,
    check_indices,
    check_offsets,
    check_table,
    require_condition,
)


def check_contents(contents: Contents) -> None:
    """Check what every model has: the tables, the training indices, S and the feature vectors."""
    metadata, arrays, tables = contents.about, contents.arrays, contents.tables
    lexicon, meanings, feature_columns = tables["lexicon"], arrays["S"]["matrix"], metadata["feature_columns"]
    text_columns = ["form", *(f"feature_{index}" for index in range(len(feature_columns)))]
    check_table(lexicon, "lexicon", "row", [*text_columns, *lexicon.columns.intersection(["base"])])
    require_condition(set(lexicon) <= {"row", "base", *text_columns}, "lexicon has an unknown column")
    if "inherited" in tables:
        check_table(tables["inherited"], "inherited", "meaning", ["form", "lexeme"])
    require_condition(len(tables.get("cues", lexicon)) == len(lexicon), "cues and lexicon differ in length")
    check_increasing(arrays["words"]["training"], "words_training", len(lexicon))
    check_array(meanings, "S", FLOAT, (len(lexicon), None))
    check_array(arrays["features"]["matrix"], "features", FLOAT, (len(metadata["feature_names"]), meanings.shape[1]))
    has_known_columns = all(column in feature_columns for column, _ in metadata["feature_names"])
    require_condition(has_known_columns, "feature_names has an unknown column")


@singledispatch
def check_space(space: CueSpace, forms: Forms) -> None:
    """Check a restored `space`. `forms` are those of the model's vocabulary."""


@check_space.register
def _check_ngram_space(space: NgramSpace, forms: Forms) -> None:
    tokens, cues = space.ngrams.tokens, space.ngrams.cues
    check_indices(cues, "cues_ngrams", (None, space.cue_type.sizes[0]), FILLER, len(tokens))
    is_valid = (cues != UNSEEN).all() and (cues[:, 0] >= 0).all() and row_ids(cues)[-1] == len(cues) - 1
    require_condition(is_valid, "cues_ngrams has invalid or duplicate rows")


@check_space.register
def _check_named_space(space: NamedSpace, forms: Forms) -> None:
    check_distinct(space.known, "cues_names")


@check_space.register
def _check_matrix_space(space: MatrixSpace, forms: Forms) -> None:
    require_condition(forms.given is not None and forms.given.shape[1] == space.width, "cues_width does not match C")


@check_space.register
def _check_component_space(space: ComponentSpace, forms: Forms) -> None:
    check_space(space.whole, forms)
    check_array(space.mean, "cues_component_mean", FLOAT, (len(space.whole),))
    check_array(space.axes, "cues_component_axes", FLOAT, (len(space.whole), None))


def check_words(words: Words, inventory: Inventory, forms: Forms, training: Ints) -> None:
    """Check that the tokens of `words` spell `forms`, and that their paths are the n-grams of those tokens."""
    tokens, paths = words.tokens, words.paths
    check_indices(tokens.values, "words_tokens", (None,), UNSEEN, len(inventory.tokens))
    check_offsets(tokens.offsets, "words_token_offsets", len(forms), len(tokens.values))
    check_indices(paths.values, "words_paths", (None,), UNSEEN, len(inventory))
    check_offsets(paths.offsets, "words_path_offsets", len(forms), len(paths.values))
    expected = inventory.from_tokens(tokens).paths
    is_consistent = np.array_equal(expected.values, paths.values) and np.array_equal(expected.offsets, paths.offsets)
    require_condition(is_consistent and tokens.values.all(), "words_paths does not match words_tokens and cues_ngrams")
    require_condition(not words.unseen_cues[training].any(), "words_training lists a word with unseen cues")
    rows = np.flatnonzero(tokens.minima(tokens.values) > 0)
    strings = inventory.spell(tokens.take(rows), forms.separator or "")
    is_consistent = strings.equals(pa.array(forms.spelled.iloc[rows].tolist(), strings.type))
    require_condition(is_consistent, "words_tokens and cues_tokens do not spell the forms of the lexicon")


def _check_floats(arrays: Arrays, shapes: dict[str, Shape], prefix: str) -> None:
    for name, shape in shapes.items():
        check_array(arrays[name], f"{prefix}_{name}", FLOAT, shape)


@singledispatch
def check_map(fitted_map: Map, state: Arrays, name: str, shape: tuple[int, int]) -> None:
    """Check that `fitted_map`, restored from `state`, has `shape[0]` inputs and `shape[1]` outputs."""
    if fitted_map.matrix is not None:
        check_array(fitted_map.matrix, name, FLOAT, shape)


@check_map.register
def _check_network_map(fitted_map: NetworkMap, state: Arrays, name: str, shape: tuple[int, int]) -> None:
    check_array(state["sigmoid"], f"{name}_sigmoid", BOOLEAN, ())
    hidden_widths = [len(state[f"bias{layer}"]) for layer in range(len(fitted_map.weights) // 2 - 1)]
    for layer, (inputs, outputs) in enumerate(pairwise([shape[0], *hidden_widths, shape[1]])):
        _check_floats(state, {f"weights{layer}": (inputs, outputs), f"bias{layer}": (outputs,)}, name)


def check_positions(state: Arrays, training: Words, inventory: Inventory, dimensions: int) -> None:
    """Check the `state` of the `PositionMaps` of the `training` words."""
    cue_count, first, columns, offsets = len(inventory), state["first"], state["columns"], state["offsets"]
    check_array(state["from_meanings"], "positions_from_meanings", BOOLEAN, ())
    _check_floats(
        state, {"first": (dimensions if state["from_meanings"] else cue_count, None), "values": (None,)}, "positions"
    )
    require_condition(first.shape[1] in (cue_count, len(training)), f"positions_first has shape {first.shape}")
    check_indices(state["indices"], "positions_indices", state["values"].shape, 0, first.shape[1])
    check_offsets(offsets, "positions_offsets", None, len(state["values"]))
    check_indices(columns, "positions_columns", (longest_path(training, inventory), cue_count), -1, len(offsets) - 1)
    is_numbered = np.array_equal(columns[columns >= 0], np.arange(len(offsets) - 1))
    require_condition(is_numbered, "positions_columns does not number the rows of positions_offsets")


@singledispatch
def check_decoder(decoder: Decoder, state: Arrays, mappings: Mappings) -> None:
    """Check the `state` that `decoder.fit` returned, against the validated `mappings`."""


@check_decoder.register
def _check_beam(decoder: Beam, state: Arrays, mappings: Mappings) -> None:
    _check_floats(state, {"mean": (mappings.dimensions,), "axes": (mappings.dimensions, None)}, decoder.kind)
    component_count, token_count = state["axes"].shape[1], len(mappings.inventory.tokens)
    expected = token_network.initial_weights(component_count, token_count, decoder.hidden, np.random.default_rng(0))
    _check_floats(state, {name: weights.shape for name, weights in expected.items()}, decoder.kind)


@check_decoder.register
def _check_analogy(decoder: Analogy, state: Arrays, mappings: Mappings) -> None:
    dimensions, word_count = mappings.dimensions, len(mappings.vocabulary.training)
    require_condition(not decoder.base or mappings.vocabulary.bases is not None, "lexicon has no column base")
    check_array(state["symbols"], "analogy_symbols", TEXT, (None,))
    check_distinct(state["symbols"][2:].tolist(), "analogy_symbols")
    check_indices(state["kinds"], "analogy_kinds", state["symbols"].shape, 0, MARK + 1)
    check_array(state["separator"], "analogy_separator", TEXT, ())
    check_array(state["of_features"], "analogy_of_features", BOOLEAN, ())

    check_indices(state["members"], "analogy_members", (None,), 0, word_count)
    check_offsets(state["member_offsets"], "analogy_member_offsets", None, len(state["members"]))
    check_indices(state["family"], "analogy_family", (word_count,), 0, len(state["member_offsets"]) - 1)

    cell_width, direction_count = len(state["costs"]), len(state["damping"])
    shapes: dict[str, Shape] = {
        "origin": (dimensions,),
        "reader": (dimensions, cell_width - 1),
        "cells": (word_count, cell_width),
        "costs": (cell_width,),
        "mean": (dimensions,),
        "directions": (dimensions, direction_count),
        "damping": (direction_count,),
    }
    for index in range(decoder.networks):
        is_additive = f"network{index}_cell_bias" not in state
        sizes = (len(state["symbols"]), 3 * cell_width, decoder.hidden)
        expected = edit_network.initial_weights(*sizes, is_additive, np.random.default_rng(0))
        shapes |= {f"network{index}_{name}": weights.shape for name, weights in expected.items()}
    _check_floats(state, shapes, decoder.kind)
