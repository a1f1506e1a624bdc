from pathlib import Path

import pytest
import yaml
from support import SMALL, config, options, write

import ldl_exp
from ldl_exp.config.compose import Composer
from ldl_exp.config.grid import expand
from ldl_exp.config.overrides import in_hydra_grammar
from ldl_exp.experiment.config import Config

GROUPS = ("dataset", "cues", "semantics", "solver", "production", "scorer", "split")
NEEDS = {"split=paradigm": ["split.lexemes=[a]"]}
NEEDS |= {f"cues={given}": ["production=[]"] for given in ("listed", "matrix")}
NEEDS |= {"dataset=pyndl": ["cues=listed", "production=[]"]}


@pytest.mark.slow
@pytest.mark.parametrize("choice", [f"{group}={option}" for group in GROUPS for option in options(group)])
def test_every_option_composes_and_is_in_the_help(choice, cli):
    group, option = choice.split("=")
    assert group in config(choice, *NEEDS.get(choice, [])).parameters()
    assert option in next(line for line in cli("--help").out.splitlines() if line.startswith(f"  {group} "))


@pytest.mark.slow
@pytest.mark.parametrize("name", options("experiment"))
def test_every_experiment_sweeps_the_papers_cues(name):
    composer = Composer()
    points = expand(composer, [f"experiment={name}"]).jobs
    configs = [Config.of(point.values) for point in points]
    assert [c.cues.label for c in configs] == ["letter3", "syllable2", "syllable3"]
    assert {c.dataset.label for c in configs} == {"kinyarwanda"}
    assert {bool(decoder.leak) for c in configs for decoder in c.production} == {name == "table9_paper"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("override", "words"),
    [
        ("cues.nn=3", "Did you mean cues.n?"),
        ("cues=sylable2", "Did you mean syllable2?"),
        ("sed=1", "Did you mean seed?"),
        ("+extra=1", "no setting extra"),
        ("+beam.widht=3", "Did you mean beam.width?"),
        ("dataset.path=x.csv", "dataset=table"),
        ("cues.n=0", "cues.n=0 is not possible"),
        ("cues.n=three", "integer"),
        ("learn.transitions=all", "'all_forms'"),
        ("learn.threshold=nan", "finite"),
        ("build.neighbors=5000", "2000"),
        ("split.fraction=1.5", "less than 1"),
        ("solver.ridge=-1", "greater than 0"),
        ("evaluate=[test]", "'heldout'"),
        ("seed=1,2", "-m"),
        ("frobnicate", "--help"),
        ("--frobnicate", "--help"),
    ],
)
def test_a_bad_setting_is_refused_before_any_work(cli, override, words):
    cli(override, ok=False).refused(words)
    assert [path.name for path in Path("runs").iterdir()] == ["mlflow.db"]


@pytest.mark.slow
@pytest.mark.parametrize("text", ["Données (1)/a;b#c~d=e&f.csv", "it's [x], y.csv", "007", "true", "C:\\a b\\", "語"])
def test_text_settings_need_no_quotes(text):
    assert config("dataset=table", f"dataset.path={text}").dataset.path == text


@pytest.mark.slow
@pytest.mark.parametrize("typed", ["[Lexème,Tense (a),'x, y']", "Lexème, Tense (a), 'x, y'"])
def test_lists_need_no_quotes(typed):
    assert config(f"dataset.features={typed}").dataset.features == ("Lexème", "Tense (a)", "x, y")


@pytest.mark.slow
def test_a_sweep_divides_text_and_lists():
    composer, typed = Composer(), ["dataset.form=é,ü", "dataset.features=[a,b],[c]", "cues.separator=,"]
    points = expand(composer, in_hydra_grammar(typed, sweep=True)).jobs
    found = [(p.values["dataset"]["form"], p.values["dataset"]["features"]) for p in points]
    assert found == [("é", ["a", "b"]), ("é", ["c"]), ("ü", ["a", "b"]), ("ü", ["c"])]


@pytest.mark.slow
def test_an_algorithms_settings_go_to_its_own_jobs():
    composer, typed = Composer(), ["production=learn,build", "learn.threshold=0.1,0.2"]
    points = expand(composer, in_hydra_grammar(typed, sweep=True)).jobs
    learnt = [f"production=learn learn.threshold={threshold}" for threshold in (0.1, 0.2)]
    assert [point.name for point in points] == [*learnt, "production=build"]
    points = expand(composer, ["solver=endstate,widrow_hoff", "solver.epochs=2"]).jobs
    assert [point.values["solver"].get("epochs") for point in points] == [None, 2]
    assert config("experiment=table9_paper", "production=learn").tasks == ["comprehension", "learn"]


@pytest.mark.slow
def test_the_users_options_win(cli):
    Path("mine/cues").mkdir(parents=True)
    write("mine/cues/letter3.yaml", "{kind: letters, n: 4, separator: null, column: null}")
    assert yaml.safe_load(cli("--config-dir", "mine", "--cfg", "job").out)["cues"]["n"] == 4


WIDROW_HOFF = "solver=widrow_hoff production=learn"
CHANGES = {
    "": "seed=2 evaluate=[train] top_k=2 measures=true cues.n=2 cues.separator=i cues.column=Lexeme split.fraction=0.2 "
    "dataset.lexemes=3 dataset.form=Lexeme dataset.features=[Lexeme] dataset.frequency=null dataset.filter=[Number=sg] "
    "dataset.feature_separator=a semantics.dimensions=9 semantics.lexeme_sd=1 semantics.lexeme_mean_sd=9 "
    "semantics.inflection_sd=1 semantics.inflection_mean_sd=9 semantics.noise_sd=2 solver.ridge=1 learn.threshold=0.2 "
    "learn.max_tolerated=1 learn.transitions=overlap learn.candidates=1 learn.budget=1 build.neighbors=2 "
    "build.transitions=overlap build.candidates=1 build.budget=1",
    "production=beam beam.epochs=30": "beam.hidden=0 beam.epochs=4 beam.width=3 beam.rerank=0 beam.candidates=2",
    "production=analogy analogy.hidden=8 analogy.steps=20": "analogy.base=Lexeme analogy.forms=1 analogy.width=2 "
    "analogy.rerank=50 analogy.candidates=2 analogy.networks=1",
    "measures=true": "semantic_density_n=2",
    "learn.max_tolerated=1": "learn.tolerance=0.005",
    "cues=syllable2": "cues.vowels=a",
    "split=kfold production=[]": "split.k=3",
    WIDROW_HOFF: "solver.rate=0.01 solver.production_rate=1e-6 solver.epochs=2 solver.order=rows solver.curve_points=2",
    f"{WIDROW_HOFF} solver.order=frequency": "solver.tokens=50",
}


@pytest.mark.slow
@pytest.mark.parametrize("base", CHANGES)
def test_every_setting_changes_something(base):
    def outcome(*more):
        results = ldl_exp.run(*SMALL, "split=random", *base.split(), *more)
        model = results.fold and results.model.matrices()["S"].sum().sum()
        return results.words.to_csv(), results.candidates.to_csv(), sorted(results.metrics), results.curves, model

    unchanged = outcome()
    assert outcome() == unchanged
    assert [change for change in CHANGES[base].split() if outcome(change) == unchanged] == []
