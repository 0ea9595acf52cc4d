"""Finding a tuning study that releases 0.1 and 0.2 stored, so that it can be resumed.

Its file is named by a hash of the settings as they were written then.
"""

import hashlib
import itertools
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from foldbook.core.type_names import PREFIX, stable_name, with_types_renamed
from foldbook.learners.tuning.trials import Trial
from foldbook.runs.migration import stable_name_of_format_1

_MOST_STUDY_NAMES = 4096


def format_1_study(
    folder: Path,
    config: Mapping[str, Any],
    facts: Sequence[object],
    versions: Mapping[str, str],
    *,
    at_rest: Callable[[str, Any], bool],
) -> tuple[dict[str, list[Trial]], float]:
    """The trials of each search, under today's names, and the seconds spent. `facts` were hashed with the config.

    `at_rest` tells whether a setting's value could have come from a built-in file, without the user's asking.
    """
    files = {file.stem: file for file in folder.glob("*.jsonl")}
    names = _format_1_study_names(config, facts, versions, at_rest) if files else ()
    file = next((files[name] for name in names if name in files), None)
    searches: dict[str, list[Trial]] = {}
    seconds: dict[str, float] = {}
    for line in file.read_bytes().splitlines() if file else ():
        # A kill can have torn any line; that trial runs again.
        with suppress(ValueError):
            entry = json.loads(line)
            name, seconds[entry["search"]] = entry["search"], entry["seconds"]
            if trial := entry["trial"]:
                name += "" if name == "main" else f", on {len(trial['losses'])} of its own"
                searches.setdefault(name, []).append(Trial(**trial))
    return searches, sum(seconds.values())


def _format_1_study_names(
    config: Mapping[str, Any], facts: Sequence[object], versions: Mapping[str, str], at_rest: Callable[[str, Any], bool]
) -> Iterator[str]:
    """A key that the built-in files lacked then was added since, or typed by the user, so both are tried."""
    then = yaml.safe_load(Path(__file__).with_name("format_1.yaml").read_text(encoding="utf-8"))
    old_places = {PREFIX + stable_name_of_format_1(place): place for place in then["places"]}
    groups = {group: config[group] for group in ("dataset", "features", "model", "postprocess", "cv", "metric", "seed")}
    doubtful: list[tuple[str, ...]] = []
    for path, value in settings_in(groups):
        files = then["keys"].get(path[0], {})
        known = files.get(config["choices"].get(path[0]), files.get("any", "")).split()
        new = len(path) > 1 and ".".join(path[1:]) not in known and not any(path[: len(up)] == up for up in doubtful)
        # The folds' own hash stands for what `cv` says.
        if new and (path[0] == "cv" or at_rest(".".join(path), value)):
            doubtful.append(path)
    written = with_types_renamed(groups, lambda place: old_places.get(stable_name(place), place))
    libraries = {name: versions[name] for name in then["libraries"] if name in versions} | {"foldbook": "0.1.0"}
    kept = itertools.chain.from_iterable(itertools.combinations(doubtful, n) for n in range(len(doubtful) + 1))
    for typed in itertools.islice(kept, _MOST_STUDY_NAMES):
        settings = list(_without(written, set(doubtful) - set(typed)).values())
        text = json.dumps([settings, *facts, libraries], sort_keys=True, default=str)
        yield hashlib.sha256(text.encode()).hexdigest()[:16]


def settings_in(settings: Mapping[str, Any], above: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Each setting by its path, and each mapping before its own settings."""
    for key, value in settings.items():
        yield (path := (*above, str(key))), value
        if isinstance(value, Mapping):
            yield from settings_in(value, path)


def _without(settings: Any, paths: set[tuple[str, ...]], above: tuple[str, ...] = ()) -> Any:
    if not isinstance(settings, Mapping):
        return settings
    own = {key: (*above, str(key)) for key in settings}
    return {key: _without(settings[key], paths, path) for key, path in own.items() if path not in paths}
