"""The end of a study: the winner and the untuned settings are each trained on all training words, and scored."""

from dataclasses import dataclass
from pathlib import Path

from ldl_exp.config.classes import full_key
from ldl_exp.config.overrides import key_of
from ldl_exp.experiment.behaviour import BehaviourFit, BehaviourMetric, describe_cue_source
from ldl_exp.experiment.config import Config
from ldl_exp.experiment.corpus import Corpus, InMemory
from ldl_exp.experiment.objective import Objective
from ldl_exp.experiment.recent import RecentCache
from ldl_exp.numerics.workspace import Progress
from ldl_exp.runner.job import Job
from ldl_exp.shell import format_command
from ldl_exp.tracking.record import SUPERSEDED, Record
from ldl_exp.tracking.sync import log_missing
from ldl_exp.tracking.tracker import Tracker
from ldl_exp.tuning.inputs import StudyInputs
from ldl_exp.tuning.outcome import VALIDATION_WORDS, Outcome, describe_losses
from ldl_exp.tuning.ranking import Trial, Winner, describe_edges
from ldl_exp.tuning.space import Point, Space
from ldl_exp.writing import check_replaceable

_RUNS = ("default", "winner")


def _describe_metric_source(metric: str | None, fit: BehaviourFit | None) -> str:
    """Return how ĉ was computed for the optimised `metric`, or "" if it does not depend on ĉ."""
    parsed = BehaviourMetric.parse(metric or "")
    if fit is None or parsed is None or parsed.statistic == "r2_baseline":
        return ""
    return describe_cue_source([parsed.measure] if parsed.measure else fit.predictors, fit.from_stimuli)


@dataclass(frozen=True)
class FinalRuns:
    """`arguments` is the command line as typed, without `tune`."""

    space: Space
    arguments: list[str]
    corpus: Corpus
    in_memory: InMemory
    inputs: StudyInputs
    folder: Path
    parent: Record

    def _heldout_rows(self, point: Point) -> Path | None:
        """A careful split may depend on the cues. If they were tuned, a file names its rows, or trials would leak."""
        split = self.space.base["split"]
        if not any(key.startswith("cues") for key in point) or split["kind"] != "careful" or split.get("cues"):
            return None
        path = self.folder / "heldout_rows.txt"
        text = "".join(f"{row}\n" for row in self.corpus.lexicon.rows[self.corpus.folds[0]])
        ours = [path.name] if path.is_file() and path.read_text(encoding="utf-8") == text else []
        check_replaceable(self.folder, [path.name], ours, {}, "Move it.")
        path.write_text(text, encoding="utf-8")
        return path

    def _command(self, added: list[str], split: list[str]) -> str:
        if split and any(argument.startswith(("--from", "experiment", "+experiment")) for argument in self.arguments):
            # Those may fix the split, which then cannot be overridden.
            flags = [argument for argument in self.arguments if argument.startswith(("--config-dir", "--plugin"))]
            return format_command(["ldl-exp", *flags, f"--from={self.folder / 'winner'}"])
        replaced = {full_key(key_of(override)) for override in added}
        dropped = ("tuning.", "hydra.run.dir", *(["split"] if split else []))
        kept = [a for a in self.arguments if full_key(key_of(a)) not in replaced and not key_of(a).startswith(dropped)]
        return format_command(["ldl-exp", *kept, *added, *split])

    def is_on_disk(self) -> bool:
        records = {name: Record.load(self.folder / name) for name in _RUNS}
        return all(record and record.has_all_files(self.folder / name) for name, record in records.items())

    def _mark_earlier_runs(self, tracker: Tracker) -> None:
        """They stay in MLflow, under names that no longer claim to be the study's result."""
        earlier = [(self.folder / name, record) for name in _RUNS if (record := Record.load(self.folder / name))]
        for folder, record in earlier:
            record.name, record.tags[SUPERSEDED], record.logged = f"{folder.name} (superseded)", "true", False
            record.save(folder)
        if earlier:
            tracker.attempt(lambda store: log_missing(store, earlier))

    def run(self, baseline: Trial, winner: Winner, cache: RecentCache, progress: Progress) -> Outcome:
        """Run the user's settings, whose validation score is `baseline`'s, and those of the `winner`."""
        space, config = self.space, Config.of(self.space.base)
        changed = {key: value for key, value in space.applicable(winner.point).items() if value != baseline.point[key]}
        tuned, split = space.values(winner.point), []
        if rows := self._heldout_rows(changed):
            tuned["split"], split = {"kind": "rows", "path": str(rows)}, ["split=rows", f"split.path={rows}"]
        objective = Objective.of(config)
        metric = objective.name if objective and not objective.is_accuracy else None
        self.inputs.check()
        self._mark_earlier_runs(Tracker(config.tracking.enabled))
        metrics, notes = {}, {}
        for name, values, trial in zip(_RUNS, (space.base, tuned), (baseline, winner), strict=True):
            job = Job(Config.of(values), self.folder / name, name, self.parent, self.in_memory)
            fit = getattr(job.run(progress, cache), "behaviour", None)
            metrics[name], notes[name] = dict(job.record.metrics), job.record.notes
            metrics[name] |= {f"validation/{task}": value for task, value in trial.score.accuracies.items()}
            metrics[name][VALIDATION_WORDS] = trial.score.words
        self.inputs.check()
        remarks = [
            *(f"{key.removeprefix('production.')} keeps your value, which scores as well." for key in winner.reverted),
            *describe_losses(metrics["default"], metrics["winner"], config.tasks),
            *describe_edges(changed, space.dimensions),
            *notes["winner"],
            *(f"With the defaults: {note}" for note in notes["default"] if note not in notes["winner"]),
        ]
        if "heldout/words" not in metrics["winner"] and not (objective and objective.is_behavioural):
            remarks.append("No word is held out, so no figure here is free of the tuning. Add split=careful for one.")
        if baseline.score.leaked or winner.score.leaked:
            remarks.append(
                "The model of solver.warm_start has learnt validation words, so the trials' scores are high."
            )
        from_python = self.in_memory.table is not None or self.in_memory.meanings is not None or space.assigned
        return Outcome(
            trial=winner.number,
            settings=winner.point,
            command="" if from_python else self._command(space.overrides(winner.point), split),
            metrics=metrics,
            notes=remarks,
            folder=str(self.folder),
            metric=metric,
            is_improvement=winner.point != baseline.point,
            sources=list(winner.sources),
            tasks=config.tasks,
            cue_source=_describe_metric_source(metric, fit),
        )
