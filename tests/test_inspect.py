"""`ldl-exp inspect`: what it shows, and that the command it gives runs."""

import json
import os
import shlex
from pathlib import Path

import pytest
from packages import CLDF, PARALEX, write_package
from support import write, write_vectors

FILES = {
    "my verbs.csv": ("Verb;Form;Tense;Freq\ngo;went;pst;3\ngo;goes;prs;4\nbe;-;pst;\nbe;is;prs;1\n", "table", 3),
    "u.tsv": ("go\twent\tV;PST\ngo\tgoes\tV;PRS\n", "unimorph", 2),
    "wide.csv": ("verb,prs.1,prs.2,pst.1\nmika,mikan,mikas,mikat\nsulo,sulon,sulos,sulot\n", "wide", 6),
    "phones.tsv": ("cat\tk a t\ndog\td ɒ g\nzoo\tz uː\n", "table", 3),
    "list.txt": ("Word\ncat\ndog\n", "table", 2),
}


def proposed(cli, *arguments):
    shown = cli("inspect", *arguments).out
    assert os.listdir("runs") == ["mlflow.db"]
    program, *settings = shlex.split(shown.splitlines()[-1])
    assert program == "ldl-exp"
    cli(*settings, "hydra.run.dir=out", "tracking.enabled=false")
    return shown, json.loads(Path("out/metrics.json").read_text())


@pytest.mark.slow
@pytest.mark.parametrize("name", FILES)
def test_the_proposed_command_runs_on_every_word(cli, name):
    text, kind, words = FILES[name]
    shown, metrics = proposed(cli, write(name, text).name)
    assert f"dataset={kind}" in shown and f"give {words} words" in shown
    assert metrics["train/words"] + metrics.get("heldout/words", 0) == words


@pytest.mark.slow
def test_datasets_by_their_folder(cli):
    write_package("verbs", PARALEX)
    write_package("list", CLDF)
    assert "p i t͡s | i t͡s aɪ" in proposed(cli, "verbs")[0]
    assert "as dataset=cldf" in cli("inspect", "list", "dataset.filter=[Language_ID=south]").out


@pytest.mark.slow
def test_it_shows_cues_features_gaps_and_coverage_under_a_runs_settings(cli):
    write("t.csv", FILES["my verbs.csv"][0])
    write_vectors("v.vec", ["went", "goes"], dimensions=5)
    shown, _ = proposed(cli, "t.csv", "cues=syllable2", "semantics=embeddings", "semantics.path=v.vec")
    for part in ("#.we | we.nt | nt.#", "pst, prs", "t.csv, line 4", "cover 2 of 3 words", "Without one: is"):
        assert part in shown
    assert "dataset.frequency=Freq" in shown


@pytest.mark.slow
def test_a_dataset_needs_no_file(cli):
    assert "288 words" in cli("inspect", "dataset.lexemes=1").out


@pytest.mark.parametrize(("arguments", "message"), [([], "Name a file"), (["absent.csv"], "There is no file")])
def test_without_a_file(cli, arguments, message):
    cli("inspect", *arguments, ok=False).refused(message)
