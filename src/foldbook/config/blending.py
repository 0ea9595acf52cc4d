"""The plan of a blend of finished runs. It has their table, folds and baseline, and none of their settings to fit."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from foldbook.config.building import build_baseline, build_design
from foldbook.config.composing import Config, compose
from foldbook.config.keywords import settings_of
from foldbook.config.planning import Plan, plan_of
from foldbook.config.settings import RunSettings
from foldbook.core.errors import UserError
from foldbook.core.task import Task
from foldbook.learners.run_blend import RunBlend, blend_of_runs


def plan_again(config: Config, file: Path, task: Task, *, data: Any, cv: Any) -> Plan:
    """The table and folds of the run whose config.yaml is `file`, with a model that needs no extra library."""
    if data is None and config["choices"].get("dataset") == "table" and not config["dataset"].get("path"):
        raise UserError(
            f"The run in {file.parent} was trained on a DataFrame, which it does not keep. Give that table: "
            "--data FILE, or data= in Python."
        )
    if cv is None and config["cv"]["kind"] == "splitter":
        raise UserError("These runs were given their folds in Python. Pass them again: foldbook.blend(runs, cv=...).")
    settings = settings_of([file], data=data, cv=cv)
    table = replace(settings.table, task=replace(settings.table.task, own_metric=task.own_metric))
    return plan_of(RunSettings.of(_unfitted(settings.config), table))


def plan_blend(
    plan: Plan, learner: RunBlend, *, runs: Sequence[str], derived: Sequence[str], name: str, folder: Path | None
) -> Plan:
    """`plan` is that of the first run. `derived` names the runs' blocks of features."""
    config = _unfitted(plan.config)
    config |= {
        "model": {"_target_": f"{blend_of_runs.__module__}.{blend_of_runs.__name__}", "runs": list(runs)},
        "choices": config["choices"] | {"model": "blend_of_runs"},
        "metric": learner.metric,
        "name": name,
        "output_dir": folder and str(folder),
    }
    return replace(
        plan,
        settings=RunSettings.of(config, plan.data),
        design=replace(build_design(config), derived=tuple(derived)),
        learner=learner,
        baseline=build_baseline(config),
        prepared=plan.data,
    )


def _unfitted(config: Config) -> Config:
    plain = compose(["model=dummy", "features=auto"])
    choices = {group: name for group, name in config["choices"].items() if group not in ("tune", "features")}
    own = {"model": plain["model"], "features": plain["features"], "choices": choices | {"model": "dummy"}}
    return {key: value for key, value in config.items() if key != "tune"} | own | {"scheduler": None, "tuned_on": None}
