"""DataFrames and arrays in, DataFrames out, and the caller's process as it was."""

import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from packaging.requirements import Requirement
from support import SMALL, write

import ldl_exp
from ldl_exp import InputError

TABLE = pd.DataFrame({"Word": ["go", "goes", "went", "be"], "Lexeme": ["go", "go", "go", "be"]}, index=[9, 4, 7, 5])
S = np.random.default_rng(0).normal(size=(4, 5))
BARE = ("split=none", "production=[]")


def used_meanings(table, meanings, *settings):
    return ldl_exp.run(table, *BARE, *settings, meanings=meanings).model.matrices()["S"].to_numpy()


@pytest.mark.parametrize(
    "labelled",
    [
        pd.DataFrame(S, index=TABLE["Word"].tolist()),
        pd.DataFrame(S, index=TABLE.index),
        pd.DataFrame(S).assign(word=TABLE["Word"].tolist()),
        pd.DataFrame([*S, S[0] * 2], index=[*TABLE["Word"], "other"]),
    ],
    ids=["forms", "index", "column", "more rows"],
)
def test_labelled_meanings_are_joined_on_their_labels(labelled):
    assert (used_meanings(TABLE, labelled[::-1]) == S).all()
    assert (used_meanings(TABLE, labelled[::-1], "dataset.filter=[Lexeme=go]") == S[:3]).all()


def test_labels_may_be_another_column_and_homographs_keep_their_rows():
    by_lexeme = pd.DataFrame(S[:2], index=pd.Index(["be", "go"], name="Lexeme"))
    assert (used_meanings(TABLE, by_lexeme) == S[[1, 1, 1, 0]]).all()
    homographs = TABLE.assign(Word=["a", "a", "b", "c"])
    assert (used_meanings(homographs, pd.DataFrame(S, index=list("aabc"))) == S).all()
    assert (used_meanings(TABLE, pd.DataFrame(S)) == S).all()


@pytest.mark.parametrize(
    ("table", "index", "message"),
    [
        (TABLE, ["go", "goes", "went", "is"], "no row labelled be"),
        (TABLE.assign(Word=list("aabc")), list("baac"), "different rows labelled a"),
        (TABLE.set_axis([3, 1, 2, 0]), None, "unclear which row"),
    ],
)
def test_meanings_that_cannot_be_joined_are_refused(table, index, message):
    with pytest.raises(InputError, match=message):
        used_meanings(table, pd.DataFrame(S, index=index))


def test_meanings_are_copied():
    meanings = S.copy()
    model = ldl_exp.run(TABLE, *BARE, meanings=meanings).model
    meanings[:] = S[::-1]
    assert model.understand(["went"], top=1)["predicted"].tolist() == ["went"]


@pytest.mark.slow
@pytest.mark.parametrize(("separator", "mark"), [(",", "."), (";", ",")])
def test_numbers_stay_numbers_and_forms_and_features_stay_text(cli, separator, mark):
    rows = ["Word|Person|RT|Age|Code|Remark", "1|1|6.25|-3|007|2", "2|2|NA|40|008|x", "3|3|7.5||009|"]
    write("w.csv", "\n".join(rows).replace(".", mark).replace("|", separator))
    cli("dataset=table", "dataset.path=w.csv", "dataset.features=Person", *BARE, "hydra.run.dir=out")
    words = pd.read_parquet("out/words.parquet")
    assert (words["RT"].mean(), words["Age"].sum(), words["Age"].dtype) == (6.875, 37, "Int64")
    assert words.loc[0, ["Word", "Person", "Code", "Remark"]].tolist() == ["1", "1", "007", "2"]


def test_a_dataframes_columns_keep_their_types():
    table = TABLE.assign(RT=[0.1, 1 / 3, np.nan, 2], Seen=True, Id=["1", "2", "3", "4"], Person=[1, 2, 3, 1])
    words = ldl_exp.run(table, *BARE, features=["Lexeme", "Person"]).words
    pd.testing.assert_frame_equal(words[["RT", "Seen", "Id"]], table[["RT", "Seen", "Id"]].reset_index(drop=True))
    assert words["Person"].tolist() == ["1", "2", "3", "1"]


def test_an_ambiguous_column_stays_text_and_says_so():
    write("w.tsv", "Word\tL\tRT\na\tx\t1.234\nb\ty\t2.500")
    settings = ("dataset=table", "dataset.path=w.tsv", "dataset.features=L", *BARE)
    assert "dataset.decimal" in ldl_exp.run(*settings).notes[-1]
    assert ldl_exp.run(*settings, "dataset.decimal=.").words["RT"].tolist() == [1.234, 2.5]


def test_columns_may_be_numbered():
    words = ldl_exp.run(pd.DataFrame([["go", "a"], ["be", "b"]]), *BARE, form=0, features=1).words
    assert words["target_form"].tolist() == ["go", "be"]


@pytest.mark.parametrize("kind", ["category", "float", "object", "Int64"])
def test_a_gap_does_not_give_whole_numbers_decimals(kind):
    table = TABLE.assign(Person=pd.Series([1, 2, None, 1], TABLE.index).astype(kind))
    assert ldl_exp.run(table, *BARE, features=["Lexeme", "Person"]).words["Person"].tolist() == ["1", "2", "", "1"]


@pytest.mark.slow
@pytest.mark.parametrize("algorithm", ["build", "beam"])
def test_produce_lists_as_many_forms_as_asked(algorithm):
    model = ldl_exp.run(*SMALL, f"production={algorithm}").model
    assert model.produce(vectors=model.matrices()["S"].iloc[:9], top=30)["rank"].max() == 30


STATE = """
import json, logging, os, sys
import mlflow, optuna
from hydra import version
from hydra.core.hydra_config import HydraConfig
import ldl_exp

def state():
    levels = {name: logging.getLogger(name).level for name in ("", "mlflow", "optuna", "alembic", "sqlalchemy")}
    return [dict(os.environ), levels, HydraConfig.initialized(), str(version.getbase())]

version.setbase("1.2")
before = state()
ldl_exp.run(*sys.argv[1:], track=True)
ldl_exp.tune(*sys.argv[1:], "tuning.trials=2")
ldl_exp.compare()
print(json.dumps([before, state()]))
"""


@pytest.mark.slow
def test_tracked_calls_leave_the_process_as_it_was(store):
    ended = subprocess.run([sys.executable, "-c", STATE, *SMALL], capture_output=True, text=True, env=os.environ)
    before, after = json.loads(ended.stdout)
    assert (after, ended.stderr) == (before, "")


def test_dir_lists_the_functions():
    assert {"run", "tune", "compare", "load_model"} <= set(dir(ldl_exp))


def test_the_requirements_exclude_what_does_not_work():
    project = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text())["project"]
    required = {requirement.name: requirement.specifier for requirement in map(Requirement, project["dependencies"])}
    assert "2.0.0" not in required["numpy"]
    assert "1.0" not in required["numba"]
