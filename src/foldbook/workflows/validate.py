"""A run's frozen model, scored on a labelled table."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import pandas as pd

from foldbook.config.planning import RECALIBRATION_OF
from foldbook.config.stored import missing_codes_of, threshold_of
from foldbook.core.dataset import Dataset
from foldbook.core.errors import UserError, require_columns
from foldbook.core.findings import Finding
from foldbook.core.outputs import new_output, refuse_existing, write_together
from foldbook.data.cells import without_codes
from foldbook.data.reading.files import INFERRED, ReadOptions
from foldbook.data.writing import csv_text
from foldbook.evaluation.validation.labelled import labelled_rows, without_training_rows
from foldbook.evaluation.validation.scoring import FrozenEvaluation, Scoring, frozen_evaluation
from foldbook.evaluation.validation.shift import column_shifts
from foldbook.metrics import Score
from foldbook.predictors.unfamiliar import Unfamiliar
from foldbook.report.figures import Plot
from foldbook.report.numbers import with_interval
from foldbook.report.page import Page
from foldbook.report.shown import Shown
from foldbook.report.validation_page import validation_page
from foldbook.runs.own_metric import metric_bytes
from foldbook.runs.stored_run import (
    EVALUATION,
    MODEL,
    OWN_METRIC,
    PREDICTIONS,
    REPORT,
    SUMMARY,
    VALIDATION_OF,
    summary_text,
    task_of,
)
from foldbook.tracking.validation_runs import recorded_validation
from foldbook.workflows.predict import Rows, read_rows, read_side_tables
from foldbook.workflows.run import Run

_FILES = (PREDICTIONS, EVALUATION, REPORT, SUMMARY)
_RECALIBRATED = "recalibrated"


@dataclass(frozen=True, eq=False, repr=False)
class Validation(Shown):
    """What `validate` found. In a notebook it shows its report.

    Attributes:
        summary: The contents of metrics.json: `metrics`, `development`, `change`, `verdict`, `columns` and `findings`.
        evaluation: The scored rows, with `score(metric)`, `by(column)` and `where(mask)`.
        predictions: The same rows as a table. `row` is a position in the labelled table.
        folder: Where its files are, if it was saved.
        recalibrated: The run of the updated model, if one was asked for.

    Example:
        >>> rows = foldbook.load_dataset("dataset=diabetes").frame
        >>> run = foldbook.train(data=rows[:300], target="progression", model="linear", track=False)
        >>> foldbook.validate(run, rows[300:]).plots()["Smooth calibration"].save_png("calibration.png")
    """

    summary: dict[str, Any]
    evaluation: FrozenEvaluation
    folder: Path | None = None
    recalibrated: Run | None = None

    @classmethod
    def open(cls, folder: str | Path) -> Self:
        """From the folder that `foldbook validate` wrote."""
        folder = Path(folder).expanduser()
        try:
            summary = json.loads((folder / SUMMARY).read_text(encoding="utf-8"))
            _ = summary[VALIDATION_OF]
            table = pd.read_parquet(folder / EVALUATION)
        except (OSError, KeyError, TypeError, ValueError) as error:
            raise UserError(f"{folder} holds no whole validation. `foldbook validate` writes one.") from error
        return cls(
            summary, FrozenEvaluation(table, task_of(summary, folder)), folder, _recalibration_in(folder, summary)
        )

    @property
    def predictions(self) -> pd.DataFrame:
        return self.evaluation.predictions

    def page(self) -> Page:
        return validation_page(self.summary, self.evaluation)

    def plots(self) -> dict[str, Plot]:
        """The report's plots by title."""
        return self.page().plots

    def html(self) -> str:
        return self.page().html()

    def __repr__(self) -> str:
        metric = self.summary["primary"]
        new, old = (with_interval(Score(**self.summary[part][metric])) for part in ("metrics", "development"))
        return f"<Validation on {self.summary['rows']:,} rows: {metric} {new}, in development {old}>"


def _recalibration_in(folder: Path, summary: Mapping[str, Any]) -> Run | None:
    """Not one that was left by an earlier validation of another run or file."""
    if not (folder / _RECALIBRATED / SUMMARY).exists():
        return None
    run = Run.of(folder / _RECALIBRATED)
    same_rows = all(run.summary[key] == summary[key] for key in ("dataset", "rows"))
    return run if same_rows and run.summary.get(RECALIBRATION_OF) == summary[VALIDATION_OF]["run_id"] else None


