"""A file's rows with their outcome, as the data set that a frozen model is scored on."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Protocol, runtime_checkable

import numpy as np
import pandas as pd

from foldbook.core.arrays import Ints, Mask
from foldbook.core.dataset import Dataset
from foldbook.core.errors import UserError, did_you_mean, some
from foldbook.core.findings import Finding
from foldbook.core.task import Task
from foldbook.data.building import LEAST_ROWS, leave_out
from foldbook.data.roles.units import codes_of, copy_codes, joined
from foldbook.data.weights import read_weights
from foldbook.evaluation.validation.development import Development
from foldbook.evaluation.validation.identities import id_keys, names_subjects
from foldbook.evaluation.validation.overlap import find_overlap
from foldbook.predictors.predictor import Predictor
from foldbook.splits.forward import stretches

_STRETCHES = 20


@runtime_checkable
class SpreadsOutcomes(Protocol):
    """A `Reshape` whose modelling rows may take their outcome from other rows."""

    def with_outcomes(self, frame: pd.DataFrame, task: Task) -> pd.DataFrame: ...


def labelled_rows(
    predictor: Predictor, rows: pd.DataFrame, tables: Mapping[str, pd.DataFrame], *, name: str, forward: bool
) -> Dataset:
    """The rows that have an outcome and can be predicted, with their derived columns."""
    schema, task = predictor.schema, predictor.task
    _require_outcome(task, [schema.name_for(str(header).strip()) for header in rows.columns])
    source, frame = schema.source_and_rows(rows, tables)
    if isinstance(schema.reshape, SpreadsOutcomes):
        frame = schema.reshape.with_outcomes(frame, task)
    absent = [target for target in task.targets if target not in frame]
    frame = frame.assign(**dict.fromkeys(absent, np.nan))
    frame = frame.assign(**task.clean(frame))
    roles, findings = schema.roles, []
    for role in ("group", "weight"):
        if (column := getattr(roles, role)) and column not in frame:
            roles = replace(roles, group=None) if role == "group" else replace(roles, weight=None)
            cost = "all rows weigh the same" if role == "weight" else "the intervals take each row for a subject"
            findings.append(Finding(f"no_{role}_column", f"The file has no '{column}', so {cost}.", (column,)))
    count = len(frame)
    data = Dataset(frame, source, task, roles, np.arange(count), np.zeros(count, dtype=bool), name=name)
    data = replace(data, reshape=schema.reshape, forward=forward and roles.time in frame, findings=tuple(findings))
    unlabelled = frame[list(task.targets)].isna().all(axis=1).to_numpy()
    if unlabelled.all():
        raise UserError(f"No row has a known outcome in {some(task.columns)}, so there is nothing to score.")
    data = leave_out(data, unlabelled, code="rows_left_out", why="the outcome is not known", columns=task.targets)
    if (reasons := predictor.fitted.problems(data.frame)) is not None:
        why = f"they cannot be predicted: {some(reasons.dropna().unique(), most=3)}"
        data = leave_out(data, reasons.notna().to_numpy(), code="rows_left_out", why=why, columns=())
    if roles.weight:
        data = replace(data, frame=data.frame.assign(**{roles.weight: read_weights(data.frame[roles.weight])}))
        unweighted = (data.frame[roles.weight] == 0).to_numpy()
        data = leave_out(data, unweighted, code="rows_left_out", why="their weight is 0", columns=[roles.weight])
    _require_rows(len(data), "usable rows")
    return replace(data, units=_units(data))


def _require_outcome(task: Task, headers: Sequence[str]) -> None:
    lacking = [name for name in task.given_columns if name not in headers]
    if lacking and (not task.several_targets or len(lacking) == len(task.targets)):
        hint = did_you_mean(lacking[0], headers)
        raise UserError(
            f"The table lacks the outcome: {some(lacking)}. {hint + ' ' if hint.endswith('?') else ''}"
            "For rows without one, use `foldbook predict`."
        )


def _require_rows(count: int, what: str, advice: str = "") -> None:
    if count < LEAST_ROWS:
        raise UserError(f"The table has {count} {what}; at least {LEAST_ROWS} are needed to score a model.{advice}")


def subject_columns(data: Dataset) -> list[str]:
    """A subject who had one row in training, and so only an id, may have several here."""
    return [name for name in (data.roles.group, *filter(names_subjects, data.roles.ids)) if name and name in data.frame]


def _units(data: Dataset) -> Ints:
    frame, roles = data.frame, data.roles
    units = codes_of(frame.index.to_series())
    structures = roles.of_kind("smiles")
    for name in [*subject_columns(data), *structures]:
        if name in frame:
            ids = id_keys(frame[name], structure=name in structures)
            units = joined(units, codes_of(ids.mask(ids.isna(), "\0" + frame.index.astype("str"))))
    features = {name: kind for name, kind in roles.features.items() if name in frame}
    copies = None if data.reshape else copy_codes(frame, features, data.task.columns, grouped=bool(roles.group))
    return units if copies is None else joined(units, copies)


def clusters_of(data: Dataset) -> Ints:
    """What counts as one observation in an interval: a subject, or a stretch of a series."""
    if not data.forward or data.repeats_subjects:
        return data.units
    return stretches(data.frame[data.roles.time], _STRETCHES)


def without_training_rows(data: Dataset, tables: Sequence[Development], *, new_ids: bool) -> tuple[Dataset, Mask]:
    """The rest, and which rows were left out."""
    overlap = find_overlap(data.frame, data.roles, tables, new_ids=new_ids)
    if not data.forward:
        # A copy under a new id gives its whole subject away.
        overlap.add(np.isin(data.units, data.units[overlap.seen]), "are of the same subjects")
    seen, findings = overlap.seen, overlap.findings
    if seen.any():
        how = "; ".join(overlap.reasons)
        afresh = " If equal ids name other subjects here, say so with --new-ids (in Python, new_ids=True)."
        afresh *= any(each.column in data.frame for table in tables for each in table.identities)
        _require_rows(int((~seen).sum()), f"rows that the model was not trained on ({how})", afresh)
        message = (
            f"{seen.sum():,} of {len(data):,} rows are not new to the model, and are left out of every score: {how}. "
            f"They are rows {some(data.frame.index[seen].unique(), most=20)}, counted from 0.{afresh}"
        )
        findings.append(Finding("trained_on_these_rows", message))
    rest = data.take(np.flatnonzero(~seen))
    return replace(rest, units=codes_of(pd.Series(rest.units)), findings=(*data.findings, *findings)), seen
