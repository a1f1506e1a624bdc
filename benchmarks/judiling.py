"""Against JudiLing's times and predictions on the reference inputs."""

import sys
from pathlib import Path
from statistics import median

import pandas as pd

from benchmarks.harness import ROOT, Measured, Tables, checkout, data, ldl, machine, process, table, using

BRIDGE = "c4fb90e"  # the commit that was timed straight after JudiLing, on one machine
# Cues and mode: the seconds there of JudiLing, of that commit's model and of its whole process; and our targets.
CASES = {
    ("syllable2", "all"): ((273, 2.35, 5.4), "180×, 80×"),
    ("syllable2", "heldout"): ((32.6, 0.73, 3.1), "–"),
    ("letter3", "heldout"): (None, "–"),
    ("syllable3", "heldout"): (None, "–"),
    ("syllable3", "all"): (None, "10 s"),
}
_TURNS = 3


def _parity(run: Measured, cues: str, mode: str) -> str:
    words, compared, differing, gap = pd.read_parquet(run.folder / "words.parquet"), 0, 0, 0.0
    for file in (data().parent / "reference").glob(f"kinyarwanda_{cues}.{mode}.*.csv.gz"):
        task, theirs = file.name.split(".")[2], pd.read_csv(file)
        same = words[f"{task}_predicted"] == theirs["predicted"].fillna("").str.replace(".", "")
        differing += int((~same & (theirs["r"] != theirs.get("runner_up_r"))).sum())
        compared, gap = compared + len(theirs), max(gap, (words[f"{task}_r"] - theirs["r"]).abs().max())
    return f"{differing} of {compared:,}; {gap:.0e}"


Turn = tuple[Measured, Measured]  # a run without tracking, which would share the cores with the model, and one with


def _medians(turns: list[Turn]) -> tuple[float, float]:
    return median(bare.metrics["seconds/model"] for bare, _ in turns), median(tracked.seconds for _, tracked in turns)


def measure() -> Tables:
    rows, bridge = [], checkout(BRIDGE)
    with using(bridge):
        ldl("dataset.lexemes=1")  # compiles its kernels
    for (cues, mode), (beside_judiling, target) in CASES.items():
        process([sys.executable, data().parent / "reference/make_inputs.py", f"kinyarwanda_{cues}", "."])
        settings = ["dataset=kinyarwanda", "dataset.path=lexicon.csv", f"cues={cues}", "compute.threads=2"]
        settings += ["semantics=matrix", "semantics.path=semantics.npy"]
        settings += ["split=none"] if mode == "all" else ["split=column", "evaluate=[heldout]"]
        runs: dict[Path, list[Turn]] = {source: [] for source in ([bridge, ROOT] if beside_judiling else [ROOT])}
        for _ in range(_TURNS if beside_judiling else 1):
            for source, own in runs.items():
                with using(source):
                    own.append((ldl(*settings, "tracking.enabled=false"), ldl(*settings)))
        (model, whole), ratios, run = _medians(runs[ROOT]), ["–", "–"], runs[ROOT][0][1]
        if beside_judiling:
            judiling, *then = beside_judiling
            sides = zip(then, _medians(runs[bridge]), (model, whole), strict=True)
            ratios = [f"**{judiling / there * here / ours:.0f}×**" for there, here, ours in sides]
        cost = [f"{model:.2f} s", ratios[0], f"{whole:.1f} s, {run.gib:.2f} GiB", ratios[1]]
        rows.append([f"{cues}, {mode}", *cost, target, _parity(run, cues, mode)])
    header = ["Case", "The model", "Ratio", "Whole process", "Ratio", "Target", "Differing; largest gap in r"]
    yield "machine", f"Measured on {machine()}."
    yield "judiling", table(header, rows)
