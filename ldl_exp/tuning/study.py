"""The stored study. This is the one module that imports Optuna."""

import json
import threading
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, cast

import optuna
from filelock import FileLock
from optuna.distributions import FloatDistribution
from optuna.exceptions import UpdateFinishedTrialError
from optuna.storages.journal import JournalFileBackend, JournalStorage
from optuna.trial import TrialState

from ldl_exp.errors import InputError, describe
from ldl_exp.experiment.curves import ACCURACY
from ldl_exp.experiment.protocols.validation import Score
from ldl_exp.numerics.workspace import Watch
from ldl_exp.tracking import owner
from ldl_exp.tuning.journal import has_incomplete_line, truncate_invalid_lines
from ldl_exp.tuning.ranking import Trial, select_winner
from ldl_exp.tuning.space import Dimension, Point, Range, Space

_HEARTBEAT = 4  # seconds between a running trial's signs of life
_EXPIRY = 20  # seconds that we wait for one from another machine
_LIST = "list "
_UNPRUNED_TRIALS, _UNPRUNED_CHECKS = 4, 4  # at the start of a study, and of each network's training
_LONG_GONE = 900  # seconds since the last one that no difference between two machines' clocks explains


class Pruned(InputError):
    """Ends a trial whose networks learn worse than most before it."""


def _storable(choice: Any) -> Any:
    """Optuna stores no list, so one becomes text."""
    return _LIST + json.dumps(choice) if isinstance(choice, list) else choice


def _as_chosen(value: Any) -> Any:
    return json.loads(value.removeprefix(_LIST)) if isinstance(value, str) and value.startswith(_LIST) else value


def _suggest(trial: optuna.Trial, key: str, dimension: Dimension) -> None:
    if not isinstance(dimension, Range):
        trial.suggest_categorical(key, list(map(_storable, dimension)))
    elif dimension.whole:
        trial.suggest_int(key, int(dimension.low), int(dimension.high), log=dimension.log)
    else:
        trial.suggest_float(key, dimension.low, dimension.high, log=dimension.log)


def point_of(trial: optuna.trial.BaseTrial) -> Point:
    """The settings that are tried: the trial's, with real numbers rounded to what a paper would print."""
    return {
        key: float(f"{value:.4g}") if isinstance(trial.distributions[key], FloatDistribution) else _as_chosen(value)
        for key, value in trial.params.items()
    }


