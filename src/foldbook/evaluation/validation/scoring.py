"""A validation's scores, beside those of the development."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from foldbook.core.dataset import Dataset
from foldbook.core.findings import Finding, ranked
from foldbook.core.task import Task
from foldbook.data.series.naive import RemembersOutcomes
from foldbook.evaluation.baselines import CONSTANT, Baseline, loss_of, naive_baselines
from foldbook.evaluation.calibration import calibration, calibration_metrics
from foldbook.evaluation.samples import count_rows
from foldbook.evaluation.subgroups import subgroup_masks
from foldbook.evaluation.validation.curves import pairs_of
from foldbook.evaluation.validation.labelled import clusters_of, subject_columns
from foldbook.evaluation.validation.shift import Shift
from foldbook.learners.cross_validation import fold_table
from foldbook.metrics import Metric, Score
from foldbook.metrics.intervals import NO_TRAINING, plain_scores
from foldbook.metrics.out_of_fold import Evaluation
from foldbook.predictors.predictor import Predictor
from foldbook.splits import Fold

AVERAGE = "the average of the development data"
_COPIED = "format_version task targets classes positive task_details own_metric features primary simulated"
# The usual rule of thumb for a validation: this many rows with the event, and as many without.
_ENOUGH = 100


class FrozenEvaluation(Evaluation):
    """Of one fitted model, so that only the sampling of the scored rows is uncertain."""

    @cached_property
    def inflation(self) -> float:
        return NO_TRAINING

    def scores(self) -> dict[str, Score]:
        return super().scores() | calibration(self)


def metrics_of(task: Task) -> dict[str, Metric]:
    return {**task.metrics, **calibration_metrics(task)}


def frozen_evaluation(predictor: Predictor, data: Dataset) -> FrozenEvaluation:
    everything = Fold(0, 0, np.empty(0, dtype=int), np.arange(len(data)))
    # The drift that a series' interval allows for is that of a future stretch, and here the stretch is given.
    held = replace(data, forward=False)
    table = fold_table(predictor.fitted.predict(data.frame), held, everything, clusters_of(data))
    if predictor.margins is not None:
        ends = predictor.tabulate(data.frame).loc[table.index, ["low", "high"]]
        table = table.drop(columns="std", errors="ignore").assign(**ends)
    return FrozenEvaluation.of([table], data.task)


def constant_of(development: Evaluation, evaluation: FrozenEvaluation) -> FrozenEvaluation:
    """Every row gets the development's class shares, or else its mean prediction."""
    task, old, table = evaluation.task, development.table, evaluation.table
    keys = [name for name in ("target", "horizon") if name in table]
    shares = {name: old["truth"] == label for name, label in zip(task.probability_columns, task.classes, strict=False)}
    means = pd.DataFrame(shares or old[["prediction"]]).astype(float).groupby([old[key] for key in keys]).mean()
    constant = table[keys].join(means, on=keys)[means.columns]
    if shares:
        constant["prediction"] = pd.Index(task.classes).take(constant.to_numpy().argmax(axis=1))
    return replace(evaluation, table=table.drop(columns=["std", "threshold"], errors="ignore").assign(**constant))


def change_of(new: Score, old: Score) -> Score:
    """`new` less `old`, from independent rows. The interval combines theirs, however skewed (Newcombe's way)."""
    if new.value is None or old.value is None:
        return Score(None)
    value = new.value - old.value
    if new.low is None or new.high is None or old.low is None or old.high is None:
        return Score(value)
    below = float(np.hypot(new.value - new.low, old.high - old.value))
    return Score(value, value - below, value + float(np.hypot(new.high - new.value, old.value - old.low)))


def verdict_of(change: Score, metric: Metric) -> str:
    if change.low is None or change.high is None:
        return "unknown"
    if change.low <= 0 <= change.high:
        return "no clear change"
    return "better" if (change.low > 0) == metric.higher_is_better else "worse"


