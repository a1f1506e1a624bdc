"""Stimuli and learning from trial to trial on the English lexicon, with the four measures of JudiLing's reference."""

import string

import numpy as np
import pandas as pd

import ldl_exp
from benchmarks.harness import COMMAND, Tables, data, ldl, median, process, table, timed
from ldl_exp.model.measures import NAMES

JUDILING_SECONDS = 22.1
FOUR = ["L1Shat", "L1Chat", "SemanticDensity", "NNC"]
ENGLISH = (
    *("dataset=table", f"dataset.path={data('english.csv')}", "dataset.frequency=Freq", "split=none"),
    *("semantics=embeddings", f"semantics.path={data('english_300d.txt.gz')}"),
)
LEARNING = ("stimuli.learn=true", "stimuli.nonword=not,word")
CHOSEN = ("production=[]", f"stimuli.measures={','.join(FOUR)}")
REFERENCE = f"stimuli.path={data('english_trials.csv')}"


def _write_long_list(participants: int, trials: int) -> None:
    """Synthetic. Half are words; a nonword is a word with one letter changed. Each participant has another order."""
    rng, words = np.random.default_rng(0), pd.read_csv(data("english.csv"), keep_default_na=False)["Word"].tolist()
    known, nonwords = set(words), {}
    while len(nonwords) < trials // 2:
        word = words[rng.integers(len(words))]
        place = rng.integers(len(word))
        if (form := word[:place] + rng.choice(list(string.ascii_lowercase)) + word[place + 1 :]) not in known:
            nonwords[form] = None
    items = np.array([*nonwords, *np.resize(rng.permutation(words), trials - len(nonwords))])
    stimuli = np.concatenate([rng.permutation(items) for _ in range(participants)])
    columns = {"Subject": np.repeat(range(participants), trials), "Stimulus": stimuli}
    pd.DataFrame(columns | {"RT": rng.integers(400, 900, len(stimuli))}).to_csv("long.csv", index=False)


def _reference_rows() -> list[list[str]]:
    model, forms = ldl_exp.run(*ENGLISH, "production=[]").model, pd.read_csv(data("english_trials.csv"))["Stimulus"]
    theirs = pd.read_csv(data().parent / "reference/trials/english_letter3.learning.csv.gz")[FOUR]

    def learn() -> pd.DataFrame:
        return model.trials(forms, nonword=["not", "word"], names=FOUR)

    gap, seconds = (learn()[FOUR] - theirs).abs().max().max(), median(lambda: timed(learn)[0], 5)
    model.save("model")
    flags = ["--stimuli", data("english_trials.csv"), "--learn", "--nonword", "not", "word", "--measures", *FOUR]
    predict = process([*COMMAND, "predict", "model", *flags, "--output", "predicted.csv"])
    target = f"{JUDILING_SECONDS / 30:.2f} s"
    return [
        [
            f"2,000 reference trials, `model.trials` (largest gap from JudiLing {gap:.0e})",
            f"**{seconds:.2f} s**",
            "",
            target,
        ],
        ["the same, `ldl-exp predict`", "", f"{predict.seconds:.1f} s, {predict.gib:.2f} GiB", ""],
    ]


def _row(name: str, *settings: str, stage: str = "stimuli", target: str = "") -> list[str]:
    run = ldl(*ENGLISH, *settings)
    return [name, f"{run.metrics[f'seconds/{stage}']:.2f} s", f"{run.seconds:.1f} s, {run.gib:.2f} GiB", target]


def measure() -> Tables:
    _write_long_list(10, 29_000)
    long = ("stimuli.path=long.csv", "stimuli.participant=Subject", *CHOSEN)
    phases = "phases.steps=[{filter:'Freq>=2000',events:200000},{events:200000}]"
    rows = [
        *_reference_rows(),
        _row("the same, as a run", REFERENCE, *CHOSEN, *LEARNING),
        _row(
            "the same, with all 30 measures",
            REFERENCE,
            *LEARNING,
            "production=learn",
            f"stimuli.measures={','.join(NAMES)}",
        ),
        _row("10 participants of 29,000 trials", *long, *LEARNING, target="90 s, 2 GiB"),
        _row("the same without learning", *long),
        _row("the same, and the fit to their responses", *long, "behaviour.column=RT", stage="behaviour"),
        _row(
            "17 measures of all words, for `RTlexdec`", "production=[]", "behaviour.column=RTlexdec", stage="measures"
        ),
        _row(
            "two phases of 200,000 events, 20 points", "solver=widrow_hoff", "production=learn", phases, stage="curves"
        ),
    ]
    study = ldl(
        "tune", *ENGLISH, "production=[]", "behaviour.column=RTlexdec", "tuning.metric=behaviour/r2", "tuning.trials=20"
    )
    rows.append(["`tune` for that `RTlexdec`, 20 trials", "", f"{study.seconds:.1f} s, {study.gib:.2f} GiB", ""])
    yield "trials", table(["Work", "Own step", "Whole process", "Target"], rows)
