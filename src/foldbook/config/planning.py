"""Everything that is settled, and checked, before the first fit."""

import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import joblib

from foldbook.config.building import (
    build_baseline,
    build_data,
    build_design,
    hash_table,
)
from foldbook.config.composing import Config, compose
from foldbook.config.data_paths import with_absolute_paths
from foldbook.config.default_features import with_features_for
from foldbook.config.learners import build_learner
from foldbook.config.settings import RunSettings
from foldbook.config.unused import require_used_on
from foldbook.core.dataset import Dataset
from foldbook.core.errors import UserError
from foldbook.core.findings import Finding
from foldbook.evaluation.baselines import require_baseline, strongest_baseline
from foldbook.evaluation.settings import RunDesign
from foldbook.learners.cross_validation import cross_validate
from foldbook.learners.interface import Learner
from foldbook.learners.pool import cores
from foldbook.learners.recalibration import Recalibration
from foldbook.learners.recipe import Recipe
from foldbook.metrics import METRICS, require_metric
from foldbook.metrics.named import metric_named
from foldbook.metrics.out_of_fold import Evaluation
from foldbook.predictors.predictor import Predictor
from foldbook.splits import Folds, Scheme, split

RECALIBRATION_OF = "recalibration_of"
_TUNED_HERE = (
    "A search chose these settings on this same table, so this score is optimistic. Report the score of the run "
    "that did the search."
)


@dataclass(frozen=True, eq=False)
class Plan:
    """`settings` record what `auto` became. `data` has no derived columns yet; `prepared` has the learner's.

    `started` is on the monotonic clock.
    """

    settings: RunSettings
    design: RunDesign
    data: Dataset
    data_hash: str
    folds: Folds
    learner: Learner
    baseline: Recipe
    prepared: Dataset
    started: float

    @property
    def config(self) -> Config:
        return self.settings.config

    @property
    def metric(self) -> str:
        return self.design.metric

    @property
    def recipe(self) -> Recipe:
        return self.settings.recipe

    @property
    def where(self) -> dict[str, Any]:
        """The options that say where fits run."""
        return {"jobs": self.settings.jobs, "scheduler": self.settings.scheduler}

    @property
    def name(self) -> str:
        settings = self.settings
        return str(settings.name or f"{settings.model_name} on {settings.preset or self.data.name}")


class Loaded:
    """The tables that plans have read, and their derived columns, so that a grid makes each once."""

    def __init__(self) -> None:
        self._tables: dict[str, Dataset] = {}
        self._prepared: dict[str, Dataset] = {}

    def table(self, config: Config) -> Dataset:
        key = repr(config["dataset"])
        if key not in self._tables:
            self._tables[key] = build_data(config)
        return self._tables[key]

    def prepared(self, config: Config, learner: Learner, data: Dataset) -> Dataset:
        """`data` is the config's table, with the units and order of one plan's folds."""
        features = learner.features
        key = repr((config["dataset"], config["features"].get("derive"), features.columns, features.needs))
        key += repr((features.target is None, config.get("tune") and config["model"]))
        if key not in self._prepared:
            self._prepared[key] = learner.prepare(data)
        made = self._prepared[key]
        return replace(data, frame=made.frame, roles=made.roles, derived=made.derived)


def plan_run(config: Config, data: Dataset | None = None, *, loaded: Loaded | None = None) -> Plan:
    """`data` stands in for the config's `dataset` group."""
    return plan_of(RunSettings.of(config, data=data), loaded=loaded)


def plan_of(settings: RunSettings, *, loaded: Loaded | None = None) -> Plan:
    """Plans that share `loaded` share their tables."""
    # Derived features use joblib's default number of workers.
    with joblib.parallel_config(n_jobs=cores(settings.jobs)):
        return _plan(settings, loaded or Loaded(), time.monotonic())


