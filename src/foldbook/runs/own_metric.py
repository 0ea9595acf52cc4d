"""A user's metric function in a run's folder. It is a pickle, so it is loaded only when something is scored by it."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from foldbook.core.errors import UserError, describe
from foldbook.core.settings import see_working_folder
from foldbook.metrics import Metric, Scored
from foldbook.runs.pickling import Pickler, Unpickler


def metric_bytes(metric: Metric, folder: Path) -> bytes:
    """For a file in `folder`."""
    Pickler(content := io.BytesIO(), folder).dump(metric.quick)
    return content.getvalue()


def stored_metric(file: Path, name: str, *, higher_is_better: bool) -> Metric:
    return Metric.of_rows(_StoredFunction(file, name), name, higher_is_better=higher_is_better)


@dataclass
class _StoredFunction:
    file: Path
    name: str

    @cached_property
    def _loaded(self) -> Callable[[Scored], float]:
        see_working_folder()
        try:
            with self.file.open("rb") as opened:
                loaded: Callable[[Scored], float] = Unpickler(opened, self.file.parent).load()
        except Exception as error:
            raise UserError(
                f"The function of the metric {self.name} cannot be loaded from {self.file} ({describe(error)}). "
                "Make its module importable, or choose another metric."
            ) from error
        return loaded

    def __call__(self, rows: Scored) -> float:
        return self._loaded(rows)

    def __reduce__(self) -> tuple[Any, ...]:
        """A blend saves the function itself, and no path into another run."""
        return partial, (self._loaded,)
