"""Plots of predicted counts."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import pdtr

from foldbook.metrics import Scored
from foldbook.metrics.regression import Z95
from foldbook.report.figures import BLUE, ORANGE, Plot, add_legend, draw_calibration, new_axes
from foldbook.report.numbers import number

_GROUPS, _ROWS_TO_A_GROUP, _BARS, _ROWS_FOR_BARS = 10, 20, 25, 20_000


def count_plots(rows: Scored, target: str, *, suffix: str) -> Iterator[Plot]:
    """`rows` are those of one target. `suffix` ends each title."""
    yield _calibration(rows, target, suffix)
    yield _frequencies(rows, target, suffix)


def _calibration(rows: Scored, target: str, suffix: str) -> Plot:
    table = pd.DataFrame({"predicted": rows.prediction, "observed": rows.truth, "cluster": rows.cluster})
    count = np.clip(len(table) // _ROWS_TO_A_GROUP, 1, _GROUPS)
    group = np.ceil(count * table["predicted"].rank(pct=True)).rename("group")
    shares = rows.weights / pd.Series(rows.weights).groupby(group).transform("sum")
    means = table[["predicted", "observed"]].mul(shares, axis=0).groupby(group).sum()
    totals = (shares * (table["observed"] - group.map(means["observed"]))).groupby([group, table["cluster"]]).sum()
    margin = Z95 * np.sqrt(np.square(totals).groupby("group").sum())
    means = means.assign(low=(means["observed"] - margin).clip(lower=0), high=means["observed"] + margin)
    figure, axes = new_axes(f"Mean predicted {target}", f"Mean observed {target}", left=0.9)
    draw_calibration(axes, means)
    caption = (
        "Rows are grouped by their prediction; bars are 95% intervals. In all, "
        f"{number(float(rows.weights @ rows.truth))} were observed and "
        f"{number(float(rows.weights @ rows.prediction))} predicted."
    )
    return Plot(f"Calibration{suffix}", figure, means.reset_index(drop=True), caption)


def _frequencies(rows: Scored, target: str, suffix: str) -> Plot:
    """The last bar takes all higher counts."""
    last = max(1, int(np.quantile(rows.truth, 0.99)))
    width = -(-(last + 1) // _BARS)
    starts = np.arange(0, last + 1, width)
    sample = rows.take(np.arange(0, len(rows.truth), 1 + len(rows.truth) // _ROWS_FOR_BARS))
    below = np.average(pdtr(starts[1:, None] - 1, sample.prediction.clip(0)), axis=1, weights=sample.weights)
    observed = np.histogram(rows.truth, np.r_[starts, np.inf], weights=rows.weights)[0]
    expected = rows.weights.sum() * np.diff(below, prepend=0, append=1)
    figure, axes = new_axes(target, "Rows", left=0.9)
    middles = starts + (width - 1) / 2
    axes.bar(middles, observed, 0.85 * width, color=BLUE, alpha=0.6, label="observed")
    axes.plot(middles, expected, "o-", color=ORANGE, markersize=3, linewidth=1, label="if Poisson")
    axes.locator_params(axis="x", integer=True)
    add_legend(axes, "upper right")
    caption = (
        "The line shows what a Poisson distribution around the predictions would give. The last bar includes all "
        "higher counts. More rows at both ends indicate overdispersion, which the intervals allow for."
    )
    data = pd.DataFrame({"from": starts, "observed": observed, "expected": expected})
    return Plot(f"Frequency of each count{suffix}", figure, data, caption)
