"""The table of participants. It holds counts and quartiles, and no value that is one person's."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from foldbook.core.arrays import Ints, Mask
from foldbook.core.dataset import Dataset
from foldbook.core.errors import some
from foldbook.data.labels import as_labels
from foldbook.data.privacy import Privacy, are_sites, is_personal_feature
from foldbook.evaluation.result import Result
from foldbook.report.page import Table

_MOST_COLUMNS, _MOST_LEVELS, _MOST_GROUPS = 60, 12, 6
_LEAST_PEOPLE, _MOST_CODES = 5, 4
_HIDDEN = "–"


def participants(result: Result) -> Table:
    data = result.data
    privacy = Privacy.of(data.frame, data.roles, data.units)
    by_subject = bool(data.roles.group) and not are_sites(data.frame[data.roles.group])
    rows = _first_rows(data) if by_subject else np.flatnonzero(~data.train_only)
    parts = {name: own for name, own in data.task.outcome_groups(data.y[rows]).items() if own.any()}
    largest = sorted(parts, key=lambda name: -parts[name].sum())[:_MOST_GROUPS]
    groups = {"All": np.ones(len(rows), dtype=bool)} | {name: own for name, own in parts.items() if name in largest}
    columns, withheld = _columns(result)
    people = Privacy(np.arange(len(rows)) if data.forward else privacy.people[rows], data.roles.group, data.roles.ids)
    lines = [["Subjects" if by_subject else "Rows", *(f"{own.sum():,}" for own in groups.values())]]
    later = bool(data.roles.horizon) and data.frame[data.roles.horizon].iloc[rows].any()
    for name, kind in columns.items():
        label, values = _label(data, name), data.frame[name].iloc[rows]
        if later and name in data.task.targets:
            lines += _described(data.source[name].loc[values.index], kind, label, list(groups.values()), people)
            label = f"Outcome: {label} at the later visit"
        lines += _described(values, kind, label, list(groups.values()), people)
    caption = [
        "Median (quartiles), or number (percentage of the known values).",
        "Each subject counts once, by its first row." * (by_subject and len(rows) < len(data)),
        "The groups are by the outcome at that row's later visit." * bool(later and parts),
        "The figures are not weighted." * bool(data.roles.weight),
        f"The {_MOST_GROUPS} largest of {len(parts)} groups are shown." * (len(parts) > _MOST_GROUPS),
        *(f"The table leaves out {some(names, most=10)}, {why}." for why, names in withheld.items() if names),
        f"A dash hides figures that rest on fewer than {_LEAST_PEOPLE} values."
        * any(_HIDDEN in line for line in lines),
    ]
    table = pd.DataFrame(lines, columns=["Characteristic", *groups], dtype=object)
    return Table("Participants by outcome", table, " ".join(filter(None, caption)), most=len(table))


def _first_rows(data: Dataset) -> Ints:
    """Each subject's earliest."""
    rows = np.flatnonzero(~data.train_only)
    if data.roles.time:
        rows = rows[data.frame[data.roles.time].iloc[rows].reset_index(drop=True).sort_values(kind="stable").index]
    return np.sort(rows[~data.frame[data.roles.group].iloc[rows].duplicated().to_numpy()])


def _columns(result: Result) -> tuple[Mapping[str, str], Mapping[str, Sequence[str]]]:
    """The kinds of the predictors and the outcome, and by their reason the predictors that are left out."""
    roles, task = result.data.roles, result.data.task
    features, private = [name for name in result.feature_columns if name != roles.horizon], (roles.group, *roles.ids)
    names = [name for name in features if roles.features[name] in ("number", "category", "date")]
    if len(names) > _MOST_COLUMNS and result.importance is not None:
        rank = {name: place for place, name in enumerate(result.importance["feature"])}
        names.sort(key=lambda name: rank.get(name, len(rank)))
    first, tabular = names[:_MOST_COLUMNS], set(names)
    personal = [name for name in first if name in private or is_personal_feature(result.data.frame[name])]
    kinds: dict[str, str] = {name: roles.features[name] for name in first if name not in personal}
    kinds |= dict.fromkeys(filter(None, [roles.site]), "category")
    # The headings already give the classes of one target.
    if task.target_kind == "number" or task.targets[1:]:
        kinds |= dict.fromkeys(task.targets[:_MOST_COLUMNS], task.target_kind)
    return kinds, {
        "since they may identify people": personal,
        "since text and molecules have no such summary": [name for name in features if name not in tabular],
        f"since it holds {_MOST_COLUMNS} predictors at most": names[_MOST_COLUMNS:],
    }


