"""How inner loops are compiled."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba

from ldl_exp.digests import digest_of


def _sources_digest() -> str:
    """A hash of this folder, and of every other file with kernels."""
    here = Path(__file__).parent
    sources = {file: file.read_bytes() for file in sorted([*here.glob("*.py"), *here.with_name("model").rglob("*.py")])}
    used = [text for file, text in sources.items() if file.parent == here or __name__.encode() in text]
    return digest_of(b"".join(used))[:12]


_SOURCES = _sources_digest()


def _compile[Function: Callable[..., Any]](function: Function, **options: Any) -> Function:
    # Numba renews a cached kernel when its own file changes, but not when a kernel that it calls does. It names the
    # cache after the function, so a name that follows all the sources makes the cache follow them too.
    function.__qualname__ += f"_{_SOURCES}"
    options |= {"nogil": True, "error_model": "numpy"}
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # no folder is writable, as on some clusters
        return numba.njit(**options)(function)


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile and cache. Kernels release the GIL, and `Workspace.parallel` runs them on threads."""
    return _compile(function)


def inline[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a step of a kernel into each kernel that calls it."""
    return _compile(function, inline="always")


def allocation_free[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a step that allocates nothing, without reference counts: threads would contend for them."""
    return _compile(function, _nrt=False, forceinline=True)


def long_step[Function: Callable[..., Any]](function: Function) -> Function:
    """As `allocation_free`, for a step that is too long to be copied into its callers. Its sums may be reordered."""
    return _compile(function, _nrt=False, fastmath={"reassoc", "contract"})


def reduction[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a kernel that may reorder its sums, so that they use vector instructions."""
    return _compile(function, fastmath={"reassoc", "contract"})
