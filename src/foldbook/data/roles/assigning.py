"""The role of each column: as declared, or else as the table shows it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import pandas as pd

from foldbook.core.arrays import Ints
from foldbook.core.dataset import ColumnKind, Roles
from foldbook.core.errors import UserError, some
from foldbook.data.roles.choosing import best_subject
from foldbook.data.roles.declared import AUTO, Declared
from foldbook.data.roles.kinds import kinds_of, may_be_text
from foldbook.data.roles.likeness import Subsample
from foldbook.data.roles.names import named_as_id, named_as_origin
from foldbook.data.roles.row_ids import find_row_ids
from foldbook.data.roles.search import RoleSearch
from foldbook.data.roles.structures import find_structures, names_of_structures, without_descriptors
from foldbook.data.roles.subjects import Candidate
from foldbook.data.series.dates import Dating, date_and_hour, date_parts


@dataclass(frozen=True, eq=False)
class Assigned:
    """
    Attributes:
        units: A code for each row, where rows belong together that no column names.
        notes: One on each role that was not declared. They never quote a value, which may name a person.
        doubts: What the data cannot settle and the score turns on, each with the settings that do settle it.
        dating: Makes the time column, if the table has it only in parts.
    """

    roles: Roles
    units: Ints | None
    notes: list[str]
    doubts: list[str]
    dating: Dating | None = None


def subject_column(frame: pd.DataFrame, candidates: Collection[str]) -> str | None:
    """Which of these columns names the subjects of a table of visits."""
    sample = Subsample(frame, list(frame.columns), (), ())
    found = best_subject(sample, [Candidate(sample, name) for name in sample.names if name in candidates])
    return found.name if found else None


def assign_roles(frame: pd.DataFrame, declared: Declared) -> Assigned:
    return _with_date_from_parts(frame, declared) or _assign(frame, declared)


def _with_date_from_parts(frame: pd.DataFrame, declared: Declared) -> Assigned | None:
    """If a year, month and day, or a date and an hour, make a time that the target follows, that is the time."""
    if declared.time is None or declared.horizon:
        return None
    others = frame.drop(columns=list(declared.targets))
    dating = Dating.of(others, parts := date_and_hour(others) or date_parts(others))
    if declared.time != AUTO and not (dating.with_hour and declared.time == dating.name):
        return None
    stated = {declared.group, declared.fold, *declared.text}
    taken = dating.name in frame and not dating.with_hour
    if len(parts) < 2 or taken or stated.intersection(parts) or any(map(named_as_origin, parts)):
        return None
    try:
        dated = frame.drop(columns=parts).assign(**{dating.name: dating.dates(frame)})
    except UserError:
        return None
    found = _assign(dated, replace(declared, categories=[name for name in declared.categories if name not in parts]))
    if found.roles.time != dating.name:
        return None
    own = kinds_of(frame[parts])
    own.update(dict.fromkeys(own.keys() & declared.categories, "category"))
    kinds = {**found.roles.features, **{name: kind for name, kind in own.items() if name not in declared.drop}}
    roles = replace(found.roles, features={name: kinds[name] for name in frame.columns if name in kinds})
    notes = [f"'{dating.name}' is made from {some(parts)}.", *found.notes]
    return replace(found, roles=roles, notes=notes, dating=dating)


def _assign(frame: pd.DataFrame, declared: Declared) -> Assigned:
    read: list[str] = []
    kinds = kinds_of(frame[[name for name in frame.columns if name not in {*declared.targets, declared.fold}]])
    stated = _stated_kinds(frame, kinds, declared, read)
    exempt = {*stated, *declared.keep, declared.time, declared.horizon, declared.group}
    open_kinds = {name: kind for name, kind in kinds.items() if name not in exempt}
    ids = list(dict.fromkeys([*find_row_ids(frame, open_kinds), *names_of_structures(frame, stated, open_kinds)]))
    search = RoleSearch(frame, kinds | stated, without_descriptors(frame, stated, open_kinds), ids, declared)
    notes = search.notes

    subject, clock = search.subject_and_clock()
    group = subject.name if subject else None if declared.group == AUTO else declared.group
    if group and (unnamed := int(frame[group].isna().sum())) > 1:
        notes.append(f"{unnamed:,} rows have no '{group}'. They may be one subject, so they stay in one fold.")
    ids = [name for name in ids if name != group and not search.is_feature(name, clock)]
    ids += [name for name in search.personal(group) if name not in ids]
    # Dropping a real measurement can cost everything, so a number that is only guessed to be a subject stays.
    guessed = subject is not None and not subject.is_label and not subject.named
    dropped = {*declared.drop, None if guessed else group} - set(declared.keep)
    if unused := [name for name in ids if name not in dropped]:
        notes.append(f"Ids are not features: {some(unused)}. To use one, list it in dataset.keep.")
    filled = frame.notna().any().to_dict()
    if empty := [name for name in open_kinds if not filled[name] and name not in (*dropped, *ids)]:
        notes.append(f"Empty columns are not features: {some(empty)}.")

    codes: dict[str, ColumnKind] = {name: "category" for name in open_kinds if named_as_id(name) and name != group}
    dropped |= {*ids, *empty}
    features = {name: kind for name, kind in (kinds | codes | stated).items() if name not in dropped}
    guessed_labels = (name for name in open_kinds if features.get(name) == "category" and name != group)
    if phrases := [name for name in guessed_labels if may_be_text(frame[name])]:
        notes.append(f"{some(phrases)}: each phrase is a category. To learn from their words, set dataset.text.")
    time, series = (clock.time, clock.series) if clock else (None, None)
    roles = Roles(features, tuple(ids), group, time, declared.fold, declared.horizon, series=series)
    roles = replace(roles, keys=clock.keys if clock else ())
    units = None if group else search.unnamed_units(roles)
    return Assigned(roles, units, [*read, *notes], search.doubts)


def _stated_kinds(
    frame: pd.DataFrame, kinds: Mapping[str, ColumnKind], declared: Declared, notes: list[str]
) -> dict[str, ColumnKind]:
    smiles = declared.smiles
    if smiles == AUTO:
        taken = {*declared.drop, *declared.categories, *declared.text}
        if smiles := find_structures(frame, {name: kind for name, kind in kinds.items() if name not in taken}):
            notes.append(f"'{smiles}' is read as molecules. To undo this, set dataset.smiles=none.")
    stated: dict[str, ColumnKind] = dict.fromkeys(declared.categories, "category")
    stated |= dict.fromkeys(declared.text, "text")
    if smiles:
        stated[smiles] = "smiles"
    return stated
