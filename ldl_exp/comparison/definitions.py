"""What a metric of a given run measures. Two definitions of one name never share a column."""

from collections.abc import Mapping
from dataclasses import replace

from ldl_exp.data.responses import Population
from ldl_exp.experiment.behaviour import (
    BEHAVIOUR,
    FROM_STIMULI,
    BehaviourMetric,
    describe_cue_source,
    get_primary_population,
    select_predictors,
)
from ldl_exp.experiment.metrics import PARTS, is_share
from ldl_exp.tracking.record import HASH, SUPERSEDED, Record

LEGACY = "before 0.3"  # in the definition of each metric that release 0.3 redefined
_UNHASHED_IN_0_1 = ("split.path", "solver.events", "solver.warm_start")


def is_legacy(metrics: Mapping[str, float]) -> bool:
    """Return whether a run's `metrics` predate release 0.3, which logs `PART/rows` beside `PART/words`."""
    return not any(f"{part}/rows" in metrics for part in PARTS)


def _infer_behaviour_metrics(run: Record) -> dict[str, float]:
    """Return the metrics by which release 0.3 states what the responses of a legacy run cover, as far as is known."""
    metrics = run.metrics
    from_stimuli = "stimuli/trials" in metrics and not any(
        n.startswith("The stimuli have no column") for n in run.notes
    )
    inferred = {FROM_STIMULI: float(from_stimuli)}
    learns_all = run.params["split"] == "none" and run.params["solver"] == "endstate"  # any other may skip words
    if learns_all and not (from_stimuli and metrics["stimuli/nonwords"]):
        inferred[f"{BEHAVIOUR}/{Population.WORDS}/responses"] = metrics[f"{BEHAVIOUR}/responses"]
    return inferred


def migrate_record(run: Record) -> Record:
    """Return a copy of `run` with the metric names and notes of this release."""
    notes, metrics = run.notes, run.metrics
    if run.tags.get("version.ldl_exp") == "0.1.0":
        metrics = {key.replace("comprehension_top", "comprehension_strict_top"): v for key, v in metrics.items()}
        for key in _UNHASHED_IN_0_1:
            if run.params.get(key, "null") != "null" and key + HASH not in run.tags:
                notes.append(f"ldl_exp 0.1 kept no hash of {key}, so its runs may have read different versions.")
    if is_legacy(metrics) and f"{BEHAVIOUR}/responses" in metrics:
        metrics = metrics | _infer_behaviour_metrics(run)
    if SUPERSEDED in run.tags:
        notes.append("From an earlier end of a study, which has found another winner since.")
    return replace(run, metrics=metrics, tags=run.tags | {"notes": "\n".join(notes)})


def _list_measures(metric: BehaviourMetric, run: Record) -> list[str]:
    """Return the measures that `metric` depends on."""
    if metric.measure or metric.statistic not in ("r2", "r2_combined"):
        return [metric.measure] if metric.measure else []
    measured = {parsed.measure for key in run.metrics if (parsed := BehaviourMetric.parse(key)) and parsed.measure}
    return select_predictors(filter(None, run.params["behaviour.measures"][1:-1].split(",")), measured)


def describe_metric(metric: str, run: Record) -> str:
    """Return what distinguishes `metric` in the migrated `run` from other uses of its name, or "" if nothing does."""
    if of_responses := BehaviourMetric.parse(metric):
        population = of_responses.population or get_primary_population(run.metrics)
        qualifiers = [describe_cue_source(_list_measures(of_responses, run), bool(run.metrics[FROM_STIMULI]))]
        if population is None:
            qualifiers.insert(0, f"{LEGACY}: all items pooled")
        elif of_responses.population is None and population != Population.WORDS:
            qualifiers.insert(0, population.label)
        return "; ".join(filter(None, qualifiers))
    part, _, name = metric.partition("/")
    if not is_legacy(run.metrics):
        return ""
    if part in PARTS and name.startswith("feature/"):
        return f"{LEGACY}: over all words"
    if metric == "stimuli/nonwords" and run.metrics.get("words_without_vectors"):
        return f"{LEGACY}: with words that have no vector"
    if (part in PARTS and not is_share(metric)) or (part == "phases" and name.endswith("/words")):
        return f"{LEGACY}: rows"
    if metric.startswith(("curve/train/", "curve/heldout/")) and "phases.by" in run.params:
        return f"{LEGACY}: words of all phases"
    return f"{LEGACY}: last fold" if metric in ("cues", "dimensions") and run.params["split"] == "kfold" else ""