def validate_rows(
    run: Run,
    rows: Rows,
    *,
    options: ReadOptions = INFERRED,
    tables: Mapping[str, Rows] | None = None,
    by: Sequence[str] = (),
    new_ids: bool = False,
) -> tuple[Validation, Dataset]:
    """It prints and writes nothing. The data set holds the rows that were scored."""
    data = _labelled(run, rows, options, tables or {})
    by = [run.predictor.schema.name_for(name) for name in by]
    require_columns(by, data.frame.columns, setting="--by")
    data, seen = without_training_rows(data, run.development, new_ids=new_ids)
    unfamiliar = Unfamiliar(run.predictor.schema)
    unfamiliar.add(data.frame)
    data = replace(data, findings=(*data.findings, *(Finding("unfamiliar_rows", each) for each in unfamiliar.notes())))
    units = run.development[-1].units
    shifts = None if (usual := _development_rows(run)) is None else column_shifts(data, usual, units=units)
    evaluation = frozen_evaluation(run.predictor, data)
    summary = Scoring(run.summary, run.evaluation, data, evaluation, int(seen.sum()), shifts, by).summary()
    of = {key: run.summary[key] for key in ("run_id", "name", "dataset", "rows", "data_hash")}
    summary = {"run_id": None, VALIDATION_OF: of, **summary, "threshold": threshold_of(run.config)}
    # With the plain types that the file would have.
    summary = json.loads(summary_text(summary))
    return Validation(summary, evaluation), data


def with_recalibration(validation: Validation, run: Run, data: Dataset, rows: Rows) -> Validation:
    """The new run is tracked, in a folder inside the validation's, if that is saved and `run` is tracked."""
    from foldbook.workflows.recalibrate import recalibrated_run

    folder = validation.folder / _RECALIBRATED if validation.folder and run.folder else None
    source = None if isinstance(rows, pd.DataFrame) else Path(rows)
    return replace(validation, recalibrated=recalibrated_run(run, data, source=source, folder=folder))


def _development_rows(run: Run) -> pd.DataFrame | None:
    """Before format 3, a model's made-up texts did not keep the lengths and the gaps of the real ones."""
    if (usual := run.usual_rows) is None or run.summary["format_version"] >= 3:
        return usual
    return usual.drop(columns=run.predictor.schema.roles.of_kind("text"), errors="ignore")


def _labelled(run: Run, rows: Rows, options: ReadOptions, tables: Mapping[str, Rows]) -> Dataset:
    """The outcome is read as in training. A run of format 1 has only its settings to say how that was."""
    schema, task = run.predictor.schema, run.predictor.task
    readings = run.development[0].readings
    schema = replace(schema, readings={**readings, **schema.readings})
    given = read_rows(rows, schema, options)
    if not isinstance(given, pd.DataFrame):
        raise UserError(f"The rows must be a DataFrame or a file's path, not a {type(given).__name__}.")
    unread = [header for header in given if schema.name_for(str(header)) in set(task.given_columns) - set(readings)]
    given = given.copy(deep=False)
    for header in unread:
        given[header] = without_codes(given[header], missing_codes_of(run.config, schema.name_for(str(header))))
    name = "new data" if isinstance(rows, pd.DataFrame) else Path(rows).stem
    sides, forward = read_side_tables(run, tables, options), bool(run.summary["cv"].get("time"))
    return labelled_rows(replace(run.predictor, schema=schema), given, sides, name=name, forward=forward)


def output_folder(output: Path, *, force: bool) -> Path:
    """A run's own files are never replaced, though they have the same names."""
    if (output := output.expanduser()).is_file():
        raise UserError(f"{output} is a file. Name a folder with -o.")
    if (output / MODEL).is_dir() and (output / SUMMARY).exists():
        raise UserError(f"{output} holds a training run, which a validation would overwrite. Name another folder.")
    for name in _FILES:
        refuse_existing(output / name, force=force)
    return output


def save_validation(validation: Validation, run: Run, folder: Path | None, *, force: bool) -> Validation:
    """With its files in `folder` or in a new one, and in MLflow under its run, if that is tracked."""
    if folder is None:
        with new_output("validation") as new:
            return save_validation(validation, run, new, force=False)
    files = {
        folder / PREDICTIONS: csv_text(validation.predictions).encode(),
        folder / EVALUATION: validation.evaluation.table.to_parquet(),
        folder / REPORT: validation.html().encode(),
    }
    if own := validation.evaluation.task.own_metric:
        files[folder / OWN_METRIC] = metric_bytes(own, folder)
    with recorded_validation(validation.summary, run.config if run.folder else None, [*files, folder / SUMMARY]) as id_:
        summary = validation.summary | {"run_id": id_}
        write_together(files | {folder / SUMMARY: summary_text(summary).encode()}, force=force)
    return replace(validation, summary=summary, folder=folder)
