"""A run's model as a search needs it: predictions, how unsure they are, and which of them err together."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from scipy.special import ndtri

from foldbook.core.arrays import Floats, Ints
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
        each, codes = self._untested(frame, response)
        return table.assign(**{MEAN: mean, SPREAD: np.sqrt(spread**2 + each * (codes >= 0).sum(axis=1))})

    def _spread(self, table: pd.DataFrame, response: Response) -> Floats:
        if response.code is not None:
            return np.full(len(table), _SPREAD_OF_A_PROBABILITY)
        if "std" in table:
            return np.array(table["std"], dtype=float)
        if "low" in table:
            return np.array((table["high"] - table["low"]) / (2 * ndtri((1 + LEVEL) / 2)), dtype=float)
        # A replay's models are not cross-validated, so they have no intervals.
        return np.full(len(table), self.measured[response.target].std(ddof=0))

    def covariance(self, frame: pd.DataFrame, response: Response, spread: Floats, *, noise: bool) -> Floats:
        """Of the errors of rows that have this `spread`, with or without the `noise` of a measurement."""
        if (process := self._process(response)) is None:
            return self._alike(frame) * np.outer(spread, spread)
        steps, estimator = process
        covariance = estimator.predict_covariance(steps.encoding.transform(frame).values)
        each, codes = self._untested(frame, response)
        # The process works on the scale that it learned on, which may be a logarithm.
        scales = np.sqrt(
            np.maximum(spread**2 - each * (codes >= 0).sum(axis=1), 1e-12 * spread**2) / covariance.diagonal()
        )
        if not noise:
            covariance[np.diag_indices_from(covariance)] -= 0.999 * getattr(estimator, "noise_", 0)
        covariance *= np.outer(scales, scales)
        for own in codes.T[(codes >= 0).any(axis=0)]:
            covariance += each * ((own[:, None] == own) & (own >= 0))
        return np.asarray(covariance)

    def _untested(self, frame: pd.DataFrame, response: Response) -> tuple[float, Ints]:
        """A model takes a new label for a missing one, and is too sure of it. So each gets an effect of its own.

        This is the variance of such an effect, and rows by categories with a code for each new label, or else -1.
        """
        schema = self.predictor.schema
        codes = [pd.factorize(frame[name].mask(frame[name].isin(seen)))[0] for name, seen in schema.levels.items()]
        variance = self.measured[response.target].var(ddof=0) * (response.code is None) / len(schema.needed)
        return float(variance), np.array(codes, dtype=int).reshape(-1, len(frame)).T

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
