"""Worker processes that end with the process that started them."""

from functools import partial

from joblib import register_parallel_backend
from joblib.parallel import LokyBackend

from ldl_exp.tracking.owner import end_with, this_process


def bound_workers(**options: object) -> LokyBackend:
    """loky starts fresh processes, and gives each its share of the threads."""
    return LokyBackend(initializer=partial(end_with, this_process()), **options)


def bind_launcher_workers() -> None:
    """Hydra's joblib launcher asks for its backend by the name loky, and takes no initialiser."""
    register_parallel_backend("loky", bound_workers)
