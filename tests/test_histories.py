"""Whatever was run, resumed and edited, each cell of `compare` is the mean of the runs that differ in seed alone."""

import hashlib
import itertools
import random
from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from support import write

import ldl_exp
from ldl_exp.data.datasets.synthetic import paradigm

WORDS = paradigm(1).query("Voice == 'active' and Polarity == 'positive'")
FIXED = ("dataset=table", "dataset.path=words.csv", "dataset.features=Person,Number,Tense,Extension")
FIXED += ("split=rows", "split.path=rows.txt", "semantics.dimensions=6", "production=learn")
CHOICES = {"cues": ["letter3", "syllable2"], "solver.ridge": ["0.02", "5.0"], "learn.threshold": ["0.01", "0.1"]}
VERSIONS = {
    "words.csv": [WORDS.to_csv(index=False), WORDS[:60].to_csv(index=False)],
    "rows.txt": ["\n".join(map(str, range(start, 60, 3))) for start in (0, 1)],
}
METRICS = [f"{part}/{task}" for part in ("train", "heldout") for task in ("comprehension", "learn")]


def hashes():
    return tuple(hashlib.sha256(Path(name).read_bytes()).hexdigest()[:8] for name in VERSIONS)


@cache
def truth(settings, seed, files):
    """The metrics of a run by itself, on the files as they are now."""
    typed = [f"{key}={value}" for key, value in zip(CHOICES, settings, strict=True)]
    return ldl_exp.run(*FIXED, *typed, f"seed={seed}").metrics


def check(table, cohorts):
    """`cohorts` has, for each combination of settings and files, each seed's metrics."""
    expected = {}
    names = [*CHOICES, "dataset.sha256", "split.path.sha256"]
    for cohort, by_seed in cohorts.items():
        label = tuple(value for name, value in zip(names, cohort, strict=True) if name in table)
        for metric in METRICS:
            assert (*label, metric) not in expected, "two cohorts have one label"
            mean = np.mean([metrics[metric] for metrics in by_seed.values()])
            expected[*label, metric] = (pytest.approx(mean), len(by_seed))
    shown = [name for name in names if name in table]
    rows = table[table["metric"].isin(METRICS)][[*shown, "metric", "mean", "seeds"]].to_numpy().tolist()
    assert len(rows) == len(expected)
    assert {tuple(row[:-2]): tuple(row[-2:]) for row in rows} == expected


@pytest.mark.slow
@pytest.mark.parametrize("history", range(4))
def test_every_cell_is_the_mean_of_the_runs_that_differ_in_seed_alone(cli, history):
    rng, everything = random.Random(history), defaultdict(dict)
    for name, versions in VERSIONS.items():
        write(name, versions[0])
    for step in rng.sample(["run", "sweep", "resume", "edit"] * 3, 12):
        if step == "edit":
            name = rng.choice(list(VERSIONS))
            write(name, next(text for text in VERSIONS[name] if text != Path(name).read_text()))
            continue
        swept = None if step == "run" else rng.choice(list(CHOICES))
        grid = {key: values if key == swept else rng.choices(values, [3, 1]) for key, values in CHOICES.items()}
        seeds = sorted(rng.sample("1234", 1 if step == "run" else 2))
        typed = [f"{key}={','.join(values)}" for key, values in (grid | {"seed": seeds}).items()]
        flags = {"run": [], "sweep": ["-m"], "resume": ["-m", "resume=true"]}[step]
        cli(*flags, *FIXED, *typed, *rng.choice([[], [f"hydra.run.dir=fixed_{bool(flags)}"]]))
        own = defaultdict(dict)
        for settings, seed in itertools.product(itertools.product(*grid.values()), seeds):
            for cohorts in (own, everything):
                cohorts[*settings, *hashes()][seed] = truth(settings, seed, hashes())
        if step != "run":
            check(ldl_exp.compare(sweep="latest"), own)
        check(ldl_exp.compare(), everything)
