"""Scoring settings without recording a run."""

from foldbook.config.composing import compose
from foldbook.training.cross_validation import cross_validate
from foldbook.training.evaluation import Evaluation
from foldbook.workflows.planning import plan_run


def evaluate(*settings: str, baseline: bool = False) -> Evaluation:
    """The out-of-fold table of the model, or of its baseline, for settings such as "model=linear"."""
    plan = plan_run(compose(settings))
    return cross_validate(plan.baseline if baseline else plan.recipe, plan.data, plan.folds, jobs=plan.config["jobs"])
