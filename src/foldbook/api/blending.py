"""`blend`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from foldbook.workflows.blend import blend_runs
from foldbook.workflows.run import Run, RunLike, as_runs


def blend(
    runs: Iterable[RunLike],
    *,
    metric: str | None = None,
    name: str | None = None,
    data: Any = None,
    cv: Any = None,
    output_dir: str | Path | None = None,
    track: bool = True,
) -> Run:
    """Make a new run from a weighted mean of finished runs, as `foldbook blend` does. No model is fitted again.

    Args:
        runs: Two or more runs on the same rows and folds, or anything that `open_run` takes.
        metric: The name of the blend's main metric; by default the first run's.
        name: The new run's name.
        data: For reopened runs, their training table, if it has moved or was a DataFrame.
        cv: For reopened runs, their splitter or list of splits, if they were given one in Python.
        output_dir: The new run's folder; by default a new one in `outputs`.
        track: Whether to print the result, write its folder and record it in MLflow.

    Example:
        >>> runs = foldbook.grid("dataset=diabetes", "model=dummy,ols", track=False)
        >>> list(foldbook.blend(runs, track=False).summary["blend"])[0]
        'ols on diabetes'
    """
    folder = None if output_dir is None else Path(output_dir).expanduser()
    return blend_runs(as_runs(runs), data=data, cv=cv, metric=metric, name=name, folder=folder, track=track)
