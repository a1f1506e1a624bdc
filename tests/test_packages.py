"""Paralex and CLDF datasets, by their folder or their metadata."""

import zipfile
from pathlib import Path

import pytest
from packages import CLDF, PARALEX, write_package
from support import source_of, tokens_of, words_of, write, write_vectors

import ldl_exp
from ldl_exp import InputError

VERBS = ("dataset=paralex", "dataset.path=verbs")
NORTH = ("dataset=cldf", "dataset.path=list", "dataset.filter=[Language_ID=north]")


@pytest.fixture(autouse=True)
def packages():
    write_package("verbs", PARALEX)
    write_package("list", CLDF)


@pytest.mark.slow
@pytest.mark.parametrize("path", ["verbs", "verbs/verbs.package.json"])
def test_paralex(path):
    settings = ("dataset=paralex", f"dataset.path={path}", "dataset.frequency=frequency")
    assert words_of(*settings) == [
        ("p i t͡s aɪ", {"pit.1", "prs", "sg"}),
        ("l uː m o", {"lum", "pst", "sg"}),
        ("l uː m e", {"lum", "pst", "sg"}),
    ]
    assert tokens_of(*settings)[0] == ["p", "i", "t͡s", "aɪ"]
    lexicon = source_of(*settings).lexicon
    assert lexicon.frequency.tolist() == [4, 2, 1]
    assert lexicon.left_out.to_numpy().tolist() == [["gap", "a.csv, line 3"]]
    assert lexicon.sheet.cells["inflection_class"].tolist() == ["strong", "weak", "weak"]


@pytest.mark.slow
def test_other_cues_of_a_paralex_dataset():
    assert tokens_of(*VERBS, "cues=syllable2")[0] == ["pi", "t͡saɪ"]
    assert tokens_of(*VERBS, "cues=tokens")[1] == ["l", "uː", "m", "o"]
    assert tokens_of(*VERBS, "dataset.form=orth_form")[1] == list("luumo")


@pytest.mark.slow
def test_vectors_are_looked_up_by_spelling():
    write_vectors("v.vec", ["luumo", "pitzai"])
    assert source_of(*VERBS, "semantics=embeddings", "semantics.path=v.vec").lexicon.rows.tolist() == [0, 2]


@pytest.mark.slow
def test_spellings_serve_where_there_are_no_phones():
    write("forms.csv", "form_id,lexeme,cell,orth_form\n1,a,sg,éa\n2,a,pl,#DEF#\n")
    assert tokens_of("dataset=paralex", "dataset.path=forms.csv") == [["é", "a"]]


@pytest.mark.slow
def test_a_run_knows_every_file_of_the_dataset():
    first = ldl_exp.run(*VERBS, "split=none")
    assert first.metrics["train/comprehension"] == 1
    write("verbs/data/lexemes.csv", PARALEX["data/lexemes.csv"].replace("weak", "mixed"))
    assert source_of(*VERBS).digests != first.source.digests


@pytest.mark.slow
def test_a_dataset_of_several_files_is_one_part_of_a_split():
    write("forms.csv", "form_id,lexeme,cell,phon_form\n1,lum,prs.sg,l uː m aɪ\n")
    words = ldl_exp.run("dataset=paralex", "split=files", "split.train=verbs", "split.heldout=forms.csv").words
    assert words["split"].tolist() == ["train"] * 3 + ["heldout"]


@pytest.mark.slow
@pytest.mark.parametrize("path", ["list", "list/cldf", "list/cldf/Wordlist-metadata.json"])
def test_cldf(path):
    settings = (*NORTH, f"dataset.path={path}")
    assert tokens_of(*settings) == [["ts", "a", "k", "u"], ["m", "aː"]]
    described = words_of(*settings, "dataset.features=Parameter_Name,Cell")
    assert [features for _, features in described] == [{"Hand", "N", "SG"}, {"Eye", "N", "SG"}]
    assert len(source_of(*settings).lexicon.left_out) == 1


@pytest.mark.slow
def test_cldf_with_a_zipped_table_or_without_metadata():
    clean = words_of(*NORTH)
    with zipfile.ZipFile("list/cldf/words.tsv.zip", "w") as archive:
        archive.write("list/cldf/words.tsv", "words.tsv")
    Path("list/cldf/words.tsv").unlink()
    assert words_of(*NORTH) == clean
    write_package("bare", {"forms.csv": "ID,Language_ID,Parameter_ID,Form,Segments\n1,x,eye,maa,m aː\n"})
    assert words_of("dataset=cldf", "dataset.path=bare") == clean[1:]


@pytest.mark.slow
def test_languages_are_not_mixed_in_silence():
    with pytest.raises(InputError, match=r"2 languages.*dataset\.filter=\[Language_ID=north\]"):
        words_of(*NORTH[:2])
    assert len(words_of(*NORTH[:2], "dataset.filter=[Language_ID=north|south]")) == 3


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("data/a.csv", "../a.csv", "outside its folder"),
        ("data/a.csv", "data/c.csv", "not beside it"),
        ('"forms"', '"words"', "no table called forms"),
        ("resources", "tables", "not Paralex metadata"),
        ("}", "", "not Paralex metadata"),
    ],
)
def test_faulty_metadata(old, new, message):
    write("verbs/verbs.package.json", PARALEX["verbs.package.json"].replace(old, new))
    with pytest.raises(InputError, match=message):
        words_of(*VERBS)


@pytest.mark.slow
@pytest.mark.parametrize("path", ["verbs", "verbs/verbs.package.json"])
def test_a_dataset_given_as_a_table_names_its_option(path):
    with pytest.raises(InputError, match="dataset=paralex"):
        words_of("dataset=table", f"dataset.path={path}")
