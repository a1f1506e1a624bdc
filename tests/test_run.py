"""One run through the command: its folder, its tracking, and what it refuses."""

import json
import os
import resource
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest
from scipy import stats
from support import COMMAND, SMALL, client, statuses, tracked, write

import ldl_exp
from ldl_exp.runner import outputs

FILES = {"metrics.json", "words.parquet", "words.csv", "candidates.parquet", "report.html", "config.yaml"}


def artifacts(run):
    return {artifact.path for artifact in client().list_artifacts(run.info.run_id)}


@pytest.mark.slow
def test_the_folder_and_mlflow_agree(cli):
    ended = cli(*SMALL, "hydra.run.dir=out", "group_by=Tense")
    assert ended.err == ""
    (run,) = tracked()
    metrics, words = json.loads(Path("out/metrics.json").read_text()), pd.read_parquet("out/words.parquet")
    assert run.info.status == "FINISHED"
    assert run.data.metrics == metrics
    assert run.data.params["production.learn.threshold"] == "0.01"
    assert {"dataset.sha256", "version.ldl_exp", "version.numpy"} <= set(run.data.tags)
    assert FILES <= artifacts(run) <= set(os.listdir("out"))
    assert not Path("mlruns").exists()
    heldout = words.query("split == 'heldout'")
    interval = stats.binomtest(int(heldout["build_correct"].sum()), len(heldout)).proportion_ci(method="wilson")
    assert [metrics["heldout/build_low"], metrics["heldout/build_high"]] == pytest.approx(list(interval))
    assert f"{100 * heldout['build_correct'].mean():.1f}" in ended.out
    assert pd.read_csv("out/words.csv")["learn_correct"].tolist() == words["learn_correct"].tolist()
    groups = pd.read_csv("out/groups.csv").query("split == 'heldout' and task == 'build'")
    assert groups["accuracy"].tolist() == pytest.approx(heldout.groupby("Tense")["build_correct"].mean().tolist())


@pytest.mark.slow
def test_mistaken_features_and_accuracy_per_feature():
    results = ldl_exp.run(*SMALL, "semantics.dimensions=4", "production=[]", "split=none")
    words = results.words.set_index("row")
    wrong = words["Tense"] != words["Tense"][words["comprehension_predicted_row"]].to_numpy()
    assert wrong.any()
    assert (words["comprehension_mistaken"].str.contains("Tense") == wrong).all()
    assert results.metrics["train/feature/Tense"] == pytest.approx(1 - wrong.mean())


@pytest.mark.slow
def test_each_miss_has_its_reason():
    forms = ["abc", "xbd", "cbx", "abq", "abd", "abcbx", "cbx"]
    table = pd.DataFrame({"Word": forms, "L": list("ABCAAAA"), "Split": ["train"] * 3 + ["heldout"] * 4})
    settings = ("cues.n=2", "split=column", "evaluate=[heldout]", "semantics.noise_sd=0")
    words = ldl_exp.run(table, *settings, features="L").words
    assert words["learn_miss"].tolist() == [
        "unseen cue",
        "unseen transition",
        "unseen transition",
        "too little support",
    ]
    assert words["learn_miss_position"].tolist() == [3, 3, 4, 1]
    words = ldl_exp.run(table, *settings, "build.transitions=overlap", features="L").words
    assert words["build_miss"].tolist() == ["unseen cue", "outranked", "too long", "outranked"]


@pytest.mark.slow
def test_config_yaml_repeats_the_run_and_the_earlier_one_is_kept(cli):
    cli(*SMALL, "hydra.run.dir=out", "cues=syllable2", "seed=7", "production=learn", "group_by=Tense")
    shutil.copytree("out", "first")
    for flags in (["--from", "first/config.yaml"], ["--config-path", "first", "--config-name", "config"]):
        cli(*flags, "hydra.run.dir=out", "group_by=[]")
        assert Path("out/words.csv").read_bytes() == Path("first/words.csv").read_bytes()
    assert not Path("out/groups.csv").exists()
    assert len(list(Path("out/previous").glob("*/words.csv"))) == 2


@pytest.mark.slow
def test_the_users_own_files_are_not_displaced(cli):
    write("words.csv", "mine")
    cli(*SMALL, "hydra.run.dir=.", ok=False).refused("words.csv is in the way")
    assert Path("words.csv").read_text() == "mine"


