"""How far from its horizon a visit may lie, judged from the spacing of the visits."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from foldbook.core.errors import UserError
from foldbook.data.cohort.timeline import Timeline, at
from foldbook.data.cohort.visits import HORIZON, Visits
from foldbook.data.roles import AUTO

_SHARE_OF_HORIZON, _SHARE_OF_GAP, _SHARE_KEPT = 0.25, 0.5, 0.95


def read_horizons(horizons: object, tolerance: object) -> dict[float, float | None]:
    """The horizons in rising order, each with its tolerance, or with None where that is still to be chosen."""
    ahead = _numbers(horizons, "horizons")
    within = [None] if tolerance == AUTO else _numbers(tolerance, "tolerance")
    if len(within) not in (1, len(ahead)):
        raise UserError(f"dataset.tolerance takes auto, one number, or one for each of the {len(ahead)} horizons.")
    return dict(sorted(dict(zip(ahead, within * (len(ahead) // len(within)), strict=True)).items()))


def _numbers(given: object, setting: str) -> list[float]:
    values: list[Any] = list(given) if isinstance(given, Sequence) else [given]
    if not values or not all(isinstance(value, int | float) and 0 <= value < np.inf for value in values):
        raise UserError(f"dataset.{setting} takes numbers from 0 up, in the unit of dataset.time (days for dates).")
    return values


def with_tolerance(reshape: Visits, visits: pd.DataFrame, given: Mapping[float, float | None]) -> Visits:
    seen = reshape.with_targets(visits)
    each = (tolerance_for(seen, horizon) if within is None else within for horizon, within in given.items())
    return replace(reshape, tolerance=tuple(each))


def usual_gap(visits: Timeline) -> float:
    """The median time between a subject's visits, or 0 if nobody came twice.

    Each gap counts by its length, so that several records on one day do not hide a weekly schedule.
    """
    gaps = np.diff(visits.times)[np.diff(visits.subjects) == 0]
    return float(np.quantile(gaps, 0.5, weights=gaps, method="inverted_cdf")) if len(gaps) else 0.0


def tolerance_for(visits: Timeline, horizon: float) -> float:
    """Enough for nearly all the visits that came near the horizon, which is 0 where they keep to a schedule.

    A visit is near if it is within a quarter of the horizon, and less than halfway to the next one that is due.
    """
    limit = min(_SHARE_OF_HORIZON * horizon, _SHARE_OF_GAP * usual_gap(visits))
    due = visits.times + horizon
    misses = np.round(np.abs(at(visits.times, visits.nearest(visits.subjects, due, within=limit)) - due), 8)
    misses = misses[misses < limit]
    if not len(misses) or not (most := float(np.quantile(misses, _SHARE_KEPT, method="higher"))):
        return 0.0
    # Two digits read better in a paper.
    digits = 1 - math.floor(math.log10(most))
    rounded = math.ceil(round(most * 10**digits, 6)) / 10**digits
    return rounded if rounded < limit else most


def tolerance_notes(reshape: Visits, visits: pd.DataFrame, *, chosen: bool) -> list[str]:
    """What was `chosen`; or, if the user's own tolerance loses most of the rows, what would keep them."""
    if not any(reshape.horizons):
        return []
    auto = reshape if chosen else with_tolerance(reshape, visits, dict.fromkeys(reshape.horizons))
    if chosen and np.any(auto.tolerance):
        return [
            f"The visits are irregular, so an outcome is taken from the nearest visit within {auto.tolerances} "
            f"({_unit(reshape)}) of its horizon. To change this, set dataset.tolerance."
        ]
    if chosen:
        return ["An outcome is taken only from a visit exactly at its horizon. To change this, set dataset.tolerance."]
    if (rows := auto.expand(visits)[1].sum()) > 2 * reshape.expand(visits)[1].sum():
        return [f"Few visits fall within dataset.tolerance of a horizon. dataset.tolerance=auto gives {rows:,} rows."]
    return []


def require_every_horizon(frame: pd.DataFrame, reshape: Visits, visits: pd.DataFrame) -> None:
    for horizon, within in reshape.within.items():
        if not (frame[HORIZON] == horizon).any():
            gap = usual_gap(reshape.with_targets(visits))
            usual = f" The usual time between visits is {gap:g}." if gap else ""
            raise UserError(
                f"No subject has two visits {horizon} apart ({_unit(reshape)}), give or take {within:g}.{usual} "
                "Change dataset.horizons, or raise dataset.tolerance."
            )


def _unit(reshape: Visits) -> str:
    return "days" if reshape.dates else f"in '{reshape.time}'"
