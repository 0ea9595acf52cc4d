"""Which model a run with no `model=` gets."""

from collections.abc import Collection, Mapping
from typing import Any

from foldbook.config.locations import built_in_model
from foldbook.core.dataset import Dataset

DEFAULT = "recommended"
GENERAL = "lightgbm"
"""It takes every task and every size, and the default's settings are its settings."""

_MOST_ROWS_TO_BLEND = 10_000


def is_left_open(config: Mapping[str, Any], typed: Collection[str] = ()) -> bool:
    """Whether the user has said nothing about the model. A parameter or a search is meant for LightGBM."""
    said = config.get("tune") or any(key.startswith("model.") for key in typed)
    return not said and config["model"] == built_in_model(GENERAL)


def model_for(data: Dataset) -> str:
    """The name of a preset. It depends on the table alone, so that every machine chooses alike."""
    plain = data.reshape is None and not data.roles.of_kind("smiles")
    return data.task.small_table_model if plain and len(data) <= _MOST_ROWS_TO_BLEND else GENERAL
