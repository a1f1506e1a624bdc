"""Tables as linguists have them: with gaps, totals and variants, wide, packed, or without a header."""

import bz2
import gzip
import json
import lzma
import struct
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from support import source_of, words_of, write

import ldl_exp
from ldl_exp import InputError

TEXT = "Word,Lexeme,Tense,Count\nwähle,wählen,prs,3\nwählte,wählen,pst,4\nsage,sagen,prs,5\n"
WORDS = [("wähle", {"wählen", "prs"}), ("wählte", {"wählen", "pst"}), ("sage", {"sagen", "prs"})]
TABLE = ("dataset=table", "dataset.path=t.csv", "dataset.features=Lexeme,Tense")
COUNTED = (*TABLE, "dataset.frequency=Count")


@pytest.mark.slow
@pytest.mark.parametrize("gap", ["", "-", "----", "—", "–", "?", "#DEF#", "#MISSING#"])
def test_gaps_are_left_out_counted_and_listed(cli, gap):
    write("t.csv", TEXT.replace("sage,", f"{gap},sagen,imp,\nsage,"))
    shown = cli(*COUNTED, "split=none", "hydra.run.dir=out", "tracking.enabled=false").out
    assert pd.read_csv("out/words.csv")[["row", "Word"]].to_numpy().tolist() == [
        [0, "wähle"],
        [1, "wählte"],
        [3, "sage"],
    ]
    assert json.loads(Path("out/metrics.json").read_text())["rows_left_out"] == 1 and "1 row is a gap" in shown
    listed = pd.read_csv("out/left_out.csv")
    assert listed[["row", "Tense", "reason", "place"]].to_numpy().tolist() == [[2, "imp", "gap", "t.csv, line 4"]]


@pytest.mark.slow
@pytest.mark.parametrize("total", ["Total,,,12", ",Total,,12", "SUMME:,,,", "Yhteensä,,,12", "3,Total,,12"])
def test_a_total_is_no_word(total):
    write("t.csv", f"{TEXT}{total}\n")
    assert words_of(*COUNTED) == WORDS
    assert source_of(*COUNTED).lexicon.left_out["reason"].tolist() == ["total"]


@pytest.mark.slow
def test_a_total_is_told_from_the_word_without_features():
    write("s.txt", "1 2\n2 1\n3 1\n")
    plain = ("dataset=table", "dataset.path=t.csv", "semantics=matrix", "semantics.path=s.txt")
    write("t.csv", "Word,Count\nsum,1\ntotal,2\nzoo,3\nTotal,6\n")
    assert source_of(*plain).lexicon.rows.tolist() == [0, 1, 2]
    write("t.csv", "Word,Count\nsum,1\nzoo,2\ntotal,7\n")
    assert source_of(*plain).lexicon.rows.tolist() == [0, 1, 2]


@pytest.mark.slow
def test_the_word_total_with_its_features_stays():
    write("t.csv", f"{TEXT}total,total,prs,9\n")
    assert len(words_of(*COUNTED)) == 4


@pytest.mark.slow
@pytest.mark.parametrize("cell", ["sagte, sagete", "sagte / sagete", "sagte/sagete", "sagte;sagete", "sagte ~ sagete"])
def test_two_forms_in_a_cell(cell):
    write("t.csv", TEXT.replace("sage,", f'"{cell}",sagen,pst,1\nsage,'))
    with pytest.raises(InputError, match=r"line 4.*dataset\.variants=split"):
        words_of(*TABLE)
    assert words_of(*TABLE, "dataset.variants=whole")[2] == (cell, {"sagen", "pst"})
    variants = [(form, {"sagen", "pst"}) for form in ("sagte", "sagete")]
    assert words_of(*TABLE, "dataset.variants=split") == [*WORDS[:2], variants[0], WORDS[2], variants[1]]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("form", "lexeme"),
    [("hat gesagt", "sagen"), ("kam, sah", "kommen, sehen"), ("km/h", "kmh"), ("/za:g/", "sagen"), ("f@,to:", "foto")],
)
def test_other_forms_with_such_signs_stay_whole(form, lexeme):
    write("t.csv", f'{TEXT}"{form}","{lexeme}",pst,1\n')
    assert words_of(*TABLE)[3][0] == form


