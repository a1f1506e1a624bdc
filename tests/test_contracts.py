"""What every cue encoder, solver and scorer keeps to: ours, and those of own_parts. Decoders have their own file."""

import pickle

import naive
import numpy as np
import pandas as pd
import pytest
from own_parts import Cosine, Fading, RandomFeatures
from scipy import sparse
from support import SMALL, options, quick

import ldl_exp
from ldl_exp import LDL, CueEncoder, InputError, Scorer, Solver
from ldl_exp.model.maps import Examples
from ldl_exp.model.query import Proposals
from ldl_exp.model.questions.producing import queries
from ldl_exp.numerics.workspace import Workspace
from ldl_exp.presets import resolve

FORMS = ["ba.na.na", "ba.ta", "ta.ba", "na", "ko.ba.ta", "na.ko"]
RNG = np.random.default_rng(0)
MEANINGS = RNG.normal(size=(len(FORMS), 12))
# cues=matrix has no cues for a bare form, and one pass of fiddl teaches too little of so few words.
ENCODERS = [*sorted(set(options("cues")) - {"matrix"}), ldl_exp.Letters((1, 3)), Fading()]
FIDDL = ldl_exp.Deep(200, 100, 512, 0.01, order="frequency", divisor=3)
SOLVERS = [*sorted(set(options("solver")) - {"fiddl"}), FIDDL, RandomFeatures()]


@pytest.mark.parametrize("option", ENCODERS, ids=str)
class TestEveryEncoder:
    @pytest.fixture
    def encoder(self, option):
        return resolve(CueEncoder, option, "cues")

    def test_gives_a_row_for_any_form_whatever_stands_beside_it(self, encoder):
        space, forms = encoder.fit(encoder.read(FORMS)), [*FORMS, "ba.ko", "zzz"]
        together = space.encode(encoder.read(forms)).cues.toarray()
        assert together.shape == (len(forms), len(set(space.names())))
        assert together[: len(FORMS)].any(axis=0).all()
        assert (together == [space.encode(encoder.read([form])).cues.toarray()[0] for form in forms]).all()

    def test_is_restored_from_its_state(self, encoder):
        forms = encoder.read(FORMS)
        space = encoder.fit(forms)
        for again in (encoder.restore(space.state()), pickle.loads(pickle.dumps(space))):
            assert again.names() == space.names()
            assert (again.encode(forms).cues != space.encode(forms).cues).nnz == 0

    def test_keeps_its_cues_when_it_is_extended(self, encoder):
        space = encoder.fit(encoder.read(FORMS[:2]))
        assert space.extended(encoder.read(FORMS)).names()[: len(space)] == space.names()

    def test_has_paths_if_it_says_so(self, encoder):
        encoded = encoder.fit(encoder.read(FORMS)).encode(encoder.read(FORMS))
        assert (encoded.words is not None) == encoder.has_paths
        if encoder.has_paths:
            assert (encoded.words.paths.binary(encoded.cues.shape[1]) != encoded.cues).nnz == 0

    def test_refuses_an_empty_form(self, encoder):
        with pytest.raises(InputError, match="Form 2: the form is empty"):
            encoder.read(["ba", ""])


@pytest.mark.parametrize("direction", ["comprehension", "production"])
@pytest.mark.parametrize("option", SOLVERS, ids=str)
class TestEverySolver:
    CUES = sparse.csr_array(RNG.normal(size=(20, 15)) * (RNG.random((20, 15)) < 0.4))  # real-valued
    S = RNG.normal(size=(40, 9))

    def fit(self, option, direction, meanings=S, work=None):
        examples = Examples(self.CUES, meanings, np.arange(0, 40, 2), 1, work or Workspace(64), np.arange(1.0, 21))
        return resolve(Solver, option, "solver").fit(examples, direction)

    def inputs(self, direction):
        return self.CUES if direction == "comprehension" else self.S[::2]

    @pytest.mark.slow
    def test_reads_no_heldout_meaning_and_needs_no_memory_or_threads(self, option, direction):
        blind = np.where(np.arange(40)[:, None] % 2, np.nan, self.S)
        maps = self.fit(option, direction), self.fit(option, direction, blind, Workspace(0.001, 1))
        assert maps[1].predict(self.inputs(direction)) == pytest.approx(maps[0].predict(self.inputs(direction)))

    @pytest.mark.slow
    def test_comes_closer_to_the_outputs_than_zeros(self, option, direction):
        outputs = self.S[::2] if direction == "comprehension" else self.CUES.toarray()
        errors = self.fit(option, direction).predict(self.inputs(direction)) - outputs
        assert np.linalg.norm(errors) < 0.9 * np.linalg.norm(outputs)

    def test_maps_alike_row_by_row_once_formed_and_by_its_matrix(self, option, direction):
        fitted, inputs = self.fit(option, direction), self.inputs(direction)
        expected, formed = fitted.predict(inputs), fitted.formed()
        assert fitted.predict(inputs[3:4]) == pytest.approx(expected[3:4])
        assert pickle.loads(pickle.dumps(formed)).predict(inputs) == pytest.approx(expected)
        assert formed.matrix is None or inputs @ formed.matrix == pytest.approx(expected)


