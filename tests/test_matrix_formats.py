"""Vectors as CSV and .npz, and cue matrices with rows of unequal length. All inputs are synthetic."""

import csv
import io
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from support import write

import ldl_exp
from ldl_exp import InputError
from ldl_exp.data.readers.matrices import read_matrix_file
from ldl_exp.data.readers.word_vectors import scan_word_vectors
from ldl_exp.model.cues.listed import ListedCues

VECTORS = {"word": [0.5, -1.5, 2.5], "new, town": [1.5, 2.5, -3.5], "polé": [2.5, 1e-05, 1.5], "NA": [-3.5, 0.5, 1.5]}
FRAME = pd.DataFrame(VECTORS).T
NAMED = FRAME.set_axis(["V1", "V2", "V3"], axis=1)


def scan_vectors(path, words=VECTORS):
    return {word: vector.tolist() for word, vector in scan_word_vectors(Path(path), words).vectors.items()}


TEXT_LAYOUTS = {
    "write.csv": NAMED.to_csv(quoting=csv.QUOTE_NONNUMERIC),
    "write.csv2": NAMED.to_csv(sep=";", decimal=","),
    "to_csv": FRAME.to_csv(),
    "to_csv with named index": FRAME.to_csv(index_label="word"),
    "to_csv with row numbers": FRAME.reset_index(names="word").to_csv(),
    "to_csv with tabs": FRAME.to_csv(sep="\t", index_label="word"),
    "words in the last column": FRAME.assign(word=FRAME.index).to_csv(index=False),
    "no header": FRAME.to_csv(header=False),
    "Excel": "\ufeff" + NAMED.to_csv(index_label="Word", lineterminator="\r\n"),
    "unused damaged row": FRAME.to_csv() + "other,NA,1\n",
}


@pytest.mark.parametrize("layout", TEXT_LAYOUTS)
def test_delimited_vectors_are_looked_up_by_word(layout):
    assert scan_vectors(write("vectors.csv", TEXT_LAYOUTS[layout])) == VECTORS


@pytest.mark.parametrize(
    ("text", "message"),
    [(FRAME.to_csv(index=False), "semantics=matrix"), (FRAME.to_csv().replace("1e-05", "x"), "line 4")],
    ids=["no words", "damaged row"],
)
def test_unusable_delimited_vectors_are_refused(text, message):
    with pytest.raises(InputError, match=message):
        scan_vectors(write("vectors.csv", text))


@pytest.mark.parametrize(
    "arrays",
    [
        {"words": list(VECTORS), "vectors": FRAME},
        {"arr_0": FRAME, "arr_1": list(VECTORS), "dimensions": 3},
        {"vocab": [word.encode() for word in VECTORS], "embeddings": FRAME},
        VECTORS,
    ],
    ids=["named", "positional", "bytes", "one array per word"],
)
def test_npz_vectors_are_looked_up_by_word(arrays):
    np.savez_compressed("vectors.npz", **arrays)
    assert scan_vectors("vectors.npz") == VECTORS
    assert read_matrix_file(Path("vectors.npz")).values.tolist() == list(VECTORS.values())


class CreatesFileWhenUnpickled:
    def __reduce__(self):
        return Path.touch, (Path("unpickled"),)


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"words": np.array([CreatesFileWhenUnpickled()] * 4), "vectors": FRAME}, "dtype=str"),
        ({"words": ["a"], "vectors": FRAME}, r"words \(1,\), vectors \(4, 3\)"),
        ({"a": FRAME, "b": FRAME}, "one matrix"),
        ({"vectors": FRAME}, "semantics=matrix"),
        ({"vectors": np.zeros((2**20, 8))}, "unpacks to too much"),
    ],
)
@pytest.mark.slow
def test_unusable_npz_is_refused(arrays, message):
    np.savez_compressed("vectors.npz", **arrays)
    with pytest.raises(InputError, match=message):
        scan_vectors("vectors.npz")
    assert not Path("unpickled").exists()


def test_npz_header_that_claims_huge_array_is_refused():
    np.lib.format.write_array_header_1_0(
        header := io.BytesIO(), {"descr": "<f8", "fortran_order": False, "shape": (10**7,) * 2}
    )
    with zipfile.ZipFile("vectors.npz", "w") as archive:
        archive.writestr("vectors.npy", header.getvalue())
    with pytest.raises(InputError, match="not an array of numbers"):
        scan_vectors("vectors.npz")


