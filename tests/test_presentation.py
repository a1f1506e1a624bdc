"""Results as people meet them: descriptions in MLflow, tables by a feature, LaTeX, and the fonts of plots."""

import json
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest
from matplotlib.text import Text
from support import SMALL, client, tracked

import ldl_exp
from ldl_exp.report.figures import figure

NOTE = "mlflow.note.content"


@pytest.mark.slow
def test_a_run_has_its_description_dataset_and_source(cli, verbs):
    cli(*verbs, "hydra.run.dir=a", "candidates_csv=true")
    cli(*verbs, "dataset.form=[x](y)*", ok=False)
    good, bad = tracked()
    assert f"Held out: comprehension {good.data.metrics['heldout/comprehension']:.1%}, learn" in good.data.tags[NOTE]
    assert bad.data.tags[NOTE].startswith("Failed: verbs.csv has no column") and r"[x\](y)\*" in bad.data.tags[NOTE]
    assert good.inputs.dataset_inputs[0].dataset.name == "verbs.csv" and good.data.tags["mlflow.source.name"]
    assert good.info.run_name.startswith("verbs.csv letter3")
    candidates, words = pd.read_csv("a/candidates.csv"), pd.read_csv("a/words.csv", index_col="row")
    assert candidates["target_form"].tolist() == words["Form"][candidates["row"]].tolist()
    assert candidates["form"].tolist() == pd.read_parquet("a/candidates.parquet")["form"].tolist()


@pytest.mark.slow
def test_a_study_marks_one_winner_and_keeps_a_description_of_the_users(cli):
    cli("tune", *SMALL, "tuning.trials=1")
    client().set_tag(tracked("study")[0].info.run_id, NOTE, "mine")
    cli("tune", *SMALL, "tuning.trials=6")
    (study,), trials = tracked("study"), tracked("trial")
    assert [t.info.run_name for t in trials if "★" in t.data.tags[NOTE]] == [study.data.tags["winner"]]
    assert study.data.tags[NOTE] == "mine"


@pytest.mark.slow
def test_the_table_of_errors_begins_with_heldout_ones_and_says_that_it_is_cut(cli):
    cli("dataset.lexemes=2", "learn.threshold=0.9", "production=learn", "hydra.run.dir=a")
    table = json.loads(Path("a/errors.json").read_text())
    errors = pd.DataFrame(table["data"], columns=table["columns"]).query("task == 'learn'")
    assert errors["split"].iloc[0] == "heldout" and errors["listed"].iloc[0].startswith("300 of ")


@pytest.mark.slow
@pytest.mark.parametrize("split", ["random", "kfold"])
def test_compare_breaks_accuracy_down_by_a_feature(cli, verbs, split):
    cli("-m", *verbs, "cues=letter3,syllable2", f"split={split}", "hydra.sweep.dir=sweep")
    printed, found = (
        cli("compare", "--by", "Tense").out,
        ldl_exp.compare(by="Tense").set_index(["cues", "Tense", "metric"]),
    )
    assert "future" in printed and "folds" not in printed
    for job, cues in enumerate(["letter3", "syllable2"]):
        for tense, own in pd.read_parquet(f"sweep/{job}/words.parquet").query("split == 'heldout'").groupby("Tense"):
            cell = found.loc[cues, tense, "heldout/learn"]
            assert (cell["mean"], cell["words"]) == (own["learn_correct"].mean(), len(own))
    cli("compare", "--by", "Mood", ok=False).refused("'Mood'", "Tense")


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("xelatex"), reason="needs xelatex on the PATH")
def test_an_exported_table_compiles_with_ipa_and_cyrillic(cli):
    names = ["t͡ʃʰəŋɔ̃ː", "прошлое", r"a_b&c%#\{}$^~[1]"]
    table = pd.DataFrame({"Word": ["bata", "taba", "kobata"], "Tense": names})
    ldl_exp.run(table, features=["Word", "Tense"], split="none", track=True)
    cli("compare", "--by", "Tense", "--output", "out")
    whole = Path("out/comparison.document.tex").read_text(encoding="utf-8")
    paper = whole.partition(r"\begin{document}")[0] + r"\begin{document}\input{out/comparison.tex}\end{document}"
    Path("paper.tex").write_text(paper, encoding="utf-8")
    for source in (Path("out/comparison.document.tex"), Path("paper.tex")):
        subprocess.run(["xelatex", "-halt-on-error", "-interaction=batchmode", source], check=True, capture_output=True)
        text = subprocess.check_output(["pdftotext", f"{source.stem}.pdf", "-"], text=True)
        assert "Missing character" not in Path(f"{source.stem}.log").read_text(errors="replace")
        assert all(part in text for part in ("ʰəŋ", *names[1:]))


@pytest.mark.slow
def test_a_label_gets_a_font_of_its_script_or_a_note(capsys):
    with figure(Path("a"), 3, 2) as drawing:
        drawing.add_subplot().set(yticks=[0, 1], yticklabels=["አማርኛ", "हिन्दी"])
    if "no font" in capsys.readouterr().out:
        pytest.skip("needs fonts for Ethiopic and Devanagari")
    label = next(text for text in drawing.findobj(Text) if text.get_text() == "አማርኛ")
    assert len(label.get_fontfamily()) >= 2
    with figure(Path("b"), 3, 2) as drawing:
        drawing.suptitle("\U00030edd")
    assert "no font on this machine has" in capsys.readouterr().out
