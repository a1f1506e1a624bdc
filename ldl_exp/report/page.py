"""report.html: one file, with nothing to fetch."""

import base64
from collections.abc import Mapping
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from ldl_exp.experiment.metrics import parts_of
from ldl_exp.experiment.results import Results
from ldl_exp.model.decoders.misses import EXPLANATIONS
from ldl_exp.report import behaviour, charts, simulation, summaries
from ldl_exp.report.summaries import PART_NAMES
from ldl_exp.report.words import Selection

_CONFUSIONS, _GROUPS = 3, 400


@cache
def _template() -> Template:
    loader = PackageLoader("ldl_exp.report")
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    return environment.get_template("report.html")


@cache
def _modules() -> dict[str, str]:
    """Our scripts, and the DataTables that itables ships, each as a data URL under the name that imports it."""
    itables = find_spec("itables")  # to import it would set up a notebook's display
    assert itables and itables.origin
    files = {file.stem: file for file in sorted(Path(__file__).with_name("scripts").glob("*.js"))}
    files["datatables"] = Path(itables.origin).with_name("html") / "dt_bundle.js"
    return {
        name: f"data:text/javascript;base64,{base64.b64encode(f.read_bytes()).decode()}" for name, f in files.items()
    }


def render(results: Results, name: str, digests: Mapping[str, str]) -> str:
    config, metrics = results.config, results.metrics
    labels = dict(zip(config.tasks, ["comprehension", *(d.label for d in config.production)], strict=True))
    parts, by = [part for part, _ in parts_of(results.scores)], config.general.group_by
    return _template().render(
        name=name,
        results=results,
        labels=labels,
        lexicon_size=summaries.describe_lexicon_size(results),
        bars={
            label: {PART_NAMES[p]: [metrics[f"{p}/{task}{end}"] for end in ("", "_low", "_high")] for p in parts}
            for task, label in labels.items()
        },
        accuracy=summaries.accuracy_table(results),
        features=summaries.feature_table(results) if results.lexicon.features.columns else None,
        confusions=summaries.confusions(results, _CONFUSIONS),
        groups=summaries.group_table(results.accuracy_by(*by)) if by else None,
        most_groups=_GROUPS,
        misses={task: summaries.misses(results, task) for task in config.tasks[1:]},
        explanations=EXPLANATIONS,
        thresholds=charts.threshold_charts(results),
        learning=charts.learning_charts(results),
        interval_note=summaries.interval_note(results),
        simulation=simulation,
        behaviour=behaviour,
        words=Selection.of(results),
        modules=_modules(),
        settings=config.parameters() | dict(digests),
    )
