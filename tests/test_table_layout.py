"""The rules for a table's header, delimiter and worksheet, and missing values. All inputs are synthetic."""

import gzip
import io
import pickle
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from reading import list_words, read_lexicon
from support import config, write

from ldl_exp import InputError
from ldl_exp.data.datasets.table import Table
from ldl_exp.data.missing_values import is_missing
from ldl_exp.data.readers.matrices import read_matrix
from ldl_exp.data.readers.pyndl import read_events
from ldl_exp.data.readers.spreadsheets import read_spreadsheet
from ldl_exp.data.readers.word_vectors import scan_word_vectors

TRIALS = "Stimulus,Type,RT\npola,word,500\nmirt,nonword,\nsenu,word,610\nword,word,\n\nform,word,700\n"


def read_rows(text, columns, **options):
    cells = read_spreadsheet(write("table.csv", text), columns, **options).cells
    return [list(cells), *cells.to_numpy().tolist()]


@pytest.mark.parametrize("columns", [[], ["Word"], ["Stimulus"], ["Word", "Lemma"]])
def test_data_row_is_never_promoted_over_full_first_row(columns):
    assert read_rows(TRIALS, columns) == [line.split(",") for line in TRIALS.split()]


EXPORTS = {
    "PsychoPy": "\ufeffitem,welcome.keys,key.keys,key.rt,notes,participant,\r\n,space,,,,p1,\r\n"
    "word,,\"['f', 'j']\",0.5,,p1,\r\nmirt,,j,0.7,,p1,\r\n",
    "jsPsych": '"rt","item","response"\n"null","<p style=""a:b;c:d"">Welcome;\n'
    + "press, or|wait\n" * 150
    + '</p>",""\n'
    '"500","word","{""Q0"":""a;b""}"\n"700","mirt","' + "x" * 200_000 + '"\n',
    "OpenSesame": '"acc","avg_rt","item","response_time"\n"undefined","undefined","",""\n'
    '"100","500","word","500"\n"50","600","mirt","700"\n',
    "unnamed columns": ",item,,rt,,,,\n0,,a,,,,,\n1,word,b,500,,,,\n2,mirt,c,700,,,,\n",
}


@pytest.mark.parametrize("columns", [[], ["Word"], ["item"]])
@pytest.mark.parametrize("program", EXPORTS)
def test_trial_export_has_header_on_line_1(program, columns):
    assert read_spreadsheet(write("trials.csv", EXPORTS[program]), columns).cells["item"].tolist()[1:] == [
        "word",
        "mirt",
    ]


@pytest.mark.parametrize("columns", [[], ["Word", "Count"]])
@pytest.mark.parametrize(
    "preamble",
    [
        "Norms\n",
        "Norms, 2024\n\n",
        "Norms;;\n;;\n",
        "sep=;\n",
        "# a; b; c\n",
        "Author;A. B.;\nYear;2024;\n;;\n",
        "Item;;\n",
    ],
)
def test_titles_are_skipped(preamble, columns):
    rows = read_rows(f"{preamble}Word;Tense;Count\npola;prs;1,5\npolat;pst;2,5\n", columns)
    assert rows == [["Word", "Tense", "Count"], ["pola", "prs", "1,5"], ["polat", "pst", "2,5"]]


def test_row_of_group_names_is_skipped_if_header_has_two_named_columns():
    text = "Item,,Norms,\nWord,Lemma,Count,RT\npola,pol,1,500\n"
    assert (
        read_rows(text, ["Word", "Lemma"])[0]
        == read_rows(text, ["Word"], header_line=2)[0]
        == ["Word", "Lemma", "Count", "RT"]
    )


@pytest.mark.slow
def test_metadata_as_wide_as_the_table_needs_two_named_columns_or_header_line():
    path = write("table.csv", "Author,A. B.\nYear,2024\n\nWord,Count\npola,1\n")
    assert list_words(read_lexicon(Table(frequency="Count"), path)) == [("pola", set())]
    with pytest.raises(InputError, match=r"Author, A\. B\..*another line, set dataset\.header"):
        read_lexicon(Table(), path)
    assert list_words(read_lexicon(config("dataset=table", "dataset.header=4").dataset, path)) == [("pola", set())]


@pytest.mark.parametrize(
    ("text", "columns", "last_row"),
    [
        ("Form,Tags\npola,V;PRS\npolat,V;PST\n", [], ["polat", "V;PST"]),
        ("pola\tV;PRS,3\npolat\tV;PST,3\n", None, ["polat", "V;PST,3"]),
        ("Word;Count, per million\npola;1,5\n", ["Word"], ["pola", "1,5"]),
        ("Word\nice cream\nhot dog\n", ["Word"], ["hot dog"]),
        ("Word Tense\npola prs\n", ["Word"], ["pola", "prs"]),
        ("Word\n1 pola\n2 senu\n", ["Word"], ["2", "senu"]),
        ("9 pola N 3\n7 senu V 2\n", None, ["7", "senu", "V", "2"]),
    ],
)
def test_delimiter_is_detected(text, columns, last_row):
    assert read_rows(text, columns)[-1] == last_row


def test_two_plausible_delimiters_are_both_named():
    text = "pola;1,5\nsenu;2,5\n"
    with pytest.raises(InputError, match=r"dataset\.delimiter=comma or dataset\.delimiter=semicolon"):
        read_rows(text, None)
    assert read_rows(text, None, delimiter="semicolon")[1:] == [["pola", "1,5"], ["senu", "2,5"]]


COUNTS = {
    "pola": 90_000,
    '"': 4500,
    "senu": 3000,
    "don't": 2000,
    ",": 1500,
    "new town": 1200,
    "null": 1100,
    "tik": 1000,
}


