"""Deep maps: against a plain NumPy network, and through every interface."""

import naive
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from support import SMALL, client, quick, statuses, tracked, write

import ldl_exp
from ldl_exp import LDL, Deep, InputError
from ldl_exp.model.maps import Examples, networks
from ldl_exp.model.maps.events import Epoch, in_batches
from ldl_exp.numerics import layers
from ldl_exp.numerics.workspace import Workspace

QUICK = ("solver=deep", "solver.hidden=100", "solver.epochs=60", "solver.rate=0.01")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("direction", "hidden", "loss", "density"),
    [
        ("comprehension", 12, "squared", 0.02),
        ("comprehension", (12, 7), "squared", 0.2),
        ("production", 12, "squared", 0.02),
        ("production", (12, 7), "cross_entropy", 0.02),
    ],
)
def test_a_map_follows_a_plain_network_from_the_same_start_and_batches(direction, hidden, loss, density, monkeypatch):
    rng, start, batches, curve = np.random.default_rng(0), {}, [], []
    c, s = 1.0 * (rng.random((50, 200)) < density), rng.normal(size=(50, 9))
    draw, cut = layers.initial_weights, layers.batch_of
    monkeypatch.setattr(layers, "initial_weights", lambda *given: start.update(draw(*given)) or start)
    monkeypatch.setattr(layers, "batch_of", lambda x, y, rows: batches.append(rows) or cut(x, y, rows))
    examples = Examples(sparse.csr_array(c), s, np.arange(50), 1, Workspace(64))
    examples.observe = lambda direction, epoch, network, scores, work: curve.append(scores["train", "loss"])
    fitted = Deep(hidden, epochs=6, batch=16, rate=0.01, production_loss=loss).fit(examples, direction)
    assert [len(rows) for rows in batches] == [16, 16, 16, 2] * 6
    assert sorted(np.concatenate(batches[:4])) == list(range(50)) and (batches[0] != batches[4]).any()
    x, y = (c, s) if direction == "comprehension" else (s, c)
    plain = naive.Network(list(start.values()), loss == "cross_entropy")
    losses = [plain.step(x[rows], y[rows], 0.01) for rows in batches]
    assert fitted.predict(sparse.csr_array(x) if x is c else x) == pytest.approx(plain.layers(x)[-1], abs=2e-4)
    assert curve == pytest.approx(np.reshape(losses, (6, 4)).mean(axis=1), rel=1e-4)


def test_a_batch_with_unusually_many_cues_is_whole():
    cues = sparse.csr_array(np.vstack([np.ones(4000), np.eye(400, 4000)]))
    row, column, value = layers.BatchRows(cues, np.arange(401), 4).padded(np.array([0, 0, 0, 5]))
    assert (sparse.coo_array((value, (row, column)), (4, 4000)).toarray() == cues[[0, 0, 0, 5]].toarray()).all()


@pytest.mark.slow
def test_fiddl_learns_each_copy_once_and_never_holds_the_sequence(monkeypatch):
    seen, cut = [], layers.batch_of
    monkeypatch.setattr(layers, "batch_of", lambda x, y, rows: seen.append(rows) or cut(x, y, rows))
    solver = Deep(4, 1, 512, order="frequency", divisor=100, checks=20, production="linear")
    LDL(solver=solver, decoders=[]).fit(["ab", "cd", "ef", "gh"], np.eye(4), [0, 1, 250, 200_000])
    assert np.bincount(np.concatenate(seen)).tolist() == [0, 1, 3, 2000]
    endless = Epoch(np.arange(1000), "frequency", np.full(1000, 1e6)).chunks(np.random.default_rng(0))
    assert len(next(endless)) < 20_000 and len(next(in_batches(endless, 512))) == 512


@pytest.mark.slow
@pytest.mark.parametrize("direction", ["comprehension", "production"])
def test_a_linear_direction_is_the_end_state(direction):
    mixed, linear = (
        ldl_exp.run(*SMALL, *more).model.matrices() for more in ([*QUICK, f"solver.{direction}=linear"], [])
    )
    (name,) = set(mixed) - {"C", "S"}
    assert name == {"comprehension": "F", "production": "G"}[direction]
    pd.testing.assert_frame_equal(mixed[name], linear[name])


