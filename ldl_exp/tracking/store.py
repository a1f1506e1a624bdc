"""The MLflow store. This is the one module that imports MLflow, and it is slow to import.

Import and use it through `tracker`, which sets MLflow's environment and turns its telemetry off.
"""

import itertools
import sys
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from functools import partial, wraps
from pathlib import Path
from typing import Any, Concatenate, cast
from urllib.parse import unquote, urlsplit

import psutil
from mlflow import MlflowClient
from mlflow.entities import Dataset, DatasetInput, Metric, Param, Run, RunTag, ViewType
from mlflow.exceptions import MlflowException
from mlflow.store.db.db_types import DATABASE_ENGINES
from mlflow.store.entities import PagedList
from mlflow.utils.credentials import get_default_host_creds, read_mlflow_creds
from mlflow.utils.rest_utils import http_request

from ldl_exp.digests import digest_of, path_digest
from ldl_exp.errors import InputError, listing
from ldl_exp.interrupts import call_in_thread
from ldl_exp.tracking import location, owner, presentation, schema
from ldl_exp.tracking.environment import extend_timeout_for_upload
from ldl_exp.tracking.record import ERROR_TABLE, KIND, PARENT_UID, WINNER, Curves, Kind, Record, now
from ldl_exp.tracking.reporting import warn_of_skipped
from ldl_exp.writing import stage_in

_OWNER, _UID, _PARENT = "ldl.owner", "ldl.uid", "mlflow.parentRunId"
_NOTE, _OUR_NOTE = "mlflow.note.content", "ldl.description"  # the description, and the hash of the one that we wrote
_USER = "mlflow.user"
_FULL_NAME = "ldl.name"  # on a run whose name was truncated
_FILE_DIGESTS = "ldl.files"  # NAME=HASH of each artifact, separated by spaces
_CHANGED_PARAM = "ldl.changed."  # prefix of the tag with a parameter's value at the run's last resumption
_VIEW = "mlflow.sharedViewState."
# What MLflow's log_table sets, so that the UI shows the artifact as a table.
_TABLE_TAG = {"mlflow.loggedArtifacts": f'[{{"path": "{ERROR_TABLE}", "type": "table"}}]'}
_MAX_NAME_LENGTH, _MAX_PARAM_LENGTH, _MAX_TAG_LENGTH = 250, 6000, 8000
_WRITE_RETRY_DELAYS_S = (0, 2, 4)
_DESCRIBED = 100  # the latest runs, as on the UI's first page


def _as_record(run: Run) -> Record:
    info, data = run.info, run.data
    parent_id, full_name = data.tags.get(_PARENT), data.tags.get(_FULL_NAME, "")
    name = full_name if _truncate(full_name, _MAX_NAME_LENGTH) == info.run_name else info.run_name
    return Record(
        name, cast(Kind, data.tags[KIND]), info.experiment_id, data.params, data.tags, data.metrics,
        status=info.status if info.lifecycle_stage == "active" else "DELETED",
        started=info.start_time or 0, ended=info.end_time,
        uid=data.tags.get(_UID, info.run_id), parent_uid=data.tags.get(PARENT_UID, parent_id),
        run_id=info.run_id, parent_id=parent_id, logged=True,
    )  # fmt: skip


def _truncate(value: str, max_length: int) -> str:
    """Truncate `value` to `max_length`. A truncated value ends in its hash, so that it differs from every other."""
    return value if len(value) <= max_length else f"{value[: max_length - 20]}…{digest_of(value.encode())[:16]}"


def _truncate_tags(tags: dict[str, str]) -> dict[str, str]:
    return {key: value[:_MAX_TAG_LENGTH] for key, value in tags.items()}


def _iterate_pages[T](search: Callable[..., PagedList[T]]) -> Iterator[T]:
    """Yield the items of all pages of `search`, which takes a `page_token`."""
    yield from (page := search(page_token=None))
    while page.token:
        yield from (page := search(page_token=page.token))


