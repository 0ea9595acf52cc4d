"""A validation's own plots: smooth calibration curves, and decision curves for several events."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from foldbook.evaluation.risks import net_benefit
from foldbook.evaluation.validation.curves import Pairs, mean_gap, pairs_of, smooth_curve
from foldbook.metrics.out_of_fold import Evaluation
from foldbook.report.figures import COLORS, DOTTED, GREY, Plot, add_legend, new_axes
from foldbook.report.numbers import number
from foldbook.report.run_plots import MOST_TARGETS


def validation_plots(evaluation: Evaluation, *, threshold: float) -> Iterator[Plot]:
    """With the plots of the task."""
    every = list(pairs_of(evaluation))
    shown = every[:MOST_TARGETS]
    for pairs in shown:
        if len(curve := smooth_curve(pairs)):
            yield _smooth(pairs, curve, f"Smooth calibration{f': {pairs.name}' * (len(every) > 1)}")
    yield from evaluation.task.plots(evaluation, threshold=threshold)
    # Two classes and a time to an event bring their own.
    if len(every) > 1 and evaluation.task.probability_columns:
        yield _decision_curves(shown)


def _smooth(pairs: Pairs, curve: pd.DataFrame, title: str) -> Plot:
    what = "risk" if pairs.are_risks else pairs.name
    figure, axes = new_axes(f"Predicted {what}", f"Observed {what}", left=0.9)
    gap = mean_gap(pairs, curve)
    curve = curve.clip(0, 1) if pairs.are_risks else curve
    ends = curve["predicted"].iloc[[0, -1]]
    axes.plot(ends, ends, **DOTTED)
    axes.fill_between(curve["predicted"], curve["low"], curve["high"], color=COLORS[0], alpha=0.18, linewidth=0)
    axes.plot(curve["predicted"], curve["observed"], color=COLORS[0])
    counts, edges = np.histogram(pairs.predicted, 40, range=tuple(ends))
    bottom, top = axes.get_ylim()
    floor = bottom - 0.12 * (top - bottom)
    axes.stairs(floor + counts / counts.max() * (bottom - floor), edges, baseline=floor, fill=True, color="#c9cdd3")
    axes.set_ylim(floor, top)
    caption = (
        f"A local regression with a pointwise 95% band. On average it lies {number(gap)} from the dotted line of "
        "perfect calibration. The grey bars show where the rows are."
    )
    return Plot(title, figure, curve.assign(mean_gap=gap), caption)


def _decision_curves(events: Sequence[Pairs]) -> Plot:
    figure, axes = new_axes("Risk above which one would act", "Net benefit")
    parts = []
    for color, pairs in zip(COLORS, events, strict=False):
        benefit = net_benefit(pairs.observed == 1, pairs.predicted, pairs.weights)
        axes.plot(benefit["threshold"], benefit["model"], color=color, label=pairs.name)
        axes.plot(benefit["threshold"], benefit["treat_all"], color=color, linewidth=0.7, linestyle="--")
        benefit.insert(0, "curve", pairs.name)
        parts.append(benefit)
    data = pd.concat(parts, ignore_index=True)
    top = max(float(data["treat_all"].max()), 0.01)
    axes.axhline(0, color=GREY, linewidth=1)
    axes.set_xlim(0, 1)
    axes.set_ylim(-0.25 * top, 1.6 * top)
    add_legend(axes, "upper right")
    caption = "The model is useful where its line is above both 0 and the dashed line of acting on all."
    return Plot("Decision curve", figure, data, caption)
