"""From settings to the objects that they describe."""

import inspect
import pkgutil
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from foldbook.core.errors import UserError, did_you_mean

Built = TypeVar("Built")


def see_working_folder() -> None:
    """Let a user's own modules be imported, after all installed ones."""
    if (folder := str(Path.cwd())) not in sys.path:
        sys.path.append(folder)


def locate(target: str, *, where: str) -> Any:
    """The function or class with this dotted name, from an installed package or else the working folder."""
    see_working_folder()
    try:
        return pkgutil.resolve_name(target)
    except (ImportError, AttributeError, TypeError, ValueError) as error:
        raise UserError(f"{where}._target_: cannot load '{target}' ({error}).") from error


def key_of(override: str) -> str:
    return override.partition("=")[0].lstrip("+~")


def require_once(overrides: Iterable[str]) -> None:
    """Refuse a key with two values, of which Hydra would take the last."""
    values: dict[str, str] = {}
    for override in overrides:
        key, (_, equals, value) = key_of(override), override.partition("=")
        if equals and values.setdefault(key, value) != value:
            raise UserError(f"{key} is given twice, as '{values[key]}' and '{value}'. Give it once.")


def value_in(config: Mapping[str, Any], name: str, otherwise: Any = None) -> Any:
    """The setting with this dotted name."""
    place: Any = config
    for key in name.split("."):
        if not isinstance(place, Mapping) or key not in place:
            return otherwise
        place = place[key]
    return place


def require_known(keys: Iterable[str], known: Collection[str], *, where: str) -> None:
    prefix = f"{where}." if where else ""
    for key in keys:
        if key not in known:
            raise UserError(f"There is no setting '{prefix}{key}'. {did_you_mean(key, known, most=25)}")


def call_with(function: Callable[..., Built], settings: Mapping[str, Any], *, where: str) -> Built:
    """Call `function` with `settings` as keywords, naming any that it does not take. `_args_` go first, by place."""
    require_mapping(settings, setting=where)
    arguments, keywords = _positional(settings, where), _keywords(settings)
    require_takes(function, keywords, where=where)
    if arguments:
        try:
            inspect.signature(function).bind(*arguments, **keywords)
        except TypeError as error:
            raise UserError(f"{where}._args_: {error}.") from error
    return function(*arguments, **keywords)


def _positional(settings: Mapping[str, Any], where: str) -> list[Any]:
    if not isinstance(arguments := settings.get("_args_", []), list):
        raise UserError(f"{where}._args_ must be a list, such as [{arguments}].")
    return arguments


def _keywords(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if key != "_args_"}


def require_takes(function: Callable[..., object], settings: Mapping[str, Any], *, where: str) -> None:
    require_mapping(settings, setting=where)
    parameters = inspect.signature(function).parameters
    if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
        require_known(settings, parameters, where=where)


def instantiate(settings: Any, *, where: str) -> Any:
    """Build each mapping that has a `_target_`, innermost first.

    Hydra's own function would interpolate `${...}` in column names and hide our messages in its wrapper.
    """
    if isinstance(settings, list):
        return [instantiate(item, where=where) for item in settings]
    if not isinstance(settings, Mapping):
        return settings
    built = {key: instantiate(value, where=f"{where}.{key}") for key, value in settings.items()}
    if "_target_" not in built:
        return built
    target = locate(built.pop("_target_"), where=where)
    if built.pop("_partial_", False):
        return partial(target, *_positional(built, where), **_keywords(built))
    return call_with(target, built, where=where)


def require_whole(value: object, *, least: int, setting: str) -> None:
    if isinstance(value, bool) or not isinstance(value, int) or value < least:
        raise UserError(f"{setting} must be a whole number of at least {least}, not {value!r}.")


def require_choice(value: object, choices: Collection[str], *, setting: str) -> None:
    if not isinstance(value, str) or value not in choices:
        raise UserError(f"{setting} cannot be '{value}'. {did_you_mean(str(value), choices)}")


def require_mapping(value: object, *, setting: str) -> None:
    if not isinstance(value, Mapping):
        raise UserError(f"{setting} is a group of settings, so it cannot be {value!r}. Write {setting}.KEY=VALUE.")


def flattened(settings: Mapping[str, Any], prefix: str = "", *, unset: bool = False) -> Iterator[tuple[str, Any]]:
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from flattened(value, f"{prefix}{key}.", unset=unset)
        elif unset or (value is not None and value != []):
            yield f"{prefix}{key}", value
