"""Tables and matrices in R's .rds and .rda files. All inputs are synthetic."""

import gzip
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import r_files as r
import rdata
from reading import list_words, read_lexicon

from ldl_exp import InputError
from ldl_exp.data.datasets.table import Table
from ldl_exp.data.readers.matrices import read_matrix_file
from ldl_exp.data.readers.spreadsheets import read_spreadsheet
from ldl_exp.data.readers.word_vectors import scan_word_vectors

FRAME = pd.DataFrame(
    {
        "Word": pd.array(["polé", "NA", "007"], dtype="string[python]"),
        "Tense": pd.Categorical(["pst", None, "prs"], pd.Index(["prs", "pst"], dtype=object)),
        "Person": pd.array([1, None, 3], dtype="Int32"),
        "Count": [1200.0, 1.234, 0.0],
        "Regular": [True, False, True],
    },
    index=pd.RangeIndex(1, 4),
)
DATASET = Table(features=("Word", "Tense", "Person", "Regular"), frequency="Count")
WORDS = [("polé", {"polé", "pst", "1", "TRUE"}), ("NA", {"NA", "FALSE"}), ("007", {"007", "prs", "3", "TRUE"})]


def write_rds(content):
    (path := Path("data.rds")).write_bytes(gzip.compress(r.serialize_rds(content)))
    return path


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"compression": "xz"},
        {"compression": "bzip2"},
        {"compression": None},
        {"file_format": "ascii"},
        {"format_version": 2},
    ],
    ids=str,
)
def test_data_frame_gives_words_features_and_counts(options):
    rdata.write_rds("words.rds", FRAME, **options)
    rdata.write_rda("words.RData", {"words": FRAME}, **options)
    for name in ("words.rds", "words.RData"):
        assert list_words(lexicon := read_lexicon(DATASET, name)) == WORDS
        assert lexicon.frequency.tolist() == [1200, 1.234, 0]


def test_object_of_workspace_is_chosen_by_columns_or_name():
    rdata.write_rda("all.rda", {"notes": FRAME[["Count"]], "old": FRAME[:1], "seed": np.arange(3.0)})
    assert list_words(read_lexicon(DATASET, "all.rda")) == WORDS[:1]
    rdata.write_rda("all.rda", {"old": FRAME[:1], "new": FRAME})
    with pytest.raises(InputError, match=r"dataset\.worksheet.*old \(1 rows\), new \(3 rows\)"):
        read_lexicon(DATASET, "all.rda")
    assert len(read_lexicon(Table(worksheet="new"), "all.rda")) == 3
    with pytest.raises(InputError, match=r"no table 'other'.*old, new"):
        read_lexicon(Table(worksheet="other"), "all.rda")


def test_tibble_with_sequence_and_list_column():
    columns = {
        "Word": r.pack_characters(["pola", None]),
        "Rank": r.pack_sequence(2),
        "Nested": r.pack_list([r.NIL] * 2),
    }
    cells = read_spreadsheet(write_rds(r.pack_data_frame(**columns)), ["Word"]).cells
    assert cells.to_dict("list") == {"Word": ["pola", ""], "Rank": ["1", "2"]}


def test_named_vector_is_a_frequency_list():
    path = write_rds(r.pack_integer_vector([5, 2], names=r.pack_characters(["pola", "senu"])))
    assert read_spreadsheet(path, []).cells.to_dict("list") == {"rownames": ["pola", "senu"], "value": ["5", "2"]}


def test_unmarked_strings_follow_dataset_encoding():
    path = write_rds(r.pack_data_frame(Word=r.pack_characters(["polé".encode("cp1252")])))
    with pytest.raises(InputError, match=r"dataset\.encoding=cp1252"):
        read_lexicon(Table(), path)
    assert list_words(read_lexicon(Table(encoding="cp1252"), path)) == [("polé", set())]


LABELS = r.pack_characters(["pola", "senu"])
DIM = r.pack_integer_vector([2, 3])


@pytest.mark.parametrize(
    "content",
    [
        r.pack_doubles([1, 4, 2, 5, 3, 7], dim=DIM, dimnames=r.pack_list([LABELS, r.NIL])),
        r.pack_data_frame(
            a=r.pack_doubles([1, 4]), b=r.pack_integer_vector([2, 5]), c=r.pack_doubles([3, 7]), w=LABELS
        ),
    ],
    ids=["matrix", "data frame"],
)
def test_vectors_with_words(content):
    assert read_matrix_file(path := write_rds(content)).values.tolist() == [[1, 2, 3], [4, 5, 7]]
    assert scan_word_vectors(path, {"senu"}).vectors["senu"].tolist() == [4, 5, 7]


def test_matrix_without_row_names_is_no_embedding():
    path = write_rds(r.pack_doubles(range(6), dim=DIM))
    assert read_matrix_file(path).values.tolist() == [[0, 2, 4], [1, 3, 5]]
    with pytest.raises(InputError, match="semantics=matrix"):
        scan_word_vectors(path, {"pola"})


@pytest.mark.parametrize(
    ("make_content", "message"),
    [
        (lambda: r.pack_data_frame(Word=r.pack_sequence(2e9)), "too many values"),
        (lambda: r.pack_integers(21, 2**31 - 1), "too many values"),
        (lambda: r.pack_integer_vector([1] * 10_000, levels=r.pack_characters(["a" * 10**5])), "too large a table"),
        (lambda: r.pack_doubles([], dim=r.pack_integer_vector([0, 2**31 - 1])), "limits"),
        (lambda: bytes(2**26), "unpacks to too much"),
        (lambda: r.pack_integers(16, 2**31 - 1), "not readable R data"),
        (lambda: r.pack_integers(19, 1) * 10_000, "not readable R data"),
        (lambda: r.NIL, "no data frame or matrix"),
    ],
    ids=["sequence", "bytecode", "factor", "dimensions", "gzip", "truncated", "nested", "NULL"],
)
@pytest.mark.slow
def test_oversized_or_invalid_object_is_refused(make_content, message):
    with pytest.raises(InputError, match=message):
        read_spreadsheet(write_rds(make_content()), ["Word"])


def test_second_layer_of_compression_is_not_expanded():
    Path("data.rds").write_bytes(gzip.compress(write_rds(LABELS).read_bytes()))
    with pytest.raises(InputError, match="not R data"):
        read_spreadsheet(Path("data.rds"), ["Word"])
