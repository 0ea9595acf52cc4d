"""Everything that is settled, and checked, before the first fit."""

import hashlib
import os
from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd

from foldbook.config.building import (
    build_baseline,
    build_data,
    build_recipe,
    build_scheme,
    with_absolute_paths,
)
from foldbook.config.composing import Config
from foldbook.core.dataset import Dataset
from foldbook.core.settings import require_known, require_whole
from foldbook.metrics import default_metric, require_metric
from foldbook.splits import Folds, split
from foldbook.training.recipe import Recipe


@dataclass(frozen=True, eq=False)
class Plan:
    """`config` records what `auto` became. `data` has no derived columns yet."""

    config: Config
    data: Dataset
    data_hash: str
    folds: Folds
    recipe: Recipe
    baseline: Recipe

    @property
    def name(self) -> str:
        choices = self.config["choices"]
        model = choices.get("model", "model")
        model = self.config["model"]["_target_"].rpartition(".")[2] if model == "sklearn" else model
        return str(self.config["name"] or f"{model} on {choices.get('experiment') or self.data.name}")

    @property
    def experiment(self) -> str:
        """Runs on one data set share an MLflow experiment, where they can be sorted and compared."""
        named = self.config["tracking"]["experiment"] or os.environ.get("MLFLOW_EXPERIMENT_NAME")
        return str(named or self.data.name + (" (simulated)" if self.data.simulated else ""))


def plan_run(config: Config, data: Dataset | None = None) -> Plan:
    """`data` stands in for the config's `dataset` group."""
    require_whole(config["seed"], least=0, setting="seed")
    require_known(config["tracking"], ["experiment"], where="tracking")
    if config["jobs"] is not None:
        require_whole(config["jobs"], least=1, setting="jobs")
    scheme = build_scheme(config)
    data = build_data(config) if data is None else data
    metric = config["metric"] or default_metric(data.task)
    require_metric(metric, data.task)
    data, folds = split(data, scheme, seed=config["seed"])
    resolved: dict[str, Any] = {
        "dataset": with_absolute_paths(config["dataset"]),
        "cv": asdict(folds.scheme),
        "metric": metric,
    }
    config = config | resolved
    recipe = build_recipe(config)
    recipe.check(data)
    return Plan(config, data, _hash_table(data.source), folds, recipe, build_baseline(config))


def _hash_table(table: pd.DataFrame) -> str:
    digest = hashlib.sha256(repr(list(table.columns)).encode())
    digest.update(pd.util.hash_pandas_object(table, index=False).to_numpy().tobytes())
    return digest.hexdigest()[:16]
