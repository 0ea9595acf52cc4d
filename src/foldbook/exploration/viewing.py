"""A view of a table or of a data set, with the roles that training would give its columns."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd

from foldbook.core.dataset import ColumnKind, Dataset, Roles
from foldbook.core.errors import UserError, did_you_mean, require_columns, some
from foldbook.core.reading import titles_of
from foldbook.core.settings import require_whole
from foldbook.core.task import Label
from foldbook.data.building import optional_column
from foldbook.data.cells import as_dates
from foldbook.data.cohort.side_tables import marker, measurement
from foldbook.data.cohort.visits import Visits
from foldbook.data.roles import AUTO, Declared, assign_roles
from foldbook.data.roles.kinds import kinds_of
from foldbook.data.roles.names import group_word, named_as_origin
from foldbook.data.roles.targets import TargetRequest, read_targets
from foldbook.exploration.view import MOST_LEVELS, Question, View, indicator, numbers_of

_TIME_NAME = re.compile(
    r"(?i)(?:(?:visit|test|study|follow.?up).?)?(?:time|day|week|month|year|wave)s?|visit|timepoint"
)


def view_table(frame: pd.DataFrame, question: Question, *, name: str = "table") -> View:
    frame = frame.rename(columns=str).reset_index(drop=True)
    _check(question, frame)
    group = AUTO if question.group is None else optional_column(question.group, frame)
    time = AUTO if question.time is None else optional_column(question.time, frame)
    found = assign_roles(frame, Declared(question.targets, group, time, drop=question.drop, copies=True))
    frame = found.dating(frame, {})[1] if found.dating else frame
    view = replace(_view(name, frame, found.roles, question, tasks={}), units=found.units)
    alike = "Some rows seem to come from one subject, and the tests allow for that. To undo this, use --group none."
    return view.with_messages(notes=[alike] if found.units is not None else [])


def view_dataset(data: Dataset, question: Question) -> View:
    """The rows as the file has them: a cohort's visits are not repeated for each horizon."""
    frame = data.source if set(data.task.targets) <= set(data.source.columns) else data.frame
    notes, tables, sampled = [], {}, pd.DataFrame()
    if data.train_only.any() and frame is data.source:
        frame = frame[: data.frame.index[data.train_only].min()]
        notes.append("Rows that are for training only are left out. Compare them with --against.")
    if isinstance(data.reshape, Visits):
        between = frame[marker(None)] == 0
        if between.any():
            notes.append(f"{between.sum():,} samples were taken between visits, and are left out.")
        frame = frame[~between].reset_index(drop=True)
        dated = [side for side in data.reshape.tables if side.dated]
        tables = {side.name: [measurement(side.name, each) for each in side.columns] for side in dated if side.columns}
        sampled = pd.DataFrame({name: frame[marker(name)] == 1 for name in tables})
        frame = frame.drop(columns=[marker(None), *(marker(side.name) for side in dated)])
    frame = frame.reset_index(drop=True)
    # Of a time to an event, the event is shown: a censored time is no quantity.
    own = [name for name in data.task.columns if name not in data.task.targets]
    question = replace(question, targets=question.targets or tuple(own) or data.task.targets)
    _check(question, frame)
    group = data.roles.group if question.group is None else optional_column(question.group, frame)
    time = data.roles.time if question.time is None else optional_column(question.time, frame)
    stated = {kind: [name for name in data.roles.of_kind(kind) if name in frame] for kind in ("category", "text")}
    unused = [
        name
        for name in data.frame.columns.difference([*data.roles.features, *(own or data.task.targets)])
        if name != time
    ]
    declared = Declared(question.targets, group, time, text=stated["text"], categories=stated["category"])
    kept = [name for name in data.roles.features if name not in (*question.drop, group)]
    roles = assign_roles(frame, replace(declared, drop=[*question.drop, *unused], keep=kept)).roles
    tasks = {} if own else dict.fromkeys(data.task.targets, (data.task.reduces_to, data.task.positive))
    view = _view(data.name, frame, replace(roles, series=data.roles.series), question, tasks=tasks, tables=tables)
    view = replace(view, sampled=sampled, simulated=data.simulated, titles=titles_of(data.readings))
    return view.with_messages(notes=notes, findings=data.findings)


def _check(question: Question, frame: pd.DataFrame) -> None:
    require_whole(question.seed, least=0, setting="--seed")
    require_columns(question.targets, frame.columns, setting="--target")
    require_columns(question.drop, frame.columns, setting="--drop")
    for option in ("group", "time", "by"):
        if name := optional_column(getattr(question, option), frame):
            require_columns([name], frame.columns, setting=f"--{option}")
            if name in (*question.targets, *question.drop):
                raise UserError(f"--{option}: '{name}' is a target or is dropped, so it can have no other role.")
    if both := set(question.targets) & set(question.drop):
        raise UserError(f"--drop: {some(sorted(both))} is a target.")
    if set(frame.columns) <= set(question.drop):
        raise UserError("--drop leaves no column to explore.")


