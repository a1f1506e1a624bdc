"""Synthetic lexicons and vectors in the layouts of CELEX, ELP, E-DataAid, the Montreal Forced Aligner and uniq -c."""

from pathlib import Path

import pandas as pd
import pytest
from reading import read_lexicon
from support import write

from ldl_exp import InputError
from ldl_exp.data.datasets.table import Table
from ldl_exp.data.guessing import guess_columns, guess_kind
from ldl_exp.data.readers.spreadsheets import read_spreadsheet
from ldl_exp.data.readers.word_vectors import scan_word_vectors

WORDS = ["pola", "senuk", "tikaru", "mirabel"]


@pytest.mark.parametrize(
    ("row", "form"),
    [("{number}\\{word}\\7{number}\\{number}", "2"), ("{word}\t0.99\t1.0\t1.0\t{phones}", "5")],
    ids=["CELEX", "Montreal Forced Aligner"],
)
def test_first_row_with_repeated_number_is_no_header(row, form):
    rows = [row.format(number=number, word=word, phones=" ".join(word)) for number, word in enumerate(WORDS, 1)]
    settings = guess_columns(write("table.txt", "\n".join(rows)), Table(), None)
    assert (settings["header"], settings["form"]) == ("false", form)


@pytest.mark.parametrize("first_word", ["case", "person", "count", "tag", "verb"])
def test_word_list_may_start_with_name_of_other_column(first_word):
    with pytest.raises(InputError, match=r"dataset\.header=false"):
        guess_columns(write("list.txt", "\n".join([first_word, *WORDS])), Table(), None)


@pytest.mark.parametrize("delimiter", ["\t", ","])
def test_count_of_uniq_before_table_rows_is_first_column(delimiter):
    counts = [1_234_567, 90, 7, 1]
    text = "".join(f"{count:7} {word}{delimiter}N\n" for word, count in zip(WORDS, counts, strict=True))
    path = write("counts.txt", text)
    assert guess_columns(path, Table(), None) == {"header": "false", "form": "2", "features": ["2"], "frequency": "1"}
    lexicon = read_lexicon(Table(form="2", frequency="1"), path)
    assert (lexicon.column(None, "").tolist(), lexicon.frequency.tolist()) == (WORDS, counts)


def test_lowercase_phones_with_stress_digits_are_pronouncing_dictionary():
    path = write("lexicon.txt", "pola p ow1 l ah0\nsenuk s eh1 n uw0 k\nti t iy1\n")
    assert guess_kind(path, Table()) == "cmudict"


def test_number_sign_is_missing_number_and_stays_form():
    path = write("items.csv", "Word,Freq_KF,Freq_HAL\npola,#,12\n#,3,4\nsenuk,5,6\n")
    assert guess_columns(path, Table(), None)["frequency"] == "Freq_HAL"
    lexicon = read_lexicon(Table(frequency="Freq_KF", filter=("Freq_KF>=0",)), path)
    assert (lexicon.column(None, "").tolist(), lexicon.frequency.tolist()) == (["#", "senuk"], [3, 5])


@pytest.mark.parametrize(
    "preamble", ["ldt.emrg2\nSTRING\tINTEGER\nVARIABLE\tVARIABLE\n", "Author\tA. B.\n", "Norms\n\nYear\t2024\n\n"]
)
def test_header_below_metadata_has_all_named_columns(preamble):
    sheet = read_spreadsheet(write("export.txt", f"{preamble}Word\tRT\npola\t500\nword\t600\n"), ["Word", "RT"])
    assert sheet.cells.to_dict("list") == {"Word": ["pola", "word"], "RT": ["500", "600"]}


@pytest.mark.parametrize("quoting", [0, 2], ids=["pandas", "R"])
def test_vectors_after_row_numbers_of_filtered_frame(quoting):
    frame = pd.DataFrame({"word": WORDS[:3], "V1": [0.1, 0.3, 0.5], "V2": [-0.2, 0.4, 0.6]}, index=["7", "2", "40"])
    frame.to_csv("vectors.csv", quoting=quoting)
    vectors = scan_word_vectors(Path("vectors.csv"), WORDS).vectors
    expected = {"pola": [0.1, -0.2], "senuk": [0.3, 0.4], "tikaru": [0.5, 0.6]}
    assert {word: vector.tolist() for word, vector in vectors.items()} == expected
