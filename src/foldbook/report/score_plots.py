"""Plots of scores with their intervals."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from foldbook.metrics import Score
from foldbook.report.figures import BLUE, ORANGE, Plot, new_axes, row_axes
from foldbook.report.numbers import Estimated

_ROWS = 30


def interval_plot(
    title: str,
    rows: pd.DataFrame,
    label: str,
    *,
    line: float | None = None,
    colors: Sequence[str] = (BLUE,),
    caption: str = "",
) -> Plot:
    """`rows` has a name in its first column, then `value`, `low` and `high`. A dashed line stands at `line`."""
    shown = rows.head(_ROWS)
    figure, axes = row_axes(list(shown.iloc[:, 0]), label)
    value, low, high = shown[["value", "low", "high"]].to_numpy(dtype=float, na_value=np.nan).T
    axes.hlines(np.arange(len(shown)), low, high, colors=colors[: len(shown)], linewidth=1.5)
    axes.scatter(value, np.arange(len(shown)), color=colors[: len(shown)], s=22, zorder=3)
    axes.locator_params(axis="x", nbins=4)
    if line is not None:
        # As data, so that the axis reaches past it. At the edge it would hide behind the frame.
        axes.vlines(line, -0.6, len(shown), color="black", linewidth=0.8, linestyle="--")
    return Plot(title, figure, rows, caption + (f" The first {_ROWS} of {len(rows):,}." if len(rows) > _ROWS else ""))


def score_rows(heading: str, scores: Mapping[str, Estimated]) -> pd.DataFrame:
    rows = [(name, each.value, each.low, each.high) for name, each in scores.items()]
    return pd.DataFrame(rows, columns=[heading, "value", "low", "high"])


def fold_plot(values: Sequence[float | None], overall: Score, baseline: float | None, label: str) -> Plot:
    data = pd.DataFrame({"position": np.arange(len(values)), "value": np.array(values, dtype=float)})
    figure, axes = new_axes("Fold", label, height=2.4, left=0.9)
    if overall.low is not None and overall.high is not None:
        axes.axhspan(overall.low, overall.high, color=BLUE, alpha=0.15, linewidth=0)
    if baseline is not None:
        axes.axhline(baseline, color=ORANGE, linewidth=1, linestyle="--")
    axes.plot(data["position"], data["value"], "o", color=BLUE, markersize=5 if len(data) < 60 else 2)
    axes.locator_params(axis="x", integer=True)
    return Plot("Scores by fold", figure, data, "Shading is the overall 95% interval. The dashed line is the baseline.")
