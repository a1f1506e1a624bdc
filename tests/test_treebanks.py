"""CoNLL-U treebanks as word types and as tokens. The inputs are synthetic, except those of the `data` fixture."""

import gzip
from pathlib import Path

import pytest
from reading import list_words, read_lexicon
from support import write

import ldl_exp
from ldl_exp import InputError
from ldl_exp.data.datasets.conllu import Conllu


def format_token(token_id, form, lemma="_", upos="_", feats="_", misc="_"):
    return f"{token_id}\t{form}\t{lemma}\t{upos}\t_\t{feats}\t_\t_\t_\t{misc}\n"


FIRST = (
    "# sent_id = a\n# text = Pola  senun't du pola.\n"
    + format_token(1, "Pola", "pola", "NOUN", "Case=Nom|Number=Sing")
    + format_token("2-3", "senun't")
    + format_token(2, "senu", "senu", "VERB")
    + format_token(3, "n't", "not", "PART")
    + format_token("3.1", "elided", "elide", "VERB")
    + format_token("4-5", "du")
    + format_token(4, "de", "de", "ADP")
    + format_token(5, "le", "le", "DET")
    + format_token(6, "pola", "pola", "NOUN", "Case=Nom|Number=Sing", "SpaceAfter=No")
    + format_token(7, ".", ".", "PUNCT")
)
SECOND = (
    format_token(1, "senu", "senu", "VERB", misc="SpaceAfter=No")
    + format_token(2, ",", ",", "PUNCT")
    + format_token(3, "10 000", "_", "NUM")
)
TREEBANK = f"{FIRST}\n{SECOND}\n"
NOUN = {"pola", "NOUN", "Case=Nom", "Number=Sing"}
TYPES = [
    ("Pola", NOUN),
    ("senu", {"senu", "VERB"}),
    ("n't", {"not", "PART"}),
    ("de", {"de", "ADP"}),
    ("le", {"le", "DET"}),
    ("pola", NOUN),
    ("10 000", {"10 000", "NUM"}),
]


@pytest.mark.parametrize(
    "text", [TREEBANK, "\ufeff" + TREEBANK.replace("\n", "\r\n"), TREEBANK.replace("\n", "\r"), TREEBANK.strip()]
)
def test_types_have_lemma_features_and_counts(text):
    lexicon = read_lexicon(Conllu(), write("bank.conllu", text))
    assert list_words(lexicon) == TYPES
    assert lexicon.frequency.tolist() == [1, 2, 1, 1, 1, 1, 1]
    assert lexicon.sheet.place(1) == "bank.conllu, line 5"


def test_lowercase_merges_types_and_filter_selects_features():
    lexicon = read_lexicon(Conllu(lowercase=True, filter=("feats=Case=Nom",)), write("bank.conllu", TREEBANK))
    assert (list_words(lexicon), lexicon.frequency.tolist()) == ([("pola", NOUN)], [2])


def test_tokens_have_sentence_and_character_offsets():
    cells = read_lexicon(Conllu(unit="token"), write("bank.conllu", TREEBANK)).sheet.cells
    assert cells["sentence"].tolist() == ["Pola  senun't du pola."] * 6 + ["senu, 10 000"] * 2
    assert cells["sentence_id"].tolist() == ["a"] * 6 + ["2"] * 2
    assert cells["start"].astype(int).tolist() == [0, 6, 10, 14, 14, 17, 0, 6]
    assert cells["end"].astype(int).tolist() == [4, 10, 13, 16, 16, 21, 4, 12]


def test_text_comment_that_contradicts_tokens_is_replaced():
    cells = Conllu(unit="token").read(write("bank.conllu", f"# text = other senu\n{SECOND}")).cells
    assert set(cells["sentence"]) == {"senu, 10 000"}


def test_directory_is_one_corpus():
    Path("bank").mkdir()
    write("bank/a-train.conllu", FIRST)
    write("bank/README.md", "A treebank")
    Path("bank/b-test.conllu.gz").write_bytes(gzip.compress(SECOND.encode()))
    assert list_words(lexicon := read_lexicon(Conllu(), "bank")) == TYPES
    assert lexicon.frequency.sum() == 8
    assert [path.name for path in Conllu(path="bank").inputs().values()] == ["a-train.conllu", "b-test.conllu.gz"]


def test_conllu_plus_declares_its_columns():
    path = write("bank.conllup", "# global.columns = ID FORM UPOS\n1\tpola\tNOUN\n")
    assert list_words(read_lexicon(Conllu(), path)) == [("pola", {"pola", "NOUN"})]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TREEBANK.replace("\tPART\t_", "\tPART"), "line 6: expected 10 fields"),
        (TREEBANK.replace("2\t,", "x\t,"), "line 14.*not CoNLL-U"),
        ("Word,Count\npola,1\n", "line 1.*not CoNLL-U"),
        (format_token(1, "_", "_", "NOUN"), "no word forms"),
        ("", "no word forms"),
    ],
)
def test_invalid_file_is_refused_with_line(text, message):
    with pytest.raises(InputError, match=message):
        Conllu().read(write("bank.conllu", text))


def test_sentence_repeated_in_every_token_row_is_bounded():
    text = "".join(format_token(number, "a" * 100) for number in range(1, 2000))
    with pytest.raises(InputError, match="expands to too large a table"):
        Conllu(unit="token").read(write("bank.conllu", text))


@pytest.mark.slow
def test_run_on_tokens_keeps_context_columns():
    write("bank.conllu", TREEBANK)
    words = ldl_exp.run("dataset=conllu", "dataset.path=bank.conllu", "dataset.unit=token", "split=none").words
    assert words[["form", "sentence", "start", "end"]].iloc[-1].tolist() == ["10 000", "senu, 10 000", 6, 12]


@pytest.mark.slow
def test_every_token_of_real_treebank_is_at_its_offsets(data):
    lines = [line.split("\t") for line in (data / "treebank/en_ewt-ud-dev.conllu").read_text().split("\n")]
    expected = [fields[1] for fields in lines if fields[0].isdigit() and fields[3] != "PUNCT"]
    cells = Conllu(unit="token").read(data / "treebank").cells
    assert [row.sentence[int(row.start) : int(row.end)] for row in cells.itertuples()] == expected
    assert Conllu().read(data / "treebank").cells["frequency"].astype(int).sum() == len(expected)
