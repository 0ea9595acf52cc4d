"""From a config to the objects that run."""

import hashlib
import inspect
from collections.abc import Mapping
from functools import partial
from typing import Any

import pandas as pd

from foldbook.config.data_paths import lost_files
from foldbook.core.dataset import Dataset
from foldbook.core.errors import UserError
from foldbook.core.settings import call_with, instantiate, locate, require_known, require_mapping, require_takes
from foldbook.evaluation.baselines import CONSTANT
from foldbook.evaluation.settings import BaselineSettings, RunDesign
from foldbook.features.derivations import open_parameters
from foldbook.features.spec import Features
from foldbook.learners.recipe import Recipe
from foldbook.models.spec import Model
from foldbook.predictors.postprocess import Postprocess
from foldbook.splits import Scheme


def build_data(config: Mapping[str, Any]) -> Dataset:
    try:
        data = instantiate(config["dataset"], where="dataset")
    except UserError as error:
        if lost := lost_files(config["dataset"]):
            raise UserError(f"{error} If the data has moved, set {' and '.join(lost)} to its new place.") from error
        raise
    if not isinstance(data, Dataset):
        raise UserError("A dataset file must start with `defaults: [table]`, or name a loader in `_target_`.")
    return data


def build_scheme(config: Mapping[str, Any]) -> Scheme:
    return call_with(Scheme, config["cv"], where="cv")


def build_recipe(config: Mapping[str, Any]) -> Recipe:
    """The recipe of `features`, `model`, `postprocess`, `metric` and `seed`."""
    model = config["model"]
    require_mapping(model, setting="model")
    if not model.get("_target_"):
        raise UserError("Set model._target_ to an estimator's class, such as sklearn.ensemble.ExtraTreesClassifier.")
    return Recipe(
        _build_features(config["features"]),
        Model.of(model),
        call_with(Postprocess, config["postprocess"], where="postprocess"),
        metric=config["metric"],
        seed=config["seed"],
    )


def _build_features(settings: Mapping[str, Any]) -> Features:
    require_mapping(settings, setting="features")
    require_mapping(derive := settings.get("derive", {}), setting="features.derive")
    blocks = {name: _build_block(entry, where=f"features.derive.{name}") for name, entry in derive.items()}
    return call_with(Features, instantiate({**settings, "derive": blocks}, where="features"), where="features")


def _build_block(entry: Any, *, where: str) -> Any:
    """A function that its settings leave a parameter to is the block itself, and that parameter is the frame."""
    if isinstance(entry, Mapping) and "_target_" in entry and not {"_args_", "_partial_"} & set(entry):
        function = locate(entry["_target_"], where=where)
        if inspect.isfunction(function) and (open_ := open_parameters(function)) and open_[0] not in entry:
            options = instantiate({key: value for key, value in entry.items() if key != "_target_"}, where=where)
            require_takes(function, options, where=where)
            return partial(function, **options)
    return instantiate(entry, where=where)


def build_baseline(config: Mapping[str, Any]) -> Recipe:
    """It shares the run's metric and post-processing, so that the model is credited with neither."""
    require_known(config["baseline"], ["features", "model", "postprocess", "naive"], where="baseline")
    return build_recipe({**config, **config["baseline"]})


def derived_blocks(features: Mapping[str, Any]) -> tuple[str, ...]:
    """The names of the blocks that add columns. Holidays add none without a country."""
    blocks = features.get("derive", {}).items()
    return tuple(name for name, step in blocks if step and (not isinstance(step, Mapping) or step.get("country", True)))


def build_design(config: Mapping[str, Any]) -> RunDesign:
    """For a config that has been planned, and so has been checked and has its metric."""
    features, baseline = config["features"], config["baseline"]
    encoders = [each for each in features.get("encoders", {}).values() if each]
    constant = baseline.get("model", {}).get("_target_", "").endswith(f".{CONSTANT}")
    return RunDesign(
        metric=config["metric"],
        seed=config["seed"],
        model=None if "candidates" in config["model"] else Model.of(config["model"]),
        derived=derived_blocks(features),
        columns=features.get("columns"),
        encoders={each["_target_"].rpartition(".")[2]: each for each in encoders},
        postprocess=Postprocess(**config["postprocess"]),
        baseline=BaselineSettings(
            baseline.get("naive"), None if constant else config["choices"].get("baseline", "custom")
        ),
        output_dir=config["output_dir"],
    )


def hash_table(table: pd.DataFrame) -> str:
    digest = hashlib.sha256(repr(list(table.columns)).encode())
    digest.update(pd.util.hash_pandas_object(table, index=False).to_numpy().tobytes())
    return digest.hexdigest()[:16]
