"""A run's folder. Its files appear together or not at all, and an earlier run's move to previous/."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from ldl_exp.digests import path_digest
from ldl_exp.interrupts import uninterrupted
from ldl_exp.tracking.record import FILE, Record
from ldl_exp.tracking.saved import PREVIOUS, remember
from ldl_exp.writing import check_replaceable, move_all, remove_if_empty, stage_in


@dataclass(frozen=True)
class RunFolder:
    """`inputs` are the files that must stay where they are, by the setting that names them."""

    path: Path
    inputs: Mapping[str, Path] = field(default_factory=dict)
    advice: str = "Move it, or choose another hydra.run.dir."

    def check_free(self, names: Iterable[str]) -> list[str]:
        """Refuse a folder in which files of these names would displace any but an earlier run's, and list those."""
        earlier = Record.load(self.path)
        listed = [Path(name).name for name in (*earlier.files, FILE)] if earlier else []
        ours = [name for name in listed if earlier and earlier.is_as_written(self.path, name)]
        check_replaceable(self.path, {*names, *listed, FILE}, ours, self.inputs, self.advice)
        return ours

    @contextmanager
    def staged(self, record: Record, error: Exception | None = None) -> Iterator[Path]:
        """Yields a place to write in. If that succeeds, its files become the folder's, and the record ends."""
        with stage_in(self.path) as stage:
            yield stage
            digests = {path.name: path_digest(path) for path in sorted(stage.iterdir())}
            ended = replace(record, tags=dict(record.tags), files=list(digests), digests=digests)
            ended.end(error)
            ended.save(stage)
            with uninterrupted():
                # run.json moves out last and in first, so it lists the files that a killed process leaves behind.
                self._replace_files(self.check_free(digests), [stage / name for name in (FILE, *digests)])
                vars(record).update(vars(ended))
                remember(self.path)

    def _replace_files(self, old_names: list[str], new_paths: list[Path]) -> None:
        """Move `old_names` to previous/ and `new_paths` into the directory: all of them, or none."""
        archive = self.path / PREVIOUS / f"{datetime.now():%Y-%m-%d-%H-%M-%S-%f}"
        moves = [(self.path / name, archive / name) for name in old_names]
        if moves:
            archive.mkdir(parents=True)
        try:
            move_all(moves + [(path, self.path / path.name) for path in new_paths])
        except BaseException:
            remove_if_empty(archive)
            remove_if_empty(archive.parent)
            raise
