"""Everything that is known about a finished run."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

from foldbook.core.dataset import Dataset
from foldbook.core.findings import Finding
from foldbook.core.formats import FORMAT_VERSION
from foldbook.metrics import Score
from foldbook.metrics.classification import POOLED
from foldbook.splits import Folds
from foldbook.training.cross_validation import Outcome
from foldbook.training.evaluation import Evaluation


@dataclass(frozen=True, eq=False)
class Result:
    """`config` repeats the run. `baseline` is the baseline's out-of-fold table on the same folds."""

    name: str
    config: dict[str, Any]
    data: Dataset
    data_hash: str
    folds: Folds
    outcome: Outcome
    baseline: Evaluation
    findings: tuple[Finding, ...] = ()

    @property
    def evaluation(self) -> Evaluation:
        return self.outcome.evaluation

    @property
    def primary(self) -> str:
        return str(self.config["metric"])

    @cached_property
    def scores(self) -> dict[str, Score]:
        return self.evaluation.scores()

    @cached_property
    def baseline_values(self) -> dict[str, float | None]:
        values = {name: self.baseline.value(name) for name in self.scores}
        # Pooled ranks would score the shifts of a constant between folds, which run against the truth.
        if pooled := [name for name, score in self.scores.items() if score.note == POOLED]:
            level = self.baseline.table.assign(**dict.fromkeys(self.data.task.probability_columns, 0.5))
            values |= {name: replace(self.baseline, table=level).value(name) for name in pooled}
        return values

    @cached_property
    def per_target(self) -> dict[str, dict[str, Score]]:
        """Empty for one target."""
        parts = self.evaluation.by("target") if len(self.data.task.targets) > 1 else {}
        return {target: parts[target].scores() for target in self.data.task.targets if target in parts}

    @cached_property
    def per_horizon(self) -> dict[float, dict[str, Score]]:
        parts = self.evaluation.by("horizon") if "horizon" in self.evaluation.table else {}
        return {horizon: part.scores() for horizon, part in parts.items()}

    @cached_property
    def per_fold(self) -> dict[str, list[float | None]]:
        """Each metric's value in each fold, repeat after repeat."""
        parts = self.evaluation.by("repeat", "fold").values()
        return {name: [part.value(name) for part in parts] for name in self.scores}

    def summary(self, run_id: str | None) -> dict[str, Any]:
        """The contents of metrics.json."""
        data, scheme = self.data, self.folds.scheme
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
            "rows": int((~data.train_only).sum()),
            "training_only_rows": int(data.train_only.sum()),
            "features": dict(data.roles.features),
            "primary": self.primary,
            "cv": {
                "kind": scheme.kind,
                "group": self.folds.group,
                "time": data.roles.time if data.forward else None,
                "folds": len(self.folds) // scheme.repeats,
                "repeats": scheme.repeats,
                "hash": self.folds.hash,
            },
            "metrics": _plain(self.scores),
            "baseline": self.baseline_values,
            "per_target": {target: _plain(scores) for target, scores in self.per_target.items()},
            "per_horizon": {f"{horizon:g}": _plain(scores) for horizon, scores in self.per_horizon.items()},
            "per_fold": self.per_fold,
            "notes": list(data.notes),
            "findings": [asdict(finding) for finding in self.findings],
        }


def _plain(scores: dict[str, Score]) -> dict[str, dict[str, Any]]:
    return {
        name: {key: value for key, value in asdict(score).items() if value is not None or key != "note"}
        for name, score in scores.items()
    }
