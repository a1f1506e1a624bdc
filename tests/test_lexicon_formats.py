"""Pronouncing dictionaries, MorphyNet, pyndl's events, and details of Paralex, CLDF and UniMorph. All are synthetic."""

import json
import lzma
from pathlib import Path

import naive
import numpy as np
import pytest
from packages import TERMS, write_package
from reading import list_words, read_lexicon
from support import tokens_of, write, write_vectors

import ldl_exp
from ldl_exp import InputError
from ldl_exp.data.datasets.cmudict import Cmudict
from ldl_exp.data.datasets.packaged import Cldf, Paralex
from ldl_exp.data.datasets.pyndl import Pyndl
from ldl_exp.data.datasets.table import Table
from ldl_exp.data.datasets.unimorph import Unimorph

DICTIONARIES = {
    "current": "pola P OW1 L AH0\npola(2) P AA1 L # rare, foreign\nna N AA1\n",
    "0.7b": ";;; # A title, with commas\n;;; \nPOLA  P OW1 L AH0\nPOLA(1)  P AA1 L\nNA  N AA1\n",
    "aligner": "pola\t0.99\t0.1\t1.0\t1.0\tP OW1 L AH0\npola\tP AA1 L\nna\tN AA1\n",
}


@pytest.mark.parametrize("edition", DICTIONARIES)
def test_pronouncing_dictionary_has_row_per_pronunciation(edition):
    words = list_words(read_lexicon(Cmudict(), write("words.dict", DICTIONARIES[edition])))
    assert [(form, lexeme.lower()) for form, (lexeme,) in words] == [
        ("P OW1 L AH0", "pola"),
        ("P AA1 L", "pola"),
        ("N AA1", "na"),
    ]


def test_dictionary_entry_may_start_with_comment_character():
    path = write("words.dict", '# a comment\n#HASH  HH AE1 SH\n;SEMI  S EH1 M IY0\n"QUOTE  K W OW1 T\n(PAREN  P ER0\n')
    assert Cmudict().read(path).cells["word"].tolist() == ["#HASH", ";SEMI", '"QUOTE', "(PAREN"]


def test_dictionary_errors_name_line_or_dataset():
    with pytest.raises(InputError, match=r"line 2.*'senu'"):
        Cmudict().read(write("words.dict", "pola P OW1\nsenu\n"))
    with pytest.raises(InputError, match="dataset=cmudict"):
        Table(header=False).read(write("words.dict", DICTIONARIES["current"]))


@pytest.mark.slow
def test_dictionary_phones_are_tokens():
    write("words.dict", DICTIONARIES["current"])
    assert tokens_of("dataset=cmudict", "dataset.path=words.dict")[1] == ["P", "AA1", "L"]


@pytest.mark.parametrize(
    ("header", "dataset"),
    [("", Unimorph), ("Lemma\tWord\tTags\tParts\n", lambda **options: Table(features=("Lemma", "Tags"), **options))],
    ids=["unimorph", "table"],
)
def test_bar_divides_morphynet_tags(header, dataset):
    path = write("forms.tsv", f"{header}pola\tpolais\tN|GEN;SG\tpola|is\npola\tpolas\tN|PL\tpola|s\n")
    expected = [("polais", {"pola", "N", "GEN", "SG"}), ("polas", {"pola", "N", "PL"})]
    assert list_words(read_lexicon(dataset(), path)) == expected
    assert list_words(read_lexicon(dataset(filter=("tags=GEN",)), path)) == expected[:1]


EVENTS = "cues\toutcomes\na_b\tone\nb_c\t\nc_d\ttwo\nb_c\t\n"


@pytest.mark.parametrize("text", [EVENTS, "Cues\tOutcomes\tFrequency\na_b\tone\t1\nb_c\t\t2\nc_d\ttwo\t1\n"])
def test_event_without_outcomes_is_kept(text):
    lexicon = read_lexicon(Pyndl(), write("events.tab", text))
    assert list_words(lexicon) == [("one", {"one"}), ("_", set()), ("two", {"two"})]
    assert lexicon.frequency.tolist() == [1, 2, 1]


@pytest.mark.slow
@pytest.mark.parametrize("semantics", ["one_hot", "simulated", "embeddings semantics.path=vectors.txt"])
def test_event_without_outcomes_is_learnt_with_zero_target(semantics):
    write("events.tab", EVENTS)
    write_vectors("vectors.txt", ["one", "two"])
    settings = "dataset=pyndl dataset.path=events.tab cues=listed production=[] split=none solver=widrow_hoff"
    results = ldl_exp.run(*f"{settings} solver.rate=0.1 solver.epochs=1 semantics={semantics}".split())
    cues, meanings, weights, _ = (matrix.to_numpy(float) for matrix in results.model.matrices().values())
    assert meanings.any(axis=1).tolist() == [True, False, True]
    np.testing.assert_allclose(weights, naive.widrow_hoff(cues, meanings, [0, 1, 2, 1], 0.1), atol=1e-6)
    assert results.metrics["train/comprehension"] == pytest.approx(2 / 3)


