"""Synthetic trial lists in the layouts that PsychoPy, jsPsych, OpenSesame, PCIbex and E-Prime write."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import tracked, write

import ldl_exp
from ldl_exp import InputError

WORDS = ["black", "brick", "click", "clock", "block", "back", "lick", "lock", "rock", "k<um>ain"]
FORMS = ["rock", "blick", "black", "zeb", "lock", "crock", "lick", "brack", "back", "bock"]
TIMES = [612, 745, 590, 701, 633, 820, 655, 790, 570, 768]
MODEL = ("dataset=table", "dataset.path=words.csv", "dataset.features=Word", "production=[]")
MODEL += ("stimuli.measures=[L1Shat]",)
TRIALS = list(zip(FORMS, TIMES, strict=True))


@pytest.fixture(autouse=True)
def lexicon(own_folder):
    write("words.csv", "Word\n" + "\n".join(WORDS))


def run_on(path, *settings):
    return ldl_exp.run(*MODEL, f"stimuli.path={path}", *settings)


def assert_clean_result(results, form_column, response_column, scale=1):
    """Assert that `results` equal those of a plain table of the same trials."""
    plain = pd.DataFrame({"Stimulus": FORMS, "RT": TIMES})
    expected = ldl_exp.run(*MODEL, "behaviour.column=RT", stimuli=plain)
    assert results.stimuli[form_column].tolist() == FORMS
    assert (scale * results.stimuli[response_column]).tolist() == pytest.approx(TIMES)
    for metric in ("stimuli/nonwords", "behaviour/r/L1Shat", "behaviour/nonwords/r/L1Shat", "behaviour/r2"):
        assert results.metrics[metric] == pytest.approx(expected.metrics[metric])


@pytest.mark.slow
@pytest.mark.parametrize("template", ["{}", "[{}]"])
def test_psychopy_export(template):
    rows = [",,,space,2.1,p01,", "word,word,0,,,p01,"]
    rows += [f"{form},main,{n},f,{template.format(time / 1000)},p01," for n, (form, time) in enumerate(TRIALS)]
    write("data.csv", "\n".join(["item,block,trials.thisN,key.keys,key.rt,participant,", *rows]), "utf-8-sig")
    results = run_on("data.csv", "stimuli.form=item", "behaviour.column=key.rt", "stimuli.filter=block=main")
    assert_clean_result(results, "item", "key.rt", 1000)
    assert results.stimuli["trial"].tolist() == list(range(2, 12))
    assert "1 rows have no stimulus, and were skipped, first at data.csv, line 2." in results.notes
    assert "1 rows do not meet stimuli.filter, and were skipped." in results.notes


def build_jspsych_trials():
    trials = [{"rt": 5120, "stimulus": "<p>Press F for a word,\nand J if not.</p>", "response": " "}]
    trials.append({"success": True, "failed_images": []})
    for form, time in TRIALS:
        trials.append({"rt": None, "stimulus": '<div style="font-size:60px;">+</div>', "task": "fixation"})
        markup = f"<style>p {{color: red}}</style><p class='s'>&nbsp;<b>{form[0]}</b>{form[1:]}</p>"
        trials.append({"rt": time, "stimulus": markup, "task": "response", "response": "f"})
    return trials


@pytest.mark.slow
@pytest.mark.parametrize("name", ["data.csv", "data.json", "data.jsonl"])
def test_jspsych_export(name):
    trials = build_jspsych_trials()
    table = pd.DataFrame(trials).assign(rt=lambda frame: frame["rt"].astype("Int64").astype(object).fillna("null"))
    table.to_csv("data.csv", index=False, quoting=1, lineterminator="\r\n")
    write("data.json", json.dumps(trials, indent=1))
    write("data.jsonl", f"{json.dumps(trials[:6])}\n{json.dumps(trials[6:])}\n")
    assert_clean_result(run_on(name, "behaviour.column=rt", "stimuli.filter=task=response"), "stimulus", "rt")
    with pytest.raises(InputError, match=r"'Press F.*instruction.*stimuli\.filter"):
        run_on(name)
    assert run_on(name, "stimuli.filter=stimulus!=").metrics["stimuli/trials"] == 21


@pytest.mark.slow
def test_opensesame_export():
    rows = [f'"undefined","{form}","no","{time}.0","3"' for form, time in [("word", 900), *TRIALS]]
    rows[0] = rows[0].replace('"no"', '"yes"')
    write("subject-3.csv", "\n".join(['"acc","target","practice","response_time","subject_nr"', *rows]))
    settings = ("stimuli.form=target", "behaviour.column=response_time", "stimuli.filter=practice=no")
    assert_clean_result(run_on("subject-3.csv", *settings), "target", "response_time")


@pytest.mark.slow
def test_pcibex_results_take_their_names_from_the_comments():
    lines = ["#", "# Results on a Monday", "#", "# Columns below this comment are as follows:", "# 1. Participant."]
    lines += ["# 2. Label.", "# 3. Comments.", "p1,consent,yes%2C gladly", "# 3. item.", "# 4. RT.", "# 5. Comments."]
    write("results.csv", "\n".join([*lines, *(f"p1,trial,{form},{time},NULL" for form, time in TRIALS)]))
    assert_clean_result(run_on("results.csv", "stimuli.form=item", "behaviour.column=RT"), "item", "RT")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("content", "encoding", "expected"),
    [
        ("*** Header Start ***\r\nVersionPersist: 1\r\n*** Header End ***\r\n", "utf-16", "E-Prime"),
        ("#\n# Columns below this comment are as follows:\n#\n# Line 1:\n#     Col. 1: Time.\n1\n", "utf-8", "PCIbex"),
        ("#\n# Columns below this comment are as follows:\n# 1. Stimulus.\nrock,1\n", "utf-8", "PCIbex"),
    ],
)
def test_unreadable_log_is_named(content, encoding, expected, cli):
    write("log.txt", content, encoding)
    cli(*MODEL, "stimuli.path=log.txt", ok=False).refused(expected)


@pytest.mark.parametrize("name", ["wide.json", "wide.csv"])
def test_small_file_with_a_new_column_in_each_row_is_refused(name):
    write("wide.json", json.dumps([{f"c{index}": 1} for index in range(20_000)]))
    rows = "".join(f"# 1. c{index}.\n1\n" for index in range(20_000))
    write("wide.csv", f"# Columns below this comment are as follows:\n{rows}")
    with pytest.raises(InputError, match="expands to too large a table"):
        run_on(name)


def test_angle_brackets_in_a_form_are_no_markup():
    table = ldl_exp.run(*MODEL, stimuli=pd.DataFrame({"Stimulus": ["k<um>ain", "<i>rock</i>"]})).stimuli
    assert table["Stimulus"].tolist() == ["k<um>ain", "rock"] and table["is_word"].all()


@pytest.mark.parametrize("marker", ["null", "None", "undefined", "[]", "#N/A"])
def test_missing_response_markers_are_skipped_and_counted(marker):
    write("data.csv", "\n".join(["Stimulus,RT", f"rock,{marker}", *(f"{form},{time}" for form, time in TRIALS)]))
    metrics = run_on("data.csv", "behaviour.column=RT").metrics
    assert (metrics["behaviour/responses"], metrics["behaviour/missing"]) == (5, 1)


RNG = np.random.default_rng(0)
REACTION_TIMES = (350 + RNG.lognormal(5.5, 0.6, 200)).round()


def run_on_responses(responses, *settings):
    trials = pd.DataFrame({"Stimulus": FORMS * 20, "RT": responses})
    return ldl_exp.run(*MODEL, "behaviour.column=RT", *settings, stimuli=trials).metrics


@pytest.mark.slow
@pytest.mark.parametrize(
    ("times", "code"),
    [
        (REACTION_TIMES, -1),
        (REACTION_TIMES / 1000, 0),
        (np.log(REACTION_TIMES), 0),
        (np.append(REACTION_TIMES[1:], 9), -999),
    ],
)
def test_timeout_codes_are_refused(times, code):
    responses = np.append([code] * 3, times[3:])
    with pytest.raises(InputError, match=rf"3 responses in RT are {code}, .*behaviour.filter=\[RT>0\]"):
        run_on_responses(responses)
    assert run_on_responses(responses, "behaviour.filter=[RT>0]")["behaviour/responses"] == 98
    assert run_on_responses(responses, f"behaviour.filter=[RT>={code}]")["behaviour/responses"] == 100


@pytest.mark.slow
@pytest.mark.parametrize(
    "responses",
    [
        REACTION_TIMES - REACTION_TIMES.mean().round(),
        np.log(REACTION_TIMES / 1000),
        np.log(REACTION_TIMES / 420),
        -1000 / REACTION_TIMES,
        RNG.normal(0.6, 0.25, 200).round(2),
        RNG.choice(2, 200, p=[0.05, 0.95]),
        RNG.choice(8, 200, p=[0.02, 0.01, 0.01, 0.01, 0.15, 0.3, 0.3, 0.2]),
    ],
)
def test_centred_logarithmic_and_discrete_responses_pass(responses):
    assert (responses <= 0).any() and run_on_responses(responses)["behaviour/responses"] == 100


def write_participants():
    Path("data").mkdir()
    tables = {"p1.csv": pd.DataFrame(TRIALS, columns=["Stimulus", "RT"])}
    tables["p2.csv"] = tables["p1.csv"][::-1].rename(columns={"RT": "rt"}).assign(Hand="left")
    for name, table in tables.items():
        table.to_csv(Path("data", name), index=False)
    for name in ("p1.log", "p1.psydat", ".hidden.csv", "p3.csv"):
        write(f"data/{name}", "Stimulus,RT\n")


@pytest.mark.slow
@pytest.mark.parametrize("path", ["data", "data/p*.csv"])
def test_each_file_is_a_participant(path):
    write_participants()
    learning = ("stimuli.learn=true", "stimuli.rate=0.05")
    results = run_on(path, *learning, "behaviour.column=RT")
    assert results.metrics["stimuli/participants"] == 2 and results.metrics["behaviour/responses"] == 10
    assert "1 files have no rows, and were skipped: p3.csv." in results.notes
    for name, trials in results.stimuli.groupby("source_file"):
        assert trials["L1Shat"].tolist() == pytest.approx(run_on(f"data/{name}", *learning).stimuli["L1Shat"].tolist())


@pytest.mark.slow
def test_directory_has_one_hash_that_follows_its_tables(cli):
    write_participants()
    for name, content in (("p1.log", "edited"), ("p1.log", "again"), ("p4.csv", "Stimulus,RT\nrock,1\n")):
        write(f"data/{name}", content)
        cli(*MODEL, "stimuli.path=data")
    hashes = [[value for key, value in run.data.tags.items() if key.startswith("stimuli.path")] for run in tracked()]
    assert len(hashes[0]) == 1 and hashes[0] == hashes[1] != hashes[2]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Stimulus,Type\nrock,word\n", ["'RT'", "not in extra.csv"]),
        (None, ["p1.csv is a copy of extra.csv"]),
        ("Stimulus,RT\nrock,fast\n", ["extra.csv, line 2", "'fast'"]),
    ],
)
def test_foreign_file_in_the_directory_is_named(content, expected, cli):
    write_participants()
    write("data/extra.csv", content or Path("data/p1.csv").read_text())
    cli(*MODEL, "stimuli.path=data", "behaviour.column=RT", ok=False).refused(*expected)
    cli(*MODEL, "stimuli.path=data/*.tsv", ok=False).refused("matches no table")


@pytest.mark.slow
def test_predict_reads_a_directory_with_a_filter(cli):
    write_participants()
    cli(*MODEL[:-1], "split=none", "save_model=true", "hydra.run.dir=model")
    cli("predict", "model", "--stimuli", "data", "--filter", "Hand=left", "--measures", "NNC", "--output", "out.csv")
    assert pd.read_csv("out.csv")["Stimulus"].tolist() == FORMS[::-1]
