"""A table says all that it shows, in every form that it takes."""

import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text
from support import COMMAND, SMALL, client, keep_rows, package_copy, tracked, write, write_vectors

import ldl_exp


@pytest.fixture
def compared(cli, monkeypatch):
    """Runs `compare`. Returns its numbers, and its text in the terminal, Markdown, LaTeX, the plot and CSV."""
    drawn, save = [], Figure.savefig

    def spy(figure, *arguments, **options):
        save(figure, *arguments, **options)
        drawn[:] = [text.get_text() for text in figure.findobj(Text)]

    def compare(*arguments):
        out = cli("compare", *arguments, "--output", "out").out
        markdown, latex, csv = (Path(f"out/comparison.{suffix}").read_text() for suffix in ("md", "tex", "csv"))
        printed = "\n".join(line for line in latex.splitlines() if not line.startswith("%"))
        texts = {"terminal": out, "md": markdown, "tex": printed, "plot": " ".join(drawn), "csv": csv}
        plain = {kind: " ".join(text.replace("\\", "").split()) for kind, text in texts.items()}
        return pd.read_csv("out/comparison.csv"), plain

    monkeypatch.setattr(Figure, "savefig", spy)
    compare.drawn = drawn
    return compare


def everywhere(texts, *words):
    assert [(kind, word) for kind, text in texts.items() for word in words if word not in text] == []


@pytest.mark.slow
def test_data_that_differ_beside_a_setting_are_shown(cli, verbs, compared):
    cli("-m", *verbs, "cues=letter3", "seed=1,2")
    keep_rows("verbs.csv", 120)
    cli("-m", *verbs, "cues=syllable2", "seed=1,2")
    numbers, texts = compared()
    assert numbers.groupby("cues")["dataset.sha256"].first().nunique() == 2
    assert numbers.query("metric == 'train/learn'")["words"].tolist() == [324, 108]
    everywhere(texts, "dataset.sha256", "324", "108")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("first", "second", "key", "values"),
    [
        ("solver.ridge=1000", "solver=frequency", "solver.ridge", {1000, 0.02}),
        ("split=careful", "split=random split.fraction=0.5", "split.fraction", {0.1, 0.5}),
        ("cues=letter3 cues.n=2", "cues=syllable2 cues.vowels=a", "cues.vowels", {"a", "–"}),
    ],
)
def test_every_setting_that_the_user_changed_is_shown(cli, compared, first, second, key, values):
    for settings in (first, second):
        cli(*SMALL, "production=[]", "semantics.noise_sd=2", *settings.split())
    numbers, texts = compared()
    assert set(numbers[key]) == values
    everywhere(texts, key, "semantics.noise_sd=2")


@pytest.mark.slow
def test_the_defaults_of_an_option_go_without_saying(cli):
    cli("-m", *SMALL, "production=[]", "cues=letter3,syllable2", "solver=endstate,widrow_hoff")
    assert list(ldl_exp.compare())[:3] == ["cues", "solver", "metric"]


@pytest.mark.slow
@pytest.mark.parametrize("key", ["split.path", "solver.events", "solver.warm_start", "semantics.path"])
def test_runs_that_read_other_versions_of_a_file_are_not_pooled(cli, verbs, key):
    forms = pd.read_csv("verbs.csv")["Form"]
    write_vectors("vectors", forms)
    settings = (*verbs, "production=[]", "solver=widrow_hoff", "semantics=embeddings", "semantics.path=vectors")

    def make(version):
        if key == "split.path":
            write("file", f"{version}\n7\n")
        elif key == "solver.events":
            write("file", "\n".join(forms[version:]))
        elif key == "semantics.path":
            write_vectors("file", forms, version)
        else:
            cli(
                *settings, f"solver.epochs={version}", "save_model=true", "hydra.run.dir=file", "tracking.enabled=false"
            )

    for seed, version in ((1, 1), (2, 1), (3, 2)):
        if seed != 2:
            make(version)
        cli(*settings, *["split=rows"] * (key == "split.path"), f"{key}=file", f"seed={seed}")
    rows = ldl_exp.compare(metrics=["heldout/comprehension"])
    assert rows["seeds"].tolist() == [2, 1]
    assert rows[f"{key}.sha256"].nunique() == 2


@pytest.mark.slow
def test_runs_of_other_code_are_not_pooled(cli, compared):
    cli(*SMALL, "production=[]", "seed=1")
    package, environment = package_copy()
    with (package / "errors.py").open("a") as file:
        file.write("EDITED = True\n")
    subprocess.run([*COMMAND, *SMALL, "production=[]", "seed=2"], env=environment, check=True)
    numbers, texts = compared()
    assert set(numbers["seeds"]) == {1}
    everywhere(texts, *numbers["code"].unique())


