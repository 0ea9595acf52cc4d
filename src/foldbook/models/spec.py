"""The settings of the `model` group."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from foldbook.core.errors import UserError
from foldbook.core.settings import instantiate, locate, require_known
from foldbook.core.task import Task
from foldbook.models.context import Capabilities, Context


@dataclass(frozen=True)
class Model:
    """A factory or a scikit-learn estimator class by its dotted name, with parameters.

    With `joint`, one estimator learns all the targets at once; otherwise each has its own.
    """

    target: str
    parameters: Mapping[str, Any] = field(default_factory=dict)
    joint: bool = False

    @property
    def _maker(self) -> Any:
        return locate(self.target, where="model")

    @property
    def _arguments(self) -> dict[str, Any]:
        return dict(instantiate(self.parameters, where="model"))

    @property
    def capabilities(self) -> Capabilities:
        declared: Capabilities | None = getattr(self._maker, "capabilities", None)
        if declared is not None:
            return declared
        from foldbook.models.foreign import capabilities_of

        return capabilities_of(self._maker, self._arguments)

    def check(self, task: Task, rows: int) -> None:
        """Refuse, before any fit, what this model cannot do."""
        capabilities = self.capabilities
        if task.kind not in capabilities.tasks:
            raise UserError(f"{self.target} does not do {task.kind} tasks. Choose another model.")
        if capabilities.most_rows is not None and rows > capabilities.most_rows:
            raise UserError(
                f"This model takes at most {capabilities.most_rows:,} rows, and the table has {rows:,}. "
                "Use model=lightgbm."
            )
        if hasattr(self._maker, "capabilities"):
            _, *own = inspect.signature(self._maker).parameters.values()
            known = [parameter.name for parameter in own if parameter.kind is not parameter.VAR_KEYWORD]
            if len(known) == len(own) or capabilities.passes_on:
                passed_on = capabilities.passes_on(task.kind) if capabilities.passes_on else ()
                require_known(self.parameters, [*known, *passed_on], where="model")

    def build(self, context: Context) -> Any:
        if hasattr(self._maker, "capabilities"):
            return self._maker(context, **self._arguments)
        from foldbook.models.foreign import build_foreign

        return build_foreign(self._maker, self._arguments, context)
