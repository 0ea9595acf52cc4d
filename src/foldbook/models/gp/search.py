"""Which rows choose a Gaussian process's hyperparameters, and how freely."""

import math

import numpy as np

from foldbook.core.arrays import Floats, Ints
from foldbook.models.gp.evidence import Evidence, Hyperparameters

_BLOCK_ROWS = 280
# Among more columns a step costs more, and each length can move less.
_COLUMNS_AT_FULL_COST = 150
_STEPS_ON_RANDOM_ROWS, _STEPS_ON_NEIGHBOURS = 8, 16
_TOLERANCE = 1e-4


def on_one_sample(evidence: Evidence, most_rows: int, random: np.random.Generator) -> Hyperparameters:
    """For molecules, whose kernel has few hyperparameters."""
    some = np.sort(random.permutation(len(evidence.y))[:most_rows])
    return evidence.at(evidence.climb([some], steps=60, tolerance=2e-5))


def on_neighbourhoods(evidence: Evidence, most_rows: int, random: np.random.Generator) -> Hyperparameters:
    """For a plain table, with a length scale for each column.

    Small blocks of rows count as independent, so the cost is linear in the rows. Blocks of random rows give rough
    lengths. Those say which rows are neighbours, and blocks of neighbours then show the fine structure that the whole
    table has and a thin sample lacks.
    """
    points = evidence.rows.points
    # A row that is repeated with its target would suggest that there is no noise.
    fingerprints = np.column_stack([points, evidence.y]) @ random.normal(size=points.shape[1] + evidence.y.shape[1])
    distinct = np.sort(np.unique(fingerprints.round(9), return_index=True)[1])
    size = min(_BLOCK_ROWS, most_rows)
    if len(distinct) <= size:
        steps = _STEPS_ON_RANDOM_ROWS + _STEPS_ON_NEIGHBOURS
        return evidence.at(evidence.climb([distinct], steps=steps, tolerance=_TOLERANCE))
    count = math.ceil(most_rows / size * min(1, _COLUMNS_AT_FULL_COST / points.shape[1]))
    drawn = np.array_split(random.permutation(distinct), math.ceil(len(distinct) / size))
    rough = evidence.climb(drawn[: min(2, count)], steps=_STEPS_ON_RANDOM_ROWS, tolerance=_TOLERANCE)
    blocks = neighbourhoods(points / evidence.at(rough).lengths, distinct, size)
    chosen = [blocks[place] for place in random.permutation(len(blocks))[:count]]
    return evidence.at(evidence.climb(chosen, steps=_STEPS_ON_NEIGHBOURS, tolerance=_TOLERANCE, start=rough))


def neighbourhoods(points: Floats, rows: Ints, size: int) -> list[Ints]:
    """Cuts the rows across their longest direction, until no part has more than `size`."""
    count = math.ceil(len(rows) / size)
    if count == 1:
        return [rows]
    centred = points[rows] - points[rows].mean(axis=0)
    # A few steps of the power method find a direction that is long enough.
    along = centred @ centred.std(axis=0)
    for _ in range(4):
        along = centred @ (along @ centred)
        along /= np.abs(along).max() or 1
    # Rounding keeps ties in the same order on every machine.
    rows, cut = rows[np.argsort(along.round(6), kind="stable")], len(rows) * (count // 2) // count
    return neighbourhoods(points, rows[:cut], size) + neighbourhoods(points, rows[cut:], size)
