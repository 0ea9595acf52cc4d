"""The scores of each site, as tables and a forest plot."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from foldbook.evaluation.sites import FEWEST_TO_POOL, Site, Sites
from foldbook.metrics import Metric
from foldbook.metrics.pooling import Pooled
from foldbook.report.figures import BLUE, DOTTED, GREY, ORANGE, WIDE, Plot, new_axes
from foldbook.report.labels import label_room, shortened
from foldbook.report.numbers import number, span, with_interval
from foldbook.report.page import Block, Table
from foldbook.report.score_plots import score_rows

_MOST_SITES, _GAP = 40, 0.3


def site_rows(sites: Sites) -> pd.DataFrame:
    each = sites.each.values()
    events = {"Events": [f"{site.events:,}" for site in each]} if next(iter(each)).events is not None else {}
    scores = {sites.metrics[name].label: [with_interval(site.scores[name]) for site in each] for name in sites.shown}
    return pd.DataFrame({"Site": list(sites.each), "Rows": [f"{site.rows:,}" for site in each], **events, **scores})


def pooled_rows(sites: Sites) -> pd.DataFrame:
    rows = [
        (
            sites.metrics[name].label,
            with_interval(found),
            span(found.prediction_low, found.prediction_high),
            number(found.tau) + ("" if found.scale == "plain" else f" ({found.scale})"),
            f"{found.i2:.0%}",
            found.sites,
        )
        for name, found in sites.pooled.items()
    ]
    return pd.DataFrame(rows, columns=["Across sites", "Pooled (95% interval)", "At a new site", "τ", "I²", "Sites"])


def site_blocks(sites: Sites | None) -> Iterator[Block]:
    if sites is None:
        return
    data = pd.concat(score_rows("metric", site.scores).assign(site=name) for name, site in sites.each.items())
    yield forest_plot(sites, data)
    caption = (
        "Each site is scored by a model trained on the others, with 95% intervals. A slope under 1 means that the "
        "predictions are too extreme. They are too low if observed / expected is above 1, or the intercept is above 0."
    )
    yield Table(f"Scores by '{sites.column}'", site_rows(sites), caption, data=data)
    if sites.pooled:
        caption = (
            "Random-effects means. 'At a new site' is a 95% prediction interval. τ is the standard deviation between "
            "sites. I² is the share of their variation that chance does not explain. A site is included if it has an "
            f"interval and {FEWEST_TO_POOL} or more independent rows."
        )
        yield Table("Pooled over sites", pooled_rows(sites), caption)


def forest_plot(sites: Sites, data: pd.DataFrame) -> Plot:
    largest = set(sorted(sites.each, key=lambda name: -sites.each[name].rows)[:_MOST_SITES])
    shown = {name: site for name, site in sites.each.items() if name in largest}
    names = [*(f"{shortened(name, 22)} ({site.rows:,})" for name, site in shown.items()), "Pooled"]
    left = label_room(names)
    figure, frame = new_axes(width=WIDE, height=1.0 + 0.25 * len(names), left=left)
    box, gap = frame.get_position(), _GAP / WIDE
    frame.remove()
    width = (box.width - 2 * gap) / 3
    for place, name in enumerate(sites.shown):
        axes = figure.add_axes((box.x0 + place * (width + gap), box.y0, width, box.height))
        _panel(axes, sites.metrics[name], list(shown.values()), sites.pooled.get(name))
        axes.set_yticks(range(len(names)), [] if place else names)
        axes.set_ylim(len(names) - 0.3, -0.7)
        axes.tick_params(labelsize=9, color=GREY)
        axes.tick_params(axis="y", length=0)
        axes.spines[["top", "right", "left"]].set_visible(False)
        axes.spines["bottom"].set_color(GREY)
    caption = (
        "Squares are sites, with their rows in brackets and 95% intervals, cut at the edges. The diamond is the pooled "
        "estimate with its interval, and its line the range to expect at a new site. Dotted lines mark the ideal, or "
        "guessing." + f" The {_MOST_SITES} largest sites." * (len(shown) < len(sites.each))
    )
    return Plot("Forest plot of the sites", figure, data, caption)


def _panel(axes: Axes, metric: Metric, sites: list[Site], mean: Pooled | None) -> None:
    scores, rows = [site.scores[metric.name] for site in sites], np.array([site.rows for site in sites])
    value, low, high = np.array([(each.value, each.low, each.high) for each in scores], dtype=float).T
    mark = metric.ideal if metric.ideal is not None else 0.5 if metric.range == "share" else 0.0
    ratio = metric.range == "positive"
    # The wild intervals of tiny sites must not squeeze the others.
    large = rows >= 0.25 * rows.max()
    wanted = np.r_[mark, value[rows >= FEWEST_TO_POOL], low[large], high[large]]
    wanted = np.log2(wanted[wanted > 0]) if ratio else wanted[np.isfinite(wanted)]
    room = max(0.25 * np.ptp(wanted), 0.5 if ratio else 0.05)
    ends = np.array([wanted.min() - room, wanted.max() + room])
    ends = 2**ends if ratio else ends.clip(0, 1) if metric.range == "share" else ends
    if ratio:
        axes.set_xscale("log")
    else:
        axes.locator_params(axis="x", nbins=5)
    at = np.arange(len(sites))
    axes.axvline(mark, **DOTTED)
    axes.hlines(at, low.clip(*ends), high.clip(*ends), color=BLUE, linewidth=1.2)
    inside = (value >= ends[0]) & (value <= ends[1])
    axes.scatter(value[inside], at[inside], 12 + 50 * rows[inside] / rows.max(), BLUE, marker="s", zorder=3)
    for beyond, end, marker in ((value < ends[0], ends[0], "<"), (value > ends[1], ends[1], ">")):
        axes.plot(np.full(beyond.sum(), end), at[beyond], marker, color=BLUE, markersize=4, clip_on=False)
    for place in at[np.isnan(value)]:
        axes.text(0.5, place, "n/a", transform=axes.get_yaxis_transform(), ha="center", va="center", color=GREY, size=8)
    if mean:
        last = len(sites)
        axes.hlines(last, *np.clip([mean.prediction_low, mean.prediction_high], *ends), color=ORANGE, linewidth=1)
        corners = [mean.low, mean.value, mean.high, mean.value]
        axes.fill(corners, last + np.array([0, -0.3, 0, 0.3]), color=ORANGE, linewidth=0)
    axes.set_xlim(*ends)
    axes.set_xlabel(metric.label, size=9)
