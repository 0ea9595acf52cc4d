"""What the user said of the columns."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from foldbook.core.errors import UserError, require_columns

AUTO = "auto"


@dataclass(frozen=True)
class Declared:
    """`group`, `time` and `smiles` may be AUTO. `copies` asks for a search for near copies of rows."""

    targets: Sequence[str] = ()
    group: str | None = AUTO
    time: str | None = None
    fold: str | None = None
    horizon: str | None = None
    smiles: str | None = AUTO
    text: Sequence[str] = ()
    categories: Sequence[str] = ()
    drop: Sequence[str] = ()
    keep: Sequence[str] = ()
    copies: bool = field(default=False, kw_only=True)

    def check(self, columns: Sequence[str]) -> None:
        require_columns(self.targets, columns, setting="dataset.target")
        for setting in ("group", "time", "fold", "horizon", "smiles", "text", "categories", "drop", "keep"):
            value = getattr(self, setting)
            names = [] if value in (None, AUTO) else [value] if isinstance(value, str) else value
            require_columns(names, columns, setting=f"dataset.{setting}")
            if clash := [name for name in names if name in self.targets]:
                raise UserError(f"dataset.{setting}: '{clash[0]}' is the target, so it can have no other role.")

    @property
    def structure(self) -> set[str]:
        """The columns that were named to group, order or split the rows."""
        return {name for name in (self.group, self.time, self.fold, self.horizon) if name and name != AUTO}

    def check_outcome(self, columns: Sequence[str], *, event: str | None, start: str | None) -> None:
        """Check the event and start columns of a time to an event."""
        for setting, name in (("event", event), ("start", start)):
            require_columns([name] if name else [], columns, setting=f"dataset.{setting}")
            if name in self.targets:
                raise UserError(f"dataset.{setting}: '{name}' is the target, which is the time when follow-up ended.")
        if event and event in {start, self.smiles, *self.structure, *self.text, *self.keep}:
            raise UserError(f"dataset.event: '{event}' is part of the outcome, so it can have no other role.")

    def check_apart(self, columns: Sequence[str], name: str, *, setting: str) -> None:
        """Check that a weight or site column has no other role."""
        require_columns([name], columns, setting=f"dataset.{setting}")
        if name in {*self.targets, self.group, self.time, self.fold, self.smiles, *self.text, *self.keep}:
            raise UserError(f"dataset.{setting}: '{name}' has another role already, and can have only one.")
