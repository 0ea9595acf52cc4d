"""Giving a fitted forecaster the values that came after its training rows."""

import copy
from dataclasses import replace
from typing import Any

import pandas as pd

from foldbook.core.errors import UserError, some
from foldbook.data.series.keys import series_labels
from foldbook.features.series.forecast import Forecast
from foldbook.features.series.lags import Lags
from foldbook.predictors.schema import HISTORY, Schema


def newer_rows(schema: Schema, rows: pd.DataFrame) -> pd.DataFrame:
    """As modelling rows with their targets. A row with no value says nothing."""
    targets = list(schema.task.targets)
    if not schema.roles.time or not schema.task.predicts_quantity:
        raise _no_memory()
    frame = schema.modelling_rows(rows, {})
    if missing := [name for name in targets if name not in frame]:
        raise UserError(f"The newer values need the target {some(missing)}, beside the columns of a forecast.")
    frame = frame.assign(**schema.task.clean(frame)).dropna(subset=targets, how="all")
    if (repeated := frame.duplicated([*schema.roles.keys, schema.roles.time])).any():
        raise UserError(
            f"Rows {some(frame.index[repeated])} of the newer values (counted from 0) repeat an earlier row's time. "
            "Give one row for each series and time, summed or averaged as the training rows were."
        )
    return frame


def require_earlier(schema: Schema, newer: pd.DataFrame, frame: pd.DataFrame) -> None:
    """A forecast that has seen its own answer is none."""
    keys, time = schema.roles.keys, schema.roles.time
    ends = newer[time].groupby(series_labels(newer, keys)).max().reindex(series_labels(frame, keys))
    if (seen := frame[time].to_numpy() <= ends.to_numpy()).any():
        raise UserError(
            f"Rows {some(frame.index[seen])} (counted from 0) are not later than the last of the newer values. "
            f"Forecast later times, or end the table '{HISTORY}' before these."
        )


def continued(fitted: Any, frame: pd.DataFrame) -> Any:
    """A copy of a recipe's steps, or of a blend of several, that forecasts onward from `frame`."""
    if members := getattr(fitted, "members", None):
        return replace(fitted, members=[continued(each, frame) for each in members])
    steps, scale = getattr(getattr(fitted, "encoding", None), "steps", []), getattr(fitted, "scale", None)
    if not isinstance(scale, Forecast) and not any(isinstance(encoder, Lags) for encoder, _ in steps):
        raise _no_memory()
    if frame.empty:
        return fitted
    y, encoding = fitted.task.y(frame), copy.copy(fitted.encoding)
    encoding.steps = [(each.after(frame, y) if isinstance(each, Lags) else each, adapter) for each, adapter in steps]
    if isinstance(scale, Forecast):
        scale = scale.after(frame, y, fitted.task.predict(fitted.heads, encoding.transform(frame).values).values)
    return replace(fitted, encoding=encoding, scale=scale)


def _no_memory() -> UserError:
    return UserError("This model has no use for newer values. Train one with features=series or features=lags.")