@pytest.mark.slow
def test_word_counts_notes_and_leaks_reach_every_table(cli, verbs, compared):
    forms = pd.read_csv("verbs.csv")["Form"]
    write_vectors("all.txt", forms)
    write_vectors("some.txt", forms[:120])
    settings = ("semantics=embeddings", "semantics.path=all.txt,some.txt", "learn.transitions=all_forms")
    out = cli("-m", *verbs, *settings, "hydra.sweep.dir=sweep").out
    numbers, texts = compared()
    texts |= {
        "sweep": out,
        **{file.name: file.read_text().replace("\\", "") for file in Path("sweep").glob("summary.*")},
    }
    everywhere(texts, "324", "108", "240 of 360 rows have no vector", "held-out forms shape its search")
    noted = numbers.groupby("semantics.path")["notes"].first().str.contains("no vector")
    assert noted.to_dict() == {"all.txt": False, "some.txt": True}


@pytest.mark.slow
def test_notes_that_differ_between_seeds_give_their_range(cli):
    cli("-m", *SMALL, "production=[]", "split=random", "split.fraction=0.5", "cues=syllable3", "seed=1,2,3")
    counts = [int(run.data.metrics["heldout/words_with_unseen_cues"]) for run in tracked()]
    assert f"{min(counts)} to {max(counts)} held-out words have cues" in ldl_exp.compare()["notes"][0]


@pytest.mark.slow
def test_a_resumed_sweep_is_compared_with_all_its_seeds(cli):
    cli("-m", *SMALL, "seed=1,2,3", "tracking.name=first")
    cli("-m", *SMALL, "seed=0,1,2,3", "resume=true", "tracking.name=second")
    assert set(ldl_exp.compare(sweep="latest")["seeds"]) == {4}
    client().update_run(tracked("sweep")[0].info.run_id, name="renamed")
    assert set(ldl_exp.compare(sweep="renamed")["seeds"]) == {3}


@pytest.mark.slow
def test_the_interval_that_was_used_is_named(cli, compared):
    assert "over 4 folds" in cli(*SMALL, "split=kfold", "split.k=4").out
    numbers, texts = compared()
    assert set(numbers["interval"].dropna()) == {"4 folds"}
    everywhere(texts, "4 folds")
    assert not any("over words" in text for text in texts.values())
    cli(*SMALL)
    cli("-m", *SMALL, "split=random", "seed=1,2,3")
    numbers, texts = compared()
    assert numbers.query("metric == 'heldout/build'")["interval"].tolist() == ["4 folds", "words", "seeds"]
    assert "interval over" in texts["md"]


@pytest.mark.slow
def test_rows_with_other_seeds_or_algorithms_say_so(cli, compared):
    cli("-m", *SMALL, "production=learn", "seed=1,2")
    cli(*SMALL, "production=build", "seed=3")
    numbers, texts = compared()
    rows = numbers.query("metric == 'heldout/comprehension'")
    assert rows[["production", "seed_list"]].to_numpy().tolist() == [["[learn]", "1 2"], ["[build]", "3"]]
    assert "2 (1, 2)" in texts["tex"]


@pytest.mark.slow
def test_plot_labels_tell_long_values_apart(cli, compared):
    tail = "Number,Polarity,Tense,Extension,Voice"
    cli("-m", *SMALL, "production=[]", f"dataset.features=[Lexeme,{tail}],[Person,{tail}]")
    compared()
    labels = {text for text in compared.drawn if text.startswith("dataset.features=")}
    assert sorted(("Lexeme" in label, "Person" in label) for label in labels) == [(False, True), (True, False)]


@pytest.mark.slow
def test_a_studys_own_run_has_no_score_and_no_tuned_setting(cli):
    cli("tune", *SMALL, "tuning.trials=3")
    (study,) = tracked("study")
    assert list(study.data.metrics) == ["trials"]
    assert "production.learn.threshold" not in study.data.params
    assert study.data.params["production.learn.tolerance"] == "-0.1"


def test_both_kinds_of_top_k():
    settings = ("split=none", "production=[]", "top_k=2", "semantics.dimensions=30", "cues.n=1")
    table = pd.DataFrame({"Word": np.repeat(["ab", "ba", "cd", "dc", "ef", "fe"], 4), "L": range(24)})
    results = ldl_exp.run(table, *settings, features="L")
    matrices, forms = results.model.matrices(), table["Word"].to_numpy()
    best = np.argsort(-np.corrcoef(matrices["C"] @ matrices["F"], matrices["S"])[:24, 24:], axis=1)[:, :2]
    assert results.metrics["train/comprehension_top2"] == (forms[best] == forms[:, None]).any(axis=1).mean()
    assert results.metrics["train/comprehension_strict_top2"] == (best == np.arange(24)[:, None]).any(axis=1).mean()
    assert results.metrics["train/comprehension_top2"] > results.metrics["train/comprehension"]


@pytest.mark.slow
def test_the_paired_test_says_how_its_runs_differ(cli):
    cli(*SMALL, "hydra.run.dir=a")
    cli(*SMALL, "hydra.run.dir=b", "learn.transitions=all_forms")
    out = cli("compare", "--paired", "a", "b", "--output", "out").out
    texts = {"terminal": out, **{file.name: file.read_text().replace("\\", "") for file in Path("out").iterdir()}}
    everywhere(texts, "learn.transitions=all_forms", "held-out forms shape its search")
