import functools
import hashlib
import unicodedata
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from support import config, write

import ldl_exp
from ldl_exp import InputError
from ldl_exp.data.datasets.synthetic import paradigm

ROWS = [
    ["Word", "Lexème", "Tags", "Count"],
    ["été", "être", "V;PST", "1.5"],
    ["NA", "NA", "N", "20"],
    ["null", "null", "", "3"],
    ["007", "bond", "N;SG", "0"],
    ["Ete", "être", "V", "1200"],
]
TABLE = ("dataset=table", "dataset.features=[Lexème,Tags]", "dataset.frequency=Count")


def text(rows=ROWS, separator=",", end="\n", quote=""):
    return "".join(separator.join(f"{quote}{cell}{quote}" for cell in row) + end for row in rows)


@functools.cache
def dataset(*overrides):
    return config(*overrides).dataset


def read(path, *overrides):
    source = dataset(*TABLE, *overrides)
    lexicon = source.lexicon([source.read(Path(path))])
    features = [sorted(lexicon.features.names[j][1] for j in lexicon.features.matrix[[i]].indices) for i in range(5)]
    return lexicon.column(None, "").tolist(), features, lexicon.frequency.tolist()


CLEAN = (
    ["été", "NA", "null", "007", "Ete"],
    [["PST", "V", "être"], ["N", "NA"], ["null"], ["N", "SG", "bond"], ["V", "être"]],
    [1.5, 20, 3, 0, 1200],
)
NUMBERED = [[str(i), *row] for i, row in enumerate(ROWS)]
VARIANTS = {
    "plain": text(),
    "tabs": text(separator="\t"),
    "bars": text(separator="|"),
    "semicolons and decimal commas": text(separator=";", quote='"').replace("1.5", "1,5").replace("1200", "1.200"),
    "byte-order mark": "\ufeff" + text(),
    "CR LF": text(end="\r\n"),
    "CR CR LF": text(end="\r\r\n"),
    "CR": text(end="\r"),
    "title": "Word list, 2024\n\n" + text(),
    "empty rows": text(end="\n,,,\n\n"),
    "spaces": text(separator=" , ", end=" \n"),
    "spaces around quotes": text(separator=" , ", quote='"'),
    "trailing separator": text(end=",\n"),
    "R's write.csv": text([["", *ROWS[0]], *NUMBERED[1:]], quote='"').replace('"null",""', '"null",NA'),
    "R's write.table": text([ROWS[0], *NUMBERED[1:]], separator=" ", quote='"'),
    "header in capitals": text([[name.upper() for name in ROWS[0]], *ROWS[1:]]),
    "header twice": text([*ROWS[:3], ROWS[0], *ROWS[3:]]),
    "decomposed accents": unicodedata.normalize("NFD", text()),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_file_as_people_save_it_gives_the_clean_result(variant):
    assert read(write("my wörds.csv", VARIANTS[variant])) == CLEAN


@pytest.mark.slow
def test_workbooks():
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("verbs")
    for row in [["A title"], [], ROWS[0], *([*row[:3], float(row[3])] for row in ROWS[1:])]:
        sheet.append(row)
    book.save("words.xlsx")
    assert read("words.xlsx") == CLEAN
    book.copy_worksheet(sheet)
    book.save("words.xlsx")
    assert read("words.xlsx", "dataset.worksheet=verbs") == CLEAN
    with pytest.raises(InputError, match=r"dataset\.worksheet"):
        read("words.xlsx")


@pytest.mark.slow
def test_a_cell_merged_over_rows_counts_in_each():
    book = openpyxl.Workbook()
    for row in (["L", "Word"], ["go", "goes"], [None, "went"], ["be", "is"]):
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.save("merged.xlsx")
    assert dataset("dataset=table").read(Path("merged.xlsx")).cells["L"].tolist() == ["go", "go", "be"]


@pytest.mark.slow
def test_another_encoding_must_be_named():
    with pytest.raises(InputError, match=r"line 1.*dataset\.encoding"):
        read(write("old.csv", text(), "cp1252"))
    assert read("old.csv", "dataset.encoding=cp1252") == CLEAN


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no rows"),
        (text(ROWS[:1]), "no rows"),
        (text().replace("Word", "Form"), "no column 'Word'.*dataset.form.*Form"),
        (text().replace("Tags", "Word"), "two columns are called 'Word'"),
        (text().replace("20", "20,extra"), "line 3: 5 cells"),
        (text() + "Total\n", "line 7: 1 cells"),
        (text().replace("007", '"007'), "line 5.*quot"),
        (text().replace("20", "many"), "line 3: 'many'.*not a count"),
        (text().replace("20", "-2"), "line 3: '-2'"),
        (text(separator="\t").replace("1.5", "1,500"), "line 2: '1,500' could be 1500 or 1.5"),
        (text().replace("007", "a" * 10_000), "line 5.*10,000 tokens"),
        (text().replace("null,null", "null,"), "line 4.*no feature"),
    ],
    ids=lambda value: value[-25:],
)
def test_a_faulty_file_is_refused_by_line(content, message):
    write("words.csv", content)
    with pytest.raises(InputError, match=message):
        ldl_exp.run(*TABLE, "dataset.path=words.csv", "split=none")


