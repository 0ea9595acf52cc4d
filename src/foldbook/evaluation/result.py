"""Everything that is known about a finished run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import pandas as pd

from foldbook.core.dataset import Dataset
from foldbook.core.findings import Finding
from foldbook.core.formats import FORMAT_VERSION
from foldbook.core.weights import hash_weights
from foldbook.data.building import as_names
from foldbook.data.series.steps import distance_bands
from foldbook.evaluation.baselines import Baseline, baseline_metric, best_by_metric, levelled, strongest_baseline
from foldbook.evaluation.coefficients import coefficients, learning_curves
from foldbook.evaluation.comparison import Difference, paired_difference
from foldbook.evaluation.importance import importance_table
from foldbook.evaluation.private_terms import public_coefficients
from foldbook.evaluation.samples import count_rows, each_fold
from foldbook.evaluation.settings import RunDesign
from foldbook.evaluation.sites import Sites
from foldbook.evaluation.subgroups import subgroup_masks
from foldbook.evaluation.validation.development import Development
from foldbook.learners.interface import Outcome
from foldbook.metrics import Metric, Score
from foldbook.metrics.intervals import plain_scores
from foldbook.metrics.out_of_fold import Evaluation
from foldbook.predictors.predictor import Predictor
from foldbook.splits import Folds


@dataclass(frozen=True)
class Subgroup:
    """`baseline` is the baseline's value of the primary metric."""

    rows: int
    scores: dict[str, Score]
    baseline: float | None


