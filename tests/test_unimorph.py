"""UniMorph's files, and its repositories as they are laid out."""

import lzma
import shutil
from pathlib import Path

import pytest
from support import source_of, words_of, write

from ldl_exp import InputError

FILE = ("dataset=unimorph", "dataset.path=u.tsv")
WORDS = [("went", {"go", "V", "PST"}), ("forms", {"form", "N", "PL"})]


@pytest.mark.slow
@pytest.mark.parametrize(
    "text",
    [
        "go|went|V;PST\nform|forms|N;PL\n",
        "form|lemma|tags\nwent|go|V;PST\nforms|form|N;PL\n",
        "Features|Inflected form|Lexeme\nV;PST|went|go\nN;PL|forms|form\n",
        "Lemma|Wortform|Merkmale\ngo|went|V;PST\nform|forms|N;PL\n",
        "id|WORD|MSD|LEMMA\n1|went|V;PST|go\n2|forms|N;PL|form\n",
        "go|went|V|PST\nform|forms|N;PL|\n",
        "go|went|V;PST|120\nform|forms|N;PL|7\n",
        "go||V;IMP\ngo|went|V;PST\ngo|----|V;SBJV\nform|forms|N;PL\n",
        "go|V;PST|went\ngo|V;IMP\nform|N;PL|forms\n",
    ],
)
def test_layouts(text):
    write("u.tsv", text.replace("|", "\t"))
    assert words_of(*FILE) == WORDS


@pytest.mark.slow
@pytest.mark.parametrize("first", ["form\tforms\tN;PL", "word\tform\tN;SG", "lemma\tlemmata\tN"])
def test_an_entry_for_the_word_form_is_no_header(first):
    write("u.tsv", f"{first}\ngo\twent\tV;PST\n")
    assert len(words_of(*FILE)) == 2


@pytest.mark.slow
def test_a_segmentation_is_no_feature_and_counts_can_be_used():
    write("u.tsv", "go\tgoes\tV;3\tgo|es\t12\n")
    assert words_of(*FILE) == [("goes", {"go", "V", "3"})]
    assert source_of(*FILE, "dataset.frequency=column_5").lexicon.frequency.tolist() == [12]


@pytest.mark.slow
def test_variants_have_rows_and_phrases_stay_whole():
    write("u.tsv", "go\twent, goed\tV;PST\ngo\thas gone\tV;PRF\ngo\thas gone / is gone\tV;PRF\n")
    assert [form for form, _ in words_of(*FILE)] == ["went", "has gone", "has gone", "goed", "is gone"]


def publish(files):
    for name, text in files.items():
        (file := Path("site", name)).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(lzma.compress(text.encode()) if name.endswith(".xz") else text.encode())


FIRST, SECOND = "go\twent\tV;PST\n", "form\tforms\tN;PL\n"


@pytest.mark.slow
@pytest.mark.parametrize(
    "files",
    [
        {"amh/main/amh": FIRST + SECOND},
        {"fin/master/fin.1": FIRST, "fin/master/fin.2": SECOND},
        {"slk/main/slk.xz": "go\twent\tV\tPST\nform\tforms\tN\tPL\n"},
    ],
    ids=lambda files: next(iter(files)),
)
def test_a_language_is_found_and_cached(server, files):
    publish(files)
    code = next(iter(files))[:3]
    language = ("dataset=unimorph", f"dataset.language={code}", f"dataset.url={server}")
    assert words_of(*language) == WORDS
    shutil.rmtree(f"site/{code}")
    assert words_of(*language) == WORDS
    assert ("BY-NC-SA" in "".join(source_of(*language).lexicon.sheet.notes)) == (code == "slk")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "message"), [("ckb", "latn/ckb-latn.tsv"), ("kaz", "385 lines"), ("fin", "no file fin"), ("xyz", "xyz.xz")]
)
def test_other_repositories_say_which_file_to_fetch(server, code, message):
    publish({"kaz/master/kaz": FIRST, "fin/master/fin.1": FIRST})
    with pytest.raises(InputError, match=rf"{message}.*github\.com/unimorph/{code}.*dataset\.path"):
        words_of("dataset=unimorph", f"dataset.language={code}", f"dataset.url={server}")
