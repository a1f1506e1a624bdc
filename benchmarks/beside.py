"""`python -m benchmarks.beside REVISION [CASE ...]` times this checkout and an earlier commit in turns.

It also checks that both give the same word tables. The ratios are printed, and stand in no doc.
"""

import argparse
import contextlib
import itertools
import os
import shutil
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks import width
from benchmarks.commands import BUNDLE, PAPER
from benchmarks.harness import COMMAND, ROOT, Measured, checkout, data, ldl, process, using
from benchmarks.inputs import FEATURES, nouns
from benchmarks.natural import LANGUAGES, sigmorphon

STAGES = ("seconds/fit", "seconds/curves", "seconds/measures")
HELDOUT = "evaluate=[heldout]"
SOLVERS = ("endstate", "frequency", "widrow_hoff")
SPLITS = (("split=careful",), ("split=none",), ("split=random",), ("split=kfold", "split.k=3"))
WIDE = ("dataset=table", "dataset.path=wide.csv", FEATURES, "cues=syllable2", "semantics.dimensions=300")
CASES: dict[str, tuple[str, ...]] = {
    "default": (),
    "syllable2, all": (*PAPER, "split=none"),
    "syllable2, held out": (*PAPER, HELDOUT),
    "letter3, held out": ("dataset=kinyarwanda", HELDOUT),
    "syllable3, held out": ("dataset=kinyarwanda", "cues=syllable3", HELDOUT),
    "syllable3, all": ("dataset=kinyarwanda", "cues=syllable3", "split=none"),
    "paper, measures": (*PAPER, "measures=true"),
    "paper, beam": (*PAPER, "production=beam"),
    "paper, saved": (*PAPER, "save_model=true"),
    "paper, 100 trials": ("tune", *PAPER),
    "predict forms": ("predict", "--forms", "ndaca", "uraca", "ndapfu"),
    "predict a meaning": ("predict", "--features", BUNDLE),
    "table 9": ("experiment=table9_paper",),
    "Estonian": ("dataset=unimorph", "dataset.language=est"),
    "as many cues as words": WIDE,
    **{f"100,000: {name.replace('*', '')}": settings for name, (settings, _) in width.RUNS.items()},
    "100,000: sweep": ("-m", *width.BASE, "production=learn", "learn.threshold=0.01,0.02,0.05,0.1"),
    "100,000: 10 trials": ("tune", *width.BASE, "tuning.trials=10"),
}


def _without_gaps(language: str) -> tuple[str, ...]:
    """Three Old English rows have "-" for a form. Release 0.1.0 learnt those, so neither side is given them."""
    lines = data(f"sigmorphon2022/{language}_large.train").read_text(encoding="utf-8").splitlines(keepends=True)
    Path(f"{language}.train").write_text("".join(line for line in lines if "\t-\t" not in line), encoding="utf-8")
    return *sigmorphon(language), f"split.train={language}.train", HELDOUT


def _once(source: Path, arguments: tuple[str, ...]) -> Measured:
    shutil.rmtree("runs/tuning", ignore_errors=True)
    with using(source):
        if arguments[:1] == ("predict",):
            return process([*COMMAND, "predict", f"model_{source.name}", *arguments[1:]])
        return ldl(*arguments)


def _check_word_tables(sources: tuple[Path, Path]) -> None:
    for solver, split in itertools.product(SOLVERS, SPLITS):
        runs = [_once(source, (f"solver={solver}", *split, "measures=true")) for source in sources]
        for name in ("words", "candidates"):
            before, after = (pd.read_parquet(run.folder / f"{name}.parquet") for run in runs)
            pd.testing.assert_frame_equal(after[list(before)], before, rtol=1e-7, atol=1e-9)
    print(f"The word tables agree for {len(SOLVERS)} solvers and {len(SPLITS)} splits.", flush=True)


def _differences(before: Measured, after: Measured) -> str:
    then, now = (pd.read_parquet(run.folder / "words.parquet").set_index("row") for run in (before, after))
    columns = list(then.filter(like="_predicted"))
    old, new = (words.loc[then.index, columns].astype("str").fillna("") for words in (then, now))
    differing = (old != new).to_numpy().sum()
    inexact = f"inexact {before.inexact_searches} → {after.inexact_searches}"
    stages = (
        f"{key[8:]} {own:.1f} → {after.metrics.get(key, 0):.1f} s"
        for key, own in before.metrics.items()
        if key in STAGES and own > 1
    )
    return "; ".join([f"{differing} predictions differ", inexact, *stages])


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.beside", description=__doc__)
    parser.add_argument("revision")
    parser.add_argument("cases", nargs="*", metavar="CASE", help="part of a case's name; default: all, and the tables")
    parser.add_argument("--seconds", type=float, default=15, help="repeat each side for so long, and take its best")
    options = parser.parse_args()
    os.environ["LDL_DATA_DIR"] = str(Path(os.environ["LDL_DATA_DIR"]).resolve())
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        sources = (checkout(options.revision), ROOT)
        width.write_inputs(*width.SIZES[100_000])
        nouns(7500, 2, syllables=490, stem=(4, 6)).to_csv("wide.csv", index=False)
        for source in sources:  # compile the kernels, and save a model
            _once(source, ("solver=widrow_hoff", "measures=true"))
            _once(source, (*PAPER, "production=[learn,build,beam]", "save_model=true")).folder.rename(
                f"model_{source.name}"
            )
        if not options.cases:
            _check_word_tables(sources)
        natural = {f"SIGMORPHON {language}": _without_gaps(language) for language in LANGUAGES}
        for name, arguments in (CASES | natural).items():
            if options.cases and not any(part in name for part in options.cases):
                continue
            runs: list[list[Measured]] = [[], []]
            while sum(run.seconds for run in runs[0]) < options.seconds:
                for side in (0, 1) if len(runs[0]) % 2 else (1, 0):
                    runs[side].append(_once(sources[side], arguments))
            before, after = (min(own, key=lambda run: run.seconds) for own in runs)
            line = f"{name}: {before.seconds:.2f} → {after.seconds:.2f} s ({after.seconds / before.seconds:.3f})"
            if (after.folder / "metrics.json").exists():
                then, now = (min(run.metrics["seconds/model"] for run in own) for own in runs)
                line += f"; model {then:.2f} → {now:.2f} s ({now / then:.3f})"
                line += f"; {_differences(before, after)}"
            print(f"{line}; {before.gib:.2f} → {after.gib:.2f} GiB", flush=True)
            for folder in Path().glob("tmp*"):
                shutil.rmtree(folder)


if __name__ == "__main__":
    main()