@pytest.mark.slow
def test_variants_keep_their_rows_meaning_and_part():
    table = pd.DataFrame({"Word": ["went, goed", "-", "is"], "L": ["go", "x", "be"], "N": [1, 2, 3]})
    meanings = np.array([[1.0, 2], [3, 5], [9, 4]])
    results = ldl_exp.run(table, "dataset.variants=split", "split=none", features="L", meanings=meanings)
    assert results.words[["row", "Word", "N"]].to_numpy().tolist() == [[0, "went", 1], [2, "is", 3], [3, "goed", 1]]
    np.testing.assert_array_equal(results.source.vectors, meanings[[0, 2, 0]])
    write("a.tsv", "go\twent, goed\tV;PST\n")
    write("b.tsv", "be\twas / were\tV;PST\n")
    words = ldl_exp.run("dataset=unimorph", "split=files", "split.train=a.tsv", "split.heldout=b.tsv").words
    assert dict(words[["form", "split"]].to_numpy()) == {
        "went": "train",
        "goed": "train",
        "was": "heldout",
        "were": "heldout",
    }


def test_variants_in_the_column_of_cues_are_refused():
    write("t.csv", 'Word,Lexeme,Tense,Syl\nsagte,sagen,pst,"sag.te, sa.ge.te"\n')
    with pytest.raises(InputError, match=r"line 2.*dataset\.form"):
        ldl_exp.run(*TABLE, "cues=tokens", "cues.column=Syl", "split=none")


WIDE = ("dataset=wide", "dataset.path=w.csv")
PARADIGMS = [
    ("amo", {"amare", "prs", "1sg"}),
    ("amavi", {"amare", "pst", "1sg"}),
    ("inquam", {"inquam.1", "prs", "1sg"}),
]


@pytest.mark.slow
@pytest.mark.parametrize(
    "text",
    [
        "lexeme,prs.1sg,pst.1sg\namare,amo,amavi\ninquam.1,inquam,\n",
        "Latin verbs\n\nVerb\tprs;1sg\tpst;1sg\namare\tamo\tamavi\ninquam.1\tinquam\t#DEF#\n",
        '"","gloss","Lemma","prs_1sg","pst 1sg","n"\n"1","love","amare","amo","amavi",3\n'
        '"2","say","inquam.1","inquam",NA,4\n',
        "verb;prs.1sg;pst.1sg\namare;amo;amavi\ninquam.1;inquam;-\nTotal;2;1\n",
    ],
)
def test_wide_tables(text):
    write("w.csv", text)
    assert words_of(*WIDE) == PARADIGMS


@pytest.mark.slow
def test_a_wide_tables_other_columns_describe_the_lexeme():
    write("w.csv", "verb,type,root,prs.1sg,pst.1sg,n\namare,a,am,amo,amavi/amai,7\n")
    named = ("dataset.features=lexeme,cell,type", "dataset.frequency=n", "dataset.cells=prs.1sg,pst.1sg")
    assert words_of(*WIDE, *named) == [
        (form, {"amare", "a", tense, "1sg"}) for form, tense in [("amo", "prs"), ("amavi", "pst"), ("amai", "pst")]
    ]
    assert source_of(*WIDE, *named).lexicon.frequency.tolist() == [7] * 3


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        ("verb,prs,pst\n,1sg,1sg\namare,amo,amavi\n", WIDE, "line 2: the lexeme is empty"),
        (TEXT, WIDE, "dataset=table"),
        ("verb,prs,pst\namare,amo,amavi\n", ("dataset=table", "dataset.path=w.csv"), "dataset=wide"),
    ],
)
def test_a_table_of_the_other_shape_is_refused(text, settings, message):
    write("w.csv", text)
    with pytest.raises(InputError, match=message):
        words_of(*settings)


