import gzip
import unicodedata
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import SMALL, write

import ldl_exp
from ldl_exp import InputError
from ldl_exp.data.readers import vector_entries
from ldl_exp.data.readers.matrices import read_matrix
from ldl_exp.data.readers.word_vectors import scan_word_vectors

VECTORS = {"new": [1.0, 2.5, -3.0], "new york": [4.0, 5.0, 6.5], "été": [0.5, 0.0, 1.0], "10": [9.0, 8.0, 7.0]}
TEXT = "".join(f"{word} {' '.join(map(str, vector))}\n" for word, vector in VECTORS.items())
PLAIN = {word: vector for word, vector in VECTORS.items() if " " not in word}


def binary(end=b"\n"):
    return b"3 3\n" + b"".join(w.encode() + b" " + np.array(v, "<f4").tobytes() + end for w, v in PLAIN.items())


LAYOUTS = {
    "glove.txt": TEXT.encode(),
    "header.vec": f"4 3\n{TEXT}".replace("\n", " \n").encode(),
    "windows.txt": f"\ufeff4 3\n{TEXT}\n".replace("\n", "\r\n").encode(),
    "decomposed.txt": unicodedata.normalize("NFD", TEXT).encode(),
    "zipped.vec.gz": gzip.compress(f"4 3\n{TEXT}".encode()),
    "word2vec.bin": binary(),
    "gensim.bin.gz": gzip.compress(binary(b"")),
}


@pytest.mark.parametrize("chunk", [64, 2**22])
@pytest.mark.parametrize("name", LAYOUTS)
def test_every_layout_gives_the_wanted_vectors(name, chunk, monkeypatch):
    monkeypatch.setattr(vector_entries, "_CHUNK", chunk)
    Path(name).write_bytes(LAYOUTS[name])
    found = scan_word_vectors(Path(name), {*PLAIN, "absent"}).vectors
    assert {word: vector.tolist() for word, vector in found.items()} == PLAIN


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TEXT.replace(" 1.0\n", "\n").encode(), "line 3: 'été' must be followed by as many numbers"),
        (TEXT.replace(" 1.0\n", " 1.0 2.0\n").encode(), "line 3: 'été'"),
        (TEXT.replace("0.5", "nan").encode(), "line 3: 'été'.*NaN"),
        (f"9 3\n{TEXT}".encode(), "promises 9 words"),
        (binary()[:-6], "breaks off"),
        (b"\xba\x16\x4f\x2f\x0c", "fastText model"),
        (b"", "layout"),
    ],
)
def test_faulty_vector_files(content, message):
    Path("vectors").write_bytes(content)
    with pytest.raises(InputError, match=message):
        scan_word_vectors(Path("vectors"), set(VECTORS)).check_missing(["été"])


@pytest.mark.slow
def test_embeddings_join_on_a_key_and_list_what_is_missing(cli):
    write("vectors.txt", TEXT)
    write("words.csv", "Word,Key\nnju,new\nnjujork,new york\nold,old\nete,été\n")
    ended = cli(
        "dataset=table", "dataset.path=words.csv", "semantics=embeddings", "semantics.path=vectors.txt",
        "semantics.key=Key", "split=none", "hydra.run.dir=out", "save_model=true",
    )  # fmt: skip
    assert "1 of 4 rows have no vector" in ended.out
    assert pd.read_csv("out/without_vectors.csv").to_numpy().tolist() == [[2, "old", "old"]]
    assert ldl_exp.load_model("out").matrices()["S"].loc["njujork"].tolist() == VECTORS["new york"]


@pytest.mark.parametrize(
    "content", ["1.5 2\n3 -4\n", "1.5, 2\r\n\r\n3, -4", "1,5;2;\n;;\n3;-4;\n", "\ufeff1,5\t2\n3\t-4\n"]
)
def test_a_matrix_as_text(content):
    assert read_matrix(write("s.txt", content)).tolist() == [[1.5, 2], [3, -4]]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("matrix", "words"),
    [
        (np.eye(5), "has 5 rows, but the lexicon has 576"),
        (np.where(np.arange(576)[:, None] == 6, np.nan, [1, 2]), "row 7 holds NaN"),
        (np.ones((576, 3)), "row 1 is one value"),
        (np.arange(576), "at least 2 columns"),
        (np.array([{}]), "not an array of numbers"),
    ],
)
def test_a_faulty_matrix_leaves_no_output(cli, matrix, words):
    np.save("s.npy", matrix)
    cli(*SMALL, "semantics=matrix", "semantics.path=s.npy", "hydra.run.dir=out", ok=False).refused(words)
    assert not Path("out").exists()


@pytest.mark.slow
def test_a_matrix_is_filtered_with_its_lexicon():
    meanings = np.random.default_rng(0).normal(size=(576, 5))
    results = ldl_exp.run(*SMALL, meanings=meanings)
    assert (results.model.matrices()["S"].to_numpy() == meanings[results.words["row"]]).all()


def test_simulated_vectors_have_the_stated_spread_and_belong_to_their_column():
    table = pd.DataFrame({"Word": ["a", "b", "b"], "Subject": ["sg", "", ""], "Object": ["", "sg", "sg"]})
    results = ldl_exp.run(table, "split=none", "semantics.dimensions=4000", features=["Subject", "Object"])
    subject, first, second = results.model.matrices()["S"].to_numpy()
    assert subject.std() == pytest.approx(17**0.5, rel=0.05)
    assert (first - second).std() == pytest.approx(2**0.5, rel=0.05)
    assert abs(np.corrcoef(subject, first)[0, 1]) < 0.1
