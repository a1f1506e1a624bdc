"""The paper's tables, each by its one command."""

import pandas as pd

from benchmarks.harness import Measured, Tables, data, ldl, table

TASKS = ("comprehension", "learn", "build")


def _figures(sweep: Measured) -> str:
    """Ours, with the published figure in brackets."""
    summary = pd.read_csv(sweep.folder / "summary.csv")
    cells = summary["mean"].map(lambda value: f"{100 * value:.1f}")
    if "published" in summary:
        cells += summary["published"].map(lambda value: f" ({100 * value:.1f})")
    grid = summary.assign(cell=cells).pivot(index="metric", columns="cues", values="cell")
    order = [key for part in ("heldout", "train") for task in TASKS if (key := f"{part}/{task}") in grid.index]
    inexact = sum(
        count for file in sweep.folder.glob("*/metrics.json")
        for key, count in pd.read_json(file, typ="series").items() if key.endswith("_inexact")
    )  # fmt: skip
    note = f"The command took {sweep.seconds:.0f} s. Searches that reached the budget: {inexact:.0f}."
    return table(["", *grid.columns], ([key, *grid.loc[key]] for key in order)) + f"\n\n{note}"


def measure() -> Tables:
    stand_in = f"semantics.path={data('kinyarwanda_news_100d.txt')}"
    for name, *more in (
        ["table8"],
        ["table9"],
        ["table9_paper", "seed=1,2,3"],
        ["table10", stand_in],
        ["table11", stand_in],
    ):
        yield name, _figures(ldl(f"experiment={name}", *more))
    rows = []
    tolerant, leaky = "learn.max_tolerated=2", "learn.transitions=all_forms"
    for label, more in {
        "as stated": [],
        "with tolerance": [tolerant],
        "with `all_forms`": [leaky],
        "with both": [tolerant, leaky],
    }.items():
        sweep = ldl(
            "-m",
            "dataset=kinyarwanda",
            "cues=letter3,syllable2,syllable3",
            "production=learn",
            "evaluate=[heldout]",
            *more,
        )
        means = pd.read_csv(sweep.folder / "summary.csv").query("metric == 'heldout/learn'")["mean"]
        rows.append([label, *(f"{100 * mean:.1f}" for mean in means)])
    yield "ablation", table(["learn, held out", "letter3", "syllable2", "syllable3"], rows)