@pytest.mark.slow
@pytest.mark.parametrize("goal", ["loss", "accuracy"])
def test_early_stopping_keeps_the_best_network_and_never_sees_a_heldout_word(goal):
    first = ldl_exp.run(*SMALL, production=[], semantics={"noise_sd": 8})
    table, meanings = first.words[["Word"]].assign(Split=first.words["split"]), first.model.matrices()["S"].to_numpy()
    heldout, solver = (table["Split"] == "heldout").to_numpy(), Deep(100, 2000, rate=0.01, patience=5, stop_on=goal)
    spoiled = table.assign(Word=table["Word"].mask(heldout, table["Word"] + "q"))
    a, b = (
        ldl_exp.run(own, meanings=s, solver=solver, split="column", production=[])
        for own, s in ((table, meanings), (spoiled, np.where(heldout[:, None], meanings[::-1], meanings)))
    )
    assert (a.model.meanings(table["Word"]) == b.model.meanings(table["Word"])).all()
    loss, accuracy = (dict(a.curves[f"curve/validation/comprehension{end}"]) for end in ("_loss", ""))
    best = max(loss, key=lambda epoch: (accuracy[epoch] * (goal == "accuracy"), -loss[epoch]))
    assert len(loss) == best + 5 < 2000
    assert "13 training words were set aside" in a.notes[0] and f"after {best} of {best + 5} epochs" in a.notes[0]
    trainer = a.fold.trainer
    aside = networks.set_aside(trainer.examples, 0.1)
    errors = trainer.maps["comprehension"].predict(trainer.examples.cues[aside]) - trainer.examples.meanings[aside]
    assert (errors**2).mean() == pytest.approx(loss[best], rel=1e-4)


@pytest.mark.slow
def test_curves_reach_mlflow_while_it_trains_and_only_once(cli, monkeypatch):
    logged, check = [], networks.NetworkMap.restore
    monkeypatch.setattr("ldl_exp.tracking.tracker._BETWEEN_POINTS", 0)
    monkeypatch.setattr(networks.NetworkMap, "restore", lambda state: logged.append(tracked()[0]) or check(state))
    cli(
        *SMALL,
        *QUICK,
        "solver.epochs=5",
        "solver.measures=TargetCorrelation,L1Chat",
        "measures=true",
        "hydra.run.dir=a",
    )
    assert logged[0].info.status == "RUNNING" and "curve/train/comprehension_loss" in logged[0].data.metrics
    for name in ("train/comprehension_loss", "heldout/comprehension", "train/production_loss", "heldout/L1Chat"):
        assert [point.step for point in client().get_metric_history(tracked()[0].info.run_id, f"curve/{name}")] == [
            *range(1, 6)
        ]
    steps, words, names = (
        pd.read_csv("a/learning.csv"),
        pd.read_csv("a/words.csv"),
        ["row", "TargetCorrelation", "L1Chat"],
    )
    assert len(steps) == 5 * len(words)
    assert steps.query("step == 5")[names].to_numpy() == pytest.approx(words[names].to_numpy(), abs=1e-3)
    assert words["DistanceTravelledF"].isna().all() and tracked()[0].data.tags["notes"].count("no matrix") == 1


@pytest.mark.slow
def test_widrow_hoff_records_measures_too():
    results = ldl_exp.run(*SMALL, "solver=widrow_hoff", "solver.measures=NNC", "production=[]", "measures=true")
    last = results.learning[results.learning["step"] == results.learning["step"].max()]
    assert last["NNC"].tolist() == pytest.approx(results.words["NNC"].tolist())


@pytest.mark.slow
@pytest.mark.parametrize("decoder", ["learn", "build", "beam", "analogy"])
def test_every_decoder_is_ranked_by_the_deep_f(decoder):
    results = ldl_exp.run(*SMALL, *QUICK, *quick(decoder), "solver.production_loss=cross_entropy", "evaluate=[heldout]")
    best, model = results.candidates.query("rank == 1"), results.model
    expected = map(
        naive.correlation,
        model.meanings(best["form"]),
        model.matrices()["S"].to_numpy()[results.scores.index],
        strict=True,
    )
    assert best["r"].tolist() == pytest.approx(list(expected)) and results.metrics[f"heldout/{decoder}"] > 0.5


