"""Rows of trial exports that are no trials, and the layouts of JATOS and Gorilla. All inputs are synthetic."""

import json
from pathlib import Path

import pytest
from support import write

from ldl_exp import InputError
from ldl_exp.data.stimuli import Stimuli
from ldl_exp.model.cues.letters import Letters

ENCODER = Letters(3)
FORMS = ["pola", "mirt", "café", "senu"]
TRIALS = [{"word": form, "rt": 500 + index} for index, form in enumerate(FORMS)]


def read_stimuli(path, *conditions, lexicon=("pola", "café")):
    """Return the stimuli of the rows that pass the checks of a run."""
    settings = Stimuli(path=str(path), form="word", filter=conditions)
    sheet = settings.read()
    settings.trials(sheet, ENCODER, ENCODER.read(list(lexicon), str))
    return sheet.cells["word"].tolist()


@pytest.mark.parametrize(
    ("header", "events", "condition"),
    [
        (
            "PennElementName,Parameter,Value",
            ["0,_Trial_,Start", "answer,PressedKey,F", "0,_Trial_,End"],
            "Parameter=PressedKey",
        ),
        ("Zone Type,Reaction Time", ["fixation,499.8", "response_keyboard,612"], "Zone Type=response_keyboard"),
        ("Response Type,Reaction Time", ["continue,499.8", "response,612"], "Response Type=response"),
        ("trial_index,task", ["0,fixation", "1,response"], "task=response"),
    ],
    ids=["PCIbex", "Gorilla 1", "Gorilla 2", "jsPsych"],
)
def test_several_rows_per_trial_need_filter(header, events, condition):
    path = write("log.csv", "\n".join([f"{header},word", *(f"{event},{form}" for form in FORMS for event in events)]))
    with pytest.raises(InputError, match=f"several rows per trial.*stimuli.filter={condition}"):
        read_stimuli(path)
    assert read_stimuli(path, condition) == FORMS
    assert len(read_stimuli(path, "word!=")) == len(FORMS) * len(events)


def test_plain_table_may_repeat_stimuli():
    assert read_stimuli(write("trials.csv", "word,rt\npola,1\npola,2\npola,3\n")) == ["pola"] * 3


@pytest.mark.parametrize("marker", ["NA", "NULL", "undefined", "None"])
def test_marker_in_stimulus_column_needs_filter(marker):
    path = write("trials.csv", f"word,rt\n{marker},{marker}\npola,500\n")
    with pytest.raises(InputError, match=f"line 2.*missing value or a form.*word!={marker}"):
        read_stimuli(path)
    assert read_stimuli(path, f"word!={marker}") == ["pola"]
    assert read_stimuli(path, "word!=") == read_stimuli(path, lexicon=["pola", marker]) == [marker, "pola"]
    assert read_stimuli(write("trials.csv", f"word,rt\n{marker},400\npola,500\n")) == [marker, "pola"]


def test_filter_on_fixation_cross_does_not_admit_instructions():
    path = write("trials.csv", "word,rt\nPress any key to start,3000\n+,\npola,500\n")
    with pytest.raises(InputError, match=r"line 2.*instruction"):
        read_stimuli(path, "word!=+")


@pytest.mark.parametrize("markup", ["caf&eacute;", "caf&#233;", "caf&#xE9;", "<b>café", "<strong class='a'>café"])
def test_entities_and_unclosed_tags_are_html(markup):
    assert read_stimuli(write("trials.csv", f"word,rt\n{markup},500\nR&D,600\n")) == ["café", "R&D"]


@pytest.mark.parametrize("name", ["results.txt", "results.json"])
@pytest.mark.parametrize(
    "text",
    [
        f"{json.dumps(TRIALS[:2])}\n{json.dumps(TRIALS[2:])}\n",
        json.dumps(TRIALS[:2]) + json.dumps(TRIALS[2:]),
        json.dumps(TRIALS, indent=0),
        json.dumps({"trials": TRIALS}),
        json.dumps({"context": {"browser": "any"}, "data": TRIALS}),
    ],
    ids=["lines", "appended", "unindented", "DataCollection", "OSWeb"],
)
def test_json_layouts(name, text):
    assert read_stimuli(write(name, text)) == FORMS


def test_empty_json_file_in_directory_is_skipped():
    Path("data").mkdir()
    write("data/p1.json", json.dumps(TRIALS))
    write("data/p2.json", "")
    assert read_stimuli("data") == FORMS


def test_gorilla_trailer_is_skipped():
    assert read_stimuli(write("data.csv", "Event Index,word\n1,\n2,pola\n3,mirt\nEND OF FILE\n")) == ["pola", "mirt"]


def test_header_of_concatenated_file_is_no_trial():
    assert read_stimuli(write("all.csv", "\ufeffword,rt\npola,500\n\ufeffword,rt\nmirt,600\n")) == ["pola", "mirt"]


def test_total_row_is_no_trial():
    assert read_stimuli(write("trials.csv", "word,rt\npola,500\ntotal,600\nTotal,1100\n")) == ["pola", "total"]
    assert read_stimuli(write("trials.csv", "word,rt\npola,500\nmirt,600\ntotal,700\n")) == ["pola", "mirt", "total"]
