"""From overrides to a plain, resolved config."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeAlias

import yaml
from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig, OmegaConf

from foldbook.config.aliases import with_one_spelling
from foldbook.config.default_model import DEFAULT, GENERAL, is_left_open
from foldbook.config.hydra_keys import describe_job, folders, plain, require_supported
from foldbook.config.hydra_session import ADDED, Sources, declared, hydra_session
from foldbook.config.locations import BUILT_IN, GROUPS, choices_of
from foldbook.config.overrides import alternatives, is_for_hydra, sweep_in
from foldbook.config.references import name_dataset, require_referred_to
from foldbook.config.sweep_functions import has_setting, is_searchable, with_space
from foldbook.config.sweeps import Command, read_command
from foldbook.config.unused import require_used
from foldbook.core.errors import UserError
from foldbook.core.formats import FORMAT_VERSION
from foldbook.core.passwords import without_password
from foldbook.core.settings import key_of, require_known, require_mapping
from foldbook.core.type_names import place_of, stable_name, with_types_renamed

Config: TypeAlias = dict[str, Any]
"""A run's settings as plain values. `choices` holds the name of the file that each group came from."""


@dataclass(frozen=True)
class ComposedJob:
    """`node` is what Hydra composed. `sweep_dir` is the folder that Hydra's settings give the job's grid."""

    config: Config
    node: DictConfig
    sweep_dir: str | None

    @property
    def unresolved(self) -> Config:
        """With each `${...}` as it was written."""
        return dict(_as_written(self.config, self.node))

    def hydra(self, *, resolve: bool) -> dict[str, Any]:
        parts = [str(key) for key in self.node.hydra if key not in ("help", "hydra_help")]
        with hydra_session():
            HydraConfig.instance().set_config(self.node)
            whole: Any = OmegaConf.to_container(self.node.hydra, enum_to_str=True)
            values = {key: self.node.hydra[key] for key in parts if resolve and isinstance(whole[key], dict)}
            whole |= {key: OmegaConf.to_container(value, resolve=True) for key, value in values.items()}
        return {key: whole[key] for key in parts}


def compose(overrides: Sequence[str] = (), *, config_dirs: Sequence[Path] = (), file: Path | None = None) -> Config:
    """The config for overrides such as `["model=catboost", "cv.folds=10"]`.

    `file` is a run's config.yaml to start from, in place of the defaults.
    """
    sources = Sources(config_dirs, file)
    if sources.built_in_only and not any("${" in each for each in overrides):
        return copy.deepcopy(_of_built_in_files(tuple(overrides)))
    return compose_job(read_command(overrides, sources, multirun=False)).config


@lru_cache(maxsize=256)
def _of_built_in_files(overrides: tuple[str, ...]) -> Config:
    """Composing costs more than a small run does. A user's files and the time change between calls; ours do not."""
    return compose_job(read_command(overrides, Sources(), multirun=False)).config


def compose_job(command: Command, place: int = 0) -> ComposedJob:
    overrides = command.jobs[place]
    models = next((each for each in overrides if key_of(each) == "model" and sweep_in(each)), None)
    if models is None:
        return _of_one_model(command, place, overrides)
    own = [each for each in overrides if key_of(each).startswith("model.")]
    common = [each for each in overrides if each not in (models, *own)]
    ranged = any(sweep_in(each) for each in overrides if each != models)
    jobs, unclaimed = {}, set(own)
    for choice in alternatives(models, command.sources.config_dirs):
        job = _of_one_model(command, place, [choice, *common], ranged=ranged)
        _require_search(job.config, [models])
        if taken := [each for each in own if has_setting(job.config["model"], key_of(each))]:
            job = _of_one_model(command, place, [choice, *common, *taken], ranged=ranged)
        jobs[choice.partition("=")[2]] = job
        unclaimed -= set(taken)
    if unclaimed:
        raise UserError(f"None of {', '.join(jobs)} has the setting {key_of(min(unclaimed))}.")
    first, candidates = next(iter(jobs.values())), {name: job.config["model"] for name, job in jobs.items()}
    choices = first.config["choices"] | {"model": ",".join(jobs)}
    return replace(first, config=first.config | {"model": {"candidates": candidates}, "choices": choices})


