"""Plots of a classifier's out-of-fold predictions, from the first repeat."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from foldbook.core.arrays import Floats, Ints, Mask
from foldbook.core.task import Task
from foldbook.evaluation import risks
from foldbook.metrics import Scored
from foldbook.metrics.classification import probabilities
from foldbook.report.decision_curves import decision_curve
from foldbook.report.figures import (
    BLUE,
    COLORS,
    DOTTED,
    ORANGE,
    WIDE,
    Plot,
    add_legend,
    draw_calibration,
    new_axes,
    thinned,
)
from foldbook.report.labels import further_lines, label_room, shortened, wrapped
from foldbook.report.numbers import number, with_interval
from foldbook.roc import RocError, roc

_RESAMPLES, _ROWS_TO_RESAMPLE = 400, 5000
_CLASSES_IN_MATRIX, _CLASSES_WITH_COUNTS = 20, 12
Curves = Mapping[str, tuple[Mask, Floats, Floats | None]]
"""By name: the cases, their risks and any sampling weights."""


def binary_plots(rows: Scored, task: Task, *, threshold: float | None) -> Iterator[Plot]:
    """Without a `threshold`, the model's own predicted classes are used."""
    names = _names(task)
    is_case, risk, event = rows.truth == 1, probabilities(rows)[:, 1], f"'{shortened(names[1], 60)}'"
    if 0 < is_case.sum() < len(is_case):
        yield roc_plot({names[1]: (is_case, risk, rows.weight)}, rows.cluster, "")
        yield precision_plot({names[1]: (is_case, risk, rows.weight)}, "")
    yield _calibration(is_case, risk, rows, event)
    yield _decision_curve(is_case, risk, rows.weight)
    yield _risks(is_case, risk, rows.weights, names, event, threshold)
    limit = "its fold's threshold" if threshold is None else f"{threshold:g}"
    yield confusion_plot(risks.called_above(rows, threshold), task, f"A risk above {limit} is classified as {event}.")


def multiclass_plots(rows: Scored, task: Task) -> Iterator[Plot]:
    names, proba, counts = _names(task), probabilities(rows), np.bincount(rows.truth.astype(int))
    if (present := int(np.count_nonzero(counts))) > 1:
        codes = sorted(np.argsort(-counts, kind="stable")[: min(len(COLORS), present)])
        curves = {names[code]: (rows.truth == code, proba[:, code], rows.weight) for code in codes}
        which = "Each class against the rest. " + (f"The {len(codes)} largest classes. " * (len(codes) < present))
        yield roc_plot(curves, rows.cluster, which)
        yield precision_plot(curves, which)
    is_right, risk, event = rows.truth == rows.prediction, proba.max(axis=1), "the predicted class"
    yield _calibration(is_right, risk, rows, event)
    yield _risks(is_right, risk, rows.weights, ["wrong", "right"], event, None)
    yield confusion_plot(rows, task, "Each row is classified as its most probable class.")


def _names(task: Task) -> list[str]:
    """A bare 0 or 1 does not say of what."""
    return [each if isinstance(each, str) else f"{shortened(task.targets[0], 18)} = {each}" for each in task.classes]


def _unit_square(axes: Axes) -> None:
    axes.set_xlim(-0.02, 1.02)
    axes.set_ylim(-0.02, 1.02)


def roc_plot(curves: Curves, clusters: Ints | None, which: str) -> Plot:
    """`which` starts the caption. Bands need `clusters`, and rows of equal weight."""
    figure, axes = new_axes("1 − specificity", "Sensitivity")
    axes.plot([0, 1], [0, 1], **DOTTED)
    parts = []
    for color, (name, (is_case, risk, weight)) in zip(COLORS, curves.items(), strict=False):
        curve = risks.roc_points(is_case, risk, weight)
        points, area = thinned(curve), float(np.trapezoid(curve["sensitivity"], curve["specificity"]))
        label = f"{name}, AUC {number(area)}"
        axes.plot(1 - points["specificity"], points["sensitivity"], color=color, label=label)
        parts.append(points.assign(curve=name))
        banded = weight is None and len(curves) <= 3
        if clusters is not None and banded and (band := _band(is_case, risk, clusters)) is not None:
            axes.fill_between(1 - band["specificity"], band["low"], band["high"], color=color, alpha=0.18, linewidth=0)
            parts.append(band.assign(curve=f"{name} (band)"))
    _unit_square(axes)
    add_legend(axes, "lower right")
    band_note = " Shading is a pointwise 95% bootstrap band." if len(parts) > len(curves) else ""
    caption = f"{which}The curve is of all scored rows together.{band_note}"
    return Plot("ROC curve", figure, pd.concat(parts, ignore_index=True), caption)


def _band(is_case: Mask, risk: Floats, clusters: Ints) -> pd.DataFrame | None:
    """For a large table, a sample is bootstrapped. Its band is then narrowed by the square root of its share."""
    at = 1 - np.linspace(0, 1, 51) ** 2
    grouped = len(pd.unique(clusters)) < len(clusters)
    share = min(
        1.0, max(_ROWS_TO_RESAMPLE / len(risk), 200 / min(len(pd.unique(clusters[own])) for own in (is_case, ~is_case)))
    )
    kept = (np.random.default_rng(0).random(clusters.max() + 1) < share)[clusters]
    try:
        sample = roc(
            is_case[kept], risk[kept], levels=(False, True), direction="<", cluster=clusters[kept] if grouped else None
        )
        band = sample.ci_se(at, n_boot=_RESAMPLES if kept.sum() < 10 * _ROWS_TO_RESAMPLE else 100, seed=0)
    except RocError:
        return None
    centre = band.estimate
    if share < 1:
        whole = roc(is_case, risk, levels=(False, True), direction="<")
        centre = np.interp(at, whole.specificities, whole.sensitivities)
    low, high = (np.clip(centre + np.sqrt(share) * (edge - band.estimate), 0, 1) for edge in (band.low, band.high))
    return pd.DataFrame({"specificity": at, "sensitivity": centre, "low": low, "high": high})


