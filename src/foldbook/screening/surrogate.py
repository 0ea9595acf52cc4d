"""A run's model as a search needs it: predictions, how unsure they are, and which of them err together."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from scipy.special import ndtri

from foldbook.core.arrays import Floats
from foldbook.predictors.conformal import LEVEL
from foldbook.predictors.predictor import Fitted, Predictor, Steps
from foldbook.screening.goal import Response

MEAN, SPREAD = "expected", "spread"
# A classifier says nothing of the error in its probabilities. One size for all keeps their order.
_SPREAD_OF_A_PROBABILITY = 0.1
# Without a Gaussian process, candidates count as alike within about this share of each column's range.
_LENGTH = 0.2


@dataclass(frozen=True, eq=False)
class Surrogate:
    """`measured` holds each target's measurements by candidate key."""

    predictor: Predictor
    measured: Mapping[str, pd.Series]

    def knows_its_error(self, response: Response) -> bool:
        """Whether it is less sure of the candidates that are far from the measured ones."""
        return self._process(response) is not None

    def beliefs(self, frame: pd.DataFrame, table: pd.DataFrame, response: Response) -> pd.DataFrame:
        """The response's columns of the `table` of predictions for `frame`, with the `MEAN` and `SPREAD` to score."""
        task, schema = self.predictor.task, self.predictor.schema
        table = (table[table["target"] == response.target] if len(task.targets) > 1 else table).reset_index(drop=True)
        carried = [*schema.carried, *schema.roles.of_kind("smiles")]
        others = ["row", "target", "reason", "prediction", "threshold", *task.probability_columns]
        others += [f"input_{name}" if f"input_{name}" in table else name for name in carried]
        table = table[[response.column, *(name for name in table if name not in others)]]
        mean, spread = table[response.column].to_numpy(float, na_value=np.nan, copy=True), self._spread(table, response)
        if "std" not in table and (process := self._process(response)) and (usable := ~np.isnan(mean)).any():
            # A blend's other members stay level between and beyond the measurements, so they cannot steer a search.
            own = process[0].predict(frame[usable])
            if own.std is not None:
                position = task.targets.index(response.target)
                mean[usable], spread[usable] = own.values[:, position], own.std[:, position]
        return table.assign(**{MEAN: mean, SPREAD: spread})

    def _spread(self, table: pd.DataFrame, response: Response) -> Floats:
        if response.code is not None:
            return np.full(len(table), _SPREAD_OF_A_PROBABILITY)
        if "std" in table:
            return table["std"].to_numpy(float, copy=True)
        if "low" in table:
            return np.array((table["high"] - table["low"]) / (2 * ndtri((1 + LEVEL) / 2)), dtype=float)
        # A replay's models are not cross-validated, so they have no intervals.
        return np.full(len(table), self.measured[response.target].std(ddof=0))

    def correlation(self, frame: pd.DataFrame, response: Response, *, noise: bool) -> tuple[Floats, Floats]:
        """Between the rows' errors, and each row's share of its spread. Without `noise`, that share is below 1."""
        if (process := self._process(response)) is None:
            return self._alike(frame), np.ones(len(frame))
        steps, estimator = process
        covariance = estimator.predict_covariance(steps.encoding.transform(frame).values)
        whole = covariance.diagonal().copy()
        if not noise:
            np.fill_diagonal(covariance, whole - 0.999 * getattr(estimator, "noise_", 0))
        deviations = np.sqrt(covariance.diagonal())
        return covariance / np.outer(deviations, deviations), deviations / np.sqrt(whole)

    def _alike(self, frame: pd.DataFrame) -> Floats:
        schema = self.predictor.schema
        widths = pd.Series(schema.ranges.high - schema.ranges.low, index=schema.ranges.names)
        numbers = [name for name in widths.index[widths > 0] if name in schema.numbers]
        points = frame[numbers].astype(float) / widths[numbers]
        points = points.fillna(points.mean()).fillna(0).to_numpy()
        distances = cdist(points, points, "sqeuclidean")
        for name in (name for name in schema.needed if name not in schema.numbers):
            codes = pd.factorize(frame[name])[0]
            distances += codes[:, None] != codes
        return np.asarray(np.exp(-distances / (2 * _LENGTH**2 * len(schema.needed))))

    def _process(self, response: Response) -> tuple[Steps, Any] | None:
        return _process_in(self.predictor.fitted, self.predictor.task.targets.index(response.target))


def _process_in(fitted: Fitted, position: int) -> tuple[Steps, Any] | None:
    """The estimator that gives a covariance, with its steps: the model itself, or a member of its blend."""
    if isinstance(fitted, Steps):
        estimators = (head.estimator for head in fitted.heads if position in head.outputs)
        return next(((fitted, each) for each in estimators if hasattr(each, "predict_covariance")), None)
    return next(filter(None, (_process_in(member, position) for member in getattr(fitted, "members", ()))), None)