def _view(
    name: str,
    frame: pd.DataFrame,
    roles: Roles,
    question: Question,
    *,
    tasks: Mapping[str, tuple[str, Label | None]],
    tables: Mapping[str, Sequence[str]] | None = None,
) -> View:
    frame = frame.drop(columns=list(question.drop))
    group = roles.group if roles.group in frame else None
    tables = {table: [each for each in names if each in frame] for table, names in (tables or {}).items()}
    time = roles.time or (_likely_time(frame, roles) if question.time is None else None)
    if time and not pd.api.types.is_numeric_dtype(frame[time]):
        frame[time] = as_dates(frame[time])
    targets = list(dict.fromkeys(question.targets))
    outcomes = _outcomes(frame, targets, tasks)
    total = None
    if question.total:
        if len(targets) < 2 or list(outcomes) != targets:
            raise UserError("--total sums two or more targets that are quantities. Name them with --target.")
        total = next(each for each in ("total", "total of the targets") if each not in frame)
        frame = frame.copy().assign(**{total: outcomes.sum(axis=1, skipna=False)})
        outcomes[total], targets = frame[total], [*targets, total]
    known = {each: kind for each, kind in roles.features.items() if each != time}
    kinds = known | kinds_of(frame[[each for each in frame.columns if each not in known]])
    kinds |= {each: "category" for each in targets if each not in outcomes}
    panel, notes = _panel(question.panel, kinds, tables)
    if group and question.group is None:
        word = group_word(group, len(frame) / max(1, frame[group].nunique()))
        notes.append(f"'{group}' names the {word}s, and tests allow for their repeated rows. Change it with --group.")
    if time and question.time is None:
        notes.append(f"'{time}' is the time. Change it with --time.")
    return View(
        name,
        frame,
        {each: kinds[each] for each in frame.columns},
        features=[each for each in roles.features if each in frame],
        targets=targets,
        outcomes=outcomes,
        ids=[each for each in roles.ids if each in frame],
        group=group,
        time=time,
        series=roles.series if roles.series in frame else None,
        by=optional_column(question.by, frame),
        panel=panel,
        total=total,
        tables=tables,
        seed=question.seed,
        notes=tuple(notes),
    )


def _likely_time(frame: pd.DataFrame, roles: Roles) -> str | None:
    """A date, or among repeated subjects a number that is named like a time and changes within them."""
    dates = [name for name in roles.of_kind("date") if name != roles.group and not named_as_origin(name)]
    if dates or not roles.group or roles.group not in frame:
        return next(iter(dates), None)
    named = (name for name in roles.of_kind("number") if _TIME_NAME.fullmatch(name))
    return next((name for name in named if frame.groupby(roles.group)[name].nunique().max() > 1), None)


def _outcomes(
    frame: pd.DataFrame, targets: Sequence[str], tasks: Mapping[str, tuple[str, Label | None]]
) -> pd.DataFrame:
    outcomes = {}
    for name in targets:
        # A rating from 1 to 5 may be modelled as classes, but its order is what correlates.
        ordered = pd.api.types.is_numeric_dtype(frame[name]) and frame[name].nunique() > 2
        kind, positive = tasks.get(name, ("regression" if ordered else None, None))
        read = read_targets(frame, TargetRequest((name,), kind, positive))
        values = read.values[name]
        if read.task.target_kind == "number":
            outcomes[name] = numbers_of(values)
            continue
        labels = values.value_counts().index[:MOST_LEVELS] if read.task.positive is None else [read.task.positive]
        outcomes |= {f"{name} = {label}": indicator(values, label) for label in sorted(labels)}
    return pd.DataFrame(outcomes, index=frame.index)


def _panel(
    wanted: Sequence[str], kinds: Mapping[str, ColumnKind], tables: Mapping[str, Sequence[str]]
) -> tuple[list[str], list[str]]:
    """A measurement may go by its own name, without its table's. A published panel is seldom all there."""
    found, absent = [], []
    for name in dict.fromkeys(wanted):
        spellings = [each for each in (name, *(measurement(table, name) for table in tables)) if each in kinds]
        found += spellings
        absent += [] if spellings else [name]
    if absent and not found:
        raise UserError(f"--panel: there is no column '{absent[0]}'. {did_you_mean(absent[0], kinds)}")
    return found, [f"These columns of the panel are not in the data: {some(absent, most=20)}."] if absent else []