@contextmanager
def kept_alive(trial: optuna.Trial) -> Iterator[None]:
    """Give signs of life while a trial is worked on, since other machines cannot see this one's processes."""
    over = threading.Event()

    def beat() -> None:
        with suppress(UpdateFinishedTrialError, OSError):  # the trial's own next write reports a full disk
            while not over.wait(_HEARTBEAT):
                trial.set_user_attr("alive", time.time())

    thread = threading.Thread(target=beat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        over.set()
        thread.join()


def pruning(trial: optuna.Trial) -> Watch:
    """It raises `Pruned` once the best score on the validation words lies below the earlier trials' median by then."""
    checks: Counter[str] = Counter()

    def watch(step: int, points: Mapping[str, float]) -> None:
        for turn, name in enumerate(ACCURACY.values()):
            if (score := points.get(f"curve/heldout/{name}")) is not None:
                checks[name] += 1
                trial.report(2 * turn + score, turn * 10**9 + checks[name])  # G's come after F's, and lie above them
                if checks[name] > _UNPRUNED_CHECKS and trial.should_prune():
                    raise Pruned(f"Pruned after {checks[name]} checks: its validation {name} was below the median.")

    return watch


class _RepairingJournal(JournalFileBackend):
    """Optuna would append directly after an incomplete line, and could then never read the journal again.

    The lock is reentrant, and the system releases it when a process dies. Optuna's own would outlast a killed worker.
    """

    def __init__(self, directory: Path) -> None:
        self._file = directory / "study.journal"
        self._repair_lock = FileLock(directory / "journal.lock")
        super().__init__(str(self._file), cast(Any, self._repair_lock))
        with self._repair_lock:
            truncate_invalid_lines(self._file)

    def append_logs(self, logs: list[dict[str, Any]]) -> None:
        with self._repair_lock:
            if has_incomplete_line(self._file):
                truncate_invalid_lines(self._file)
            super().append_logs(logs)


def _last_sign(trial: optuna.trial.FrozenTrial) -> float:
    return trial.user_attrs.get("alive") or (trial.datetime_start.timestamp() if trial.datetime_start else 0.0)


class Study:
    """Any number of processes may open one study. `lock` is held for whatever only one of them may do."""

    def __init__(self, folder: Path, url: str | None, seed: int, worker: int = 0) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.lock = FileLock(folder / "study.lock")
        with self.lock:
            try:
                storage = url or JournalStorage(_RepairingJournal(folder))
                self._study = optuna.create_study(
                    storage=storage, study_name=folder.name, direction="maximize", load_if_exists=True
                )
            except Exception as error:
                if isinstance(error, OSError) and not url:
                    raise
                advice = "Check tuning.storage." if url else f"Move {folder} away to start it again."
                raise InputError(f"Cannot open the study ({describe(error)[:200]}). {advice}") from None
        # Another stream for each worker and each restart, or they would all propose the same points.
        stream = seed + 1009 * len(self._study.trials) + 1_000_003 * worker
        self._study.sampler = optuna.samplers.TPESampler(seed=stream % 2**32, multivariate=False)
        self._study.pruner = optuna.pruners.MedianPruner(_UNPRUNED_TRIALS)

    def note(self, key: str) -> object:
        return self._study.user_attrs.get(key)

    def set_note(self, key: str, value: object) -> None:
        self._study.set_user_attr(key, value)

    def _in_state(self, *states: TrialState) -> list[optuna.trial.FrozenTrial]:
        return self._study.get_trials(deepcopy=False, states=states)

    def _fail(self, number: int) -> None:
        with suppress(UpdateFinishedTrialError):
            self._study.tell(number, state=TrialState.FAIL, skip_if_finished=True)

    def running(self) -> int:
        """How many trials are being worked on. Those whose process is gone are marked as failed."""
        for trial in self._in_state(TrialState.RUNNING):
            if owner.is_gone(trial.user_attrs.get("owner")):
                self._fail(trial.number)
        return len(self._in_state(TrialState.RUNNING))

    def expire_silent(self) -> bool:
        """Wait until each trial on another machine gives a sign of life or expires. Returns whether any expired."""

        def elsewhere() -> set[tuple[int, float]]:
            running = self._in_state(TrialState.RUNNING)
            return {(t.number, _last_sign(t)) for t in running if not owner.is_local(t.user_attrs.get("owner"))}

        silent, deadline = elsewhere(), time.monotonic() + _EXPIRY
        while time.monotonic() < deadline and any(sign > time.time() - _LONG_GONE for _, sign in silent):
            time.sleep(0.5)
            silent &= elsewhere()
        for number, _ in silent:
            self._fail(number)
        return bool(silent)

    def ended(self) -> int:
        return len(self._in_state(TrialState.COMPLETE, TrialState.PRUNED))

    def _enqueue(self, point: Point) -> None:
        self._study.enqueue_trial({key: _storable(value) for key, value in point.items()})

    def ask(self, space: Space, total: int) -> optuna.Trial | None:
        """The next trial, or None once `total` are under way.

        The first has the user's settings, if they lie in `space`. The last combines each algorithm's best so far.
        """
        dimensions, first = space.dimensions, space.default()
        with self.lock:
            left = total - self.running() - self.ended()
            if left <= 0:
                return None
            done = self.trials() if left == 1 else []
            if done and (joined := select_winner(done, dimensions, space.user_point).point) not in [
                t.point for t in done
            ]:
                self._enqueue(joined)
            if first and not (self.ended() or self._in_state(TrialState.RUNNING, TrialState.WAITING)):
                self._enqueue(first)
            trial = self._study.ask()
            trial.set_user_attr("owner", owner.this_process())
            for key, dimension in dimensions.items():
                _suggest(trial, key, dimension)
            return trial

    def tell(self, trial: optuna.Trial, score: Score) -> None:
        with suppress(UpdateFinishedTrialError):  # it was taken for dead, and another has its place
            trial.set_user_attr("result", asdict(score))
            self._study.tell(trial, score.value, skip_if_finished=True)

    def give_up(self, trial: optuna.Trial, error: BaseException, impossible: bool) -> None:
        """Impossible settings count as a trial. An interrupted one does not, and is made up for."""
        with suppress(UpdateFinishedTrialError):
            trial.set_user_attr("error", describe(error))
            self._study.tell(trial, state=TrialState.PRUNED if impossible else TrialState.FAIL, skip_if_finished=True)

    def errors(self) -> list[str]:
        return [trial.user_attrs["error"] for trial in self._in_state(TrialState.PRUNED)]

    def trials(self) -> list[Trial]:
        complete = self._in_state(TrialState.COMPLETE)
        return [Trial(trial.number, point_of(trial), Score(**trial.user_attrs["result"])) for trial in complete]
