"""Forms of any script, and with any signs, are cut into the right tokens."""

import numpy as np
import pandas as pd
import pytest

import ldl_exp
from ldl_exp import LDL, InputError, Letters, Syllables


def run(forms, *overrides):
    return ldl_exp.run(pd.DataFrame({"Word": forms}), "split=none", *overrides, features="Word")


@pytest.mark.parametrize(
    "cut",
    [
        "кни.га.ми", "О.бла.ко", "но.вы.йго.д", "пъ.ти.ща", "о.бъе.кт", "ї.жа.ко.ві", "қа.зі.ргі", "κα.λη.μέ.ρα",
        "Ώ.ρα", "ky.sy.my.s", "nya.ma", "ku.nywa", "a.yna", "dý.ka", "Ɛ.kɔ.m", "taː.ta", "maˑ.ma", "ma˥˩.la˧",
        "ni3.ha.o3", "ka⁵⁵.ti²¹", "t͡sa.ka͡ɪ.t", "sɵ.mɘ.ɶ", "ã.ɛ̃ː.b", "ʃyː.t",
    ],
)  # fmt: skip
def test_syllables(cut):
    assert Syllables().cut(cut.replace(".", "")) == cut.split(".")


def test_named_vowels_are_the_only_ones_and_keep_their_marks():
    assert Syllables(vowels="a1").cut("ta:t1Ayka") == ["ta:", "t1", "Ayka"]


def test_a_tie_bar_binds_its_letters():
    assert Letters().cut("at̪͡s̪d͜ʒa") == ["a", "t̪͡s̪", "d͜ʒ", "a"]
    assert Letters(bind_marks=False).cut("t͡s") == ["t͡", "s"]


@pytest.mark.slow
def test_forms_that_stay_uncut_are_refused_though_one_has_a_known_vowel():
    forms = ["ქალაქი", "სახლი", "წიგნები", "ბაoვშვი"]
    with pytest.raises(InputError, match=r"3 of 4 forms.*cues\.vowels"):
        run(forms, "cues=syllable2")
    with pytest.raises(InputError, match=r"cues\.vowels"):
        LDL(cues="syllable2").fit(forms, np.eye(4))
    assert "ქა.ლა" in run(forms, "cues=syllable2", "cues.vowels=აეიოუ").model.matrices()["C"]


def test_words_of_one_syllable_are_not_refused():
    assert "Most forms are a single token" in run(["ma", "tsha", "lo", "bana"], "cues=syllable2").notes[-1]


PHONES = ["m i t͡s a n", "s uː l aɪ", "tʰ a"]


@pytest.mark.slow
def test_spaced_phones_are_refused_with_a_setting_that_works():
    with pytest.raises(InputError, match=r"phones.*cues\.separator=' '\."):
        run(PHONES)
    assert "m i t͡s" in run(PHONES, "cues.separator= ").model.matrices()["C"]
    with pytest.raises(InputError, match=r"cues\.separator=' ' cues\.phones=true"):
        run(PHONES, "cues=syllable2")
    results = run(PHONES, "cues=syllable2", "cues.separator= ", "cues.phones=true")
    assert {"mi t͡sa", "suː laɪ", "# tʰa"} <= set(results.model.matrices()["C"])
    assert results.model.understand(["s uː l aɪ"], top=1)["predicted"].tolist() == ["suːlaɪ"]


@pytest.mark.slow
def test_phrases_are_no_phones():
    assert run(["tu as", "il a eu", "j'ai été"]).metrics["train/learn"] == 1


@pytest.mark.slow
def test_the_boundary_is_no_sign_of_a_form():
    forms = ["k#t", "k#ts", "k#", "k", "#k", "#"]
    results = run(forms, "production=[learn,build,beam]", "save_model=true", "measures=true", "semantic_density_n=2")
    assert results.words["learn_predicted"].tolist() == forms
    assert results.words["build_predicted"].tolist() == forms
    renamed = run([form.replace("#", "A") for form in forms])
    cues = results.model.matrices()["C"]
    np.testing.assert_array_equal(cues, renamed.model.matrices()["C"])
    assert cues.columns.is_unique and list(cues.columns[:3]) == [r"#k\#", r"k\#t", r"\#t#"]
    results.model.save("model")
    assert ldl_exp.load_model("model").understand(["k#"], top=1)["predicted"].tolist() == ["k#"]
