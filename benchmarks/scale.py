"""Large lexicons: time and memory, in all and by stage."""

import numpy as np

from benchmarks.harness import Measured, Tables, gflops, ldl, table
from benchmarks.inputs import FEATURES, nouns

SYNTHETIC = ("cues=syllable2", "semantics.dimensions=1000")
STAGES = ("load", "semantics", "fit", "comprehension", "support", "learn", "build", "tables")


def _words(run: Measured) -> int:
    return int(run.metrics["train/rows"] + run.metrics["heldout/rows"])


def _rates(run: Measured) -> dict[str, float]:
    """A stage's dense operations over its whole time, its sparse work included, as a share of the machine's rate."""
    metrics = run.metrics
    n, k, d = metrics["train/rows"], metrics["cues"], metrics["dimensions"]
    product = 2 * _words(run) * k * d
    work = {"fit": (n * d**2 + d**3 / 3 + 2 * d**2 * k) / gflops(), "comprehension": product / gflops(np.float32)}
    return {stage: seconds / 1e9 / metrics[f"seconds/{stage}"] for stage, seconds in work.items()}


def _stage(run: Measured, stage: str) -> str:
    share = f", {100 * rate:.0f}%" if (rate := _rates(run).get(stage)) else ""
    return f"{run.metrics[f'seconds/{stage}']:.1f} s, {run.metrics[f'resident_mb/{stage}']:,} MB{share}"


def measure() -> Tables:
    sizes = [ldl(f"dataset.lexemes={lexemes}", *SYNTHETIC) for lexemes in (40, 120, 400)]
    nouns(7500, 2, syllables=490, stem=(4, 6)).to_csv("wide.csv", index=False)
    wide = ("dataset=table", "dataset.path=wide.csv", FEATURES, "cues=syllable2", "semantics.dimensions=300")
    cases = [
        ("synthetic, syllable2", sizes[-1], "180 s, 4 GiB"),
        ("UniMorph Estonian, defaults", ldl("dataset=unimorph", "dataset.language=est"), "180 s, 4 GiB"),
        ("synthetic, as many cues as words", ldl(*wide), "300 s, 8 GiB"),
    ]
    rows = [
        [name, f"{_words(run):,}", f"{run.metrics['cues']:,}", f"{run.metrics['dimensions']:,}",
         f"{run.seconds:.0f} s, {run.gib:.1f} GiB", target,
         run.inexact_searches]
        for name, run, target in cases
    ]  # fmt: skip
    yield "scale", table(["Input", "Words", "Cues", "Dimensions", "Whole process", "Target", "Inexact searches"], rows)
    header = ["Stage", *(f"{_words(run):,} words, {run.metrics['cues']:,} cues" for run in sizes)]
    whole = ["whole process, peak", *(f"{run.seconds:.1f} s, {1024 * run.gib:,.0f} MB" for run in sizes)]
    yield "stages", table(header, [*([stage, *(_stage(run, stage) for run in sizes)] for stage in STAGES), whole])
