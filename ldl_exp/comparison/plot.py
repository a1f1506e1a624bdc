"""A comparison as a dot plot: a panel per part, a line per setting, a colour per task, and the caption below."""

import textwrap
from itertools import cycle
from pathlib import Path

import numpy as np

from ldl_exp.comparison.pooling import Cell
from ldl_exp.comparison.table import Comparison, Setting
from ldl_exp.experiment.behaviour import BEHAVIOUR, is_fit_metric
from ldl_exp.experiment.metrics import is_share
from ldl_exp.experiment.notes import span
from ldl_exp.report.figures import COLOURS, MARKERS, figure
from ldl_exp.report.summaries import PART_NAMES

MOST_SETTINGS = 40
_LABEL_WIDTH = 48  # signs
_LINE, _SIGN = 0.16, 0.068  # inches


def label(comparison: Comparison, setting: Setting) -> str:
    """Every value in full, on as many lines as that takes."""
    values = [f"{key}={value}" for key, value in comparison.format_labels(setting).items()]
    about = [f"seeds: {comparison.seeds_text(setting)}"]
    if notes := comparison.note_numbers(setting):
        about.append(f"notes: {notes}")
    return "\n".join([*textwrap.wrap(", ".join(values), _LABEL_WIDTH), "; ".join(about)])


def _panel_and_task(cell: Cell) -> tuple[str, str]:
    if cell.metric.startswith(BEHAVIOUR):
        return cell.part, cell.column
    if not is_share(cell.metric):
        return cell.metric, f"{cell.metric} ({cell.definition})" if cell.definition else cell.metric
    whole, comma, subset = cell.part.partition(",")
    return PART_NAMES[whole] + comma + subset, cell.column


def plot(comparison: Comparison, stem: Path) -> None:
    settings = comparison.settings[:MOST_SETTINGS]
    panels: dict[str, dict[int, list[Cell]]] = {}
    for line, setting in enumerate(settings):
        for cell in setting.cells:
            panels.setdefault(_panel_and_task(cell)[0], {}).setdefault(line, []).append(cell)
    tasks = list(dict.fromkeys(_panel_and_task(cell)[1] for setting in settings for cell in setting.cells))
    styles = {task: {"color": c, "marker": m} for task, c, m in zip(tasks, cycle(COLOURS), cycle(MARKERS))}
    labels = [label(comparison, setting) for setting in settings]
    width = 1 + _SIGN * max(len(line) for text in labels for line in text.splitlines()) + 3.2 * len(panels)
    line_height = max(0.26 + 0.09 * len(tasks), _LINE * (1 + max(text.count("\n") + 1 for text in labels)))
    cut = [f"These are the first {len(settings)} of {len(comparison.settings)} settings."]
    paragraphs = [*(cut if len(settings) < len(comparison.settings) else []), *comparison.caption]
    caption = [line for text in paragraphs for line in textwrap.wrap(text, int(width / _SIGN))]
    columns = max(1, int(width / (0.6 + _SIGN * max(map(len, tasks)))))
    heights = [1.1 + 0.2 * -(-len(tasks) // columns) + len(settings) * line_height, _LINE * len(caption) + 0.1]
    with figure(stem, width, sum(heights)) as drawing:
        grid = drawing.add_gridspec(2, 1, height_ratios=heights)
        above, below = drawing.add_subfigure(grid[0]), drawing.add_subfigure(grid[1])
        below.text(0.01, 0.98, "\n".join(caption), va="top", fontsize=8)
        axes, handles = above.subplots(1, len(panels), sharey=True, squeeze=False)[0], {}
        for axis, (panel, lines) in zip(axes, panels.items(), strict=True):
            for line, cells in lines.items():
                for cell in cells:
                    task = _panel_and_task(cell)[1]
                    mean, low, high = np.multiply(cell.estimate, 100 if is_share(cell.metric) else 1)
                    place = line + 0.5 * (tasks.index(task) + 0.5) / len(tasks) - 0.15
                    spread = np.nan_to_num([[mean - low], [high - mean]]).clip(0)
                    handles[task] = axis.errorbar(mean, place, xerr=spread, ms=4, ls="", **styles[task])
                counted = "responses" if cells[0].metric.startswith(BEHAVIOUR) else "words"
                about = [f"{span([count for cell in cells for count in cell.words])} {counted}"]
                about += [f"intervals over {kind}" for kind in dict.fromkeys(cell.interval for cell in cells) if kind]
                where = {"transform": axis.get_yaxis_transform(), "va": "center"}
                axis.text(0.02, line - 0.32, ", ".join(about), fontsize=7, color="#66717d", **where)
            axis.set_title(panel)
            if is_share(cells[0].metric):
                axis.set(xlabel="accuracy, %", xlim=(-3, 103))
            elif is_fit_metric(cells[0].metric):
                axis.set_xlim(min(axis.get_xlim()[0], -0.03), 1.03)
            axis.grid(axis="x", color="#e4e8ec")
        axes[0].set(yticks=range(len(settings)), yticklabels=labels, ylim=(len(settings) - 0.5, -0.5))
        above.legend(handles.values(), handles, loc="outside lower center", ncols=columns, frameon=False)
