"""One subject's visits and a run's forecasts from them, as a picture."""

import io
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from foldbook.core.errors import UserError
from foldbook.core.outputs import write_together
from foldbook.core.settings import require_choice
from foldbook.data.cohort.visits import Visits
from foldbook.data.labels import as_labels
from foldbook.data.reading.files import ReadOptions
from foldbook.report.figures import Plot
from foldbook.report.subject_plots import subject_plot
from foldbook.workflows.predict import Rows, read_rows, read_side_tables
from foldbook.workflows.run import Run


def plot_subject(
    run: Run, rows: Rows, subject: object, *, target: str | None, options: ReadOptions, tables: Mapping[str, Rows]
) -> Plot:
    """Without a `subject`, the rows must be those of one. Without a `target`, the first is drawn."""
    schema = run.predictor.schema
    if not isinstance(cohort := schema.reshape, Visits) or not schema.task.predicts_quantity:
        raise UserError("Only a run of dataset=cohort that predicts a quantity has a subject's forecasts to plot.")
    target = target or schema.task.targets[0]
    require_choice(target, schema.task.targets, setting="The target")
    source, frame = schema.source_and_rows(read_rows(rows, schema, options), read_side_tables(run, tables, options))
    subjects = cohort.keys(source)[cohort.group]
    if subject is None and subjects.nunique() != 1:
        raise UserError(
            f"The rows hold {subjects.nunique():,} subjects. Name one by its '{cohort.group}', with --subject."
        )
    name = subjects.iloc[0] if subject is None else as_labels(pd.Series([subject])).iloc[0]
    visits = source[subjects == name]
    if visits.empty:
        raise UserError(f"No row has '{name}' in the column '{cohort.group}'.")
    forecasts = run.predictor.tabulate(frame[frame.index.isin(visits.index)])
    forecasts = forecasts[forecasts["target"] == target] if "target" in forecasts else forecasts.assign(target=target)
    title = f"{target} of {cohort.group} {name}" + " (model of simulated data)" * run.summary["simulated"]
    caption = "If the model was trained on this subject, the forecasts look better than they would for a new one."
    return subject_plot(title, visits, forecasts, cohort, caption=caption)


def write_picture(plot: Plot, path: Path, *, force: bool) -> None:
    require_choice(path.suffix.lower(), (".png", ".svg"), setting="The ending of the picture's name")
    drawn = io.BytesIO()
    if path.suffix.lower() == ".png":
        plot.save_png(drawn)
    write_together({path: drawn.getvalue() or plot.svg().encode()}, force=force)
