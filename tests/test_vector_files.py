"""Meanings as people have them on disk: JudiLing's matrices, and embeddings with their faults."""

import gzip
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import source_of, write

import ldl_exp
from ldl_exp import InputError
from ldl_exp.data.readers import word_vectors
from ldl_exp.data.readers.matrices import read_matrix

WORDS = ["bank", "bank", "ice cream", "café"]
S = np.array([[0.5, -1, 2], [1.5, 2, -3], [2.5, 1e-5, 1], [-3.5, 0, 1]])
TABLE = ("dataset=table", "dataset.path=t.csv")
MATRIX = (*TABLE, "semantics=matrix", "semantics.path=S.txt")
EMBEDDINGS = (*TABLE, "semantics=embeddings", "semantics.path=S.txt")


@pytest.fixture(autouse=True)
def lexicon():
    write("t.csv", "Word,Sense\n" + "".join(f"{word},s{i}\n" for i, word in enumerate(WORDS)))


def rows(separator=" ", quote='"', words=WORDS):
    return "".join(separator.join([quote + w + quote, *map(str, row)]) + "\n" for w, row in zip(words, S, strict=True))


SAVED = {
    "JudiLing": rows(),
    "JudiLing with commas": rows(","),
    "a quoted header": '"col_names" "x1" "x2" "x3"\n' + rows(),
    "a header and commas": "Word,V1,V2,V3\n" + rows(",", ""),
    "tabs": rows("\t", ""),
    "bare words": rows(" ", ""),
    "word2vec's header": "4 3\n" + rows(" ", ""),
    "decimal commas": rows(";").replace(".", ","),
    "decimal commas and spaces": rows().replace(".", ","),
    "R's write.table": '"V1" "V2" "V3"\n' + rows(),
    "R's row numbers": '"","V1","V2","V3"\n' + rows(",", words="1234"),
    "pandas with words": pd.DataFrame(S, WORDS).to_csv(),
    "pandas with a named index": pd.DataFrame(S, pd.Index(WORDS, name="word")).to_csv(),
    "pandas with row numbers": pd.DataFrame(S).to_csv(),
    "pandas without an index": pd.DataFrame(S).to_csv(index=False),
    "another column's words": rows(words=["s0", "s1", "s2", "s3"]),
}


@pytest.mark.slow
@pytest.mark.parametrize("way", SAVED)
def test_each_row_keeps_its_own_vector(way):
    write("S.txt", SAVED[way])
    np.testing.assert_array_equal(source_of(*MATRIX).vectors, S)
    np.testing.assert_array_equal(source_of(*MATRIX, "dataset.filter=[Sense=s1|s3]").vectors, S[[1, 3]])


@pytest.mark.slow
def test_words_that_look_like_numbers_or_hold_signs():
    words = ["10", "nan", "a, b;c", "7"]
    pd.DataFrame({"Word": words}).to_csv("t.csv", index=False)
    for separator in " ,":
        write("S.txt", rows(separator, words=words))
        np.testing.assert_array_equal(source_of(*MATRIX).vectors, S)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "message"),
    [
        (rows(words=[*WORDS[:2], *WORDS[:1:-1]]), "line 3 has 'café', but t.csv, line 4 has 'ice cream'"),
        (rows().replace("-1.0", "x"), "line 1"),
        (rows().replace(" -3.0", ""), "line 2"),
        (rows().replace("1e-05", "NaN"), "row 3 holds NaN"),
    ],
)
def test_a_matrix_that_does_not_fit_is_refused(text, message):
    write("S.txt", text)
    with pytest.raises(InputError, match=message):
        source_of(*MATRIX)


@pytest.mark.slow
def test_a_row_that_no_word_needs_may_hold_anything():
    write("S.txt", rows().replace("1e-05", "NaN"))
    np.testing.assert_array_equal(source_of(*MATRIX, "dataset.filter=[Sense!=s2]").vectors, S[[0, 1, 3]])


@pytest.mark.slow
@pytest.mark.parametrize("text", [rows(), rows(quote=""), rows(",")])
@pytest.mark.parametrize("chosen", ["[]", "[Sense=s1]"])
def test_embeddings_send_the_lexicons_own_rows_to_matrix(text, chosen):
    write("S.txt", text)
    with pytest.raises(InputError, match="semantics=matrix"):
        source_of(*EMBEDDINGS, f"dataset.filter={chosen}")


