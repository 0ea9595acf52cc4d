"""Plots of a batch of suggestions."""

from itertools import combinations

import numpy as np
import pandas as pd

from foldbook.report.figures import BLUE, GREY, ORANGE, Plot, add_legend, new_axes, thinned
from foldbook.screening.pareto import pareto_front
from foldbook.screening.suggestions import Suggestions

_MOST_DRAWN, _MOST_NUMBERED, _MOST_POINTS, _MOST_PAIRS = 100, 20, 1000, 10


def suggestion_plots(found: Suggestions) -> list[Plot]:
    goal = found.goal
    pairs = list(combinations(goal.quantities, 2))[:_MOST_PAIRS]
    with_intervals = [name for name in goal.responses if goal.heading(name, "low") in found.table]
    plots = [_trade_off(found, *pair) for pair in pairs] + [_intervals(found, name) for name in with_intervals]
    return plots + ([_promise(found)] if not pairs and "std" in found.table else [])


def _trade_off(found: Suggestions, across: str, up: str) -> Plot:
    goal, names = found.goal, [across, up]
    ways = {name: " (maximise)" if sign > 0 else " (minimise)" for name, sign in goal.objectives.items()}
    figure, axes = new_axes(*(name + ways.get(name, "") for name in names), height=4.1, top=0.5)
    ranks, values = found.table["rank"], found.values[names]
    batch = values[ranks.notna()].head(_MOST_DRAWN)
    others = thinned(values[ranks.isna() & found.table["reason"].isna()], _MOST_POINTS)
    measured = found.measured.dropna(subset=[*names, *goal.objectives])
    gains = (measured * goal.signs)[list(goal.objectives)].to_numpy()
    front = measured.iloc[pareto_front(gains)][names]
    groups = {
        "other candidates": (others, {"marker": ".", "color": GREY, "markersize": 3, "alpha": 0.4}),
        "measured": (thinned(measured[names], _MOST_POINTS), {"marker": "x", "color": ORANGE, "markersize": 4}),
        "best measured": (front, {"marker": "D", "color": ORANGE, "markersize": 4, "zorder": 3}),
        "suggested": (batch, {"marker": "o", "color": BLUE, "markersize": 6}),
    }
    for label, (points, style) in groups.items():
        if len(points):
            axes.plot(points[across], points[up], linestyle="none", label=label, **style)  # type: ignore[arg-type]
    for rank, point in enumerate(batch.head(_MOST_NUMBERED).to_numpy(), start=1):
        axes.annotate(str(rank), tuple(point), xytext=(4, 4), textcoords="offset points", color=BLUE, fontsize=8)
    for name, line in ((across, axes.axvline), (up, axes.axhline)):
        for limit in filter(np.isfinite, goal.limits(name)):
            line(limit, color="black", linestyle=":", linewidth=1)
    add_legend(axes, "lower center", columns=2)
    axes.get_legend().set_bbox_to_anchor((0.5, 1))  # type: ignore[union-attr]
    data = pd.concat({label: points for label, (points, _) in groups.items()}, names=["points", None])
    caption = "Candidates stand at their predictions." + " Dotted lines are bounds." * goal.bounds_a_response
    return Plot(f"Trade-off: {across} and {up}", figure, data.reset_index(level=0, allow_duplicates=True), caption)


def _intervals(found: Suggestions, name: str) -> Plot:
    goal = found.goal
    columns = {goal.heading(name, column): column for column in ("prediction", "low", "high")}
    batch = found.batch.head(_MOST_DRAWN)[["rank", *columns]].rename(columns=columns).astype({"rank": int})
    figure, axes = new_axes("Rank", name)
    axes.vlines(batch["rank"], batch["low"], batch["high"], color=BLUE, linewidth=1)
    axes.plot(batch["rank"], batch["prediction"], "o", color=BLUE, markersize=4, label="suggested")
    if (best := found.best(name)) is not None:
        axes.axhline(best, color=ORANGE, linestyle="--", linewidth=1, label="best so far")
    for limit in filter(np.isfinite, goal.limits(name)):
        axes.axhline(limit, color="black", linestyle=":", linewidth=1, label="bound")
    axes.locator_params(axis="x", integer=True)
    add_legend(axes)
    return Plot(f"Predicted {name} with 95% intervals", figure, batch)


def _promise(found: Suggestions) -> Plot:
    new = found.table.loc[found.table["reason"].isna(), ["rank", "row", "prediction", "std"]]
    batch, others = new[new["rank"].notna()].head(_MOST_POINTS), thinned(new[new["rank"].isna()], _MOST_POINTS)
    figure, axes = new_axes(f"Predicted {found.goal.quantities[0]}", "Standard deviation")
    axes.plot(others["prediction"], others["std"], ".", color=GREY, markersize=3, alpha=0.5, label="other candidates")
    axes.plot(batch["prediction"], batch["std"], "o", color=BLUE, markersize=4, label="suggested")
    add_legend(axes)
    return Plot("Promise and uncertainty", figure, pd.concat([batch, others]), f"At most {_MOST_POINTS:,} of each.")
