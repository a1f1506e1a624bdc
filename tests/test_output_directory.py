"""An output directory has one writer at a time, and its files are replaced all together or not at all."""

import errno
import json
import os
import stat
from pathlib import Path

import pytest
import yaml
from support import COMMAND, SMALL, client, started, tracked, wait_for, write

from ldl_exp.writing import stage_in

# Pauses a command between writing its files and logging them, until the file `continue` exists.
PAUSING_PLUGIN = """
import pathlib, time
from ldl_exp.tracking.ahead import AheadTracker

finish = AheadTracker.finish

def pause_and_finish(*arguments):
    pathlib.Path("paused").touch()
    while not pathlib.Path("continue").exists():
        time.sleep(0.05)
    finish(*arguments)

AheadTracker.finish = pause_and_finish
"""
RUN = (*SMALL, "production=[]", "hydra.run.dir=out")


@pytest.mark.slow
def test_second_command_waits_for_the_directory(cli):
    write("pausing.py", PAUSING_PLUGIN)
    with started(*COMMAND, *RUN, "seed=1", "--plugin", "pausing.py") as first:
        wait_for(Path("paused").exists)
        with started(*COMMAND, *RUN, "seed=2") as second:
            message = second.stderr.readline()
            sync_errors = cli("sync", ok=False).err
            Path("continue").touch()
            assert (first.wait(), second.wait()) == (0, 0)
    configs = [client().download_artifacts(run.info.run_id, "config.yaml") for run in tracked()]
    assert [yaml.safe_load(Path(config).read_text())["seed"] for config in configs] == [1, 2]
    assert [run.data.params["seed"] for run in tracked()] == ["1", "2"]
    assert "Waiting for another command" in message
    assert "Another command is writing to out" in sync_errors
    assert set(os.listdir("out")) == {"run.json", "previous", *json.loads(Path("out/run.json").read_text())["files"]}


@pytest.mark.slow
def test_killed_command_releases_the_directory(cli):
    write("pausing.py", PAUSING_PLUGIN)
    with started(*COMMAND, *RUN, "seed=1", "--plugin", "pausing.py"):
        wait_for(Path("paused").exists)
    assert "Waiting" not in cli(*RUN, "seed=2").err
    assert not list(Path("out").glob(".*"))


def read_tree(directory):
    return {path: path.is_file() and path.read_bytes() for path in Path(directory).rglob("*")}


def simulate_open_file(monkeypatch, path):
    """Refuse to move or replace `path`, as Windows does while another program has it open."""

    def guard(move):
        def move_unless_open(source, target):
            if Path(path).absolute() in (Path(source).absolute(), Path(target).absolute()):
                raise PermissionError(errno.EACCES, "The file is being used by another process", str(source))
            move(source, target)

        return move_unless_open

    monkeypatch.setattr(os, "rename", guard(os.rename))
    monkeypatch.setattr(os, "replace", guard(os.replace))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "name"), [(RUN, "words.csv"), (RUN, "run.json"), (("compare", "--output", "out"), "comparison.csv")]
)
def test_open_file_leaves_the_directory_unchanged(cli, monkeypatch, arguments, name):
    cli(*SMALL, "production=[]")
    cli(*arguments)
    cli(*SMALL, "production=[]", "seed=2")
    before = read_tree("out")
    simulate_open_file(monkeypatch, f"out/{name}")
    result = cli(*arguments, ok=False)
    assert read_tree("out") == before
    result.refused(name, "Close any program")


def test_staging_directory_has_normal_permissions():
    """On Windows, files inherit the permissions of the directory in which they are created."""
    Path("normal").mkdir()
    with stage_in(Path("out")) as stage:
        assert stat.S_IMODE(stage.stat().st_mode) == stat.S_IMODE(Path("normal").stat().st_mode)
