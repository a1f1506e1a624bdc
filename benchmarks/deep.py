"""Deep maps on the English lexicon: beside a plain PyTorch loop, and beside the linear solvers."""

import json
import sys

import numpy as np
from scipy import sparse

import ldl_exp
from benchmarks.harness import Tables, process, table
from benchmarks.trials import ENGLISH

EPOCHS = {("F", 64): 15, ("F", 512): 50, ("G", 64): 8, ("G", 512): 15}
SOLVERS = {
    "endstate": ["solver=endstate"],
    "frequency": ["solver=frequency"],
    "deep": ["solver=deep"],
    "FIDDL, counts over 100": ["solver=fiddl", "solver.divisor=100"],
}

# Each prints the seconds from before its framework's import to the end of every epoch, with that epoch's mean loss.
_START = """
import json, sys, time
import ldl_exp.model.maps.deep, numpy as np, scipy.sparse
name, batch, epochs = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
cues, meanings, curve, start = scipy.sparse.load_npz("C.npz"), np.load("S.npy"), [], time.perf_counter()
"""
_PYTORCH = """
import torch
c, s = (torch.tensor(matrix, dtype=torch.float32) for matrix in (cues.toarray(), meanings))
x, y = (c, s) if name == "F" else (s, c)
network = torch.nn.Sequential(torch.nn.Linear(x.shape[1], 1000), torch.nn.ReLU(), torch.nn.Linear(1000, y.shape[1]))
for layer in network[::2]:  # as JudiLing starts
    torch.nn.init.xavier_uniform_(layer.weight), torch.nn.init.zeros_(layer.bias)
optimiser = torch.optim.Adam(network.parameters(), 0.001)
for _ in range(epochs):
    losses = []
    for rows in torch.randperm(len(x)).split(batch):
        optimiser.zero_grad()
        loss = torch.nn.functional.mse_loss(network(x[rows]), y[rows])
        loss.backward()
        optimiser.step()
        losses.append(loss.item())
    curve.append((time.perf_counter() - start, np.mean(losses)))
print(json.dumps(curve))
"""
_OURS = """
from ldl_exp.model.maps import Examples
from ldl_exp.numerics.workspace import Workspace
examples = Examples(cues, meanings, np.arange(len(meanings)), 1, Workspace(512))
examples.observe = lambda *given: curve.append((time.perf_counter() - start, given[3]["train", "loss"]))
ldl_exp.Deep(epochs=epochs + 3, batch=batch).fit(examples, "comprehension" if name == "F" else "production")
print(json.dumps(curve))
"""


def _beside_pytorch(name: str, batch: int, epochs: int) -> list[str]:
    theirs, ours = (
        json.loads(process([sys.executable, "-c", _START + code, name, batch, epochs]).output.splitlines()[-1])
        for code in (_PYTORCH, _OURS)
    )
    seconds, loss = theirs[-1]
    epoch, own = next(((i, at) for i, (at, value) in enumerate(ours, 1) if value <= loss), (0, np.nan))
    figures = [f"{loss:.3g}", f"{seconds:.1f} s ({epochs})", f"{own:.1f} s ({epoch})", f"**{seconds / own:.1f}×**"]
    return [name, str(batch), *figures]


def _solver_row(name: str, settings: list[str]) -> list[str]:
    responses = ("behaviour.column=RTlexdec", "behaviour.measures=TargetCorrelation")
    metrics = ldl_exp.run(*ENGLISH, "production=[]", *responses, *settings).metrics
    shares = (f"{100 * metrics[f'train/comprehension{end}']:.1f}" for end in ("", "_tokens"))
    fits = (f"{metrics[f'behaviour/{key}']:.3f}" for key in ("r/TargetCorrelation", "r2", "r2_combined"))
    return [name, *shares, *fits, f"{metrics['seconds/model']:.1f} s"]


def measure() -> Tables:
    mappings = ldl_exp.run(*ENGLISH, "production=[]").model.fitted_.mappings
    sparse.save_npz("C.npz", mappings.encoded.cues)
    np.save("S.npy", mappings.meanings)
    header = ["Map", "Batch", "Loss", "PyTorch (epochs)", "ldl_exp (epochs)", "Ratio"]
    yield "pytorch", table(header, [_beside_pytorch(*case, epochs) for case, epochs in EPOCHS.items()])
    header = ["Solver", "Comprehension, %", "by token", "r with RT", "R²", "R² with frequency and length", "The model"]
    yield "solvers", table(header, [_solver_row(name, settings) for name, settings in SOLVERS.items()])
