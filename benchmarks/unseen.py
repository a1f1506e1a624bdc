"""Production of held-out words by each algorithm: careful split, five seeds, default settings."""

import numpy as np
import pandas as pd

import ldl_exp
from benchmarks.harness import Tables, table

SEEDS = (1, 2, 3, 4, 5)
ESTONIAN = ("dataset=unimorph", "dataset.language=est")
DATASETS = {
    "Kinyarwanda, letter3": (("dataset=kinyarwanda", "cues=letter3"), 98),
    "Kinyarwanda, syllable2": (("dataset=kinyarwanda", "cues=syllable2"), 98),
    "Kinyarwanda, syllable3": (("dataset=kinyarwanda", "cues=syllable3"), 98),
    "Latin": (("dataset=latin",), 85),
    "UniMorph Swahili": (("dataset=unimorph", "dataset.language=swc"), 97),
    "UniMorph Estonian": (ESTONIAN, 85),
}


def _spread(values: list[float]) -> str:
    return f"{100 * np.mean(values):.1f} ± {100 * np.std(values, ddof=1):.1f}"


def _variants(words: pd.DataFrame, everything: pd.DataFrame) -> tuple[float, float]:
    """The share of all rows that one form per meaning can get right, and beam's accuracy where there is one form."""
    meanings = everything["lemma"] + " " + everything["tags"].map(lambda tags: str(sorted(set(tags.split(";")))))
    forms = everything["form"].groupby(meanings)
    ceiling = forms.value_counts().groupby(level=0).max().sum() / len(everything)
    return ceiling, words["beam_correct"][(forms.transform("nunique") == 1)[words["row"]].to_numpy()].mean()


def _one_seed(settings: tuple[str, ...], seed: int) -> dict[str, float]:
    common = (*settings, f"seed={seed}", "evaluate=[heldout]")
    results = ldl_exp.run(*common, "production=[learn,build,beam]")
    found = dict(results.metrics)
    if "lemma" in results.words:
        found["ceiling"], found["unambiguous"] = _variants(results.words, results.lexicon.sheet.cells)
    del results
    return found | {"linear": ldl_exp.run(*common, "production=beam", "beam.hidden=0").metrics["heldout/beam"]}


def measure() -> Tables:
    rows, variants, runs = [], [], {}
    for name, (settings, target) in DATASETS.items():
        runs[name] = seeds = pd.DataFrame([_one_seed(settings, seed) for seed in SEEDS])
        learn, build, linear, beam = (
            _spread(seeds[key]) for key in ("heldout/learn", "heldout/build", "linear", "heldout/beam")
        )
        rows.append([name, learn, build, linear, f"**{beam}**", target])
        if "ceiling" in seeds:
            shares = (seeds[key].mean() for key in ("ceiling", "unambiguous", "heldout/beam_any_variant"))
            variants.append([name, *(f"{100 * share:.1f}" for share in shares)])
    yield "unseen", table(["", "learn", "build", "beam, no hidden layer", "beam, hidden layers", "Target"], rows)
    yield "variants", table(["", "Ceiling", "beam, meanings with one form", "beam, any listed variant"], variants)

    with open("space.yaml", "w") as file:
        file.write("learn.threshold: {low: 0.001, high: 0.2, log: true}\nlearn.max_tolerated: [0, 1]\n")
    study = ("production=learn", "evaluate=[heldout]", "tuning.space=space.yaml", "tuning.trials=15")
    tuned = [ldl_exp.tune(*ESTONIAN, *study, f"seed={seed}").metrics["winner"]["heldout/learn"] for seed in SEEDS]
    ratio = (1 - runs["UniMorph Estonian"]["heldout/beam"].mean()) / (1 - np.mean(tuned))
    yield ("tuned", f"On Estonian, tuned learn reaches {_spread(tuned)}%. beam makes {ratio:.2f} of its errors.")