def _plan(settings: RunSettings, loaded: Loaded, started: float) -> Plan:
    data = loaded.table(settings.config) if settings.data is None else settings.data
    settings = with_features_for(data, settings).with_model_for(data)
    require_used_on(data, settings.config)
    metric = settings.metric or data.task.default_metric
    data, folds = split(_with_metric(data, metric), settings.cv, seed=settings.seed)
    if data.task.metrics[metric].needs_past and not data.forward:
        raise UserError(f"metric={metric} scores forecasts, so it needs dataset.time and cv=forward. Use metric=mae.")
    settings = settings.changed(cv=folds.scheme, metric=metric)
    config = settings.config | {"dataset": with_absolute_paths(settings.config["dataset"])}
    data_hash = hash_table(data.source)
    if settings.tuned_on == data_hash:
        data = replace(data, findings=(*data.findings, Finding("tuned_on_these_rows", _TUNED_HERE)))
    learner = build_learner(config, hashes=(data_hash, folds.hash))
    prepared = loaded.prepared(config, learner, data)
    learner.check(prepared)
    baseline, design = build_baseline(config), build_design(config)
    require_baseline(design.baseline, data)
    return Plan(settings.portable(), design, data, data_hash, folds, learner, baseline, prepared, started)


def _with_metric(data: Dataset, name: str) -> Dataset:
    if name not in METRICS and name not in data.task.metrics:
        metric = metric_named(name, data.task, data.y, weighted=data.weights is not None)
        data = replace(data, task=replace(data.task, own_metric=metric))
    require_metric(name, data.task)
    return data


def plan_recalibration(
    config: Config, original: Predictor, rows: Dataset, *, of: str, name: str, source: Path | None, folder: Path | None
) -> Plan:
    """`config` is that of the run `of`. `rows` are those of a validation, with their derived columns."""
    roles = rows.roles
    features = {column: kind for column, kind in roles.features.items() if column in rows.frame}
    given = {*rows.source, *rows.task.columns, roles.horizon}
    derived = [column for column in rows.frame if column not in given]
    rows = replace(rows, roles=replace(roles, features=features, fold=None, site=None), derived=tuple(derived))
    balanced = "kfold" if rows.strata is None else "stratified"
    scheme = Scheme("auto" if rows.forward else balanced, folds=max(2, min(Scheme().count, len(set(rows.units)))))
    rows, folds = split(rows, scheme, seed=config["seed"])
    own = {column: kind for column, kind in features.items() if column not in derived}
    data = replace(rows, frame=rows.frame.drop(columns=derived), roles=replace(rows.roles, features=own), derived=None)
    config = {key: value for key, value in config.items() if key != "tune"} | {
        RECALIBRATION_OF: of,
        "name": name,
        "dataset": config["dataset"] | {"path": source and str(source)},
        "report": config["report"] | {"by": None},
        "output_dir": folder and str(folder),
        "scheduler": None,
    }
    settings = RunSettings.of(config, data).changed(cv=folds.scheme).portable()
    baseline, design = build_baseline(config), build_design(config)
    learner = Recalibration(original, config["metric"], design.postprocess)
    return Plan(settings, design, data, hash_table(data.source), folds, learner, baseline, rows, time.monotonic())


def fit_whole(settings: RunSettings) -> Predictor:
    """The model of all the rows, with no folds and so no score."""
    data = settings.table
    settings = settings.with_model_for(data)
    require_used_on(data, settings.config)
    metric = settings.metric or data.task.default_metric
    data = _with_metric(data, metric)
    learner = build_learner(settings.changed(metric=metric).config)
    # A model's own inner splits keep the order that the folds would.
    data = learner.prepare(replace(data, forward=bool(data.roles.time) and not data.repeats_subjects))
    learner.check(data)
    return learner.fit(data, threads=cores(settings.jobs))


def evaluate(*settings: str, baseline: bool = False) -> Evaluation:
    """The out-of-fold table of the learner, or of its baseline, for settings such as "model=linear"."""
    plan = plan_run(compose(settings))
    if not baseline:
        return cross_validate(plan.learner, plan.prepared, plan.folds, **plan.where)
    configured = cross_validate(plan.baseline, plan.data, plan.folds, jobs=1)
    return strongest_baseline(plan.design, plan.data, plan.folds, configured).evaluation
