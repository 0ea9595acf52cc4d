"""The folds on which a learner compares models."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import reduce

import numpy as np

from foldbook.core.arrays import Ints
from foldbook.core.dataset import Dataset
from foldbook.core.errors import UserError
from foldbook.splits import Fold, Scheme, split

_MOST_FOLDS = 10
_MERGED_FOLDS = 5


def inner_folds(data: Dataset, rows: Ints, outer: Scheme, *, seed: int) -> list[Fold]:
    """Folds of the outer kind among these rows; none if they are too few."""
    plain = "forward" if data.forward else "kfold" if data.strata is None else "stratified"
    # Groups and scaffolds are in the data's units, which every kind keeps together.
    kinds = ["given", plain] if outer.kind == "given" else [plain]
    # Sites are left out in turn if there are several; else their rows are dealt.
    unsited = replace(data, roles=replace(data.roles, site=None))
    for kind, count in [*((kind, outer.count) for kind in kinds), (plain, 2)]:
        with suppress(UserError):
            part = (data if kind == "given" else unsited).take(rows)
            _, inner = split(part, Scheme(kind, count, deal_train_only=outer.deal_train_only), seed=seed)
            joined, _ = merged(inner.folds, forward=data.forward)
            return [Fold(0, each.number, rows[each.train], rows[each.test]) for each in joined]
    return []


def merged(folds: Sequence[Fold], *, forward: bool) -> tuple[list[Fold], list[int]]:
    """Folds to search on, and for each of `folds` the place of the one that scores its rows.

    Very many folds, as in leave-one-out, are joined into five.
    """
    count = max(fold.number for fold in folds) + 1
    if count <= _MOST_FOLDS:
        return list(folds), list(range(len(folds)))
    numbers = [fold.number * _MERGED_FOLDS // count if forward else fold.number % _MERGED_FOLDS for fold in folds]
    places = [fold.repeat * _MERGED_FOLDS + number for fold, number in zip(folds, numbers, strict=True)]
    joined = []
    for place in range(max(places) + 1):
        parts = [fold for fold, its_place in zip(folds, places, strict=True) if its_place == place]
        train = reduce(np.intersect1d, (part.train for part in parts))
        joined.append(Fold(*divmod(place, _MERGED_FOLDS), train, np.concatenate([part.test for part in parts])))
    return joined, places
