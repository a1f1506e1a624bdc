import pytest
from scipy import stats
from support import SMALL, write

import ldl_exp
from ldl_exp import InputError
from ldl_exp.data.datasets.synthetic import paradigm


def heldout(*overrides):
    return ldl_exp.run(*SMALL, "production=[]", *overrides).words.query("split == 'heldout'")


@pytest.mark.slow
def test_careful_leaves_every_cue_and_feature_in_training():
    words = heldout("split.fraction=0.5", "cues=syllable2")
    assert len(words) == 72
    assert not words["unseen_cues"].any()
    assert (words["unseen_features"] == "").all()
    assert heldout("split=random", "split.fraction=0.5", "cues=syllable3")["unseen_cues"].any()


@pytest.mark.slow
def test_paradigm_holds_out_cells_and_lexemes():
    cells = heldout("split=paradigm", "split.cells=[Tense=future&Number=pl,Extension=reciprocal]")
    everything = heldout("split=kfold")
    expected = everything.query("(Tense == 'future' and Number == 'pl') or Extension == 'reciprocal'")
    assert cells["row"].tolist() == expected["row"].tolist()
    lexeme = everything["Lexeme"][0]
    assert set(heldout("split=paradigm", f"split.lexemes=[{lexeme}]")["unseen_features"]) == {f"Lexeme={lexeme}"}


@pytest.mark.slow
def test_kfold_gives_the_mean_and_interval_of_its_folds():
    results = ldl_exp.run(*SMALL, "split=kfold", "split.k=4")
    assert results.words["row"].is_unique
    assert results.words["fold"].value_counts().tolist() == [36] * 4
    folds = results.words.groupby("fold")["learn_correct"].mean()
    low, _ = stats.t.interval(0.95, 3, folds.mean(), folds.sem())
    assert [results.metrics["heldout/learn"], results.metrics["heldout/learn_low"]] == pytest.approx(
        [folds.mean(), low]
    )


@pytest.mark.slow
def test_heldout_rows_that_repeat_training_rows_are_counted():
    paradigm(1).to_csv("a.csv", index=False)
    paradigm(1)[:40].to_csv("b.csv", index=False)
    files = ("split=files", "split.train=a.csv", "split.heldout=b.csv")
    assert "40 held-out rows repeat" in ldl_exp.run("dataset=table", "dataset.features=Tense", *files).notes[0]


@pytest.mark.slow
def test_files_equal_a_column():
    table = paradigm(1)
    table[:250].to_csv("a.csv", index=False)
    table[250:].rename(columns=str.lower).to_csv("b.tsv", sep="\t", index=False)
    features = "dataset.features=[Lexeme,Person,Number,Tense]"
    files = ldl_exp.run("dataset=table", features, "split=files", "split.train=a.csv", "split.heldout=b.tsv")
    column = ldl_exp.run(table.assign(Split=["train"] * 250 + ["Heldout"] * 38), features, "split=column")
    assert files.words.equals(column.words.drop(columns="Split"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ("split.fraction=0.9 cues=syllable3", "needs 130 words.*Lower split.fraction"),
        ("split.fraction=0.001", "leaves one part empty"),
        ("split=column split.column=Tense", "line 1: the column Tense holds 'present'"),
        ("split=column", "no column 'Split'"),
        ("split=paradigm split.cells=[Tense=futur]", "Did you mean future"),
        ("split=paradigm split.cells=[Voice=active]", "no training words"),
        ("split=kfold split.k=200", "more than the 144"),
        ("split=kfold save_model=true", "several models"),
        ("split=none evaluate=[heldout]", "no words"),
        ("split=rows split.path=rows.txt", "line 2: no word has the row '9999'"),
    ],
)
def test_a_split_that_cannot_be_made(overrides, message):
    write("rows.txt", "0\n9999\n")
    with pytest.raises(InputError, match=message):
        ldl_exp.run(*SMALL, *overrides.split())