@pytest.mark.slow
def test_all_forms_is_declared_everywhere(cli):
    ended = cli(*SMALL, "learn.transitions=all_forms", "hydra.run.dir=out")
    assert "held-out forms shape" in ended.out
    assert "held-out forms shape" in Path("out/report.html").read_text()
    assert tracked()[0].data.tags["saw_heldout_forms"] == "true"


@pytest.mark.slow
def test_users_text_stays_text(cli):
    rows = ["=cmd(),<script>x</script>,-1.5,a", "-aka,[bold]y,@z,b", "<b>,${oc.env:HOME},+1,c"]
    write("w.csv", "Word,Lex<i>é%,split,row\n" + "\n".join(rows))
    ended = cli(
        "dataset=table", "dataset.path=w.csv", "dataset.features=Lex<i>é%", "split=none", "group_by=Lex<i>é%",
        "hydra.run.dir=out", "learn.threshold=5",
    )  # fmt: skip
    assert "[bold]y" in ended.out
    page = Path("out/report.html").read_text()
    assert "<script>" not in page
    assert "&lt;script&gt;" in page
    table = pd.read_csv("out/words.csv", dtype=str)
    assert table["Word"].tolist() == ["'=cmd()", "'-aka", "<b>"]
    assert table["split_input"].tolist() == ["-1.5", "'@z", "+1"]
    assert pd.read_parquet("out/words.parquet")[["row", "Word", "row_input"]].iloc[0].tolist() == [0, "=cmd()", "a"]
    assert statuses() == ["FINISHED"]


@pytest.mark.slow
def test_a_failed_run_shows_as_failed(cli):
    cli("dataset=table", "dataset.path=absent.csv", "hydra.run.dir=out", ok=False).refused("no file", "dataset.path")
    (run,) = tracked()
    assert run.info.status == "FAILED"
    assert "absent.csv" in run.data.tags["error"]
    assert not Path("out").exists()


@pytest.mark.slow
@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_leaves_nothing_half_written(cli, monkeypatch):
    write_csv = outputs.write_csv
    monkeypatch.setattr(outputs, "write_csv", lambda frame, path: write_csv(frame, Path("/dev/full")))
    cli(*SMALL, "hydra.run.dir=out", ok=False).refused("No space left")
    assert not Path("out").exists()
    assert statuses() == ["FAILED"]


@pytest.mark.slow
@pytest.mark.parametrize("move", [shutil.move, shutil.copytree])
def test_artifacts_follow_the_runs_folder(cli, monkeypatch, move):
    cli(*SMALL)
    place = Path("else where %20 ?é").absolute()
    place.mkdir()
    move("runs", place / "runs")
    monkeypatch.chdir(place)
    cli(*SMALL)
    shutil.rmtree("../runs", ignore_errors=True)
    assert [artifacts(run) >= FILES for run in tracked()] == [True, True]


@pytest.mark.slow
def test_a_deleted_experiment_is_no_obstacle(store):
    client().delete_experiment(client().create_experiment("ldl_exp"))
    ldl_exp.run(*SMALL, track=True)
    assert statuses() == ["FINISHED"]


@pytest.mark.slow
def test_learning_curves_are_mlflow_steps(cli):
    cli(*SMALL, "solver=widrow_hoff", "solver.curve_points=5")
    history = client().get_metric_history(tracked()[0].info.run_id, "curve/heldout/comprehension")
    assert sorted(point.step for point in history) == [0, 260, 520, 780, 1040, 1300]


@pytest.mark.slow
def test_the_api_writes_nothing_unless_asked():
    assert ldl_exp.run(*SMALL).metrics["train/words"] == 130
    assert os.listdir() == []


@pytest.mark.slow
def test_too_little_memory_is_refused_with_the_setting_to_change():
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (4 * 2**30, 4 * 2**30))

    command = [*COMMAND, "dataset.lexemes=150", "semantics.dimensions=14000", "tracking.enabled=false"]
    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    ended = subprocess.run(command, capture_output=True, text=True, preexec_fn=cap, env=environment)
    assert ended.returncode == 1
    assert ended.stderr.endswith("GiB is left. Lower semantics.dimensions.\n")
    assert len(ended.stderr.splitlines()) == 1
