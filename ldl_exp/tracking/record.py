"""All that MLflow is told about a run. It stands in the run's folder too, so that it can be logged later."""

import json
import re
import time
import uuid
from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields
from functools import cache
from pathlib import Path
from typing import Any, Literal

lazy from pydantic import TypeAdapter, ValidationError

from ldl_exp.digests import digest_of, path_digest
from ldl_exp.errors import InputError, describe, listing
from ldl_exp.writing import stage_in

FORMAT = 2
FILE = "run.json"
ERROR_TABLE = "errors.json"

# Tags.
HASH = ".sha256"  # ends the name of an input's hash
CODE = "version.code"
KIND, PARENT_UID = "ldl.kind", "ldl.parent"
WINNER = "winner"  # on a study, its best trial's name; on that trial, true
FINGERPRINT = "ldl.fingerprint"
GROUP = "ldl.group"  # the name that the sweep or study had when the run was made
SUPERSEDED = "ldl.superseded"  # on a study's runs, once more trials have found another winner
_MEMBERS = "ldl.members."  # on a sweep: its runs' uids, in numbered parts that fit a tag
_MEMBERS_PER_TAG = 140

Kind = Literal["run", "sweep", "study", "trial"]
Curves = dict[str, list[tuple[int, float]]]


def now() -> int:
    """In milliseconds, as MLflow counts."""
    return int(time.time() * 1000)


@dataclass
class Record:
    """`uid` stays the same in any store, while `run_id` and `parent_id` are those of the last one that logged it."""

    name: str
    kind: Kind
    experiment: str
    params: dict[str, str] = field(default_factory=dict)
    tags: dict[str, str] = field(default_factory=dict)
    metrics: dict[str, float] = field(default_factory=dict)
    curves: Curves = field(default_factory=dict)
    files: list[str] = field(default_factory=list)  # those in the folder that belong to the run
    digests: dict[str, str] = field(default_factory=dict)  # their hashes, which format 1 lacks
    status: str = "RUNNING"
    started: int = field(default_factory=now)
    ended: int | None = None
    uid: str = field(default_factory=lambda: uuid.uuid4().hex)
    parent_uid: str | None = None
    run_id: str | None = None
    parent_id: str | None = None
    logged: bool = False
    format: int = FORMAT

    def nest_in(self, parent: Record) -> None:
        self.parent_uid, self.parent_id, self.tags[GROUP] = parent.uid, parent.run_id, parent.name

    def go_on_from(self, earlier: Record) -> None:
        self.name, self.uid, self.run_id = earlier.name, earlier.uid, earlier.run_id

    @property
    def algorithms(self) -> list[str]:
        return [name for name in self.params.get("production", "")[1:-1].split(",") if name]

    @property
    def notes(self) -> list[str]:
        return self.tags.get("notes", "").splitlines()

    @property
    def members(self) -> list[str]:
        """The uids of a sweep's runs, those that it took over from earlier sweeps included. Empty until it ends."""
        return [uid for key, part in self.tags.items() if key.startswith(_MEMBERS) for uid in part.split()]

    def list_members(self, uids: list[str]) -> None:
        for part, start in enumerate(range(0, len(uids), _MEMBERS_PER_TAG)):
            self.tags[f"{_MEMBERS}{part}"] = " ".join(uids[start : start + _MEMBERS_PER_TAG])

    def end(self, error: BaseException | None = None) -> None:
        self.ended = now()
        self.status = "FINISHED" if error is None else "FAILED" if isinstance(error, Exception) else "KILLED"
        if error is not None:
            self.tags["error"] = describe(error)[:4000]

    def has_all_files(self, folder: Path) -> bool:
        return all((folder / name).exists() for name in self.files)

    def is_as_written(self, folder: Path, name: str) -> bool:
        path = folder / name
        with suppress(OSError):
            return path.exists() and (name not in self.digests or self.digests[name] == path_digest(path))
        return False

    def find_changed_files(self, directory: Path) -> list[str]:
        """Return the run's files that are missing from `directory`, unreadable, or no longer match their hash."""
        return [name for name in self.files if not self.is_as_written(directory, name)]

    def find_invalid_fields(self) -> list[str]:
        """Return the names of the values that readers of an ended record rely on, and that are missing or malformed."""
        checks: dict[str, object] = {
            "uid": re.fullmatch(r"[\w-]+", self.uid),
            "status": self.status in ("RUNNING", "FINISHED", "FAILED", "KILLED"),
            "files": all(name == Path(name).name and name.strip(".") for name in self.files),
        }
        if self.kind == "run":
            checks["params.seed"] = re.fullmatch(r"-?\d+", self.params.get("seed", ""))
            checks["params.split"] = "split" in self.params
            checks[f"tags.{CODE}"] = CODE in self.tags
        return [name for name, is_valid in checks.items() if not is_valid]

    def save(self, folder: Path) -> None:
        with stage_in(folder) as stage:
            (stage / FILE).write_text(json.dumps(asdict(self), indent=1, ensure_ascii=False), encoding="utf-8")
            (stage / FILE).replace(folder / FILE)

    @classmethod
    def read(cls, directory: Path) -> Record | None:
        """Return None if `directory` has no run.json, or another program's. Raise `InputError` for an invalid one."""
        try:
            values = json.loads((directory / FILE).read_text(encoding="utf-8"))
            if not isinstance(values, dict) or len({"format", "kind", "params", "logged"} & values.keys()) < 2:
                return None
            if isinstance(values["format"], int) and values["format"] > FORMAT:
                raise InputError(f"Its {FILE} has format {values['format']}, not {FORMAT}. Upgrade ldl_exp.")
            values = _from_format_1(values) if values["format"] == 1 else values
            if not (invalid := _find_mistyped_fields(values) or cls(**values).find_invalid_fields()):
                return cls(**values)
            cause = f"missing or invalid: {listing(invalid, 3)}"
        except FileNotFoundError, NotADirectoryError:
            return None
        except InputError:
            raise
        except (OSError, ValueError, TypeError, KeyError, RecursionError) as error:
            cause = describe(error)
        raise InputError(f"Its {FILE} is damaged ({cause}). Restore that file, or delete it.")

    @classmethod
    def load(cls, folder: Path) -> Record | None:
        """Like `read`, but return None for an invalid run.json too."""
        with suppress(InputError):
            return cls.read(folder)
        return None


@cache
def _get_validator() -> TypeAdapter[Record]:
    return TypeAdapter(Record)


def _find_mistyped_fields(values: dict[str, Any]) -> list[str]:
    """Return the fields of `Record` that `values` lacks, or has with another type."""
    try:
        _get_validator().validate_json(json.dumps(values), strict=True)
    except ValidationError as error:
        return [".".join(map(str, details["loc"])) for details in error.errors()]
    return [field.name for field in fields(Record) if field.name not in values]


def _from_format_1(values: dict[str, Any]) -> dict[str, Any]:
    """Its uid is the MLflow id that it first got."""
    uid = values["run_id"] or digest_of(f"{values['name']} {values['started']}".encode())[:32]
    return values | {"uid": uid, "parent_uid": values["parent_id"], "digests": {}, "format": FORMAT}
