"""The checks of every run. Each finding says what was seen and what to do."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from foldbook.core.arrays import Floats, Ints
from foldbook.core.dataset import Dataset
from foldbook.core.errors import some
from foldbook.core.findings import Finding, ranked
from foldbook.core.task import Label
from foldbook.core.weights import weights_at
from foldbook.data.privacy import Privacy
from foldbook.data.roles.spellings import labels_alike
from foldbook.data.roles.units import unit_word
from foldbook.evaluation.baselines import CONSTANT
from foldbook.evaluation.coefficients import separation
from foldbook.evaluation.leaks import giveaways
from foldbook.evaluation.result import Result
from foldbook.evaluation.row_order import drift
from foldbook.evaluation.sample_size import too_small

_FEW = 30
_LOPSIDED = 0.85
_LOW_COVERAGE = 0.9


def check(result: Result) -> tuple[Finding, ...]:
    """What was met while loading, and what the data and the scores show; the gravest first."""
    data = result.data
    scored = data.take(np.flatnonzero(~data.train_only)) if data.train_only.any() else data
    # A trend in time or a series' own level is no leak, and text and molecules have no levels to judge by.
    simple = [
        name
        for name in result.feature_columns
        if data.roles.features[name] in ("number", "category", "date")
        and name not in (data.roles.time, data.roles.series)
    ]
    categories = [name for name in simple if data.roles.features[name] == "category"]
    unproven, own = list(_no_better_than_baseline(result)), list(data.task.checks(result))
    shuffled = not data.forward and result.folds.scheme.kind != "given"
    return ranked(
        [
            *data.findings,
            *labels_alike(data.frame[categories], Privacy.of(data.frame, data.roles, data.units)),
            *giveaways(data, simple),
            *unproven,
            *separation(result.outcome.predictor),
            *(result.sites.findings() if result.sites else ()),
            *own,
            *(() if any(isinstance(each.facts, TooFew) for each in own) else too_small(result)),
            *(drift(scored, result.evaluation, predicts=not unproven) if shuffled else ()),
        ]
    )


@dataclass(frozen=True)
class NoGain:
    metric: str
    own: float | None
    baseline: float | None
    description: str
    ahead: bool
    advice: str

    def __str__(self) -> str:
        return (
            f"The model is {'not clearly' if self.ahead else 'no'} better than the baseline, {self.description} "
            f"({self.metric} {self.own:.4g} against {self.baseline:.4g}). {self.advice}"
        )


def _no_better_than_baseline(result: Result) -> Iterator[Finding]:
    metric, gain = result.metrics[result.baseline_metric], result.gain
    if gain.value is None or (gain.low is not None and gain.low > 0):
        return
    own, baseline = result.scores[metric.name].value, result.baseline_values[metric.name]
    if result.baseline.name == CONSTANT:
        advice = "These data do not show that it predicts. Add rows or more informative columns, or try another model."
    elif result.data.roles.horizon and "history" not in result.design.derived:
        advice = (
            "The model is not given the earlier outcomes. If they will be known when it is used, set "
            "features=history; if not, set baseline=dummy."
        )
    elif gain.value > 0:
        more = "More and shorter test periods (cv.folds)" if result.data.forward else "More subjects"
        advice = f"It may predict well, but its lead over that forecast could be chance. {more} would help to tell."
    else:
        advice = "That simple forecast does as well. Add more informative columns, or try another model."
    facts = NoGain(metric.label, own, baseline, result.baseline.description, gain.value > 0, advice)
    yield Finding("no_better_than_baseline", facts)


@dataclass(frozen=True)
class TooFew:
    """`count` independent `units`, in all or in the smallest of the `rare` classes."""

    count: int
    units: str
    rare: tuple[Label, ...] = ()
    features: int = 0

    def __str__(self) -> str:
        few = f"{self.count} independent {self.units}"
        if not self.rare:
            return (
                f"There are only {few}, so the score is unstable. Quote it with its interval, keep the model simple, "
                "and add data."
            )
        named = f"Classes {some(self.rare)} have as few as" if self.rare[1:] else f"Class {some(self.rare)} has only"
        return (
            f"{named} {few}, for {self.features:,} features: too few events for a stable model or score. Quote the "
            "interval, prefer model=linear with fewer features, and collect more cases."
        )


def few_rows(data: Dataset) -> Iterator[Finding]:
    if (count := len(pd.unique(data.units[~data.train_only]))) < _FEW:
        yield Finding("few_rows", TooFew(count, f"{unit_word(data)}s"))


def few_events(result: Result, codes: Ints, labels: Sequence[Label]) -> Iterator[Finding]:
    """`codes` are each row's position in `labels`. Rows with any other code do not count."""
    data = result.data
    scored = data.frame.index.isin(result.evaluation.table["row"]) & ~data.train_only
    counts = pd.Series(data.units[scored]).groupby(codes[scored]).nunique()
    counts = counts.reindex(range(len(labels)), fill_value=0).sort_values(kind="stable")
    features, least = result.feature_count, int(counts.iloc[0])
    if least < _FEW:
        rare = tuple(labels[code] for code in counts.index[counts < _FEW])
        facts = TooFew(least, f"{unit_word(data)}s", rare, features)
        yield Finding("few_events", facts, data.task.targets)


@dataclass(frozen=True)
class Imbalance:
    largest: Label
    share: float

    def __str__(self) -> str:
        return (
            f"The classes are imbalanced: always answering {some([self.largest])} has accuracy {self.share:.1%}, so "
            "accuracy means little. Judge by AUC, average precision and calibration. A decision threshold should "
            "reflect the costs of the two errors."
        )


def imbalance(data: Dataset) -> Iterator[Finding]:
    totals = np.bincount(data.y[~data.train_only, 0].astype(int), weights_at(data.weights, ~data.train_only))
    shares = totals / totals.sum()
    if shares.max() >= _LOPSIDED:
        yield Finding("class_imbalance", Imbalance(data.task.classes[shares.argmax()], shares.max()), data.task.targets)


@dataclass(frozen=True)
class NarrowIntervals:
    coverage: float

    def __str__(self) -> str:
        return (
            f"The model's 95% prediction intervals hold only {self.coverage:.0%} of the held-out values. Do not "
            "rely on them: let the model fit its noise, or use one whose intervals come from its residuals."
        )


def narrow_intervals(result: Result) -> Iterator[Finding]:
    coverage = result.scores.get("coverage")
    if coverage and coverage.value is not None and (coverage.high or 1) < _LOW_COVERAGE:
        yield Finding("narrow_intervals", NarrowIntervals(coverage.value))


@dataclass(frozen=True)
class FewAtRisk:
    horizon: float
    count: int

    def __str__(self) -> str:
        return (
            f"Only {self.count} independent rows are still followed at the horizon {self.horizon:g}, so the risks and "
            "scores there are unstable. Set an earlier one in dataset.horizons."
        )


def few_at_risk(data: Dataset, followed: Floats, horizons: Sequence[float]) -> Iterator[Finding]:
    for horizon in horizons:
        if (count := len(pd.unique(data.units[followed >= horizon]))) < min(_FEW, len(pd.unique(data.units)) / 10):
            yield Finding("few_at_risk", FewAtRisk(horizon, count), data.task.targets)
            return
