"""Features follow the nesting of a cell's brackets."""

import pytest
from support import source_of, words_of, write

import ldl_exp
from ldl_exp.model.meanings.tags import cell_values

NOUNS = [
    ("evlerden", "N;ABL(PL)"),
    ("evlerimden", "N;ABL(PL;PSS(1,SG))"),
    ("evimize", "N;DAT(SG;PSS(1,PL))"),
    ("evlere", "N;DAT(PL)"),
]
NOUN_FILE = ("dataset=unimorph", "dataset.path=nouns.tsv")


@pytest.fixture(autouse=True)
def nouns():
    write("nouns.tsv", "".join(f"ev\t{form}\t{tags}\n" for form, tags in NOUNS))


@pytest.mark.parametrize(
    ("cell", "features"),
    [
        ("N;ABL(PL;PSS(1,SG))", "N ABL PL PSS PSS(1) PSS(SG)"),
        ("N;DAT(SG;PSS(3,SG);DEF)", "N DAT SG PSS PSS(3) PSS(SG) DEF"),
        ("N;PL;PSS(2,SG,FEM)", "N PL PSS PSS(2) PSS(SG) PSS(FEM)"),
        ("ADJ;NOM(SG,FEM)", "ADJ NOM SG FEM"),
        ("V;V.PTCP;GEN(PL)", "V V.PTCP GEN PL"),
        ("V;PST;NOM(3,SG);ACC(1,PL)", "V PST NOM 3 SG ACC ACC(1) ACC(PL)"),
        ("V;PL;ACC(SG)", "V PL ACC ACC(SG)"),
        ("V;ERG(SG);ABS(PL)", "V ERG ERG(SG) ABS ABS(PL)"),
        ("N;ALL(COM(SG))", "N ALL COM COM(SG)"),
        ("past (remote;far);pl", "past_(remote;far) pl"),
        ("N;ABL(PL;SG", "N ABL(PL SG"),
    ],
)
def test_the_features_of_a_cell(cell, features):
    assert [value.replace(" ", "_") for value in cell_values(cell, ";")] == features.split()


def test_swapped_arguments_are_other_meanings():
    assert set(cell_values("V;NOM(1,SG);ACC(3,PL)", ";")) != set(cell_values("V;NOM(3,PL);ACC(1,SG)", ";"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("condition", "rows"),
    [("PL", [0, 1, 3]), ("SG", [2]), ("ABL", [0, 1]), ("'tags=PSS(1,SG)'", [1]), ("DAT(PL)", [3]), ("PSS(1)", [1, 2])],
)
def test_filters_see_into_brackets(condition, rows):
    condition = condition if "=" in condition else f"tags={condition}"
    assert source_of(*NOUN_FILE, f"dataset.filter=[{condition}]").lexicon.rows.tolist() == rows


@pytest.mark.slow
def test_a_new_bundle_is_made_of_known_features():
    model = ldl_exp.run(*NOUN_FILE, "split=none").model
    produced = model.produce([{"lemma": "ev", "tags": "N;DAT(PL;PSS(1,SG))"}])
    assert (produced["unseen_features"] == "").all()


@pytest.mark.slow
def test_the_lexeme_stays_whole():
    write("p.csv", "lexeme,cell,form\nbank.1,nom.pl,banks\nbank.2,gen.sg,bank's\n")
    table = ("dataset=table", "dataset.path=p.csv", "dataset.form=form", "dataset.features=lexeme,cell")
    table += ("dataset.feature_separator=.",)
    assert words_of(*table) == [("banks", {"bank.1", "nom", "pl"}), ("bank's", {"bank.2", "gen", "sg"})]
    assert words_of(*table, "dataset.filter=[lexeme=bank.2]") == words_of(*table)[1:]
    results = ldl_exp.run(*table, "split=paradigm", "split.lexemes=[bank.1]")
    assert results.words["split"].tolist() == ["heldout", "train"]


@pytest.mark.slow
def test_a_single_column_holds_the_whole_bundle():
    write("p.csv", "Word,Tags\nwent,go;PST\n")
    assert words_of("dataset=table", "dataset.path=p.csv", "dataset.features=Tags") == [("went", {"go", "PST"})]
