"""One spelling for each of a model's parameters, so that `eta` and `learning_rate` cannot both be set."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from foldbook.config.locations import built_in_model
from foldbook.core.errors import UserError
from foldbook.models.spec import Model

_WITH_ALIASES = ("lightgbm", "catboost", "auto")


def with_one_spelling(model: Mapping[str, Any], layers: Sequence[Collection[str]]) -> dict[str, Any]:
    """The `model` group, with each parameter under the spelling that it first had there.

    `layers` hold keys such as `model.eta` that outrank the model's file, the strongest first.
    """
    base = _file_of(str(model.get("_target_")))
    if isinstance(members := model.get("portfolio"), Mapping):
        return {**model, "portfolio": {name: _member(name, each, base, layers) for name, each in members.items()}}
    space = model.get("space")
    # The usual run names nothing beyond its file, and need not wait here for the library to load.
    if not base or (set(model) <= set(base) and space == base.get("space")):
        return dict(model)
    main_name = Model(model["_target_"]).main_name
    settled = _merged(model, main_name, base, layers, where="model")
    if isinstance(space, Mapping):
        spelling = {main_name(name): name for name in settled}

        def respelt(name: str) -> str:
            return spelling.get(main_name(name.removeprefix("model.")), name)

        def with_conditions_respelt(entry: Any) -> Any:
            if not (isinstance(entry, Mapping) and isinstance(entry.get("when"), Mapping)):
                return entry
            return {**entry, "when": {respelt(name): values for name, values in entry["when"].items()}}

        ranges = _merged(space, main_name, base.get("space", {}), layers, where="model.space")
        settled["space"] = {respelt(name): with_conditions_respelt(entry) for name, entry in ranges.items()}
        # The built-in space gives way to the user's settings: after boosting=goss, it has no share of rows to search.
        for name, entry in base.get("space", {}).items():
            if space.get(name) == entry and "low" in entry and "when" not in entry:
                probe = Model.of({**settled, name: entry["low"]})
                settled["space"] |= {name: None} if name in probe.unused() else {}
    return settled


def _member(name: str, member: Any, base: Mapping[str, Any], layers: Sequence[Collection[str]]) -> Any:
    built_in = base.get("portfolio", {}).get(name, {})
    if not isinstance(member, Mapping) or set(member) <= set(built_in) or not _file_of(str(member.get("model"))):
        return member
    return _merged(member, Model(member["model"]).main_name, built_in, layers, where=f"model.portfolio.{name}")


def _merged(
    settings: Mapping[str, Any],
    main_name: Callable[[str], str],
    base: Mapping[str, Any],
    layers: Sequence[Collection[str]],
    *,
    where: str,
) -> dict[str, Any]:
    def rank(name: str) -> int:
        for place, keys in enumerate(layers):
            if any(f"{key}.".startswith(f"{where}.{name}.") for key in keys):
                return place
        return len(layers) + (name in base and settings[name] == base[name])

    spellings: dict[str, list[str]] = {}
    for name in settings:
        spellings.setdefault(main_name(name), []).append(name)
    merged = {}
    for names in spellings.values():
        winner, *others = sorted(names, key=rank)
        if rivals := [name for name in others if rank(name) == rank(winner) and settings[name] != settings[winner]]:
            raise UserError(f"{where}.{winner} and {where}.{rivals[0]} are one parameter. Use one of the two names.")
        merged[names[0]] = settings[winner]
    return merged


def _file_of(target: str) -> dict[str, Any]:
    """The built-in file of a model with aliases, or nothing."""
    return next((written for written in map(built_in_model, _WITH_ALIASES) if written["_target_"] == target), {})
