"""The default scale of a cohort's target: the model learns what the subject's own past does not explain."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from foldbook.core.arrays import Floats, Ints
from foldbook.core.dataset import Dataset
from foldbook.features.visits.history import last_of
from foldbook.features.visits.past_forecast import OF_THE_MIDDLE, Aim, Past, PastForecast, on_scale

_AIMS: dict[str | None, Aim] = {"mae": "median", "smape": "relative", "smape_plus1": "relative", "rmsle": "log"}
# Their results are read in the target's own units: a constant, or coefficients.
_PLAIN_MODELS = ("dummy", "ols", "glm")
_MOST_STEPS, _LEAST_SUBJECTS, _MOST_ROWS, _PARTS = 60, 5, 20_000, 5
_SHARES = [(0.0, 0.0), (0.5, 0.0), *((1.0, share) for share in (0, 0.25, 0.5, 0.75, 1))]


@dataclass(eq=False)
class ChangeFromPast:
    """A prediction is the last value, plus a share of `PastForecast`'s change, plus a share of the model's.

    `checked` sets the shares on held-out rows, so that a part that does not beat the last value is left out.

    Attributes:
        steps: For each target with few values, those values, if the median is wanted. The median is one of them.
        bends: The size from which the changes that the model learns are compressed.
        shares: By target, and for rows without and with a past: the two shares, and an offset.
    """

    aim: Aim = field(default="mean", init=False)
    forecasts: dict[str, PastForecast] = field(default_factory=dict, init=False)
    steps: dict[str, Floats] = field(default_factory=dict, init=False)
    shares: dict[str, Floats] = field(default_factory=dict, init=False)
    bends: dict[str, float] = field(default_factory=dict, init=False)
    ceilings: dict[str, float] = field(default_factory=dict, init=False)
    wording: ClassVar[str] = "a forecast from the target's own past (which the model corrects)"

    def suited(self, data: Dataset, model: str, metric: str | None) -> Self | None:
        """Aimed at the metric. None where the model is to learn the target itself, with its past as features."""
        has_past = data.task.predicts_quantity and last_of(data.task.targets[0]) in data.frame
        if not has_past or metric == "poisson_deviance" or model.rpartition(".")[2] in _PLAIN_MODELS:
            return None
        self.aim = _AIMS.get(metric, "mean")
        return None if self.aim == "log" and (data.y < 0).any() else self

    def fit_transform(self, data: Dataset) -> Floats:
        columns = []
        for target, values in zip(data.task.targets, data.y.T, strict=True):
            past, truth = Past.of(data.frame, target, self.aim), on_scale(values, self.aim)
            forecast = PastForecast.fit(past, truth, data, self.aim)
            self.forecasts[target], self.shares[target] = forecast, np.array([[1.0, 1, 0], [1, 1, 0]])
            self.ceilings[target] = float(np.nanmax(truth, initial=0))
            left = (truth - forecast.last(past) - forecast.change(past)) / forecast.spread(past)
            if self.aim in OF_THE_MIDDLE and (sizes := np.abs(left[np.abs(left) > 0])).size:
                # The model learns a mean, and rare jumps would pull that far from the median.
                self.bends[target] = bend = 2 * float(np.median(sizes))
                left = bend * np.arcsinh(left / bend)
            columns.append(left)
        return np.column_stack(columns)

    def inverse(self, frame: pd.DataFrame, predictions: Floats) -> Floats:
        columns = []
        for target, guesses in zip(self.forecasts, predictions.T, strict=True):
            past = Past.of(frame, target, self.aim)
            guesses = self._unbent(target, guesses)
            shares = self.shares[target][1 * ~np.isnan(past.last)].T
            columns.append(self._mixed(target, past, self.forecasts[target].change(past), guesses, shares))
        return np.column_stack(columns)

    def _unbent(self, target: str, guesses: Floats) -> Floats:
        bend = self.bends.get(target)
        return guesses if bend is None else np.asarray(bend * np.sinh(np.clip(guesses / bend, -6, 6)))

    def _mixed(
        self, target: str, past: Past, change: Floats, guesses: Floats, shares: Sequence[float] | Floats
    ) -> Floats:
        forecast, (of_past, of_model, offset) = self.forecasts[target], shares
        last = forecast.last(past)
        values = last + of_past * change + (of_model * guesses + offset) * forecast.spread(past)
        if self.aim == "log":
            # An error far out on the log scale would become an enormous one.
            return np.asarray(np.expm1(np.clip(values, 0, np.maximum(last, self.ceilings[target]) + 1)))
        if (steps := self.steps.get(target)) is None:
            return np.asarray(values)
        nearest = steps[np.searchsorted((steps[1:] + steps[:-1]) / 2, values)]
        return np.asarray(np.where((values < steps[0]) | (values > steps[-1]), values, nearest))

    def checked(self, held: Dataset, guesses: Floats, loss: Callable[[Floats, Floats], Floats] | None) -> Self:
        """From what the model guessed for rows that it had not seen. Without a `loss`, errors are squared."""
        done = copy.deepcopy(self)
        for target, truth, own in zip(self.forecasts, held.y.T, guesses.T, strict=True):
            values = np.unique(truth[~np.isnan(truth)])
            if self.aim in OF_THE_MIDDLE and 1 < len(values) <= min(_MOST_STEPS, len(truth) / 5):
                done.steps[target] = values
            has_past = held.frame[last_of(target)].notna().to_numpy()
            for kind in (True, False):
                rows = np.flatnonzero((has_past == kind) & ~np.isnan(truth))
                rows = rows[:: 1 + len(rows) // _MOST_ROWS]
                if len(np.unique(held.units[rows])) >= _LEAST_SUBJECTS:
                    done.shares[target][int(kind)] = done._best(
                        target, held.take(rows), truth[rows], self._unbent(target, own[rows]), loss
                    )
        return done

    def _best(
        self,
        target: str,
        held: Dataset,
        truth: Floats,
        guesses: Floats,
        loss: Callable[[Floats, Floats], Floats] | None,
    ) -> tuple[float, float, float]:
        past, forecast = Past.of(held.frame, target, self.aim), self.forecasts[target]
        scaled, change = on_scale(truth, self.aim), np.zeros(len(held))
        for own in (pd.factorize(held.units)[0] % _PARTS == part for part in range(_PARTS)):
            change[own] = PastForecast.fit(past, np.where(own, np.nan, scaled), held, self.aim).change(past)[own]
        left = (scaled - forecast.last(past) - change) / forecast.spread(past)
        counts = forecast.spread(past) if self.aim == "median" else None
        candidates, losses = [], []
        for of_past, of_model in _SHARES:
            # The model has learned a mean, which lies off the median if the errors are skewed.
            offset = (
                float(np.quantile(left - of_model * guesses, 0.5, weights=counts, method="inverted_cdf"))
                if of_model and self.aim in OF_THE_MIDDLE
                else 0.0
            )
            candidates.append((of_past, of_model, offset))
            values = self._mixed(target, past, change, guesses, candidates[-1])
            values = np.maximum(values, 0) if target in held.task.never_negative else values
            losses.append(loss(truth, values) if loss else np.square(on_scale(values, self.aim) - scaled))
        weighted = np.array(losses) * (1 if held.weights is None else held.weights)
        return candidates[_surest_gain(weighted, held.units)]


def _surest_gain(losses: Floats, subjects: Ints) -> int:
    """The row of `losses` that gains most on the first, less one standard error among the subjects."""
    codes = pd.factorize(subjects)[0]
    gains = np.array([np.bincount(codes, losses[0] - each) for each in losses])
    return int(np.argmax(gains.mean(axis=1) - gains.std(axis=1) / np.sqrt(gains.shape[1])))
