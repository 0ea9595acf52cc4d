"""A finished run, wherever it is kept."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeAlias

from foldbook.core.errors import UserError, some
from foldbook.report.shown import Shown
from foldbook.runs.stored_run import DEVELOPMENT, MODEL, REPORT, StoredRun, summary_text
from foldbook.tracking.lookup import open_run

if TYPE_CHECKING:
    import pandas as pd

    from foldbook.config.planning import Plan
    from foldbook.core.arrays import Split
    from foldbook.evaluation.result import Result
    from foldbook.evaluation.validation.development import Development
    from foldbook.metrics.out_of_fold import Evaluation
    from foldbook.predictors.predictor import Predictor
    from foldbook.report.figures import Plot
    from foldbook.report.learners import LearnerReport
    from foldbook.report.page import Page

RunLike: TypeAlias = "Run | StoredRun | str | Path"


@dataclass(frozen=True, eq=False)
class Trained:
    """What a run that was trained in this process still has in memory."""

    plan: "Plan"
    fit: "LearnerReport"
    result: "Result"

    def page(self, threshold: float | None = None) -> "Page":
        from foldbook.report.run_page import run_page

        fit, threshold = self.fit, threshold or self.plan.settings.report.threshold
        return run_page(self.result, threshold=threshold, search=fit.methods, notes=fit.notes, sections=fit.sections)


class Run(Shown):
    """A finished run, tracked or not. `train` and `open_run` make one. In a notebook it shows its report.

    Attributes:
        summary: The contents of metrics.json: scores with their intervals, the baseline's, notes and findings.
        config: The settings.
        predictor: The model of all the rows. `predictor.predict(rows)` takes raw rows.
        predictions: The out-of-fold predictions. `row` is a position in the training table.
        evaluation: The same table, with `score(metric)`, `value(metric)`, `by(column)` and `where(mask)`.
        baseline: The baseline's evaluation. A reopened run has only its scores, in `summary`.
        splits: Each fold's training and test positions among the rows of `load_dataset`. A reopened run has none.
        folder: Where its files are; None if it is untracked.

    Example:
        >>> run = foldbook.train("dataset=diabetes", model="linear", track=False)
        >>> round(run.evaluation.score("r2").value, 1)
        0.5
        >>> run.table("coefficients")["term"].head(2).tolist()
        ['age', 'sex']
        >>> run.plots()["Predicted against observed"].save_png("predicted.png")
        >>> run.save_html("report.html").name
        'report.html'
    """

    def __init__(self, stored: StoredRun | None, trained: Trained | None = None) -> None:
        self._stored, self._trained = stored, trained

    @classmethod
    def of(cls, run: RunLike) -> Self:
        """From a run, or from anything that names one on the command line."""
        if isinstance(run, cls):
            return run
        if not isinstance(run, StoredRun | str | Path):
            raise UserError(f"A run, its output folder or its id is needed, not a {type(run).__name__}.")
        return cls(run if isinstance(run, StoredRun) else open_run(run))

    @property
    def stored(self) -> StoredRun:
        """Its files."""
        if self._stored is None:
            raise UserError("This run is untracked, so it has no files. Train it without track=False.")
        return self._stored

    @property
    def trained(self) -> Trained:
        """Its table, folds and fits."""
        if self._trained is None:
            raise UserError("A reopened run keeps neither its table nor its baseline's predictions. Train it again.")
        return self._trained

    @property
    def in_memory(self) -> bool:
        return self._trained is not None

    @property
    def folder(self) -> Path | None:
        return self._stored.folder if self._stored else None

    @cached_property
    def summary(self) -> dict[str, Any]:
        if self._stored:
            return self._stored.summary
        # With the plain types that the file would have.
        return dict(json.loads(summary_text(self.trained.result.summary(None))))

    @property
    def config(self) -> dict[str, Any]:
        return self._trained.plan.config if self._trained else self.stored.config

    @property
    def evaluation(self) -> "Evaluation":
        return self._trained.result.evaluation if self._trained else self.stored.evaluation

    @property
    def baseline(self) -> "Evaluation":
        return self.trained.result.baseline.evaluation

    @property
    def splits(self) -> "list[Split]":
        return [(fold.train, fold.test) for fold in self.trained.plan.folds]

    @property
    def predictions(self) -> "pd.DataFrame":
        return self.evaluation.predictions

    @property
    def predictor(self) -> "Predictor":
        return self._trained.result.outcome.predictor if self._trained else self.stored.predictor

    @property
    def column_hashes(self) -> dict[str, int]:
        from foldbook.evaluation.provenance import COLUMNS, column_hashes

        if self._trained:
            return column_hashes(self._trained.result.data)
        file = self.stored.folder / COLUMNS
        return dict(json.loads(file.read_text(encoding="utf-8"))) if file.exists() else {}

    @cached_property
    def development(self) -> "list[Development]":
        """What is known of the tables that the model has learned from."""
        from foldbook.evaluation.validation.development import Development, load_development

        if self._trained:
            return self._trained.result.development
        if (file := self.stored.folder / DEVELOPMENT).exists():
            return load_development(file)
        return [Development.unrecorded(units=self.evaluation.table["cluster"].nunique())]

    @property
    def usual_rows(self) -> "pd.DataFrame | None":
        """Made-up rows with the distribution of each training column."""
        from foldbook.predictors.made_up import made_up_rows
        from foldbook.runs.probe import probe_rows

        if self.folder:
            return probe_rows(self.folder / MODEL)
        return made_up_rows(self.predictor.schema, self.trained.result.data)

    def measured(self, target: str) -> "pd.Series":
        """The training rows' values of a target, by candidate key."""
        from foldbook.screening.measured import load_measured, measured_table

        if self._trained:
            return measured_table(self._trained.result.data, self.predictor.schema)[target].dropna()
        return load_measured(self.stored.folder, target)

    def table(self, name: str) -> "pd.DataFrame":
        """One of the CSV files of a run, by its stem: `importance`, `coefficients`, `trials`, `blend` and so on."""
        import pandas as pd

        from foldbook.runs.writing import tables_of

        if self._trained:
            made = tables_of(self._trained.result) | dict(self._trained.fit.tables)
            tables = {Path(file).stem: table for file, table in made.items() if table is not None}
        else:
            tables = {path.stem: path for path in self.stored.paths if path.suffix == ".csv"}
        if name not in tables:
            raise UserError(f"This run has no table '{name}'. It has {some(tables, most=20)}.")
        return tables[name] if self._trained else pd.read_csv(tables[name], keep_default_na=False, na_values=[""])

    def plots(self, *, threshold: float | None = None) -> dict[str, "Plot"]:
        """The report's plots by title; for a reopened run, those of its predictions.

        `threshold` is the risk above which a row of two classes is called positive.
        """
        from foldbook.config.stored import threshold_of
        from foldbook.report.run_plots import run_plots

        if self._trained:
            return self._trained.page(threshold).plots
        return run_plots(self.evaluation, threshold=threshold or threshold_of(self.config))

    def html(self) -> str:
        if self._stored and (file := self._stored.folder / REPORT).exists():
            return file.read_text(encoding="utf-8")
        return self.trained.page().html()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Run) and (self._stored or self._trained) == (other._stored or other._trained)

    def __hash__(self) -> int:
        return hash(self._stored or self._trained)

    def __repr__(self) -> str:
        from foldbook.metrics import Score
        from foldbook.report.numbers import with_interval

        name, metric = self.summary["name"], self.summary["primary"]
        score = with_interval(Score(**self.summary["metrics"][metric]))
        return f"<Run {name!r}: {metric} {score}, {f'in {self.folder}' if self.folder else 'untracked'}>"


def as_runs(runs: "RunLike | Iterable[RunLike]") -> list[RunLike]:
    """One run may be given in place of a list."""
    return [runs] if isinstance(runs, Run | StoredRun | str | Path) else list(runs)
