"""A finished run, read from its files."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml

from foldbook.core.errors import UserError
from foldbook.core.formats import require_readable
from foldbook.core.outputs import DEFAULT_FOLDER
from foldbook.core.task import Task, make_task
from foldbook.runs.migration import current_config

if TYPE_CHECKING:
    from foldbook.metrics.out_of_fold import Evaluation
    from foldbook.predictors.predictor import Predictor

CONFIG, SUMMARY, PREDICTIONS, REPORT, MODEL = (
    "config.yaml",
    "metrics.json",
    "predictions.csv",
    "report.html",
    "model",
)
EVALUATION = "evaluation.parquet"
"""predictions.csv with exact types and each row's cluster, for comparisons."""
OWN_METRIC = "metric.pkl"
DEVELOPMENT = "development.npz"
"""Salted hashes of the training rows, by which a validation knows them."""
VALIDATION_OF = "validation_of"
"""The key of metrics.json that marks a validation's folder, and names its run."""
EARLIER_IDS = "earlier_run_ids"
_FILES_OF_FORMAT_1 = (
    *(MODEL, CONFIG, PREDICTIONS, EVALUATION, REPORT, "columns.json", "measured.parquet", "importance.csv"),
    *("coefficients.csv", "learning_curve.csv", "trials.csv", "winner.yaml", "blend.csv"),
)


@dataclass(frozen=True)
class StoredRun:
    """A run's output folder, or its artifacts in MLflow."""

    folder: Path

    @cached_property
    def summary(self) -> dict[str, Any]:
        """The contents of metrics.json."""
        try:
            summary: dict[str, Any] = json.loads((self.folder / SUMMARY).read_text(encoding="utf-8"))
        except (OSError, ValueError) as error:
            raise UserError(f"{self.folder} holds no finished run: its {SUMMARY} is missing or damaged.") from error
        require_readable(summary.get("format_version"), what=f"The run in {self.folder}")
        if VALIDATION_OF in summary:
            run = summary[VALIDATION_OF]["run_id"] or "an untracked run"
            raise UserError(f"{self.folder} holds a validation of {run}, not a training run. Name the run itself.")
        return summary

    @cached_property
    def config(self) -> dict[str, Any]:
        with self._reading(CONFIG) as file:
            return current_config(yaml.safe_load(file.read_text(encoding="utf-8")))

    @property
    def ids(self) -> list[str]:
        """Its id in MLflow, and those that it had before it was recorded again."""
        return [each for each in [self.summary["run_id"], *self.summary.get(EARLIER_IDS, ())] if each]

    @property
    def paths(self) -> list[Path]:
        """Its own files, with metrics.json last. The user's may lie beside them, and must not be sent to a store."""
        names = [*self.summary.get("files", _FILES_OF_FORMAT_1), SUMMARY]
        return [self.folder / name for name in names if (self.folder / name).exists()]

    @property
    def saved_at(self) -> float:
        """In seconds since 1970."""
        return (self.folder / SUMMARY).stat().st_mtime

    @property
    def task(self) -> Task:
        return task_of(self.summary, self.folder)

    @cached_property
    def evaluation(self) -> "Evaluation":
        import pandas as pd

        from foldbook.metrics.out_of_fold import Evaluation

        with self._reading(EVALUATION) as file:
            table = pd.read_parquet(file)
        return Evaluation(table, self.task)

    @cached_property
    def predictor(self) -> "Predictor":
        from foldbook.runs.saved_model import load_predictor

        return load_predictor(self.folder / MODEL)

    @contextmanager
    def _reading(self, name: str) -> Iterator[Path]:
        try:
            yield self.folder / name
        except (OSError, AttributeError, KeyError, TypeError, ValueError, yaml.YAMLError) as error:
            raise UserError(f"The run in {self.folder} is incomplete: its {name} is missing or damaged.") from error


def task_of(summary: Mapping[str, Any], folder: Path) -> Task:
    fields = {name: summary[name] for name in ("targets", "classes")}
    if own := summary.get("own_metric"):
        from foldbook.runs.own_metric import stored_metric

        fields["own_metric"] = stored_metric(folder / OWN_METRIC, **own)
    return make_task(summary["task"], fields | summary.get("task_details", {}))


def summary_text(summary: Mapping[str, Any]) -> str:
    return json.dumps(summary, indent=2, ensure_ascii=False, allow_nan=False) + "\n"


def runs_under(folder: str | Path = DEFAULT_FOLDER) -> list[StoredRun]:
    """The finished runs in a folder or anywhere below it, oldest first."""
    runs = []
    for file in Path(folder).rglob(SUMMARY):
        # A hidden folder is a run that is still being written, and another program may keep a metrics.json too.
        if not any(part.startswith(".") for part in file.relative_to(folder).parts):
            with suppress(UserError, AttributeError):
                if "run_id" in (run := StoredRun(file.parent)).summary and "cv" in run.summary:
                    runs.append(run)
    return sorted(runs, key=lambda run: run.saved_at)