def precision_plot(curves: Curves, which: str) -> Plot:
    figure, axes = new_axes("Recall (sensitivity)", "Precision")
    parts = []
    for color, (name, (is_case, risk, weight)) in zip(COLORS, curves.items(), strict=False):
        points = thinned(risks.precision_and_recall(is_case, risk, weight))
        recall, precision = np.r_[0, points["recall"]], np.r_[points["precision"].iloc[0], points["precision"]]
        axes.plot(recall, precision, color=color, label=name, drawstyle="steps-pre")
        if len(curves) == 1:
            axes.axhline(float(np.average(is_case, weights=weight)), **DOTTED)
        parts.append(points.assign(curve=name))
    _unit_square(axes)
    if len(curves) > 1:
        add_legend(axes)
    caption = which or "The dotted line is the share of positives, which guessing would give."
    return Plot("Precision and recall", figure, pd.concat(parts, ignore_index=True), caption)


def _calibration(is_case: Mask, risk: Floats, rows: Scored, event: str) -> Plot:
    given = is_case, risk, rows.cluster, rows.weight
    bins, line = risks.calibration_bins(*given), risks.calibration_line(*given)
    figure, axes = new_axes(f"Predicted probability of {event}", "Observed share")
    draw_calibration(axes, bins, most=1)
    caption = (
        f"Slope {with_interval(line['slope'])}; intercept {with_interval(line['intercept'])}. Ideally they are 1 and "
        "0. A smaller slope means that the risks are too extreme. A positive intercept means that they are too low."
    )
    return Plot("Calibration", figure, bins.assign(**{name: each.value for name, each in line.items()}), caption)


def _decision_curve(is_case: Mask, risk: Floats, weight: Floats | None) -> Plot:
    benefit = risks.net_benefit(is_case, risk, weight)
    rate = float(np.average(is_case, weights=weight)) or 1.0
    return decision_curve("Decision curve", benefit, risk="Risk", event_rate=rate, last=1)


def _risks(is_case: Mask, risk: Floats, weights: Floats, names: list[str], event: str, threshold: float | None) -> Plot:
    edges = np.linspace(0, min(1.0, np.ceil(risk.max() * 10) / 10) or 1, 21)
    figure, axes = new_axes(f"Predicted probability of {event}", "Share of the group")
    parts = []
    for name, own, color in zip(names, (~is_case, is_case), (BLUE, ORANGE), strict=True):
        counts = np.histogram(risk[own], edges, weights=weights[own])[0]
        axes.stairs(counts / (counts.sum() or 1), edges, fill=True, alpha=0.5, color=color, label=name)
        parts.append(
            pd.DataFrame({"group": name, "from": edges[:-1], "to": edges[1:], "rows": counts.round().astype(int)})
        )
    if threshold is not None and threshold <= edges[-1]:
        axes.axvline(threshold, **DOTTED)
    add_legend(axes)
    return Plot(
        "Predicted risks", figure, pd.concat(parts, ignore_index=True), "One histogram for each observed outcome."
    )


def confusion_plot(rows: Scored, task: Task, caption: str) -> Plot:
    counts = risks.confusion(rows, len(task.classes))
    labels = np.array([str(label) for label in task.classes], dtype=object)
    observed, predicted = np.nonzero(counts | (len(labels) <= _CLASSES_IN_MATRIX))
    data = pd.DataFrame(
        {"observed": labels[observed], "predicted": labels[predicted], "rows": counts[observed, predicted]}
    )
    shown = np.sort(np.argsort(-counts.sum(axis=1), kind="stable")[:_CLASSES_IN_MATRIX])
    shares = (counts / np.maximum(counts.sum(axis=1, keepdims=True), 1))[np.ix_(shown, shown)]
    names = wrapped(labels[shown], 16, lines=4 if len(shown) <= 4 else 2)
    room, wide = label_room(names), len(shown) > 7
    upright = room * len(shown) > (WIDE - 2 if wide else 3.2)
    below = room if upright else 0.25 + further_lines(names)
    figure, axes = new_axes(
        "Predicted",
        "Observed",
        width=WIDE if wide else 4.6,
        height=below + (5 if wide else 3.25),
        left=room + 0.35,
        bottom=below + 0.3,
    )
    edges = np.arange(len(shown) + 1) - 0.5
    axes.pcolormesh(edges, edges, shares, cmap=LinearSegmentedColormap.from_list("", ["#f5f7f9", BLUE]), vmin=0, vmax=1)
    axes.set_xticks(range(len(shown)), names, rotation=90 if upright else 0)
    axes.set_yticks(range(len(shown)), names)
    axes.invert_yaxis()
    for (down, across), count in np.ndenumerate(counts[np.ix_(shown, shown)]):
        if len(shown) <= _CLASSES_WITH_COUNTS or shares[down, across] > 0.1:
            color = "white" if shares[down, across] > 0.6 else "black"
            axes.text(across, down, f"{count:,}", ha="center", va="center", color=color, size=8 if wide else 10)
    caption += f" The {len(shown)} largest classes." if len(shown) < len(labels) else ""
    return Plot("Confusion matrix", figure, data, caption + " Shading is the share of the observed class.")
