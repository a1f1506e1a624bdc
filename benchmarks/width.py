"""Every feature through the command and the Python API, on 100 words and on 100,000."""

from collections.abc import Iterator
from contextlib import chdir
from dataclasses import replace
from pathlib import Path

import numpy as np

import ldl_exp
from benchmarks.harness import COMMAND, Tables, ldl, process, table, timed
from benchmarks.inputs import FEATURES, nouns, write_vectors
from ldl_exp.report import page
from ldl_exp.runner.outputs import write_results
from ldl_exp.tracking.record import Record
from ldl_exp.tracking.tracker import Tracker

SIZES = {100: (5, 10), 100_000: (2500, 20)}  # lexemes, cases
TABLE = ("dataset=table", "dataset.path=w.csv", FEATURES, "dataset.frequency=Count")
SIMULATED = ("semantics.dimensions=300",)
BASE = (*TABLE, *SIMULATED, "evaluate=[heldout]")
LIGHT = ("evaluate=[heldout]", "production=[]")
BARE = (*TABLE, *SIMULATED, *LIGHT)
# Name: the settings, and the stages that are the feature's own.
RUNS = {
    "**the model**: learn and build, all words": ((*TABLE, *SIMULATED), "model"),
    "read CSV": (BARE, "load"),
    "read xlsx": ((*BARE, "dataset.path=w.xlsx"), "load"),
    "read UniMorph": (("dataset=unimorph", "dataset.path=w.tsv", *SIMULATED, *LIGHT), "load"),
    "read a .npy matrix": ((*TABLE, *LIGHT, "semantics=matrix", "semantics.path=s.npy"), "load"),
    "read a text matrix": ((*TABLE, *LIGHT, "semantics=matrix", "semantics.path=s.txt"), "load"),
    "read text embeddings": ((*TABLE, *LIGHT, "semantics=embeddings", "semantics.path=v.vec"), "load"),
    "read binary embeddings": ((*TABLE, *LIGHT, "semantics=embeddings", "semantics.path=v.bin"), "load"),
    "split careful, syllable cues": ((*BARE, "cues=syllable2"), "split cues"),
    "split random": ((*BARE, "split=random"), "split"),
    "split column": ((*BARE, "split=column"), "split"),
    "split files": ((*BARE, "split=files", "split.train=train.csv", "split.heldout=heldout.csv"), "load split"),
    "split paradigm": ((*BARE, "split=paradigm", "split.cells=[Case=c1]"), "split"),
    "split kfold, 3 folds": ((*BARE, "split=kfold", "split.k=3"), "split"),
    "solver frequency": ((*BARE, "solver=frequency"), "fit"),
    "solver widrow_hoff, F and G": ((*BASE, "solver=widrow_hoff", "production=build"), "fit curves"),
    "learn": ((*BASE, "production=learn"), "support learn"),
    "build": ((*BASE, "production=build"), "support build"),
    "beam": ((*BASE, "production=beam"), "beam beam_training"),
    "measures": ((*BASE, "production=learn", "measures=true"), "measures"),
}
Row = tuple[str, float | None, float | None, float | None]  # command, API, own step


def write_inputs(lexemes: int, cases: int) -> None:
    words = nouns(lexemes, cases)
    words["Split"] = np.where(words.index % 11 == 0, "heldout", "train")
    words.to_csv("w.csv", index=False)
    words.to_excel("w.xlsx", index=False)
    words.assign(tags="N;" + words["Case"].str.upper() + ";" + words["Number"].str.upper())[
        ["Lexeme", "Word", "tags"]
    ].to_csv("w.tsv", sep="\t", index=False, header=False)
    for part, rows in words.groupby("Split"):
        rows.to_csv(f"{part}.csv", index=False)
    words["Word"].to_csv("forms.txt", index=False, header=False)
    meanings = np.random.default_rng(0).normal(size=(len(words), 300))
    np.save("s.npy", meanings)
    np.savetxt("s.txt", meanings, fmt="%.4f")
    for name in ("v.vec", "v.bin"):
        write_vectors(Path(name), words["Word"].unique().tolist(), 2 * len(words), binary=name == "v.bin")


