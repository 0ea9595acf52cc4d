"""From a config to its learner."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from foldbook.config.building import build_recipe, build_scheme
from foldbook.config.search_space import space_of, with_settings
from foldbook.config.studies import earlier_trials, study_name
from foldbook.core.errors import UserError
from foldbook.core.settings import call_with, locate, require_known, require_mapping
from foldbook.learners.blend import Blend
from foldbook.learners.blending.members import Member
from foldbook.learners.interface import Learner
from foldbook.learners.tuning.settings import TuneSettings, require_seconds

_MEMBER_KEYS = ("cost", "share", "essential", "averaged", "vary")


def build_learner(config: Mapping[str, Any], *, hashes: tuple[str, ...] = ()) -> Learner:
    """A `Recipe`, a `Tuned` or a `Blend`. The `hashes` of the table and the folds tell stored studies apart."""
    require_mapping(config["model"], setting="model")
    tune = call_with(TuneSettings, config["tune"], where="tune") if config.get("tune") else None
    if "candidates" in config["model"]:
        _require_candidates(config["model"], tune)
    elif _is_blend(config["model"]):
        return _blend(config)
    if tune is None or not (space := space_of(config)).dimensions:
        return build_recipe(config)
    # Optuna takes a while to load.
    from foldbook.learners.tuned import Tuned

    return Tuned(
        lambda settings: build_recipe(with_settings(config, settings)),
        space,
        tune,
        build_scheme(config),
        study_name(config, hashes, prune=tune.prune),
        partial(earlier_trials, config, hashes, prune=tune.prune),
    )


def _is_blend(model: Mapping[str, Any]) -> bool:
    return bool(model.get("_target_")) and locate(model["_target_"], where="model") is Blend


def _require_candidates(model: Mapping[str, Any], tune: TuneSettings | None) -> None:
    require_known(model, ["candidates"], where="model")
    require_mapping(candidates := model["candidates"], setting="model.candidates")
    if tune is None or not candidates:
        raise UserError("A search across models needs tune=optuna, and at least one model.")
    if tune.most_trials < len(candidates):
        raise UserError(f"tune.trials must be at least {len(candidates)}, so that each model is tried.")
    for name, each in candidates.items():
        require_mapping(each, setting=f"model.candidates.{name}")
        if _is_blend(each):
            raise UserError(f"model={name} is a blend, which a search cannot choose. Compare it in a run of its own.")


def _blend(config: Mapping[str, Any]) -> Blend:
    model = config["model"]
    require_known(model, ["_target_", "budget", "portfolio", "space", "class_weight"], where="model")
    if (budget := model.get("budget")) is not None:
        require_seconds(budget, setting="model.budget")
    if model.get("space"):
        raise UserError("A blend has no settings to search. Leave out model.space, or tune one model.")
    if not isinstance(model.get("portfolio"), Mapping) or not any(model["portfolio"].values()):
        raise UserError("model.portfolio needs at least one member; see conf/model/auto.yaml.")
    members, shared = [], {key: model[key] for key in ["class_weight"] if model.get(key) is not None}
    for name, entry in model["portfolio"].items():
        if entry is None:
            continue
        if not isinstance(entry, Mapping) or not entry.get("model"):
            raise UserError(f"model.portfolio.{name} needs a `model`, such as sklearn.neighbors.KNeighborsRegressor.")
        parameters = {key: value for key, value in entry.items() if key not in ("model", *_MEMBER_KEYS)}
        recipe = build_recipe({**config, "model": {"_target_": entry["model"], **shared, **parameters}})
        members.append(Member(name, recipe, **{key: entry[key] for key in _MEMBER_KEYS if key in entry}))
    return Blend(members, budget, build_scheme(config))
