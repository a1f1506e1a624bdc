"""What `ldl-exp inspect` proposes, and when it asks instead. Inputs are synthetic, or from docs/ and `data`."""

import json
import shlex
from pathlib import Path

import pytest
from support import write

from ldl_exp import InputError
from ldl_exp.data.datasets.table import Table
from ldl_exp.data.guessing import guess_columns, guess_kind

DOCS = Path(__file__).parent.parent / "docs"
STEMS = ["pola", "senuk", "tikaru", "mirabel"]


def write_paradigms(header, singular, plural):
    rows = [row.format(stem=stem, reverse=stem[::-1], n=len(stem)) for stem in STEMS for row in (singular, plural)]
    return write("table.tsv", "\n".join([header, *rows]).replace(" ", "\t"))


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (
            (
                "1_ortho 3_lemme 6_nombre 7_freqlemfilms2 10_freqlivres 15_nblettres 26_orthrenv Split",
                "{stem} {stem} s 9.5 1.5 {n} {reverse} train",
                "{stem}s {stem} p 9.5 2.5 1{n} s{reverse} test",
            ),
            {"form": "1_ortho", "features": ["3_lemme", "6_nombre"], "frequency": "10_freqlivres"},
        ),
        (
            (
                "Word Length Freq_KF Log_Freq_HAL Freq_HAL POS NSyll",
                "{stem} {n} NULL 2.5 12 NN 2",
                "{stem}s {n} 3 1.5 4 VB 3",
            ),
            {"form": "Word", "features": ["Word"], "frequency": "Freq_HAL"},
        ),
        (
            ("Word CDcount FREQcount Lg10WF", "{stem} 3 40 1.6", "{stem}s 2 {n} 0.7"),
            {"form": "Word", "features": ["Word"], "frequency": "FREQcount"},
        ),
        (
            ("Form Grondvorm Number Part", "{stem} {stem} sg train", "{stem}s {stem} pl dev"),
            {"form": "Form", "features": ["Grondvorm", "Number"]},
        ),
        (
            ("Form Lemma Feats", "{stem} {stem} Case=Nom|Number=Sing", "{stem}s {stem} Case=Nom|Number=Plur"),
            {"form": "Form", "features": ["Lemma", "Feats"], "feature_separator": "|"},
        ),
        (
            ("Word Lemma Getal", "{stem} {stem} ev", "{stem}s {stem} mv"),
            {"form": "Word", "features": ["Lemma", "Getal"]},
        ),
        (("Word Frequency", "{stem} 4.85", "{stem}s 2.3"), {"form": "Word", "features": ["Word"]}),
    ],
    ids=["Lexique", "ELP", "SUBTLEX", "unnamed lexeme", "UD features", "full paradigm", "log frequency"],
)
def test_columns_are_guessed(rows, expected):
    assert guess_kind(path := write_paradigms(*rows), Table()) == "table"
    assert guess_columns(path, Table(), None) == expected


@pytest.mark.parametrize(
    ("text", "form", "frequency"),
    [
        ("word 90\npola 45\nsenu 3\n", "1", "2"),
        ("  90 pola\n   4 senu\n", "2", "1"),
        ("1\tpola\t9\n2\tsenu\t4\n", "2", "3"),
    ],
    ids=["FrequencyWords", "uniq -c", "Leipzig"],
)
def test_frequency_list_has_no_header(text, form, frequency):
    expected = {"header": "false", "form": form, "features": [form], "frequency": frequency}
    assert guess_columns(write("counts.txt", text), Table(), None) == expected