def is_record_error(error: Exception) -> bool:
    """Whether `error` is specific to the record being logged, as opposed to an unavailable store."""
    if not isinstance(error, MlflowException):
        return True
    return error.get_http_status_code() < 500 and error.get_http_status_code() != 429


@contextmanager
def _explain_permission_error(experiment: str) -> Iterator[None]:
    try:
        yield
    except MlflowException as error:
        if error.error_code != "PERMISSION_DENIED":
            raise
        raise InputError(
            f"You may not write to the experiment {experiment!r}. Choose one of your own with "
            "tracking.experiment=NAME, and for finished runs with ldl-exp sync --experiment NAME"
        ) from None


def _interruptible[**P, T](method: Callable[Concatenate[Store, P], T]) -> Callable[Concatenate[Store, P], T]:
    """For an embedded store, call `method` in a thread: SQLite's wait for another client's lock ignores Ctrl-C."""

    @wraps(method)
    def call(store: Store, /, *args: P.args, **kwargs: P.kwargs) -> T:
        bound = partial(method, store, *args, **kwargs)
        return call_in_thread(bound) if store._file else bound()

    return call


def _points(record: Record, curves: Curves) -> list[Metric]:
    """All have the run's starting time, so that MLflow knows a point that it is given twice."""
    return [Metric(key, value, record.started, step) for key, points in curves.items() for step, value in points]


