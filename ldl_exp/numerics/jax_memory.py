"""The memory that JAX needs to start and compile. It aborts the process if it cannot create a thread."""

import os

from ldl_exp.errors import InputError
from ldl_exp.numerics.memory import GIB, Footprint, available_memory

_MIB = 2**20
# Measured with JAX 0.12 on Linux, and rounded up. Each thread reserves a stack and a malloc arena.
_LIBRARIES = Footprint(resident=400 * _MIB, data=350 * _MIB, virtual=550 * _MIB)
_THREAD = Footprint(resident=0, data=8 * _MIB, virtual=72 * _MIB)
_THREAD_POOLS, _OTHER_THREADS = 4, 4


def _estimate_footprint(thread_count: int, started_thread_count: int) -> Footprint:
    """Return what JAX will add for `thread_count`, if it has started with `started_thread_count` (0: not at all)."""
    new_threads = _THREAD_POOLS * max(0, thread_count - started_thread_count)
    if started_thread_count:
        return Footprint(*(new_threads * size for size in _THREAD))
    new_threads += _OTHER_THREADS + (os.process_cpu_count() or 1)  # LLVM has a compiler thread for each core
    return Footprint(*(fixed + new_threads * size for fixed, size in zip(_LIBRARIES, _THREAD, strict=True)))


def check_startup_memory(thread_count: int, started_thread_count: int) -> int:
    """Return the bytes left once JAX runs on `thread_count` threads. Raise InputError if there are none."""
    footprint = _estimate_footprint(thread_count, started_thread_count)
    if remaining := available_memory(footprint):
        return remaining
    advice = ", lower compute.threads (in LDL, threads)" if thread_count > 1 else ""
    raise InputError(
        f"Starting JAX to train a network needs about {footprint.resident / GIB:.1f} GiB of memory and "
        f"{footprint.virtual / GIB:.1f} GiB of address space, and {available_memory() / GIB:.1f} GiB is left. "
        f"Raise the memory limit (ulimit -v){advice}, or use a linear solver without beam and analogy."
    )
