"""analogy and the wug test, on a synthetic lexicon of many lexemes with few forms each."""

import subprocess
import sys
import unicodedata
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import tracked, write

import ldl_exp
from ldl_exp import LDL, Analogy, InputError
from ldl_exp.model.decoders.edits.alignment import COPY, DELETE, END, align
from ldl_exp.model.decoders.edits.alphabet import VOWEL, Alphabet

FEATURES = ["Lemma", "Tense", "Number"]
QUICK = {"hidden": 64, "steps": 250}


def inflect(lemma, tense, number):
    """The past has a prefix, and the plural's vowel follows the stem's last."""
    plural = "ler" if [letter for letter in lemma if letter in "aeou"][-1] == "e" else "lar"
    return (
        {"present": "", "past": "zi", "future": ""}[tense]
        + lemma
        + "ik" * (tense == "future")
        + plural * (number == "pl")
    )


def lexicon(lexemes=260):
    rng, rows = np.random.default_rng(0), []
    cells = [(tense, number) for tense in ("present", "past", "future") for number in ("sg", "pl")]
    lemmas = (
        "".join(rng.choice(list("bdgmnpst")) + rng.choice(list("aeou")) for _ in range(rng.integers(2, 4)))
        for _ in range(lexemes)
    )
    for number, lemma in enumerate(dict.fromkeys(lemma + rng.choice(list("mnt")) for lemma in lemmas)):
        for place, cell in enumerate(rng.permutation(cells)[:3]):
            heldout = number < 20 or (number < 70 and place == 0)
            rows.append((inflect(lemma, *cell), lemma, *cell, "heldout" if heldout else "train"))
    return pd.DataFrame(rows, columns=["Word", *FEATURES, "Split"])


TABLE = lexicon()
NEW = TABLE[:60]


def run(table=TABLE, base=None, production=("analogy",), **settings):
    settings = {"features": FEATURES, "semantics.dimensions": 400} | settings
    return ldl_exp.run(
        table,
        settings,
        production=list(production),
        analogy=QUICK | {"base": base},
        split="column",
        features=settings.pop("features"),
    )


@cache
def fitted(base=None):
    return run(base=base, production=("learn", "analogy"))


def heldout_accuracy(words, new_lexemes):
    return (
        words[60:][words[60:]["split"] == "heldout"]["analogy_correct"].mean()
        if not new_lexemes
        else words[:60]["analogy_correct"].mean()
    )


@pytest.mark.slow
def test_known_lexemes_are_found_by_meaning_and_new_ones_are_not():
    words = fitted().words
    assert heldout_accuracy(words, False) > 0.9 and heldout_accuracy(words, True) == 0
    assert (words[:60]["analogy_miss"] == "no known form").mean() > 0.9
    assert not any("citation" in note for note in fitted().notes)


@pytest.mark.slow
def test_a_base_reaches_new_lexemes_and_the_run_says_so():
    results, equal = fitted("Lemma"), len(TABLE.query("Split == 'heldout' and Word == Lemma"))
    assert heldout_accuracy(results.words, False) > 0.9 and results.metrics["heldout/analogy_new_lexemes"] > 0.9
    assert results.metrics["heldout/words_equal_to_base"] == equal > 0
    assert f"{equal} held-out words equal their citation form." in results.notes
    assert "analogy is given each word's citation form, from the column Lemma." in results.notes


@pytest.mark.slow
def test_it_needs_no_features():
    meanings = fitted().model.matrices()["S"].to_numpy()
    results = ldl_exp.run(
        TABLE[["Word", "Split"]], meanings=meanings, production="analogy", analogy=QUICK, split="column"
    )
    assert heldout_accuracy(results.words, False) > 0.8


@pytest.mark.slow
def test_a_held_out_words_labels_and_form_are_never_seen():
    heldout, meanings = TABLE["Split"] == "heldout", fitted().model.matrices()["S"].to_numpy()
    table = TABLE.assign(Base=TABLE["Lemma"])
    spoiled = table.assign(
        **{column: table[column].mask(heldout, table[column][::-1].to_numpy() + "q") for column in ["Word", *FEATURES]}
    )
    options = {"production": "analogy", "analogy": QUICK | {"base": "Base"}, "split": "column", "features": FEATURES}
    a, b = (
        ldl_exp.run(own, meanings=meanings, **options).candidates.drop(columns="correct") for own in (table, spoiled)
    )
    pd.testing.assert_frame_equal(a, b)