def write_paralex(frequencies):
    resources = [{"name": name, "path": f"{name}.csv"} for name in ("forms", "frequencies")]
    forms = "form_id,lexeme,cell,phon_form\nf1,pola,sg,p o\nf2,pola,pl,p o s\nf3,senu,sg,s e\n"
    metadata = json.dumps({"resources": resources})
    write_package("nouns", {"nouns.package.json": metadata, "forms.csv": forms, "frequencies.csv": frequencies})
    return Path("nouns")


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("freq_id,form,value\n1,f3,7\n2,f1,0\n", {"frequency": ["0", "", "7"]}),
        ("freq_id,lexeme,cell,value,source\n1,pola,pl,2.5,a\n", {"frequency": ["", "2.5", ""]}),
        (
            "freq_id,form,value,source\n1,f1,1,a\n2,f1,2,b\n",
            {"frequency_a": ["1", "", ""], "frequency_b": ["2", "", ""]},
        ),
        (
            "freq_id,lexeme,cell,value\n1,pola,,9\n2,,sg,4\n",
            {"lexeme_frequency": ["9", "9", ""], "cell_frequency": ["4", "", "4"]},
        ),
    ],
)
def test_paralex_frequencies_are_joined(table, expected):
    assert Paralex().read(write_paralex(table)).cells.filter(like="frequency").to_dict("list") == expected


def test_paralex_form_without_frequency_needs_filter():
    path = write_paralex("freq_id,form,value\n1,f3,7\n2,f1,0\n")
    with pytest.raises(InputError, match=r"line 3.*dataset\.filter=\[frequency>=0\]"):
        read_lexicon(Paralex(frequency="frequency"), path)
    assert read_lexicon(Paralex(frequency="frequency", filter=("frequency>=0",)), path).frequency.tolist() == [0, 7]
    assert path / "frequencies.csv" in Paralex(path="nouns").inputs().values()


def write_cldf(forms, **dialect):
    columns = [{"name": "ID"}, {"name": "Parameter_ID", "separator": " "}, {"name": "Form"}]
    tables = [
        {
            "url": "forms.csv",
            "dc:conformsTo": f"{TERMS}FormTable",
            "tableSchema": {"columns": columns},
            "dialect": dialect,
        },
        {"url": "concepts.csv", "dc:conformsTo": f"{TERMS}ParameterTable"},
    ]
    structure = [{"url": "values.csv", "dc:conformsTo": f"{TERMS}ValueTable"}]
    files = {
        "cldf/Wordlist-metadata.json": json.dumps({"tables": tables}),
        "cldf/StructureDataset-metadata.json": json.dumps({"tables": structure}),
        "cldf/forms.csv": forms,
        "cldf/concepts.csv": "ID,Name\nhand,Hand\narm,Arm\neye,Eye\n",
    }
    write_package("list", files)
    return "list"


@pytest.mark.parametrize(
    ("header", "dialect"),
    [
        ("ID,Parameter_ID,Form\n", {}),
        ("", {"headerRowCount": 0}),
        ("ID,Parameter_ID,Form\nkey,concept,word\n", {"headerRowCount": 2}),
        ("a,b,c\n", {"header": False, "skipRows": 1}),
    ],
)
def test_cldf_wordlist_beside_structure_dataset_has_row_per_listed_concept(header, dialect):
    lexicon = read_lexicon(
        Cldf(features=("Parameter_Name",)), write_cldf(f"{header}1,hand arm,po\n2,eye,se\n", **dialect)
    )
    assert list_words(lexicon) == [("p o", {"Hand"}), ("p o", {"Arm"}), ("s e", {"Eye"})]


def test_cldf_list_expansion_is_bounded():
    with pytest.raises(InputError, match="expands to too large a table"):
        read_lexicon(Cldf(), write_cldf(f"ID,Parameter_ID,Form\n1,{'a ' * 20_000},{'b' * 20_000}\n"))


@pytest.mark.slow
def test_unimorph_code_may_have_four_letters(server):
    write_package("site", {"poma/main/poma": "pola\tpolas\tN;PL\n"})
    assert Unimorph(language="poma", url=server).sheet().cells["form"].tolist() == ["polas"]


@pytest.mark.parametrize(
    ("name", "is_noted"), [("ces.xz", True), ("unimorph_ukr.xz", True), ("slk (1).xz", True), ("sources.xz", False)]
)
def test_non_commercial_note_follows_file_name(name, is_noted):
    Path(name).write_bytes(lzma.compress(b"pola\tpolas\tN;PL\n"))
    assert ("BY-NC-SA" in "".join(Unimorph(path=name).sheet().notes)) == is_noted
