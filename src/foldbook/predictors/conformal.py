"""Prediction intervals from out-of-fold residuals: locally weighted conformal intervals (Lei et al. 2018)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from foldbook.core.weights import effective_size
from foldbook.metrics.intervals import variance_components
from foldbook.predictors.error_scale import ErrorCurve, fit_curves, growth, remoteness, scale_of

LEVEL = 0.95
_LEAST_ROWS_FOR_A_HORIZON = 100
# After this many rows that are not negative, the next one is with a chance under 1%.
_LEAST_ROWS_FOR_A_FLOOR = 100
_MOST_ROWS, _MOST_CELLS = 20_000, 2_000_000
_SLIGHT_WIDENING = 1.02
# In a forecaster's standard errors. It is above the normal 1.96 because real series have breaks.
_USUAL_MARGIN, _MOST_MARGIN, _ROWS_TO_OUTWEIGH = 2.2, 10, 200
# Sets the user's columns apart from those of the table of predictions.
_INPUT = "input:"


@dataclass(frozen=True, eq=False)
class Margins:
    """Half-widths of 95% intervals by target, and by horizon where there are enough residuals.

    They are in units of each row's scale: its target's `curves`, times the model's own `std` if it has one.
    The intervals of targets that were `never_negative` end at 0. A forecast's lead counts from `last_time`.
    """

    by_target: dict[str, float]
    by_horizon: dict[str, dict[float, float]]
    never_negative: tuple[str, ...]
    curves: dict[str, list[ErrorCurve]]
    last_time: float

    @classmethod
    def of(cls, table: pd.DataFrame, inputs: pd.DataFrame) -> Self | None:
        """`inputs` are the model's columns, indexed by `row`. None if the model's own error bars will do."""
        repeats, forward = table["repeat"].nunique(), "time" in table
        inputs = inputs[~inputs.index.duplicated()].select_dtypes(["number", "str", "category"])
        if forward:
            table = table.assign(lead=_leads(_days(table["time"]), table["fold"]))
        by_target, by_horizon, never_negative, curves, widest = {}, {}, [], {}, 1.0
        for target, rows in table.groupby("target"):
            errors = (rows["truth"] - rows["prediction"]) / _own_scale(rows)
            curves[target] = _curves(rows, errors.abs(), inputs, repeats)
            errors /= scale_of(curves[target], _columns(rows, inputs, rows["row"], curves[target]))
            first = rows["repeat"] == rows["repeat"].iloc[0]
            wider = max(_widening(errors[first], rows[name][first]) for name in ["cluster", "fold"][: 1 + forward])
            widest = max(widest, wider)
            by_target[target] = wider * _margin(errors.abs(), repeats, rows.get("weight"))
            if forward and "std" in table:
                by_target[target] = _steadied(by_target[target], len(rows))
            by_horizon[target] = {
                horizon: wider * _margin(each, repeats, rows.get("weight"))
                for horizon, each in (errors.abs().groupby(rows["horizon"]) if "horizon" in rows else ())
                if len(each) >= repeats * _LEAST_ROWS_FOR_A_HORIZON
            }
            if (forward or len(rows) >= repeats * _LEAST_ROWS_FOR_A_FLOOR) and rows["truth"].min() >= 0:
                never_negative.append(target)
        if "std" in table and not forward and widest < _SLIGHT_WIDENING and not any(curves.values()):
            return None
        last_time = float(_days(table["time"]).max()) if forward else math.nan
        return cls(by_target, by_horizon, tuple(never_negative), curves, last_time)

    def after(self, times: pd.Series) -> Self:
        """For forecasts that go on from these times."""
        return replace(self, last_time=float(np.fmax(self.last_time, _days(times).max())))

    def around(self, table: pd.DataFrame, frame: pd.DataFrame, time: str | None) -> tuple[pd.Series, pd.Series]:
        """The low and the high end for each row of `table`, which holds the predictions for `frame`."""
        margins = table["target"].map(self.by_target).astype(float)
        for target, by_horizon in self.by_horizon.items():
            if by_horizon:
                own = table["horizon"].map(by_horizon).where(table["target"] == target)
                margins = own.fillna(margins)
        frame = frame.reset_index(drop=True)
        lead = _days(frame[time]).to_numpy() - self.last_time if time in frame else math.nan
        for target, curves in self.curves.items():
            if curves and (own := table["target"] == target).any():
                margins[own] *= scale_of(curves, _columns(table[own].assign(lead=lead), frame, frame.index, curves))
        centre, margins = table["prediction"], margins * _own_scale(table)
        floors = centre.clip(upper=0).where(table["target"].isin(self.never_negative), -np.inf)
        return np.maximum(centre - margins, floors), centre + margins


def _steadied(margin: float, rows: int) -> float:
    """A fold's forecast errors move together, so a few folds say little against the forecaster's own error bars."""
    trust = rows / (rows + _ROWS_TO_OUTWEIGH)
    return float(min(margin, _MOST_MARGIN) ** trust * _USUAL_MARGIN ** (1 - trust))


def _own_scale(table: pd.DataFrame) -> pd.Series | float:
    return table["std"].clip(lower=1e-12) if "std" in table else 1.0


def _days(times: pd.Series) -> pd.Series:
    """Times that are numbers keep their own unit."""
    if times.dtype.kind == "M":
        return (times - pd.Timestamp(0, tz=times.dt.tz)) / pd.Timedelta(days=1)
    return pd.to_numeric(times, errors="coerce").astype(float)


def _leads(times: pd.Series, fold: pd.Series) -> pd.Series:
    """A fold's first rows are one usual step ahead of its training rows."""
    steps = np.diff(np.unique(times))
    return times - times.groupby(fold).transform("min") + (np.median(steps) if len(steps) else 1)


