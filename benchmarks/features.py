"""What a study adds to a plain run, through the command, a sweep and Python, on three lexicons.

Counts, response times and nonwords are synthetic on all of them.
"""

from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd

import ldl_exp
from benchmarks.harness import COMMAND, Tables, data, ldl, process, table, timed
from benchmarks.inputs import nouns

BASE = (
    *("dataset=table", "dataset.path=w.csv", "dataset.features=[Lexeme,Cell]", "dataset.frequency=Count"),
    *("semantics.dimensions=300", "split=random", "evaluate=[heldout]"),
)
LIGHT = (*BASE, "production=[]")
STIMULI = ("stimuli.path=trials.csv", "stimuli.participant=Subject")
FOUR = (*LIGHT, *STIMULI, "stimuli.measures=[L1Shat,L1Chat,SemanticDensity,NNC]")
PHASES = "phases.steps=[{filter:'Count>=2',events:20000},{events:20000}]"
ANALOGY = (*BASE, "production=analogy", "analogy.base=Lexeme", "analogy.steps=300")
RUNS = {
    "comprehension alone": LIGHT,
    "`split.by`, and `group_by`": (*LIGHT, "split.by=Lexeme", "group_by=Cell"),
    "stimuli, four measures": FOUR,
    "stimuli with primes, 18 measures": (*LIGHT, *STIMULI, "stimuli.prime=Prime"),
    "learning by trial, and responses": (*FOUR, "stimuli.learn=true", "stimuli.rate=0.00001", "behaviour.column=RT"),
    "two phases of 20,000 events": (*LIGHT, "solver=widrow_hoff", "solver.curve_points=3", PHASES),
    "analogy with a base, 300 steps": ANALOGY,
    "a deep F, one epoch": (*LIGHT, "solver=deep", "solver.epochs=1"),
    "`cues.n=[2,3]`, composed meanings": (*LIGHT, "cues.n=[2,3]", "semantics.composed=true"),
    "50 components, Euclidean distance": (*LIGHT, "cues.components=50", "similarity=euclidean"),
}
_MOST_TRIALS, _MOST_WUGS = 4000, 500
Row = tuple[str, float | None, float | None, float | None]  # the command, a job of a sweep, Python


def _lexicons() -> Iterator[tuple[str, pd.DataFrame]]:
    small, large = (
        words.assign(Cell=words["Case"] + ";" + words["Number"]) for words in (nouns(5, 10), nouns(2500, 20))
    )
    file, columns = data("sigmorphon2022/vep_large.train"), ["Lexeme", "Word", "Cell"]
    yield "100 words", small
    yield "Veps", pd.read_csv(file, sep="\t", names=columns, quoting=3, keep_default_na=False)
    yield "100,000 words", large


def _write_inputs(words: pd.DataFrame) -> pd.DataFrame:
    """Returns the wugs. A nonword or wug is a word or lexeme written backwards."""
    rng, count = np.random.default_rng(0), min(len(words), _MOST_TRIALS)
    words.assign(Count=rng.zipf(2.5, len(words)).clip(max=10_000)).to_csv("w.csv", index=False)
    shown, primes = rng.choice(words["Word"].tolist(), (2, count))
    stimuli = [form[::-1] if number % 2 else form for number, form in enumerate(shown)]
    columns = {"Subject": np.arange(count) * 2 // count, "Stimulus": stimuli, "Prime": primes}
    pd.DataFrame(columns | {"RT": rng.integers(400, 900, count)}).to_csv("trials.csv", index=False)
    sample = words.sample(min(len(words), _MOST_WUGS), random_state=0)
    wugs = sample[["Cell"]].assign(Base=sample["Lexeme"].str[::-1], Form=sample["Word"].str[::-1])
    wugs.to_csv("wugs.csv", index=False)
    return wugs


def _runs() -> Iterator[Row]:
    for name, settings in RUNS.items():
        python = timed(lambda settings=settings: ldl_exp.run(*settings).metrics)[0]
        yield name, ldl(*settings).seconds, ldl("-m", *settings, "seed=1,2").seconds / 2, python


def _questions(words: pd.DataFrame, wugs: pd.DataFrame) -> Iterator[Row]:
    ldl_exp.run(*ANALOGY).model.save("model")
    cells, base, predict = wugs[["Cell"]], wugs["Base"], (*COMMAND, "predict", "model", "--features-file", "wugs.csv")
    for name, flags, action in (
        ("wugs, by analogy", [], lambda model: model.produce(cells, base=base)),
        ("scoring forms", ["--candidate-column", "Form"], lambda m: m.score_forms(wugs["Form"], cells, base=base)),
    ):
        command = process([*predict, *flags, "--output", f"{name}.csv"]).seconds
        yield name, command, None, timed(lambda action=action: action(ldl_exp.load_model("model")))[0]
    forms, meanings = words["Word"].tolist(), np.random.default_rng(0).normal(size=(len(words), 300))
    seconds, model = timed(lambda: ldl_exp.LDL().fit(forms, meanings))
    yield "`LDL.fit`", None, None, seconds
    yield (
        "`partial_fit` of the wugs",
        None,
        None,
        timed(lambda: model.partial_fit(base.tolist(), meanings[: len(base)]))[0],
    )
    study = (*FOUR, "behaviour.column=RT", "tuning.metric=behaviour/r2", "tuning.trials=4")
    yield (
        "`tune` for responses, 4 trials",
        ldl("tune", *study).seconds,
        None,
        timed(lambda: ldl_exp.tune(*study, "seed=2"))[0],
    )


def measure() -> Tables:
    rows: dict[str, list[str]] = {}
    header = ["Seconds: command / sweep / Python"]
    for number, (lexicon, words) in enumerate(_lexicons()):
        header.append(lexicon)
        Path(str(number)).mkdir()
        with chdir(str(number)):
            wugs = _write_inputs(words)
            ldl("dataset.lexemes=1")  # creates this folder's store
            for settings in RUNS.values() if number == 0 else ():  # loads or compiles all that is needed
                ldl_exp.run(*settings)
            for name, *times in (*_runs(), *_questions(words, wugs)):
                cell = " / ".join("–" if t is None else f"{t:.1f}" if t >= 1 else f"{t:.2f}" for t in times)
                rows.setdefault(name, []).append(cell)
    yield "features", table(header, ([name, *cells] for name, cells in rows.items()))