@pytest.mark.slow
@pytest.mark.parametrize("base", [None, "Lemma"])
def test_wugs_are_inflected_with_letters_that_training_lacks(base):
    model, wugs = fitted(base).model, ["bodet", "spožan"]
    found = model.produce({"Tense": "past", "Number": "pl"}, base=wugs, algorithm="analogy", top=1)
    assert found["form"].tolist() == ["zibodetler", "zispožanlar"] and (found["probability"] > 0.2).all()
    assert found[["base", "base_features", "missing_features"]].iloc[0].tolist() == ["bodet", "present sg", ""]
    from_plural = model.produce(
        {"Tense": "past"}, base="bodetler", base_features={"Tense": "present", "Number": "pl"}, top=1
    )
    assert from_plural["form"].iloc[-1] == "zibodetler"
    scored = model.score_forms(["zibodetler", "zibodetlar"], {"Tense": "past", "Number": "pl"}, base="bodet")
    assert scored["algorithm"].tolist() == ["learn", "analogy"] * 2 and scored["probability"][::2].isna().all()
    assert (
        scored["probability"][1] == pytest.approx(found["probability"][0])
        and scored["probability"][1] > 5 * scored["probability"][3]
    )


@pytest.mark.slow
def test_the_other_decoders_follow_the_textbooks_recipe():
    model = fitted().model
    vectors = model.feature_vectors()
    meaning = model.meanings("bodet")[0] + vectors.loc["Tense", "past"] - vectors.loc["Tense", "present"]
    by_hand, found = (
        model.produce(**asked, algorithm="learn")
        for asked in ({"vectors": meaning}, {"features": {"Tense": "past"}, "base": "bodet"})
    )
    pd.testing.assert_frame_equal(found[["form", "r"]], by_hand[["form", "r"]])
    word = TABLE.iloc[-1]
    summed = sum(vectors.loc[column, word[column]] for column in FEATURES)
    assert np.corrcoef(summed, model.matrices()["S"].iloc[-1])[0, 1] > 0.98


@pytest.mark.slow
def test_an_unknown_lexeme_needs_a_base_unless_the_model_has_its_own():
    asked = {"Lemma": NEW["Lemma"][0], "Tense": "future", "Number": "sg"}
    assert (NEW[FEATURES] != pd.Series(asked)).any(axis=1).all()
    for model, bundle in ((fitted().model, asked), (fitted("Lemma").model, asked | {"Lemma": "bodet"})):
        with pytest.raises(InputError, match="has not learnt the lexeme.*--base FORM"):  # noqa: RUF043
            model.produce(bundle)
    assert fitted("Lemma").model.produce(asked, algorithm="analogy")["form"][0] == asked["Lemma"] + "ik"


@pytest.mark.slow
def test_predict_inflects_and_scores_from_the_command_and_from_a_file(cli):
    fitted("Lemma").model.save("model")
    assert "zibodet " in cli("predict", "model", "--base", "bodet", "--features", "Tense=past").out
    cli("predict", "model", "--features", "Lemma=bodet,Tense=past", ok=False).refused("'bodet'", "--base")
    write("wugs.csv", "Base,Tense,Form,Rating\nbodet,past,zibodet,6.5\nbodet,past,bodetik,2\nsuman,Future,sumanik,7\n")
    from_file = ("predict", "model", "--features-file", "wugs.csv", "--algorithm", "analogy")
    cli(*from_file, "--top", "1", "--output", "best.csv")
    assert pd.read_csv("best.csv")["form"].tolist() == ["zibodet", "zibodet", "sumanik"]
    write("bare.csv", "Verb,Tense\nbodet,past\n")
    cli("predict", "model", "--features-file", "bare.csv", ok=False).refused("'Lemma'", "a column Base")
    cli(*from_file, "--candidate-column", "Form", "--output", "rated.csv")
    rated = pd.read_csv("rated.csv")
    assert rated["Rating"].tolist() == [6.5, 2, 7] and (rated["probability"] > 0.2).tolist() == [True, False, True]
    cli(
        "predict",
        "model",
        "--base",
        "bodet",
        "--features",
        "Tense=past",
        "--candidates",
        "zibodet",
        "bodetik",
        "--output",
        "own.csv",
    )
    assert pd.read_csv("own.csv")["probability"].dropna().tolist() == pytest.approx(rated["probability"][:2].tolist())
    cli("predict", "model", "--export", "out")
    exported = pd.read_csv("out/features.csv", index_col=["column", "value"])
    np.testing.assert_allclose(exported, fitted("Lemma").model.feature_vectors())


