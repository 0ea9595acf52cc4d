"""Plots of the out-of-fold risks of an event, from the first repeat."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from foldbook.core.arrays import Floats, Ints
from foldbook.evaluation.risks import net_benefit
from foldbook.metrics.survival import Followed
from foldbook.report.decision_curves import decision_curve
from foldbook.report.figures import COLORS, WIDE, Plot, add_legend, draw_calibration, new_axes, thinned
from foldbook.survival.censoring import Known
from foldbook.survival.curves import incidence

_MOST_HORIZONS, _MOST_BINS, _EVENTS_TO_A_BIN, _EVENTS_FOR_FOUR_GROUPS = 6, 10, 12, 200
_GROUPS = {
    1: ("All",),
    2: ("Lower risk", "Higher risk"),
    3: ("Low risk", "Middle", "High risk"),
    4: ("Lowest risk", "Second", "Third", "Highest risk"),
}
_GROUP_COLORS = {1: (0,), 2: (0, 1), 3: (0, 2, 1), 4: (0, 2, 4, 1)}


def survival_plots(rows: Followed, time_label: str) -> Iterator[Plot]:
    yield _by_risk_group(rows, time_label)
    shown = np.unique(np.linspace(0, rows.risks.shape[1] - 1, _MOST_HORIZONS).round().astype(int))
    for place, (known, risk) in enumerate(rows.at_horizons()):
        if place in shown and known.is_case.any() and known.is_complete:
            yield _calibration(rows, known, risk, rows.horizons[0, place])
            yield _decision_curve(known, risk, rows.horizons[0, place])


def _groups(rows: Followed, risk: Floats, count: int) -> Ints:
    """About equally large, and numbered from the lowest risk. A constant differs between folds, yet ranks nothing."""
    by_fold = pd.Series(risk).groupby(rows.fold)
    if (by_fold.max() == by_fold.min()).all() and by_fold.size().max() > 1:
        return np.zeros(len(risk), dtype=int)
    return np.unique(np.searchsorted(np.sort(risk), risk) * count // len(risk), return_inverse=True)[1]


def _by_risk_group(rows: Followed, time_label: str) -> Plot:
    events = int(np.sum(rows.event == 1))
    group = _groups(rows, rows.prediction, 4 if events >= _EVENTS_FOR_FOUR_GROUPS else 3 if events >= 45 else 2)
    names, competing = _GROUPS[group.max() + 1], bool((rows.event > 1).any())
    end = max(float(np.quantile(rows.followed, 0.97)), rows.horizons[0, -1])
    ticks = np.array([each for each in MaxNLocator(7, steps=[1, 2, 5, 10]).tick_values(0, end) if 0 <= each <= end])
    below = 0.9 + 0.18 * len(names)
    label = "Cumulative incidence" if competing else "Share with the event"
    figure, axes = new_axes(time_label, label, width=WIDE, height=3.2 + below, left=1.4, bottom=below)
    # In points below the axis.
    beneath: dict[str, Any] = {
        "xycoords": axes.get_xaxis_transform(),
        "textcoords": "offset points",
        "size": 8,
        "va": "center",
    }
    parts = []
    axes.annotate("Number at risk", (0, 0), (-22, -42), ha="right", weight="bold", **beneath)
    for place, name in enumerate(names):
        own, color = group == place, COLORS[_GROUP_COLORS[len(names)][place]]
        curve = incidence(rows.followed[own], rows.event[own], weights=rows.weights[own])
        steps = pd.DataFrame({"time": curve.times, "risk": curve.risk, "low": curve.low, "high": curve.high})
        steps = thinned(pd.concat([pd.DataFrame(0.0, [0], steps.columns), steps[steps["time"] <= end]]))
        axes.step(steps["time"], steps["risk"], where="post", color=color, linewidth=1.3, label=name)
        axes.fill_between(steps["time"], steps["low"], steps["high"], step="post", color=color, alpha=0.13, linewidth=0)
        reached = rows.horizons[0] <= curve.times[-1]
        predicted = np.average(rows.risks[own], axis=0, weights=rows.weights[own])[reached]
        axes.plot(rows.horizons[0, reached], predicted, "D", color=color, markersize=4.5, markeredgecolor="white")
        down = -55 - 13 * (len(names) - 1 - place)
        axes.annotate(name, (0, 0), (-22, down), ha="right", color=color, **beneath)
        for tick, count in zip(ticks, curve.at_risk(ticks), strict=True):
            axes.annotate(f"{count:,}", (tick, 0), (0, down), ha="center", **beneath)
        parts.append(steps.assign(group=name, at_risk=curve.at_risk(steps["time"])))
    axes.set_xticks(ticks)
    axes.set_xlim(0, 1.01 * end)
    axes.set_ylim(bottom=0)
    add_legend(axes, "upper left")
    caption = (
        f"Rows are grouped by their held-out risk. Lines are {'Aalen-Johansen' if competing else '1 − Kaplan-Meier'} "
        "estimates with pointwise 95% bands, and diamonds are each group's mean predicted risk."
    )
    return Plot("Curves by risk group", figure, pd.concat(parts, ignore_index=True), caption)


def _calibration(rows: Followed, known: Known, risk: Floats, horizon: float) -> Plot:
    group = _groups(rows, risk, int(np.clip(known.is_case.sum() // _EVENTS_TO_A_BIN, 2, _MOST_BINS)))
    points = []
    for own in (group == each for each in range(group.max() + 1)):
        curve = incidence(rows.followed[own], rows.event[own], weights=rows.weights[own])
        last = np.searchsorted(curve.times, horizon, side="right")
        observed = (np.r_[0.0, values][last] for values in (curve.risk, curve.low, curve.high))
        points.append((own.sum(), np.average(risk[own], weights=rows.weights[own]), *observed))
    bins = pd.DataFrame(points, columns=["rows", "predicted", "observed", "low", "high"])
    figure, axes = new_axes(f"Predicted risk by {horizon:g}", "Observed risk")
    draw_calibration(axes, bins, most=1)
    caption = "Groups of similar risk, with 95% intervals that allow for censoring. The dotted line is the ideal."
    return Plot(f"Calibration at {horizon:g}", figure, bins, caption)


def _decision_curve(known: Known, risk: Floats, horizon: float) -> Plot:
    observed = float(np.average(known.is_case, weights=known.weights))
    # Where risks are small, so are the thresholds that matter.
    last = float(np.clip(max(float(np.quantile(risk, 0.995)), 2 * observed), 0.01, 0.99))
    benefit = net_benefit(known.is_case, risk, known.weights, last=last)
    title = f"Decision curve at {horizon:g}"
    return decision_curve(title, benefit, risk=f"Risk by {horizon:g}", event_rate=observed, last=last)
