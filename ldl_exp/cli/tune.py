"""`ldl-exp tune`."""

from ldl_exp.cli.arguments import composer_for, override_parser
from ldl_exp.experiment.corpus import InMemory
from ldl_exp.progress import progress
from ldl_exp.report.terminal import say, show
from ldl_exp.tuning.outcome import ACCURACY_CAPTION
from ldl_exp.tuning.search import tune


def main(arguments: list[str]) -> int:
    options = override_parser().parse_intermixed_args(arguments)
    composer, flags = composer_for(options)
    outcome = tune(composer, options.overrides, InMemory(), flags, progress)
    if outcome is None:
        say("Other workers are on the last trials. The one that ends last will show the winner.")
        return 0
    say(f"\n{outcome.verdict.capitalize()}.", "bold")
    if outcome.metric:
        show(outcome.build_metric_table(), f"{outcome.caption}:")
    show(outcome.build_accuracy_table(), f"{ACCURACY_CAPTION}:")
    for note in outcome.notes:
        say(f"Note: {note}", "yellow")
    say(f"\nTrials, plots and both runs: {outcome.folder}\nTo run the winner again:\n{outcome.command}")
    return 0
