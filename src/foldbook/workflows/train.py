"""One run, from its config to its files."""

from foldbook.analysis.result import Result
from foldbook.config.composing import Config
from foldbook.core.dataset import Dataset
from foldbook.core.errors import UserError
from foldbook.metrics import METRICS
from foldbook.report.run_summary import show_plan, show_result
from foldbook.report.terminal import say
from foldbook.tracking.outputs import staging
from foldbook.tracking.recorder import Run, ended_on_error
from foldbook.tracking.stored import StoredRun
from foldbook.training.cross_validation import cross_validate
from foldbook.workflows.fitting import fit_plan
from foldbook.workflows.planning import Plan, plan_run
from foldbook.workflows.saving import save_result, start_run


def run_training(config: Config, data: Dataset | None = None) -> StoredRun:
    """Cross-validate, fit all rows, write the outputs and record them. `data` stands in for `dataset`."""
    plan = plan_run(config, data)
    # A folder that cannot be written should cost no training time.
    with staging(config["output_dir"]):
        show_plan(plan.name, plan.data, plan.folds)
    with ended_on_error(start_run(plan)) as run:
        result = _result(plan, run)
        show_result(result)
        folder = save_result(result, run)
    say(f"Run {run.id} is in {folder}")
    return StoredRun(folder)


def _result(plan: Plan, run: Run) -> Result:
    outcome = fit_plan(plan, run)
    if METRICS[plan.config["metric"]].needs_std and "std" not in outcome.evaluation.table:
        raise UserError(f"metric={plan.config['metric']} needs a model with error bars, such as model=gp.")
    baseline = cross_validate(plan.baseline, plan.data, plan.folds, jobs=1)
    return Result(
        plan.name, plan.config, plan.data, plan.data_hash, plan.folds, outcome, baseline, plan.data.findings
    )
