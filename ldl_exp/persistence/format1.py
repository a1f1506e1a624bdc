"""Reading the models of release 0.1.0."""

from pathlib import Path
from typing import Any

import numpy as np

from ldl_exp.persistence.contents import Contents, array_file, read_array, read_table

_POSITIONS = ("first", "columns", "values", "indices", "offsets")


def read_format_1(folder: Path, about: dict[str, Any]) -> Contents:
    old = {name: read_array(folder / array_file(name)) for name in about["arrays"]}
    arrays = {name: {"matrix": old[name]} for name in ("F", "G", "S", "features")}
    arrays["cues"] = {"tokens": np.array(about["tokens"]), "ngrams": old["cues"]}
    arrays["words"] = {name: old[name] for name in ("training", "tokens", "token_offsets", "paths", "path_offsets")}
    if "M_first" in old:
        arrays["positions"] = {name: old[f"M_{name}"] for name in _POSITIONS} | {"from_meanings": np.array(True)}
    # Only beam learnt anything. A model from a sweep may hold the networks of other jobs too.
    networks = {
        key: {name: old[f"trained_{i}_{name}"] for name in names}
        for i, (key, names) in enumerate(about["trained"].items())
    }
    for i, decoder in enumerate(about["decoders"]):
        key = f"beam hidden={decoder.get('hidden')} epochs={decoder.get('epochs')}"
        arrays[f"decoder{i}"] = networks[key] if decoder["kind"] == "beam" else {}
    cues = about["cues"]
    added = {
        "cues": cues | {"bind_marks": False} if cues["kind"] in ("letters", "syllables") else cues,
        "flat_features": True,
        "scorer": {"kind": "synthesis"},
        "linear_maps": ["F", "G"],
        "form_column": None,
        "meaning_source": None,
        "inherited_complete": not about["solver"].get("warm_start"),  # it did not record the words of its start
    }
    return Contents(about | added, arrays, {"lexicon": read_table(folder / "lexicon.parquet")})
