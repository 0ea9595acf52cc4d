"""Opening a run, and applying its model."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from foldbook.workflows.run import Run, RunLike

if TYPE_CHECKING:
    import pandas as pd

    from foldbook.predictors.predictor import Predictor
    from foldbook.report.figures import Plot


def open_run(run: RunLike) -> Run:
    """A finished run.

    Args:
        run: Its output folder, its MLflow id, a unique prefix of that, or an address such as "models:/name/1".

    Example:
        >>> foldbook.open_run("outputs/example").summary["primary"]
        'rmse'
    """
    return Run.of(run)


def load(run: RunLike) -> "Predictor":
    """A run's model, whose `predict` takes raw rows. Model files are code: load only what you trust.

    Args:
        run: A run, or anything that `open_run` takes.

    Example:
        >>> rows = foldbook.load_dataset("dataset=diabetes").frame[100:103]
        >>> foldbook.load("outputs/example").predict(rows).index.tolist()
        [100, 101, 102]
    """
    return Run.of(run).predictor


def predict(
    run: RunLike,
    rows: Any,
    *,
    tables: Mapping[str, Any] | None = None,
    submission: bool = False,
    read: Mapping[str, Any] | None = None,
) -> "pd.DataFrame":
    """The table of `foldbook predict`. It keeps the index of `rows`.

    Args:
        run: A run, or anything that `open_run` takes.
        rows: A DataFrame or a file's path, with the columns that the run was trained on.
        tables: A cohort's side tables by name, as DataFrames or paths.
        submission: Whether to give only ids and predictions, or the format of a cohort's `dataset.submission`.
        read: How to read the files, such as {"decimal": "comma"}; the keys are those of `dataset.read`.

    Example:
        >>> rows = foldbook.load_dataset("dataset=diabetes").frame[100:103]
        >>> foldbook.predict("outputs/example", rows).columns.tolist()
        ['row', 'prediction', 'low', 'high']
    """
    from foldbook.data.table import read_options
    from foldbook.workflows.predict import read_rows, read_side_tables, submission_for

    opened, options = Run.of(run), read_options(read)
    schema = opened.predictor.schema
    rows = read_rows(rows, schema, options)
    table = opened.predictor.predict(rows, read_side_tables(opened, tables or {}, options))
    if not submission:
        return table
    return submission_for(table.reset_index(drop=True), rows.reset_index(drop=True), schema)


def explain(
    run: RunLike,
    rows: Any,
    *,
    tables: Mapping[str, Any] | None = None,
    read: Mapping[str, Any] | None = None,
    atoms: bool = False,
) -> "pd.DataFrame":
    """Each prediction as a `base` plus a contribution of each column. It keeps the index of `rows`.

    Args:
        run: A run, or anything that `open_run` takes.
        rows: A DataFrame or a file's path, with the columns that the run was trained on.
        tables: A cohort's side tables by name, as DataFrames or paths.
        read: How to read the files, such as {"decimal": "comma"}; the keys are those of `dataset.read`.
        atoms: For a model of molecules, list what each atom does instead of each column.

    Example:
        >>> rows = foldbook.load_dataset("dataset=diabetes").frame[100:103]
        >>> parts = foldbook.explain("outputs/example", rows)
        >>> bool((parts["total"] - foldbook.predict("outputs/example", rows)["prediction"]).abs().max() < 1e-6)
        True
    """
    from foldbook.data.table import read_options
    from foldbook.workflows.explain import explain_rows

    return explain_rows(Run.of(run), rows, options=read_options(read), tables=tables or {}, atoms=atoms)


def plot_subject(
    run: RunLike,
    rows: Any,
    subject: object = None,
    *,
    target: str | None = None,
    tables: Mapping[str, Any] | None = None,
    read: Mapping[str, Any] | None = None,
) -> "Plot":
    """One subject's visits, and the forecasts from each of them with their prediction intervals.

    The plot has a Matplotlib `figure`, the `data` that it shows, and `save_png(path)`.

    Args:
        run: A run of `dataset=cohort` that predicts a quantity, or anything that `open_run` takes.
        rows: A DataFrame or a file's path, with the subject's visits. Other subjects may be there too.
        subject: The subject's value in the column `dataset.group`. It is not needed if there is one subject.
        target: Which of several targets to draw; the first by default.
        tables: The cohort's side tables by name, as DataFrames or paths.
        read: How to read the files, such as {"decimal": "comma"}; the keys are those of `dataset.read`.

    Example:
        >>> import pandas as pd
        >>> rows = [(who, year, 50 + who - year * who % 3) for who in range(20) for year in range(4)]
        >>> pd.DataFrame(rows, columns=["patient_id", "year", "score"]).to_csv("visits.csv", index=False)
        >>> cohort = "dataset=cohort dataset.path=visits.csv dataset.target=score dataset.time=year dataset.horizons=1"
        >>> run = foldbook.train(*cohort.split(), model="linear", track=False)
        >>> foldbook.plot_subject(run, "visits.csv", 7).title
        'score of patient_id 7'
    """
    from foldbook.data.table import read_options
    from foldbook.workflows import plot

    return plot.plot_subject(Run.of(run), rows, subject, target=target, options=read_options(read), tables=tables or {})
