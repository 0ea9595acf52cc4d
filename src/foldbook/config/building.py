"""From a config to the objects that run."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from foldbook.core.dataset import Dataset
from foldbook.core.errors import UserError
from foldbook.core.settings import call_with, instantiate, require_mapping
from foldbook.features.spec import Features
from foldbook.models.spec import Model
from foldbook.splits import Scheme
from foldbook.training.postprocess import Postprocess
from foldbook.training.recipe import Recipe

_NOT_PARAMETERS = ("_target_", "joint", "space")


def build_data(config: Mapping[str, Any]) -> Dataset:
    data = instantiate(config["dataset"], where="dataset")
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
        call_with(Features, instantiate(config["features"], where="features"), where="features"),
        Model(
            model["_target_"],
            {key: value for key, value in model.items() if key not in _NOT_PARAMETERS},
            joint=bool(model.get("joint")),
        ),
        call_with(Postprocess, config["postprocess"], where="postprocess"),
        metric=config["metric"],
        seed=config["seed"],
    )


def build_baseline(config: Mapping[str, Any]) -> Recipe:
    """It shares the run's metric and post-processing, so that the model is credited with neither."""
    return build_recipe({**config, **config["baseline"]})


def with_absolute_paths(settings: Any, *, is_path: bool = False) -> Any:
    """The settings with each `path` that names a file made absolute, so that they work from any folder."""
    if isinstance(settings, Mapping):
        return {
            key: with_absolute_paths(value, is_path=is_path or key in ("path", "train_only"))
            for key, value in settings.items()
        }
    if isinstance(settings, list):
        return [with_absolute_paths(value, is_path=is_path) for value in settings]
    if is_path and isinstance(settings, str) and Path(settings).is_file():
        return str(Path(settings).absolute())
    return settings
