"""Refusing the settings that the rest of a run would leave without effect."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from foldbook.core.dataset import Dataset
from foldbook.core.errors import UserError, some
from foldbook.core.settings import value_in
from foldbook.data.reading.formats import PARQUET, SDF, STATISTICAL, WORKBOOKS
from foldbook.data.reading.unpacking import format_suffix
from foldbook.models.spec import Model
from foldbook.predictors.losses import LOSSES, NOT_OF_THE_MEAN

_AT_REST = {
    "cv.folds": 5,
    "cv.deal_train_only": False,
    "postprocess.minimise": True,
    "postprocess.curves": None,
    "postprocess.linear_start": False,
    "dataset.aggregate": "mean",
    "dataset.overlap": "last",
    "dataset.tolerance": "auto",
}


def require_used(config: Mapping[str, Any], typed: Collection[str], *, inherited: bool) -> None:
    """What the settings alone show. `typed` are the keys on the command line.

    A built-in preset or a stored run, which is `inherited`, may hold settings that a typed one has outdated.
    """
    for key, (met, need) in _needs(config).items():
        written = not inherited and key in _AT_REST and value_in(config, key) not in (None, _AT_REST[key])
        asked = any(f"{each}.".startswith(f"{key}.") and value_in(config, each) is not None for each in typed)
        if not met and (written or asked):
            raise _refusal(key, need)
    if {"dataset.drop", "dataset.keep"} <= set(typed):
        dropped, kept = (set(_listed(value_in(config, f"dataset.{key}"))) for key in ("drop", "keep"))
        if both := dropped & kept:
            raise UserError(f"{some(sorted(both))} is in both dataset.drop and dataset.keep. List it in one.")


def idle_read_options(files: Collection[object]) -> dict[str, str]:
    """The ways of reading that none of these files has, each with the kind of file that does."""
    suffixes = {format_suffix(Path(str(file))) for file in files}
    encoded = suffixes - {*PARQUET, *WORKBOOKS, ".por"}
    text, workbook = bool(encoded - {*STATISTICAL, *SDF}), bool(suffixes & set(WORKBOOKS))
    needs = {
        "a text file": (("sep",), text),
        "a text file, or one of SPSS, Stata or SAS": (("encoding",), bool(encoded)),
        "a workbook": (("sheet",), workbook),
        "a text file or a workbook": (("skip", "header"), text or workbook),
    }
    return {name: need for need, (names, met) in needs.items() for name in names if files and not met}


def _listed(value: Any) -> list[Any]:
    if isinstance(value, Mapping):
        return list(value.values())
    return value if isinstance(value, list) else [] if value is None else [value]


def _needs(config: Mapping[str, Any]) -> dict[str, tuple[object, str]]:
    """For each setting that depends on others, whether it has what it needs, and what that is."""

    def value(key: str) -> Any:
        return value_in(config, key)

    kind = (
        "given" if value("cv.kind") == "auto" and (value("dataset.fold") or value("dataset.site")) else value("cv.kind")
    )
    has_loss, losses = str(config["metric"]) in LOSSES, f"metric={' or '.join(LOSSES)}"
    several_files = isinstance(value("dataset.path"), Mapping | list)
    files = [*_listed(value("dataset.path")), *_listed(value("dataset.train_only"))]
    molecules = "features.encoders.molecules"
    morgan = value_in(config, f"{molecules}.morgan", True)
    return {f"dataset.read.{name}": (False, need) for name, need in idle_read_options(files).items()} | {
        f"{molecules}.radius": (morgan, f"{molecules}.morgan"),
        f"{molecules}.size": (morgan or value_in(config, f"{molecules}.pairs", True), "a fingerprint"),
        "cv.folds": (kind not in ("given", "holdout", "leave_one_out"), f"another kind of folds than cv={kind}"),
        "cv.deal_train_only": (value("dataset.train_only"), "dataset.train_only"),
        "postprocess.minimise": (str(config["metric"]) in NOT_OF_THE_MEAN, f"{losses} or rmsle"),
        "postprocess.curves": (has_loss and value("postprocess.minimise"), f"{losses}, and postprocess.minimise"),
        "postprocess.linear_start": (
            value("postprocess.curves") or not value("postprocess.linear_start"),
            "postprocess.curves",
        ),
        "model.space": (config.get("tune"), "tune=optuna"),
        "dataset.aggregate": (value("dataset.resample"), "dataset.resample"),
        "dataset.overlap": (several_files, "several files in dataset.path"),
        "dataset.source_column": (several_files, "several files in dataset.path"),
        "dataset.tolerance": (
            value("dataset.horizons") not in ([0], 0) or value("dataset.tolerance") == 0,
            "dataset.horizons above 0",
        ),
    }


def require_used_on(data: Dataset, config: Mapping[str, Any]) -> None:
    """What only the table shows."""
    if value_in(config, "report.threshold", 0.5) != 0.5 and not data.task.takes_threshold:
        raise _refusal("report.threshold", "a task with two classes")
    for name, kind in (("text", "text"), ("molecules", "smiles")):
        encoder = value_in(config, f"features.encoders.{name}") or {}
        built_in = str(encoder.get("_target_")).startswith("foldbook.")
        if built_in and kind not in data.roles.features.values() and (keys := sorted(set(encoder) - {"_target_"})):
            raise _refusal(f"features.encoders.{name}.{keys[0]}", f"a column in dataset.{kind}")
    if config["model"].get("cox_share") is not None and config["model"].get("_target_"):
        asked = data.task.estimator_kind(Model.of(config["model"]).capabilities.tasks)
        if not data.task.horizon_metrics or asked == data.task.kind:
            raise _refusal("model.cox_share", "a time to an event, and a classifier such as model=lightgbm")
    if config["model"].get("joint") and not value_in(config, "postprocess.curves"):
        known = ~np.isnan(data.y)
        if len(data.task.targets) == 1:
            raise _refusal("model.joint", "several targets")
        if (known != known[:, :1]).any() and not Model.of(config["model"]).capabilities.missing_targets:
            raise _refusal("model.joint", "every target in each row, or model=catboost")


def _refusal(key: str, need: str) -> UserError:
    return UserError(f"{key} would have no effect: it needs {need}. Change that, or leave {key} out.")
