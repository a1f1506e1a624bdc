"""The folder that `compare` writes in. runs/exported.txt has the hash of each file written, so it stays clean."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

from ldl_exp.digests import path_digest
from ldl_exp.interrupts import uninterrupted
from ldl_exp.tracking.location import RUNS
from ldl_exp.writing import check_replaceable, is_writable, move_all, stage_in

_LEDGER = RUNS / "exported.txt"


def choose_output_directory() -> Path:
    """Return a new path under runs/comparisons or, if that is read-only, under the system's temporary directory."""
    name, parent = f"{datetime.now():%Y-%m-%d-%H-%M-%S-%f}", RUNS / "comparisons"
    return parent / name if is_writable(parent) else Path(tempfile.mkdtemp(prefix="ldl-comparison-"), name)


@contextmanager
def exporting(folder: Path) -> Iterator[Path]:
    """Yields a place to write in. Its files then replace ours in `folder`, all of them or none."""
    with stage_in(folder) as stage:
        yield stage
        new = {path.name: path_digest(path) for path in stage.iterdir()}
        written = set(_LEDGER.read_text(encoding="utf-8").split()) if _LEDGER.is_file() else set()
        ours = [name for name in new if (folder / name).is_file() and path_digest(folder / name) in written]
        check_replaceable(folder, new, ours, {}, "Move it, or choose another --output.")
        (replaced := stage / "replaced").mkdir()
        moves = [(folder / name, replaced / name) for name in ours] + [(stage / name, folder / name) for name in new]
        with uninterrupted():
            move_all(moves)
            with suppress(OSError):  # then these files will not be replaced
                RUNS.mkdir(exist_ok=True)
                with _LEDGER.open("a", encoding="utf-8") as ledger:
                    ledger.writelines(f"{digest}\n" for digest in new.values())
