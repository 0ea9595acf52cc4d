"""How many times something happened."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pandas as pd
from scipy.special import kl_div

from foldbook.core.arrays import Floats
from foldbook.core.errors import UserError, some
from foldbook.core.predictions import Predictions
from foldbook.metrics import Metric, named_metrics
from foldbook.tasks.regression import Regression

if TYPE_CHECKING:
    from foldbook.learners.blending.weights import BlendLoss
    from foldbook.metrics.out_of_fold import Evaluation
    from foldbook.predictors.estimators import TargetEstimator
    from foldbook.predictors.postprocess import Postprocess
    from foldbook.predictors.training_set import TrainingSet
    from foldbook.report.figures import Plot

# A model of squared errors may say 0 or less, and so call impossible what then happens. It says this instead.
_LEAST_RATE = 0.05


@dataclass(frozen=True)
class AtLeast:
    floor: float

    def __call__(self, values: Floats) -> Floats:
        return np.maximum(values, self.floor)


class Count(Regression):
    """A prediction is the expected count. Models that declare `count` learn its logarithm by a Poisson loss."""

    kind = "count"
    link = "log"
    loss_metric = "poisson_deviance"
    coefficient_unit = "Log rate ratio"
    model_names: ClassVar[Mapping[str, str]] = {
        **Regression.model_names,
        "linear": "L2-penalised Poisson regression",
        "glm": "Poisson regression",
        "lightgbm": "gradient-boosted trees for counts",
        "catboost": "gradient-boosted trees for counts",
    }

    def clean(self, frame: pd.DataFrame) -> pd.DataFrame:
        counts = super().clean(frame)
        for name, values in counts.items():
            if len(odd := values[(values < 0) | (values % 1 > 0)].unique()):
                raise UserError(
                    f"A count is a whole number from 0, but '{name}' has {some(odd.tolist(), most=3)}. If that stands "
                    "for a missing value, list it in dataset.read.missing; for a quantity, set dataset.task=regression."
                )
        return counts

    def fit(self, rows: TrainingSet, y: Floats, after: Postprocess, *, rescaled: bool) -> list[TargetEstimator]:
        if rescaled or after.curves or rows.model.joint:
            # What is learned is then no single count.
            rows = rows.posing(Regression(self.targets))
        heads = super().fit(rows, y, after, rescaled=rescaled)
        if rescaled or after.loss(rows.metric, rescaled=False):
            return heads
        floors = _LEAST_RATE * np.minimum(1, np.nanmean(y, axis=0) + 1 / len(y))
        # A Poisson model too says 0, if the training rows hold nothing else.
        return [
            head
            if rows.kind == self.kind and np.nansum(y[:, head.outputs])
            else replace(head, decisions=[AtLeast(floor) for floor in floors[head.outputs].tolist()])
            for head in heads
        ]

    def predict(self, heads: Sequence[TargetEstimator], X: Any) -> Predictions:
        """Without a model's own error bars, which are symmetric."""
        return Predictions(np.hstack([head.predict(X) for head in heads]))

    @property
    def never_negative(self) -> tuple[str, ...]:
        return self.targets

    def bounded(self, values: Floats, *, rescaled: bool) -> Floats:
        return np.maximum(values, _LEAST_RATE if rescaled else 0)

    def blend_loss(self, outputs: Floats, y: Floats, metric: str) -> BlendLoss:
        if metric not in ("", self.loss_metric):
            return super().blend_loss(outputs, y, metric)
        counts, rates = y[~np.isnan(y)], outputs[:, ~np.isnan(y)] + 1e-9
        # Counts that vary more than Poisson's say less, and the prior on the weights should know.
        dispersion = max(1.0, 2 * float(kl_div(counts, rates).mean(axis=1).min()))
        return rates, lambda mixed: (kl_div(counts, mixed) / dispersion, (1 - counts / mixed) / dispersion)

    @property
    def standard_metrics(self) -> Mapping[str, Metric]:
        return named_metrics(
            self.loss_metric, *(each for each in super().standard_metrics.values() if not each.needs_std)
        )

    @property
    def default_metric(self) -> str:
        return self.loss_metric

    def plots(self, evaluation: Evaluation, *, threshold: float) -> Iterator[Plot]:
        from foldbook.report.count_plots import count_plots
        from foldbook.report.run_plots import MOST_TARGETS

        rows, shown = evaluation.repeats[0], self.targets[:MOST_TARGETS]
        for place, target in enumerate(shown):
            if (own := (rows.target == place) & np.isfinite(rows.prediction)).any():
                yield from count_plots(rows.take(own), target, suffix=f": {target}" * (len(shown) > 1))
        yield from super().plots(evaluation, threshold=threshold)

    def describe(self, y: Floats) -> str:
        return f"the count{'s' * (len(self.targets) > 1)} {some(self.targets)}"
