"""A metric that is not built in: a scikit-learn scorer by its name, or a function by its dotted name."""

import pkgutil
from collections.abc import Callable

from foldbook.core.arrays import Floats
from foldbook.core.errors import UserError, describe, did_you_mean
from foldbook.core.settings import see_working_folder
from foldbook.core.task import Task
from foldbook.metrics.catalogue import METRICS, Metric


def metric_named(name: str, task: Task, y: Floats, *, weighted: bool) -> Metric:
    from sklearn.metrics import get_scorer, get_scorer_names

    from foldbook.metrics.own import own_metric

    if name in get_scorer_names():
        return own_metric(get_scorer(name), task, y, weighted=weighted, name=name, standard=True)
    if "." not in name:
        hint = did_you_mean(name, [*(each for each in METRICS if each in task.metrics), *get_scorer_names()])
        raise UserError(
            f"There is no metric '{name}'. {hint} It may be one of {', '.join(task.metrics)}, a scikit-learn "
            "scorer's name, or your function's, as in my_file.my_metric."
        )
    return own_metric(_function(name), task, y, weighted=weighted, name=name)


def _function(name: str) -> Callable[..., float]:
    see_working_folder()
    try:
        found: Callable[..., float] = pkgutil.resolve_name(name)
    except Exception as error:
        raise UserError(f"metric={name} cannot be loaded: {describe(error)}") from error
    if not callable(found):
        raise UserError(f"metric={name} is not a function of the truth and the prediction.")
    return found
