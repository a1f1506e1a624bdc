"""Tables and charts of a run's stimuli and phases. A chart's places are shares of its width and height."""

from typing import Any

import numpy as np
import pandas as pd

from ldl_exp.data.phases import Schedule
from ldl_exp.data.responses import Population
from ldl_exp.experiment.metrics import LEARNT
from ldl_exp.experiment.protocols.stimuli import measures_in
from ldl_exp.experiment.results import Results
from ldl_exp.model.measures import ALL_NAMES
from ldl_exp.report.behaviour import label_measure
from ldl_exp.report.charts import line_chart, step_ticks
from ldl_exp.report.summaries import format_number, percent


def stimuli_line(results: Results) -> str:
    trials, nonwords, unlearnt, participants = (
        results.metrics[f"stimuli/{name}"] for name in ("trials", "nonwords", "unlearnt", "participants")
    )
    learning = ", with learning from trial to trial" if results.config.stimuli.learn else ""
    people = f" of {participants:,} participants" if participants > 1 else ""
    words = f"{trials - nonwords:,} show a word" + (f" ({unlearnt:,} an unlearnt one)" if unlearnt else "")
    return f"{trials:,} trials{people}{learning}: {words}, and {nonwords:,} a nonword."


def stimuli_table(stimuli: pd.DataFrame) -> pd.DataFrame:
    """Each measure's mean in each population."""
    measured = measures_in(stimuli)
    measures = measured[[name for name in ALL_NAMES if name in measured]].astype(float)
    measures = measures.where(np.isfinite(measures))
    is_word = measured["is_word"]
    is_learnt = measured.get(LEARNT, is_word)
    masks = {Population.WORDS: is_learnt, Population.UNLEARNT: is_word & ~is_learnt, Population.NONWORDS: ~is_word}
    means = {population.label: measures[mask].mean() for population, mask in masks.items() if mask.any()}
    table = pd.DataFrame(means).map(format_number).rename(index=lambda name: label_measure(name, from_stimuli=True))
    return table.rename_axis("mean of").reset_index()


def _phases_of(results: Results) -> tuple[pd.DataFrame, Schedule]:
    assert results.phases is not None and results.fold and results.fold.schedule
    return results.phases, results.fold.schedule


def phase_table(results: Results) -> pd.DataFrame:
    """Accuracy and intrusions at the end of each phase."""
    phases, schedule = _phases_of(results)
    last = phases[phases["events"].isin(schedule.ends)]
    figures = last["accuracy"].map(percent) + " (" + last["intrusions"].map(percent) + ")"
    keys = ["phase", "events", "group", "words"]
    wide = last.assign(figures=figures).pivot(index=keys, columns="task", values="figures")
    table = last[keys].drop_duplicates().join(wide[last["task"].unique()], on=keys)
    return table.assign(events=table["events"].map("{:,}".format), words=table["words"].map("{:,}".format))


def phase_charts(results: Results) -> dict[str, dict[str, Any]]:
    """For each task its accuracy and, if there are several groups, its intrusions; with a line for each group."""
    (phases, schedule), charts = _phases_of(results), {}
    total = int(schedule.ends[-1])
    marks = list(zip(np.append(0, schedule.ends[:-1]) / total, schedule.names, strict=True))
    for task, own in phases.groupby("task", sort=False):
        for column in ("accuracy", "intrusions")[: min(2, len(schedule.group_names))]:
            lines = {
                group: list(zip(rows["events"] / total, rows[column], strict=True))
                for group, rows in own.groupby("group", sort=False)
            }
            chart = line_chart(lines, step_ticks(total), "learning events", column, marks=marks, by_group=True)
            charts[f"{task}: {column}"] = chart
    return charts
