"""Words, nonwords and unlearnt words are scored separately, and each measure of ĉ names its source."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import SMALL, english, write

import ldl_exp
from ldl_exp import LDL, InputError, Learn

RESPONSES = ("stimuli.path=trials.csv", "behaviour.column=RT")
LEARNING = ("stimuli.learn=true", "stimuli.nonword=[not,word]", "stimuli.participant=Subject")
TWO_MEASURES = "stimuli.measures=[L1Shat,L1Chat]"


@pytest.fixture
def unsplit(lexdec):
    """The second tutorial's model, without a choice of split."""
    return tuple(setting for setting in lexdec if not setting.startswith("split"))


def remove_trial_words(count):
    """Remove `count` words that the trials show from words.csv, and return them."""
    words, trials = pd.read_csv("words.csv"), pd.read_csv("trials.csv")
    removed = trials.query("Type == 'word' and Stimulus not in ['not', 'word']")["Stimulus"].unique()[:count]
    words[~words["Word"].isin(removed)].to_csv("words.csv", index=False)
    return removed


@pytest.mark.slow
@pytest.mark.parametrize(("label", "prefix", "r"), [("word", "", -0.195), ("nonword", "nonwords/", 0.345)])
def test_each_population_has_the_figures_of_a_run_on_it_alone(label, prefix, r, lexdec):
    both = ldl_exp.run(*lexdec, *RESPONSES, "behaviour.heldout=0.2").metrics
    alone = ldl_exp.run(*lexdec, *RESPONSES, "behaviour.heldout=0.2", f"behaviour.filter=[Type={label}]").metrics
    for name in ("r2", "r2_baseline", "r2_combined", "r/L1Chat", "responses", "missing", "heldout/r2"):
        assert both[f"behaviour/{prefix}{name}"] == pytest.approx(alone[f"behaviour/{name}"])
    results = ldl_exp.run(*lexdec, *RESPONSES)
    trials = results.stimuli[results.stimuli["Type"] == label]
    assert results.metrics[f"behaviour/{prefix}r/L1Chat"] == pytest.approx(trials["L1Chat"].corr(trials["RT"]))
    assert results.metrics[f"behaviour/{prefix}r/L1Chat"] == pytest.approx(r, abs=1e-3)


@pytest.mark.slow
def test_terminal_report_and_comparison_show_both_populations(cli, lexdec):
    output = cli(*lexdec, *RESPONSES, "hydra.run.dir=out").out
    for text in (output, Path("out/report.html").read_text()):
        assert all(part in text for part in ("words (466)", "nonwords (462)", "L1Chat (ĉ = ŝG)", "0.345"))
    fits = ldl_exp.compare().query("metric.str.endswith('/r2')")
    assert fits[["metric", "part", "words"]].to_numpy().tolist() == [
        ["behaviour/r2", "responses to words", 466],
        ["behaviour/nonwords/r2", "responses to nonwords", 462],
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        (RESPONSES[:1], "none"),
        (("behaviour.column=Count",), "none"),
        ((), "careful"),
        ((*RESPONSES, "split=careful"), "careful"),
        ((*RESPONSES, "split.fraction=0.1"), "careful"),
        ((*RESPONSES, "evaluate=[heldout]"), "careful"),
        ((*RESPONSES, "--config-dir", "mine", "experiment=chosen"), "careful"),
        ((*RESPONSES, "--config-dir", "mine", "experiment=changed"), "careful"),
    ],
)
def test_default_split_is_none_with_stimuli_or_behaviour(settings, expected, cli, unsplit):
    Path("mine/experiment").mkdir(parents=True)
    write("mine/experiment/chosen.yaml", "# @package _global_\ndefaults:\n  - override /split: careful\n")
    write("mine/experiment/changed.yaml", "# @package _global_\nsplit: {fraction: 0.2}\n")
    assert f"kind: {expected}" in cli(*unsplit, *settings, "--cfg", "job", "--package", "split").out


@pytest.mark.slow
def test_default_split_from_python(unsplit):
    trials = pd.read_csv("trials.csv")
    assert ldl_exp.run(*unsplit, TWO_MEASURES, stimuli=trials).metrics["train/words"] == 450
    assert ldl_exp.run(*unsplit, TWO_MEASURES, stimuli=trials, split={"fraction": 0.1}).metrics["train/words"] == 405