def test_sparse_npz_is_named():
    scipy.sparse.save_npz("matrix.npz", scipy.sparse.eye_array(3, format="csr"))
    with pytest.raises(InputError, match="SciPy sparse"):
        read_matrix_file(Path("matrix.npz"))


@pytest.mark.parametrize("delimiter", [",", " ", "  "])
def test_large_text_matrix_is_parsed_exactly(delimiter):
    expected = np.random.default_rng(0).normal(size=(1200, 3))
    np.savetxt("matrix.txt", expected, delimiter=delimiter)
    np.testing.assert_array_equal(read_matrix_file(Path("matrix.txt")).values, expected)
    write("matrix.txt", Path("matrix.txt").read_text() + "1.5\n")
    with pytest.raises(InputError, match="line 1201"):
        read_matrix_file(Path("matrix.txt"))


PADDED = [[0.5, 0.25, 0], [0.75, 0, 0], [0.1, 0.2, 0.3]]


@pytest.mark.parametrize(
    "text",
    [
        "0.5 0.25\n0.75\n0.1 0.2 0.3\n",
        "0.5,0.25,\n0.75,,\n0.1,0.2,0.3\n",
        "[0.5, 0.25]\n[0.75]\n[0.1, 0.2, 0.3]\n",
        'features\n"[0.5, 0.25]"\n[0.75]\n"[0.1, 0.2, 0.3]"\n',
        '"","V1","V2","V3"\n"a",0.5,0.25,NA\n"b",0.75,NA,NA\n"c",0.1,0.2,0.3\n',
        "a 0.5 0.25\nb 0.75\nc 0.1 0.2 0.3\n",
    ],
)
def test_short_rows_are_padded_only_on_request(text):
    path = write("cues.txt", text)
    assert read_matrix_file(path, pad=True).values.tolist() == PADDED
    with pytest.raises(InputError, match=r"cues\.pad=true"):
        read_matrix_file(path, pad=False)


def test_trailing_nan_of_array_is_padding():
    np.save("cues.npy", np.where(PADDED, PADDED, np.nan))
    assert read_matrix_file(Path("cues.npy"), pad=True).values.tolist() == PADDED


def test_padding_is_bounded():
    with pytest.raises(InputError, match="expands to too large a table"):
        read_matrix_file(write("cues.txt", "1.5 " * 10_000 + "\n1.5" * 10_000), pad=True)


@pytest.mark.slow
def test_run_and_saved_model_pad_cues():
    write("words.csv", "Word\npola\nsenu\ntik\n")
    write("cues.txt", "0.5 0.25\n0.75\n0.1 0.2 0.3\n")
    settings = ("dataset=table", "dataset.path=words.csv", "dataset.features=Word", "split=none", "production=[]")
    ldl_exp.run(*settings, "cues=matrix", "cues.path=cues.txt", "cues.pad=true").model.save("model")
    model = ldl_exp.load_model("model")
    assert model.matrices()["C"].to_numpy().tolist() == PADDED
    np.testing.assert_array_equal(model.meanings(np.array([[0.5, 0.25]])), model.meanings("pola"))


@pytest.mark.parametrize(
    ("cell", "separator"),
    [("[0.1, 0.3]", ","), ("[0.1, 0.3]", "_"), ("[1, 3]", ","), ("0.1_0.3", "_"), ("Float32[0.1 -1.0f-5]", " ")],
)
def test_listed_cues_refuse_numeric_vectors(cell, separator):
    table = pd.DataFrame({"Word": ["pola", "senu"], "Cues": [cell, cell]})
    with pytest.raises(InputError, match=r"cues=matrix.*cues\.pad=true"):
        ldl_exp.LDL(ListedCues(separator=separator), decoders=[]).fit(table, np.eye(2))


@pytest.mark.slow
def test_listed_cues_accept_integer_ids():
    table = pd.DataFrame({"Word": ["pola", "senu"], "Cues": ["1_2", "2_3"]})
    assert list(ldl_exp.LDL("listed", decoders=[]).fit(table, np.eye(2)).matrices()["C"]) == ["1", "2", "3"]