class Store:
    def __init__(self, uri: str) -> None:
        self._uri, self._file = uri, location.embedded_file(uri)
        self._experiments: dict[str, str] = {}
        self._open()

    @_interruptible
    def _open(self) -> None:
        if file := self._file:
            file.parent.mkdir(parents=True, exist_ok=True)
            with self._lock():
                if not file.exists():
                    self._create(file)
            schema.bring_up_to_date(file)
        self.check_connection()
        with self._lock():
            self._client = MlflowClient(self._uri)
            if file:
                location.follow_move(file, file.parent)
                self._inode = file.stat().st_ino
        self.close_abandoned()

    def check_connection(self) -> None:
        """Raise if the store is a server that sends no response. MLflow's own requests would retry each timeout."""
        if location.is_server(self._uri):
            http_request(get_default_host_creds(self._uri), "/health", "GET", max_retries=0, raise_on_status=False)

    def _get_user(self) -> str:
        """Return the login name for the store or, without one, the operating system's user name."""
        login = urlsplit(self._uri).username if location.is_server(self._uri) else None
        return unquote(login or "") or read_mlflow_creds().username or psutil.Process().username()

    def _search_user_runs(self, condition: str) -> list[Run]:
        """Return this user's matching runs. A run without `mlflow.user` counts only in an embedded store."""
        user = self._get_user()
        return [run for run in self._search(condition) if run.data.tags.get(_USER, self._file and user) == user]

    def _retry_write[T](self, write: Callable[[], T]) -> T:
        """Retry `write` after a server's 5xx. MLflow retries only the requests that it knows to be idempotent."""
        for delay_s in _WRITE_RETRY_DELAYS_S if location.is_server(self._uri) else ():
            try:
                return write()
            except MlflowException as error:
                if is_record_error(error) or isinstance(error.__context__, OSError):  # no response at all
                    raise
            time.sleep(delay_s)
        return write()

    def _lock(self) -> AbstractContextManager[Any]:
        return schema.lock_for(self._file) if self._file else nullcontext()

    @staticmethod
    def _create(file: Path) -> None:
        """Under another name first, so that an interruption leaves no store half made."""
        with stage_in(file.parent) as stage:
            MlflowClient(location.sqlite_uri(stage / file.name))._tracking_client.store.engine.dispose()
            (stage / file.name).replace(file)

    def is_current(self) -> bool:
        """False if the embedded file was deleted or replaced after it had been opened."""
        return self._file is None or (self._file.exists() and self._file.stat().st_ino == self._inode)

    def close(self) -> None:
        """Drop the connections that MLflow keeps to an embedded file."""
        self._client._tracking_client.store.engine.dispose()

    def _create_experiment(self, name: str) -> str:
        """A server chooses where artifacts go. For a database we do, since MLflow's default is ./mlruns."""
        tags = {"mlflow.experimentKind": "custom_model_development"}
        if not self._uri.startswith(tuple(DATABASE_ENGINES)):
            return self._client.create_experiment(name, tags=tags)
        root = self._file.parent if self._file else location.RUNS.absolute()
        relative = f"{location.ARTIFACTS}/{uuid.uuid4().hex[:8]}"
        (directory := root / relative).mkdir(parents=True)
        return self._client.create_experiment(name, directory.as_uri(), tags | {location.ARTIFACTS_TAG: relative})

    def _experiment(self, name: str) -> str:
        """A deleted experiment's name stays taken, so its successor gets a number."""
        names = itertools.chain([name], (f"{name} ({number})" for number in itertools.count(2)))
        while name not in self._experiments:
            candidate = _truncate(next(names), _MAX_NAME_LENGTH)
            with self._lock():
                if self._client.get_experiment_by_name(candidate) is None:
                    try:
                        self._retry_write(partial(self._create_experiment, candidate))
                    except MlflowException as error:
                        if error.error_code != "RESOURCE_ALREADY_EXISTS":
                            raise
                found = self._client.get_experiment_by_name(candidate)
            if found is not None and found.lifecycle_stage == "active":
                self._experiments[name] = found.experiment_id
        return self._experiments[name]

    def _list_experiment_ids(self, view: int = ViewType.ACTIVE_ONLY) -> list[str]:
        experiments = _iterate_pages(partial(self._client.search_experiments, view))
        return [experiment.experiment_id for experiment in experiments]

    def _search(self, condition: str, view: int = ViewType.ACTIVE_ONLY) -> Iterator[Run]:
        """Yield the matching runs that ldl_exp has logged."""
        if experiment_ids := self._list_experiment_ids(view):
            runs = _iterate_pages(partial(self._client.search_runs, experiment_ids, condition, view))
            yield from (run for run in runs if KIND in run.data.tags)

    def _mark_killed(self, run: Run) -> None:
        cause = {"error": "Its process ended before the run was logged."}
        self._client.set_tag(run.info.run_id, "error", cause["error"])
        self._present(replace(_as_record(run), status="KILLED", tags=run.data.tags | cause), run)
        self._client.set_terminated(run.info.run_id, "KILLED")

    @_interruptible
    def close_abandoned(self, parent_id: str | None = None) -> None:
        """Mark as killed this user's running runs whose process is gone, or whose sweep `parent_id` has ended."""
        for run in self._search_user_runs("attributes.status = 'RUNNING'"):
            tags = run.data.tags
            if owner.is_gone(tags.get(_OWNER)) or (parent_id and tags.get(_PARENT) == parent_id):
                try:
                    self._mark_killed(run)
                except MlflowException as error:
                    if not is_record_error(error):  # a refusal for one run must not disable tracking
                        raise

    def _find_or_create_run(self, experiment_id: str, record: Record, tags: dict[str, str]) -> str:
        """Return the id of the record's run. It may exist already, if an earlier request's response was lost."""
        runs = self._client.search_runs([experiment_id], f"tags.`{_UID}` = '{record.uid}'", max_results=1)
        name = _truncate(record.name, _MAX_NAME_LENGTH)
        return (runs[0] if runs else self._client.create_run(experiment_id, record.started, tags, name)).info.run_id

    @_interruptible
    def start(self, record: Record) -> None:
        """Show the run as running: a new one, or the one that the record names."""
        tags = {_OWNER: owner.this_process(), _USER: self._get_user()}
        tags |= {_FULL_NAME: record.name} if len(record.name) > _MAX_NAME_LENGTH else {}
        with _explain_permission_error(record.experiment):
            if record.run_id is not None:
                self._client.update_run(record.run_id, "RUNNING", _truncate(record.name, _MAX_NAME_LENGTH))
                self._log_batch(record.run_id, tags=tags)
                return
            program = Path(sys.argv[0]).name
            tags = record.tags | tags | {KIND: record.kind, _UID: record.uid, "mlflow.source.type": "LOCAL"}
            tags["mlflow.source.name"] = "ldl-exp" if program == "__main__.py" else program
            tags |= {key: uid for key, uid in ((_PARENT, record.parent_id), (PARENT_UID, record.parent_uid)) if uid}
            create = partial(self._find_or_create_run, self._experiment(record.experiment), record)
            record.run_id = self._retry_write(partial(create, _truncate_tags(tags)))

    def _log_batch(
        self, run_id: str, tags: dict[str, str], metrics: Sequence[Metric] = (), params: Sequence[Param] = ()
    ) -> None:
        self._client.log_batch(run_id, metrics, params, [RunTag(*item) for item in _truncate_tags(tags).items()])

    def _present(self, record: Record, logged: Run) -> None:
        """Give an ended run its dataset and its description, unless the user has written one."""
        run_id, note = logged.info.run_id, logged.data.tags.get(_NOTE)
        if note is None or logged.data.tags.get(_OUR_NOTE) == digest_of(note.encode())[:8]:
            note = presentation.description(record, logged.info.experiment_id)
            self._log_batch(run_id, {_NOTE: note, _OUR_NOTE: digest_of(note.encode())[:8]})
        if not (logged.inputs and logged.inputs.dataset_inputs) and (dataset := presentation.dataset_of(record)):
            name, digest, source = dataset
            inputs = [DatasetInput(Dataset(name, digest, "local", source))]
            try:
                self._client.log_inputs(run_id, inputs)
            except MlflowException:  # it looks for the dataset and then adds it, and another run came in between
                self._retry_write(partial(self._client.log_inputs, run_id, inputs))

    def _upload(self, run_id: str, path: Path) -> None:
        """Upload the file or directory `path`, with a timeout that grows with the size of its largest file."""
        sizes = [file.stat().st_size for file in (path, *path.rglob("*"))]
        with extend_timeout_for_upload(max(sizes)) if location.is_server(self._uri) else nullcontext():
            if path.is_dir():
                self._client.log_artifacts(run_id, str(path), path.name)
            else:
                self._client.log_artifact(run_id, str(path))

    @_interruptible
    def log_points(self, record: Record, curves: Curves) -> None:
        """Of a run that is still learning."""
        if record.run_id is not None:
            self._client.log_batch(record.run_id, _points(record, curves))

    @_interruptible
    def finish(self, record: Record, folder: Path | None) -> None:
        """Log all that the record holds. The status comes last, so that a finished run is a whole one.

        MLflow's parameters are immutable, so if a resumed run has changed one, the new value goes into a tag.
        """
        if record.run_id is None:
            self.start(record)
        assert record.run_id is not None
        logged, end_time = self._client.get_run(record.run_id), record.ended or now()
        in_order = dict.fromkeys([*presentation.headline(record), *record.metrics])  # the UI keeps to this order
        metrics = [Metric(key, record.metrics[key], end_time, 0) for key in in_order]
        metrics += _points(record, record.curves)
        tags, params = record.tags | (_TABLE_TAG if ERROR_TABLE in record.files else {}), []
        if record.digests:
            tags[_FILE_DIGESTS] = " ".join(f"{name}={digest}" for name, digest in record.digests.items())
        for key, value in record.params.items():
            value = _truncate(value, _MAX_PARAM_LENGTH)
            if key not in logged.data.params:
                params.append(Param(key, value))
            elif logged.data.params[key] != value or _CHANGED_PARAM + key in logged.data.tags:
                tags[_CHANGED_PARAM + key] = value
        self._log_batch(record.run_id, tags, metrics, params)
        for path in filter(Path.exists, [folder / name for name in record.files] if folder else []):
            self._upload(record.run_id, path)
        self._present(record, logged)
        if "error" not in tags and "error" in logged.data.tags:  # it had been taken for dead, or has been resumed
            self._retry_write(partial(self._client.delete_tag, record.run_id, "error"))
        self._client.set_terminated(record.run_id, record.status, end_time)

    @_interruptible
    def records(self, kind: Kind, finished: bool = True) -> list[Record]:
        """Return the valid records of this `kind`, oldest first, and warn of the others."""
        condition = f"tags.`{KIND}` = '{kind}'" + (" and attributes.status = 'FINISHED'" if finished else "")
        records = []
        for record in map(_as_record, self._search(condition)):
            if invalid := record.find_invalid_fields():
                cause = f"Missing or invalid: {listing(invalid)}. Correct it or delete the run in the MLflow UI."
                warn_of_skipped(f"the MLflow run {record.run_id}", cause)
            else:
                records.append(record)
        return sorted(records, key=lambda record: record.started)

    @_interruptible
    def find_user_sweeps(self) -> list[Record]:
        """Return this user's sweeps, oldest first."""
        sweeps = map(_as_record, self._search_user_runs(f"tags.`{KIND}` = 'sweep'"))
        return sorted(sweeps, key=lambda sweep: sweep.started)

    @_interruptible
    def by_uid(self) -> dict[str, Record]:
        """Everything that we have logged. What was deleted in the UI since has the status DELETED."""
        return {record.uid: record for record in map(_as_record, self._search("", ViewType.ALL))}

    def _set_view(self, experiment_id: str, name: str, state: str) -> None:
        self._client.set_experiment_tag(experiment_id, _VIEW + name, state)

    @_interruptible
    def mark_winner(self, study: Record) -> None:
        """Among a concluded study's trials, which get a list of their own."""
        logged = list(self._search(f"tags.`{KIND}` = 'trial' and tags.`{PARENT_UID}` = '{study.uid}'"))
        trials = list(map(_as_record, logged))
        for trial, run in zip(trials, logged, strict=True):
            if (wins := trial.name == study.tags[WINNER]) or WINNER in trial.tags:
                self._client.set_tag(run.info.run_id, WINNER, flag := str(wins).lower())
                self._present(replace(trial, tags=trial.tags | {WINNER: flag}), run)
        if trials:
            self._set_view(trials[0].experiment, study.uid, presentation.trials_view(study, trials))

    @_interruptible
    def runs_page(self) -> str:
        """The UI's list of results, in the experiment of the latest run. Its front page is about chat traces.

        Runs that an earlier release has logged get their descriptions now.
        """
        experiments = self._list_experiment_ids()
        if not experiments or not (latest := self._client.search_runs(experiments, max_results=1)):
            return ""
        experiment_id = latest[0].info.experiment_id
        listed = self._client.search_runs([experiment_id], f"tags.`{KIND}` != 'trial'", max_results=_DESCRIBED)
        for run in listed:
            if (
                _NOTE not in run.data.tags
                and run.info.status != "RUNNING"
                and not _as_record(run).find_invalid_fields()
            ):
                self._present(_as_record(run), run)
        self._set_view(experiment_id, "results", presentation.results_view(list(map(_as_record, listed))))
        return presentation.list_address(experiment_id, "results")

    @_interruptible
    def download(self, run_id: str, name: str, into: Path) -> Path | None:
        """Return a copy of the run's artifact `name`, verified against its hash, or None if the run lacks it."""
        if name not in [artifact.path for artifact in self._client.list_artifacts(run_id)]:
            return None
        path = Path(self._client.download_artifacts(run_id, name, str(into)))
        entries = self._client.get_run(run_id).data.tags.get(_FILE_DIGESTS, "").split()
        expected = dict(entry.partition("=")[::2] for entry in entries).get(name)
        if expected and expected != path_digest(path):
            raise InputError(f"MLflow's copy of {name} for the run {run_id} is damaged. Use the run's folder.")
        return path


_open: dict[str, Store] = {}


def open_store(uri: str) -> Store:
    if uri in _open and not _open[uri].is_current():
        _open.pop(uri).close()
    if uri not in _open:
        _open[uri] = Store(uri)
    else:
        _open[uri].check_connection()
    return _open[uri]
