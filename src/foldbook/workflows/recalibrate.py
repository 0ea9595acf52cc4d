"""A validated model with a new intercept and slope, as a run of its own."""

from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from foldbook.config.planning import RECALIBRATION_OF, plan_recalibration
from foldbook.core.dataset import Dataset
from foldbook.learners.cross_validation import validate_and_fit
from foldbook.predictors.recalibration import Recalibrated
from foldbook.report.learners import LearnerReport
from foldbook.report.page import Section, Table
from foldbook.workflows.run import Run, Trained
from foldbook.workflows.train import checked_result, inspector, tracked_run

_SCALES = {"identity": "prediction", "log": "log of the prediction", "logit": "log odds", "softmax": "log probability"}


def recalibrated_run(run: Run, data: Dataset, *, source: Path | None, folder: Path | None) -> Run:
    """`data` holds the rows that a validation scored. Without a `folder` for its files, the run is untracked."""
    name, original = run.summary["name"], run.summary["run_id"]
    # A folder keeps the settings as plain data, whatever objects Python passed.
    config, title = run.stored.config if folder else run.config, f"{name}, recalibrated on {data.name}"
    data = replace(data, simulated=run.summary["simulated"])
    plan = plan_recalibration(
        config, run.predictor, data, of=original or name, name=title, source=source, folder=folder
    )
    outcome = validate_and_fit(plan.learner, plan.prepared, plan.folds, inspect=inspector(plan), jobs=1)
    fitted, task = outcome.predictor.fitted, data.task
    assert isinstance(fitted, Recalibrated)
    line, scale = _line(fitted)
    methods = (
        f"The model is that of '{name}', which was developed on {run.summary['rows']:,} other rows. Only an intercept "
        f"and a slope for its {scale} were fitted here, and for the score they were fitted on each fold's "
        "training rows."
    )
    formula = f"Updated {scale} = intercept + slope × original {scale}."
    formula += " The probabilities are then rescaled to add up to 1." * (len(task.classes) > 2)
    kept = "The decision threshold has the same value as before, and now applies to the updated risks."
    keeps_threshold = fitted.postprocess.threshold is not None and not plan.design.postprocess.goal
    fit = LearnerReport(
        outcome,
        methods=methods,
        summary={RECALIBRATION_OF: original},
        tables={"recalibration.csv": line},
        sections=[Section("Recalibration", [methods, Table("Intercepts and slopes", line, formula)])],
        notes=[f"The {scale} of '{name}' got a new intercept and slope.", *[kept] * keeps_threshold],
        inherited=run.development,
    )
    if folder is None:
        return Run(None, Trained(plan, fit, checked_result(plan, fit, plan.settings.report)))
    done: Future[LearnerReport] = Future()
    done.set_result(fit)
    return tracked_run(plan, done)


def _line(fitted: Recalibrated) -> tuple[pd.DataFrame, str]:
    """The intercepts and slopes, and the scale that they are on. Two classes get the usual one line of log odds."""
    task, intercepts, slopes = fitted.task, fitted.intercepts, fitted.slopes
    if task.link != "softmax":
        return pd.DataFrame({**task.lines, "intercept": intercepts, "slope": slopes}), _SCALES[task.link]
    line = pd.DataFrame({"output": task.output_names, "intercept": intercepts, "slope": slopes})
    if len(line) > 2:
        return line, _SCALES[task.link]
    return line[1:].assign(intercept=np.diff(intercepts)).reset_index(drop=True), _SCALES["logit"]
