"""Plots of a regressor's out-of-fold predictions, from the first repeat."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.special import ndtri

from foldbook.core.dataset import Dataset
from foldbook.features.derivations import with_derived
from foldbook.predictors.predictor import Predictor
from foldbook.report.figures import BLUE, DOTTED, ORANGE, WIDE, Plot, new_axes, thinned
from foldbook.report.labels import shortened
from foldbook.report.numbers import number

_POINTS, _POINTS_OF_FINAL_FIT, _ERROR_BARS = 2000, 3000, 120
_RESIDUALS, _PATTERNS = (
    "Residuals against fitted",
    "A curve suggests a missed effect. A funnel suggests unequal variance.",
)


def regression_plots(table: pd.DataFrame, target: str, *, targets: int) -> Iterator[Plot]:
    """`table` holds one target's rows. Where several `targets` are drawn, each title names its own."""
    suffix = f": {target}" if targets > 1 else ""
    table = table[np.isfinite(table["prediction"])]
    drawn, sampled = _sample(table[["row", "truth", "prediction"]], _POINTS // min(targets, 3))
    figure, axes = new_axes(f"Predicted {target}", f"Observed {target}", left=0.9)
    _dots(axes, drawn["prediction"], drawn["truth"])
    ends = drawn[["truth", "prediction"]].min().min(), drawn[["truth", "prediction"]].max().max()
    axes.plot(ends, ends, **DOTTED)
    yield Plot(f"Predicted against observed{suffix}", figure, drawn, f"{sampled}Perfect predictions lie on the line.")

    drawn = drawn.assign(residual=drawn["truth"] - drawn["prediction"]).drop(columns="truth")
    figure = _residuals(drawn["prediction"], drawn["residual"], "predicted", target)
    caption = f"{sampled}Held-out residuals. {_PATTERNS}"
    yield Plot(_RESIDUALS + suffix, figure, drawn, caption)
    if "std" in table:
        yield _interval_calibration(table, suffix)
        yield _by_uncertainty(table, target, suffix)


def _sample(rows: pd.DataFrame, most: int) -> tuple[pd.DataFrame, str]:
    if len(rows) <= most:
        return rows, ""
    return rows.sample(most, random_state=0).sort_index(), f"A random {most:,} of {len(rows):,} rows. "


def _dots(axes: Axes, x: pd.Series, y: pd.Series) -> None:
    size, alpha = (5, 0.9) if len(x) < 100 else (3.5, 0.5) if len(x) < 800 else (2.5, 0.35)
    axes.plot(x, y, "o", color=BLUE, markersize=size, alpha=alpha, markeredgewidth=0)


def _residuals(values: pd.Series, residuals: pd.Series, word: str, target: str) -> Figure:
    figure, axes = new_axes(f"{word.capitalize()} {target}", f"Observed − {word}", left=0.9)
    _dots(axes, values, residuals)
    axes.axhline(0, **DOTTED)
    return figure


def _interval_calibration(table: pd.DataFrame, suffix: str) -> Plot:
    stated = np.r_[np.arange(1, 20) / 20, 0.99]
    misses = (table["truth"] - table["prediction"]).abs().to_numpy()
    held = [np.mean(misses <= ndtri((1 + level) / 2) * table["std"].to_numpy()) for level in stated]
    figure, axes = new_axes("Stated coverage", "Share of held-out values inside")
    axes.plot([0, 1], [0, 1], **DOTTED)
    axes.plot(stated, held, "o-", color=BLUE, markersize=3, linewidth=1)
    caption = f"Below the line, the intervals are too narrow. The 95% intervals hold {held[-2]:.1%}."
    return Plot(
        f"Calibration of the intervals{suffix}", figure, pd.DataFrame({"stated": stated, "held": held}), caption
    )


def _by_uncertainty(table: pd.DataFrame, target: str, suffix: str) -> Plot:
    ranked = table.sort_values("std", kind="stable")[["row", "truth", "prediction", "low", "high", "std"]]
    drawn = thinned(ranked.assign(rank=np.arange(1, len(ranked) + 1)), _ERROR_BARS)
    figure, axes = new_axes("Rows, from the most certain to the least", target, width=WIDE, left=0.9)
    axes.vlines(drawn["rank"], drawn["low"], drawn["high"], color=BLUE, linewidth=1, alpha=0.5)
    axes.plot(drawn["rank"], drawn["prediction"], "o", color=BLUE, markersize=3)
    axes.plot(drawn["rank"], drawn["truth"], "x", color=ORANGE, markersize=4)
    spaced = f" {len(drawn)} evenly spaced rows of {len(ranked):,}." if len(drawn) < len(ranked) else ""
    caption = f"Predictions with 95% intervals; crosses are the observed values.{spaced}"
    return Plot(f"Predictions by uncertainty{suffix}", figure, drawn, caption)


def final_residual_plots(data: Dataset, predictor: Predictor, *, targets: int) -> Iterator[Plot]:
    """Least squares' own check of its assumptions, on the rows that it was fitted to; for the first `targets`."""
    frame = with_derived(predictor.schema.derivations, data.frame, data.source, data.task, data.roles)
    frame, sampled = _sample(frame, _POINTS_OF_FINAL_FIT)
    for target, fitted in zip(data.task.targets[:targets], predictor.fitted.predict(frame).values.T, strict=False):
        drawn = pd.DataFrame({"fitted": fitted, "residual": frame[target].astype(float) - fitted}).dropna()
        figure = _residuals(drawn["fitted"], drawn["residual"], "fitted", target)
        title = _RESIDUALS + (f": {target}" if len(data.task.targets) > 1 else "")
        caption = f"{sampled}Of the final fit, on the rows that it was fitted to. {_PATTERNS}"
        yield Plot(title, figure, drawn.reset_index(names="row"), caption)


def scatter_plot(data: Dataset, column: str) -> Plot:
    """The one target against a numeric column."""
    (target,) = data.task.targets
    pairs = data.frame.loc[~data.train_only, [column, target]].astype(float).reset_index(drop=True)
    pairs = pairs[np.isfinite(pairs).all(axis=1)]
    drawn, sampled = _sample(pairs, _POINTS)
    figure, axes = new_axes(column, target, left=0.9)
    _dots(axes, drawn[column], drawn[target])
    r = None
    if pairs.nunique().min() > 1:
        r, ends = pairs[column].corr(pairs[target]), np.array([pairs[column].min(), pairs[column].max()])
        slope = r * pairs[target].std() / pairs[column].std()
        axes.plot(ends, pairs[target].mean() + slope * (ends - pairs[column].mean()), color=ORANGE, linewidth=1)
    caption = f"{sampled}Pearson r = {number(r)}, with the least-squares line."
    return Plot(f"{shortened(target)} against {shortened(column)}", figure, drawn, caption)
