"""A fitted recipe, which takes raw rows."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Protocol, Self

import numpy as np
import pandas as pd

from foldbook.core.arrays import Mask
from foldbook.core.errors import UnfamiliarRowsWarning
from foldbook.core.predictions import Predictions
from foldbook.core.task import Task
from foldbook.features.encoding import Encoding
from foldbook.features.log_scale import LogScale
from foldbook.features.protocols import TargetScale
from foldbook.features.series.forecast import Forecast
from foldbook.predictors.conformal import Margins
from foldbook.predictors.estimators import TargetEstimator
from foldbook.predictors.log_margins import LogMargins
from foldbook.predictors.newer_values import continued, newer_rows, require_earlier
from foldbook.predictors.postprocess import Postprocess
from foldbook.predictors.schema import HISTORY, Schema
from foldbook.predictors.tables import long_table
from foldbook.predictors.unfamiliar import Unfamiliar


class Fitted(Protocol):
    """Whatever predicts from modelling rows, such as `Steps` or a blend of several."""

    def predict(self, frame: pd.DataFrame) -> Predictions: ...

    def problems(self, frame: pd.DataFrame) -> pd.Series | None:
        """For each row the reason why it cannot be predicted, or missing; None if there can be none."""


@dataclass(frozen=True, eq=False)
class Steps:
    """The fitted features, estimators and post-processing of one recipe."""

    task: Task
    encoding: Encoding
    heads: Sequence[TargetEstimator]
    scale: TargetScale | None
    postprocess: Postprocess

    def predict(self, frame: pd.DataFrame) -> Predictions:
        return self.predict_matrix(self.encoding.transform(frame).values, frame)

    def predict_matrix(self, X: object, frame: pd.DataFrame) -> Predictions:
        """For rows of `frame` that are already encoded."""
        raw = self.task.predict(self.heads, X)
        if not self.task.predicts_quantity:
            return self.postprocess.called(raw)
        values, std = raw.values, raw.std
        if isinstance(self.scale, Forecast):
            values, std = self.scale.with_spread(frame, values)
        elif self.scale is not None:
            # Symmetric error bars do not suit a skewed quantity, which gets `LogMargins`.
            std = None if isinstance(self.scale, LogScale) else std
            if std is not None:
                std = np.abs(self.scale.inverse(frame, values + std) - self.scale.inverse(frame, values - std)) / 2
            values = self.scale.inverse(frame, values)
        values = self.task.bounded(values, rescaled=self.scale is not None)
        return Predictions(self.postprocess(values, self.task), std=std)

    def problems(self, frame: pd.DataFrame) -> pd.Series | None:
        return self.encoding.problems(frame)

    @property
    def selected_columns(self) -> set[str] | None:
        """Those that a lasso has left a coefficient; None for other models."""
        lassos = [head.estimator for head in self.heads if getattr(head.estimator, "selects_", False)]
        kept = (self.encoding.features[at].source for each in lassos for at in np.flatnonzero(each.coef_.any(axis=0)))
        return set(kept) if lassos else None


@dataclass(frozen=True, eq=False)
class Predictor:
    """`margins` come from the out-of-fold table, for a regressor whose own error bars are missing or do not hold."""

    schema: Schema
    fitted: Fitted
    margins: Margins | LogMargins | None = None

    @property
    def task(self) -> Task:
        return self.schema.task

    @property
    def threshold(self) -> float | None:
        """The risk above which a row is called positive, if one was set or chosen."""
        return self._postprocess.threshold

    @property
    def _postprocess(self) -> Postprocess:
        return getattr(self.fitted, "postprocess", Postprocess())

    def predict(self, rows: pd.DataFrame, tables: Mapping[str, pd.DataFrame] | None = None) -> pd.DataFrame:
        """One row for each of `rows` (and each target and horizon, if several), in order and with their index.

        Columns match by name. `tables` are the side tables of a data set that joins several, or a
        forecaster's newer values as `history`. Values far outside the
        training range, and unseen labels, give an `UnfamiliarRowsWarning`.
        """
        return self.predict_checked(rows, tables or {})[0]

    def predict_checked(
        self, rows: pd.DataFrame, tables: Mapping[str, pd.DataFrame]
    ) -> tuple[pd.DataFrame, list[str | None]]:
        """What `predict` gives, and beside each prediction the warning that concerns it, or None."""
        predictor, frame = self.reading(rows, tables)
        unfamiliar = Unfamiliar(predictor.schema, trained=self.schema)
        marked = unfamiliar.add(frame).repeat(self.task.lines_per_row)
        if message := " ".join(unfamiliar.warnings()):
            warnings.warn(message, UnfamiliarRowsWarning, stacklevel=3)
        table = predictor.tabulate(frame)
        return table.set_axis(rows.index.take(table["row"])), [message if each else None for each in marked]

    def updated(self, history: pd.DataFrame) -> Self:
        """A forecaster that goes on from these newer values of its series. The model itself is not trained again."""
        return self._after(newer_rows(self.schema, history))

    def _after(self, newer: pd.DataFrame) -> Self:
        fitted = continued(self.fitted, newer)
        schema = self.schema
        levels = {
            name: pd.Index(seen).union(newer[name].unique(), sort=False).array if name in schema.roles.keys else seen
            for name, seen in schema.levels.items()
        }
        margins = self.margins and self.margins.after(newer[schema.roles.time])
        return replace(self, fitted=fitted, margins=margins, schema=replace(schema, levels=levels))

    def reading(self, rows: pd.DataFrame, tables: Mapping[str, pd.DataFrame]) -> tuple[Self, pd.DataFrame]:
        """The predictor, with any newer values in the table `history`, and the modelling rows."""
        if HISTORY not in tables or self.schema.roles.horizon:
            return self, self.schema.modelling_rows(rows, tables)
        newer = newer_rows(self.schema, tables[HISTORY])
        frame = self.schema.modelling_rows(rows, {name: each for name, each in tables.items() if name != HISTORY})
        require_earlier(self.schema, newer, frame)
        return self._after(newer), frame

    def tabulate(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The table of predictions for modelling rows, unchecked."""
        reasons = self.fitted.problems(frame)
        usable = np.ones(len(frame), dtype=bool) if reasons is None else reasons.isna().to_numpy()
        table = long_table(self._predictions(frame, usable), frame, self.task, self.schema.roles)
        table = self.schema.with_similarity(table, frame)
        if self.margins is not None:
            low, high = self.margins.around(table, frame, self.schema.roles.time)
            table = table.drop(columns=["low", "high"], errors="ignore")
            at = table.columns.get_loc("prediction") + 1
            table.insert(at, "low", low)
            table.insert(at + 1, "high", high)
        each = self.task.lines_per_row
        if reasons is not None:
            if table["prediction"].dtype.kind != "f":
                table["prediction"] = table["prediction"].convert_dtypes()
            table["prediction"] = table["prediction"].where(usable.repeat(each))
            table["reason"] = pd.array(np.repeat(reasons.to_numpy(), each), dtype="str")
        table = table if len(self.task.targets) > 1 else table.drop(columns="target")
        carried = [name for name in (*self.schema.carried, *self.schema.roles.of_kind("smiles")) if name in frame]
        for place, name in enumerate(carried, start=1):
            table.insert(place, f"input_{name}" if name in table else name, frame[name].repeat(each).array)
        return table

    def _predictions(self, frame: pd.DataFrame, usable: Mask) -> Predictions:
        if len(frame) and usable.all():
            return self.fitted.predict(frame)
        blank = self._postprocess.called(self.task.unknown(len(frame)))
        if not usable.any():
            return blank if self.margins is None else replace(blank, std=None)
        filled = {}
        for name, values in vars(self.fitted.predict(frame[usable])).items():
            if values is not None:
                filled[name] = getattr(blank, name)
                filled[name][usable] = values
        return Predictions(**filled)