@pytest.mark.slow
def test_english_measures_beat_the_baseline_by_default(data):
    settings = (setting for setting in english(data) if not setting.startswith("split"))
    metrics = ldl_exp.run(*settings, "solver=frequency", "behaviour.column=RTlexdec", "behaviour.heldout=0.2").metrics
    assert metrics["behaviour/heldout/r2"] > metrics["behaviour/heldout/r2_baseline"] == pytest.approx(0.404, abs=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize("source", ["stimuli", "lexicon"])
def test_heldout_words_are_scored_separately(source, lexdec):
    pd.read_csv("words.csv").assign(RT=np.random.default_rng(0).normal(size=450)).to_csv("words.csv", index=False)
    settings = (*RESPONSES[source == "lexicon" :], "behaviour.measures=[L1Shat]", "split=random", "split.fraction=0.3")
    results = ldl_exp.run(*lexdec, *settings)
    heldout = results.words.query("split == 'heldout'")["Word"]
    table = results.words if source == "lexicon" else results.stimuli.query("is_word").assign(Word=lambda t: t.Stimulus)
    for prefix, rows in (("", ~table["Word"].isin(heldout)), ("unlearnt/", table["Word"].isin(heldout))):
        assert results.metrics[f"behaviour/{prefix}responses"] == table["RT"][rows].count()
        assert results.metrics[f"behaviour/{prefix}r/L1Shat"] == pytest.approx(table["L1Shat"][rows].corr(table["RT"]))


@pytest.mark.slow
def test_population_with_few_items_gets_correlations_and_no_regression(lexdec):
    results = ldl_exp.run(*lexdec, *RESPONSES, "split=random")
    assert "behaviour/unlearnt/r/L1Shat" in results.metrics and "behaviour/unlearnt/r2" not in results.metrics
    assert any("unlearnt words have too few items" in note for note in results.notes)


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [
        ("solver=frequency",),
        ("solver=widrow_hoff", "solver.events=events.txt"),
        ("solver=widrow_hoff", "phases.path=phases.yaml"),
    ],
)
def test_training_words_that_the_solver_skips_are_scored_separately(settings, lexdec):
    words = pd.read_csv("words.csv")
    is_learnt = words.index % 3 > 0
    words.assign(Count=words["Count"] * is_learnt, RT=words["Word"].str.len()).to_csv("words.csv", index=False)
    write("events.txt", "\n".join(words["Word"][is_learnt]))
    write("phases.yaml", "- {filter: Count>0, events: 900}")
    results = ldl_exp.run(*lexdec, *settings, "behaviour.column=RT", "behaviour.measures=[L1Shat]")
    metrics, correct = results.metrics, results.words["comprehension_correct"]
    assert (metrics["behaviour/responses"], metrics["behaviour/unlearnt/responses"]) == (300, 150)
    assert results.words["is_learnt"].tolist() == is_learnt.tolist()
    assert metrics["train/comprehension_learnt"] == correct[is_learnt].mean() > metrics["train/comprehension"]
    assert (metrics["train/comprehension_unlearnt"], metrics["train/words_unlearnt"]) == (
        correct[~is_learnt].mean(),
        150,
    )


@pytest.mark.slow
def test_validation_words_of_a_network_are_unlearnt():
    metrics = ldl_exp.run(
        *SMALL, "solver=deep", "solver.hidden=8", "solver.epochs=2", "solver.patience=1", "production=[]"
    ).metrics
    assert (metrics["train/words_learnt"], metrics["train/words_unlearnt"]) == (117, 13)


@pytest.mark.slow
def test_study_works_when_a_nonword_meaning_is_held_out(lexdec, store):
    words = pd.read_csv("words.csv")
    is_heldout = (words.index % 10 == 0) | (words["Word"] == "word")
    words.assign(Split=np.where(is_heldout, "heldout", "train")).to_csv("words.csv", index=False)
    study = ("split=column", "tuning.metric=behaviour/r2", "tuning.trials=2")
    outcome = ldl_exp.tune(*lexdec, *RESPONSES, *LEARNING, TWO_MEASURES, *study)
    assert len(pd.read_csv(Path(outcome.folder, "trials.csv"))) == 2
    assert outcome.metrics["winner"]["validation/words"] == outcome.metrics["winner"]["behaviour/responses"]


