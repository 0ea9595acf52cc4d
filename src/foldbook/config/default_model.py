"""Which model a run with no `model=` gets."""

from collections.abc import Collection, Mapping
from typing import Any

from foldbook.config.locations import built_in_model
from foldbook.core.dataset import Dataset

DEFAULT = "recommended"
GENERAL = "lightgbm"
"""It takes every task and every size, and the default's settings are its settings."""

_BLENDED = ("binary", "multiclass", "regression")
# The blend's Gaussian process learns from 3,000 rows at most, so its gain has faded by this size.
_MOST_ROWS_TO_BLEND, _MOST_CELLS_TO_BLEND = 20_000, 10_000_000
# Past this a Gaussian process is slower than LightGBM and no better. For classes it is no better at any size.
_MOST_STRUCTURES_FOR_A_GP = 2000


def is_left_open(config: Mapping[str, Any], typed: Collection[str] = ()) -> bool:
    """Whether the user has said nothing about the model. A parameter or a search is meant for LightGBM."""
    said = config.get("tune") or any(key.startswith("model.") for key in typed)
    return not said and config["model"] == built_in_model(GENERAL)


def model_for(data: Dataset) -> str:
    """The name of a preset. It depends on the table alone, so that every machine chooses alike."""
    if data.reshape is not None:
        return GENERAL
    if data.roles.of_kind("smiles"):
        return "gp" if data.task.kind == "regression" and len(data) <= _MOST_STRUCTURES_FOR_A_GP else GENERAL
    # Each target has its own models.
    rows = len(data) * len(data.task.targets)
    small = rows <= _MOST_ROWS_TO_BLEND and rows * len(data.roles.features) <= _MOST_CELLS_TO_BLEND
    return "blend" if small and data.task.kind in _BLENDED else GENERAL
