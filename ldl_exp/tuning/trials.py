"""One worker's share of a study's trials."""

import time
from dataclasses import dataclass
from pathlib import Path

from ldl_exp.errors import InputError
from ldl_exp.experiment.config import Config, as_text
from ldl_exp.experiment.corpus import InMemory
from ldl_exp.experiment.objective import Objective, UnknownMetric
from ldl_exp.experiment.protocols.validation import Score, Validation
from ldl_exp.experiment.recent import RecentCache
from ldl_exp.numerics.workspace import Progress, Watch, Workspace, silent, unwatched
from ldl_exp.tracking.environment import quiet_logger
from ldl_exp.tracking.identity import load_identified
from ldl_exp.tracking.record import Record
from ldl_exp.tracking.tracker import Tracker
from ldl_exp.tuning.inputs import InputChanged, StudyInputs
from ldl_exp.tuning.space import Point, Space
from ldl_exp.tuning.study import Pruned, Study, kept_alive, point_of, pruning


@dataclass(frozen=True)
class Worker:
    space: Space
    in_memory: InMemory
    inputs: StudyInputs
    folder: Path
    parent: Record
    number: int

    def _score(self, validation: Validation, point: Point, prune: Watch, work: Workspace) -> Score:
        """Only a study of accuracy on the validation words prunes, since that is what the curves show."""
        try:
            config = Config.of(self.space.values(point))
            objective = Objective.of(config)
            prunes = config.solver.is_prunable and (objective is None or objective.is_accuracy)
            work.watch = prune if prunes else unwatched
            return validation.score(config)
        finally:
            self.inputs.check()

    def run(self, cache: RecentCache | None = None, progress: Progress = silent) -> None:
        """Work until the study has all its trials. Each is logged as a run nested in the study's."""
        space, config = self.space, Config.of(self.space.base)
        tracker, total, seen = Tracker(config.tracking.enabled), config.tuning.trials, 0
        with quiet_logger("optuna"), config.compute.workspace(progress) as work, progress("trials") as advance:
            study = Study(self.folder, config.tuning.storage, config.general.seed, self.number)
            corpus, _ = load_identified(config, self.in_memory, work, cache or RecentCache())
            validation = Validation(config, corpus, self.in_memory, work)
            while trial := study.ask(space, total):
                point, start = point_of(trial), time.perf_counter()
                params = {key: as_text(value) for key, value in space.applicable(point).items()}
                record = Record(f"trial {trial.number}", "trial", self.parent.experiment, params)
                record.nest_in(self.parent)
                try:
                    with kept_alive(trial):
                        score = self._score(validation, point, pruning(trial), work)
                except BaseException as error:
                    impossible = isinstance(error, InputError) and not isinstance(error, InputChanged)
                    if isinstance(error, UnknownMetric) and not study.trials():
                        impossible = False  # rather a slip in its name, which every trial would meet
                    study.give_up(trial, error, impossible)
                    if isinstance(error, Pruned):
                        record.name += " (pruned)"
                        record.end(error)
                        record.status = "KILLED"
                        tracker.finish(record, None)
                    else:
                        tracker.abort(record, error)
                    if not impossible:
                        raise
                else:
                    study.tell(trial, score)
                    record.metrics = {f"validation/{task}": value for task, value in score.accuracies.items()}
                    record.metrics |= {"validation/score": score.value, "paths": score.cost}
                    record.metrics["seconds/trial"] = time.perf_counter() - start
                    record.end()
                    record.save(folder := self.folder / "trials" / str(trial.number))
                    tracker.finish(record, folder)
                advance((study.ended() - seen) / total)
                seen = study.ended()
