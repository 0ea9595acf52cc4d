"""`train`, and a grid of its runs."""

from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

from foldbook.core.errors import UserError

if TYPE_CHECKING:
    from foldbook.core.dataset import Dataset
    from foldbook.workflows.run import Run


def train(
    *settings: str | Path,
    data: Any = None,
    model: Any = None,
    cv: Any = None,
    metric: Any = None,
    track: bool = True,
    **keywords: Any,
) -> "Run":
    """Cross-validate a model, check the result, and fit all the rows, as `python train.py` does.

    Args:
        settings: Any settings of the command line, such as "model.depth=4", or a run's config.yaml.
        data: A DataFrame, a file's path, or what `load_dataset` gives. Without it, the settings choose the data.
        model: A name such as "linear", or a scikit-learn estimator or pipeline. An estimator gets encoded
            features. A pipeline gets a DataFrame of the feature columns, with their names.
        cv: A name such as "holdout", a number of folds, a scikit-learn splitter, or a list of (train, test)
            positions. Folds that split a subject are refused.
        metric: A name such as "auc", a function of the truth and the prediction, or a scikit-learn scorer.
        track: Whether to print the result, write its folder and record it in MLflow.
        keywords: For `data`, the keys of `dataset=table`: `target`, `group`, `time`, `drop` and so on. Also
            `experiment`, `dataset`, `features`, `baseline`, `tune`, `seed`, `jobs`, `scheduler`, `output_dir`
            and `config_dir`. `name` names the table. To name the run, pass a setting: "name=second try".

    Example:
        >>> from sklearn.datasets import load_diabetes
        >>> from sklearn.linear_model import Ridge
        >>> table = load_diabetes(as_frame=True).frame
        >>> run = foldbook.train(data=table, target="target", model=Ridge(), metric="r2", track=False)
        >>> round(run.summary["metrics"]["r2"]["value"], 1)
        0.5
    """
    if track:
        from foldbook.tracking.recorder import recorder

        # It loads MLflow while this process loads the rest.
        recorder()
    from foldbook.config.keywords import settings_of
    from foldbook.config.planning import plan_of
    from foldbook.workflows.train import tracked_run, untracked_run

    chosen = settings_of(settings, data=data, model=model, cv=cv, metric=metric, **keywords)
    return (tracked_run if track else untracked_run)(plan_of(chosen))


def grid(*settings: str, model: Any = None, **keywords: Any) -> "list[Run]":
    """Train each combination of comma-separated values in turn, as `python train.py -m` does.

    Args:
        settings: As for `train`, with lists such as "seed=0,1".
        model: As for `train`, or a list of such models.
        keywords: The other arguments of `train`. Each run gets a numbered folder in `output_dir`.

    Example:
        >>> runs = foldbook.grid("dataset=diabetes", "seed=0,1", model=["dummy", "ols"], track=False)
        >>> [run.summary["name"] for run in runs]
        ['dummy on diabetes', 'dummy on diabetes', 'ols on diabetes', 'ols on diabetes']
    """
    from foldbook.config.hydra_session import Sources
    from foldbook.config.sweeps import read_command

    shared = [each.partition("=")[2] for each in settings if each.startswith("output_dir=")]
    folder = keywords.pop("output_dir", None) or next(iter(shared), None)
    sources = Sources((Path(keywords["config_dir"]),) if keywords.get("config_dir") else ())
    command = read_command([each for each in settings if not each.startswith("output_dir=")], sources, multirun=True)
    if command.launcher:
        raise UserError("Hydra's launchers serve the command line. From Python, pass a Dask address as scheduler=.")
    jobs = product(model if isinstance(model, list | tuple) else [model], command.jobs)
    return [
        train(*own, model=each, output_dir=folder and Path(folder, str(place)), **keywords)
        for place, (each, own) in enumerate(jobs, start=1)
    ]


def load_dataset(*settings: str | Path, data: Any = None, **keywords: Any) -> "Dataset":
    """The rows that `train` would model, as `frame`, with their `roles`, `notes` and `findings`.

    `take(positions)` gives some of the rows, which `train` accepts as its `data`.

    Args:
        settings: As for `train`.
        data: As for `train`.
        keywords: As for `train`.

    Example:
        >>> foldbook.load_dataset("dataset=diabetes").frame.shape
        (442, 11)
    """
    from foldbook.config.keywords import settings_of

    return settings_of(settings, data=data, **keywords).table