NUMBERED = ("dataset=table", "dataset.path=t.csv", "dataset.form=2", "dataset.features=[1]")


@pytest.mark.slow
@pytest.mark.parametrize("separator", ["\t", ",", "\\"])
def test_columns_by_number_lose_no_row(separator):
    write("t.csv", "cat|k a t\ndog|d o g\ncat|k a t\n".replace("|", separator))
    assert words_of(*NUMBERED) == [("k a t", {"cat"}), ("d o g", {"dog"}), ("k a t", {"cat"})]
    with pytest.raises(InputError, match="no header, give the columns' numbers"):
        words_of(*NUMBERED[:2])


@pytest.mark.slow
def test_numbers_do_not_make_a_header_a_word():
    write("t.csv", "lemma,form\ngo,went\n")
    with pytest.raises(InputError, match=r"looks like a header.*dataset\.header=false"):
        words_of(*NUMBERED)
    assert len(words_of(*NUMBERED, "dataset.header=false")) == 2


@pytest.mark.slow
@pytest.mark.parametrize("stressed", [['"ka', 'ta"ka', '"ta', '"a'], ['"ka', "taka", 'ta"', "a"]])
def test_quotation_marks_as_stress(stressed):
    write("t.csv", "Word\tSampa\n" + "".join(f"w{i}\t{form}\n" for i, form in enumerate(stressed)))
    settings = ("dataset=table", "dataset.path=t.csv", "dataset.features=Word")
    with pytest.raises(InputError, match=r"line 2.*dataset\.quotes=false"):
        words_of(*settings)
    assert [form for form, _ in words_of(*settings, "dataset.form=Sampa", "dataset.quotes=false")] == stressed


@pytest.mark.slow
@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_excels_unicode_text(encoding):
    write("t.csv", "\ufeff" + TEXT.replace(",", "\t").replace("\n", "\r\n"), encoding)
    assert words_of(*TABLE) == WORDS


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)


@pytest.mark.slow
@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("xz", lzma), ("bz2", bz2)])
def test_packed_tables(suffix, module):
    file = Path(f"t.csv.{suffix}")
    file.write_bytes(module.compress(TEXT.encode()))
    assert words_of(*TABLE, f"dataset.path={file}") == WORDS
    file.write_bytes(file.read_bytes()[:-12])
    with pytest.raises(InputError, match="cannot be read to its end"):
        words_of(*TABLE, f"dataset.path={file}")


@pytest.mark.slow
def test_zip_archives():
    zipped("t.zip", {"data/": "", "__MACOSX/data/._t.csv": "junk", "data/.DS_Store": "junk", "data/t.csv": TEXT})
    assert words_of(*TABLE, "dataset.path=t.zip") == WORDS
    zipped("t.zip", {"a.csv": TEXT, "b.csv": TEXT})
    with pytest.raises(InputError, match=r"2 files \(a.csv, b.csv\)\. Unpack"):
        words_of(*TABLE, "dataset.path=t.zip")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "filling", "settings"),
    [
        ("t.zip", b"a" * 2**26, (*TABLE, "dataset.path=t.zip")),
        ("t.zip", b"a\n" * 2**22, ("dataset=unimorph", "dataset.path=t.zip")),
        ("t.xlsx", b"a" * 2**26, (*TABLE, "dataset.path=t.xlsx")),
        ("t.zip", b"0" * 2**26, ("semantics=matrix", "semantics.path=t.zip")),
    ],
    ids=["table", "lines", "workbook", "matrix"],
)
def test_a_small_archive_of_a_huge_file_is_refused(name, filling, settings):
    zipped(name, {"content": filling})
    with pytest.raises(InputError, match="unpacks to too much"):
        source_of(*settings)


