"""Runs pivoted by all that differs between them, with what a reader must know to read the table."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ldl_exp.comparison.definitions import LEGACY, is_legacy, migrate_record
from ldl_exp.comparison.derived import (
    DerivedValues,
    collect_derived_values,
    find_differing_names,
    format_range,
    format_shared_values,
)
from ldl_exp.comparison.export import Document
from ldl_exp.comparison.pooling import Cell, rows_of
from ldl_exp.comparison.traits import ABSENT, differing, is_mean_of_folds, shared, shown_key, shown_value
from ldl_exp.data.responses import Population
from ldl_exp.errors import InputError, listing, suggest
from ldl_exp.experiment.behaviour import BEHAVIOUR, REGRESSIONS, BehaviourMetric, get_primary_population, is_fit_metric
from ldl_exp.experiment.metrics import NEW, PARTS, find_subset, has_repeats, is_share, subsets_that_differ
from ldl_exp.experiment.notes import merged, span
from ldl_exp.report.summaries import format_number, percent
from ldl_exp.tracking.record import HASH, Record

_INTERVALS = {"seeds": "Student's over seeds", "words": "Wilson's over words"}
_FITS = (
    "On responses, r is Pearson's, and r2 is the R² of a regression on the measures, r2_baseline on log frequency and "
    "length, and r2_combined on both. It is cross-validated by item, or for held-out responses fitted on all others. "
    "In those lines, responses are counted in place of words."
)
_LEAK = "Held-out forms shaped some of these runs: see the notes."


def _list_default_metrics(tasks: Sequence[str], runs: Sequence[Record]) -> list[str]:
    """Return the accuracies on `tasks`, for each part and each subset that differs in `runs`, and every R²."""
    subsets = sorted({subset for run in runs for subset in subsets_that_differ(run.metrics)}, key=_get_subset_sort_key)
    metrics = [f"{part}/{task}" for part in PARTS for task in tasks]
    metrics += [f"{part}/{task}_{subset}" for part, subset in subsets for task in tasks]
    primary = get_primary_population(runs[0].metrics)
    for population in (None, *(population for population in Population if population != primary)):
        metrics += [str(BehaviourMetric(population, held, name)) for held in (False, True) for name in REGRESSIONS]
    return metrics


def _get_subset_sort_key(part_and_subset: tuple[str, str]) -> tuple[int, str]:
    return PARTS.index(part_and_subset[0]), part_and_subset[1]


def _listed(seeds: Sequence[int]) -> str:
    consecutive = len(seeds) > 3 and seeds[-1] - seeds[0] == len(seeds) - 1
    return f"{seeds[0]} to {seeds[-1]}" if consecutive else ", ".join(map(str, seeds))


@dataclass(frozen=True)
class Setting:
    """The runs that share a row: the `values` of the keys that vary, and a cell for each metric."""

    values: dict[str, str]
    cells: list[Cell]
    published: Mapping[str, float]
    derived: DerivedValues

    @property
    def runs(self) -> list[Record]:
        return list({run.uid: run for cell in self.cells for run in cell.runs}.values())

    @cached_property
    def seeds(self) -> list[int]:
        return sorted({seed for cell in self.cells for seed in cell.seeds})

    @cached_property
    def notes(self) -> list[str]:
        return merged(note for run in self.runs for note in run.notes)


@dataclass(frozen=True)
class Comparison:
    """`keys` vary between the `settings`, and `common` is what they all share."""

    settings: list[Setting]
    keys: list[str]
    common: str

    @classmethod
    def of(
        cls, runs: Sequence[Record], metrics: Sequence[str] = (), published: Mapping[str, Mapping[str, float]] = {}
    ) -> Comparison:
        """Without `metrics`, the accuracies; and those on new forms and lexemes wherever they differ.
        Runs with responses add their R².

        `published` gives figures in percent to set beside ours, by cue type and metric.
        """
        runs = sorted(map(migrate_record, runs), key=lambda run: run.started)
        known = sorted({key for run in runs for key in run.metrics})
        for metric in set(metrics) - set(known):
            raise InputError(f"No run has the metric {metric}. {suggest(metric, known)}")
        runs = [run for run in runs if not metrics or run.metrics.keys() & set(metrics)]
        rows = rows_of(runs, with_costs=any(metric.startswith(("seconds/", "resident_mb/")) for metric in metrics))
        traits = [row.traits for row in rows]
        keys, settings = differing(traits) or ["cues"], []
        tasks = list(dict.fromkeys(["comprehension", *(name for run in runs for name in run.algorithms)]))
        row_runs = [[run for cohort in row.cohorts for run in cohort.runs] for row in rows]
        any_repeats = any(has_repeats(run.metrics) for run in runs)
        for row, own, members, derived in zip(rows, traits, row_runs, collect_derived_values(row_runs), strict=True):
            values = {shown_key(key): shown_value(key, own.get(key, ABSENT)) for key in keys}
            names = dict.fromkeys(metrics or _list_default_metrics(tasks, members))
            cells = [replace(cell, beside_repeats=any_repeats) for name in names if (cell := row.cell(name))]
            shown = {name: values for name, values in derived.items() if name not in metrics}
            settings.append(Setting(values, cells, published.get(own["cues"], {}), shown))
        return cls(settings, [shown_key(key) for key in keys], shared(traits))

    @property
    def estimates(self) -> pd.DataFrame:
        """A row per setting and metric. `words` is the mean over the runs, and `interval` what that is taken over.

        A metric with several definitions in the table carries its definition in its name.
        """
        rows, definitions = [], {(cell.metric, cell.definition) for cell in self._cells}
        definition_counts = Counter(metric for metric, _ in definitions)
        for setting in self.settings:
            notes = " ".join(setting.notes)
            for cell in setting.cells:
                suffix = f" ({cell.definition})" if cell.definition and definition_counts[cell.metric] > 1 else ""
                row: dict[str, object] = {**setting.values, "metric": cell.metric + suffix}
                row |= dict(zip(("mean", "low", "high", "seeds"), (*cell.estimate, len(cell.runs)), strict=True))
                if self._has_published:
                    row["published"] = setting.published.get(cell.metric, np.nan) / 100
                about = {"seed_list": " ".join(map(str, cell.seeds)), "words": np.mean(cell.words)}
                row |= about | {"interval": cell.interval, "notes": notes, "common": self.common}
                row |= {"part": cell.part, "definition": cell.definition}
                rows.append(row | {name: np.mean(setting.derived.get(name, np.nan)) for name in self._derived_names})
        return pd.DataFrame(rows)

    @cached_property
    def _cells(self) -> list[Cell]:
        return [cell for setting in self.settings for cell in setting.cells]

    @cached_property
    def _derived_names(self) -> list[str]:
        return find_differing_names([setting.derived for setting in self.settings])

    def format_labels(self, setting: Setting) -> dict[str, str]:
        """Return the values that tell `setting` from the others: those that were set, then those that were derived."""
        return setting.values | {name: format_range(setting.derived.get(name, ())) for name in self._derived_names}

    @property
    def _has_published(self) -> bool:
        return any(setting.published for setting in self.settings)

    @cached_property
    def _intervals(self) -> list[str]:
        cells = (cell for cell in self._cells if is_share(cell.metric))
        return list(dict.fromkeys(filter(None, (cell.interval for cell in cells))))

    @cached_property
    def _same_seeds(self) -> bool:
        return len({tuple(setting.seeds) for setting in self.settings}) == 1

    @cached_property
    def _notes(self) -> tuple[list[str], list[str]]:
        """Those that hold for every row, and the others, which are numbered from 1."""
        lists = [setting.notes for setting in self.settings]
        notes = list(dict.fromkeys(note for own in lists for note in own))
        general = [note for note in notes if all(note in own for own in lists)]
        return general, [note for note in notes if note not in general]

    def note_numbers(self, setting: Setting) -> str:
        own = setting.notes
        return ", ".join(str(number) for number, note in enumerate(self._notes[1], 1) if note in own)

    def seeds_text(self, setting: Setting) -> str:
        """How many, and which if the rows differ in that."""
        return f"{len(setting.seeds)}" + ("" if self._same_seeds else f" ({_listed(setting.seeds)})")

    @property
    def caption(self) -> list[str]:
        """A paragraph on the figures, one on the runs, and one for each note."""
        cells, sentences = self._cells, []
        if shares := [cell for cell in cells if is_share(cell.metric)]:
            intervals = " or ".join(_INTERVALS.get(kind, f"Student's over {kind}") for kind in self._intervals)
            sentences.append("Accuracy in percent" + (f", with 95% intervals: {intervals}." if intervals else "."))
            if any(len(cell.runs) > 1 and not cell.interval for cell in shares):
                sentences.append("Seeds that agree exactly have no interval.")
        if folds := {run.params["split.k"]: 0 for cell in cells for run in cell.runs if is_mean_of_folds(run)}:
            sentences.append(f"Under kfold, a run's accuracy is the mean of its {' or '.join(folds)} folds.")
        if any(has_repeats(run.metrics) for cell in shares for run in cell.runs):
            sentences.append("Accuracy counts every row of a repeated word; words and intervals count it once.")
        if any(is_legacy(run.metrics) for cell in shares for run in cell.runs):
            sentences.append(f"Runs from {LEGACY} count every row of a repeated word in words and intervals.")
        if any(find_subset(cell.metric) in NEW for cell in cells):
            sentences.append("A form or lexeme is new if no training word has it.")
        if fits := [cell for cell in cells if cell.metric.startswith(BEHAVIOUR)]:
            sentences.append(
                _FITS + (" Brackets hold Student's 95% interval over seeds." if any(c.interval for c in fits) else "")
            )
        if any(cell.metric.startswith("phases/") for cell in cells):
            sentences.append("A group's figures are shares of its scored training words, after the last phase.")
        if edited := [key.removesuffix(HASH) for key in self.keys if key.endswith(HASH)]:
            sentences.append(f"The data differ between rows, though their names do not: {listing(edited)}.")
        if self._derived_names:
            sentences.append(f"These columns hold values derived from the data: {listing(self._derived_names)}.")
        if "code" in self.keys:
            sentences.append("The rows were made by different code.")
        if any(run.tags.get("saw_heldout_forms") == "true" for cell in cells for run in cell.runs):
            sentences.append(_LEAK)
        seeds = f"seed={_listed(self.settings[0].seeds)}; " if self._same_seeds else ""
        general, numbered = self._notes
        common = ", ".join([self.common, *format_shared_values([setting.derived for setting in self.settings])])
        return [
            *filter(None, [" ".join(sentences)]),
            f"All rows: {seeds}{common}. Other settings have their defaults.",
            *(f"Note on all rows: {note}" for note in general),
            *(f"Note {number}: {note}" for number, note in enumerate(numbered, 1)),
        ]

    def _cell_text(self, setting: Setting, cell: Cell, row_interval: str) -> str:
        mean, low, high = cell.estimate
        if is_fit_metric(cell.metric):
            text = f"{mean:.3f}" + (f" [{low:.3f}, {high:.3f}]" if cell.interval else "")
        elif not is_share(cell.metric):
            text = format_number(mean)
        else:
            text = percent(mean, low, high) if cell.interval else percent(mean)
        remarks = []
        if cell.seeds != setting.seeds:
            count = len(cell.seeds)
            remarks.append(f"{count} seed{'s' if count > 1 else ''}: {_listed(cell.seeds)}")
        if is_share(cell.metric) and cell.interval not in ("", row_interval):
            remarks.append(f"over {cell.interval}")
        return text + (f" ({'; '.join(remarks)})" if remarks else "")

    def _lines(self, setting: Setting) -> Iterator[tuple[dict[str, str], dict[str, str]]]:
        """For each part, its labels and its figures; then the published ones, if any."""
        parts: dict[str, list[Cell]] = {}
        for cell in setting.cells:
            parts.setdefault(cell.part, []).append(cell)
        if "" in parts and len(parts) > 1:  # a cost stands in the line of the first part
            whole_run = parts.pop("")
            next(iter(parts.values())).extend(whole_run)
        for part, cells in parts.items():
            counted = [cell for cell in cells if cell.part == part]
            interval = next((cell.interval for cell in cells if is_share(cell.metric) and cell.interval), "")
            labels = {
                **self.format_labels(setting),
                "part": part,
                "figures": "ours",
                "words": span([count for cell in counted for count in cell.words]),
                "seeds": self.seeds_text(setting),
                "interval over": interval,
                "notes": self.note_numbers(setting),
            }
            tasks = {cell.column: cell for cell in cells}
            yield labels, {task: self._cell_text(setting, cell, interval) for task, cell in tasks.items()}
            theirs = {
                t: f"{setting.published[c.metric]:.1f}" for t, c in tasks.items() if c.metric in setting.published
            }
            if theirs:
                yield {**setting.values, "part": part, "figures": "published"}, theirs

    def table(self) -> pd.DataFrame:
        """For reading: a line per setting and part, and a column per task."""
        lines = [line for setting in self.settings for line in self._lines(setting)]
        labels, figures = (pd.DataFrame(list(half)).fillna("") for half in zip(*lines, strict=True))
        idle = {
            "figures": not self._has_published,
            "interval over": len(self._intervals) < 2,
            "part": not any(labels["part"]),
            "notes": not any(labels["notes"]),
        }
        table = pd.concat([labels.drop(columns="notes"), figures, labels["notes"]], axis=1)
        return table.drop(columns=[column for column, is_idle in idle.items() if is_idle])

    def document(self) -> Document:
        return Document(self.estimates, self.table(), self.caption)