def _of_one_model(command: Command, place: int, overrides: Sequence[str], *, ranged: bool = False) -> ComposedJob:
    """With `ranged`, the command line defines the search even if it has no range for this model."""

    def with_choice(group: str, choice: str) -> ComposedJob:
        others = [override for override in overrides if key_of(override) != group]
        return _of_one_model(command, place, [f"{group}={choice}", *others], ranged=ranged)

    sources, searched = command.sources, [each for each in overrides if sweep_in(each) and not is_for_hydra(each)]
    job = _resolved(command, place, [each for each in overrides if each not in searched])
    config, chosen = job.config, dict(job.node.hydra.runtime.choices)
    # What a preset set under `model` would reach every model, so it keeps each one's settings apart.
    typed = {key_of(each) for each in overrides if each not in searched}
    by_model = config.pop("by_model", {})
    require_known(by_model, choices_of("model", sources.config_dirs), where="by_model")
    for_model = by_model.get(GENERAL if chosen.get("model") == DEFAULT else chosen.get("model"), {})
    config["model"] |= {key: value for key, value in for_model.items() if f"model.{key}" not in typed}
    _require_shape(config)
    if chosen.get("model") == DEFAULT and not is_left_open(config, typed):
        return with_choice("model", GENERAL)
    if searched or ranged:
        _require_search(config, searched)
        config["model"] = with_space(config["model"], searched, typed)
    config["model"] = with_one_spelling(config["model"], [typed, [f"model.{key}" for key in for_model]])
    # One column needs no brackets, and YAML reads a name such as 2020 as a number.
    if (columns := config["features"].get("columns")) is not None:
        config["features"]["columns"] = [str(name) for name in (columns if isinstance(columns, list) else [columns])]
    # A kind of data set, such as a cohort or a series, names the features, baseline and model that suit it.
    for group, left_open in {"features": "auto", "baseline": "auto", "model": DEFAULT}.items():
        suited = config["dataset"].pop(f"auto_{group}", None)
        if suited and chosen.get(group) == left_open:
            return with_choice(group, suited)
    config["choices"] = config.get("choices", {}) | {group: chosen[group] for group in GROUPS if chosen.get(group)}
    preset = chosen.get("experiment")
    inherited = sources.file or (preset and (BUILT_IN / f"experiment/{preset}.yaml").is_file())
    if not command.only_shown:
        require_referred_to(job.node, config, typed)
    require_used(config, typed, inherited=bool(inherited))
    return job


def _resolved(command: Command, place: int, overrides: Sequence[str]) -> ComposedJob:
    typed, multirun = set(map(key_of, overrides)), command.multirun
    with hydra_session():
        node = command.sources.compose(overrides)
        describe_job(node.hydra, command.jobs[place], place if multirun else None)
        OmegaConf.set_cache(node, command.clock or OmegaConf.get_cache(node))
        HydraConfig.instance().set_config(node)
        name_dataset(node)
        config = {str(key): _value(node, str(key)) for key in node if key != "hydra"}
        folder, sweep_dir = None, None
        if not command.sources.built_in_only or any(map(is_for_hydra, overrides)):
            require_supported(node.hydra)
            folder, sweep_dir = folders(node.hydra, typed, multirun=multirun)
        command.clock.update(OmegaConf.get_cache(node))
    # A reference to a number gives a number.
    config |= {key: str(config[key]) for key in ("name", "output_dir") if config.get(key) is not None}
    if folder is not None and (config.get("output_dir") is None or _outranks(typed, config["output_dir"], folder)):
        config["output_dir"] = folder
    return ComposedJob(with_types_renamed(config, place_of), node, sweep_dir)


def _value(node: DictConfig, key: str) -> Any:
    value = node[key]
    return OmegaConf.to_container(value, resolve=True, throw_on_missing=True) if OmegaConf.is_config(value) else value


def _outranks(typed: set[str], output_dir: str, folder: str) -> bool:
    """Whether Hydra's folder replaces an `output_dir` that is set too. The command line outranks a file."""
    own = next((key for key in sorted(typed) if key.startswith(("hydra.run.", "hydra.sweep."))), None)
    if own and "output_dir" in typed and Path(output_dir) != Path(folder):
        raise UserError(f"{own} and output_dir both say where the run goes. Give one.")
    return own is not None


def _require_search(config: Config, swept: Sequence[str]) -> None:
    for override in swept:
        if not is_searchable(key_of(override)):
            raise UserError(f"'{override}' gives several values. Add -m to run each of them.")
        if not config.get("tune"):
            raise UserError(f"'{override}' gives several values. Add -m to run each, or tune=optuna to search them.")
        if "${" in override:
            raise UserError(f"'{override}': a search's values are read before references resolve. Write them out.")


def _require_shape(config: Config) -> None:
    require_known(config, [*GROUPS, *declared(), "choices", ADDED, *config.get(ADDED, ())], where="")
    for key, default in declared().items():
        if key not in config:
            raise UserError(f"The setting '{key}' cannot be removed. Leave it as it is, or give it a value.")
        if isinstance(default, Mapping):
            require_mapping(config[key], setting=key)


def _as_written(config: Mapping[str, Any], node: DictConfig) -> dict[str, Any]:
    shown, written = dict(config), plain(node)
    for key in shown.keys() & written.keys():
        if OmegaConf.is_interpolation(node, key):
            # Text that only looks like a reference is stored with an escape.
            shown[key] = shown[key] if "\\${" in written[key] else written[key]
        elif isinstance(shown[key], Mapping) and isinstance(written[key], Mapping):
            shown[key] = _as_written(shown[key], node[key])
    return shown


def without_passwords(config: Mapping[str, Any]) -> dict[str, Any]:
    """The config to show and store."""
    tune = config.get("tune")
    if not isinstance(tune, Mapping) or not isinstance(tune.get("storage"), str):
        return dict(config)
    return {**config, "tune": {**tune, "storage": without_password(tune["storage"])}}


def dump(config: Config) -> str:
    """The text of a run's config.yaml."""
    stored = with_types_renamed(without_passwords(config), stable_name)
    return yaml.safe_dump({"format_version": FORMAT_VERSION, **stored}, allow_unicode=True, sort_keys=False)