@pytest.mark.parametrize(
    ("rows", "setting"),
    [
        (("kepa", "{stem}", "{stem}s"), r"dataset\.header=false"),
        (("Vorm Omgekeerd Count", "{stem} {reverse} 1", "{stem}s s{reverse} 2"), r"dataset\.form=.*Vorm.*Omgekeerd"),
        (("Word Lemma Getal", "{stem} {stem} a{n}", "{stem}s {stem} b{n}"), r"dataset\.features=\[Lemma,Getal\]"),
        (("Word Concept Number", "{stem} c{n} sg", "{stem}s c{n} pl"), r"dataset\.features=\[Concept,Number\]"),
        (("Details  Times\nItem Type RT", "{stem} word 500", "{stem}s nonword 600"), r"header=2 or dataset\.header=1"),
    ],
    ids=["header", "form", "feature", "lexeme", "two header rows"],
)
def test_insufficient_evidence_names_deciding_setting(rows, setting):
    with pytest.raises(InputError, match=setting):
        guess_columns(write_paradigms(*rows), Table(), None)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("cues\toutcomes\na_b\tone\n", "pyndl"),
        ("# text = a\n1\ta\ta\tX\t_\t_\t0\troot\t_\t_\n", "conllu"),
        ("pola\tpolas\tN|PL\tpola|s\n", "unimorph"),
        (";;; a comment\nPOLA  P OW1 L AH0\nSENU  S EH1 N\n", "cmudict"),
        ("pola\tP OW1 L AH0\nsenu\tS EH1 N\n", "cmudict"),
        ("pola p o l a\nsenuk s e n u k\n", "cmudict"),
        ("Word Case Number\npola NOM SG\npolas NOM PL\n", "table"),
        ("Phones\np o l a\ns e n u k\nt i k\n", "table"),
    ],
)
def test_kind_is_guessed_from_content(text, kind):
    assert guess_kind(write("data.txt", text), Table()) == kind


@pytest.mark.parametrize("header", ["", "2 4\n", '"","V1","V2","V3","V4"\n'])
def test_vectors_are_no_lexicon(header):
    with pytest.raises(InputError, match="semantics=embeddings"):
        guess_kind(write("data.txt", f"{header}pola 0.1 -0.2 0.3 0.4\nsenu -0.5 0.6 0.7 0.8\n"), Table())


@pytest.mark.slow
def test_word_list_gives_command_only_after_header_is_stated(cli):
    write("list.txt", "\n".join(STEMS))
    (asked := cli("inspect", "list.txt", ok=False)).refused("dataset.header=false")
    assert "ldl-exp" not in asked.out
    assert "give 4 words" in cli("inspect", "list.txt", "dataset.header=false").out


def get_proposed_settings(cli, path, word_count):
    output = cli("inspect", path).out
    assert f"give {word_count:,} words" in output
    return shlex.split(output.splitlines()[-1])[1:]


def format_table_settings(form, features, *others):
    return ["dataset=table", f"dataset.form={form}", f"dataset.features=[{features}]", *others]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "word_count", "expected"),
    [
        ("verbs.csv", 360, format_table_settings("Form", "Verb,Person,Number,Tense", "dataset.frequency=Count")),
        ("experiment/words.csv", 450, format_table_settings("Word", "Word", "dataset.frequency=Count", "split=none")),
        ("experiment/trials.csv", 960, format_table_settings("Stimulus", "Stimulus", "split=none")),
    ],
)
def test_command_for_documented_table_runs_on_every_row(cli, name, word_count, expected):
    settings = get_proposed_settings(cli, DOCS / name, word_count)
    assert [settings[0], *settings[2:]] == expected
    cli(*settings, "production=[]", "hydra.run.dir=out", "tracking.enabled=false")
    metrics = json.loads(Path("out/metrics.json").read_text())
    assert metrics["train/rows"] + metrics.get("heldout/rows", 0) == word_count


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "word_count", "expected"),
    [
        ("english.csv", 9089, format_table_settings("Word", "Word", "dataset.frequency=Freq", "split=none")),
        ("english_trials.csv", 2000, format_table_settings("Stimulus", "Stimulus", "split=none")),
        ("french_mini.csv", 199, format_table_settings("Orthography", "Lexeme,Tense,Aspect,Person,Number,Gender,Mood")),
        (
            "kinyarwandaVerbsExtensionsSylJuliaTestCombo.csv",
            11528,
            format_table_settings("Word", "Lexeme,Person,Number,Tense,Voice,Mood,Extension,Aspect"),
        ),
        ("latin.csv", 672, format_table_settings("Word", "Lexeme,Person,Number,Tense,Voice,Mood")),
        (
            "kazakh/kazakh_nouns_10k.txt",
            9996,
            format_table_settings("Word", "Lexeme,Case,Number,Possession", "dataset.frequency=Frequency"),
        ),
        ("unimorph_swc.tsv", 10092, ["dataset=unimorph"]),
        ("sigmorphon2021/eng.judgements.dev", 158, ["dataset=unimorph", "cues.separator= "]),
        ("sigmorphon2022/ang.dev", 866, ["dataset=unimorph"]),
        ("treebank", 6293, ["dataset=conllu"]),
    ],
)
def test_command_for_real_table(cli, data, name, word_count, expected):
    settings = get_proposed_settings(cli, data / name, word_count)
    assert [settings[0], *settings[2:]] == expected
