"""Subjects and visits."""

import numpy as np
import pandas as pd

from foldbook.core.arrays import Floats
from foldbook.exploration.profiles import histogram
from foldbook.exploration.subjects import Subjects
from foldbook.exploration.view import View
from foldbook.report.explore.axes import as_moments, draw_histogram
from foldbook.report.figures import Plot, add_legend, new_axes, show_dates
from foldbook.report.page import Block, Section, Table


def subjects_section(view: View, subjects: Subjects) -> Section:
    blocks: list[Block] = []
    one, many = view.word, f"{view.word}s"
    if len(subjects.visits):
        blocks.append(_spread(f"Rows for each {one}", subjects.visits.astype(float), "rows", many))
    if len(subjects.schedule):
        unit = "days" if view.kinds[str(view.time)] == "date" else view.time
        blocks.append(_spread("Follow-up", subjects.follow_up, f"{unit} from first row to last", many))
        seen = subjects.schedule[["time", "subjects"]].rename(columns={"subjects": many})
        blocks.append(_schedule(f"{many.capitalize()} seen", view, seen, many))
        if view.tables:
            shares = subjects.schedule.drop(columns=["rows", "subjects"])
            overall = ", ".join(f"{sampled.mean():.1%} have {name}" for name, sampled in view.sampled.items())
            blocks.append(_schedule("Visits with a sample", view, shares, "share", f"Of all visits, {overall}."))
    if len(variation := subjects.variation):
        shown = variation.set_axis(["Column", many.capitalize(), "Mean CV", f"Share of variance within {many}"], axis=1)
        caption = (
            f"Among {many} measured more than once. CV is the coefficient of variation within a {one}, for "
            f"positive values. A share of 0 means that the column never changes within a {one}."
        )
        blocks.append(Table(f"What varies most within {many}", shown, caption, most=10))
    return Section("Subjects and visits" if one == "subject" else many.capitalize(), blocks)


def _spread(title: str, values: Floats, label: str, counted: str) -> Plot:
    figure, axes = new_axes(label, counted, height=2.6)
    bins = draw_histogram(axes, histogram(np.sort(values), may_log=False))
    return Plot(title, figure, bins.rename(columns={"rows": counted}))


def _schedule(title: str, view: View, data: pd.DataFrame, label: str, caption: str = "") -> Plot:
    figure, axes = new_axes(str(view.time), label, height=2.6)
    for name in data.columns[1:]:
        axes.plot(data["time"], data[name], "o-", markersize=4, linewidth=0.8, label=name)
    axes.set_ylim(bottom=0)
    if data.shape[1] > 2:
        add_legend(axes)
    if view.kinds[str(view.time)] == "date":
        show_dates(axes)
        data = data.assign(time=as_moments(data["time"]))
    return Plot(title, figure, data, caption)