@dataclass(frozen=True, eq=False)
class BlendedRun:
    """What the methods of a blend say of one of its runs."""

    design: RunDesign
    predictor: Predictor
    summary: Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class Result:
    """`plain` is the out-of-fold table of `baseline.model` on the same folds.

    `by` names the columns to score subgroups by, and `extra` holds further keys of metrics.json. The checks
    read a result, so `findings` is filled in afterwards. A recalibrated model has `inherited` the tables of its
    original. A blend of runs has its `members`, by name.
    """

    name: str
    design: RunDesign
    data: Dataset
    data_hash: str
    folds: Folds
    outcome: Outcome
    plain: Evaluation
    by: tuple[str, ...] = ()
    extra: Mapping[str, Any] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    inherited: Sequence[Development] = ()
    members: Mapping[str, BlendedRun] = field(default_factory=dict)

    @property
    def evaluation(self) -> Evaluation:
        return self.outcome.evaluation

    @property
    def metrics(self) -> Mapping[str, Metric]:
        return self.data.task.metrics

    @property
    def primary(self) -> str:
        return str(self.design.metric)

    @cached_property
    def scores(self) -> dict[str, Score]:
        return self.evaluation.scores()

    @cached_property
    def baseline(self) -> Baseline:
        return strongest_baseline(self.design, self.data, self.folds, self.plain)

    @cached_property
    def metric_baselines(self) -> dict[str, tuple[Baseline, float | None]]:
        return best_by_metric(self.baseline, self.scores, kept=(self.primary, self.baseline_metric))

    @cached_property
    def baseline_values(self) -> dict[str, float | None]:
        return {name: value for name, (_, value) in self.metric_baselines.items()}

    @property
    def baseline_metric(self) -> str:
        return baseline_metric(self.primary, self.data.task)

    @cached_property
    def gain(self) -> Difference:
        """How much better than the baseline the model is; positive is better."""
        name = self.baseline_metric
        pair = (self.evaluation, levelled(self.baseline.evaluation, self.scores[name].note))
        first, second = pair if self.metrics[name].higher_is_better else pair[::-1]
        gain, own = paired_difference(first, second, name), self.scores[name]
        if name not in ("auc", "c_index") or self.baseline_values[name] != 0.5 or own.low is None or own.high is None:
            return gain
        # Guessing has no sampling error, so the AUC's own interval applies, which is no point and stays below 1.
        return replace(gain, low=min(own.low - 0.5, gain.low or 0), high=own.high - 0.5)

    @property
    def feature_count(self) -> int:
        """With the derived columns."""
        return len(self.outcome.predictor.schema.roles.features)

    @property
    def feature_columns(self) -> list[str]:
        """The table's columns that the model was given."""
        chosen = self.design.columns
        return list(self.data.roles.features) if chosen is None else as_names(chosen)

    @cached_property
    def per_target(self) -> dict[str, dict[str, Score]]:
        """Empty for one target."""
        parts = self.evaluation.by("target") if len(self.data.task.targets) > 1 else {}
        return {target: parts[target].scores() for target in self.data.task.targets if target in parts}

    @cached_property
    def horizons(self) -> dict[str, Evaluation]:
        """The rows of each horizon. For a series, that is a band of steps ahead, such as "4-6"."""
        table = self.evaluation.table
        if "ahead" in table:
            return replace(self.evaluation, table=table.assign(band=distance_bands(table["ahead"]))).by("band")
        parts = self.evaluation.by("horizon") if "horizon" in table else {}
        return {f"{horizon:g}": part for horizon, part in parts.items()}

    @cached_property
    def per_horizon(self) -> dict[str, dict[str, Score]]:
        return {horizon: part.scores() for horizon, part in self.horizons.items()}

    @cached_property
    def per_fold(self) -> dict[str, list[float | None]]:
        """Each metric's value in each fold, repeat after repeat."""
        folds = list(each_fold(self.evaluation))
        return {name: [self.metrics[name].value([rows]) for rows in folds] for name in self.scores}

    @cached_property
    def per_subgroup(self) -> dict[str, dict[str, Subgroup]]:
        """By column, then by its value."""
        return {
            column: {
                name: self._subgroup(self.evaluation.where(mask), self.baseline.evaluation.where(mask))
                for name, mask in subgroup_masks(self.data, self.evaluation, column).items()
            }
            for column in self.by
        }

    @cached_property
    def sites(self) -> Sites | None:
        column = self.data.roles.site
        return Sites.of(column, self.data, self.folds, self.evaluation, self.primary) if column else None

    def _subgroup(self, own: Evaluation, baseline: Evaluation) -> Subgroup:
        scores = own.scores()
        return Subgroup(
            count_rows(own.table), scores, levelled(baseline, scores[self.primary].note).value(self.primary)
        )

    @cached_property
    def development(self) -> list[Development]:
        """The tables that the model has learned from."""
        return [*self.inherited, Development.of(self.data, self.outcome.predictor.schema)]

    @cached_property
    def importance(self) -> pd.DataFrame | None:
        return importance_table(self.outcome.inspections)

    @cached_property
    def coefficients(self) -> pd.DataFrame | None:
        """Of the model of all rows, as are `learning_curves`."""
        table = coefficients(self.outcome.predictor)
        return None if table is None else public_coefficients(table, self.outcome.predictor, self.data)

    @property
    def is_least_squares(self) -> bool:
        """Whether the coefficients come with standard errors."""
        return self.coefficients is not None and "std_error" in self.coefficients

    @cached_property
    def learning_curves(self) -> pd.DataFrame | None:
        return learning_curves(self.outcome.predictor)

    def summary(self, run_id: str | None) -> dict[str, Any]:
        """The contents of metrics.json."""
        data, scheme, own = self.data, self.folds.scheme, self.data.task.own_metric
        return {
            "format_version": FORMAT_VERSION,
            "run_id": run_id,
            "name": self.name,
            "dataset": data.name,
            "simulated": data.simulated,
            "data_hash": self.data_hash,
            "task": data.task.kind,
            "targets": list(data.task.targets),
            "classes": list(data.task.classes),
            "positive": data.task.positive,
            "task_details": {
                key: each for key, each in data.task.stored_fields.items() if key not in ("targets", "classes")
            },
            **({"own_metric": {"name": own.name, "higher_is_better": own.higher_is_better}} if own else {}),
            "rows": int((~data.train_only).sum()),
            "training_only_rows": int(data.train_only.sum()),
            "features": {name: data.roles.features[name] for name in self.feature_columns},
            "weight": data.roles.weight,
            "weight_hash": None if data.weights is None else hash_weights(data.weights),
            "primary": self.primary,
            "cv": {
                "kind": scheme.kind,
                "group": self.folds.group,
                "time": data.roles.time if data.forward else None,
                "folds": len(self.folds) // scheme.repeats,
                "repeats": scheme.repeats,
                "hash": self.folds.hash,
            },
            "metrics": plain_scores(self.scores),
            "baseline": self.baseline_values,
            "baseline_name": self.baseline.name,
            "baseline_description": self.baseline.description,
            "per_target": {target: plain_scores(scores) for target, scores in self.per_target.items()},
            "per_horizon": {horizon: plain_scores(scores) for horizon, scores in self.per_horizon.items()},
            "per_fold": self.per_fold,
            "per_subgroup": {
                column: {
                    name: {"rows": part.rows, "metrics": plain_scores(part.scores)} for name, part in parts.items()
                }
                for column, parts in self.per_subgroup.items()
            },
            "sites": self.sites and self.sites.to_dict(),
            "notes": list(data.notes),
            "findings": [finding.to_dict() for finding in self.findings],
            **self.extra,
        }
