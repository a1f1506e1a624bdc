"""A study keeps the user's settings unless something beats them, shows what its winner costs, and always resumes."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from support import SMALL, statuses, tracked, write

import ldl_exp

UNTRACKED = "tracking.enabled=false"
RT_STUDY = ("stimuli.path=trials.csv", "behaviour.column=RT", "tuning.metric=behaviour/r2", "tuning.space=space.yaml")


def read_trials(outcome):
    return pd.read_csv(Path(outcome.folder, "trials.csv"))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(1, 5))
def test_users_settings_win_every_tie(seed, cli, verbs):
    output = cli("tune", *verbs, "production=learn", "tuning.trials=30", f"seed={seed}", UNTRACKED).out
    (directory,) = Path("runs/tuning").iterdir()
    scores = pd.read_csv(directory / "trials.csv")["score"]
    assert (scores == scores.max()).sum() > 1
    is_unbeaten = scores[0] == scores.max()
    assert ("Nothing beat your settings" in output) == ("learn.threshold=0.01" in output.split()) == is_unbeaten


@pytest.mark.slow
def test_users_settings_win_from_outside_the_space(cli):
    write("space.yaml", "solver.ridge: {low: 0.001, high: 0.01}")
    output = cli("tune", *SMALL, "production=[]", "tuning.space=space.yaml", "tuning.trials=2").out
    assert "Nothing beat your settings" in output and "solver.ridge=0.02" in shlex.split(output.splitlines()[-1])
    assert [run.data.params["solver.ridge"] for run in tracked()] == ["0.02", "0.02"]


@pytest.mark.slow
def test_algorithm_without_a_gain_keeps_its_setting(verbs):
    outcome = ldl_exp.tune(*verbs, "tuning.trials=8", UNTRACKED)
    trials = read_trials(outcome)
    assert trials["learn"].max() == trials["learn"][0] and trials["build"].max() > trials["build"][0]
    assert outcome.settings["production.learn.threshold"] == 0.01
    assert outcome.metrics["winner"]["validation/build"] == trials["build"].max()


@pytest.mark.slow
def test_setting_that_the_metric_ignores_keeps_its_value(verbs):
    write("space.yaml", "learn.threshold: {low: 0.001, high: 0.05}\nbuild.neighbors: {low: 2, high: 10}")
    settings = ("learn.threshold=0.9", "tuning.metric=learn", "tuning.space=space.yaml", "tuning.trials=3")
    outcome = ldl_exp.tune(*verbs, *settings, UNTRACKED)
    assert outcome.settings["production.learn.threshold"] < 0.9 and outcome.settings["production.build.neighbors"] == 15
    assert outcome.metrics["winner"]["heldout/build"] == outcome.metrics["default"]["heldout/build"]


@pytest.mark.slow
def test_all_trials_are_scored_on_the_same_responses(lexdec):
    words = pd.read_csv("words.csv")
    words.assign(Count=words["Count"] * (words.index % 3 > 0)).to_csv("words.csv", index=False)
    write("space.yaml", "solver: [frequency]")
    settings = (setting.replace("solver=frequency", "solver=endstate") for setting in lexdec)
    outcome = ldl_exp.tune(*settings, *RT_STUDY, "tuning.trials=1", UNTRACKED)
    assert set(re.findall(r'"words":(\d+)', Path(outcome.folder, "study.journal").read_text())) == {"373"}


@pytest.mark.slow
def test_command_reruns_tuned_cues_from_a_saved_config(cli, verbs):
    cli(*verbs, "production=learn", "hydra.run.dir=first")
    write("space.yaml", "cues.n: [2]")
    output = cli("tune", "--from", "first", "tuning.space=space.yaml", "tuning.trials=1").out
    cli(*shlex.split(output.splitlines()[-1])[1:], "hydra.run.dir=again")
    (winner,) = Path("runs/tuning").glob("*/winner/words.csv")
    assert Path("again/words.csv").read_text() == winner.read_text() != Path("first/words.csv").read_text()
    write("space.yaml", "cues: [letter3, syllable2]")
    cli("tune", *verbs, "cues.n=2", "tuning.space=space.yaml", ok=False).refused("cues.n would override")


@pytest.mark.slow
def test_other_ties_go_to_the_middle_of_the_plateau():
    write("space.yaml", "solver.ridge: {low: 0.0001, high: 0.01, log: true}")
    settings = ("production=[]", "semantics.dimensions=30", "solver.ridge=1000", "tuning.space=space.yaml")
    outcome = ldl_exp.tune(*SMALL, *settings, "tuning.trials=9", UNTRACKED)
    trials = read_trials(outcome)
    ridges = trials["solver.ridge"][trials["score"] == trials["score"].max()]
    ratios = ridges / (ridges.min() * ridges.max()) ** 0.5
    assert len(ridges) > 4 and outcome.settings["solver.ridge"] == ridges[ratios.clip(lower=1 / ratios).idxmin()]
    assert not any("edge" in note for note in outcome.notes)


@pytest.mark.slow
def test_winner_at_the_edge_of_its_range_is_noted(verbs):
    write("space.yaml", "build.neighbors: [2, 15, 60]")
    outcome = ldl_exp.tune(*verbs, "production=build", "tuning.space=space.yaml", "tuning.trials=8", UNTRACKED)
    assert any(note.startswith("build.neighbors=60 lies at the upper edge") for note in outcome.notes)


@pytest.mark.slow
def test_summary_shows_every_accuracy_of_both_runs(cli, lexdec):
    write("space.yaml", "solver.ridge: [0.3]")
    output = cli("tune", *lexdec, *RT_STUDY, "tuning.trials=1", UNTRACKED).out
    outcome = ldl_exp.tune(*lexdec, *RT_STUDY, "tuning.trials=1", UNTRACKED)
    default, winner = (100 * outcome.metrics[name]["train/comprehension"] for name in ("default", "winner"))
    assert default > winner + 10
    for text in (output, outcome.table().to_string()):
        assert f"{default:.1f} [" in text and f"{winner:.1f} [" in text and "behaviour/nonwords/r2" in text
    assert f"The winner lowers train/comprehension from {default:.1f}% to {winner:.1f}%" in output


@pytest.mark.slow
@pytest.mark.parametrize("tail", [b'{"op_code":5,"wor', b'{"op_code":5,"wor{"op_code":2}\n{"op_code":2}\n', b"\0" * 9])
def test_study_resumes_after_an_incomplete_journal_line(tail):
    settings = (*SMALL, "production=learn", UNTRACKED)
    first = ldl_exp.tune(*settings, "tuning.trials=2")
    before = read_trials(first)
    with Path(first.folder, "study.journal").open("ab") as journal:
        journal.write(tail)
    after = read_trials(ldl_exp.tune(*settings, "tuning.trials=3"))
    assert len(after) == 3 and after[:2].equals(before)


@pytest.mark.slow
def test_study_resumes_after_a_file_size_limit(cli):
    arguments = ["tune", *SMALL, "production=learn", UNTRACKED, "tuning.trials=12"]
    cli(*arguments[:-1], "tuning.trials=1", "seed=2")  # so that no cache remains to be written under the limit
    program = (
        "import resource, sys; resource.setrlimit(resource.RLIMIT_FSIZE, (8192, 8192)); "
        "from ldl_exp.cli.main import main; sys.exit(main())"
    )
    limited = subprocess.run([sys.executable, "-B", "-c", program, *arguments], capture_output=True, text=True)
    assert limited.returncode == 1 and len(limited.stderr.splitlines()) == 1 and "File too large" in limited.stderr
    directory = cli(*arguments).out.partition("both runs: ")[2].splitlines()[0]
    assert len(pd.read_csv(Path(directory, "trials.csv"))) == 12


@pytest.mark.slow
def test_study_resumes_with_other_machine_settings(cli):
    cli("tune", *SMALL, "tuning.trials=2")
    assert cli("tune", *SMALL, "tuning.trials=3", "compute.memory_mb=256").err == ""
    assert statuses("study") == ["FINISHED"] and statuses("trial") == ["FINISHED"] * 3
