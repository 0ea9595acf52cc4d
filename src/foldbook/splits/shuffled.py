"""Dealing whole units to folds at random."""

import heapq

import numpy as np

from foldbook.core.arrays import Ints, Mask


def _shuffled_units(units: Ints, classes: Ints | None, rng: np.random.Generator) -> tuple[Ints, Ints, Ints, Ints]:
    """Each row's unit from 0, each unit's size and stratum, and the units shuffled within their strata.

    A unit's stratum is the rarest class in it, so that the rare classes are spread first.
    """
    if (units[1:] > units[:-1]).all():
        # Each row is its own unit, and a million need no sorting.
        codes, sizes = np.arange(len(units)), np.ones(len(units), dtype=int)
    else:
        _, codes, sizes = np.unique(units, return_inverse=True, return_counts=True)
    strata = np.zeros(len(sizes), dtype=int)
    if classes is not None:
        rarity = np.argsort(np.argsort(np.bincount(classes), kind="stable"))
        strata += len(rarity)
        np.minimum.at(strata, codes, rarity[classes])
    order = rng.permutation(len(sizes))
    return codes, sizes, strata, order[np.argsort(strata[order], kind="stable")]


def deal(units: Ints, classes: Ints | None, folds: int, rng: np.random.Generator) -> Ints:
    """Each row's fold. Folds get about equally many rows, of each class if `classes` is given."""
    codes, sizes, strata, order = _shuffled_units(units, classes, rng)
    fold_of = np.empty(len(sizes), dtype=int)
    if sizes.max() == 1:
        fold_of[order] = np.arange(len(order)) % folds
        return fold_of[codes]
    # A unit that fills much of a fold goes first, so that the others can even the folds out.
    small = sizes[order] <= len(units) / (2 * folds)
    order = order[np.lexsort((small, strata[order]))]
    loads = [(0, 0, fold) for fold in range(folds)]
    for stratum in np.unique(strata):
        loads = sorted((0, total, fold) for _, total, fold in loads)
        members = order[strata[order] == stratum]
        for unit, size in zip(members.tolist(), sizes[members].tolist(), strict=True):
            load, total, fold = loads[0]
            fold_of[unit] = fold
            heapq.heapreplace(loads, (load + size, total + size, fold))
    return fold_of[codes]


def hold_out(units: Ints, classes: Ints | None, rows: float, rng: np.random.Generator) -> Mask:
    """Whole units that hold about `rows` rows, in the classes' proportions."""
    codes, sizes, strata, order = _shuffled_units(units, classes, rng)
    place = np.empty(len(sizes))
    for stratum in np.unique(strata):
        members = order[strata[order] == stratum]
        place[members] = (np.arange(len(members)) + 0.5) / len(members)
    order = np.argsort(place, kind="stable")
    count = np.argmin(np.abs(np.cumsum(sizes[order])[:-1] - rows)) + 1
    return np.isin(codes, order[:count])
