"""Running and timing whole processes."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import psutil

Tables = Iterator[tuple[str, str]]  # each with the name of its marks in docs/
ROOT = Path(__file__).resolve().parent.parent
COMMAND = (sys.executable, "-m", "ldl_exp")


def data(name: str = "") -> Path:
    return Path(os.environ["LDL_DATA_DIR"], name)


@dataclass(frozen=True)
class Measured:
    seconds: float
    gib: float  # peak resident memory
    output: str
    code: int
    folder: Path

    @property
    def metrics(self) -> dict[str, float]:
        return json.loads((self.folder / "metrics.json").read_text())

    @property
    def inexact_searches(self) -> int:
        return int(sum(count for key, count in self.metrics.items() if key.endswith("_inexact")))


# A child's peak memory starts at its parent's, so a small process stands between the benchmark and the command.
_WATCH = """
import resource, subprocess, sys, time
start = time.perf_counter()
code = subprocess.call(sys.argv[1:], stderr=subprocess.STDOUT)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, code, file=sys.stderr)
"""


def process(command: Sequence[object], folder: Path = Path(), may_fail: bool = False) -> Measured:
    ended = subprocess.run([sys.executable, "-c", _WATCH, *map(str, command)], capture_output=True, text=True)
    seconds, kib, code = ended.stderr.split()
    if int(code) and not may_fail:
        raise RuntimeError(f"{command} failed:\n{ended.stdout}")
    return Measured(float(seconds), int(kib) / 2**20, ended.stdout, int(code), folder)


def ldl(*arguments: object, before: Sequence[object] = (), may_fail: bool = False) -> Measured:
    """A run, sweep or study of the command, in a new folder."""
    folder = Path(tempfile.mkdtemp(dir="."))
    command = [*before, *COMMAND, *arguments, f"hydra.run.dir={folder}", f"hydra.sweep.dir={folder}"]
    return process(command, folder, may_fail)


def checkout(revision: str) -> Path:
    """The source of an earlier commit, in the working folder."""
    subprocess.run(["git", "-C", ROOT, "archive", "-o", Path("earlier.tar").absolute(), revision], check=True)
    shutil.unpack_archive("earlier.tar", "earlier")
    subprocess.run([sys.executable, "-m", "compileall", "-q", "earlier/ldl_exp"], check=True)
    return Path("earlier").absolute()


@contextmanager
def using(source: Path) -> Iterator[None]:
    """Commands in the block import the package from `source`."""
    os.environ["PYTHONPATH"] = str(source)
    try:
        yield
    finally:
        del os.environ["PYTHONPATH"]


def timed(action: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = action()
    return time.perf_counter() - start, result


def median(measure: Callable[[], float], repeats: int = 3) -> float:
    return statistics.median(measure() for _ in range(repeats))


@cache
def gflops(kind: type = np.float64) -> float:
    """The rate at which NumPy multiplies two 3000 x 3000 matrices here: the best of five."""
    matrix = np.random.default_rng(0).random((3000, 3000)).astype(kind)
    return 54 / min(timed(lambda: matrix @ matrix)[0] for _ in range(5))


def machine() -> str:
    memory = psutil.virtual_memory().total / 2**30
    return f"{os.cpu_count()} cores, {memory:.0f} GiB, {gflops():.0f} GFLOP/s in float64"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)
