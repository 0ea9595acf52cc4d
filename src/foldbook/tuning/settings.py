"""The settings of the `tune` group."""

import math
from dataclasses import dataclass

from foldbook.core.errors import UserError
from foldbook.core.settings import require_whole

_USUAL_TRIALS = 50


@dataclass(frozen=True)
class Limit:
    """A search ends at whichever comes first. Both count what earlier runs of the same search spent."""

    trials: float
    seconds: float = math.inf


@dataclass(frozen=True)
class Tune:
    """See conf/tune/optuna.yaml."""

    trials: int | None = None
    timeout: float | None = None
    nested: bool = False
    prune: bool = True
    parallel: int | None = None
    resume: bool = True

    def __post_init__(self) -> None:
        for name in ("trials", "parallel"):
            if getattr(self, name) is not None:
                require_whole(getattr(self, name), least=1, setting=f"tune.{name}")
        if self.timeout is not None:
            require_seconds(self.timeout, setting="tune.timeout")
        for name in ("nested", "prune", "resume"):
            if not isinstance(getattr(self, name), bool):
                raise UserError(f"tune.{name} must be true or false.")

    @property
    def limit(self) -> Limit:
        return Limit(self.trials or (math.inf if self.timeout else _USUAL_TRIALS), self.timeout or math.inf)


def require_seconds(value: object, *, setting: str) -> None:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 < value < math.inf:
        raise UserError(f"{setting} must be a positive number of seconds, not {value!r}.")
