"""The report's line charts. Their lines, ticks and marks are in shares of a chart's width and height."""

from typing import Any

import numpy as np

from ldl_exp.experiment.curves import ACCURACY
from ldl_exp.experiment.results import Results
from ldl_exp.report import summaries

Chart = dict[str, Any]

_CURVE_PARTS = summaries.PART_NAMES | {"validation": "validation"}
_PERCENTS = [f"{level}%" for level in range(0, 101, 25)]


def line_chart(lines: dict[str, Any], ticks: list[tuple[float, str]], x_title: str, y_title: str, **more: Any) -> Chart:
    """`more` may give `marks` along the x axis, five `levels` in place of percent, and colours `by_group`."""
    usual = {"marks": [], "levels": _PERCENTS, "by_group": False}
    return {"lines": lines, "ticks": ticks, "x_title": x_title, "y_title": y_title} | usual | more


def step_ticks(total: int) -> list[tuple[float, str]]:
    return [(step / total, f"{step:,}") for step in sorted({total * i // 4 for i in range(5)})]


def threshold_charts(results: Results) -> dict[str, Chart]:
    """For each decoder that has a threshold."""
    charts, places = {}, np.linspace(0, 1, 81)
    for decoder in results.config.production:
        if (threshold := decoder.support_threshold) is not None:
            kept = summaries.paths_kept(results, decoder.kind, 10 ** (4 * places - 4))
            charts[decoder.kind] = line_chart(
                {part: list(zip(places, shares, strict=True)) for part, shares in kept.items()},
                [(i / 4, f"{10.0 ** (i - 4):g}") for i in range(5)],
                "threshold",
                "words whose path is kept",
                marks=[((np.log10(threshold) + 4) / 4, "this run")] if 1e-4 <= threshold <= 1 else [],
            )
    return charts


def _learning_chart(name: str, curves: dict[str, np.ndarray], unit: str) -> Chart:
    """An accuracy goes from 0 to 1. A loss has a logarithmic axis, and a measure one that fits its values."""
    steps, values = np.hstack(list(curves.values()))
    is_log, total = name.endswith("_loss") and values.min() > 0, max(1, int(steps.max()))
    scale, unscale = (np.log, np.exp) if is_log else (np.asarray, np.asarray)
    low, high = (0, 1) if name in ACCURACY.values() else (scale(values.min()), scale(values.max()))
    lines = {
        part: list(zip(own[0] / total, ((scale(own[1]) - low) / (high - low or 1)).clip(0), strict=True))
        for part, own in curves.items()
    }
    if name == ACCURACY["comprehension"]:
        return line_chart(lines, step_ticks(total), unit, "words understood")
    y_title = "mean r of ĉ with c" if name == ACCURACY["production"] else "loss" if "_loss" in name else f"mean {name}"
    levels = [f"{level:.3g}" for level in unscale(np.linspace(low, high, len(_PERCENTS)))]
    return line_chart(lines, step_ticks(total), unit, y_title, levels=levels)


def learning_charts(results: Results) -> dict[str, Chart]:
    by_name: dict[str, dict[str, np.ndarray]] = {}
    for key, points in results.curves.items():
        _, part, name = key.split("/", 2)
        if part in _CURVE_PARTS:
            by_name.setdefault(name, {})[_CURVE_PARTS[part]] = np.array(points).T
    unit = results.config.solver.curve_unit
    return {name.replace("_", " "): _learning_chart(name, curves, unit) for name, curves in by_name.items()}
