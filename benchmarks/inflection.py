"""analogy with its defaults: the SIGMORPHON 2022 test files, Kinyarwanda, and people's ratings of nonce past tenses."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

import ldl_exp
from benchmarks.harness import Measured, Tables, data, ldl, table
from benchmarks.natural import LANGUAGES, sigmorphon

PARTS = ("known", "new lexeme", "new cell")
PUBLISHED = ["89.1", "83.6", "51.0"]  # the best system for each language (Kodner et al. 2022)
TARGETS = ["90", "85", "52"]


def _read(name: str, columns: list[str]) -> pd.DataFrame:
    return pd.read_csv(data(name), sep="\t", names=columns, quoting=3, keep_default_na=False)


def _scored(language: str, run: Measured) -> pd.DataFrame:
    """Every row of the test file, with its part. One that the run left out as a gap counts as wrong."""
    train, test = (
        _read(f"sigmorphon2022/{language}{end}", ["lemma", "form", "tags"]) for end in ("_large.train", ".gold")
    )
    cells = [own["tags"].map(lambda tags: frozenset(tags.split(";"))) for own in (train, test)]
    lemma, cell = test["lemma"].isin(train["lemma"]), cells[1].isin(set(cells[0]))
    predicted = pd.read_parquet(run.folder / "words.parquet").set_index("row")["analogy_predicted"]
    correct = predicted.reindex(test.index + len(train)).to_numpy() == test["form"].str.normalize("NFC")
    return pd.DataFrame({"part": np.select([lemma & cell, cell, lemma], PARTS, "neither"), "correct": correct})


def _percents(scored: pd.DataFrame, parts: tuple[str, ...]) -> list[str]:
    accuracy = scored.groupby("part")["correct"].mean()
    return [f"{100 * accuracy[part]:.1f}" if part in accuracy else "–" for part in parts]


def _sigmorphon() -> Iterator[list[str]]:
    with_base, without = [], []
    for language in LANGUAGES:
        settings = sigmorphon(language)
        runs = [
            ldl(*settings, "production=analogy", *more) for more in (["analogy.base=lemma"], ["evaluate=[heldout]"])
        ]
        with_base.append(_scored(language, runs[0]))
        without.append(_scored(language, runs[1]))
        costs = [f"{run.seconds:.0f} s, {run.gib:.1f} GiB" for run in runs]
        row = [language, *_percents(with_base[-1], PARTS), costs[0], *_percents(without[-1], PARTS[:1]), costs[1]]
        print(*row, flush=True)
        yield row
    pooled = [*_percents(pd.concat(with_base), PARTS), "", *_percents(pd.concat(without), PARTS[:1]), ""]
    yield ["**pooled**", *(f"**{figure}**" if figure else "" for figure in pooled)]
    yield ["best published, for each language", *PUBLISHED, "", "", ""]
    yield ["Target", *TARGETS, "90 s, 3 GiB", "83", "90 s, 3 GiB"]


def _ratings() -> str:
    words = _read("sigmorphon2021/eng.train", ["lemma", "form", "tags", "spelt_lemma", "spelt_form"])
    rated = _read("sigmorphon2021/eng.judgements.dev", ["lemma", "form", "tags", "rating"])
    settings = ("production=analogy", "analogy.base=lemma", "cues=tokens", "cues.separator= ", "split=random")
    model = ldl_exp.run(
        words, *settings, "evaluate=[heldout]", "split.fraction=0.001", form="form", features=["lemma", "tags"]
    ).model
    verbs = rated.drop_duplicates("lemma")
    best = model.produce(verbs[["tags"]], base=verbs["lemma"], top=1)["form"]
    listed = set(zip(rated["lemma"], rated["form"].str.replace(" ", ""), strict=True))
    hits = sum(pair in listed for pair in zip(verbs["lemma"], best, strict=True))
    rated["score"] = model.score_forms(rated["form"], rated[["tags"]], base=rated["lemma"])["probability"].array
    regular = [
        form.removeprefix(lemma) in (" d", " t", " ɪ d")
        for lemma, form in zip(rated["lemma"], rated["form"], strict=True)
    ]
    rho = {
        kind: (own["score"].corr(own["rating"], method="spearman"), len(own))
        for kind, own in rated.groupby(np.array(regular))
    }
    return (
        f"The best form is a rated one for {hits} of {len(verbs)} nonce verbs ({hits / len(verbs):.0%}). "
        f"Spearman's correlation of the probabilities with the ratings is {rho[True][0]:.2f} for the "
        f"{rho[True][1]} regular forms, and {rho[False][0]:.2f} for the {rho[False][1]} irregular ones.\nTarget: 90%."
    )


def measure() -> Tables:
    header = ["", *PARTS, "Whole process", "known, without a base", "Whole process"]
    yield "sigmorphon", table(header, list(_sigmorphon()))
    yield "ratings", _ratings()
    run = ldl("dataset=kinyarwanda", "production=analogy", "evaluate=[heldout]")
    figures = f"{run.metrics['heldout/analogy']:.1%} of the held-out words, in {run.seconds:.0f} s"
    yield "kinyarwanda", f"On Kinyarwanda, without a base, it produces {figures}.\nTarget: 99%."
