"""A fitted model as the contents of a folder, and back."""

from dataclasses import replace

import pandas as pd

from ldl_exp.model import state_validation as validation
from ldl_exp.model.cues import CueEncoder, CueSpace, Encoded
from ldl_exp.model.cues.components import restore_space
from ldl_exp.model.cues.forms import Forms
from ldl_exp.model.cues.inventory import Words
from ldl_exp.model.decoders import Decoder
from ldl_exp.model.fitted import Fitted, FittedDecoder, Parts
from ldl_exp.model.history import NO_WORDS, History
from ldl_exp.model.mappings import Mappings
from ldl_exp.model.maps import LinearMap, Map, Solver
from ldl_exp.model.maps.examples import Direction
from ldl_exp.model.maps.positions import PositionMaps
from ldl_exp.model.meanings.feature_space import FeatureSpace
from ldl_exp.model.meanings.features import Features
from ldl_exp.model.scorers import Scorer
from ldl_exp.model.vocabulary import Vocabulary
from ldl_exp.numerics.arrays import Arrays, Ragged
from ldl_exp.numerics.similar_rows import SIMILARITY, Similarity
from ldl_exp.persistence.contents import Contents
from ldl_exp.registry import choose
from ldl_exp.settings import check_value

_DIRECTIONS: dict[str, Direction] = {"F": "comprehension", "G": "production"}


def _word_arrays(mappings: Mappings) -> Arrays:
    arrays = {"training": mappings.vocabulary.training}
    if (words := mappings.encoded.words) is not None:
        arrays |= {"tokens": words.tokens.values, "token_offsets": words.tokens.offsets}
        arrays |= {"paths": words.paths.values, "path_offsets": words.paths.offsets}
    return arrays


def contents_of(fitted: Fitted) -> Contents:
    mappings, parts, feature_space = fitted.mappings, fitted.parts, fitted.feature_space
    assert feature_space is not None and mappings.production is not None, "a model under a Plan is not whole"
    vocabulary, maps = mappings.vocabulary, {"F": mappings.comprehension, "G": mappings.production}
    arrays = {name: own.state() for name, own in maps.items()}
    linear = [name for name, own in maps.items() if type(own) is LinearMap]
    for name in maps.keys() - linear:
        parts.solver.restore(arrays[name], _DIRECTIONS[name])  # a solver that cannot should fail now, not on loading
    arrays |= {"S": {"matrix": mappings.meanings}, "features": {"matrix": feature_space.vectors}}
    arrays |= {"cues": mappings.space.state(), "words": _word_arrays(mappings)}
    arrays |= {f"decoder{i}": decoder.learnt for i, decoder in enumerate(fitted.decoders)}
    if mappings.positions is not None:
        arrays["positions"] = mappings.positions.state()
    if mappings.comprehension.matrix is None and mappings.cue_vectors is not None:
        arrays["linear_stand_in"] = {"matrix": mappings.cue_vectors}
    about = {
        "cues": parts.cues.plain(),
        "solver": parts.solver.plain(),
        "scorer": parts.scorer.plain(),
        "decoders": [decoder.plain() for decoder in parts.decoders],
        "seed": parts.seed,
        "similarity": parts.similarity,
        "linear_maps": linear,
        "form_column": vocabulary.form_column,
        "feature_columns": vocabulary.features.columns,
        "feature_separator": vocabulary.features.separator,
        "flat_features": vocabulary.features.flat,
        "feature_names": feature_space.names,
        "meaning_source": vocabulary.meaning_source,
        "forms_without_vectors": list(vocabulary.forms_without_vectors),
        "inherited_complete": fitted.inherited.complete,
    }
    lexicon = {"row": vocabulary.rows, "form": vocabulary.forms.spelled}
    lexicon |= {} if vocabulary.bases is None else {"base": vocabulary.bases}
    lexicon |= {f"feature_{i}": values for i, (_, values) in enumerate(vocabulary.features.cells.items())}
    tables = {"lexicon": pd.DataFrame(lexicon), "inherited": fitted.inherited.words}
    return Contents(
        about, arrays, tables | ({} if vocabulary.forms.given is None else {"cues": vocabulary.forms.given})
    )


