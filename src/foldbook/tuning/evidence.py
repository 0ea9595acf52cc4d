"""Which rows may decide what is fitted for a fold, so that its own rows never do."""

from collections.abc import Sequence
from contextlib import suppress
from functools import reduce

import numpy as np

from foldbook.core.dataset import Dataset
from foldbook.core.errors import UserError
from foldbook.splits import Fold, Folds, Scheme, split

_MOST_FOLDS = 10
_MERGED_FOLDS = 5


def other_folds(place: int, folds: Sequence[Fold], *, forward: bool) -> list[int]:
    """The folds of the same repeat, since other repeats score the same rows; in time order, only earlier ones."""
    own = folds[place]
    return [
        other
        for other, fold in enumerate(folds)
        if fold.repeat == own.repeat and (fold.number < own.number if forward else other != place)
    ]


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


def inner_folds(data: Dataset, fold: Fold, outer: Folds, *, seed: int) -> list[Fold]:
    """Folds of the outer kind among this fold's training rows; none if they are too few."""
    plain = "forward" if data.forward else "stratified" if data.task.classifies else "kfold"
    # Groups and scaffolds are in the data's units, which every kind keeps together.
    kinds = ["given", plain] if outer.scheme.kind == "given" else [plain]
    for kind, count in [*((kind, outer.scheme.folds) for kind in kinds), (plain, 2)]:
        with suppress(UserError):
            scheme = Scheme(kind, count, deal_train_only=outer.scheme.deal_train_only)
            _, inner = split(data.take(fold.train), scheme, seed=seed)
            joined, _ = merged(inner.folds, forward=data.forward)
            return [Fold(0, each.number, fold.train[each.train], fold.train[each.test]) for each in joined]
    return []
