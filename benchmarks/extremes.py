"""Extreme settings and inputs, under a cap on memory and time."""

import gzip
import itertools
from pathlib import Path

import pandas as pd

from benchmarks.harness import Tables, ldl, table

CAP = ("prlimit", f"--as={6 * 2**30}", "timeout", 600)
PAPER = ("dataset=kinyarwanda", "evaluate=[heldout]")


def measure() -> Tables:
    pd.DataFrame({"Word": ["ab", "ba" * 5000], "L": ["a", "b"]}).to_csv("long.csv", index=False)
    forms = [
        "".join(parts) * times for times in range(1, 13) for parts in itertools.product(["ba", "na", "ta"], repeat=4)
    ]
    pd.DataFrame({"Word": forms, "L": range(len(forms))}).to_csv("repeated.csv", index=False)
    Path("trials.csv").write_text("Stimulus\n" + "ab\n" * 6_000_000)
    Path("packed.csv.gz").write_bytes(gzip.compress(b"Word,L\n") + gzip.compress(b"ab,c\n" * 2**22) * 103)
    own = ("dataset=table", "dataset.features=L", "split=none")
    cases = {
        "Kinyarwanda letter3, held out, `learn.threshold=0`": (*PAPER, "production=learn", "learn.threshold=0"),
        "the same, `learn.threshold=-1`, `overlap` transitions": (
            *PAPER,
            "production=learn",
            "learn.threshold=-1",
            "learn.transitions=overlap",
        ),
        "the same, `build.neighbors=1000`": (*PAPER, "production=build", "build.neighbors=1000"),
        "972 forms of up to 48 repeated syllables": (*own, "dataset.path=repeated.csv", "cues=syllable2"),
        "a form of 10,000 letters": (*own, "dataset.path=long.csv"),
        "115,200 words of 10,000 dimensions": ("dataset.lexemes=400", "semantics.dimensions=10000"),
        "`beam.width=5000`": ("production=beam", "beam.width=5000"),
        "a deep map with three layers of 60,000": (*PAPER, "solver=deep", "solver.hidden=[60000,60000,60000]"),
        "a deep map of 1,000 layers": ("solver=deep", f"solver.hidden={[8] * 1000}"),
        "6 million stimuli": ("stimuli.path=trials.csv",),
        "a phase of 10¹² events": ("solver=widrow_hoff", f"phases.steps=[{{events: {10**12}}}]"),
        "a table that unpacks to 2 GiB": (*own, "dataset.path=packed.csv.gz"),
    }
    rows = []
    for name, settings in cases.items():
        run = ldl(*settings, before=CAP, may_fail=True)
        if run.code:
            outcome = run.output.strip().removeprefix("Error: ") or f"exit {run.code}"
        else:
            outcome = f"Done; {run.inexact_searches:,} inexact searches."
        rows.append([name, f"{run.seconds:.0f} s, {run.gib:.1f} GiB", outcome])
    yield "extremes", table(["Case", "Whole process", "Outcome"], rows)