@pytest.mark.parametrize(
    ("line", "form", "frequency"),
    [("{0} {1}\n", "1", "2"), ("{1:7} {0}\n", "2", "1"), ("{0:12}{1:8}\r\n", "1", "2"), ("{0} {1:,}\n", "1", "2")],
)
def test_frequency_list_gives_words_and_counts(line, form, frequency):
    path = write("counts.txt", "".join(line.format(*entry) for entry in COUNTS.items()))
    lexicon = read_lexicon(Table(form=form, frequency=frequency, decimal="."), path)
    assert dict(zip(lexicon.column(None, ""), lexicon.frequency, strict=True)) == COUNTS


def test_frequency_list_may_start_with_count_1_and_count_blank_lines():
    lexicon = read_lexicon(Table(form="1", features=("1",)), write("counts.txt", "pola 1\nsenu 2\n"))
    assert lexicon.column(None, "").tolist() == ["pola", "senu"]
    lexicon = read_lexicon(Table(form="2", frequency="1"), write("counts.txt", "   9 \n   3 pola\n   2 senu\n"))
    assert lexicon.frequency.tolist() == [3, 2]


def test_workbook_sheet_is_chosen_by_named_columns_and_never_by_position():
    book = openpyxl.Workbook()
    for row in (["Word", "the spelling"], ["Count", "its frequency"]):
        book.active.append(row)
    norms = book.create_sheet("Norms")
    for row in (["Entry", "Count"], ["pola", 3], ["senu", 2]):
        norms.append(row)
    book.save("norms.xlsx")
    assert read_spreadsheet(Path("norms.xlsx"), ["Entry"]).cells["Entry"].tolist() == ["pola", "senu"]
    for columns in ([], ["Word", "Form"], None):
        with pytest.raises(InputError, match=r"dataset\.worksheet.*Sheet \(\d rows\), Norms"):
            read_spreadsheet(Path("norms.xlsx"), columns)


@pytest.mark.parametrize("marker", ["NA", "N/A", "n/a", "#N/A", "NaN", "<NA>", "NULL", "nan", "null", "None", "."])
def test_marker_among_integers_is_no_feature(marker):
    path = write("verbs.csv", f"Word,Lexeme,Person\npolam,pola,1\npolas,pola,2\npolare,pola,{marker}\n")
    assert list_words(read_lexicon(Table(features=("Lexeme", "Person")), path))[2] == ("polare", {"pola"})


def test_forms_lexemes_and_word_like_features_are_no_markers():
    path = write("nouns.csv", "Word,Lexeme,Owner\nNULL,NULL,None\nNaN,NaN,my\nnans,nan,N/A\nN/A,NA,null\n")
    assert list_words(read_lexicon(Table(features=("Lexeme", "Owner")), path)) == [
        ("NULL", {"NULL", "None"}),
        ("NaN", {"NaN", "my"}),
        ("nans", {"nan"}),
        ("N/A", {"null"}),
    ]


def test_numeric_markers_include_those_of_javascript_and_python():
    assert is_missing(pd.Series(["null", "undefined", "None", "", "0", "-1"])).tolist() == [True] * 4 + [False] * 2


POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:00ff\nsize 1234\n"
READERS = {
    "table": lambda path: read_spreadsheet(path, ["Word"]),
    "events": read_events,
    "matrix": read_matrix,
    "vectors": lambda path: scan_word_vectors(path, {"pola"}),
}


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize("name", ["f.csv", "f.tsv.gz", "f.zip", "f.rds", "f.npy", "f.npz"])
def test_lfs_pointer_is_named(reader, name):
    with pytest.raises(InputError, match="Git LFS"):
        READERS[reader](write(name, POINTER))


def test_lfs_pointer_in_place_of_workbook_is_named():
    with pytest.raises(InputError, match="Git LFS"):
        read_spreadsheet(write("f.xlsx", POINTER), ["Word"])


def serialize(save):
    save(buffer := io.BytesIO())
    return buffer.getvalue()


def make_tar(buffer):
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("words.csv"))


def make_sqlite():
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute("create table words (word)")
        return connection.serialize()


FRAME = pd.DataFrame({"Word": ["pola"]})
FOREIGN_FILES = {
    "Parquet": FRAME.to_parquet,
    "Feather": lambda: serialize(FRAME.to_feather),
    "Stata": lambda: serialize(FRAME.to_stata),
    "Office document": lambda: serialize(FRAME.to_excel),
    "SQLite": make_sqlite,
    "tar archive": lambda: serialize(make_tar),
    "SPSS": lambda: b"$FL2@(#) IBM SPSS\xff\0",
    "PDF": lambda: b"%PDF-1.7\n%\xe2\xe3",
    "HTML": lambda: b"\n\n<!DOCTYPE html>\n<html>",
    "R data": lambda: gzip.compress(b"RDX3\nX\n\0\0\0\x03\xff"),
    "binary file": lambda: bytes(4) + bytes(range(255, 0, -1)),
}


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize("description", FOREIGN_FILES)
def test_foreign_format_is_named(description, reader):
    Path("data").write_bytes(FOREIGN_FILES[description]())
    with pytest.raises(InputError, match=description) as caught:
        READERS[reader](Path("data"))
    assert "utf-8" not in str(caught.value).lower()


@pytest.mark.parametrize(
    ("content", "description"),
    [(pickle.dumps(FRAME), "pickle"), (b'[{"Word": "pola"}]', "JSON")],
    ids=["pickle", "JSON"],
)
def test_serialized_objects_are_named(content, description):
    Path("data.txt").write_bytes(content)
    with pytest.raises(InputError, match=description):
        read_spreadsheet(Path("data.txt"), ["Word"])