def _columns(table: pd.DataFrame, inputs: pd.DataFrame, rows: pd.Series, curves: Sequence[ErrorCurve]) -> pd.DataFrame:
    """The table with the inputs that the curves read."""
    names = [curve.column.removeprefix(_INPUT) for curve in curves if curve.column.startswith(_INPUT)]
    read = inputs.reindex(columns=names).loc[rows].add_prefix(_INPUT)
    return pd.concat([table, read.set_axis(table.index)], axis=1)


def _curves(rows: pd.DataFrame, sizes: pd.Series, inputs: pd.DataFrame, repeats: int) -> list[ErrorCurve]:
    count = len(rows) // repeats
    rows = rows[np.isfinite(sizes)]
    if len(rows) > (most := min(_MOST_ROWS, max(1000, _MOST_CELLS // (inputs.shape[1] + 1)))):
        rows = rows.sample(most, random_state=0)
    own = sizes[rows.index].to_numpy()
    curves = growth(own, rows["lead"]) if "lead" in rows else []
    # A model's own error bars already grow with the distance, and are corrected only where they clearly fail.
    if "similarity" in rows and "std" not in rows and own.any():
        unaided = (rows["truth"] - rows["truth"].median()).abs().mean()
        curves.append(remoteness(own, rows["similarity"], rows=min(count, len(rows)), unaided=unaided))
    likely = rows.filter(["prediction", "horizon", *["similarity"] * ("std" in rows)])
    others = inputs.loc[rows["row"]].add_prefix(_INPUT)
    clusters = rows["cluster"].to_numpy()
    return curves + fit_curves(own / scale_of(curves, rows), likely, others, clusters, min(count, len(rows)))


def _widening(errors: pd.Series, groups: pd.Series) -> float:
    """Errors that a subject's rows share are seen once for each subject, so their size is known less well.

    This is Student's quantile with Satterthwaite's degrees of freedom for the variance between and within
    subjects, over the one for independent rows.
    """
    parts = variance_components(errors.to_numpy(), groups.to_numpy())
    freedom = 1 / sum(share**2 / each for share, each in parts) if parts else len(errors)
    return max(1.0, float(stdtrit(freedom, (1 + LEVEL) / 2) / stdtrit(len(errors), (1 + LEVEL) / 2)))


def _margin(errors: pd.Series, repeats: int, weights: pd.Series | None) -> float:
    """The split-conformal quantile. Under 19 rows there is none, so normal errors are assumed."""
    sizes, mass = errors.to_numpy(), None if weights is None else weights[errors.index].to_numpy()
    count = max(1, round(len(sizes) if mass is None else effective_size(mass)) // repeats)
    rank = math.ceil((count + 1) * LEVEL)
    if rank <= count:
        return float(np.quantile(sizes, rank / count, method="inverted_cdf", weights=mass))
    return float(
        max(sizes.max(), stdtrit(count, (1 + LEVEL) / 2) * np.sqrt(np.average(np.square(sizes), weights=mass)))
    )
