"""A study from start to end. Starting the same study again resumes it, or joins in."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

lazy from joblib import Parallel, delayed
lazy from joblib.externals.loky import BrokenProcessPool

from ldl_exp.config.compose import Composer
from ldl_exp.config.overrides import in_hydra_grammar
from ldl_exp.digests import digest_of
from ldl_exp.errors import InputError
from ldl_exp.experiment.config import MACHINE, Config
from ldl_exp.experiment.corpus import InMemory
from ldl_exp.experiment.objective import Objective
from ldl_exp.experiment.protocols.validation import Validation
from ldl_exp.experiment.recent import RecentCache
from ldl_exp.numerics.workspace import Progress, silent
from ldl_exp.runner.folder import RunFolder
from ldl_exp.tracking.environment import quiet_logger
from ldl_exp.tracking.identity import Identity, load_identified
from ldl_exp.tracking.location import RUNS
from ldl_exp.tracking.presentation import VERDICT
from ldl_exp.tracking.provenance import code_of, versions
from ldl_exp.tracking.record import WINNER, Record
from ldl_exp.tracking.tracker import Tracker
from ldl_exp.tuning.conclusion import choose_settings
from ldl_exp.tuning.final_runs import FinalRuns
from ldl_exp.tuning.inputs import StudyInputs
from ldl_exp.tuning.outcome import Outcome
from ldl_exp.tuning.space import Space
from ldl_exp.tuning.study import Study
from ldl_exp.tuning.trials import Worker
lazy from ldl_exp.runner.workers import bound_workers

_HELD_OUT_ITEMS = 0.2  # the share whose responses no trial sees, unless behaviour.heldout gives another


def _folder(config: Config, identity: Identity, space: Space, variants: list[Config], inputs: StudyInputs) -> Path:
    """A study is the same as long as its untuned run, its space, and all that the space names are."""
    choices = [
        Identity(variant.parameters(), identity.inputs, code_of(variant.options)).fingerprint for variant in variants
    ]
    parts = (identity.fingerprint, space.dimensions, choices, list(inputs.digests.values()))
    name = digest_of(repr((*parts, config.tuning.validation, config.tuning.careful, Objective.of(config))).encode())
    return RUNS / "tuning" / f"{config.cues.label}-{name[:10]}"


def _start(study: Study, record: Record, tracker: Tracker) -> None:
    """Go on in the study's earlier MLflow run, unless that was deleted."""
    with study.lock:
        if isinstance(uid := study.note("uid"), str):
            earlier = tracker.attempt(lambda store: store.by_uid().get(uid))
            if earlier is None:
                record.uid = uid
            elif earlier.status != "DELETED":
                record.go_on_from(earlier)
        tracker.start(record)
        study.set_note("uid", record.uid)


def _work(workers: list[Worker], cache: RecentCache, progress: Progress) -> None:
    if len(workers) == 1:
        return workers[0].run(cache, progress)
    try:
        with progress("trials"):
            Parallel(len(workers), backend=bound_workers())(delayed(worker.run)() for worker in workers)
    except BrokenProcessPool:
        raise InputError(
            "A worker died. Repeat the command to go on; if memory ran out, lower tuning.workers."
        ) from None


def _conclude(study: Study, final_runs: FinalRuns, cache: RecentCache, progress: Progress) -> Outcome:
    """The held-out words are scored only if this winner has not met them yet."""
    if not (trials := study.trials()):
        raise InputError(f"Every trial failed, the first with: {study.errors()[0]} Fix tuning.space.")
    space, config = final_runs.space, Config.of(final_runs.space.base)
    with config.compute.workspace(progress) as work:
        get_validation = functools.cache(lambda: Validation(config, final_runs.corpus, final_runs.in_memory, work))
        baseline, winner = choose_settings(study, trials, space, get_validation)
        get_validation.cache_clear()  # frees its fits before the final runs
    noted = study.note("outcome")
    outcome = Outcome(**noted) if isinstance(noted, dict) else None
    if outcome is None or outcome.settings != winner.point or not final_runs.is_on_disk():
        outcome = final_runs.run(baseline, winner, cache, progress)
    outcome = replace(outcome, trial=winner.number, sources=list(winner.sources))
    study.set_note("outcome", asdict(outcome))
    record = final_runs.parent
    record.metrics = {"trials": len(trials)}
    record.tags |= {"command": outcome.command, VERDICT: outcome.verdict, "notes": "\n".join(outcome.notes)}
    record.tags[WINNER] = "your settings" if outcome.trial is None else f"trial {outcome.trial}"
    record.tags |= {f"{WINNER}.{key}": str(value) for key, value in outcome.settings.items()}
    with RunFolder(final_runs.folder, advice="Move it.").staged(record) as stage:
        outcome.write(trials, winner, space, stage)
    return outcome


def tune(
    composer: Composer,
    overrides: Sequence[str],
    in_memory: InMemory,
    flags: Sequence[str] = (),
    progress: Progress = silent,
    assigned: Mapping[str, Any] = {},
) -> Outcome | None:
    """None if another command is still working on the study's last trials; that one will conclude it.

    `overrides` are as typed, `assigned` are values from Python, and
    `flags` are those of the command line that reruns the winner.
    """
    config = Config.of(composer.values(in_hydra_grammar(overrides), assigned))
    if (objective := Objective.of(config)) and objective.is_behavioural and config.behaviour.heldout is None:
        overrides = [*overrides, f"behaviour.heldout={_HELD_OUT_ITEMS}"]
    space, cache = Space(composer, in_hydra_grammar(overrides), assigned), RecentCache()
    config = Config.of(space.base)
    tuning, tracker = config.tuning, Tracker(config.tracking.enabled)
    # The study's own run has only the settings that all its trials share. Scores belong to the runs nested in it.
    # The machine's settings may change when it resumes, and MLflow's parameters cannot.
    fixed = {k: value for k, value in config.parameters().items() if not space.is_searched(k) and k not in MACHINE}
    name = config.tracking.name or f"tuning {config.title}"
    record, folder = Record(name, "study", config.tracking.experiment, fixed, dict(versions())), None
    try:
        variants = list(space.variants())
        inputs = StudyInputs.of([config, *variants], in_memory)
        with config.compute.workspace(progress) as work:
            corpus, identity = load_identified(config, in_memory, work, cache)
            Validation(config, corpus, in_memory, work)  # refuses what it cannot carve, before a study is stored
        record.tags |= identity.hashes
        folder = _folder(config, identity, space, variants, inputs)
        with quiet_logger("optuna"):
            study = Study(folder, tuning.storage, config.general.seed)
            _start(study, record, tracker)
            workers = [Worker(space, in_memory, inputs, folder, record, number) for number in range(tuning.workers)]
            _work(workers, cache, progress)
            while study.expire_silent():
                _work(workers[:1], cache, progress)
            with study.lock:
                if study.running():
                    return None
                final_runs = FinalRuns(space, [*flags, *overrides], corpus, in_memory, inputs, folder, record)
                outcome = _conclude(study, final_runs, cache, progress)
                tracker.finish(record, folder)
                tracker.attempt(lambda store: store.mark_winner(record))
    except BaseException as error:
        tracker.abort(record, error, folder)
        raise
    return outcome
