"""Finding a config's study again."""

import hashlib
import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from foldbook.config.locations import BUILT_IN
from foldbook.core.type_names import stable_name, with_types_renamed
from foldbook.core.versions import STUDY_LIBRARIES, library_versions
from foldbook.learners.tuning.trials import Trial
from foldbook.runs.format_1_studies import format_1_study, settings_in

_GROUPS = ("dataset", "features", "model", "postprocess", "cv", "metric", "seed")


def study_name(config: Mapping[str, Any], hashes: tuple[str, ...], *, prune: bool) -> str:
    """Everything that a trial's losses depend on. The trial count is left out, so that a study can grow."""
    settings = with_types_renamed({group: config[group] for group in _GROUPS}, stable_name)
    # The table's hash stands for its path, which differs between machines.
    settings["dataset"].pop("path", None)
    lost_otherwise = [config["features"].get("columns"), list(config["model"].get("candidates", ()))]
    facts = [_without_blanks(settings), *lost_otherwise, *hashes, prune, _versions()]
    return hashlib.sha256(json.dumps(facts, sort_keys=True, default=str).encode()).hexdigest()[:16]


def earlier_trials(
    config: Mapping[str, Any], hashes: tuple[str, ...], folder: Path, *, prune: bool
) -> tuple[dict[str, list[Trial]], float]:
    """What an earlier format kept of this study in `folder`: each search's trials, and the seconds spent."""

    def at_rest(key: str, value: Any) -> bool:
        return _is_blank(_without_blanks(value)) or (key, repr(value)) in _built_in_settings()

    return format_1_study(folder, config, [*hashes, prune], _versions(), at_rest=at_rest)


def _versions() -> dict[str, str]:
    """A study outlives an upgrade of foldbook or of another library, unless its trials then score differently."""
    return {name: version for name, version in library_versions().items() if name in ("python", *STUDY_LIBRARIES)}


@cache
def _built_in_settings() -> set[tuple[str, str]]:
    found = set()
    for file in BUILT_IN.rglob("*.yaml"):
        written = yaml.safe_load(file.read_text(encoding="utf-8")) or {}
        grouped = {file.parent.name: written} if file.parent.name in _GROUPS else written
        found |= {(".".join(path), repr(value)) for path, value in settings_in(grouped)}
    return found


def _without_blanks(settings: Any) -> Any:
    """So that a release may add settings that are null or empty."""
    if not isinstance(settings, Mapping):
        return settings
    inner = {key: _without_blanks(value) for key, value in settings.items()}
    return {key: value for key, value in inner.items() if not _is_blank(value)}


def _is_blank(value: Any) -> bool:
    return value in (None, "", [], {})
