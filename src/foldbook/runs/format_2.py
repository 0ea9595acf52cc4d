"""How the saved classes of format 2 (release 0.3) differ from today's. Models of format 1 pass through here too."""

from collections.abc import Callable
from typing import Any, TypeAlias

State: TypeAlias = dict[str, Any]
Upgrade: TypeAlias = Callable[[Any, State], tuple[Any, State]]
"""From a class and an object's attributes as they were saved, to those of the next format."""


def with_added(**added: Any) -> Upgrade:
    return lambda kind, old: (kind, added | old)


def _lags_by_series(kind: Any, old: State) -> tuple[Any, State]:
    """They knew one series, whose label is now empty."""
    known = old["_histories"]
    return kind, old | {"_keys": (), "_histories": {"": known}, "_empty": [history[:0] for history in known]}


# By each class's stable name, without its prefix.
UPGRADES: dict[str, Upgrade] = {
    "Blend": with_added(sharpness=1.0),
    **dict.fromkeys(
        ("GaussianProcess", "GaussianProcessClassifier", "GaussianProcessMean"), with_added(warp="none", _warp=None)
    ),
    "Calculator": with_added(stereo=False),
    "MoleculeEncoder": with_added(stereo=False, _properties={}),
    "Schema": with_added(neighbours={}),
    "History": with_added(trend=False, optional=False),
    "Roles": with_added(keys=()),
    "Dating": with_added(with_hour=False),
    "Lags": _lags_by_series,
}