@pytest.mark.slow
def test_target_variants_equal_the_word_tables_measures(lexdec):
    lexicon = ldl_exp.run(*lexdec, "production=learn", "measures=true", "dataset.filter=[Count>60]")
    trials = pd.DataFrame({"Stimulus": ["zzqx", *lexicon.words["Word"]]})
    stimuli = ldl_exp.run(*lexdec, "production=learn", "dataset.filter=[Count>60]", stimuli=trials).stimuli
    variants = stimuli.filter(like="_target").rename(columns=lambda name: name.removesuffix("_target"))
    assert variants.shape[1] == 18 and variants.iloc[0].isna().all()
    np.testing.assert_allclose(variants[1:], lexicon.words[list(variants)].astype(float), rtol=1e-6)
    assert not np.allclose(stimuli["L1Chat"][1:], lexicon.words["L1Chat"])


def test_target_variants_follow_learning():
    words, meanings = ["black", "brick", "click", "clock", "not"], np.random.default_rng(0).normal(size=(5, 9))
    names = ["L1Chat_target", "C-Precision_target", "SCPP_target", "PathSumChat_target"]
    model, forms = LDL(decoders=[Learn(threshold=0.02)]).fit(words, meanings), ["brick", "zeb", "black", "brick"]
    table = model.trials(forms, rate=0.05, names=names)
    pd.testing.assert_frame_equal(table[:2], model.measures(forms[:2], names=names), atol=1e-9)
    cues, production = (model.matrices()[name].to_numpy() for name in "CG")
    for trial, word in ((0, 1), (2, 0), (3, 1)):
        assert table["L1Chat_target"][trial] == pytest.approx(abs(meanings[word] @ production).sum())
        production = production + 0.05 * np.outer(meanings[word], cues[word] - meanings[word] @ production)
    assert model.trials(["zeb"], names=names)[names].isna().all(axis=None)
    assert model.measures(["zeb"], names=names)[names].isna().all(axis=None)


@pytest.mark.slow
def test_comparison_separates_the_sources_of_predicted_cues(cli, lexdec):
    words = pd.read_csv("words.csv").assign(RT=lambda table: -np.log(table["Count"]))
    words.to_csv("words.csv", index=False)
    words[["Word", "RT"]].rename(columns={"Word": "Stimulus"}).to_csv("same.csv", index=False)
    cli(*lexdec, "behaviour.column=RT")
    cli(*lexdec, "behaviour.column=RT", "stimuli.path=same.csv")
    means = ldl_exp.compare(metrics=["behaviour/r/L1Chat", "behaviour/r/L1Chat_target"]).set_index("metric")["mean"]
    assert list(means.index) == [
        "behaviour/r/L1Chat (ĉ = sG)",
        "behaviour/r/L1Chat (ĉ = ŝG)",
        "behaviour/r/L1Chat_target",
    ]
    assert means.iloc[0] == pytest.approx(means.iloc[2]) != pytest.approx(means.iloc[1])
    output = cli("compare").out
    assert "r2 (ĉ = sG)" in output and "r2 (ĉ = ŝG)" in output


@pytest.mark.slow
def test_marked_word_without_a_vector_teaches_nothing(lexdec):
    removed, trials = remove_trial_words(20), pd.read_csv("trials.csv")
    is_removed, settings = trials["Stimulus"].isin(removed), (*lexdec, *LEARNING, "stimuli.measures=[L1Shat]")
    results = ldl_exp.run(*settings, *RESPONSES, "stimuli.lexicality=Type=word")
    without = ldl_exp.run(*settings, stimuli=trials[~is_removed]).stimuli
    np.testing.assert_allclose(results.stimuli["L1Shat"][~is_removed], without["L1Shat"])
    assert results.stimuli["is_word"].tolist() == (trials["Type"] == "word").tolist()
    assert results.metrics["stimuli/words_without_vectors"] == is_removed.sum() == 80
    assert results.metrics["behaviour/unlearnt/responses"] == trials["RT"][is_removed].count()


