"""From a DataFrame and a few column names to a Dataset."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from foldbook.core.arrays import Mask
from foldbook.core.dataset import Dataset, Reshape
from foldbook.core.errors import UserError, some
from foldbook.core.findings import Finding, RowsLeftOut
from foldbook.core.settings import require_choice
from foldbook.core.task import Label
from foldbook.data.cells import as_dates
from foldbook.data.follow_up.leaks import require_no_follow_up
from foldbook.data.labels import as_labels
from foldbook.data.reading.frames import with_plain_names
from foldbook.data.roles import AUTO, Declared, assign_roles
from foldbook.data.roles.targets import TargetRequest, read_targets
from foldbook.data.roles.units import codes_of, copy_codes, joined
from foldbook.data.sites import assign_within_sites, with_sites
from foldbook.data.weights import read_weights, weight_note

LEAST_ROWS = 5
Names = str | Sequence[str] | None


def as_names(names: Names) -> list[str]:
    listed = [] if names is None else [names] if isinstance(names, str | int | float) else names
    return list(dict.fromkeys(name for each in listed if (name := str(each).strip())))


def build_dataset(
    frame: pd.DataFrame,
    *,
    target: Names = None,
    task: str | None = None,
    positive: Label | None = None,
    order: Sequence[Label] | None = None,
    event: str | None = AUTO,
    censored: Label | Sequence[Label] | None = None,
    start: str | None = None,
    horizons: float | Sequence[float] | None = None,
    group: str | None = AUTO,
    time: str | None = AUTO,
    fold: str | None = None,
    weight: str | None = None,
    site: str | None = None,
    horizon: str | None = None,
    smiles: str | None = AUTO,
    text: Names = None,
    categories: Names = None,
    drop: Names = None,
    keep: Names = None,
    copies: str = "together",
    name: str = "table",
    simulated: bool = False,
    source: pd.DataFrame | None = None,
    reshape: Reshape | None = None,
    train_only: Mask | None = None,
) -> Dataset:
    """Give each column its role, and find the rows that belong together.

    The options up to `copies` are the keys of `dataset=table`. Where `frame` was made from another table,
    pass that as `source`; the index of `frame` then holds positions in it.
    """
    if source is None:
        frame = source = with_plain_names(frame)
    if not as_names(target):
        raise UserError(f"Set dataset.target to the column to predict: {some(frame.columns, most=20)}.")
    require_choice(copies, ("together", "split"), setting="dataset.copies")
    group, time, fold, smiles, event, start = (
        optional_column(each, frame) for each in (group, time, fold, smiles, event, start)
    )
    lists = (as_names(names) for names in (text, categories, drop, keep))
    together = copies == "together" and reshape is None
    declared = Declared(as_names(target), group, time, fold, horizon, smiles, *lists, copies=together)
    declared.check(list(frame.columns))
    _require_rows(len(frame), "rows")
    if weight := optional_column(weight, frame):
        declared.check_apart(list(frame.columns), weight, setting="weight")
    site = optional_column(site, frame)
    if weight and weight in (site, *declared.categories):
        raise UserError(f"dataset.weight: '{weight}' holds numbers, so it cannot also be a site or a category.")

    named = None if event == AUTO else event
    declared.check_outcome(list(frame.columns), event=named, start=start)
    request = TargetRequest(tuple(declared.targets), task, positive, named, censored, start, horizons, order or ())
    targets = read_targets(frame, request)
    if event == AUTO and (len(declared.targets) == 1 or targets.task.reduces_to == "binary"):
        for each in declared.targets:
            require_no_follow_up(
                frame, each, unused={*declared.drop, *declared.structure, *as_names(weight), *as_names(site)}
            )
    later = {
        name: why
        for name, why in targets.outcomes.items()
        if name not in {*declared.keep, *declared.drop, *declared.structure}
    }
    # Classes that are numbered have no order.
    classes = targets.values.astype("str") if targets.task.reduces_to == "multiclass" else {}
    if declared.time == AUTO and not targets.task.recurs:
        # Follow-up runs on past the entry of later rows, so folds in their order would forecast nothing.
        declared = replace(declared, time=None)
    table = frame.assign(**classes, **targets.stand_ins)
    # Rows that agree in another part of the outcome would seem to be one subject's.
    hidden = [name for name in targets.outcomes if name not in {*declared.keep, *declared.structure}]
    table = table.drop(columns=[*as_names(named), *as_names(weight), *hidden])
    assigned = assign_within_sites(table, declared, site) if site else assign_roles(table, declared)
    if assigned.doubts:
        raise UserError("\n".join(assigned.doubts))
    roles, notes = assigned.roles, assigned.notes
    if assigned.dating and reshape is None:
        reshape = assigned.dating
        if assigned.dating.month and (months := frame[assigned.dating.month]).dtype == "str":
            frame = assigned.dating.with_months_as(frame, months.value_counts().index)
        source, frame = reshape(frame, {})
    frame = frame.copy(deep=False)
    frame[list(targets.values)] = targets.values
    for column in [*roles.of_kind("category"), *as_names(roles.group)]:
        if column != roles.group or frame[column].dtype.kind not in "iufM":
            frame[column] = as_labels(frame[column])
    if roles.time and not pd.api.types.is_numeric_dtype(frame[roles.time]):
        frame[roles.time] = as_dates(frame[roles.time])
        if roles.time in roles.features:
            roles = replace(roles, features={**roles.features, roles.time: "date"})
    units = codes_of(frame[roles.group]) if roles.group else assigned.units
    data = Dataset(
        frame,
        source,
        targets.task,
        roles,
        units=np.arange(len(frame)) if units is None else units,
        train_only=np.zeros(len(frame), dtype=bool) if train_only is None else np.asarray(train_only),
        name=name,
        simulated=simulated,
        reshape=reshape,
        notes=(*targets.notes, *left_out_notes(later), *notes),
        findings=targets.findings,
        hindsight=tuple(name for name in targets.outcomes if name not in roles.features),
    )
    data = _without_unlabelled(data)
    data = with_weights(data, weight) if weight else data
    data = _with_structures_together(data)
    _require_rows(int(np.sum(~data.train_only)), "usable rows")
    data = _with_copies_together(data) if together else data
    return with_sites(data, site) if site else data


def optional_column(value: object, frame: pd.DataFrame) -> str | None:
    declined = value is None or (str(value).lower() in ("none", "false", "") and value not in frame.columns)
    return None if declined else str(value)


def left_out_notes(outcomes: Mapping[str, str]) -> list[str]:
    return [
        f"'{name}' is not a feature, because {why}. If it is known at baseline, list it in dataset.keep."
        for name, why in outcomes.items()
    ]


def _require_rows(count: int, what: str) -> None:
    if count < LEAST_ROWS:
        raise UserError(f"The table has {count} {what}; at least {LEAST_ROWS} are needed to score a model.")


def leave_out(data: Dataset, unusable: Mask, *, code: str, why: str, columns: Sequence[str]) -> Dataset:
    """Drop rows. Those of which nothing remains are reported; a horizon past the last visit is no loss."""
    kept = data.take(np.flatnonzero(~unusable))
    kept = replace(kept, units=codes_of(pd.Series(kept.units)))
    lost = data.frame.index[unusable].difference(kept.frame.index)
    if lost.empty:
        return kept
    finding = Finding(code, RowsLeftOut(tuple(lost), why), tuple(columns))
    return replace(kept, findings=(*data.findings, finding))


def _without_unlabelled(data: Dataset) -> Dataset:
    targets = data.task.targets
    unlabelled = data.frame[list(targets)].isna().all(axis=1).to_numpy()
    if not unlabelled.any():
        return data
    return leave_out(data, unlabelled, code="rows_left_out", why="the target is missing", columns=targets)


def with_weights(data: Dataset, column: str) -> Dataset:
    """A row of weight 0 is left out."""
    weights = read_weights(data.frame[column])
    data = replace(data, frame=data.frame.assign(**{column: weights}), roles=replace(data.roles, weight=column))
    data = leave_out(data, (weights == 0).to_numpy(), code="rows_left_out", why="the weight is 0", columns=[column])
    return replace(data, notes=(*data.notes, weight_note(data.frame[column])))


def _with_structures_together(data: Dataset) -> Dataset:
    for column in data.roles.of_kind("smiles"):
        from foldbook.data.molecules import skeleton_keys, smiles_problems

        keys = skeleton_keys(data.frame[column])
        if keys.isna().all():
            raise UserError(f"'{column}' holds no valid SMILES. Set dataset.smiles to the right column, or to none.")
        # Stereoisomers are near copies, and without stereo features they give a model the same input.
        data = replace(data, units=joined(data.units, codes_of(keys.fillna(data.frame[column]))))
        reasons = smiles_problems(data.frame[column][keys.isna()]).unique()
        why = f"the SMILES in '{column}' cannot be used: {some(reasons, most=3)}"
        data = leave_out(data, keys.isna().to_numpy(), code="invalid_smiles", why=why, columns=[column])
    return data


def _with_copies_together(data: Dataset) -> Dataset:
    codes = copy_codes(data.frame, data.roles.features, data.task.columns, grouped=bool(data.roles.group))
    if codes is None:
        return data
    units = joined(data.units, codes)
    if units.max() == data.units.max():
        return data
    note = (
        f"{len(data) - codes.max() - 1:,} rows are copies of others, and each stays in one fold with its "
        "original. To split them, set dataset.copies=split."
    )
    return replace(data, units=units, notes=(*data.notes, note))
