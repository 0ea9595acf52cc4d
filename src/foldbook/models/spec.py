"""The settings of the `model` group."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from foldbook.core.arrays import Floats
from foldbook.core.errors import UserError
from foldbook.core.extras import require_extra
from foldbook.core.given import Given
from foldbook.core.settings import instantiate, locate, require_known
from foldbook.core.task import Task, TaskKind
from foldbook.models.context import Capabilities, Context
from foldbook.models.translation import steers_columns, translated
from foldbook.models.weighting import with_class_weights

NOT_PARAMETERS = ("_target_", "joint", "cox_share", "space")


@dataclass(frozen=True)
class Model:
    """A factory or a scikit-learn estimator class by its dotted name, with parameters.

    With `joint`, one estimator learns all the targets at once; otherwise each has its own. `cox_share` is for a
    classifier of hazards; see hazards.py.
    """

    target: str
    parameters: Mapping[str, Any] = field(default_factory=dict)
    joint: bool = False
    cox_share: float | None = None

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> Self:
        parameters = {key: value for key, value in settings.items() if key not in NOT_PARAMETERS}
        if not isinstance(joint := settings.get("joint"), bool | None):
            raise UserError("model.joint must be true or false.")
        if (share := settings.get("cox_share")) is not None and not (type(share) in (int, float) and 0 <= share < 1):
            raise UserError("model.cox_share must be at least 0 and below 1, or null to choose it in each fold.")
        return cls(settings["_target_"], parameters, joint=bool(joint), cox_share=share)

    @property
    def _maker(self) -> Any:
        return locate(self.target, where="model")

    @property
    def _arguments(self) -> dict[str, Any]:
        return dict(instantiate(self._for_the_maker, where="model"))

    @property
    def _for_the_maker(self) -> Mapping[str, Any]:
        """Without the class weights, unless it has a parameter for them. They then become the rows' weights."""
        if "class_weight" not in self.parameters or "class_weight" in inspect.signature(self._maker).parameters:
            return self.parameters
        if (declared := self._declared) and declared.passes_on and "class_weight" in declared.passes_on("binary"):
            return self.parameters
        return {name: value for name, value in self.parameters.items() if name != "class_weight"}

    def row_weights(self, context: Context, y: Any, weights: Floats | None) -> Floats | None:
        """The sampling `weights`, times those of the classes."""
        if "class_weight" in self._for_the_maker or self.parameters.get("class_weight") is None:
            return weights
        return with_class_weights(translated("class_weight", self.parameters["class_weight"], context), y, weights)

    @property
    def _declared(self) -> Capabilities | None:
        """None for another library's estimator."""
        return getattr(self._maker, "capabilities", None)

    @property
    def capabilities(self) -> Capabilities:
        if declared := self._declared:
            return declared
        from foldbook.models.foreign import capabilities_of

        return capabilities_of(self._maker, self._arguments)

    def main_name(self, name: str) -> str:
        """The one name that all spellings of a parameter share."""
        return declared.aliases().get(name, name) if (declared := self._declared) else name

    @property
    def steers_columns(self) -> bool:
        return any(steers_columns(self.main_name(name)) for name, value in self.parameters.items() if value is not None)

    def unused(self, kind: TaskKind | None = None) -> dict[str, str]:
        """The parameters that are set and would have no effect, each with the reason."""
        if (declared := self._declared) is None or declared.unused is None:
            return {}
        given = self._by_main_name(self.parameters)
        found = declared.unused(given, kind)
        return {
            name: found[main]
            for name, value in self.parameters.items()
            if value is not None and (main := self.main_name(name)) in found
        }

    def _by_main_name(self, parameters: Mapping[str, Any]) -> dict[str, Any]:
        """A library's parameter that is None is not set. For one of the factory's own, None is a value."""
        if not self.capabilities.aliases():
            return dict(parameters)
        own = inspect.signature(self._maker).parameters
        return {self.main_name(name): value for name, value in parameters.items() if value is not None or name in own}

    def check(self, task: Task, rows: int) -> None:
        """Refuse, before any fit, what this model cannot do."""
        self.require_libraries()
        capabilities = self.capabilities
        if (kind := task.estimator_kind(capabilities.tasks)) is None:
            own = self.parameters.get("estimator")
            name = type(own.value).__name__ if isinstance(own, Given) else self.target
            raise UserError(f"{name} does not do {task.kind} tasks. Choose another model.")
        if self.parameters.get("class_weight") is not None and not task.classes:
            raise UserError(f"model.class_weight needs classes, but this task is {task.kind}. See dataset.weight.")
        if capabilities.most_rows is not None and rows > capabilities.most_rows:
            raise UserError(
                f"This model takes at most {capabilities.most_rows:,} rows, and the table has {rows:,}. "
                "Use model=lightgbm."
            )
        if self._declared:
            _, *own = inspect.signature(self._maker).parameters.values()
            known = [parameter.name for parameter in own if parameter.kind is not parameter.VAR_KEYWORD]
            if len(known) == len(own) or capabilities.passes_on:
                passed_on = capabilities.passes_on(kind) if capabilities.passes_on else ()
                require_known(self._for_the_maker, [*known, *passed_on], where="model")
        for name, reason in self.unused(kind).items():
            # Weights of classes were checked above, by the task, which may ask a regressor for its classes.
            if name != "class_weight":
                raise UserError(f"model.{name} {reason}. Change that, or leave it out with '~model.{name}'.")

    def require_libraries(self) -> None:
        if (declared := self._declared) and declared.extra:
            require_extra(declared.extra, needed_by=f"model={self._maker.__name__}")

    def build(self, context: Context) -> Any:
        if self._declared:
            arguments = self._by_main_name(self._arguments)
            # A factory's own parameters mean what it says, but weights by label can mean only one thing.
            own = set(inspect.signature(self._maker).parameters) - {"class_weight"}
            passed_on = {name: translated(name, value, context) for name, value in arguments.items() if name not in own}
            return self._maker(context, **arguments | passed_on)
        from foldbook.models.foreign import build_foreign

        return build_foreign(self._maker, self._arguments, context)
