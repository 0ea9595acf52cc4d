"""A user's metric function in a run's folder. It is a pickle, so it is loaded only when something is scored by it."""

import io
from collections.abc import Callable
from functools import cache
from pathlib import Path

from foldbook.core.errors import UserError, describe
from foldbook.core.settings import see_working_folder
from foldbook.metrics import Metric, Scored
from foldbook.runs.pickling import Pickler, Unpickler


def metric_bytes(metric: Metric, folder: Path) -> bytes:
    """For a file in `folder`."""
    Pickler(content := io.BytesIO(), folder).dump(metric.quick)
    return content.getvalue()


def stored_metric(file: Path, name: str, *, higher_is_better: bool) -> Metric:
    @cache
    def function() -> Callable[[Scored], float]:
        see_working_folder()
        try:
            with file.open("rb") as opened:
                loaded: Callable[[Scored], float] = Unpickler(opened, file.parent).load()
        except Exception as error:
            raise UserError(
                f"The function of the metric {name} cannot be loaded from {file} ({describe(error)}). "
                "Make its module importable, or choose another metric."
            ) from error
        return loaded

    return Metric.of_rows(lambda rows: function()(rows), name, higher_is_better=higher_is_better)
