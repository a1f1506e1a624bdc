"""One run, in the terminal."""

from ldl_exp.experiment.results import Results
from ldl_exp.report import behaviour, simulation, summaries
from ldl_exp.report.terminal import say, show

_MOST_GROUPS, _MAX_FEATURE_ROWS = 60, 30
_MEASURES_PER_POPULATION = 6


def show_results(results: Results) -> None:
    config, metrics = results.config, results.metrics
    size = f"{summaries.describe_lexicon_size(results)}, {metrics['cues']:,} cues, {metrics['dimensions']:,} dimensions"
    say(f"{config.title}: {size}", "bold")
    show(summaries.accuracy_table(results))
    if len(features := summaries.feature_table(results)):
        omitted = f" (the first {_MAX_FEATURE_ROWS} rows; the report has all)" * (len(features) > _MAX_FEATURE_ROWS)
        show(features.head(_MAX_FEATURE_ROWS), f"Comprehension by feature, % (of the words that have it){omitted}")
    if config.general.group_by:
        groups = summaries.group_table(results.accuracy_by(*config.general.group_by))
        more = f" (the first {_MOST_GROUPS} rows; groups.csv has all)" if len(groups) > _MOST_GROUPS else ""
        show(groups.head(_MOST_GROUPS), f"Accuracy by group, %{more}")
    if results.phases is not None:
        show(simulation.phase_table(results), "At the end of each phase: accuracy (and intrusions), %")
    if results.stimuli is not None:
        say(f"\n{simulation.stimuli_line(results)} Their measures are in stimuli.csv.")
    if fit := results.behaviour:
        correlations = behaviour.build_correlation_table(fit, _MEASURES_PER_POPULATION)
        show(correlations, f"The strongest correlations with {fit.column} (number of responses)")
        show(behaviour.build_regression_table(fit), f"R² for {fit.column} on unseen items (number of responses)")
    say("")
    for note in results.notes:
        say(f"Note: {note}", "yellow")
    for remark in filter(None, (decoder.remark for decoder in config.production)):
        say(remark)
    say(f"The model took {metrics['seconds/model']:.1f} s. {summaries.interval_note(results)}")
