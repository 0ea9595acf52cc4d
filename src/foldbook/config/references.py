"""What a `${...}` may refer to: the keys that the user added, and the data set's name."""

import re
from collections.abc import Collection, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from omegaconf import DictConfig, open_dict

from foldbook.config.hydra_keys import plain
from foldbook.config.hydra_session import ADDED
from foldbook.core.errors import UserError
from foldbook.core.settings import flattened


def _is_referred_to(key: str, node: DictConfig) -> bool:
    # A resolver such as oc.select takes the key as its argument.
    return bool(re.search(rf"(?<!\\)\$\{{\s*(?:[\w.]+:\s*)?\.*{re.escape(key)}(?![\w-])", repr(plain(node))))


def name_dataset(node: DictConfig) -> None:
    """A file's data set is named only when it is read, which is too late for `${dataset.name}`."""
    dataset = node.get("dataset")
    if isinstance(dataset, DictConfig) and dataset.get("name") is None and _is_referred_to("dataset.name", node):
        if not isinstance(path := dataset.get("path"), str):
            raise UserError("This data set has no name for ${dataset.name}. Set dataset.name, or use ${dataset}.")
        with open_dict(dataset):
            dataset.name = Path(path).stem


def require_referred_to(node: DictConfig, config: Mapping[str, Any], typed: Collection[str]) -> None:
    """Nothing reads an added key but a reference."""
    added = config.get(ADDED, ())
    for key in sorted({each.split(".")[0] for each in typed} & {*added} & {*config}):
        if not _is_referred_to(key, node):
            settings = [name for name, _ in flattened({k: v for k, v in config.items() if k not in added}, unset=True)]
            by_end = {name.rpartition(".")[2]: name for name in sorted(settings, key=lambda name: -name.count("."))}
            close = get_close_matches(key, by_end, n=1, cutoff=0.8)
            likely = f"Did you mean {by_end[close[0]]}?" if close else f"A model's parameter is set as model.{key}."
            raise UserError(
                f"{key} would have no effect: it is no setting, and none refers to it by ${{{key}}}. {likely} "
                "(A column's name or a path takes no reference.)"
            )