@dataclass(frozen=True, eq=False)
class Scoring:
    """
    Attributes:
        run: The metrics.json of the run whose model is scored; `development` is its out-of-fold table.
        trained_on: How many rows were left out of `data` because the model knew them.
        shifts: None if the run has nothing to compare with.
    """

    run: Mapping[str, Any]
    development: Evaluation
    data: Dataset
    evaluation: FrozenEvaluation
    trained_on: int
    shifts: Sequence[Shift] | None
    by: Sequence[str]

    def summary(self) -> dict[str, Any]:
        """Most of metrics.json. It has no `cv`, by which a training run is known."""
        run, data, evaluation, primary = self.run, self.data, self.evaluation, self.run["primary"]
        metrics, scores = metrics_of(data.task), evaluation.scores()
        before = calibration(self.development) | {name: Score(**each) for name, each in run["metrics"].items()}
        before = {name: before[name] for name in scores if name in before}
        changes = {name: change_of(scores[name], each) for name, each in before.items()}
        verdict = verdict_of(changes.get(primary, Score(None)), metrics[primary])
        baseline = self._baseline()
        simple = baseline.evaluation
        parts = {key: evaluation.by(key) if key in evaluation.table else {} for key in ("target", "horizon")}
        return {
            "name": f"{run['name']}, validated on {data.name}",
            "dataset": data.name,
            **{key: run[key] for key in _COPIED.split() if key in run},
            "outcome": data.task.describe(data.y),
            "rows": len(data),
            "subjects": len(pd.unique(data.units)),
            "has_subjects": bool(subject_columns(data)),
            "trained_on_rows": self.trained_on,
            "metrics": plain_scores(scores),
            "development": plain_scores(before),
            "change": plain_scores(changes),
            "verdict": verdict,
            "baseline": {name: simple.value(name) if name in simple.metric_names else None for name in scores},
            "baseline_description": baseline.description,
            "per_target": _of_parts(parts["target"] if len(data.task.targets) > 1 else {}),
            "per_horizon": _of_parts({f"{horizon:g}": part for horizon, part in parts["horizon"].items()}),
            "per_subgroup": {column: self._subgroups(column) for column in self.by},
            "columns": None if self.shifts is None else [asdict(shift) for shift in self.shifts],
            "findings": [each.to_dict() for each in ranked([*data.findings, *self._few_events()])],
        }

    def _baseline(self) -> Baseline:
        """A constant, or a subject's own past if that is stronger and the run stood beside it too."""
        constant = Baseline(CONSTANT, AVERAGE, constant_of(self.development, self.evaluation))
        if not isinstance(self.data.reshape, RemembersOutcomes) or self.run.get("baseline_name") == CONSTANT:
            return constant
        rows = np.arange(len(self.data))
        rivals = naive_baselines(self.data, [Fold(0, 0, rows, rows)], constant.evaluation)
        return min([constant, *rivals], key=lambda each: loss_of(each.evaluation, self.run["primary"]))

    def _subgroups(self, column: str) -> dict[str, Any]:
        masks = subgroup_masks(self.data, self.evaluation, column)
        parts = {name: self.evaluation.where(mask) for name, mask in masks.items()}
        return {
            name: {"rows": count_rows(part.table), "metrics": plain_scores(part.scores())}
            for name, part in parts.items()
        }

    def _few_events(self) -> Iterator[Finding]:
        counts = {
            f"{'have' if value else 'lack'} {pairs.outcome}": len(pd.unique(pairs.cluster[own]))
            for pairs in pairs_of(self.evaluation)
            for value, own in ((1, pairs.observed == 1), (0, (pairs.observed == 0) & (pairs.weights > 0)))
            if pairs.are_risks
        } or {"were scored": len(pd.unique(self.data.units))}
        if counts[what := min(counts, key=counts.__getitem__)] < _ENOUGH:
            message = (
                f"Only {counts[what]:,} independent rows or subjects {what}. With fewer than {_ENOUGH}, a real drop or "
                "a miscalibration is easily missed, so read the intervals and not just the scores."
            )
            yield Finding("few_events" if len(counts) > 1 else "few_rows", message)


def _of_parts(parts: Mapping[str, Evaluation]) -> dict[str, Any]:
    return {name: plain_scores(part.scores()) for name, part in parts.items()}