@pytest.mark.slow
@pytest.mark.parametrize("option", SOLVERS, ids=str)
def test_every_solver_learns_the_synthetic_lexicon_and_is_saved(option):
    results = ldl_exp.run(*SMALL, solver=option, split="none")
    assert min(results.metrics["train/comprehension"], results.metrics["train/learn"]) > 0.7
    results.model.save("model")
    again = ldl_exp.load_model("model").evaluate().words
    pd.testing.assert_frame_equal(again, results.scores, atol=1e-9)


@pytest.mark.parametrize(
    ("cues", "solver"), [("letter3", "endstate"), (Fading(), "endstate"), ("tokens", RandomFeatures())], ids=str
)
@pytest.mark.parametrize("option", [*options("scorer"), Cosine()], ids=str)
def test_every_scorer_prefers_a_meanings_own_form_whatever_stands_beside_it(option, cues, solver):
    scorer, mappings = resolve(Scorer, option, "scorer"), LDL(cues, solver, []).fit(FORMS, MEANINGS).fitted_.mappings
    decoders = LDL().fit(FORMS, MEANINGS).fitted_.decoders[1:] if cues == "letter3" else []
    ((_, query),) = queries(mappings, decoders, MEANINGS.__getitem__, len(FORMS), Workspace(64))
    forms = Proposals.of_texts([[*FORMS, "zzz"]] * len(FORMS), mappings)
    scores = scorer.score(query, forms).reshape(len(FORMS), -1)
    assert np.isnan(scores[:, -1]).all()
    assert (np.abs(scores[:, :-1]) <= 1 + 1e-9).all()
    assert scores[:, :-1].argmax(axis=1).tolist() == list(range(len(FORMS)))
    assert scorer.score(query, forms.take(np.array([9]))) == pytest.approx(scores.ravel()[9])
    assert not len(scorer.score(query, forms.take(np.arange(0))))


@pytest.mark.slow
@pytest.mark.parametrize("words", [8, 144], ids=["fewer words than cues", "more"])
@pytest.mark.parametrize("solver", ["endstate", "frequency", ldl_exp.WidrowHoff(0.05, 0.002, 2, "rows")], ids=str)
def test_real_valued_cues_give_what_the_definitions_do(words, solver):
    forms = ldl_exp.run(*SMALL, production=[]).words["Word"][:words]
    s, counts = RNG.normal(size=(words, 20)), np.arange(1.0, words + 1)
    model = LDL(Fading(), solver, []).fit(forms, s, counts)
    space = Fading().fit(forms)
    c, scale = space.transform(forms), np.sqrt(counts / words)[:, None] if solver == "frequency" else 1
    if isinstance(solver, str):
        f, g = naive.ridge(c * scale, s * scale), naive.ridge(s * scale, c * scale)
    else:
        f, g = (naive.widrow_hoff(x, y, [*range(words)] * 2, rate) for x, y, rate in ((c, s, 0.05), (s, c, 0.002)))
    for matrix, expected in zip(model.matrices().values(), (c, s, f, g), strict=True):
        assert matrix.to_numpy() == pytest.approx(expected, abs=1e-8)
    r, table = np.corrcoef(c @ f, s)[:words, words:], model.evaluate(measures=True).words
    assert table["comprehension_predicted_row"].tolist() == r.argmax(axis=1).tolist()
    assert table["comprehension_target_r"].tolist() == pytest.approx(r.diagonal())
    assert model.understand(forms, top=1)["r"].tolist() == pytest.approx(r.max(axis=1))
    cosines = np.sort((s @ g) @ (c / np.linalg.norm(c, axis=1, keepdims=True)).T)
    uncertainty = (cosines - cosines[:, :1]) / np.ptp(cosines, axis=1, keepdims=True) @ np.arange(words)
    assert table["ProductionUncertainty"].tolist() == pytest.approx(uncertainty)
    assert table["SemanticSupportForForm"].isna().all()


@pytest.mark.slow
def test_analogy_takes_cues_without_paths():
    assert ldl_exp.run(*SMALL, *quick("analogy"), cues=Fading()).metrics["heldout/analogy"] > 0.5


@pytest.mark.slow
@pytest.mark.parametrize("decoder", ["learn", "build", "beam"])
def test_decoders_that_need_paths_refuse_other_cues_by_name(decoder):
    with pytest.raises(InputError, match=f"{decoder} follows paths.*cues=fading"):
        ldl_exp.run(*SMALL, cues=Fading(), production=decoder)


@pytest.mark.slow
@pytest.mark.parametrize("shortlist", [3, 10_000])
def test_a_non_linear_f_reranks_a_shortlist(shortlist):
    forms = [form.replace(".", "") for form in FORMS]
    decoder = ldl_exp.Build(candidates=3, shortlist=shortlist)
    model = LDL(ldl_exp.Letters(2), RandomFeatures(30), decoder).fit(forms, MEANINGS)
    tables, plain = model.evaluate(), naive.Naive(forms, MEANINGS, 2, range(len(forms)))
    for word, meaning in enumerate(MEANINGS):
        linear = plain.candidates(meaning, "training", lambda t, cue: 0, 0)
        listed = sorted(linear, key=linear.get, reverse=True)[:shortlist]
        expected = sorted((naive.correlation(shat, meaning) for shat in model.meanings(listed)), reverse=True)[:3]
        assert tables.candidates.query(f"row == {word}")["r"].tolist() == pytest.approx(expected)
    assert set(tables.words["build_inexact"]) == {shortlist == 3}
