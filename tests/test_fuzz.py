"""Whatever a file holds, a reader gives a result or an InputError of one line."""

import gzip
import io
import lzma
import zipfile
from functools import partial
from pathlib import Path

import numpy as np
import openpyxl
import pytest
import r_files
from hypothesis import given, settings
from hypothesis import strategies as st
from packages import CLDF, PARALEX, write_package
from reading import read_lexicon
from support import config

from ldl_exp import InputError
from ldl_exp.data.datasets.cmudict import Cmudict
from ldl_exp.data.datasets.conllu import Conllu
from ldl_exp.data.datasets.pyndl import Pyndl
from ldl_exp.data.datasets.table import Table
from ldl_exp.data.guessing import guess_columns, guess_kind
from ldl_exp.data.readers.matrices import read_matrix, read_matrix_file
from ldl_exp.data.readers.word_vectors import scan_word_vectors
from ldl_exp.data.stimuli import Stimuli

TABLE = config("dataset=table", "dataset.features=[L]", "dataset.frequency=N", "cues=syllable2")
UNIMORPH = config("dataset=unimorph")
WIDE = config("dataset=wide")
NUMBERED = config("dataset=table", "dataset.form=2", "dataset.features=[1]", "dataset.quotes=false")


def forms(settings):
    def read(path):
        lexicon = settings.dataset.lexicon([settings.dataset.read(path)])
        return settings.cues.read(lexicon.column(None, ""), lexicon.sheet.place).tokens

    return read


def vectors(path):
    (found := scan_word_vectors(path, {"a", "b c"})).check_missing({"a", "b c"} - found.vectors.keys())
    return found.vectors


def saved(save):
    save(buffer := io.BytesIO())
    return buffer.getvalue()


def workbook(buffer):
    book = openpyxl.Workbook()
    for row in (["Word", "L", "N"], ["a", "x", 1]):
        book.active.append(row)
    book.save(buffer)


def zipped(buffer):
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(zipfile.ZipInfo("t.csv"), "Word,L,N\nab,x,1\n", zipfile.ZIP_DEFLATED)


def in_package(files, name, *overrides):
    """The sample for one file of a dataset whose other files are sound."""
    read = forms(config(*overrides))
    return lambda path: write_package(".", {n: text for n, text in files.items() if n != name}) or read(Path()), files[
        name
    ].encode()


def guessed(path):
    return guess_kind(path, Table()), guess_columns(path, Table(), None)


def save_npz(buffer):
    """Without the time stamps of numpy.savez."""
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, array in {"words.npy": np.array(["a", "b c"]), "vectors.npy": np.eye(2)}.items():
            archive.writestr(zipfile.ZipInfo(name), saved(partial(np.save, arr=array)))


CONLLU = (
    b"# text = ab c.\n1-2\tab\t_\t_\t_\t_\t_\t_\t_\t_\n1\ta\ta\tX\t_\tA=B|C=D\t0\troot\t_\t_\n"
    b"2\tb\t_\tX\t_\t_\t1\tdep\t_\t_\n3\tc\tc\tX\t_\t_\t1\tdep\t_\tSpaceAfter=No\n4\t.\t.\tPUNCT\t_\t_\t1\tp\t_\t_\n"
)
R_WORDS = r_files.pack_characters(["a", "b c"])
R_FRAME = r_files.pack_data_frame(
    Word=R_WORDS, L=r_files.pack_integer_vector([1, 2], levels=R_WORDS), N=r_files.pack_sequence(2)
)
R_MATRIX = r_files.pack_doubles(
    [1, 2, 3, 5], dim=r_files.pack_integer_vector([2, 2]), dimnames=r_files.pack_list([R_WORDS, r_files.NIL])
)
PARALEX_WITH_COUNTS = PARALEX | {
    "verbs.package.json": PARALEX["verbs.package.json"].replace(
        "[{", '[{"name": "frequencies", "path": "n.csv"}, {', 1
    ),
    "n.csv": "freq_id,form,lexeme,cell,value,source\n1,1,,,3,a\n2,,lum,pst.sg,4,b\n",
}


def read_trials(path):
    return Stimuli(path=str(path)).read(responses="rt")


