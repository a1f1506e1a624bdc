"""stored/ holds a run on synthetic words in each format that was released. Never make one anew: migrate."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from support import tracked

import ldl_exp

RUNS = sorted((Path(__file__).parent / "stored").glob("format?"))


@pytest.mark.slow
@pytest.mark.parametrize("folder", RUNS, ids=lambda folder: folder.name)
def test_a_stored_run_predicts_repeats_and_is_logged(folder, cli):
    model, candidates = ldl_exp.load_model(folder), pd.read_parquet(folder / "candidates.parquet")
    found = model.produce(vectors=model.matrices()["S"].to_numpy(), top=2)
    has_r = candidates["r"].notna().groupby([candidates["row"], candidates["algorithm"]]).transform("all")
    assert found["form"][has_r].tolist() == candidates["form"][has_r].tolist()  # a form without r now ranks last
    assert (candidates["algorithm"][has_r] == "beam").any()
    shutil.copytree(folder, "runs/old")
    cli("sync")
    assert tracked()[0].data.metrics["train/words"] == 18
    cli("--from", "runs/old/config.yaml", "hydra.run.dir=again")
    again = pd.read_parquet("again/candidates.parquet")
    assert (
        again.query("algorithm != 'beam'")["form"].tolist() == candidates.query("algorithm != 'beam'")["form"].tolist()
    )


@pytest.mark.slow
def test_a_stored_analogy_gives_its_forms_and_probabilities():
    folder = RUNS[0].with_name("format2_analogy")
    model, candidates = ldl_exp.load_model(folder / "model"), pd.read_parquet(folder / "candidates.parquet")
    found = model.produce(vectors=model.matrices()["S"].to_numpy(), top=2)
    assert found["form"].tolist() == candidates["form"].tolist()
    assert found["probability"].tolist() == pytest.approx(candidates["probability"].tolist())


def test_a_stored_model_with_checksums_gives_its_forms():
    directory = RUNS[0].with_name("format3_model")
    model, expected = ldl_exp.load_model(directory), pd.read_parquet(directory / "candidates.parquet")
    candidates = model.produce(vectors=model.matrices()["S"].to_numpy(), top=2)
    assert candidates["form"].tolist() == expected["form"].tolist()
    assert candidates["r"].tolist() == pytest.approx(expected["r"].tolist(), nan_ok=True)


def test_a_model_of_format_1_cuts_forms_and_reads_features_as_it_was_trained():
    fitted = ldl_exp.load_model(RUNS[0]).fitted_
    assert fitted.parts.cues.cut("t͡sa") == ["t͡", "s", "a"]
    features = fitted.mappings.vocabulary.features
    assert features.of_other(pd.DataFrame({"tags": ["N;ABL(PL)"]})).names == (("tags", "N"), ("tags", "ABL(PL)"))


def test_a_stored_network_on_components_gives_its_meanings():
    folder = RUNS[0].with_name("format2_deep")
    expected = pd.read_csv(folder / "meanings.csv", index_col=0)
    model = ldl_exp.load_model(folder / "model")
    assert model.meanings(expected.index) == pytest.approx(expected.to_numpy()) and model.similarity == "cosine"
