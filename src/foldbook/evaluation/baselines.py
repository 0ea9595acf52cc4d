"""What a score stands beside: the strongest forecast that needs no model."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from foldbook.core.arrays import Floats, Ints
from foldbook.core.dataset import Dataset
from foldbook.core.errors import UserError
from foldbook.core.settings import require_choice
from foldbook.core.task import Task
from foldbook.core.weights import relative, weights_at
from foldbook.data.series.naive import NaiveForecast, naive_forecasts
from foldbook.evaluation.settings import BaselineSettings, RunDesign
from foldbook.metrics import Score
from foldbook.metrics.classification import POOLED
from foldbook.metrics.out_of_fold import Evaluation
from foldbook.predictors.tables import long_table
from foldbook.splits import Fold, Folds

CONSTANT = "dummy"
_AUTO, _ONE_CLASS = "auto", "one_class"
_MOST_CLASSES = 20
# The metrics of the class that is answered. Sensitivity and specificity mean something only as a pair.
_OF_ANSWERS = ("accuracy", "balanced_accuracy", "f1", "mcc", "kappa", "mae")
_NEEDS = {
    "last_value": "dataset=cohort or cv=forward",
    "seasonal_naive": "cv=forward, with more than one time in a year",
    "seasonal_mean": "cv=forward, with a quantity at more than one time in a year",
    "series_mean": "cv=forward, with several series of a quantity",
}


@dataclass(frozen=True, eq=False)
class Baseline:
    """`name` is stable, for scripts. `evaluation` has the model's rows and folds.

    `rivals` are the other forecasts that `baseline=auto` tried.
    """

    name: str
    description: str
    evaluation: Evaluation
    rivals: Sequence["Baseline"] = ()


def baseline_metric(primary: str, task: Task) -> str:
    """The primary metric, unless that needs error bars, which a baseline lacks."""
    return task.loss_metric if task.metrics[primary].needs_std else primary


def loss_of(baseline: Evaluation, primary: str) -> float:
    """What baselines are ranked by. One that cannot be scored comes last."""
    metric = baseline.task.metrics[baseline_metric(primary, baseline.task)]
    return np.inf if (value := baseline.value(metric.name)) is None else metric.loss(value)


def forecasts_for(wanted: str | None, data: Dataset) -> list[NaiveForecast]:
    """Those that `baseline.naive` asks for."""
    if wanted is None:
        return []
    require_choice(wanted, [_AUTO, *_NEEDS], setting="baseline.naive")
    offered = naive_forecasts(data) if data.task.recurs else []
    chosen = [each for each in offered if wanted in (_AUTO, each.name)]
    if not chosen and wanted != _AUTO:
        raise UserError(f"baseline={wanted} needs {_NEEDS[wanted]}. Use baseline=auto.")
    # Of a date's seasons the year is meant; numbers name none, so the strongest is taken.
    dated = data.roles.time and pd.api.types.is_datetime64_any_dtype(data.frame[data.roles.time])
    return chosen[:1] if wanted != _AUTO and dated else chosen


def require_baseline(settings: BaselineSettings, data: Dataset) -> None:
    """Refuse one that cannot apply. `auto` always can."""
    if settings.naive != _AUTO:
        forecasts_for(settings.naive, data)


def naive_baselines(
    data: Dataset, folds: Iterable[Fold], fallback: Evaluation, *, wanted: str | None = _AUTO
) -> list[Baseline]:
    """`fallback` stands in for the rows that have no past."""
    return [
        Baseline(forecast.name, forecast.description, evaluation)
        for forecast in forecasts_for(wanted, data)
        if (evaluation := _evaluated(forecast, data, folds, fallback))
    ]


def strongest_baseline(design: RunDesign, data: Dataset, folds: Folds, fitted: Evaluation) -> Baseline:
    """`fitted` is the out-of-fold table of `baseline.model`, which also stands in where nothing is known yet.

    Choosing on the scored rows favours the baseline, so the model's gain errs on the low side.
    """
    own = Baseline(CONSTANT, data.task.constant_name, fitted)
    if name := design.baseline.own:
        own = Baseline(name, f"the model of baseline={name}", fitted)
    rivals = naive_baselines(data, folds, fitted, wanted=design.baseline.naive)
    auto = design.baseline.naive == _AUTO
    others = [own, *rivals, *_one_answer(fitted, _likely_answers(fitted))] if auto else []
    if auto and design.metric != data.task.default_metric:
        rivals += _one_answer(fitted, range(min(len(data.task.classes), _MOST_CLASSES)))
    if not rivals:
        return replace(own, rivals=others[1:])

    def loss(baseline: Baseline) -> float:
        evaluation = baseline.evaluation
        if baseline is own and design.metric in ("auc", "average_precision"):
            evaluation = levelled(evaluation, evaluation.score(design.metric).note)
        return loss_of(evaluation, design.metric)

    # A season that the past is too short for repeats a later, plainer forecast, whose name is then the true one.
    best = min([*[own] * auto, *rivals[::-1]], key=loss)
    return replace(best, rivals=[each for each in others if each is not best])


def best_by_metric(
    baseline: Baseline, scores: Mapping[str, Score], *, kept: Sequence[str]
) -> dict[str, tuple[Baseline, float | None]]:
    """Each metric's strongest forecast and its value. `baseline` was chosen for the `kept` ones, and wins ties."""
    found = {}
    for name, score in scores.items():
        metric = baseline.evaluation.task.metrics[name]
        best, value = baseline, levelled(baseline.evaluation, score.note).value(name)
        for rival in () if name in kept or metric.needs_threshold or metric.ideal is not None else baseline.rivals:
            if rival.name == _ONE_CLASS and name not in _OF_ANSWERS:
                continue
            other = levelled(rival.evaluation, score.note).value(name)
            if value is not None and other is not None and metric.loss(other) < metric.loss(value) - 1e-9:
                best, value = rival, other
        found[name] = best, value
    return found


