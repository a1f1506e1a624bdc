"""The fit of the measures to responses, and studies that optimise any metric."""

import json
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score
from support import SMALL, config, english, tracked, write

import ldl_exp
from ldl_exp.experiment.corpus import Corpus, InMemory
from ldl_exp.experiment.recent import RecentCache
from ldl_exp.numerics.regression import predict
from ldl_exp.numerics.workspace import Workspace

TWO = ["L1Shat", "SemanticDensity"]
RT = ("stimuli.path=trials.csv", "behaviour.column=RT", "behaviour.measures=L1Shat,SemanticDensity")
TUNED = ("tuning.metric=behaviour/r2", "tuning.trials=4")


def responses_of(*settings):
    return Corpus.load(config(*settings), InMemory(), Workspace(64), RecentCache()).responses


def plain_r2(x, y, tests, training):
    """Least squares, with the test rows' values cut to the range of the training rows."""
    predicted = pd.Series(np.nan, y.index)
    for test, train in zip(tests, training, strict=True):
        inside = x[test].clip(x[train].min(), x[train].max(), axis=1)
        predicted[test] = LinearRegression().fit(x[train], y[train]).predict(inside)
    return r2_score(y[predicted.notna()], predicted.dropna())


@pytest.mark.slow
@pytest.mark.parametrize(("solver", "r"), [("frequency", -0.586), ("endstate", -0.125)])
def test_the_published_correlations(solver, r, data):
    behaviour = {"column": "RTlexdec", "measures": ["TargetCorrelation"]}
    results = ldl_exp.run(*english(data), solver=solver, behaviour=behaviour)
    assert results.metrics["behaviour/r/TargetCorrelation"] == pytest.approx(r, abs=5e-4)
    assert (results.metrics["behaviour/responses"], results.metrics["behaviour/missing"]) == (2193, 6896)
    assert list(results.words)[-1] == "TargetCorrelation"


@pytest.mark.slow
def test_the_figures_equal_a_plain_regression_with_each_item_in_one_fold(lexdec):
    settings = (*lexdec, *RT, "behaviour.filter=[Type=word]", "behaviour.heldout=0.25")
    results, folds = ldl_exp.run(*settings), responses_of(*settings).folds
    table = results.stimuli.assign(fold=folds).query("Type == 'word'")
    missing, table = table["RT"].isna().sum(), table.dropna(subset="RT")
    assert (table.groupby("Stimulus")["fold"].nunique() == 1).all() and set(table["fold"]) == set(range(-1, 10))
    counts = table["Stimulus"].map(pd.read_csv("words.csv", index_col="Word")["Count"])
    table = table.assign(frequency=np.log(counts), length=table["Stimulus"].str.len())
    y, apart, metrics = table["RT"].astype(float), table["fold"] == -1, results.metrics
    tests = [table["fold"] == fold for fold in range(10)]
    for name, columns in {
        "r2": TWO,
        "r2_baseline": ["frequency", "length"],
        "r2_combined": [*TWO, "frequency", "length"],
    }.items():
        within = plain_r2(table[columns], y, tests, [~test & ~apart for test in tests])
        assert metrics[f"behaviour/{name}"] == pytest.approx(within)
        assert metrics[f"behaviour/heldout/{name}"] == pytest.approx(plain_r2(table[columns], y, [apart], [~apart]))
    assert metrics["behaviour/r/L1Shat"] == pytest.approx(table["L1Shat"][~apart].corr(y))
    assert metrics["behaviour/heldout/r/L1Shat"] == pytest.approx(table["L1Shat"][apart].corr(y))
    assert metrics["behaviour/missing"] == missing > 0 and table["Stimulus"][apart].nunique() == 30
    assert f"{missing} rows have no response in RT, and were skipped." in results.notes


@pytest.mark.slow
def test_noise_that_each_item_repeats_is_not_predicted(lexdec):
    trials = pd.read_csv("trials.csv")
    items = trials["Stimulus"].factorize()[0]
    trials = trials.assign(RT=np.random.default_rng(0).normal(size=240)[items])[items < 40]
    assert ldl_exp.run(*lexdec, "behaviour.column=RT", stimuli=trials).metrics["behaviour/r2"] < 0


@pytest.mark.slow
def test_a_column_of_the_users_is_no_measure(lexdec):
    trials, settings = pd.read_csv("trials.csv"), (*lexdec, "behaviour.column=RT", "stimuli.measures=NNC")
    plain, named = (ldl_exp.run(*settings, stimuli=t) for t in (trials, trials.assign(rank=trials["RT"], ALC="high")))
    assert named.behaviour.metrics == plain.behaviour.metrics


