"""Stimuli and learning from trial to trial, against a plain loop and against JudiLing."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from naive import Naive, correlation, path_of
from support import SMALL, english, tracked, write

import ldl_exp
from ldl_exp import LDL, InputError, Learn, Letters
from ldl_exp.data.letter_case import LetterCase
from ldl_exp.model.measures import NAMES, OF_CANDIDATES, TARGET_VARIANTS

WORDS = ["black", "brick", "click", "clock", "block", "back", "lick", "not", "word", "lock", "rock", "brick"]
S = np.random.default_rng(0).normal(size=(len(WORDS), 9))
FOUR = ["L1Shat", "L1Chat", "SemanticDensity", "NNC"]
MODEL = LDL(decoders=[Learn(threshold=0.02, candidates=200)]).fit(WORDS, S)
OWN = ("dataset=table", "dataset.path=words.csv", "semantics=matrix", "semantics.path=s.npy", "split=none")
TRIALS = "Who,Prime,Stimulus,trial\na,black,brick,1\nb,,blick,1\na,zzz,blick,2\nb,NA,NA,2\na,clock,rock,3\n"
LISTED = (*OWN, "stimuli.path=trials.csv", "stimuli.prime=Prime", "stimuli.participant=Who")


@pytest.fixture(autouse=True)
def files(own_folder):
    write("words.csv", "Word\n" + "\n".join(WORDS))
    write("trials.csv", TRIALS)
    np.save("s.npy", S)


def walk(vectors):
    return np.linalg.norm(np.diff(vectors, axis=0, prepend=0), axis=1).sum()


def plain_loop(stimuli, primes, nonword, rates):
    """One participant, as studies of lexical decision describe it."""
    fitted = Naive(WORDS, S, 3, range(len(WORDS)))
    known = len(fitted.cues)
    cues = list(dict.fromkeys([*fitted.cues, *(cue for form in stimuli for cue in path_of(form, 3))]))
    f = np.pad(fitted.F, ((0, len(cues) - known), (0, 0)))
    g, first = np.pad(fitted.G, ((0, 0), (0, len(cues) - known))), f.copy()
    for form, prime in zip(stimuli, primes, strict=True):
        c, before = (np.array([cue in path_of(text, 3) for cue in cues], dtype=float) for text in (form, prime))
        path, shat, target = [cues.index(cue) for cue in path_of(form, 3)], c @ f, form in WORDS
        s = S[WORDS.index(form)] if target else c @ first + sum(S[WORDS.index(word)] for word in nonword)
        chat, r = shat @ g, np.array([correlation(shat, meaning) for meaning in S])
        fitted.F, fitted.G = f[:known], g[:, :known]
        supports = fitted.supports(shat)
        found = fitted.candidates(shat, "training", lambda t, cue: supports[t][cue] <= 0.02, 0)  # noqa: B023
        yield {
            "L1Shat": abs(shat).sum(),
            "SemanticDensity": np.sort(r)[-8:].mean(),
            "EDNN": np.linalg.norm(S - shat, axis=1).min(),
            "DistanceTravelledF": walk(f[path]),
            "TargetCorrelation": correlation(shat, s) if target else np.nan,
            "recognition": float(WORDS[np.argmax(r)] == form) if target else np.nan,
            "DistanceTravelledG": walk(g.T[path]),
            "C-Precision": correlation(chat[:known], c[:known]),
            "L1Chat": abs(chat).sum(),
            "SemanticSupportForForm": chat[path].sum(),
            "SCPP": max(found.values(), default=np.nan),
            "PathCounts": len(found),
            "PrimeTargetCorrelation": correlation(before @ f, s) if target and prime else np.nan,
        }
        if target or nonword:
            f, g = f + rates[0] * np.outer(c, s - shat), g + rates[1] * np.outer(s, c - s @ g)


FORMS = st.sampled_from([*WORDS, "blick", "zeb", "zebra", "lololock", "x"])


@pytest.mark.slow
@settings(max_examples=25)
@given(st.lists(st.tuples(FORMS, FORMS | st.just(""), st.integers(0, 2)), min_size=1, max_size=14), st.booleans())
def test_learning_equals_a_plain_loop_for_each_participant(trials, with_nonword):
    stimuli, primes, people = map(list, zip(*[("back", "lock", 0), *trials], strict=True))
    nonword = ["not", "word"] if with_nonword else []
    found = MODEL.trials(stimuli, primes=primes, participants=people, rate=0.05, production_rate=0.01, nonword=nonword)
    for _, own in found.groupby(people):
        plain = pd.DataFrame(plain_loop(own["form"].tolist(), [primes[i] for i in own.index], nonword, (0.05, 0.01)))
        np.testing.assert_allclose(own[list(plain)].astype(float), plain, atol=1e-8)


@pytest.mark.slow
def test_batches_threads_and_other_participants_change_nothing():
    stimuli = np.random.default_rng(1).choice([*WORDS, "blick", "zeb", "zebra"], 900).tolist()
    people, options = np.arange(900) % 2, {"nonword": ["not"], "rate": 0.01, "names": NAMES[:17]}
    whole = MODEL.trials(stimuli, participants=people, **options)
    small = LDL(decoders=[], memory_mb=1, threads=1).fit(WORDS, S).trials(stimuli[1::2], **options)
    pd.testing.assert_frame_equal(whole[1::2].iloc[:, 1:].reset_index(drop=True), small.iloc[:, 1:], atol=1e-9)
    pd.testing.assert_frame_equal(whole.iloc[:2], MODEL.measures(stimuli[:2], names=NAMES[:17]), atol=1e-9)


@pytest.mark.slow
def test_the_first_trial_has_all_the_fitted_measures_and_the_model_stays():
    before = MODEL.measures(["blick", "brick"], primes=["black", "click"])
    learning = MODEL.trials(["blick", "brick"], primes=["black", "click"], participants=[1, 2], nonword="not")
    pd.testing.assert_frame_equal(learning, before, atol=1e-9)
    pd.testing.assert_frame_equal(MODEL.measures(["blick", "brick"], primes=["black", "click"]), before)
    assert list(before)[4:] == [*NAMES, "PrimeTargetCorrelation", "no_candidate", *TARGET_VARIANTS]
    wanted = correlation(MODEL.meanings("click")[0], S[1])
    assert before["PrimeTargetCorrelation"].tolist() == pytest.approx([np.nan, wanted], nan_ok=True)


@pytest.mark.slow
@pytest.mark.parametrize("ask", [MODEL.measures, MODEL.trials])
def test_a_chosen_measure_has_its_value_among_all(ask):
    forms = ["blick", "brick", "zeb", "blick"]
    whole = ask(forms)
    for name in (*NAMES, *TARGET_VARIANTS):
        alone = ask(forms, names=[name.lower()])
        assert set(alone.columns[4:]) == {
            name,
            *(["no_candidate"] if name.removesuffix("_target") in OF_CANDIDATES else []),
        }
        pd.testing.assert_series_equal(alone[name], whole[name])


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["static", "learning"])
def test_judilings_trials(mode, data, reference):
    learning = {"learn": True, "nonword": ["not", "word"]} if mode == "learning" else {}
    stimuli = {"path": data / "english_trials.csv", "measures": FOUR, **learning}
    ours = ldl_exp.run(*english(data), stimuli=stimuli).stimuli
    theirs = pd.read_csv(reference / f"trials/english_letter3.{mode}.csv.gz")
    np.testing.assert_allclose(ours[list(theirs)], theirs, rtol=0, atol=1e-5)
    assert (ours["is_word"] == (ours["Lexicality"] == "W")).all()


@pytest.mark.slow
@pytest.mark.parametrize("learn", [False, True])
def test_a_run_predict_and_python_agree(learn, cli):
    learning = ("stimuli.learn=true", "stimuli.nonword=[not,word]", "stimuli.rate=0.01") if learn else ()
    shown = cli(*LISTED, *learning, "save_model=true", "hydra.run.dir=out").out
    table = pd.read_parquet("out/stimuli.parquet")
    assert list(table)[:7] == ["trial", "Who", "Prime", "Stimulus", "trial_input", "is_word", "unseen_cues"]
    assert table["trial"].tolist() == [0, 1, 2, 3, 4] and table["Stimulus"][3] == "NA"
    assert table["TargetCorrelation"].notna().tolist() == table["is_word"].tolist() == [True, False, False, False, True]
    assert "5 trials of 2 participants" in shown and tracked()[0].data.metrics["stimuli/nonwords"] == 3
    flags = ("--learn", "--nonword", "not", "word", "--rate", "0.01") if learn else ()
    cli(
        "predict",
        "out",
        "--stimuli",
        "trials.csv",
        "--prime",
        "Prime",
        "--participant",
        "Who",
        *flags,
        "--output",
        "p.csv",
    )
    pd.testing.assert_frame_equal(pd.read_csv("p.csv"), pd.read_csv("out/stimuli.csv"), atol=1e-9)
    model, primes = ldl_exp.load_model("out"), table["Prime"].replace("NA", None)
    options = {"participants": table["Who"], "nonword": ["not", "word"], "rate": 0.01} if learn else {}
    asked = (model.trials if learn else model.measures)(table["Stimulus"], primes=primes, **options)
    pd.testing.assert_frame_equal(asked.iloc[:, 2:], table.iloc[:, 5:], atol=1e-9)
    cli("--from", "out/config.yaml", "hydra.run.dir=again")
    assert Path("again/stimuli.csv").read_bytes() == Path("out/stimuli.csv").read_bytes()


def test_predict_measures_forms(cli):
    MODEL.save("model")
    cli("predict", "model", "--forms", "blick", "rock", "--measures", "NNC", "--output", "p.csv")
    assert pd.read_csv("p.csv")["NNC"].tolist() == pytest.approx(MODEL.measures(["blick", "rock"])["NNC"].tolist())
    assert "blick" in cli("predict", "model", "--stimuli", "trials.csv").out
    cli("predict", "model", "--forms", "blick", "--learn", ok=False).refused("--learn needs --stimuli")
    cli("predict", "model", "--stimuli", "words.csv", ok=False).refused("Set --column to one of: Word")
    cli("predict", "model", "--stimuli", "trials.csv", "--learn", "--rate", "1", ok=False).refused("Set --rate to")


@pytest.mark.slow
def test_stimuli_change_nothing_in_the_lexicons_own_results():
    plain = ldl_exp.run(*SMALL, "save_model=true")
    trials = pd.DataFrame({"Stimulus": ["zzzqx", *plain.words["Word"]]})
    learning = {"stimuli.learn": True, "stimuli.rate": 1e-5, "stimuli.nonword": plain.words["Word"][0]}
    results = ldl_exp.run(*SMALL, learning, "split=careful", stimuli=trials)
    pd.testing.assert_frame_equal(results.words, plain.words, check_exact=True)
    pd.testing.assert_frame_equal(results.candidates, plain.candidates, check_exact=True)
    for name, matrix in plain.model.matrices().items():
        pd.testing.assert_frame_equal(results.model.matrices()[name], matrix, check_exact=True)
    same = [key for key in plain.metrics if key.startswith(("train", "heldout", "cues"))]
    assert [results.metrics[key] for key in same] == [plain.metrics[key] for key in same]
    assert any(note.startswith("14 trials show held-out words") for note in results.notes)


@pytest.mark.slow
def test_a_sweep_over_the_stimuli_shares_its_fit_and_sees_an_edit(cli):
    sweep = ("-m", *LISTED, "stimuli.learn=true", "stimuli.rate=0.001,0.01", "resume=true")
    assert "stimuli.rate" in cli(*sweep).out
    assert [run.data.metrics["fit_reused"] for run in tracked()] == [0, 1]
    assert cli(*sweep).out.count("finished before") == 2
    write("trials.csv", TRIALS + "a,,lock,4\n")
    cli(*sweep)
    assert [run.data.metrics["stimuli/trials"] for run in tracked()] == [5, 5, 6, 6]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("content", "settings", "words"),
    [
        ("Stimulus,RT\n,1\n,2\n", (), ["Stimulus is empty", "stimuli.form"]),
        ("Stimulus,Who\nrock,a\nlock,\n", ("stimuli.participant=who",), ["line 3", "participant is empty"]),
        ("Stimulus\nrock\n", ("stimuli.nonword=[not,wrod]",), ["stimuli.nonword", "'wrod'"]),
        ("Item,Type\nrock,word\nlock,stimulus\nback,word\n", (), ["no column 'Stimulus'", "Item, Type"]),
        ("rock\nstimulus\nlock\n", (), ["no column 'Stimulus'", "no header"]),
        ("Item\nrock\n", (), ["stimuli.form", "Item"]),
        ("Stimulus\nROCK\nBLICK\n", (), ["'ROCK'", "stimuli.ignore_case"]),
        ("Stimulus\nBLICK\n", (), ["'BLICK'", "stimuli.ignore_case"]),
        ("Stimulus\nrock\n", ("stimuli.measures=[NCC]",), ["no measure 'NCC'"]),
        ("Stimulus\nrock\n", ("stimuli.measures=[SCPP]", "production=[]"), ["SCPP", "Add learn"]),
        ("Stimulus\nrock\n", ("stimuli.measures=[PrimeTargetCorrelation]",), ["stimuli.prime"]),
        ("Stimulus,Prime\nrock,\n", ("stimuli.prime=Prime",), ["no trial has", "stimuli.prime"]),
        ("Stimulus\nrock\n", ("split=kfold", "split.k=2"), ["several models", "split=none"]),
        ("Stimulus\nrock\n", ("stimuli.path=null", "stimuli.learn=true"), ["stimuli.learn", "stimuli.path"]),
        ('Stimulus,n\n"rock,1\nlock,2\n', (), ["stimuli.quotes=false"]),
        ("Stimulus\n" + "a" * 300, (), ["t.csv, line 2", "300 tokens"]),
    ],
)
def test_bad_stimuli_are_refused_before_any_fit(content, settings, words, cli, no_fitting):
    write("t.csv", content)
    cli(*OWN, "stimuli.path=t.csv", *settings, "hydra.run.dir=out", ok=False).refused(*words)
    assert not Path("out").exists()


@pytest.mark.slow
def test_a_rate_that_would_diverge_is_refused_with_one_that_does_not():
    forms = ["black", "blick"] * 400
    for options, key in (({"rate": 0.5}, "rate"), ({"production_rate": 0.5}, "production_rate")):
        with pytest.raises(InputError, match=f"would diverge.*Set {key} to at most") as refusal:
            MODEL.trials(forms, nonword="not", names=FOUR, **options)
        largest = float(str(refusal.value).split("at most ")[1].split(",")[0].rstrip("."))
        rates = {"production_rate": 0.001} | {key: largest}
        assert MODEL.trials(forms, nonword="not", names=FOUR, **rates)[FOUR].to_numpy().max() < 100


@pytest.mark.slow
def test_case_is_ignored_on_request():
    write("t.csv", "Stimulus,Prime\nROCK,Lock\nBLICK,\n")
    table = ldl_exp.run(*OWN, "stimuli.path=t.csv", "stimuli.prime=Prime", "stimuli.ignore_case=true").stimuli
    lower = MODEL.measures(["rock", "blick"], primes=["lock", None])
    assert table["Stimulus"].tolist() == ["ROCK", "BLICK"]
    np.testing.assert_allclose(table[[*FOUR, "PrimeTargetCorrelation"]], lower[[*FOUR, "PrimeTargetCorrelation"]])


@pytest.mark.parametrize(
    ("words", "shown", "read"),
    [
        (["ROCK", "LOCK"], ["rock", "BLICK", "blick"], ["ROCK", "BLICK", "BLICK"]),
        (["sır", "sir", "iyi"], ["SIR", "SİR", "İYİ", "KIZ"], ["sır", "sir", "iyi", "kız"]),
        (["λόγος", "Haus"], ["ΛΟΓΟΣ", "λογος", "HAUS", "haus"], ["λόγος", "λογος", "Haus", "Haus"]),
    ],
)
def test_case_follows_the_lexicons(words, shown, read):
    assert list(map(LetterCase(pd.Series(words)).adapted, shown)) == read


@pytest.mark.slow
def test_participants_stay_apart_and_what_is_doubtful_is_noted():
    write("t.csv", "Who,Stimulus,Prime\n1.1,rock,nan\n1.10,lock,None\n1e5,BACK,zzz\n10e4,lick,lock\n")
    results = ldl_exp.run(*LISTED, "stimuli.path=t.csv", "stimuli.rate=0.1", "dataset.filter=[Word!=lick]")
    assert results.stimuli["Who"].tolist() == ["1.1", "1.10", "1e5", "10e4"]
    assert results.stimuli["PrimeTargetCorrelation"].isna().all()
    notes = " ".join(results.notes)
    assert "1 trials show a word in another letter case" in notes and "1 trials have a prime without" in notes
    assert "stimuli.rate has no effect" in notes and "dataset.filter leaves out" in notes


@pytest.mark.slow
def test_stimuli_must_be_written_as_the_cues_column_is():
    table = pd.DataFrame({"Word": WORDS, "Phones": [".".join(word) for word in WORDS]})
    options = {"meanings": S, "cues": Letters(column="Phones", separator="."), "split": "none"}
    found = ldl_exp.run(table, stimuli=pd.DataFrame({"Stimulus": ["r.o.c.k", "b.l.i.c.k"]}), **options).stimuli
    np.testing.assert_allclose(found[FOUR], MODEL.measures(["rock", "blick"])[FOUR])
    with pytest.raises(InputError, match="'.' between their tokens"):  # noqa: RUF043
        ldl_exp.run(table, stimuli=pd.DataFrame({"Stimulus": ["rock"]}), **options)


@pytest.mark.slow
def test_a_word_without_a_vector_is_named_as_the_cause_of_a_nonword(cli):
    write("v.txt", "".join(f"{word} {' '.join(map(str, s))}\n" for word, s in zip(WORDS[:10], S, strict=False)))
    cli(*LISTED, "semantics=embeddings", "semantics.path=v.txt", "hydra.run.dir=out")
    assert "1 trials show a word that has no vector" in json.loads(Path("out/run.json").read_text())["tags"]["notes"]
