"""Recalibration as a learner, so that the one cross-validation scores it."""

from dataclasses import dataclass, replace
from typing import Self

from foldbook.core.dataset import Dataset
from foldbook.features.spec import Features
from foldbook.predictors.postprocess import Postprocess
from foldbook.predictors.predictor import Predictor
from foldbook.predictors.recalibration import Recalibrated


@dataclass(frozen=True, eq=False)
class Recalibration:
    """It takes rows that already have the derived columns of `original`, which has seen none of them.

    `postprocess` holds the original's settings. If they have a goal for the threshold, it is chosen again.
    """

    original: Predictor
    metric: str
    postprocess: Postprocess

    @property
    def features(self) -> Features:
        return Features()

    def prepare(self, data: Dataset) -> Dataset:
        return data

    def check(self, data: Dataset) -> None:
        """Every task has a link."""

    def with_seed(self, seed: int) -> Self:
        return self

    def fit(self, data: Dataset, *, threads: int = 1) -> Predictor:
        fitted = Recalibrated.fit(self.original.fitted, data, metric=self.metric)
        if self.postprocess.goal:
            # The line keeps the ranking, so these rows' risks are not flattered by it.
            risks = fitted.predict(data.frame).outputs
            fitted = replace(fitted, postprocess=self.postprocess.chosen(data.y, risks, data.weights))
        return Predictor(self.original.schema, fitted)
