"""Whole commands that have a time to keep."""

import gzip
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
from playwright.sync_api import sync_playwright

from benchmarks.harness import COMMAND, Tables, data, ldl, median, process, table, timed
from benchmarks.inputs import write_vectors

PAPER = ("dataset=kinyarwanda", "cues=syllable2")
BUNDLE = "Lexeme=guca,Person=one,Number=sg,Tense=past,Voice=active,Mood=indicative,Extension=neutral,Aspect=perfective"
_READ = """
import pathlib, sys
from ldl_exp.data.readers.word_vectors import scan_word_vectors
wanted = set(open("wanted.txt").read().split())
assert scan_word_vectors(pathlib.Path(sys.argv[1]), wanted).vectors.keys() == wanted
"""
_RENDER = """
import pathlib, sys, time, ldl_exp
from ldl_exp.report import page
results = ldl_exp.run(*sys.argv[1:])
start = time.perf_counter()
pathlib.Path("report.html").write_text(page.render(results, "report", {}), encoding="utf-8")
print(time.perf_counter() - start)
"""


def _ui() -> float:
    with subprocess.Popen([*COMMAND, "ui", "--no-browser"], stdout=subprocess.PIPE) as server:
        seconds, line = timed(server.stdout.readline)
        assert b"http://" in line
        server.terminate()
    return seconds


def _vectors() -> list[list[str]]:
    words = pd.read_csv(next(data().glob("kinyarwandaVerbs*.csv")), sep=";")["Word"].unique().tolist()
    Path("wanted.txt").write_text("\n".join(words))
    rows = []
    for name, label in (("v.vec", "text"), ("v.vec.gz", "gzipped text"), ("v.bin", "binary")):
        if name.endswith(".gz"):
            with open("v.vec", "rb") as plain, gzip.open(name, "wb", compresslevel=1) as packed:
                shutil.copyfileobj(plain, packed)
        else:
            write_vectors(Path(name), words, 2_000_000, binary=label == "binary")
        read = process([sys.executable, "-c", _READ, name])
        rows.append(
            [
                f"11,414 of 2 million vectors of 300 values, {label}",
                f"{read.seconds:.1f} s, {1074 * read.gib:.0f} MB",
                "30 s, 500 MB",
            ]
        )
    return rows


def _beam() -> str:
    rows = []
    for cues in ("letter3", "syllable2", "syllable3"):
        run = ldl("dataset=kinyarwanda", f"cues={cues}", "production=beam")
        times = [*(run.metrics[f"seconds/{stage}"] for stage in ("beam training", "beam", "model")), run.seconds]
        rows.append([cues, *(f"{seconds:.1f} s" for seconds in times)])
    return table(["Cues", "Training", "Decoding all 11,528 words", "`seconds/model`", "Whole process"], rows)


def _report() -> str:
    """As the run makes it: first thing in its process, so with the template's compilation."""
    seconds = median(lambda: float(process([sys.executable, "-c", _RENDER, *PAPER]).output))
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))

        def show() -> None:
            (page := browser.new_page()).goto(Path("report.html").absolute().as_uri())
            page.locator("#list button").first.wait_for()

        opening = median(lambda: timed(show)[0])
    size = Path("report.html").stat().st_size / 1e6
    figures = f"has {size:.1f} MB, takes {seconds:.2f} s to make, and opens in Chromium in {opening:.2f} s"
    return f"The report of that Kinyarwanda run {figures}.\nTarget: 5 MB, 0.3 s more than a report without words, 1 s."


def measure() -> Tables:
    yield "beam-times", _beam()
    model = ldl(*PAPER, "production=[learn,build,beam]", "save_model=true").folder
    plain = median(lambda: ldl(*PAPER).seconds)
    times = {
        "`ldl-exp`": (median(lambda: ldl().seconds), 1.7),
        "`ldl-exp --help`": (median(lambda: process([*COMMAND, "--help"]).seconds), 1),
        "`ldl-exp dataset=kinyarwanda cues=syllable2`": (plain, None),
        "what `measures=true` adds to that": (median(lambda: ldl(*PAPER, "measures=true").seconds) - plain, 15),
        "`ldl-exp tune` on it, 100 trials": (ldl("tune", *PAPER).seconds, 60),
        "`ldl-exp predict` with its model, three forms": (
            median(lambda: process([*COMMAND, "predict", model, "--forms", "ndaca", "uraca", "ndapfu"]).seconds),
            2,
        ),
        "the same, one meaning by all three algorithms": (
            median(lambda: process([*COMMAND, "predict", model, "--features", BUNDLE]).seconds),
            2,
        ),
        "`ldl-exp ui`, until it answers": (median(_ui), 10),
    }
    rows = [[name, f"{seconds:.2f} s", f"{target} s" if target else "–"] for name, (seconds, target) in times.items()]
    yield "report", _report()
    yield "commands", table(["Whole process", "Measured", "Target"], rows + _vectors())
