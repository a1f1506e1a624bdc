import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import SMALL, tracked, write

import ldl_exp
from ldl_exp import InputError
from ldl_exp.data.datasets.synthetic import paradigm

FEATURES = ["Lexeme", "Person", "Number", "Polarity", "Tense", "Extension", "Voice"]


@pytest.fixture
def words(cli):
    cli(*SMALL, "save_model=true", "hydra.run.dir=out", "split=none")
    return pd.read_parquet("out/words.parquet")


@pytest.mark.slow
def test_forms_are_understood_as_in_the_run(cli, words):
    write("forms.txt", "\n".join(words["Word"]))
    cli("predict", "out", "--forms-file", "forms.txt", "--top", 1, "--output", "found.csv")
    found = pd.read_csv("found.csv")
    assert found["predicted"].tolist() == words["comprehension_predicted"].tolist()
    assert found["r"].tolist() == pytest.approx(words["comprehension_r"].tolist())
    cli("predict", "out", "--forms", "a", "--output", "found.csv", ok=False).refused("exists already")


@pytest.mark.slow
def test_features_and_vectors_are_produced(cli, words):
    words[FEATURES].to_csv("cells.csv", sep=";", index=False)
    cli("predict", "out/model", "--features-file", "cells.csv", "--algorithm", "learn", "--top", 1, "--output", "a.csv")
    assert pd.read_csv("a.csv")["form"].tolist() == words["learn_predicted"].tolist()
    bundle = ",".join(f"{column.lower()}={words[column][5]}" for column in FEATURES)
    assert words["Word"][5] in cli("predict", "out", "--features", bundle, "--top", 1).out
    assert "Tense=never" in cli("predict", "out", "--features", "Tense=never").out
    cli("predict", "out", "--features", "Tens=past", ok=False).refused("Did you mean Tense?")
    np.savetxt("v.txt", ldl_exp.load_model("out").meanings(words["Word"][9]))
    assert words["Word"][9] in cli("predict", "out", "--vectors", "v.txt", "--top", 1).out


@pytest.mark.slow
def test_a_bundle_that_no_word_has_is_the_sum_of_its_features():
    table = paradigm(2).query("Voice == 'active' and Polarity == 'positive'")
    model = ldl_exp.run(table.iloc[1:], "split=none", "production=beam", features=FEATURES).model
    assert model.produce(table[FEATURES].iloc[:1])["form"][0] == table["Word"].iloc[0]
    assert model.produce({"Lexeme": table["Lexeme"].iloc[0]})["missing_features"][0] == ", ".join(FEATURES[1:])


@pytest.mark.slow
def test_a_table_of_forms_needs_its_column(cli, words):
    cli("predict", "out", "--forms-file", "out/words.csv", ok=False).refused("--column")
    assert words["Word"][0] in cli("predict", "out", "--forms-file", "out/words.csv", "--column", "word").out
    cli("predict", "out", "--forms", "ab,cd", ok=False).refused("spaces")


@pytest.mark.slow
def test_the_model_is_an_mlflow_artifact_and_exports_its_matrices(cli, words):
    shutil.rmtree("out")
    cli("predict", tracked()[0].info.run_id[:8], "--export", "matrices")
    c, s, f, g = (pd.read_csv(f"matrices/{name}.csv", index_col=0) for name in "CSFG")
    assert c.index.tolist() == s.index.tolist() == words["Word"].tolist()
    assert (c @ f).corrwith(s, axis=1).tolist() == pytest.approx(words["comprehension_target_r"].tolist())
    assert (s @ g).columns.equals(c.columns)


@pytest.mark.slow
def test_a_newer_or_damaged_model_is_refused(words):
    about = json.loads(Path("out/model/model.json").read_text())
    write("out/model/F.npy", "broken")
    with pytest.raises(InputError, match="damaged"):
        ldl_exp.load_model("out")
    write("out/model/model.json", json.dumps(about | {"format": 99}))
    with pytest.raises(InputError, match="Upgrade"):
        ldl_exp.load_model("out")
