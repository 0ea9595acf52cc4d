"""Decision curves: the net benefit of acting on a risk, at each threshold."""

import pandas as pd

from foldbook.report.figures import BLUE, GREY, ORANGE, Plot, add_legend, new_axes


def decision_curve(title: str, benefit: pd.DataFrame, *, risk: str, event_rate: float, last: float) -> Plot:
    """`risk` names what the thresholds are of, and the axis ends at `last`."""
    figure, axes = new_axes(f"{risk} above which one would act", "Net benefit")
    axes.plot(benefit["threshold"], benefit["model"], color=BLUE, label="Model")
    axes.plot(benefit["threshold"], benefit["treat_all"], color=ORANGE, linewidth=1, label="Act on all")
    axes.axhline(0, color=GREY, linewidth=1, label="Act on none")
    axes.set_xlim(0, last)
    axes.set_ylim(-0.25 * event_rate, 1.35 * event_rate)
    add_legend(axes, "upper right")
    return Plot(title, figure, benefit, "The model is useful at the thresholds where its line is the highest.")
