"""From a plan to an out-of-fold table and a model."""

from foldbook.report.terminal import progress
from foldbook.tracking.recorder import Run
from foldbook.training.cross_validation import Outcome, validate_and_fit
from foldbook.workflows.planning import Plan


def fit_plan(plan: Plan, run: Run) -> Outcome:
    with progress("Fitting", len(plan.folds) + 1) as advance:
        return validate_and_fit(plan.recipe, plan.data, plan.folds, jobs=plan.config["jobs"], advance=advance)