@pytest.mark.slow
def test_a_count_of_zero_makes_no_nonword_and_a_filter_hides_no_missing_response(lexdec):
    before = ldl_exp.run(*lexdec, *RT, "behaviour.filter=[RT>0]").metrics
    words = pd.read_csv("words.csv")
    words.assign(Count=words["Count"].mask(words["Count"] < 12, 0)).to_csv("words.csv", index=False)
    assert ldl_exp.run(*lexdec, *RT).metrics["behaviour/r2_baseline"] > before["behaviour/r2_baseline"] - 0.01
    assert (before["behaviour/missing"], before["behaviour/nonwords/missing"]) == (14, 18)


def test_gaps_repeats_and_constants_among_the_predictors():
    x = np.array([[1, 2, 5, np.nan], [2, 4, 5, np.nan], [np.nan, np.inf, 5, np.nan], [4, 8, 5, np.nan]])
    test = np.array([[3, 6, 9, 1], [np.nan, np.nan, 5, np.nan], [1e9, 1e9, 5, np.nan]])
    assert predict(x, np.array([10.0, 20, 99, 40]), test) == pytest.approx([30, 99, 40])


@pytest.mark.slow
def test_responses_in_the_lexicon_follow_its_rows(lexdec):
    words = pd.read_csv("words.csv")
    words["Rating"] = (words["Word"].str.len() + np.arange(450) % 3).mask(words.index % 5 == 0)
    words.to_csv("words.csv", index=False, sep=";", decimal=",", na_rep="NA")
    settings = ("behaviour.column=rating", "dataset.filter=[Language=first]", "stimuli.path=trials.csv")
    for split in (("split=random", "evaluate=[train]"), ("split=kfold", "split.k=3", "stimuli.path=null")):
        results = ldl_exp.run(*lexdec, *settings, *split)
        assert results.metrics["behaviour/r/L1Shat"] == pytest.approx(
            results.words["L1Shat"].corr(results.words["Rating"])
        )
        assert results.metrics["behaviour/responses"] == results.words["Rating"].count()
        assert results.metrics["behaviour/missing"] == results.words["Rating"].isna().sum()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("content", "settings", "words"),
    [
        ("Stimulus,RT\na,1\nb,timeout\nc,3\n", (), ["t.csv, line 3", "'timeout'", "RT"]),
        ("Stimulus;RT\na;1,234\nb;2\nc;3\n", (), ["line 2", "stimuli.decimal"]),
        ("Stimulus,RT,RT\na,1,2\n", (), ["two columns are called 'RT'"]),
        ("Stimulus,RT\na,1\nb,\nb,2\n", (), ["responses for 2 items"]),
        ("Stimulus,RT\na,1\nb,1\nc,1\n", (), ["responses that differ"]),
        ("Stimulus,Time\na,1\n", (), ["behaviour.column", "The stimuli have: Stimulus, Time"]),
        ("Stimulus,RT\na,1\n", ("behaviour.column=Language",), ["words.csv, line 2", "not a number"]),
        ("Stimulus,RT\na,1\nb,2\nc,3\n", ("behaviour.heldout=0.5",), ["beside the held-out ones"]),
    ],
)
def test_bad_responses_are_refused_before_any_fit(content, settings, words, cli, lexdec, no_fitting):
    write("t.csv", content)
    cli(*lexdec, "stimuli.path=t.csv", "behaviour.column=RT", *settings, ok=False).refused(*words)


@pytest.mark.slow
def test_compare_tabulates_the_fit_and_pools_only_what_agrees(cli, lexdec):
    cli("-m", *lexdec, *RT, "seed=1,2", "semantic_density_n=2,8")
    runs, table = tracked(), ldl_exp.compare(metrics=["behaviour/r2", "behaviour/r/L1Shat"])
    for n, own in table.groupby("semantic_density_n"):
        pooled = [run.data.metrics for run in runs if run.data.params["semantic_density_n"] == n]
        assert own["mean"].tolist() == pytest.approx([np.mean([m[metric] for m in pooled]) for metric in own["metric"]])
        assert own["seeds"].tolist() == [2, 2] and own["words"].tolist() == [466, 466]
    assert len(table) == 4 and (table["low"] <= table["mean"]).all() and table["mean"].min() < 0
    cli("compare", "--output", "out")
    assert all(word in Path("out/comparison.md").read_text() for word in ("r2\\_baseline", "cross-validated by item"))


