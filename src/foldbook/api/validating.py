"""Scoring a run's model on other labelled rows."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from foldbook.data.building import as_names
from foldbook.data.table import read_options
from foldbook.workflows.run import Run, RunLike
from foldbook.workflows.validate import Validation, output_folder, save_validation, validate_rows, with_recalibration


def validate(
    run: RunLike,
    rows: Any,
    *,
    by: str | Sequence[str] | None = None,
    new_ids: bool = False,
    recalibrate: bool = False,
    tables: Mapping[str, Any] | None = None,
    read: Mapping[str, Any] | None = None,
    output: str | Path | None = None,
    force: bool = False,
) -> Validation:
    """Score a run's model, unchanged, on labelled rows. Those that it was trained on are left out.

    Args:
        run: A run, or anything that `open_run` takes.
        rows: A DataFrame or a file's path, with the run's columns and its outcome.
        by: Columns whose subgroups are scored too.
        new_ids: Whether ids that the training table had too name other subjects here.
        recalibrate: Whether to fit a new intercept and slope too. The result's `recalibrated` is that model's run.
        tables: A cohort's side tables by name, as DataFrames or paths.
        read: How to read the files, such as {"decimal": "comma"}; the keys are those of `dataset.read`.
        output: A folder for the files. With it, the validation of a tracked run is recorded in MLflow too.
        force: Whether to replace an earlier validation in `output`.

    Example:
        >>> rows = foldbook.load_dataset("dataset=diabetes").frame
        >>> run = foldbook.train(data=rows[:300], target="progression", model="linear", track=False)
        >>> checked = foldbook.validate(run, rows[250:], by="sex")
        >>> checked.summary["trained_on_rows"], checked.summary["verdict"]
        (50, 'no clear change')
    """
    opened = Run.of(run)
    folder = None if output is None else output_folder(Path(output), force=force)
    validation, data = validate_rows(
        opened, rows, options=read_options(read), tables=tables, by=as_names(by), new_ids=new_ids
    )
    validation = validation if folder is None else save_validation(validation, opened, folder, force=force)
    return with_recalibration(validation, opened, data, rows) if recalibrate else validation
