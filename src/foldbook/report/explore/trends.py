"""The targets over time and by a category."""

from itertools import cycle

import numpy as np
import pandas as pd

from foldbook.evaluation.subgroups import MISSING
from foldbook.exploration import Exploration
from foldbook.exploration.lines import STRETCHES
from foldbook.exploration.trends import ALL
from foldbook.report.explore.axes import as_moments
from foldbook.report.figures import BLUE, COLORS, GREY, ORANGE, Plot, add_legend, new_axes, row_axes, show_dates
from foldbook.report.numbers import p_value, span
from foldbook.report.page import Note, Section, Table

_MOST_PLOTS, _MOST_LINES = 8, 6


def over_time_section(found: Exploration) -> Section:
    trends, view = found.trends, found.view
    if trends.over_time.empty:
        return Section("Over time", [])
    targets = trends.over_time["target"].unique()[:_MOST_PLOTS]
    slopes = trends.slopes
    shown = pd.DataFrame(
        {
            "Target": slopes["target"],
            trends.by or "Of": slopes["level"],
            "Rows": slopes["rows"],
            "Slope": slopes["value"],
            "95% interval": list(map(span, slopes["low"], slopes["high"])),
            "p": slopes["p"].map(p_value),
        }
    )
    parts = f"{view.word}s" if view.subjects is not None else f"{STRETCHES} stretches of time"
    caption = f"The slope is the change per {trends.unit}. The intervals take {parts} as independent, not rows."
    return Section(
        "Over time",
        [
            Note("Points are means, with 95% bands. Dashed lines are the trends of the table below."),
            *(_over_time(found, target) for target in targets),
            Table("Trends", shown, caption, left=2, data=slopes.rename(columns={"value": "slope"})),
        ],
    )


def _over_time(found: Exploration, target: str) -> Plot:
    trends, time = found.trends, str(found.view.time)
    data = trends.over_time[trends.over_time["target"] == target]
    slopes = trends.slopes[trends.slopes["target"] == target].set_index("level")
    levels = slopes["rows"].drop(ALL).nlargest(_MOST_LINES).index
    figure, axes = new_axes(time, target)
    for level, color in zip([level for level in slopes.index if level in levels] or [ALL], cycle(COLORS)):
        line, trend = data[data["level"] == level], slopes.loc[level]
        color = GREY if level == MISSING else color
        axes.fill_between(line["time"], line["low"], line["high"], color=color, alpha=0.13, linewidth=0)
        axes.plot(line["time"], line["mean"], "o-", color=color, markersize=3, linewidth=1, label=level)
        ends = line["time"].iloc[[0, -1]].to_numpy()
        middle, mean = (np.average(line[name], weights=line["rows"]) for name in ("time", "mean"))
        axes.plot(ends, mean + trend["value"] * (ends - middle) / trends.unit_length, "--", color=color)
    # The band of a time with two rows would flatten everything else.
    drawn = data[data["level"].isin(levels if len(levels) else [ALL])]
    reach = np.ptp(drawn["mean"]) / 2 + np.nan_to_num((drawn["high"] - drawn["low"]).median())
    bottom, top = axes.get_ylim()
    if reach:
        axes.set_ylim(max(bottom, drawn["mean"].min() - reach), min(top, drawn["mean"].max() + reach))
    if trends.by:
        add_legend(axes)
    if found.view.kinds[time] == "date":
        show_dates(axes)
        data = data.assign(time=as_moments(data["time"]))
    return Plot(f"{target} over {time}", figure, data, f"By {trends.by}." if trends.by else "")


def by_category_section(found: Exploration) -> Section:
    trends = found.trends
    if trends.by_level.empty:
        return Section("By category", [])
    plots = [_by_level(found, target) for target in trends.by_level["target"].unique()[:_MOST_PLOTS]]
    return Section("By category", [*plots, None if found.view.by else Note("Choose another category with --by.")])


def _by_level(found: Exploration, target: str) -> Plot:
    data = found.trends.by_level[found.trends.by_level["target"] == target]
    quantity = target in found.view.targets
    labels = [f"{level} ({rows:,})" for level, rows in zip(data["level"], data["rows"], strict=True)]
    figure, axes = row_axes(labels, target if quantity else f"share with {target}")
    places = np.arange(len(data))
    caption = "The share of each level's rows, with a 95% interval."
    if quantity:
        axes.hlines(places, data["p5"], data["p95"], color=BLUE, alpha=0.4, linewidth=1)
        axes.hlines(places, data["p25"], data["p75"], color=BLUE, alpha=0.3, linewidth=11)
        axes.plot(data["median"], places, "|", color=BLUE, markersize=11, markeredgewidth=2)
        caption = "Blue: the median, middle half and middle 90%. Orange: the mean with its 95% interval."
    axes.hlines(places, data["low"], data["high"], color=ORANGE, linewidth=2)
    axes.plot(data["mean"], places, "o", color=ORANGE, markersize=4)
    axes.locator_params(axis="x", nbins=4)
    return Plot(f"{target} by {found.trends.by}", figure, data, caption)
