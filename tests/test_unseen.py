"""Held out means unseen."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import SMALL, write, write_vectors

import ldl_exp
from ldl_exp import InputError
from ldl_exp.data.datasets.synthetic import paradigm

WORDS = paradigm(2).query("Voice == 'active' and Polarity == 'positive'").reset_index(drop=True)
FEATURES = ["Lexeme", "Person", "Number", "Tense", "Extension"]
THRICE = pd.concat([WORDS] * 3, ignore_index=True)
INCREMENTAL = (*SMALL, "solver=widrow_hoff", "semantics.dimensions=30", "production=[]")


@pytest.mark.slow
@pytest.mark.parametrize("split", ["careful", "random", "kfold"])
@pytest.mark.parametrize("alike", ["features", "vectors", "features with noisy vectors", "spoken form"])
def test_drawn_splits_keep_the_rows_of_a_word_together(split, alike):
    rng, table, settings = np.random.default_rng(0), THRICE, []
    arguments = {} if alike == "vectors" else {"features": FEATURES}
    if alike == "vectors":
        arguments["meanings"] = np.tile(rng.normal(size=(144, 20)), (3, 1))
    elif alike == "features with noisy vectors":
        arguments["meanings"] = rng.normal(size=(432, 20))
    elif alike == "spoken form":
        table, settings = THRICE.assign(Spoken=THRICE["Word"], Word=THRICE.index.astype(str)), ["cues.column=Spoken"]
    words = ldl_exp.run(table, f"split={split}", "production=[]", *settings, **arguments).words
    parts = words.groupby(words["row"] % 144)["fold" if split == "kfold" else "split"]
    assert set(parts.nunique()) == {1}
    assert (words["split"] == "heldout").sum() == (432 if split == "kfold" else 45)


@pytest.mark.slow
def test_latin_with_each_row_three_times_is_no_easier(data):
    """Without noise, since three draws of it average out, and so teach more than one."""
    latin, features = pd.read_csv(data / "latin.csv"), ["Lexeme", "Person", "Number", "Tense", "Voice", "Mood"]
    once, thrice = (
        ldl_exp.run(pd.concat([latin] * copies), "production=learn", "semantics.noise_sd=0", features=features)
        for copies in (1, 3)
    )
    assert thrice.metrics["heldout/learn"] == pytest.approx(once.metrics["heldout/learn"], abs=0.03)
    assert not any("repeat" in note for note in thrice.notes)


@pytest.mark.slow
@pytest.mark.parametrize("careful", ["true", "false"])
def test_validation_words_are_unseen_too(store, careful):
    """With unrelated meanings, only a copy in training lets a word be understood."""
    write("space.yaml", "solver.ridge: [0.02]")
    meanings = np.tile(np.random.default_rng(0).normal(size=(144, 200)), (3, 1))
    settings = ("production=[]", "cues.n=6", "split=random", "tuning.space=space.yaml", "tuning.trials=1")
    outcome = ldl_exp.tune(THRICE, *settings, f"tuning.careful={careful}", meanings=meanings)
    assert outcome.metrics["winner"]["validation/comprehension"] < 0.15


@pytest.mark.slow
def test_accuracy_on_new_forms_and_lexemes_stands_beside_the_total(cli):
    table = paradigm(3).query("Voice == 'active' and Polarity == 'positive'").reset_index(drop=True)
    table.loc[table["Tense"] == "future", "Word"] = table.loc[table["Tense"] == "present", "Word"].to_numpy()
    new_lexeme = table["Lexeme"] == table["Lexeme"].iloc[-1]
    heldout = new_lexeme | (table.index % 5 == 0)
    table.assign(Split=np.where(heldout, "heldout", "train")).to_csv("w.csv", index=False)
    settings = ("dataset=table", "dataset.path=w.csv", f"dataset.features={','.join(FEATURES)}", "split=column")
    out = cli(*settings, "hydra.run.dir=out").out
    words, metrics = pd.read_parquet("out/words.parquet"), json.loads(Path("out/metrics.json").read_text())
    subsets = {"new_forms": heldout & ~table["Word"].isin(table["Word"][~heldout]), "new_lexemes": new_lexeme}
    compared, tuned = cli("compare").out, cli("tune", *settings, "tuning.trials=1").out
    for name, chosen in subsets.items():
        assert 0 < chosen.sum() < heldout.sum()
        for task in ("comprehension", "learn", "build"):
            assert metrics[f"heldout/{task}_{name}"] == words[f"{task}_correct"][chosen].mean()
        label = name.replace("_", " ")
        assert f"{label} ({chosen.sum()})" in out
        assert all(label in text for text in (Path("out/report.html").read_text(), compared, tuned))
    assert "new forms" not in cli(*SMALL).out


@pytest.mark.slow
def test_swahilis_homophones_are_told_from_its_new_forms(data):
    metrics = ldl_exp.run("dataset=unimorph", "dataset.language=swc", "production=build", "evaluate=[heldout]").metrics
    assert metrics["heldout/words_with_new_forms"] < 0.6 * metrics["heldout/words"]
    assert metrics["heldout/build_new_forms"] < metrics["heldout/build"] - 0.2


@pytest.mark.slow
def test_a_model_remembers_its_words_across_warm_starts():
    ldl_exp.run(*INCREMENTAL, "split=none").model.save("0")
    for start in range(3):
        results = ldl_exp.run(*INCREMENTAL, f"solver.warm_start={start}")
        assert results.saw_heldout
        assert "has learnt words that are held out" in results.notes[0]
        assert "heldout/comprehension_new_forms" not in results.metrics
        results.model.save(str(start + 1))


@pytest.mark.slow
def test_a_warm_start_on_the_same_split_is_no_leak():
    table = WORDS.assign(Word=WORDS["Word"].str[:7])  # with many homophones
    settings = ("solver=widrow_hoff", "semantics.dimensions=30", "production=[]")
    ldl_exp.run(table, *settings, features=FEATURES).model.save("same")
    assert not ldl_exp.run(table, *settings, "solver.warm_start=same", features=FEATURES).saw_heldout


@pytest.mark.slow
def test_a_warm_start_needs_the_same_space_of_meanings():
    def go_on(table, path="a.txt"):
        vectors = ("semantics=embeddings", f"semantics.path={path}") if path else ("semantics.dimensions=40",)
        return ldl_exp.run(table, *settings, *vectors, "solver.warm_start=first", features=FEATURES)

    settings = ("solver=widrow_hoff", "production=[]", "split=none")
    write_vectors("a.txt", WORDS["Word"])
    write_vectors("unrelated.txt", WORDS["Word"], seed=1)
    write_vectors("shuffled.txt", WORDS["Word"][::-1])
    ldl_exp.run(WORDS[:80], *settings, "semantics=embeddings", "semantics.path=a.txt").model.save("first")
    for path in ("unrelated.txt", "shuffled.txt", None):
        with pytest.raises(InputError, match=r"solver\.warm_start learnt"):
            go_on(WORDS, path)
    assert go_on(WORDS[::-1]).notes == []
    assert "was not checked" in go_on(WORDS[80:]).notes[0]


@pytest.mark.slow
def test_one_split_is_careful_for_several_cue_types(cli):
    both = ("split.cues=[letter3,syllable3]", "split.fraction=0.2")
    cli("-m", *SMALL, "cues=letter3,syllable3", *both, "hydra.sweep.dir=out")
    assert "McNemar" in cli("compare", "--paired", "out/0", "out/1").out
    cli("--from", "out/1", "hydra.run.dir=again")
    tables = [pd.read_parquet(f"{folder}/words.parquet") for folder in ("out/0", "out/1", "again")]
    assert not any(table["unseen_cues"].any() for table in tables)
    assert tables[0]["split"].tolist() == tables[2]["split"].tolist()
    cli(*SMALL, "split.cues=[sylable2]", ok=False).refused("syllable2?")
