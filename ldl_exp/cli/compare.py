"""`ldl-exp compare`."""

from pathlib import Path

from ldl_exp.cli.arguments import Parser
lazy from ldl_exp.comparison.breakdown import broken_down
lazy from ldl_exp.comparison.output import choose_output_directory, exporting
lazy from ldl_exp.comparison.paired import paired_runs
lazy from ldl_exp.comparison.plot import plot
lazy from ldl_exp.comparison.selection import select
lazy from ldl_exp.comparison.table import Comparison
lazy from ldl_exp.report.terminal import say


def _pivot(conditions: list[str], sweep: str | None, metrics: list[str], by: list[str], folder: Path) -> None:
    runs = select(conditions, sweep)
    comparison = Comparison.of(broken_down(runs, by), metrics)
    document = comparison.document()
    with exporting(folder) as stage:
        document.write(stage / "comparison")
        plot(comparison, stage / "comparison")
    document.show(f"{len(runs):,} runs")
    say(f"CSV, Markdown, LaTeX and plots: {folder}")


def _paired(first: str, second: str, folder: Path) -> None:
    document = paired_runs(first, second)
    with exporting(folder) as stage:
        document.write(stage / "paired")
    document.show(f"first: {first}\nsecond: {second}")
    say(f"CSV, Markdown and LaTeX: {folder}")


def main(arguments: list[str]) -> int:
    parser = Parser("ldl-exp compare", description="Pivot the tracked runs by the settings in which they differ.")
    parser.add_argument("conditions", nargs="*", metavar="SETTING=VALUE", help="such as cues=letter3,syllable2")
    parser.add_argument("--sweep", metavar="NAME", help="only the runs of this sweep or study, or of the `latest`")
    parser.add_argument("--metric", action="append", default=[], help="in place of the accuracies; may be repeated")
    parser.add_argument("--by", action="append", default=[], metavar="COLUMN", help="accuracy for each of its values")
    parser.add_argument("--paired", nargs=2, metavar="RUN", help="test two runs (folder, name or id) on their words")
    parser.add_argument("--output", type=Path, metavar="FOLDER", help="default: a new one under runs/comparisons")
    options = parser.parse_intermixed_args(arguments)
    folder = options.output or choose_output_directory()
    if options.paired:
        if options.conditions or options.sweep or options.metric or options.by:
            parser.error("--paired takes no conditions, --sweep, --metric or --by")
        _paired(options.paired[0], options.paired[1], folder)
    else:
        _pivot(options.conditions, options.sweep, options.metric, options.by, folder)
    return 0
