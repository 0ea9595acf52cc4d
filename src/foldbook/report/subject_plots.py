"""A subject's visits, with the forecasts that were made from them."""

from collections.abc import Iterator
from itertools import cycle

import numpy as np
import pandas as pd

from foldbook.core.dataset import Dataset
from foldbook.data.cells import as_numbers
from foldbook.data.cohort.timeline import clock
from foldbook.data.cohort.visits import Visits
from foldbook.features.derivations import with_derived
from foldbook.metrics.out_of_fold import Evaluation
from foldbook.predictors.predictor import Predictor
from foldbook.report.figures import COLORS, GREY, WIDE, Plot, add_legend, new_axes, show_dates

_SHOWN = {"A typical subject": 0.5, "A subject with large errors": 0.9}
_MOST_FORECASTS = 400


def subject_plot(
    title: str, visits: pd.DataFrame, forecasts: pd.DataFrame, cohort: Visits, *, caption: str, dated: bool = True
) -> Plot:
    """`visits` is one subject's part of a source table, and `forecasts` has one target's predictions for its rows.

    Unless `dated`, dates become days since the first visit, which do not tell who the subject is.
    """
    target, times = forecasts["target"].iloc[0], pd.Series(clock(cohort.keys(visits)[cohort.time]), visits.index)
    hidden = cohort.dates and not dated
    times -= times.min() * hidden
    values = as_numbers(visits[target]) if target in visits else np.nan
    seen = pd.DataFrame({"time": times, "observed": values}).dropna().sort_values("time")
    ahead = forecasts.filter(["horizon", "prediction", "low", "high"])
    ahead.insert(0, "time", times.loc[forecasts["row"]].to_numpy() + forecasts["horizon"])
    ahead = ahead.sort_values(["horizon", "time"])

    figure, axes = new_axes("Days since the first visit" if hidden else cohort.time, target, width=WIDE, left=0.9)
    axes.plot(
        seen["time"], seen["observed"], "o-", color="black", markersize=4, linewidth=0.8, label="observed", zorder=3
    )
    horizons = ahead.groupby("horizon")
    # Forecasts for one time stand side by side.
    nudges = 0.005 * np.ptp(ahead["time"]) * (np.arange(len(horizons)) - (len(horizons) - 1) / 2)
    for (horizon, own), color, nudge in zip(horizons, cycle(COLORS[:6]), nudges):
        label = f"forecast {horizon:g}{' days' * cohort.dates} ahead" if horizon else "prediction at the visit"
        axes.plot(own["time"] + nudge, own["prediction"], "D", color=color, markersize=4, label=label)
        if "low" in own:
            axes.vlines(own["time"] + nudge, own["low"], own["high"], color=color, linewidth=2, alpha=0.35)
    if cohort.dates and dated:
        show_dates(axes)
    bottom, top = axes.get_ylim()
    axes.set_ylim(bottom, top + 0.15 * (top - bottom))
    if "low" in ahead:
        axes.plot([], [], "|", color=GREY, markersize=10, markeredgewidth=2, label="95% prediction interval")
    add_legend(axes, "upper left", columns=min(4, len(horizons) + 2))
    drawn = pd.concat([seen, ahead], ignore_index=True)
    if cohort.dates and dated:
        drawn["time"] = pd.to_datetime(drawn["time"], unit="D").dt.round("s")
    bars = " Bars are 95% prediction intervals." * ("low" in ahead)
    return Plot(title, figure, drawn, f"{caption} Each forecast stands at the time that it is for.{bars}")


def held_out_subjects(data: Dataset, evaluation: Evaluation, predictor: Predictor) -> Iterator[Plot]:
    """For the report: two subjects' out-of-fold forecasts of the first target. Neither is named."""
    if not isinstance(cohort := data.reshape, Visits):
        return
    table = evaluation.table
    table = table[(table["repeat"] == table["repeat"].min()) & (table["target"] == data.task.targets[0])]
    subjects = cohort.keys(data.source)[cohort.group]
    whose = subjects.loc[table["row"]].to_numpy()
    errors = (table["truth"] - table["prediction"]).abs().groupby(whose, sort=False).agg(["mean", "size"])
    ranked = errors[errors["size"] >= errors["size"].median()].sort_values("mean", kind="stable").index
    for title, rank in _SHOWN.items() if len(ranked) else ():
        subject = ranked[int(rank * len(ranked))]
        own = _with_intervals(table[whose == subject].head(_MOST_FORECASTS), data, predictor)
        caption = f"Held-out forecasts. Of the subjects with many visits, {rank:.0%} have smaller errors."
        yield subject_plot(title, data.source[subjects == subject], own, cohort, caption=caption, dated=False)


def _with_intervals(forecasts: pd.DataFrame, data: Dataset, predictor: Predictor) -> pd.DataFrame:
    if predictor.margins is None:
        return forecasts
    keys = pd.MultiIndex.from_arrays([data.frame.index, data.frame[data.roles.horizon]])
    frame = data.frame.iloc[keys.get_indexer(pd.MultiIndex.from_frame(forecasts[["row", "horizon"]]))]
    frame = with_derived(predictor.schema.derivations, frame, data.source, data.task, data.roles)
    low, high = predictor.margins.around(forecasts, frame, data.roles.time)
    return forecasts.assign(low=low, high=high)
