import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest
from support import COMMAND, write

from ldl_exp.config.classes import option_classes
from ldl_exp.experiment.config import SECTIONS, General
from ldl_exp.registry import is_ours
from ldl_exp.settings import defaults_of

DOCS = Path(__file__).resolve().parent.parent / "docs"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)


@pytest.mark.slow
def test_the_tutorial_runs(cli):
    shutil.copy(DOCS / "verbs.csv", ".")
    Path("mine/dataset").mkdir(parents=True)
    write("mine/dataset/verbs.yaml", *blocks("tutorial.md", "yaml"))
    outputs = [cli(*shlex.split(line)[1:]).out for line in "".join(blocks("tutorial.md", "sh")).splitlines()]
    assert "tuzotiheba" in outputs[-1]
    assert Path("results/comparison.tex").exists()


@pytest.mark.slow
def test_the_second_tutorial_runs(cli, lexdec):
    Path("mine/experiment").mkdir(parents=True)
    write("mine/experiment/lexdec.yaml", *blocks("experiment.md", "yaml"))
    output = "".join(cli(*shlex.split(line)[1:]).out for line in "".join(blocks("experiment.md", "sh")).splitlines())
    quoted_lines = "".join(blocks("experiment.md", "text")[1:]).splitlines()
    assert len(quoted_lines) == 11 and [line for line in quoted_lines if line not in output] == []
    table = pd.read_csv("learning/stimuli.csv")
    pd.testing.assert_frame_equal(pd.read_csv("again.csv"), table, atol=1e-9)
    assert len(table) == 960 and table["is_word"].sum() == 480 and table["RT"].dtype == float
    assert "The fit to RT" in Path("learning/report.html").read_text()


@pytest.mark.slow
def test_the_simulation_page_runs(cli, lexdec):
    write("phases.yaml", *blocks("simulation.md", "yaml"))
    for line in "".join(blocks("simulation.md", "sh")).splitlines():
        cli(*shlex.split(line)[1:])
    exec("\n".join(blocks("simulation.md", "python")), names := {})
    assert names["results"].stimuli["NNC"].tolist() == pytest.approx(names["table"]["NNC"].tolist())
    assert set(pd.read_csv("bilingual/phases.csv")["group"]) == {"first", "second"}


@pytest.mark.slow
def test_the_inflection_page_runs(cli, verbs):
    outputs = [cli(*shlex.split(line)[1:]).out for line in "".join(blocks("inflection.md", "sh")).splitlines()]
    assert "not linear LDL" in Path("wugs/report.html").read_text()
    assert "tuzoblika" in outputs[1] and "nizoblika" in outputs[2]
    exec("\n".join(blocks("inflection.md", "python")), names := {})
    assert names["forms"]["form"].tolist() == ["tuzoblika", "tuzotomba"]
    as_saved = names["model"].produce(names["cell"] | {"Person": "1.0"}, base=["kublika", "kutomba"], top=1)
    pd.testing.assert_frame_equal(as_saved, names["forms"])
    assert names["scores"]["probability"].is_monotonic_decreasing


@pytest.mark.slow
def test_the_deep_page_runs(cli):
    (line,) = blocks("deep.md", "sh")
    assert "set aside for validation" in cli(*shlex.split(line)[1:]).out
    exec("\n".join(blocks("deep.md", "python")), names := {})
    assert names["suffix"].predict(names["bases"]) == pytest.approx(names["derived"], abs=0.01)


JUDILING = (DOCS / "judiling.md").read_text()
STUDIES = dict(re.findall(r"^\| ([^|]+) \|[\d ,to]*\| (`.*) \|$", JUDILING.partition("## Functions")[0], re.MULTILINE))


@pytest.mark.slow
@pytest.mark.parametrize("study", STUDIES)
def test_each_kind_of_study_runs(study, cli, verbs, lexdec):
    assert len(STUDIES) == JUDILING.partition("## Functions")[0].count("\n| ") - 2
    Path("mine/experiment").mkdir(parents=True)
    write("mine/experiment/lexdec.yaml", *blocks("experiment.md", "yaml"))
    write("phases.yaml", *blocks("simulation.md", "yaml"))
    exec(*blocks("judiling.md", "python"), names := {})
    stands_for = dict(re.findall(r"([A-Z]{5,}) (?:stands )?for\s`(.*?)`", JUDILING))
    for step in re.findall("`(.*?)`", STUDIES[study]):
        first, _, rest = step.partition(" ")
        if first in (*stands_for, "ldl-exp"):
            found = cli(*shlex.split(f"{stands_for.get(first, first)} {rest}")[1:]).out
        else:
            exec(f"found = {step}", names)
            found = names["found"]
    assert len(found) > 0 and not re.search(r"comprehension +0\.0", str(found))


@pytest.mark.slow
def test_the_files_page_runs(cli, verbs):
    (line,) = blocks("files.md", "sh")
    assert "dataset.features=[Verb,Person,Number,Tense]" in cli(*shlex.split(line)[1:]).out


@pytest.mark.slow
def test_the_python_page_runs(verbs):
    exec("\n".join(blocks("python.md", "python")), names := {"__name__": "__main__"})
    assert names["results"].metrics["heldout/words"] == 36
    assert names["model"].understand("blick", top=1)["predicted"].tolist() == ["blick"]


@pytest.mark.slow
def test_the_architecture_pages_part_runs(cli):
    Path("mine/cues").mkdir(parents=True)
    write("phrases.py", *blocks("architecture.md", "python"))
    write("mine/cues/word1.yaml", *blocks("architecture.md", "yaml"))
    (line,) = blocks("architecture.md", "sh")
    assert "word1" in subprocess.check_output([*COMMAND, *shlex.split(line)[1:]], text=True)


def test_the_manual_has_every_setting_of_every_option():
    page = "".join((DOCS / f"{name}.md").read_text() for name in ("configuration", "files", "simulation", "deep"))
    classes = [*(cls for cls in option_classes() if is_ours(cls)), General, *SECTIONS.values()]
    names = {name for cls in classes for name in defaults_of(cls)}
    assert {name for name in names if not re.search(rf"[`.]{name}[`=]", page)} == set()
