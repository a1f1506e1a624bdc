"""Splits that keep groups, such as lexemes, together."""

import pandas as pd
import pytest

import ldl_exp
from ldl_exp import InputError

VERBS = ("dataset.lexemes=10", "dataset.filter=[Voice=active,Polarity=positive,Extension=none]", "production=[]")


@pytest.mark.slow
@pytest.mark.parametrize("column", ["Lexeme", "Tense"])
def test_each_group_lies_in_one_fold(column):
    words = ldl_exp.run(*VERBS, "split=kfold", "split.k=3", f"split.by={column}").words
    assert len(words) == 180 and words["fold"].nunique() == 3
    assert (words.groupby(column)["fold"].nunique() == 1).all()


@pytest.mark.slow
def test_a_random_split_holds_out_whole_lexemes():
    def held_out(seed):
        words = ldl_exp.run(*VERBS, "split=random", "split.fraction=0.2", "split.by=lexeme", f"seed={seed}").words
        assert (words.groupby("Lexeme")["split"].nunique() == 1).all()
        return frozenset(words.loc[words["split"] == "heldout", "Lexeme"])

    drawn = [held_out(seed) for seed in (1, 1, 2, 3)]
    assert drawn[0] == drawn[1] and len(set(drawn)) > 1 and set(map(len, drawn)) == {2}


@pytest.mark.slow
def test_a_repeated_word_joins_its_groups():
    table = pd.DataFrame({"Word": ["ab", "ab", "ba", "bb"], "L": ["x", "x", "y", "z"], "Speaker": list("1233")})
    words = ldl_exp.run(table, "split=kfold", "split.k=2", "split.by=Speaker", features="L").words
    assert words["fold"][0] == words["fold"][1] != words["fold"][2]


@pytest.mark.parametrize(
    ("settings", "message"),
    [(["split.by=Tense"], "more than the 3 groups"), (["split.by=Speaker"], "no column 'Speaker'. Set split.by")],
)
def test_groups_that_cannot_serve(settings, message):
    with pytest.raises(InputError, match=message):
        ldl_exp.run(*VERBS, "split=kfold", *settings)