def _vocabulary(contents: Contents, encoder: CueEncoder) -> Vocabulary:
    about, lexicon = contents.about, contents.tables["lexicon"]
    cells = pd.DataFrame(
        {name: lexicon[f"feature_{i}"] for i, name in enumerate(about["feature_columns"])}, lexicon.index
    )
    return Vocabulary(
        replace(encoder.stored_forms(lexicon["form"].rename(None)), given=contents.tables.get("cues")),
        Features.of(cells, about["feature_separator"], about["flat_features"]),
        contents.arrays["words"]["training"],
        lexicon["row"].to_numpy(),
        about["form_column"],
        about["meaning_source"],
        lexicon.get("base"),
        tuple(map(str, about.get("forms_without_vectors", ()))),  # absent before format 3
    )


def _map(contents: Contents, name: str, solver: Solver) -> Map:
    state = contents.arrays[name]
    return (
        LinearMap(state["matrix"])
        if name in contents.about["linear_maps"]
        else solver.restore(state, _DIRECTIONS[name])
    )


def _restore_encoded(state: Arrays, space: CueSpace, forms: Forms) -> Encoded:
    if space.inventory is None:
        return space.encode(forms)
    words = Words(Ragged(state["tokens"], state["token_offsets"]), Ragged(state["paths"], state["path_offsets"]))
    validation.check_words(words, space.inventory, forms, state["training"])
    return Encoded(words.paths.binary(len(space)), words)


def _mappings(contents: Contents, parts: Parts) -> Mappings:
    arrays, vocabulary = contents.arrays, _vocabulary(contents, parts.cues)
    space, meanings = restore_space(parts.cues, arrays["cues"]), arrays["S"]["matrix"]
    validation.check_space(space, vocabulary.forms)
    encoded = _restore_encoded(arrays["words"], space, vocabulary.forms)
    training, shape = encoded.take(vocabulary.training), (len(space), meanings.shape[1])
    forward, backward = (_map(contents, name, parts.solver) for name in _DIRECTIONS)
    validation.check_map(forward, arrays["F"], "F", shape)
    validation.check_map(backward, arrays["G"], "G", shape[::-1])
    positions, vectors = None, forward.matrix
    if "positions" in arrays or any(decoder.needs_positions for decoder in parts.decoders):
        assert training.words is not None and space.inventory is not None
        validation.check_positions(arrays["positions"], training.words, space.inventory, meanings.shape[1])
        positions = PositionMaps.restore(arrays["positions"]).with_shortcut(training.cues)
    if vectors is None and any(decoder.needs_paths for decoder in parts.decoders):
        vectors = arrays["linear_stand_in"]["matrix"]
        validation.check_map(LinearMap(vectors), arrays["linear_stand_in"], "linear_stand_in", shape)
    return Mappings(
        vocabulary,
        parts.cues,
        space,
        encoded,
        training,
        meanings,
        forward,
        backward,
        positions,
        vectors,
        parts.similarity,
    )


def fitted_from(contents: Contents) -> Fitted:
    """Restore a model. Each array is validated before it is used as an index or passed to a kernel."""
    validation.check_contents(contents)
    about = contents.about
    parts = Parts(
        choose(CueEncoder, about["cues"], "cues"),
        choose(Solver, about["solver"], "solver"),
        tuple(choose(Decoder, decoder, "production") for decoder in about["decoders"]),
        choose(Scorer, about["scorer"], "scorer"),
        about["seed"],
        check_value(Similarity, about.get("similarity", SIMILARITY), "similarity"),
    )
    mappings, decoders = _mappings(contents, parts), []
    for i, decoder in enumerate(parts.decoders):
        learnt = contents.arrays[f"decoder{i}"]
        validation.check_decoder(decoder, learnt, mappings)
        decoders.append(FittedDecoder(decoder, learnt, decoder.prepare(learnt, mappings)))
    names = tuple((column, value) for column, value in about["feature_names"])
    inherited = History(contents.tables.get("inherited", NO_WORDS), about["inherited_complete"])
    return Fitted(
        mappings, parts, tuple(decoders), FeatureSpace(names, contents.arrays["features"]["matrix"]), inherited
    )