def _label(data: Dataset, name: str) -> str:
    reading = data.readings.get(name)
    label = name if reading is None else (reading.title or name) + f" ({reading.unit})" * bool(reading.unit)
    return f"Follow-up ({name})" if name in data.task.targets and data.task.times_to_event(data.y) else label


def _described(
    values: pd.Series, kind: str, label: str, groups: Sequence[Mask], people: Privacy
) -> Iterator[list[str]]:
    known = values.notna().to_numpy()
    if kind == "category" or (kind == "number" and _is_code(values)):
        yield from _counted(values, label, [own & known for own in groups], people)
    else:
        dated = values.dtype.kind == "M"
        plain = values.dt.tz_localize(None).to_numpy() if dated else pd.to_numeric(values, errors="coerce")
        numbers = plain if dated else plain.to_numpy(dtype=float, na_value=np.nan)
        yield [label, *(_quartiles(numbers.compress(own & known)) for own in groups)]
    if not known.all():
        yield ["\u2003Missing", *(f"{np.sum(own & ~known):,}" for own in groups)]


def _is_code(values: pd.Series) -> bool:
    """Quartiles say little of a flag or a grade. The first rows rule out most columns at once."""
    distinct = (part.dropna().unique() for part in (values.iloc[:100], values))
    return all(len(each) <= _MOST_CODES and set(each) <= set(range(10)) for each in distinct)


def _quartiles(values: np.ndarray) -> str:
    if len(values) < _LEAST_PEOPLE:
        return _HIDDEN
    if values.dtype.kind == "M":
        # A day may tell who is meant, where a month does not.
        months = np.quantile(values.astype("datetime64[M]").astype(int), [0.5, 0.25, 0.75], method="lower")
        return "{} ({} to {})".format(*months.astype("datetime64[M]"))
    # Sorting takes a fraction of the time of np.quantile.
    places = np.array([0.5, 0.25, 0.75]) * (len(values) - 1)
    low, high = np.sort(values)[np.array([np.floor(places), np.ceil(places)], dtype=int)]
    figures = low + (high - low) * (places % 1)
    return "{} ({} to {})".format(*(f"{each:,.0f}" if abs(each) >= 1000 else f"{each + 0:.4g}" for each in figures))


def _counted(values: pd.Series, label: str, groups: Sequence[Mask], people: Privacy) -> Iterator[list[str]]:
    labels = as_labels(values) if values.dtype != "str" else values
    codes, levels = pd.factorize(labels, sort=True)
    sizes = np.bincount(codes[codes >= 0], minlength=len(levels))
    public = set(people.labels(labels).dropna().unique().tolist())
    commonest = np.argsort(-sizes, kind="stable")[:_MOST_LEVELS]
    shown = np.sort([code for code in commonest if levels[code] in public]).astype(int)
    counts = [np.bincount(codes[own], minlength=len(levels)) for own in groups]
    parts = {f"\u2003{levels[code]}": [each[code] for each in counts] for code in shown}
    if len(shown) < len(levels):
        parts["\u2003(other values)"] = [each.sum() - each[shown].sum() for each in counts]
    yield [label, *[""] * len(groups)]
    totals = [each.sum() for each in counts]
    for name, part in parts.items():
        shares = zip(part, totals, strict=True)
        yield [name, *(f"{own:,} ({own / total:.1%})" if total >= _LEAST_PEOPLE else _HIDDEN for own, total in shares)]