@pytest.mark.slow
def test_a_saved_model_predicts_without_importing_jax():
    fitted("Lemma").model.save("model")
    asked = "ldl_exp.load_model('model').produce({'Tense': 'past'}, base='bodet')['form'].tolist()"
    script = f"import sys, ldl_exp; ldl_exp.run('dataset.lexemes=1'); assert 'zibodet' in {asked}"
    script += "; assert 'jax' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.slow
def test_a_sweep_and_a_study(cli):
    TABLE.to_csv("words.csv", index=False)
    settings = ["dataset=table", "dataset.path=words.csv", f"dataset.features={','.join(FEATURES)}", "split=column"]
    settings += [
        "semantics.dimensions=400",
        "production=analogy",
        "evaluate=[heldout]",
        *(f"analogy.{k}={v}" for k, v in QUICK.items()),
    ]
    assert "new lexemes" in cli("-m", *settings, "analogy.base=null,Lemma", "hydra.sweep.dir=sweep").out
    assert [run.data.metrics["heldout/analogy_new_lexemes"] > 0.9 for run in tracked()] == [False, True]
    assert "not linear LDL" in Path("sweep/1/report.html").read_text()
    outcome = ldl_exp.tune(*settings, "analogy.base=Lemma", "tuning.trials=3", "tuning.careful=false")
    assert outcome.metrics["winner"]["validation/analogy"] > 0.9


@pytest.mark.slow
def test_phones_stay_whole_and_the_estimator_takes_a_base():
    phones = TABLE.assign(
        **{column: TABLE[column].map(" ".join).str.replace("t", "t͡s") for column in ("Word", "Lemma")}
    )
    model = LDL(ldl_exp.Letters(separator=" "), decoders=Analogy(base="Lemma", **QUICK))
    model.fit(phones, fitted().model.matrices()["S"].to_numpy(), features=FEATURES)
    assert model.produce({"Tense": "future"}, base="b o d e t͡s")["form"][0] == "bodet͡sik"
    with pytest.raises(InputError, match="between their tokens"):
        model.produce({"Tense": "future"}, base="bodet")


@pytest.mark.parametrize(("base", "words"), [("Stem", "no column 'Stem'"), ("Word", "the forms themselves")])
def test_a_bad_base_is_refused_before_any_fit(base, words, no_fitting):
    with pytest.raises(InputError, match=words):
        run(base=base)


@pytest.mark.slow
@given(*[st.lists(st.integers(2, 4), min_size=1, max_size=7).map(lambda ids: np.array(ids, np.int32))] * 2)
def test_the_actions_give_the_target(source, target):
    actions, out, place = np.empty(len(source) + len(target) + 1, np.int32), [], 0
    *edits, last = actions[: align(source, target, actions)]
    for action in edits:
        out += [] if action == DELETE else [source[place] if action == COPY else action - 1]
        place += action in (COPY, DELETE)
    assert (out, last) == (target.tolist(), END)
    assert edits == [COPY] * len(target) or not np.array_equal(source, target)


def test_the_alphabet_splits_hangul_and_finds_the_vowels_of_any_script():
    georgian = str.maketrans("abdegiklmnoprstuz", "აბდეგიკლმნოპრსტუზ")
    alphabet = Alphabet.of([form.translate(georgian) for form in TABLE["Word"]], None)
    assert {s for s, kind in zip(alphabet.symbols, alphabet.kinds, strict=True) if kind == VOWEL} == set("აეიოუ")
    ids, symbols = alphabet.encode(["먹다", "é"])
    assert ids.lengths.tolist() == [5, 2] and alphabet.spell(ids[0], symbols) == unicodedata.normalize("NFC", "먹다")