@pytest.mark.slow
@pytest.mark.parametrize("where", ["stimuli", "lexicon"])
def test_no_trial_sees_a_held_out_response(where, cli, lexdec):
    file, settings = "trials.csv", (*lexdec, *RT)
    if where == "lexicon":
        file, settings = "words.csv", (*lexdec, *RT[1:], "split=random")
        pd.read_csv(file).assign(RT=np.random.default_rng(0).normal(size=450)).to_csv(file, index=False)
    first = ldl_exp.tune(*settings, *TUNED)
    responses, table = responses_of(*settings, "behaviour.heldout=0.2"), pd.read_csv(file)
    apart = (responses.folds == -1) | (responses.populations == "unlearnt")
    table.loc[apart, "RT"] = table.loc[apart, "RT"].to_numpy()[::-1] * 3
    table.loc[apart, "RT"] = table["RT"].fillna(1).where(pd.read_csv(file)["RT"].notna())
    table.to_csv(file, index=False)
    second = ldl_exp.tune(*settings, *TUNED)
    assert first.folder != second.folder and first.settings == second.settings
    assert Path(first.folder, "trials.csv").read_text() == Path(second.folder, "trials.csv").read_text()
    winner = second.metrics["winner"]
    assert winner["behaviour/heldout/r2"] != first.metrics["winner"]["behaviour/heldout/r2"]
    assert winner["behaviour/r2"] == pytest.approx(winner["validation/behaviour/r2"])
    assert winner["validation/behaviour/r2"] == pytest.approx(
        pd.read_csv(Path(second.folder, "trials.csv"))["score"].max()
    )
    assert not any("heldout" in key for trial in tracked("trial") for key in trial.data.metrics)
    if where == "lexicon":
        assert apart[pd.read_parquet(Path(second.folder, "winner/words.parquet"))["split"] == "heldout"].all()
    cli(*shlex.split(second.command)[1:], "hydra.run.dir=again")
    assert json.loads(Path("again/metrics.json").read_text())["behaviour/heldout/r2"] == winner["behaviour/heldout/r2"]


@pytest.mark.slow
@pytest.mark.parametrize(("direction", "best"), [("null", "min"), ("maximize", "max")])
def test_a_correlation_is_made_strong_whatever_its_sign(direction, best, cli, lexdec):
    settings = ("stimuli.learn=true", "tuning.metric=behaviour/r/nnc", f"tuning.direction={direction}")
    outcome = ldl_exp.tune(*lexdec, *RT[:2], *settings, "tuning.trials=5", "tracking.enabled=false")
    r = pd.read_csv(Path(outcome.folder, "trials.csv"))["behaviour/r/NNC"]
    winner = outcome.metrics["winner"]  # it may beat every trial, once a setting without a gain is set back
    assert winner["behaviour/r/NNC"] == pytest.approx(winner["validation/behaviour/r/NNC"])
    assert r.min() < 0 and winner["behaviour/r/NNC"] == pytest.approx(
        pd.Series([*r, winner["behaviour/r/NNC"]]).agg(best)
    )
    assert set(outcome.settings) == {"solver.ridge", "stimuli.rate"}
    assert outcome.table()["part"].tolist() == ["validation"] * 2 + ["heldout"] * 2


@pytest.mark.slow
@pytest.mark.parametrize(
    ("metric", "name", "key"),
    [
        ("heldout/build", "build", "production.build.neighbors"),
        ("learn_tokens", "learn_tokens", "production.learn.threshold"),
        ("validation/comprehension_strict", "comprehension_strict", "solver.ridge"),
        ("train/feature/Tense", "train/feature/Tense", "solver.ridge"),
    ],
)
def test_a_study_optimises_any_metric(metric, name, key, cli):
    assert "wins" in cli("tune", *SMALL, f"tuning.metric={metric}", "tuning.trials=4").out
    (folder,) = Path("runs/tuning").iterdir()
    trials, outcome = pd.read_csv(folder / "trials.csv"), json.loads((folder / "outcome.json").read_text())
    assert list(outcome["settings"]) == [key]
    assert outcome["metrics"]["winner"][f"validation/{name}"] == pytest.approx(trials[name].max())


@pytest.mark.slow
def test_an_accuracy_by_its_name_is_the_usual_validation_score(store):
    usual, named = (
        ldl_exp.tune(*SMALL, "production=learn", "tuning.trials=3", *more) for more in ((), ("tuning.metric=learn",))
    )
    scores = [pd.read_csv(Path(outcome.folder, "trials.csv"))["learn"].tolist() for outcome in (usual, named)]
    assert scores[0] == scores[1] and usual.folder != named.folder


@pytest.mark.slow
def test_an_unknown_metric_ends_the_study_at_once(cli):
    cli("tune", *SMALL, "tuning.metric=heldout/comprehenson", ok=False).refused("Did you mean heldout/comprehension?")
    assert len(tracked("trial")) == 1
    cli("tune", *SMALL, "tuning.metric=behaviour/r2", ok=False).refused("behaviour.column")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (("tuning.metric=behaviour/r/NNC",), ["NNC", "Add it to behaviour.measures"]),
        (("tuning.metric=r/ALDC",), ["tuning.metric", "Add learn"]),
        (("tuning.metric=r2", "tuning.space=space.yaml"), ["stimuli.rate", "stimuli.learn=true"]),
    ],
)
def test_a_study_that_could_not_end_well_is_refused(settings, words, cli, lexdec, no_fitting):
    write("space.yaml", "stimuli.rate: [0.1, 0.01]")
    cli("tune", *lexdec, *RT, *settings, ok=False).refused(*words)