SAMPLES = {
    "trials.csv": (read_trials, b'stimulus,rt\n"<p class=""a"">a&amp;b</p>",[0.5]\n,null\n'),
    "trials.json": (read_trials, b'[{"stimulus": "<p>ab</p>", "rt": 1e2}, {"rt": null, "keys": [true]}]'),
    "results.csv": (read_trials, b"#\n# Columns below this comment are as follows:\n# 1. Stimulus.\n# 2. rt.\na,1\n"),
    "types.conllu": (partial(read_lexicon, Conllu()), CONLLU),
    "tokens.conllu": (partial(read_lexicon, Conllu(unit="token")), CONLLU),
    "words.dict": (partial(read_lexicon, Cmudict()), b";;; c\nab A1 B\nab(2) A0 B B # c\n"),
    "events.tab": (partial(read_lexicon, Pyndl()), b"cues\toutcomes\na_b\tx\nb_c\t\n"),
    "counts.txt": (guessed, b"ab 12\nba 3\nb 1\n"),
    "norms.tsv": (guessed, b"Title\n\nWord\tBase\tCase\tX\nabcs\tabc\ta\tu\nabce\tabc\tb\tv\n"),
    "t.rds": (forms(TABLE), r_files.serialize_rds(R_FRAME)),
    "t.rda": (forms(TABLE), b"RDX2\n" + r_files.serialize_rds(r_files.pack_pairs({"words": R_FRAME}))),
    "v.rds": (vectors, r_files.serialize_rds(R_MATRIX)),
    "v.npz": (vectors, saved(save_npz)),
    "v.csv": (vectors, b'"","V1","V2"\n"a",1.5,2\n"b c",3,4\n'),
    "ragged.txt": (lambda path: read_matrix_file(path, pad=True).values, b"[0.5, 1]\n2.5\n1,2,NA\n"),
    "n.csv": in_package(PARALEX_WITH_COUNTS, "n.csv", "dataset=paralex"),
    **{name: in_package(PARALEX, name, "dataset=paralex") for name in PARALEX},
    **{name: in_package(CLDF, name, "dataset=cldf", "dataset.filter=[Language_ID!=]") for name in CLDF if "/" in name},
    "t.csv.zip": (forms(TABLE), saved(zipped)),
    "u.xz": (forms(UNIMORPH), lzma.compress(b"go\twent\tV;PST\n")),
    "t.txt": (forms(TABLE), "Word\tL\tN\nab\tx\t1\nba\tx\t2\nTotal\t\t3\n".encode("utf-16")),
    "h.tsv": (forms(UNIMORPH), b"form\tlemma\ttags\na, ab\ta\tN;ABL(PL;PSS(1,SG))\tX\n-\ta\tN\n"),
    "wide.csv": (forms(WIDE), b"verb,a.1,b.2,n\ngo,went/wend,-,1\nbe,is,was,2\n"),
    "n.tsv": (forms(NUMBERED), b'a\t"ab\nb\tb#\n'),
    "g.csv": (guessed, b"Verb,Form,T,Freq\ngo,went,a,1\ngo,goes,b,2\n"),
    "S.txt": (read_matrix, b'"w" "x1" "x2"\n"a b" 1.5 2\n"c" 3 4\n'),
    "S.csv": (read_matrix, b",0,1\na,1.5,2\nb,3,4\n"),
    "t.csv": (forms(TABLE), b'Word,L,N\nab,x;y,1\n"c,d",NA;z,2.5\n'),
    "t.xlsx": (forms(TABLE), saved(workbook)),
    "u.tsv": (forms(UNIMORPH), b"go\twent\tV;PST\ngo\tgoes\tV;3\n"),
    "m.txt": (read_matrix, b"1 2.5\n3 4\n"),
    "m.npy": (read_matrix, saved(lambda buffer: np.save(buffer, np.eye(2)))),
    "v.vec": (vectors, b"2 2\na 1 2\nb c 3 4\n"),
    "v.txt": (vectors, b"a 1 2\nb c 3 4\n"),
    "v.gz": (vectors, gzip.compress(b"a 1 2\nb c 3 4\n", mtime=0)),
    "v.bin": (vectors, b"1 2\na " + np.array([1, 2], "<f4").tobytes()),
}
PIECES = [*(bytes([sign]) for sign in b'\n\r\t ,;|"#(.-09e\0\xff'), b"NA", b"Word", b"1e999", "\u0301\ufeff".encode()]
EDITS = st.lists(
    st.tuples(st.floats(0, 1), st.integers(0, 6), st.sampled_from(PIECES) | st.binary(max_size=4)), max_size=6
)


@pytest.mark.slow
@pytest.mark.parametrize("name", SAMPLES)
@settings(max_examples=200)
@given(EDITS)
def test_damaged_files(name, edits):
    read, content = SAMPLES[name]
    for place, length, piece in edits:
        at = int(place * len(content))
        content = content[:at] + piece + content[at + length :]
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(content)
    try:
        result = read(Path(name))
    except InputError as error:
        assert edits
        assert 20 < len(str(error)) < 2000
    else:
        assert len(result) or read is vectors