def _runs() -> Iterator[Row]:
    for name, (settings, stages) in RUNS.items():
        api, metrics = timed(lambda settings=settings: ldl_exp.run(*settings).metrics)
        own = sum(metrics[f"seconds/{stage.replace('_', ' ')}"] for stage in stages.split())
        yield name, ldl(*settings).seconds, api, own


def _outputs() -> Iterator[Row]:
    results, record = ldl_exp.run(*TABLE, *SIMULATED), Record("logged", "run", "ldl_exp", metrics={})
    yield "report.html, all words", None, None, timed(lambda: page.render(results, "report", {}))[0]
    (folder := Path("files")).mkdir()
    yield "all files of a run", None, None, timed(lambda: write_results(results, "report", {}, folder))[0]
    record = replace(record, kind="trial", metrics=results.metrics, files=[path.name for path in folder.iterdir()])
    Tracker(True).start(record)
    record.end()
    yield "logging them to an open store", None, None, timed(lambda: Tracker(True).finish(record, folder))[0]
    yield "saving the model", None, None, timed(lambda: results.model.save("model"))[0]
    forms, cells = Path("forms.txt").read_text().split(), results.words[["Lexeme", "Case", "Number"]]
    for name, flags, action in (
        ("predict, all forms", ["--forms-file", "forms.txt"], lambda model: model.understand(forms)),
        (
            "predict, a tenth of the meanings",
            ["--features-file", "heldout.csv"],
            lambda model: model.produce(cells[::11]),
        ),
    ):
        command = process([*COMMAND, "predict", "model", *flags, "--output", f"{flags[0][2:]}.csv"])
        yield name, command.seconds, timed(lambda action=action: action(ldl_exp.load_model("model")))[0], None


def _studies() -> Iterator[Row]:
    study = (*BASE, "tuning.trials=10")
    yield "tune, 10 trials", ldl("tune", *study).seconds, timed(lambda: ldl_exp.tune(*study, "seed=2"))[0], None
    yield (
        "sweep of 4 thresholds",
        ldl("-m", *BASE, "production=learn", "learn.threshold=0.01,0.02,0.05,0.1").seconds,
        None,
        None,
    )


def _compare() -> str:
    """On copies of one real run's record, under 100 settings and 5 seeds."""
    template = Record.load(ldl("dataset.lexemes=1", "tracking.enabled=false").folder)
    for i in range(500):
        params = template.params | {"seed": str(i % 5), "production.build.neighbors": str(1 + i // 5)}
        Tracker(True).finish(replace(template, params=params, run_id=None, uid=str(i)), None)
    command, api = process([*COMMAND, "compare"]).seconds, timed(ldl_exp.compare)[0]
    return f"`compare` over 500 runs takes {command:.1f} s as a command, with its files, and {api:.1f} s from Python."


def measure() -> Tables:
    rows: dict[str, list[str]] = {}
    for size, shape in SIZES.items():
        Path(str(size)).mkdir()
        with chdir(str(size)):
            write_inputs(*shape)
            ldl(*BASE, "solver=widrow_hoff", "solver.epochs=1", "production=[]")
            ldl_exp.run("dataset.lexemes=1", "production=[learn,build,beam]", "measures=true")
            for part in (_runs(), _outputs(), _studies()):
                for name, *times in part:
                    rows.setdefault(name, []).extend(
                        "" if t is None else f"{t:.2f}" if t < 10 else f"{t:.0f}" for t in times
                    )
    header = ["Seconds", *(f"{size:,}: {way}" for size in SIZES for way in ("command", "API", "own step"))]
    yield "width", table(header, ([name, *cells] for name, cells in rows.items()))
    Path("many").mkdir()
    with chdir("many"):
        yield "compare", _compare()
