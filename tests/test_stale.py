"""Nothing is taken over from a run, study or cache that other data, settings or code have made."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from support import SMALL, keep_rows, package_copy, tracked, write, write_vectors

import ldl_exp
from ldl_exp import InputError
from ldl_exp.experiment.protocols import validation


@pytest.mark.slow
def test_a_study_starts_anew_when_a_file_of_its_space_changes(cli, verbs):
    forms = pd.read_csv("verbs.csv")["Form"]
    write("space.yaml", "semantics.path: [a.txt, b.txt]")
    settings = (*verbs, "semantics=embeddings", "semantics.path=a.txt", "tuning.space=space.yaml", "tuning.trials=3")
    write_vectors("a.txt", forms)
    for version, studies in ((1, 1), (1, 1), (2, 2)):
        write_vectors("b.txt", forms, version)
        cli("tune", *settings, "production=[]")
        assert len(list(Path("runs/tuning").iterdir())) == studies


@pytest.mark.slow
def test_a_study_stops_if_its_data_change_under_it(store, verbs, monkeypatch):
    score = validation.Validation.score
    monkeypatch.setattr(validation.Validation, "score", lambda *given: keep_rows("verbs.csv", 200) or score(*given))
    with pytest.raises(InputError, match=r"verbs\.csv changed during the study"):
        ldl_exp.tune(*verbs, "tuning.trials=2")


@pytest.mark.slow
def test_repeating_a_run_on_changed_data_says_so(cli, verbs):
    cli(*verbs, "hydra.run.dir=first")
    shutil.copy("first/config.yaml", "kept.yaml")
    assert "differ" not in cli("--from", "kept.yaml", "seed=2").out
    keep_rows("verbs.csv", 120)
    for saved in ("first", "kept.yaml"):
        assert "The data differ" in cli("--from", saved, "hydra.run.dir=again").out
    assert "The data differ" in Path("again/report.html").read_text()
    assert "differ" not in cli("--from", "again").out


@pytest.mark.slow
def test_cached_kernels_follow_the_kernels_that_they_call():
    package, environment = package_copy()
    program = f"import ldl_exp; print(ldl_exp.run(*{SMALL}, 'production=[]').words['comprehension_r'].max())"

    def best_r():
        return float(subprocess.check_output([sys.executable, "-c", program], env=environment))

    before, (file,) = best_r(), package.rglob("products.py")
    file.write_text(file.read_text().replace("return _centred_dot(", "return 1.5 * _centred_dot("))
    assert best_r() == pytest.approx(1.5 * before, rel=0.05)


@pytest.mark.slow
def test_wall_time_does_not_choose_the_winner(store, monkeypatch):
    """Every trial ties. The first is the slowest, as it trains the network."""
    write("space.yaml", "beam.rerank: {low: 0.999, high: 1.001}")
    outcome = ldl_exp.tune(*SMALL, "production=beam", "beam.epochs=3", "tuning.space=space.yaml", "tuning.trials=5")
    assert pd.read_csv(Path(outcome.folder, "trials.csv"))["score"].nunique() == 1
    assert outcome.trial == 0


@pytest.mark.slow
def test_a_saved_model_holds_only_its_own_network(cli):
    cli("-m", *SMALL, "production=beam", "beam.epochs=1", "beam.hidden=8,16", "save_model=true", "hydra.sweep.dir=out")
    cli(*SMALL, "production=beam", "beam.epochs=1", "beam.hidden=16", "save_model=true", "hydra.run.dir=alone")
    swept, alone = ({f.name: f.stat().st_size for f in Path(run, "model").iterdir()} for run in ("out/1", "alone"))
    assert swept == alone


@pytest.mark.slow
def test_resume_reruns_the_jobs_whose_files_are_gone(cli):
    sweep = ("-m", *SMALL, "seed=1,2,3", "resume=true", "hydra.sweep.dir=out")
    cli(*sweep)
    shutil.rmtree("out/0")
    Path("out/1/words.parquet").unlink()
    assert cli(*sweep).out.count("finished before") == 1
    shutil.rmtree("out")
    assert "finished before" not in cli(*sweep).out
    assert len(list(Path("out").glob("?/words.parquet"))) == 3


@pytest.mark.slow
def test_resume_leaves_finished_jobs_in_place(cli):
    cli("-m", *SMALL, "seed=1,2", "hydra.sweep.dir=out")
    finished = {file: file.read_bytes() for file in Path("out").glob("?/*")}
    assert cli("-m", *SMALL, "seed=0,1,2", "resume=true", "hydra.sweep.dir=out").out.count("finished before") == 2
    assert {file: file.read_bytes() for file in finished} == finished
    seeds = [json.loads(file.read_text())["params"]["seed"] for file in Path("out").glob("*/run.json")]
    assert sorted(seeds) == ["0", "1", "2"]


@pytest.mark.slow
def test_after_more_trials_the_latest_winner_is_meant(cli):
    settings = (*SMALL, "production=build", "build.neighbors=2", "tuning.validation=0.3")
    cli("tune", *settings, "tuning.trials=1")
    cli("tune", *settings, "tuning.trials=8")
    names = [run.info.run_name for run in tracked()]
    assert names == ["default (superseded)", "winner (superseded)", "default", "winner"]
    assert tracked()[-1].info.run_id[:8] in cli("compare", "--paired", "default", "winner").out
    assert "2 runs" in cli("compare", "--sweep", "latest").out
