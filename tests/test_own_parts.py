"""Classes from outside the package run, sweep, tune, save and reload like ours."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import own_parts
import pandas as pd
import pytest
from support import COMMAND, SMALL, write

import ldl_exp
from ldl_exp import LDL, InputError, LinearMap, Solver

# The settings that choose each part, and one that is swept.
PARTS = {
    "encoder": (("cues=fading", "production=recall"), "cues.decay=0.8,0.9"),
    "map": (("solver=random_features",), "solver.units=100,400"),
    "scorer": (("scorer=cosine",), "learn.shortlist=1,50"),
    "decoder": (("production=[recall,learn]",), "recall.nearest=1,4"),
}


@pytest.mark.slow
@pytest.mark.parametrize("part", PARTS)
def test_a_part_runs_sweeps_saves_and_reloads(cli, part):
    chosen, swept = PARTS[part]
    cli("-m", *SMALL, *chosen, swept, "save_model=true", "measures=true", "hydra.sweep.dir=out")
    assert ldl_exp.compare()[swept.partition("=")[0]].nunique() == 2
    model, candidates = ldl_exp.load_model("out/1"), pd.read_parquet("out/1/candidates.parquet")
    pd.testing.assert_frame_equal(model.evaluate().candidates, candidates, atol=1e-9)
    words = pd.read_parquet("out/1/words.parquet")
    assert words.query("split == 'train'").filter(like="_correct").mean().min() > 0.2  # chance is 1 in 144
    assert model.understand(words["Word"], top=1)["r"].tolist() == pytest.approx(words["comprehension_r"].tolist())
    cli("--from", "out/1", "hydra.run.dir=again")
    assert Path("again/words.csv").read_text() == Path("out/1/words.csv").read_text()


@pytest.mark.slow
def test_one_module_and_one_yaml_file_serve_every_command(store):
    shutil.copy(own_parts.__file__, "lab.py")
    Path("mine/cues").mkdir(parents=True)
    write("mine/cues/slow.yaml", "defaults: [/defaults_of/cues/fading]\ndecay: 0.95")

    def command(*arguments, plugin=("--plugin", "lab.py")):
        return subprocess.run([*COMMAND, *arguments, *plugin], capture_output=True, text=True)

    settings = (*SMALL, "--config-dir=mine", "cues=slow", "solver=random_features", "production=recall")
    parallel = ("hydra/launcher=joblib", "hydra.launcher.n_jobs=2", "hydra.sweep.dir=out", "save_model=true")
    assert command("-m", *settings, "seed=1,2", *parallel).returncode == 0
    word = pd.read_parquet("out/0/words.parquet").query("split == 'train'")["Word"].iloc[0]
    assert word in command("predict", "out/0", "--forms", word[:-1]).stdout
    assert "--plugin" in command("predict", "out/0", "--forms", word, plugin=()).stderr
    with open("lab.py", "a") as file:
        file.write("# edited\n")
    assert command(*settings, "seed=3").returncode == 0
    assert ldl_exp.compare(metrics=["train/recall"])["seeds"].tolist() == [2, 1]


NOTEBOOK = """
from dataclasses import dataclass
import ldl_exp

@dataclass(frozen=True)
class Doubles(ldl_exp.CueType):
    def cut(self, form):
        return [form[i : i + 2] for i in range(0, len(form), 2)]

outcome = ldl_exp.tune(*%r, cues=Doubles(), tuning={"trials": 4, "workers": 2})
model = ldl_exp.LDL("doubles").fit(["abc"], [[1, 2]])
print(outcome.metrics["winner"]["train/learn"] > 0.8, model.matrices()["F"].index.tolist())
"""


@pytest.mark.slow
def test_a_class_in_a_notebook_is_tuned_by_several_workers(store):
    ended = subprocess.run([sys.executable, "-c", NOTEBOOK % (SMALL,)], capture_output=True, text=True, env=os.environ)
    assert (ended.stdout, ended.stderr) == ("True ['#.ab', 'ab.c', 'c.#']\n", "")


@pytest.mark.slow
def test_a_class_that_is_defined_again_is_other_code(store):
    for factor in (1, 2):
        names = {"__name__": "notebook", "Solver": Solver, "LinearMap": LinearMap, "np": np}
        exec(
            "class Scaled(Solver):\n"
            "    def fit(self, examples, direction):\n"
            "        c, s = examples.cues.toarray(), examples.meanings\n"
            "        x, y = (c, s) if direction == 'comprehension' else (s, c)\n"
            f"        return LinearMap({factor} * np.linalg.pinv(x) @ y)\n",
            names,
        )
        ldl_exp.run(*SMALL, solver=names["Scaled"](), production=[], seed=factor, track=True)
    assert ldl_exp.compare()["code"].nunique() == 2


def test_mistakes_in_a_class_are_named():
    @dataclass(frozen=True)
    class Unfinished(Solver):
        pass

    @dataclass(frozen=True)
    class Unsavable(own_parts.RandomFeatures):
        restore = Solver.restore

    @dataclass(frozen=True)
    class Endstate(own_parts.RandomFeatures):
        pass

    data = (["ab", "ba"], np.eye(2))
    with pytest.raises(InputError, match="Define: fit"):
        LDL(solver="unfinished").fit(*data)
    with pytest.raises(InputError, match="another name"):
        LDL(solver=Endstate()).fit(*data)
    with pytest.raises(InputError, match="restore"):
        LDL(solver=Unsavable()).fit(*data).save("model")
    assert not Path("model").exists()
    assert Unfinished.kind == "unfinished"
