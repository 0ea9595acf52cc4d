"""Prediction intervals for a skewed quantity, which reach further up than down."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from foldbook.features.log_scale import shift_for
from foldbook.predictors.conformal import Margins


@dataclass(frozen=True, eq=False)
class LogMargins:
    """`Margins` of the logs. By target, `shifts` are added before the log and `offsets` after it.

    The offset leads from the mean, which is what is predicted, to the middle of the values.
    """

    margins: Margins
    shifts: dict[str, float]
    offsets: dict[str, float]

    @classmethod
    def of(cls, table: pd.DataFrame, inputs: pd.DataFrame) -> Self | None:
        shifts = {
            target: shift_for(rows[["truth", "prediction"]].to_numpy(float).clip(0))
            for target, rows in table.groupby("target")
        }
        truth, prediction = (_logs(table, name, shifts) for name in ("truth", "prediction"))
        offsets = (truth - prediction).groupby(table["target"]).median().to_dict()
        margins = Margins.of(table.assign(truth=truth, prediction=prediction + table["target"].map(offsets)), inputs)
        return None if margins is None else cls(replace(margins, never_negative=()), shifts, offsets)

    def after(self, times: pd.Series) -> Self:
        return replace(self, margins=self.margins.after(times))

    def around(self, table: pd.DataFrame, frame: pd.DataFrame, time: str | None) -> tuple[pd.Series, pd.Series]:
        middle = _logs(table, "prediction", self.shifts) + table["target"].map(self.offsets).astype(float)
        ends = self.margins.around(table.assign(prediction=middle), frame, time)
        low, high = (np.exp(end) - table["target"].map(self.shifts).astype(float) for end in ends)
        return np.minimum(low.clip(lower=0), table["prediction"]), np.maximum(high, table["prediction"])


def _logs(table: pd.DataFrame, column: str, shifts: dict[str, float]) -> pd.Series:
    shifted = table[column].clip(lower=0) + table["target"].map(shifts).astype(float)
    return np.log(shifted.clip(lower=np.finfo(float).tiny))