@pytest.mark.parametrize(
    ("conditions", "rows"),
    [("Tags=V", [0, 4]), ("Tags=PST;V", [0]), ("Tags!=V|N", [2]), ("Tags=", [2]), ("Count>=3,lexème!=être", [1, 2])],
)
def test_filters_keep_the_inputs_row_numbers(conditions, rows):
    write("words.csv", text())
    results = ldl_exp.run(*TABLE, "dataset.path=words.csv", "split=none", f"dataset.filter=[{conditions}]")
    assert results.words["row"].tolist() == rows


@pytest.mark.slow
@pytest.mark.parametrize(
    ("overrides", "form", "tokens"),
    [
        (["cues=letter3"], "ɛ̃aB", ["ɛ̃", "a", "B"]),
        (["cues=syllable2"], "ndácyishan", ["ndá", "cyi", "sha", "n"]),
        (["cues=syllable2", "cues.vowels=a@"], "Zab@dOn", ["Za", "b@", "dOn"]),
        (["cues=tokens"], ".nda.ca.", ["nda", "ca"]),
    ],
)
def test_tokens(overrides, form, tokens):
    assert config(*overrides).cues.tokenise(form) == tokens


def test_features_spelt_nearly_alike_are_pointed_out():
    table = pd.DataFrame({"Word": ["a", "b"], "Tense": ["Past", "past"]})
    assert "Tense: Past / past" in ldl_exp.run(table, "split=none", features="Tense").notes[0]


@pytest.mark.slow
def test_na_in_a_syllable_column_is_no_form():
    table = pd.DataFrame({"Word": ["Na", "ba"], "Syllables": ["NA", "NA"]})
    with pytest.raises(InputError, match="line 2: '' in the column Syllables is not one form"):
        ldl_exp.run(table, "cues=tokens", "cues.column=Syllables", "split=none", features="Word")


def test_cues_are_tuples_of_tokens():
    table = pd.DataFrame({"Word": ["a.bc", "ab.c"], "L": ["x", "y"]})
    assert ldl_exp.run(table, "cues=tokens", "split=none", features="L").metrics["cues"] == 6


@pytest.mark.slow
@pytest.mark.parametrize(
    "line",
    [
        "go\twent on\tV;ACC(3;SG)",
        "go\tV;ACC(3;SG)\twent on",
        '"V;ACC(3;SG)"\t"go"\t"went on"',
        "go\twent on\tV;ACC(3;SG)\t12\r\n",
    ],
)
def test_unimorph_and_sigmorphon_layouts(line):
    write("lang.trn", f"{line}\n\n{line}")
    lexicon = ldl_exp.run("dataset=unimorph", "dataset.path=lang.trn", "split=none").lexicon
    assert lexicon.column(None, "").tolist() == ["went on"] * 2
    assert lexicon.features.names == (
        ("lemma", "go"),
        ("tags", "V"),
        *(("tags", t) for t in ("ACC", "ACC(3)", "ACC(SG)")),
    )


