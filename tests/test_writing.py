"""We replace or move only what we wrote, and never an input."""

import shutil
from pathlib import Path

import pytest
from support import SMALL, write


def snapshot(folder="."):
    return {file: file.read_bytes() for file in Path(folder).rglob("*") if file.is_file() and "runs" not in file.parts}


def refuses_and_keeps_all(cli, *arguments, words=()):
    before = snapshot()
    cli(*arguments, ok=False).refused("in the way", *words)
    assert snapshot() == before


@pytest.mark.slow
@pytest.mark.parametrize(("flags", "name"), [([], "comparison.tex"), (["--paired", "a", "a"], "paired.csv")])
def test_compare_replaces_its_own_unedited_files_only(cli, flags, name):
    cli(*SMALL, "hydra.run.dir=a")
    Path("paper").mkdir()
    mine = write(f"paper/{name}", "mine")
    refuses_and_keeps_all(cli, "compare", *flags, "--output", "paper", words=[name])
    mine.unlink()
    cli("compare", *flags, "--output", "paper")
    cli(*SMALL, "seed=2")
    cli("compare", *flags, "--output", "paper")
    write(mine, mine.read_text() + "% my edit")
    refuses_and_keeps_all(cli, "compare", *flags, "--output", "paper")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["metrics.json", "report.html", "errors.json", "run.json", "model/notes.txt"])
@pytest.mark.parametrize("earlier_run", [False, True])
def test_a_run_displaces_none_of_the_users_files(cli, name, earlier_run):
    if earlier_run:
        cli(*SMALL, "hydra.run.dir=.", "save_model=true")
    Path(name).parent.mkdir(exist_ok=True)
    write(name, '{"mine": true}')
    refuses_and_keeps_all(cli, *SMALL, "hydra.run.dir=.", "save_model=true")


@pytest.mark.slow
def test_a_sweep_displaces_none_either(cli):
    write("summary.tex", "mine")
    refuses_and_keeps_all(cli, "-m", *SMALL, "seed=1,2", "hydra.sweep.dir=.", words=["summary.tex"])


@pytest.mark.slow
def test_the_users_other_files_are_no_obstacle(cli):
    Path("model").mkdir()
    mine = write("model/notes.txt", "mine")
    for _ in range(2):
        cli(*SMALL, "hydra.run.dir=.")
    assert mine.read_text() == "mine"


@pytest.mark.slow
def test_an_input_is_never_moved(cli, verbs):
    cli(*verbs, "hydra.run.dir=.", "solver=widrow_hoff", "save_model=true")
    reads_words = (*verbs, "dataset.path=words.csv", "hydra.run.dir=.")
    refuses_and_keeps_all(cli, *reads_words, words=["words.csv", "dataset reads it"])
    refuses_and_keeps_all(cli, *verbs, "hydra.run.dir=.", "solver=widrow_hoff", "solver.warm_start=.")
    shutil.copy("verbs.csv", "words.csv")
    refuses_and_keeps_all(cli, *reads_words)


@pytest.mark.slow
def test_no_job_moves_the_input_of_another(cli, verbs):
    cli(*verbs, "hydra.run.dir=out/0")
    before = snapshot("out/0")
    cli("-m", *verbs[:1], *verbs[2:], "dataset.path=verbs.csv,out/0/words.csv", "hydra.sweep.dir=out", ok=False)
    assert snapshot("out/0") == before