def _likely_answers(constant: Evaluation) -> list[int]:
    """The classes that can be best under a built-in metric: the commonest, the median, and either of two."""
    if (count := len(constant.task.classes)) <= 2:
        return list(range(count))
    rows = constant.repeats[0]
    sizes = np.bincount(rows.truth.astype(int), rows.weights)
    return sorted({int(sizes.argmax()), int(np.searchsorted(sizes.cumsum(), sizes.sum() / 2))})


def _one_answer(constant: Evaluation, codes: Sequence[int]) -> list[Baseline]:
    """Under F1 or a cost, always answering a rare class can beat always answering the commonest."""
    task = constant.task
    labels = [task.classes[code] for code in codes] if task.target_kind == "category" and len(task.targets) == 1 else ()
    return [
        Baseline(
            _ONE_CLASS, f"always answering '{label}'", replace(constant, table=constant.table.assign(prediction=label))
        )
        for label in labels
    ]


def levelled(baseline: Evaluation, note: str | None) -> Evaluation:
    """Pooled ranks would score the shifts of a constant between folds, which run against the truth."""
    if note != POOLED:
        return baseline
    columns = baseline.task.probability_columns or ["prediction"]
    if (baseline.table.groupby(["repeat", "fold", *baseline.task.lines])[columns[-1]].nunique() > 1).any():
        return baseline
    return replace(baseline, table=baseline.table.assign(**dict.fromkeys(columns, 0.5)))


def _evaluated(
    forecast: NaiveForecast, data: Dataset, folds: Iterable[Fold], fallback: Evaluation
) -> Evaluation | None:
    """None if it knows nothing of any scored row."""
    parts, frame = [], data.frame[[data.roles.horizon] if data.roles.horizon else []]
    for fold in folds:
        guesses = forecast.guess(fold.test, fold.train)
        shares = partial(_what_followed, data, forecast, fold.train, fold.test, guesses)
        predictions = data.task.from_earlier(guesses, shares)
        table = long_table(predictions, frame.iloc[fold.test], data.task, data.roles)
        table = table.assign(repeat=fold.repeat, known=np.isfinite(guesses).ravel())
        parts.append(table[~np.isnan(data.y[fold.test]).ravel()])
    table = Evaluation.of(parts, data.task).table
    if not table["known"].any():
        return None
    columns = ["prediction", *data.task.probability_columns]
    mixed = {name: table[name].where(table["known"], fallback.table[name]) for name in columns}
    return replace(fallback, table=fallback.table.drop(columns=["low", "high", "std"], errors="ignore").assign(**mixed))


def _what_followed(data: Dataset, forecast: NaiveForecast, train: Ints, test: Ints, guesses: Floats) -> Floats:
    """The shares of the classes after each earlier class, at each horizon, in the training rows; target by target.

    Certainty that a class stays would be a straw man under log loss. One row of prior keeps every share above 0.
    """
    rows, shares = np.r_[train, test], []
    weights = relative(weights_at(data.weights, train))
    for earlier, y in zip(np.vstack([forecast.guess(train, train), guesses]).T, data.y[train].T, strict=True):
        keys, known = pd.DataFrame({"earlier": earlier}), np.flatnonzero(~np.isnan(y))
        if data.roles.horizon:
            keys["horizon"] = data.frame[data.roles.horizon].to_numpy()[rows]
        states = keys.groupby(list(keys), dropna=False).ngroup().to_numpy()
        counts = np.zeros((states.max() + 1, len(data.task.classes)))
        np.add.at(counts, (states[known], y[known].astype(int)), 1 if weights is None else weights[known])
        counts += counts.sum(axis=0) / len(known) if len(known) else 1
        shares.append((counts / counts.sum(axis=1, keepdims=True))[states[len(train) :]])
    return np.hstack(shares)
