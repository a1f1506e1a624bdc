"""Hydra as its users know it."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from hydra.experimental.callback import Callback
from support import COMMAND, SMALL, statuses, tracked, write

from ldl_exp.data.datasets.synthetic import paradigm

QUICK = (*SMALL, "production=[]")
TABLE = ("dataset=table", "dataset.features=Tense,Person,Number", "production=[]", "split=none")


def values(key):
    return [run.data.params[key] for run in tracked()]


@pytest.mark.slow
def test_an_experiment_may_be_added_with_a_plus(cli):
    cli("+experiment=table8", "dataset=synthetic", *QUICK)
    assert values("cues") == ["letter3", "syllable2", "syllable3"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "sweep", [["seed=1,2"], ["+hydra.sweeper.params={seed:'1,2'}"], ["+hydra.sweeper.params.seed='range(1,3)'"]]
)
def test_the_mode_and_the_sweepers_params_make_a_sweep(cli, sweep):
    cli(*QUICK, "hydra.mode=MULTIRUN", *sweep)
    assert values("seed") == ["1", "2"]


@pytest.mark.slow
def test_a_config_of_ones_own_may_be_a_sweep(cli):
    Path("mine").mkdir()
    write("mine/study.yaml", "defaults: [config, _self_]\nhydra: {mode: MULTIRUN, sweeper: {params: {cues.n: '2,4'}}}")
    cli("--config-dir", "mine", "--config-name", "study", *QUICK, "seed=3")
    assert values("cues") == ["letter2", "letter4"]


@pytest.mark.slow
@pytest.mark.parametrize("flags", [[], ["-m"], ["tune", "tuning.trials=1", "production=learn"]])
def test_hydras_runtime_can_be_interpolated(cli, flags):
    paradigm(1).to_csv("w.csv", index=False)
    settings = ("dataset.path=${hydra:runtime.cwd}/w.csv", "dataset.name=by_${hydra:runtime.choices.cues}")
    cli(*flags[:1], *TABLE, *settings, "cues=syllable2", *flags[1:])
    assert set(values("dataset")) == {"by_syllable2"}


@pytest.mark.slow
def test_a_jobs_number_and_settings_can_name_things(cli):
    cli("-m", *QUICK, "cues.n=2,3", "seed=${hydra:job.num}", "hydra.sweep.dir=out", "hydra.sweep.subdir=n${cues.n}")
    assert values("seed") == ["0", "1"]
    assert sorted(path.parent.name for path in Path("out").glob("*/words.csv")) == ["n2", "n3"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("typed", "paths"),
    [
        ("choice(a.csv, é (1).csv)", ["a.csv", "é (1).csv"]),
        ("${oc.env:LDL_ABSENT,a.csv}", ["a.csv"]),
        ("${oc.env:LDL_ABSENT,a.csv},é (1).csv", ["a.csv", "é (1).csv"]),
    ],
)
def test_choice_and_resolvers_work_on_text_in_a_sweep(cli, typed, paths):
    for path in paths:
        paradigm(1).to_csv(path, index=False)
    cli("-m", *TABLE, f"dataset.path={typed}")
    assert values("dataset.path") == paths


@pytest.mark.slow
def test_glob_sweeps_a_groups_options(cli, data):
    ended = cli("-m", "dataset=glob(*,exclude=[kin*,c*,paralex,pyndl,wide])", "production=[]", ok=False)
    assert values("dataset") == ["latin", "synthetic", "table", "unimorph"]
    assert statuses() == ["FINISHED", "FINISHED", "FAILED", "FAILED"]
    ended.refused("2 of 4 jobs failed", "dataset.path")


@pytest.mark.slow
@pytest.mark.parametrize("flags", [["cues=pairs"], ["-m", "cues=pairs,letter3", "cues.n=2"]])
def test_the_search_path_is_searched(cli, flags):
    Path("lab/cues").mkdir(parents=True)
    write("lab/cues/pairs.yaml", "defaults: [letter3]\nn: 2")
    cli(*QUICK, f"hydra.searchpath=[file://{Path('lab').absolute()}]", "split.cues=[pairs]", *flags)
    assert set(values("cues")) == {"letter2"}


@pytest.mark.slow
def test_the_flags_that_run_nothing(cli):
    assert yaml.safe_load(cli("--cfg", "job", "--package", "cues", "cues.n=4").out)["n"] == 4
    assert "sweeper" in yaml.safe_load(cli("--cfg", "hydra", "-p", "hydra").out)
    for flags, shown in [
        (["cues=syllable2", "--info", "defaults"], "cues/syllable2"),
        (["--info"], "Installed Hydra Plugins"),
        (["--hydra-help"], "hydra/launcher: basic, joblib"),
    ]:
        assert shown in subprocess.check_output([*COMMAND, *flags], text=True)
    assert os.listdir("runs") == ["mlflow.db"]


@pytest.mark.slow
@pytest.mark.parametrize(("line", "offer"), [("cues=syl", "cues=syllable2"), ("solver.ri", "solver.ridge=")])
def test_tab_completion_in_bash(line, offer):
    script = f"""eval "$(ldl-exp -sc install=bash)"
        COMP_LINE="ldl-exp {line}" COMP_POINT=${{#COMP_LINE}} COMP_CWORD=1 COMP_WORDS=(ldl-exp "{line}")
        export COMP_LINE; hydra_bash_completion; echo "${{COMPREPLY[@]}}"
    """
    environment = os.environ | {"PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])}
    assert offer in subprocess.check_output(["bash", "-c", script], text=True, env=environment).split()


class Listener(Callback):
    def note(self, text):
        with open(os.environ["LDL_LISTENER"], "a") as file:
            print(text, file=file)

    def on_run_start(self, config, **more):
        self.note("run")

    def on_run_end(self, config, **more):
        self.note("end")

    def on_multirun_start(self, config, **more):
        self.note("sweep")

    def on_multirun_end(self, config, **more):
        self.note("end")

    def on_job_start(self, config, **more):
        self.note(f"{config.split.fraction}:{os.environ['LDL_SET']}")

    def on_job_end(self, config, job_return, **more):
        self.note(job_return.status.name)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("flags", "heard"),
    [([], "run 0.1:x COMPLETED end"), (["-m", "split.fraction=0.1,0.99"], "sweep 0.1:x COMPLETED 0.99:x FAILED end")],
)
def test_callbacks_are_called(cli, monkeypatch, flags, heard):
    monkeypatch.setenv("LDL_LISTENER", "heard.txt")
    own = ("+hydra.callbacks.mine._target_=test_hydra.Listener", "+hydra.job.env_set.LDL_SET=x")
    cli(*QUICK, *own, *flags, ok=False)
    assert Path("heard.txt").read_text().split() == heard.split()


@pytest.mark.slow
def test_a_sweep_is_launched_in_batches(cli, monkeypatch):
    from hydra._internal.core_plugins.basic_launcher import BasicLauncher

    batches, launch = [], BasicLauncher.launch

    def spy(launcher, jobs, initial_job_idx):
        batches.append((initial_job_idx, len(jobs)))
        return launch(launcher, jobs, initial_job_idx)

    monkeypatch.setattr(BasicLauncher, "launch", spy)
    cli("-m", *QUICK, "seed=range(5)", "hydra.sweeper.max_batch_size=2")
    assert (batches, values("seed")) == ([(0, 2), (2, 2), (4, 1)], list("01234"))


@pytest.mark.slow
def test_it_works_inside_another_hydra_app():
    write("app.yaml", "own: 1")
    program = (
        "import hydra, os, ldl_exp\n"
        "with hydra.initialize_config_dir(os.getcwd(), version_base='1.2'):\n"
        f"    print(len(ldl_exp.run(*{QUICK}).words), hydra.compose('app').own)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "144 1\n"
