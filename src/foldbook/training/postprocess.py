"""The settings under `postprocess`: what is done to a regressor's predictions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from foldbook.core.arrays import Floats
from foldbook.core.errors import UserError, require_columns
from foldbook.core.task import Task


@dataclass(frozen=True)
class Postprocess:
    """Rounding to whole numbers, clipping to [low, high] (either may be None), and a constant by target."""

    round: bool = False
    clip: Sequence[float | None] | None = None
    constant: Mapping[str, float] = field(default_factory=dict)

    def check(self, task: Task) -> None:
        if task.classifies and self != Postprocess():
            raise UserError("postprocess changes predicted quantities, but this task is classification.")
        if self.clip is not None and (not isinstance(self.clip, Sequence) or len(self.clip) != 2):
            raise UserError("postprocess.clip takes a lower and an upper bound, as in [0,null].")
        require_columns(self.constant, task.targets, setting="postprocess.constant")

    def __call__(self, values: Floats, task: Task) -> Floats:
        values = np.round(values) if self.round else values.copy()
        if self.clip is not None:
            values = np.clip(values, *self.clip)
        for target, value in self.constant.items():
            values[:, task.targets.index(target)] = value
        return values