@pytest.mark.slow
def test_saved_model_remembers_the_words_without_vectors(cli, lexdec):
    trials = pd.read_csv("trials.csv")
    removed = set(trials.query("Type == 'word'")["Stimulus"][:20]) - {"not", "word"}
    lines = Path("vectors.txt").read_text().splitlines(keepends=True)
    write("vectors.txt", "".join(line for line in lines if line.split()[0] not in removed))
    cli(*lexdec, "stimuli.path=trials.csv", *LEARNING, TWO_MEASURES, "save_model=true", "hydra.run.dir=out")
    expected, names = pd.read_csv("out/stimuli.csv"), ["L1Shat", "L1Chat"]
    flags = ("--participant", "Subject", "--learn", "--nonword", "not", "word", "--measures", *names)
    cli("predict", "out", "--stimuli", "trials.csv", *flags, "--output", "again.csv")
    pd.testing.assert_frame_equal(pd.read_csv("again.csv"), expected)
    options = {"participants": trials["Subject"], "nonword": ["not", "word"], "names": names}
    for is_word in (None, trials["Type"] == "word"):
        table = ldl_exp.load_model("out").trials(trials["Stimulus"], is_word=is_word, **options)
        np.testing.assert_allclose(table[names], expected[names])
    assert expected["is_word"].sum() == 480


@pytest.mark.slow
def test_lexicon_form_that_is_marked_as_nonword_has_no_target(lexdec):
    trials = pd.DataFrame({"Stimulus": ["word", "word", "not"], "Real": [1, 0, 0]})
    table = ldl_exp.run(*lexdec, "stimuli.lexicality=Real=1", stimuli=trials).stimuli
    assert table["is_word"].tolist() == table["TargetCorrelation"].notna().tolist() == [True, False, False]


@pytest.mark.slow
@pytest.mark.parametrize("labels", [("word", "nonword"), ("W", "N"), ("Wort", "Kunstwort"), ("1", "0")])
def test_contradicting_lexicality_column_is_refused(labels, cli, lexdec):
    trials = pd.read_csv("trials.csv")
    remove_trial_words(20)
    trials.assign(Type=np.where(trials["Type"] == "word", *labels)).to_csv("trials.csv", index=False)
    settings = (*lexdec, "stimuli.path=trials.csv", TWO_MEASURES)
    cli(*settings, ok=False).refused("column Type", "80 trials", f"stimuli.lexicality=Type={labels[0]}")
    assert ldl_exp.run(*settings, "stimuli.lexicality=lexicon").metrics["stimuli/nonwords"] == 560


@pytest.mark.parametrize(("header", "prefixes"), [("Condition", ["HF ", "LF "]), ("CorrectResponse", ["", ""])])
def test_lexicality_is_recognised_in_conditions_and_expected_responses(header, prefixes, lexdec):
    trials = pd.read_csv("trials.csv")
    remove_trial_words(20)
    labels = np.where(trials["Stimulus"] < "m", *prefixes).astype(object) + trials.pop("Type")
    with pytest.raises(InputError, match=f"column {header} marks lexicality.* 80 trials"):
        ldl_exp.run(*lexdec, TWO_MEASURES, stimuli=trials.assign(**{header: labels}))


@pytest.mark.slow
def test_property_of_half_the_nonwords_is_no_lexicality_column(lexdec):
    trials = pd.read_csv("trials.csv")
    trials["Homophone"] = ((trials.pop("Type") == "nonword") & (trials["Stimulus"] < "m")).astype(int)
    assert ldl_exp.run(*lexdec, TWO_MEASURES, stimuli=trials).metrics["stimuli/nonwords"] == 480


@pytest.mark.slow
@pytest.mark.parametrize("header", ["Response", "Said"])
def test_participants_answers_are_no_lexicality_column(header, lexdec):
    trials = pd.read_csv("trials.csv")
    answers = trials["Type"].mask(trials.index % 37 == 0, "word")
    trials = trials.drop(columns="Type").assign(**{header: answers})
    trials = trials.query("Subject == 'p1'") if header == "Response" else trials
    assert ldl_exp.run(*lexdec, TWO_MEASURES, stimuli=trials).metrics["stimuli/nonwords"] == len(trials) / 2


@pytest.mark.slow
def test_predict_takes_lexicality(cli, lexdec):
    remove_trial_words(20)
    cli(*lexdec, "save_model=true", "hydra.run.dir=model")
    command = ("predict", "model", "--stimuli", "trials.csv", "--measures", "L1Shat", "--output", "table.csv")
    cli(*command, ok=False).refused("--lexicality=Type=word")
    cli(*command, "--lexicality=Type=word")
    assert pd.read_csv("table.csv")["is_word"].sum() == 480
    with pytest.raises(InputError, match="no row has Type=wrod"):
        ldl_exp.run(*lexdec, "stimuli.path=trials.csv", "stimuli.lexicality=Type=wrod")
