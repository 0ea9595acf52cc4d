"""Columns that are only known once follow-up has ended."""

from collections.abc import Collection, Iterator
from itertools import permutations

import numpy as np
import pandas as pd

from foldbook.core.arrays import Floats, Ints, Mask
from foldbook.core.errors import UserError
from foldbook.data.follow_up.coding import setting
from foldbook.data.follow_up.evidence import (
    Span,
    correlation,
    flags_in,
    named_as_event,
    numbers_in,
    pairing,
    sample_of,
    spans_in,
)
from foldbook.data.follow_up.times import elapsed

_LEAST_ROWS, _MOST_TO_SUBTRACT = 15, 40
_ALIKE, _SAME = 0.95, 0.99


def require_no_follow_up(frame: pd.DataFrame, target: str, unused: Collection[str]) -> None:
    """Stop if the target is an event's flag beside its follow-up time, or such a time beside its flag."""
    rows = frame[sample_of(frame)]
    own, others = rows[[target]], rows.drop(columns=[target, *(name for name in unused if name in rows)])
    if flag := flags_in(own):
        times = spans = spans_in(others)
        flags = flag
    else:
        times = [span for span in spans_in(own) if span.starts_at_zero]
        spans, flags = (spans_in(others), flags_in(others)) if times else ([], {})
    pairs = [
        (likeness, span, name)
        for span in times
        for name, codes in flags.items()
        if (likeness := pairing(span, name, codes, spans, gap=_gap(frame, span.name, name)))
    ]
    if not pairs:
        return
    _, span, event = max(pairs, key=lambda pair: pair[0])
    harm = (
        f"'{span.name}' is only known afterwards, so as a feature it would leak the outcome"
        if flag
        else "the time is censored in rows without the event, so ordinary regression would be biased"
    )
    start = f" {setting('start', span.start)}" if span.start else ""
    raise UserError(
        f"'{event}' looks like an event, and '{span.name}' like its follow-up time. If so, "
        f"{harm}. To predict the time to the event, set\n"
        f"    {setting('target', span.name)} {setting('event', event)}{start}\n"
        "If they are not an event and its time, add\n    dataset.event=none"
    )


def _gap(frame: pd.DataFrame, first: str, second: str) -> int:
    return int(np.diff(frame.columns.get_indexer([first, second]))[0])


def other_outcomes(frame: pd.DataFrame, time: Floats, event: Ints, *, start: str | None) -> dict[str, str]:
    """The columns of `frame` that tell of the follow-up with these times and codes, each with the reason."""
    chosen = sample_of(frame) & np.isfinite(time)
    rows, own, event = frame[chosen], Span("", time[chosen]), event[chosen]
    numbers = numbers_in(rows, least=3)
    times = [each for each in numbers if each.name != start and _is_time(each, own, event, rows[each.name].dtype.kind)]
    if start:
        alike = (
            each.name for each in numbers if (rows[each.name].dtype.kind == "M") == (rows[start].dtype.kind == "M")
        )
        since = (Span(name, elapsed(rows[name], rows[start]).to_numpy(dtype=float)) for name in alike)
        times += [each for each in since if each.ends_with(own)]
    found = dict.fromkeys((each.name for each in times), "it is another time of the same follow-up")
    found |= dict.fromkeys(_ends(numbers, own), "it tells when follow-up ended")
    for name, codes in flags_in(rows).items():
        if any(_is_flag_of(each, name, codes, own, rows) for each in times):
            found[name] = "it is another event of the same follow-up"
    found |= dict.fromkeys(_copies_of(event, rows), "it tells whether the event occurred")
    return {name: found[name] for name in frame.columns if name in found and name != start}


def _is_time(other: Span, own: Span, event: Ints, kind: str) -> bool:
    """It equals the follow-up, perhaps in another unit, where nothing happened; or it never outlasts it."""
    if other.ends_with(own):
        return True
    for rows in (event == 0, event > 0, event >= 0):
        if correlation(other.values[rows], own.values[rows]) > (_ALIKE if other.naming else _SAME):
            return True
    known = np.isfinite(other.values)
    theirs, limits = other.values[known], own.values[known]
    by_chance = np.searchsorted(np.sort(limits), theirs).mean() / len(limits) if known.any() else 0
    return kind != "M" and not (theirs > limits).any() and by_chance > 0.1 and by_chance * len(limits) > _LEAST_ROWS


def _ends(numbers: list[Span], own: Span) -> Iterator[str]:
    """Such as the date of the last contact, or the age at death: less another column, it is the time."""
    plain = [each for each in numbers if correlation(each.values, own.values) < _ALIKE][:_MOST_TO_SUBTRACT]
    for end, start in permutations(plain, 2):
        if correlation(end.values - start.values, own.values) > _SAME:
            yield end.name


def _is_flag_of(time: Span, name: str, codes: Floats, own: Span, rows: pd.DataFrame) -> bool:
    cut_short = np.where(np.isnan(time.values), np.nan, ~np.isclose(time.values, own.values))
    if abs(correlation(cut_short, codes)) > 0.6 or abs(correlation(np.isnan(time.values) * 1.0, codes)) > _ALIKE:
        return True
    gap = _gap(rows, time.name, name)
    return (named_as_event(name) or abs(gap) == 1) and bool(pairing(time, name, codes, [own], gap=gap))


def _copies_of(event: Ints, rows: pd.DataFrame) -> Iterator[str]:
    """Such as the cause of death, or its date, which the living lack."""
    kinds: list[Mask] = [each for each in (event == 1, event > 0) if min(each.sum(), (~each).sum()) >= 5]
    for name, column in rows.items() if kinds else ():
        codes = pd.factorize(column)[0] + 1
        for kind in kinds:
            differs = codes != np.bincount(codes[~kind]).argmax()
            if np.sum(differs != kind) <= (1 - _ALIKE) * min(kind.sum(), (~kind).sum()):
                yield str(name)
