"""Side by side with the package discriminative-lexicon-model, on the letter trigrams of Kinyarwanda."""

import numpy as np

import ldl_exp
from benchmarks.harness import Tables, median, table, timed
from ldl_exp import LDL, WidrowHoff
from ldl_exp.model.maps import Examples
from ldl_exp.numerics.workspace import MEMORY_MB, Workspace

EVENTS = 2000


def measure() -> Tables:
    import discriminative_lexicon_model as dlm
    import xarray

    words = ldl_exp.run("dataset=kinyarwanda", "split=none", "production=[]")
    lexicon = words.words.assign(S=range(len(words.words))).drop_duplicates("Word")  # the peer labels rows by form
    forms, vectors = lexicon["Word"].tolist(), words.model.matrices()["S"].to_numpy()[lexicon["S"]]
    labels = {"word": forms, "semantics": [f"S{i}" for i in range(vectors.shape[1])]}
    meanings = xarray.DataArray(vectors, dims=("word", "semantics"), coords=labels)

    def theirs() -> tuple[float, xarray.DataArray]:
        cues = dlm.mapping.gen_cmat(forms, gram=3, count=False)
        forward, _ = dlm.mapping.gen_fmat(cues, meanings), dlm.mapping.gen_gmat(cues, meanings)
        return dlm.performance.accuracy(pred=dlm.mapping.gen_shat(cmat=cues, fmat=forward), gold=meanings), cues

    def ours() -> float:
        return LDL(decoders=[]).fit(forms, vectors).evaluate().words["comprehension_correct"].mean()

    (slow, (accuracy, cues)), fast = timed(theirs), median(lambda: timed(ours)[0])
    agreement = f"accuracy {100 * accuracy:.1f}% and {100 * ours():.1f}%"
    rows = [
        ["Cues, F, G and comprehension", f"{slow:.0f} s", f"{fast:.2f} s", f"**{slow / fast:.0f}x**", "75x", agreement]
    ]

    solver, mappings = (
        WidrowHoff(rate=0.01, epochs=1, curve_points=0),
        LDL(decoders=[]).fit(forms, vectors).fitted_.mappings,
    )
    examples = Examples(
        mappings.training.cues, vectors, np.arange(len(forms)), 1, Workspace(MEMORY_MB), events=np.arange(EVENTS)
    )
    slow, weights = timed(lambda: dlm.mapping.incremental_learning(forms[:EVENTS], cues, meanings, learning_rate=0.01))
    fast = median(lambda: timed(lambda: solver.fit(examples, "comprehension"))[0], 5)
    gap = np.abs(weights.loc[mappings.space.names()].to_numpy() - solver.fit(examples, "comprehension").matrix)
    times = [f"{1e6 * seconds / EVENTS:,.1f} µs" for seconds in (slow, fast)]
    rows.append(
        [
            f"Widrow-Hoff, per event of {EVENTS:,}",
            *times,
            f"**{slow / fast:.0f}x**",
            "100x",
            f"F within {gap.max():.0e}",
        ]
    )
    yield "peer", table(["Task", "The peer", "Ours", "Ratio", "Target", "Agreement"], rows)