@pytest.mark.slow
def test_stimuli_and_behaviour_need_no_g_and_a_saved_model_agrees(cli, lexdec):
    words = (
        "dataset=table",
        "dataset.path=words.csv",
        "semantics=embeddings",
        "semantics.path=vectors.txt",
        "split=none",
    )
    trials = ("stimuli.path=trials.csv", "stimuli.form=Stimulus", "stimuli.measures=NNC", "behaviour.column=RT")
    results = ldl_exp.run(*words, *QUICK, *trials, "production=[]")
    assert "behaviour/r/NNC" in results.metrics and set(results.fold.trainer.maps) == {"comprehension"}
    results.model.save("model")
    cli("predict", "model", "--stimuli", "trials.csv", "--column", "Stimulus", "--measures", "NNC", "--output", "a.csv")
    assert pd.read_csv("a.csv")["NNC"].tolist() == pytest.approx(results.stimuli["NNC"].tolist(), nan_ok=True)
    assert results.model.understand("###", top=1)["predicted"].tolist() == [""]
    cli(*words, *QUICK, *trials, "stimuli.learn=true", ok=False).refused("stimuli.learn", "networks")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ("solver.rate=10", ["diverged", "solver.rate=10"]),
        ("solver.production_rate=1e30", ["diverged", "solver.production_rate"]),
        ("solver.hidden=[1000000,1000000]", ["GiB", "solver.hidden"]),
        ("solver.loss=cross_entropy", ["from 0 to 1", "solver.production_loss"]),
    ],
)
def test_a_network_that_cannot_learn_fails_its_run_in_one_line(cli, setting, words):
    cli(*SMALL, *QUICK, setting, ok=False).refused(*words)
    assert statuses() == ["FAILED"]


@pytest.mark.slow
def test_a_sweep_takes_sizes_and_lists_of_layers(cli):
    cli("-m", *SMALL, *QUICK, "production=[]", "solver.epochs=1", "solver.hidden=4,[4,4]")
    assert [run.data.params["solver.hidden"] for run in tracked()] == ["4", "[4,4]"]


@pytest.mark.slow
def test_a_study_tunes_layers_and_prunes_poor_trials(cli):
    write("space.yaml", "solver.hidden: [2, 100, [60, 60]]\nsolver.ridge: {low: 0.1, high: 1.0}\n")
    study = (*SMALL, *QUICK, "solver.epochs=30", "production=[]", "tuning.space=space.yaml", "tuning.trials=14")
    printed, trials = cli("tune", *study).out, tracked("trial")
    pruned = [trial.data.params["solver.hidden"] for trial in trials if "pruned" in trial.info.run_name]
    assert len(trials) == 14 and "2" in pruned and "solver.hidden=2 " not in printed
    assert "[60,60]" in {trial.data.params["solver.hidden"] for trial in trials}


@pytest.mark.slow
def test_a_map_between_any_two_matrices():
    rng = np.random.default_rng(0)
    left, right, counts = rng.normal(size=(900, 70)), rng.normal(size=(900, 70)), np.arange(1.0, 901)
    both, scale = np.hstack([left, right]), np.sqrt(counts / 900)[:, None]
    compounds = both @ rng.normal(size=(140, 5)) + rng.normal(size=(900, 5))
    assert ldl_exp.fit_map(pd.DataFrame(both), compounds).matrix == pytest.approx(naive.ridge(both, compounds))
    weighted = ldl_exp.fit_map(sparse.csr_array(both), compounds, "frequency", counts)
    assert weighted.predict(both[0])[0] == pytest.approx(both[0] @ naive.ridge(both * scale, compounds * scale))
    wide = ldl_exp.fit_map(both.T, both.T[:, :3])
    assert wide.matrix == pytest.approx(naive.ridge(both.T, both.T[:, :3]), abs=1e-8)
    x, y = left[:, :2], abs(left[:, :1])
    network = ldl_exp.fit_map(x, y, Deep(30, 30, rate=0.01))
    assert network.matrix is None and abs(network.predict(x) - y).mean() < 0.05
    for bad, words in (((x[:5], y), "5 rows"), ((x * np.nan, y), "NaN"), ((x, y, "frequency"), "frequency=")):
        with pytest.raises(InputError, match=words):
            ldl_exp.fit_map(*bad)
