"""Plots of held-out forecasts: over time, and by distance ahead."""

from collections.abc import Iterator

import pandas as pd

from foldbook.core.dataset import Dataset
from foldbook.data.series.keys import series_codes
from foldbook.data.series.steps import distance_bands
from foldbook.metrics.out_of_fold import Evaluation
from foldbook.report.figures import BLUE, GREY, ORANGE, WIDE, Plot, add_legend, new_axes, show_dates

_TIMES = 120


def forecast_plots(data: Dataset, evaluation: Evaluation, baseline: Evaluation, *, targets: int) -> Iterator[Plot]:
    """For the first `targets`. A cohort's are at its shortest horizon."""
    frame, table = data.frame[~data.frame.index.duplicated()], evaluation.table
    series = pd.Series(series_codes(frame, data.roles.keys), frame.index).loc[table["row"]].array
    table = table.assign(baseline=baseline.table["prediction"], series=series)
    horizon = ""
    if "horizon" in table:
        shortest = table["horizon"].min()
        table, horizon = table[table["horizon"] == shortest], f" at horizon {shortest:g}"
    for target, rows in list(table[table["repeat"] == 0].groupby("target", sort=False))[:targets]:
        suffix = f": {target}" if len(data.task.targets) > 1 else ""
        yield _over_time(rows, f"Over time{suffix}", str(data.roles.time), target, horizon)
        if (count := rows["series"].nunique()) > 1:
            sizes = rows.groupby("series")["truth"].agg(["size", "mean"]).sort_values("mean")
            fullest = sizes.index[sizes["size"] == sizes["size"].max()]
            own = rows[rows["series"] == fullest[len(fullest) // 2]]
            whose = f" of a series of middle size, one of {count:,}"
            yield _over_time(own, f"One series over time{suffix}", str(data.roles.time), target, whose)
        if "ahead" in rows and rows["ahead"].nunique() > 1:
            yield _by_distance(rows, target, suffix)


def _over_time(rows: pd.DataFrame, title: str, time: str, target: str, which: str) -> Plot:
    averaged = not rows["time"].is_unique
    # The mean of several intervals is no interval of the mean.
    columns = ["truth", "prediction", "baseline", *["low", "high"] * ("low" in rows and not averaged)]
    means = rows.groupby(["fold", "time"])[columns].mean()
    drawn = means.tail(_TIMES).reset_index()
    figure, axes = new_axes(time, target, width=WIDE, left=0.9)
    # An empty row breaks the lines after each fold, since the next forecast starts from newer values.
    breaks = drawn.drop_duplicates("fold", keep="last")[["time"]]
    lines, dots = pd.concat([drawn, breaks]).sort_index(kind="stable"), "." * drawn["fold"].is_unique
    axes.plot(lines["time"], lines["baseline"], f"{dots}--", color=GREY, linewidth=0.8, label="baseline")
    axes.plot(lines["time"], lines["prediction"], f"{dots}-", color=BLUE, linewidth=1.2, label="forecast")
    if "low" in lines:
        band = lines["time"], lines["low"], lines["high"]
        axes.fill_between(*band, color=BLUE, alpha=0.15, linewidth=0, label="95% interval")
    axes.plot(drawn["time"], drawn["truth"], "o", color=ORANGE, markersize=2.5, label="observed")
    if drawn["time"].dtype.kind == "M":
        show_dates(axes)
    axes.margins(y=0.12)
    add_legend(axes, "upper left", columns=4)
    caption = f"Held-out forecasts{which}, for the last {len(drawn):,} of {len(means):,} scored times."
    caption += " Rows of one time are averaged." * averaged
    caption += " Each line starts where its fold's training rows end." * (drawn["fold"].nunique() > 1)
    return Plot(title, figure, drawn, caption)


def _by_distance(rows: pd.DataFrame, target: str, suffix: str) -> Plot:
    errors = rows[["prediction", "baseline"]].sub(rows["truth"], axis=0).abs()
    errors = errors.rename(columns={"prediction": "forecast"})
    if "low" in rows:
        errors["coverage"] = rows["truth"].between(rows["low"], rows["high"])
    drawn = errors.groupby(distance_bands(rows["ahead"]).rename("steps_ahead")).mean().reset_index()
    figure, axes = new_axes("Steps ahead", f"Mean absolute error in {target}", left=0.9)
    bands = drawn["steps_ahead"].astype(str)
    axes.plot(bands, drawn["baseline"], "o--", color=GREY, markersize=3, linewidth=0.8, label="baseline")
    axes.plot(bands, drawn["forecast"], "o-", color=BLUE, markersize=3, linewidth=1.2, label="forecast")
    axes.set_ylim(0, 1.2 * drawn[["baseline", "forecast"]].max(axis=None) or 1)
    add_legend(axes, "upper left", columns=2)
    caption = "Errors by the number of time steps since the last training row."
    if "coverage" in drawn:
        caption += f" In this order, the 95% intervals hold {', '.join(map('{:.0%}'.format, drawn['coverage']))}."
    return Plot(f"Error by distance ahead{suffix}", figure, drawn, caption)