@pytest.mark.slow
def test_keys_with_several_vectors_are_counted():
    write("S.txt", rows() + '"other" 1 2 3\n')
    results = ldl_exp.run(*EMBEDDINGS, "split=none")
    assert results.notes[0] == "1 words have several vectors, and get the first: bank."
    np.testing.assert_array_equal(results.source.vectors, S[[0, 0, 2, 3]])


CLEAN = rows(quote="").split("\n", 1)[1]


@pytest.mark.slow
@pytest.mark.parametrize(
    "junk",
    [
        b"x 1 NaN 3",
        b"y 1",
        b"bank 2000 0.1 0.2 0.3",
        b"ice 1.0",
        b"\xd0\xb0\xd0 1 2 3",
        b"Bank 1 x 3",
        b" 1 2 3",
        b"z 1 2 3 4",
    ],
)
@pytest.mark.parametrize("header", [b"", b"4 3\n"])
def test_an_entry_that_no_word_needs_never_blocks(junk, header):
    for content in (junk + b"\n" + CLEAN.encode(), CLEAN.encode() + junk):
        Path("S.txt").write_bytes(header + content)
        np.testing.assert_array_equal(source_of(*EMBEDDINGS).vectors, S[[1, 1, 2, 3]])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.encode("cp1252"), "line 3.*'café'.*UTF-8.*1252"),
        (CLEAN.encode("utf-16"), "UTF-16.*UTF-8"),
        (pickle.dumps({"vectors": 1}), "gensim.*save_word2vec_format"),
        (b"\xba\x16\x4f\x2f\x0c\0\0\0", "fastText model.*print-word-vectors"),
    ],
    ids=["cp1252", "utf-16", "gensim", "fastText"],
)
def test_other_files_are_named_for_what_they_are(content, message):
    Path("S.txt").write_bytes(content)
    with pytest.raises(InputError, match=message):
        source_of(*EMBEDDINGS)


@pytest.mark.slow
def test_a_loss_by_letter_case_is_refused():
    write("t.csv", "Word\nBank\nCAFÉ\nice cream\nabsent\n")
    write("S.txt", CLEAN + "Ice Cream 9 9 1\n")
    with pytest.raises(InputError, match=r"2 of the 3 rows.*semantics\.ignore_case=true"):
        source_of(*EMBEDDINGS)
    np.testing.assert_array_equal(source_of(*EMBEDDINGS, "semantics.ignore_case=true").vectors, S[[1, 3, 2]])
    assert source_of(*EMBEDDINGS, "semantics.ignore_case=false").lexicon.rows.tolist() == [2]


@pytest.mark.slow
def test_zipped_vectors_and_their_bound(monkeypatch):
    monkeypatch.setattr(word_vectors, "_ALWAYS_ALLOWED", 2**20)
    settings = (*EMBEDDINGS, "semantics.path=v.vec.zip")
    with zipfile.ZipFile("v.vec.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("v.vec", CLEAN)
    np.testing.assert_array_equal(source_of(*settings).vectors, S[[1, 1, 2, 3]])
    with zipfile.ZipFile("v.vec.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("v.vec", CLEAN + "x" * 2**24)
    with pytest.raises(InputError, match="unpacks to too much"):
        source_of(*settings)


@pytest.mark.slow
def test_fasttexts_vectors_are_fetched_once_with_progress(server, capsys):
    published = Path("site/cc.nl.300.vec.gz")
    published.write_bytes(gzip.compress(f"3 3\n{CLEAN}".encode()))
    settings = (*TABLE, "semantics=embeddings", f"semantics.url={server}")
    np.testing.assert_array_equal(source_of(*settings, "semantics.language=nl").vectors, S[[1, 1, 2, 3]])
    assert "Downloading cc.nl.300.vec.gz: 100%" in capsys.readouterr().err
    published.unlink()
    assert ldl_exp.run(*settings, "semantics.language=nl", "split=none").metrics["dimensions"] == 3
    assert "Downloading" not in capsys.readouterr().err
    with pytest.raises(InputError, match=r"no http.*cc\.xx\.300.*semantics\.language"):
        source_of(*settings, "semantics.language=xx")
    assert [file.name for file in Path("cache").iterdir()] == ["cc.nl.300.vec.gz"]


def test_row_numbers_without_a_header_are_no_dimension():
    assert read_matrix(write("s.csv", "0,1.5,2\n1,3.5,-4\n2,0.5,1\n")).tolist() == [[1.5, 2], [3.5, -4], [0.5, 1]]
