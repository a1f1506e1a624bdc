"""How runs look in the MLflow UI: their descriptions, their datasets, and the list that it opens on."""

import json
from collections.abc import Sequence
from pathlib import PurePath

from ldl_exp.conf_folder import preset_names
from ldl_exp.markup import as_markdown
from ldl_exp.tracking.record import KIND, PARENT_UID, WINNER, Record

VERDICT = "ldl.verdict"  # on a study: a clause that says whether any trial beat the user's settings
_MOST_SETTINGS = 4  # so that the accuracies stay on the screen
_MAIN_GROUPS = ("cues", "solver", "semantics", "split", "seed")
_OTHER_POPULATIONS = {"unlearnt": "unlearnt words", "nonwords": "nonwords"}
_PARTS = {"heldout": "Held out", "train": "Training", "validation": "Validation"}


def accuracies(run: Record, part: str) -> list[str]:
    """The names of its main metrics on that part."""
    if part == "validation":
        return [key for key in run.metrics if key.startswith("validation/")]
    return [key for task in ("comprehension", *run.algorithms) if (key := f"{part}/{task}") in run.metrics]


def headline(run: Record) -> list[str]:
    """The metrics that a reader wants first."""
    return [key for part in _PARTS for key in accuracies(run, part)] + [k for k in ["behaviour/r2"] if k in run.metrics]


def _format_fits(run: Record) -> str:
    """Return the R² of each population of responses, with its name."""
    fits = {label: run.metrics.get(f"behaviour/{name}/r2") for name, label in _OTHER_POPULATIONS.items()}
    if "behaviour/words/responses" in run.metrics:
        fits = {"words": run.metrics["behaviour/r2"], **fits}
    named = [f"{label} {value:.3f}" for label, value in fits.items() if value is not None]
    return ", ".join(named) or f"all items {run.metrics['behaviour/r2']:.3f}"


def _result(run: Record) -> list[str]:
    if run.kind == "sweep":
        return [f"{run.metrics.get('jobs', 0):.0f} jobs. Expand the sweep in the list to see them."]
    if run.kind == "study":
        settings = [
            f"{key.removeprefix(WINNER + '.').removeprefix('production.')}={value}"
            for key, value in run.tags.items()
            if key.startswith(WINNER + ".")
        ]
        verdict = run.tags.get(VERDICT, f"{run.tags.get(WINNER)} wins")
        return [f"Of {run.metrics.get('trials', 0):.0f} trials, {verdict}: {', '.join(settings)}.", *run.notes]
    if run.kind == "trial":
        return [
            ("★ The winner. " if run.tags.get(WINNER) == "true" else "")
            + f"Score {run.metrics.get('validation/score', 0):.4g}."
        ]
    lines = []
    for part, name in _PARTS.items():
        if figures := [f"{key.partition('/')[2]} {run.metrics[key]:.1%}" for key in accuracies(run, part)]:
            lines.append(f"{name}: {', '.join(figures)}.")
    if "behaviour/r2" in run.metrics:
        lines.append(f"R² for {run.params['behaviour.column']}: {_format_fits(run)}.")
    return [*lines, *(f"Note: {note}" for note in run.notes)]


def description(run: Record, experiment_id: str) -> str:
    """In Markdown: its result, or why it has none."""
    error, is_over = run.tags.get("error"), run.status == "FINISHED"
    lines = _result(run) if is_over else [f"{'Failed' if run.status == 'FAILED' else 'Stopped'}: {error}"]
    paragraphs = [as_markdown(line)[:1000] for line in lines[:7]]
    if "report.html" in run.files:
        paragraphs.append(f"[Open the report](#/experiments/{experiment_id}/runs/{run.run_id}/artifacts/report.html)")
    if run.kind == "study" and is_over:
        paragraphs.append(f"[List the trials]({list_address(experiment_id, run.uid)[1:]})")
    return "\n\n".join(paragraphs)


def dataset_of(run: Record) -> tuple[str, str, str] | None:
    """The name, the start of the hash, and the source as JSON."""
    if "dataset" not in run.params:
        return None
    path, url = (run.params.get(f"dataset.{key}", "null") for key in ("path", "url"))
    name = run.params["dataset"]
    name = PurePath(path).name if path != "null" and name in preset_names("dataset") else name
    source = path if path != "null" else url if url != "null" else name
    return name[:500], run.tags.get("dataset.sha256", "unread")[:8], json.dumps({"uri": source})


def list_address(experiment_id: str, view: str) -> str:
    return f"/#/experiments/{experiment_id}/runs?workflowType=machine_learning&viewStateShareKey={view}"


def _varying(runs: Sequence[Record]) -> list[str]:
    """The settings that tell the runs apart, without those that only follow from others."""
    keys = sorted(
        {key for run in runs for key in run.params}, key=lambda key: (key not in _MAIN_GROUPS, "." in key, key)
    )
    chosen: list[str] = []
    datasets = list(map(dataset_of, runs))
    for key in (key for key in keys if not key.startswith(("dataset.path", "dataset.name")) and key != "dataset"):
        having = [(dataset, run.params) for dataset, run in zip(datasets, runs, strict=True) if key in run.params]
        cases = {(dataset, *map(params.get, chosen), params[key]) for dataset, params in having}
        if len(cases) > len({case[:-1] for case in cases}) or (
            key in _MAIN_GROUPS and len({case[-1] for case in cases}) > 1
        ):
            chosen.append(key)
    return chosen[:_MOST_SETTINGS]


def _view(runs: Sequence[Record], metrics: Sequence[str], attributes: Sequence[str], **more: object) -> str:
    """What MLflow's front end keeps in an experiment's tag for a shared view."""
    columns = [f"metrics.`{key}`" for key in metrics] + [f"params.`{key}`" for key in _varying(runs)]
    columns += [f"attributes.`{name}`" for name in attributes]
    charts = [
        {
            "type": "BAR",
            "uuid": f"ldl{i}",
            "metricKey": key,
            "metricSectionId": "ldl",
            "deleted": False,
            "isGenerated": False,
        }
        for i, key in enumerate(metrics)
    ]
    sections = [{"uuid": "ldl", "name": "Accuracy", "display": True, "isReordered": False}]
    state = {
        "selectedColumns": columns,
        "columnOrder": columns,
        "compareRunCharts": charts,
        "compareRunSections": sections,
    }
    widths = {column: max(110, 12 + 8 * len(column.partition(".")[2])) for column in columns}
    widths |= {"attributes.`Dataset`": 200, "attributes.`Description`": 480}
    return json.dumps(state | {"columnWidths": widths} | more)


def results_view(runs: Sequence[Record]) -> str:
    """All but trials, with their held-out accuracies, or else those of training."""
    runs = [run for run in runs if run.kind == "run"]
    shown = (accuracies(run, "heldout") or accuracies(run, "train") for run in runs)
    metrics = [
        *dict.fromkeys(key for own in shown for key in own),
        *{"behaviour/r2"} & {k for run in runs for k in run.metrics},
    ]
    return _view(runs, metrics, ["Dataset", "Description", "Source"], searchFilter=f"tags.`{KIND}` != 'trial'")


def trials_view(study: Record, trials: Sequence[Record]) -> str:
    """A study's trials, the best first."""
    metrics = list(dict.fromkeys(key for trial in trials for key in accuracies(trial, "validation")))
    condition = f"tags.`{KIND}` = 'trial' and tags.`{PARENT_UID}` = '{study.uid}'"
    return _view(
        trials,
        metrics,
        ["Description"],
        searchFilter=condition,
        orderByKey="metrics.`validation/score`",
        orderByAsc=False,
    )
