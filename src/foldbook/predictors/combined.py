"""Giving several fitted models one schema, although each may read and derive its own columns."""

import pickle
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import or_

import joblib
import pandas as pd

from foldbook.core.dataset import Dataset, Roles
from foldbook.core.errors import UserError
from foldbook.core.predictions import Predictions
from foldbook.core.task import Task
from foldbook.features.derivations import with_derived
from foldbook.features.protocols import Derivation
from foldbook.predictors.predictor import Fitted, Predictor
from foldbook.predictors.schema import Schema


@dataclass(frozen=True, eq=False)
class DerivedApart:
    """One model's derived columns under new `names`, since another model's may have the same names."""

    steps: Sequence[Derivation]
    roles: Roles
    names: Mapping[str, str]

    def __call__(self, frame: pd.DataFrame, source: pd.DataFrame, task: Task, roles: Roles) -> pd.DataFrame:
        derived = with_derived(self.steps, frame, source, task, self.roles)
        return derived[list(self.names)].rename(columns=self.names)


@dataclass(frozen=True, eq=False)
class Renaming:
    """A model that gets its derived columns back under the `names` that it knows."""

    fitted: Fitted
    names: Mapping[str, str]

    def predict(self, frame: pd.DataFrame) -> Predictions:
        return self.fitted.predict(frame.rename(columns=self.names))

    def problems(self, frame: pd.DataFrame) -> pd.Series | None:
        return self.fitted.problems(frame.rename(columns=self.names))


def combined(predictors: Mapping[str, Predictor], data: Dataset) -> tuple[Schema, list[Fitted]]:
    """The schema that serves all the named predictors, and their models as that schema feeds them."""
    parts = list(predictors.values())
    steps = [(each.schema.derivations, each.schema.roles) for each in parts]
    if not all(_alike(steps[0], each) for each in steps):
        parts = [_apart(each, name, data) for name, each in predictors.items()]
        derivations = [step for each in parts for step in each.schema.derivations]
    else:
        derivations = list(parts[0].schema.derivations)
    schemas = [each.schema for each in parts]
    features = {name: kind for each in reversed(schemas) for name, kind in each.roles.features.items()}
    schema = replace(
        reduce(or_, schemas),
        roles=replace(schemas[0].roles, features=features),
        derivations=derivations,
        columns=frozenset().union(*(each.columns for each in schemas)),
    )
    return schema, [each.fitted for each in parts]


def require_same_reading(schemas: Mapping[str, Schema]) -> None:
    """New rows are read once, for all the models."""
    seen: dict[str, tuple[str, object]] = {}
    for run, schema in schemas.items():
        kinds = {"number": schema.numbers, "date": schema.dates, "category": schema.labels}
        ways: dict[str, object] = {
            f"the column '{name}'": (kind, schema.readings.get(name)) for kind, names in kinds.items() for name in names
        }
        ways |= {f"dataset.{role}": getattr(schema.roles, role) for role in ("group", "time", "horizon", "series")}
        for what, way in (ways | {"the layout of the tables": schema.reshape}).items():
            first, first_way = seen.setdefault(what, (run, way))
            if not _alike(first_way, way):
                raise UserError(
                    f"'{first}' and '{run}' read {what} differently, so one model cannot serve both. "
                    "Train them with the same dataset settings."
                )


def _apart(predictor: Predictor, label: str, data: Dataset) -> Predictor:
    schema = predictor.schema
    if not schema.derivations:
        return predictor
    derived = with_derived(schema.derivations, data.frame, data.source, data.task, schema.roles)
    names = {name: f"{name} ({label})" for name in derived.columns[data.frame.shape[1] :]}
    features = {names.get(name, name): kind for name, kind in schema.roles.features.items()}
    step = DerivedApart(schema.derivations, schema.roles, names)
    schema = replace(schema, derivations=[step], roles=replace(schema.roles, features=features))
    return Predictor(schema, Renaming(predictor.fitted, {new: old for old, new in names.items()}))


def _alike(first: object, second: object) -> bool:
    """By content. A function that has no importable name is like nothing else."""
    try:
        return first is second or bool(joblib.hash(first) == joblib.hash(second))
    except pickle.PicklingError:
        return False
