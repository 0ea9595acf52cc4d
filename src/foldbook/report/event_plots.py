"""Plots of several yes/no events together: the targets of a panel, or the cuts between ordered classes."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from foldbook.core.arrays import Floats, Ints, Mask
from foldbook.evaluation.risks import calibration_bins
from foldbook.report.class_plots import precision_plot, roc_plot
from foldbook.report.figures import COLORS, DOTTED, Plot, add_legend, new_axes

Events = Mapping[str, tuple[Mask, Floats, Ints, Floats | None]]
"""By name: the cases, the predicted risks, the clusters and any sampling weights."""


def event_plots(events: Events, which: str) -> Iterator[Plot]:
    """`which` starts each caption."""
    names = [name for name, (is_case, *_) in events.items() if 0 < is_case.sum() < len(is_case)]
    if len(names) > len(COLORS):
        which += f"{len(COLORS)} of {len(names)} are drawn. "
        names = [names[round(place)] for place in np.linspace(0, len(names) - 1, len(COLORS))]
    if names:
        curves = {name: (*events[name][:2], events[name][3]) for name in names}
        yield roc_plot(curves, None, which)
        yield precision_plot(curves, which)
        yield _calibration({name: events[name] for name in names}, which)


def _calibration(events: Events, which: str) -> Plot:
    figure, axes = new_axes("Predicted probability", "Observed share")
    parts = []
    for color, (name, event) in zip(COLORS, events.items(), strict=False):
        bins = calibration_bins(*event)
        axes.vlines(bins["predicted"], bins["low"], bins["high"], color=color, linewidth=1, alpha=0.3)
        axes.plot(bins["predicted"], bins["observed"], "o-", color=color, ms=3, linewidth=1, label=name)
        parts.append(bins.assign(curve=name))
    data = pd.concat(parts, ignore_index=True)
    top = float(data[["predicted", "observed"]].max().max())
    axes.plot([0, top], [0, top], **DOTTED)
    add_legend(axes, "upper left")
    return Plot("Calibration", figure, data, f"{which}The line is perfect calibration. Bars are 95% intervals.")