def record(kind, content=b""):
    """Of a binary workbook: its type and its length, in seven bits a byte, and its content ([MS-XLSB] 2.1.4)."""

    def number(value):
        return bytes([value]) if value < 128 else bytes([value & 127 | 128, value >> 7])

    return number(kind) + number(len(content)) + content


def wide_string(text):
    return struct.pack("<I", len(text)) + text.encode("utf-16-le")


@pytest.mark.slow
def test_a_binary_workbook_with_a_chart_sheet():
    sheets = {"chart": "chartsheets/sheet1.bin", "verbs": "worksheets/sheet1.bin"}
    listed = (
        record(156, struct.pack("<II", 0, i) + wide_string(f"r{i}") + wide_string(name))
        for i, name in enumerate(sheets)
    )
    links = "".join(f'<Relationship Id="r{i}" Target="{target}"/>' for i, target in enumerate(sheets.values()))
    cells = b"".join(
        record(0, struct.pack("<I", row) + bytes(21))
        + b"".join(record(6, struct.pack("<II", i, 0) + wide_string(cell)) for i, cell in enumerate(line.split(",")))
        for row, line in enumerate(TEXT.split())
    )
    zipped(
        "t.xlsb",
        {
            "xl/workbook.bin": record(143) + b"".join(listed) + record(144) + record(132),
            "xl/_rels/workbook.bin.rels": f"<Relationships>{links}</Relationships>",
            "xl/chartsheets/sheet1.bin": record(129) + record(130),
            "xl/worksheets/sheet1.bin": record(148, struct.pack("<4I", 0, 3, 0, 3)) + record(145) + cells + record(146),
        },
    )
    assert words_of(*TABLE, "dataset.path=t.xlsb") == WORDS


@pytest.mark.slow
@pytest.mark.parametrize(
    ("marks", "heldout"), [([True, False, False], "true"), ([0, 1, 1], "0"), (["test", "train", "dev"], "test")]
)
def test_a_split_column_asks_which_value_is_held_out(marks, heldout):
    book = openpyxl.Workbook()
    for row in [["Word", "Split"], *zip(["ab", "ba", "aba"], marks, strict=True)]:
        book.active.append(row)
    book.save("t.xlsx")
    settings = ("dataset=table", "dataset.path=t.xlsx", "dataset.features=Word", "split=column")
    with pytest.raises(InputError, match=r"Which of .* means held out\? .*split\.heldout="):
        ldl_exp.run(*settings)
    assert ldl_exp.run(*settings, f"split.heldout={heldout}").words["split"].tolist() == ["heldout", "train", "train"]
    with pytest.raises(InputError, match="No row has Split=maybe"):
        ldl_exp.run(*settings, "split.heldout=maybe")


@pytest.mark.slow
def test_the_entry_for_the_word_word_is_no_header():
    write("w.tsv", "haus\th aʊ s\nmaus\tm aʊ s\nword\tv ɔ t\nzug\tts uː k\n")
    with pytest.raises(InputError, match="no column 'Word'.*no header"):  # noqa: RUF043
        words_of("dataset=table", "dataset.path=w.tsv")
    for title in ("A list of words\n", "Words\n\n"):
        write("w.tsv", f"{title}Word\nhaus\nmaus\n")
        assert [form for form, _ in words_of("dataset=table", "dataset.path=w.tsv", "dataset.features=Word")] == [
            "haus",
            "maus",
        ]


@pytest.mark.slow
@pytest.mark.parametrize("mark", ["N/A", "n/a", "NULL", "NaN"])
def test_marks_for_no_value_are_gaps_in_a_wide_table(mark):
    write("w.csv", f"lexeme,sg,pl\nnull,null,nulls\nnan,nan,{mark}\n")
    assert [form for form, _ in words_of("dataset=wide", "dataset.path=w.csv")] == ["null", "nulls", "nan"]
