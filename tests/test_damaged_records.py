"""Stored records are verified when they are read, and an invalid one never blocks the others."""

import json
from pathlib import Path

import pytest
from support import SMALL, client, statuses, tracked, write

import ldl_exp
from ldl_exp.tracking.record import Record

RUN = (*SMALL, "production=[]")
SWEEP = ("-m", *RUN, "seed=1,2", "resume=true", "hydra.sweep.dir=runs/sweep")


def save_record(directory, seed, **changes):
    """Write the run.json of a run that is not logged yet, with `changes` to its fields."""
    params, tags = {"seed": str(seed), "split": "none"}, {"version.code": "0"}
    Record(directory, "run", "ldl_exp", params, tags, status="FINISHED", started=seed, ended=seed).save(Path(directory))
    edit_record(directory, **changes)


def edit_record(directory, **changes):
    file = Path(directory, "run.json")
    values = json.loads(file.read_text()) | changes
    file.write_text(json.dumps({key: value for key, value in values.items() if value is not ...}))


def get_finished_names():
    return [run.info.run_name for run in tracked() if run.info.status == "FINISHED"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "changes",
    [
        {"started": "yesterday"},
        {"tags": None},
        {"tags": {}},
        {"params": {"seed": 1}},
        {"metrics": {"train/comprehension": "high"}},
        {"metrics": {"invalid & name": 1.0}},
        {"curves": {"loss": [1, 2]}},
        {"kind": "other"},
        {"status": "DONE"},
        {"uid": ...},
        {"files": ["../other/words.csv"]},
        {"format": 99},
        {"unknown": 1},
    ],
    ids=str,
)
def test_sync_reports_an_invalid_record_and_logs_the_others(cli, changes):
    save_record("runs/bad", 1, **changes)
    save_record("runs/good", 2)
    result = cli("sync", ok=False)
    assert get_finished_names() == ["runs/good"]
    assert (result.code, result.out) == (1, "Logged 1 runs.\n")
    assert "Skipped runs/bad" in result.err
    assert "mlflow.db" not in result.err


@pytest.mark.slow
def test_sync_reports_a_truncated_record_but_not_another_programs_file(cli):
    for name, content in (("truncated", '{"name": "a", "kind'), ("foreign", '{"format": "csv"}')):
        Path("runs", name).mkdir()
        write(f"runs/{name}/run.json", content)
    errors = cli("sync", ok=False).err
    assert "runs/truncated" in errors
    assert "foreign" not in errors


@pytest.mark.slow
@pytest.mark.parametrize("content", [b"\0" * 9, b"", b"far/aw", None])
def test_sync_reports_a_damaged_pointer_and_logs_the_others(cli, content):
    save_record("runs/good", 1)
    (pointer := Path("runs/elsewhere/0123456789abcdef")).parent.mkdir()
    pointer.mkdir() if content is None else pointer.write_bytes(content)
    assert str(pointer) in cli("sync", ok=False).err
    assert get_finished_names() == ["runs/good"]


@pytest.mark.slow
def test_sync_finishes_a_run_whose_parameter_changed(cli):
    save_record("runs/study", 1, kind="study", params={"compute.memory_mb": "512"})
    cli("sync")
    edit_record("runs/study", logged=False, params={"compute.memory_mb": "256", "seed": "1"})
    cli("sync")
    (study,) = tracked("study")
    assert (study.info.status, study.data.params) == ("FINISHED", {"compute.memory_mb": "512", "seed": "1"})
    assert study.data.tags["ldl.changed.compute.memory_mb"] == "256"


@pytest.mark.slow
def test_sync_does_not_upload_a_changed_file(cli):
    cli(*RUN, "tracking.enabled=false", "hydra.run.dir=out")
    write("out/words.csv", "edited")
    assert "words.csv" in cli("sync").err
    names = {artifact.path for artifact in client().list_artifacts(tracked()[0].info.run_id)}
    assert names == set(Record.load(Path("out")).files) - {"words.csv"}


@pytest.mark.slow
@pytest.mark.parametrize(
    "damage",
    [
        lambda: write("runs/sweep/0/words.parquet", "truncated"),
        lambda: edit_record("runs/sweep/0", tags={}),
        lambda: edit_record("runs/sweep/0", metrics=[]),
    ],
    ids=["changed file", "missing tags", "wrong type"],
)
def test_resume_reruns_a_damaged_job_beside_it(cli, damage):
    cli(*SWEEP)
    damage()
    before = {file: file.read_bytes() for file in Path("runs/sweep/0").iterdir()}
    result = cli(*SWEEP)
    assert result.out.count("finished before") == 1
    assert "runs/sweep/0" in result.err
    assert {file: file.read_bytes() for file in Path("runs/sweep/0").iterdir()} == before
    assert cli(*SWEEP).out.count("finished before") == 2


@pytest.mark.slow
def test_changed_words_file_is_not_compared(cli):
    for seed in (1, 2):
        cli(*RUN, "split=none", f"seed={seed}", f"hydra.run.dir={seed}", f"tracking.name=run{seed}")
    other_words = Path("2/words.parquet").read_bytes()
    for file in (Path("1/words.parquet"), *Path("runs").rglob(f"{tracked()[0].info.run_id}/*/words.parquet")):
        file.write_bytes(other_words)
    cli("compare", "--paired", "1", "2", ok=False).refused("words.parquet was changed")
    cli("compare", "--paired", "run1", "run2", ok=False).refused("words.parquet", "is damaged")


@pytest.mark.slow
@pytest.mark.parametrize("process_id", ["", "x y ", "-1 0 "])
def test_malformed_owner_tag_does_not_disable_tracking(cli, process_id):
    save_record("runs/first", 1)
    cli("sync")
    (run,) = tracked()
    host = run.data.tags["ldl.owner"].split(" ", 2)[-1]
    client().create_run(run.info.experiment_id, 2, {"ldl.kind": "run", "ldl.owner": process_id + host})
    save_record("runs/second", 3)
    cli("sync")
    assert statuses() == ["FINISHED", "RUNNING", "FINISHED"]


@pytest.mark.slow
def test_compare_skips_a_run_without_parameters(cli):
    cli(*RUN)
    expected = ldl_exp.compare()
    run_id = client().create_run(tracked()[0].info.experiment_id, tags={"ldl.kind": "run"}).info.run_id
    client().set_terminated(run_id)
    assert ldl_exp.compare().equals(expected)
    assert run_id in cli("compare").err
