"""The memory, threads and clock that a computation works with."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any

import numba
import psutil
import scipy.linalg  # noqa: F401 (it has a BLAS of its own, which must be loaded to be limited)
from annotated_types import Ge, Interval
from threadpoolctl import ThreadpoolController

from ldl_exp.settings import Settings

type Advance = Callable[[float], None]
# Given a stage's name, a context that yields a function to call with each finished share of the stage.
type Progress = Callable[[str], AbstractContextManager[Advance]]

# Told of each step of learning as it ends, with the curves' new points by name.
type Watch = Callable[[int, Mapping[str, float]], None]

# Calls a function on each of two halves of some work, side by side, and returns the two results.
type MapOverHalves = Callable[[Callable[[Any], Any], Sequence[Any]], list[Any]]

# Larger blocks than this fall out of the processor's caches and are no faster.
LARGEST_BLOCK = 64 * 2**20


def silent(stage: str) -> AbstractContextManager[Advance]:
    return nullcontext(lambda share: None)


def unwatched(step: int, points: Mapping[str, float]) -> None:
    pass


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def blas_threads(count: int) -> AbstractContextManager[Any]:
    """A context in which matrix products use that many threads."""
    return _blas().limit(limits=count)


def allowed_threads() -> int:
    """The threads that CPU affinity, OMP_NUM_THREADS and their like leave to this process."""
    blas = [pool["num_threads"] for pool in _blas().info()]
    return min([numba.config.NUMBA_NUM_THREADS, *blas])  # type: ignore[attr-defined]


MEMORY_MB = 512


class Workspace:
    """Cuts work into blocks that fit `memory_mb`, spreads it over threads, and times it by stage."""

    def __init__(self, memory_mb: float, threads: int | None = None, progress: Progress = silent) -> None:
        self.memory = int(memory_mb * 2**20)
        self.threads = threads or allowed_threads()
        self.progress = progress
        self.watch: Watch = unwatched
        self.seconds: dict[str, float] = defaultdict(float)
        self.resident: dict[str, int] = defaultdict(int)
        self._inner = 0.0

    def untimed(self) -> Workspace:
        """The same means, for work whose stages are not to be added to these."""
        other = Workspace(self.memory / 2**20, self.threads, self.progress)
        other.watch = self.watch
        return other

    def blocks(self, count: int, values_each: int) -> list[slice]:
        """Equal slices of `range(count)`, for items that each need that many float64 values."""
        most = max(1, min(self.memory // 2, 2 * LARGEST_BLOCK) // (8 * max(1, values_each)))
        parts = -(-count // most)
        return [slice(count * i // parts, count * (i + 1) // parts) for i in range(parts)]

    def parallel(self, job: Callable[[int, int], None], count: int, least: int = 32) -> None:
        """Call `job(start, stop)` on parts of `range(count)`, each a multiple of `least` long."""
        size = least * max(1, count // (least * 16 * self.threads))
        starts = range(0, count, size)
        if self.threads == 1 or len(starts) <= 1:
            for start in starts:
                job(start, min(start + size, count))
            return
        with ThreadPoolExecutor(self.threads) as pool:
            list(pool.map(lambda start: job(start, min(start + size, count)), starts))

    def in_parts[T](self, job: Callable[[slice], T], count: int, size: int) -> list[T]:
        """The results of a job on slices of exactly `size` items but for the last. Each has one thread for products."""
        with blas_threads(1), ThreadPoolExecutor(self.threads) as pool:
            return list(pool.map(job, (slice(start, min(start + size, count)) for start in range(0, count, size))))

    @contextmanager
    def halves(self) -> Iterator[MapOverHalves]:
        """For work that magnifies rounding, and so is cut in two and no further, whatever the thread count."""
        with ThreadPoolExecutor(1) as pool, blas_threads(1):

            def on_halves(job: Callable[[Any], Any], parts: Sequence[Any]) -> list[Any]:
                if self.threads == 1:
                    return [job(part) for part in parts]
                other = pool.submit(job, parts[1])
                return [job(parts[0]), other.result()]

            yield on_halves

    @contextmanager
    def timed(self, stage: str) -> Iterator[None]:
        """Add the time spent inside to `seconds[stage]`, less that of stages nested in it."""
        outer, self._inner = self._inner, 0.0
        start = time.perf_counter()
        try:
            yield
        finally:
            spent = time.perf_counter() - start
            self.seconds[stage] += spent - self._inner
            self._inner = outer + spent
            self.resident[stage] = max(self.resident[stage], psutil.Process().memory_info().rss)

    @contextmanager
    def stage(self, name: str) -> Iterator[Advance]:
        """As `timed`, with a progress bar."""
        with self.timed(name), self.progress(name) as advance:
            yield advance


@dataclass(frozen=True)
class Compute(Settings):
    """`memory_mb` is working memory, beyond the data and the maps. With `threads` None, all that are allowed."""

    memory_mb: Annotated[float, Ge(1)] = MEMORY_MB
    threads: Annotated[int, Interval(ge=1, le=1024)] | None = None

    @contextmanager
    def workspace(self, progress: Progress = silent) -> Iterator[Workspace]:
        work = Workspace(self.memory_mb, self.threads, progress)
        with blas_threads(work.threads):
            yield work
