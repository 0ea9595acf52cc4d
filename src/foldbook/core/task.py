"""What is predicted."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

TaskKind: TypeAlias = Literal["binary", "multiclass", "regression"]
Label: TypeAlias = str | int | float | bool


@dataclass(frozen=True)
class Task:
    """Only regression takes several targets. A binary task's classes are (negative, positive)."""

    kind: TaskKind
    targets: tuple[str, ...]
    classes: tuple[Label, ...] = ()

    @property
    def classifies(self) -> bool:
        return self.kind != "regression"

    @property
    def positive(self) -> Label | None:
        return self.classes[1] if self.kind == "binary" else None

    @property
    def probability_columns(self) -> list[str]:
        return [f"proba_{label}" for label in self.classes]