@pytest.mark.slow
def test_french_with_a_syllable_column(data):
    results = ldl_exp.run(
        "dataset=table", f"dataset.path={data / 'french_mini.csv'}", "dataset.form=Orthography", "split=none",
        "dataset.features=Lexeme,Tense,Aspect,Person,Number,Gender,Class,Mood",
        "cues=syllable2", "cues.column=Syllables", "cues.separator=-",
    )  # fmt: skip
    assert results.words["target_form"][0] == "Zab@dOn"
    assert ("Aspect", "NA") not in results.lexicon.features.names
    assert results.metrics["train/comprehension"] > 0.9


@pytest.mark.slow
@pytest.mark.parametrize(("language", "rows"), [("swc", 10092), ("est", 38215)])
def test_unimorph_by_language_code(data, language, rows):
    source = dataset("dataset=unimorph", f"dataset.language={language}")
    assert len(source.sheet()) == rows


def test_the_synthetic_lexicon_has_harmony_and_grows():
    table = paradigm(12)
    assert len(table) == 12 * 288
    causatives = table.query("Extension == 'causative' and Voice == 'active'")["Word"]
    assert set(causatives.str[-4:-1]) == {"ish", "esh"}


@pytest.mark.slow
def test_a_download_is_checked_and_cached(server, monkeypatch):
    file = write("site/words.csv", text())
    address = ("dataset=latin", f"dataset.url={server}/words.csv")
    with pytest.raises(InputError, match="checksum"):
        dataset(*address).sheet()
    source = dataset(*address, f"dataset.sha256='{hashlib.sha256(file.read_bytes()).hexdigest()}'")
    assert len(source.sheet()) == 5
    file.unlink()
    assert len(source.sheet()) == 5
    Path("cache/latin.csv").rename("latin.csv")
    with pytest.raises(InputError, match=r"save it as .*cache/latin\.csv.*LDL_DATA_DIR"):
        source.sheet()
    monkeypatch.setenv("LDL_DATA_DIR", ".")
    assert len(source.sheet()) == 5
    with pytest.raises(InputError, match="not the published file"):
        dataset(*address).sheet()


@pytest.mark.slow
def test_an_unpinned_language_is_downloaded(server):
    Path("site/xyz/master").mkdir(parents=True)
    write("site/xyz/master/xyz", "go\twent\tV;PST\n")
    assert len(dataset("dataset=unimorph", "dataset.language=xyz", f"dataset.url={server}").sheet()) == 1


@pytest.mark.parametrize(
    ("cells", "settings", "rows"),
    [
        ("-1.5 2 NA 0", ["dataset.filter=[Val>0]"], [1]),
        ("-1.5 2 NA 0", ["dataset.filter=[Val<=-1]"], [0]),
        ("1,250 2,500 0,750 3,000", ["dataset.filter=[Val>2]", "dataset.decimal=,"], [1, 3]),
        ("1,250 2,500 750 3,000", ["dataset.filter=[Val>2000]", "dataset.decimal=."], [1, 3]),
        ("1,250 2,500 0,750 3,000", ["dataset.filter=['Val>2,7']", "dataset.decimal=,"], [3]),
    ],
)
def test_filters_read_negative_and_missing_numbers_and_the_decimal_mark(cells, settings, rows):
    write("w.csv", text([["Word", "Val"], *zip("abcd", cells.split(), strict=True)], separator=";"))
    results = ldl_exp.run("dataset=table", "dataset.path=w.csv", "dataset.features=Word", "split=none", *settings)
    assert results.words["row"].tolist() == rows
