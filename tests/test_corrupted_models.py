"""A corrupted model raises InputError, and never crashes the process."""

import json
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import model_corruption
import numpy as np
import pandas as pd
import pytest

import ldl_exp
from ldl_exp import LDL, Deep, InputError, Letters

STORED = Path(__file__).parent / "stored"
FORMS = ["black", "brick", "click", "clock", "a", "block"]
MEANINGS = np.random.default_rng(0).normal(size=(len(FORMS), 8))
MODEL_FACTORIES = {
    "letters": lambda: LDL().fit(FORMS, MEANINGS, heldout=np.arange(6) == 3),
    "several_sizes": lambda: LDL(Letters((2, 3)), decoders=[]).fit(FORMS, MEANINGS),
    "matrix": lambda: LDL("matrix", decoders=[]).fit(pd.DataFrame(MEANINGS[:, :5] ** 2, FORMS), MEANINGS),
    "deep": lambda: LDL(solver=Deep(hidden=4, epochs=2)).fit(FORMS, MEANINGS),
}


@cache
def fit_model(name):
    return MODEL_FACTORIES[name]()


def save_without_checksums(name):
    """Write format 2, whose other files are those of the current format."""
    fit_model(name).save("model")
    Path("model/checksums.json").unlink(missing_ok=True)
    set_format(2)


def set_format(version):
    file = Path("model/model.json")
    file.write_text(json.dumps(json.loads(file.read_text()) | {"format": version}))


def is_rejected(directory):
    try:
        ldl_exp.load_model(directory)
    except InputError as error:
        return "\n" not in str(error)
    return False


def check_fuzzer_survives():
    result = subprocess.run([sys.executable, model_corruption.__file__, "model"], capture_output=True, text=True)
    trials = result.stdout.splitlines()
    assert result.returncode == 0, (trials[-1:], result.stderr[-2000:])
    assert {trial.split()[0] for trial in trials} == {file.name for file in Path("model").iterdir()}


@pytest.mark.slow
@pytest.mark.parametrize("name", ["letters", "matrix", "deep"])
def test_every_corruption_of_a_new_model_is_rejected(name):
    fit_model(name).save("model")
    assert [trial for trial in model_corruption.corrupt_each_file("model") if not is_rejected("model")] == []
    assert (ldl_exp.load_model("model").matrices()["S"].to_numpy() == MEANINGS).all()


@pytest.mark.slow
def test_every_corruption_of_a_stored_model_with_checksums_is_rejected():
    shutil.copytree(STORED / "format3_model/model", "model")
    assert [trial for trial in model_corruption.corrupt_each_file("model") if not is_rejected("model")] == []
    assert not is_rejected("model")


@pytest.mark.slow
@pytest.mark.parametrize("file_name", ["model.json", "checksums.json"])
def test_a_flip_in_any_byte_of_the_json_files_is_rejected(file_name):
    fit_model("matrix").save("model")
    file, rng = Path("model", file_name), np.random.default_rng(0)
    content = file.read_bytes()
    for index in range(len(content)):
        file.write_bytes(model_corruption.flip_bit(content, index, rng))
        assert is_rejected("model"), index


@pytest.mark.parametrize("version", [1, 2])
def test_a_corrupted_format_number_does_not_disable_checksums(version):
    fit_model("letters").save("model")
    set_format(version)
    with pytest.raises(InputError, match=r"damaged \(model\.json does not match its entry in checksums\.json"):
        ldl_exp.load_model("model")


def test_an_unrelated_file_in_a_model_is_ignored():
    fit_model("letters").save("model")
    Path("model/.DS_Store").write_bytes(b"\0")
    assert (ldl_exp.load_model("model").meanings(FORMS) == fit_model("letters").meanings(FORMS)).all()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["format1", "format2", "format2_analogy", "format2_deep"])
def test_a_corrupted_stored_model_never_crashes(name):
    shutil.copytree(STORED / name / "model", "model")
    check_fuzzer_survives()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["several_sizes", "matrix", "deep"])
def test_a_corrupted_model_without_checksums_never_crashes(name):
    save_without_checksums(name)
    check_fuzzer_survives()


@pytest.mark.parametrize(
    ("name", "stem"),
    [
        ("format1", "M_offsets"),
        ("format1", "paths"),
        ("format2", "positions_offsets"),
        ("format2", "positions_columns"),
        ("format2", "cues_tokens"),
        ("format2", "cues_ngrams"),
        ("format2", "words_tokens"),
        ("format2", "words_training"),
        ("format2_analogy", "decoder0_member_offsets"),
        ("format2_analogy", "decoder0_symbols"),
        ("format2_deep", "cues_names"),
    ],
)
def test_a_half_zeroed_index_array_of_an_old_model_is_rejected(name, stem):
    shutil.copytree(STORED / name / "model", "model")
    array = np.load(f"model/{stem}.npy")
    array[len(array) // 2 :] = np.zeros((), array.dtype)
    np.save(f"model/{stem}.npy", array)
    with pytest.raises(InputError, match="damaged"):
        ldl_exp.load_model("model")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["format1", "format2", "format2_analogy", "format2_deep"])
def test_a_wrong_shape_dtype_or_extreme_value_in_any_array_of_an_old_model_is_rejected(name):
    shutil.copytree(STORED / name / "model", "model")
    accepted = []
    for file in sorted(Path("model").glob("*.npy")):
        array = np.load(file)
        if not array.size or not array.ndim:
            continue
        variants = {"extra axis": array[..., None]}
        if not file.stem.endswith("training"):  # fewer training words can be a valid split
            variants["shorter"] = array[:-1]
        if array.dtype.kind in "if":
            extreme = array.copy()
            extreme.flat[-1] = np.nan if array.dtype.kind == "f" else 10**6
            variants |= {"extreme": extreme, "dtype": np.ones(array.shape, np.uint8)}
        for description, variant in variants.items():
            np.save(file, variant)
            if not is_rejected("model"):
                accepted.append(f"{file.name} {description}")
        np.save(file, array)
    assert accepted == []
