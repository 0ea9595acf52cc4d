"""Permutation tests that two whole curves are equal.

Venkatraman and Begg (1996), Biometrika 83:835 (paired); Venkatraman (2000), Biometrics 56:1134 (unpaired).
E is the area between the curves' error counts (or rates) as functions of rank. The observed E runs straight
through tied scores, as the curve does; the permutations break ties at random. Neither looks at row order.
"""

from collections.abc import Iterator

import numpy as np

from foldbook.roc.arrays import Array
from foldbook.roc.bootstrap import Resampling, batches
from foldbook.roc.errors import RocError
from foldbook.roc.sample import Sample
from foldbook.roc.tally import running_total

_MOST_OBSERVATIONS = 20_000_000
_FEWEST_CELLS = 2**11
"""Keeps batches short on small samples, since a batch shares one way of breaking ties."""


def venkatraman(first: Sample, second: Sample, plan: Resampling, *, paired: bool) -> tuple[float, float]:
    """E and its p-value."""
    for design in (first.design, second.design):
        if design.sampling or (design.cluster is not None and not paired):
            raise RocError(
                "Venkatraman's test takes no sampling weights, and clusters only when paired. "
                "Use 'delong' or 'bootstrap'."
            )
        if sum(design.sizes) > _MOST_OBSERVATIONS:
            raise RocError("There are too many observations to permute. Use 'delong' or 'bootstrap'.")
    observed, permuted = _paired(first, second, plan) if paired else _unpaired(first, second, plan)
    as_large = sum(int((batch >= observed * (1 - 1e-9)).sum()) for batch in permuted)
    return observed, (as_large + 1) / (plan.n_boot + 1)


def _break_ties(rank: Array, shuffle: Array) -> Array:
    """The rows in order of rank, and tied ones in the order of `shuffle`."""
    return np.asarray(shuffle[rank[shuffle].argsort(kind="stable")])


def _paired(first: Sample, second: Sample, plan: Resampling) -> tuple[float, Iterator[Array]]:
    design, rng = first.design, plan.rng
    ranks = [first.ranking[1], second.ranking[1]]
    # Sorting by keys that treat both curves alike keeps the result when they are exchanged.
    ranks.sort(key=lambda rank: np.sort(2 * rank + design.classes).tobytes())
    rows = np.lexsort([*ranks, design.classes] + ([] if design.cluster is None else [design.units]))
    rows = rows.repeat(design.row_weights[rows].astype(int))
    size, is_case = len(rows), design.classes[rows].astype(np.int8)
    unit = np.arange(size) if design.cluster is None else design.units[rows]
    x, y = (np.interp(np.arange(size), each.tally.tn + each.tally.fn, each.tally.fn) for each in (first, second))

    def permuted() -> Iterator[Array]:
        for batch in batches(plan.n_boot, max(size, _FEWEST_CELLS)):
            shuffle = rng.permutation(size)
            # Each rank has two slots, one from each curve. An exchange sends a row's slots the other way.
            origin = (rng.integers(2, size=(size, 1)) + np.arange(2)) % 2
            by_rank = np.column_stack([_break_ties(rank[rows], shuffle) for rank in ranks])
            slots = np.take_along_axis(by_rank, origin, 1).ravel()
            exchanged = rng.integers(2, size=(batch, unit.max() + 1), dtype=bool)
            to_second = (exchanged.take(unit[slots], axis=1) ^ origin.ravel().astype(bool)).ravel()
            labels = np.tile(is_case[slots], batch)
            gaps = (labels.compress(to_second) - labels.compress(~to_second)).reshape(batch, size)
            yield 2 * abs(gaps.cumsum(axis=1, dtype=np.int32)).sum(axis=1)

    return float(2 * abs(x - y).sum()), permuted()


def _unpaired(first: Sample, second: Sample, plan: Resampling) -> tuple[float, Iterator[Array]]:
    rng = plan.rng
    tallies = sorted((first.tally, second.tally), key=lambda tally: (tally.tn.tolist(), tally.fn.tolist()))
    sizes = np.array([(tally.tn[-1], tally.fn[-1]) for tally in tallies], dtype=int)
    total = int(sizes.sum())
    prevalence = sizes[:, 1].sum() / total
    cells = max(total, 512)
    grid = (np.arange(cells) + 0.5) / cells

    def mixed_rank(tn: Array, fn: Array) -> Array:
        """The share below each point, were the sample's prevalence the pooled one."""
        return np.asarray((1 - prevalence) / tn[..., -1:] * tn + prevalence / fn[..., -1:] * fn)

    def missed(tn: Array, fn: Array) -> Array:
        lift = 2 * np.arange(len(tn))[:, None]
        return np.asarray(np.interp(grid + lift, (mixed_rank(tn, fn) + lift).ravel(), (fn / fn[:, -1:]).ravel()))

    def distance(one: tuple[Array, Array], other: tuple[Array, Array]) -> Array:
        return np.asarray(2 * prevalence * abs(missed(*one) - missed(*other)).mean(axis=1))

    def counts(labels: Array) -> tuple[Array, Array]:
        fn = running_total(labels)
        return np.arange(fn.shape[-1]) - fn, fn

    def permuted() -> Iterator[Array]:
        for batch in batches(plan.n_boot, max(total, _FEWEST_CELLS)):
            labels, places = [], []
            for tally in tallies:
                per_score = np.column_stack([tally.controls, tally.cases]).ravel().astype(int)
                code = np.arange(len(per_score)).repeat(per_score)
                labels.append(code[_break_ties(code // 2, rng.permutation(len(code)))] % 2)
                edges = mixed_rank(*counts(labels[-1]))
                places.append(rng.uniform(edges[:-1], edges[1:]))
            pooled = np.concatenate(labels)[np.concatenate(places).argsort()]
            to_first = np.empty((batch, total), dtype=bool)
            for code_of_class, (own, others) in enumerate(sizes.T):
                shares = np.tile(np.arange(own + others) < own, (batch, 1))
                to_first[:, pooled == code_of_class] = rng.permuted(shares, axis=1)
            tiled = np.tile(pooled, batch)
            one, other = (counts(tiled.compress(side.ravel()).reshape(batch, -1)) for side in (to_first, ~to_first))
            yield distance(one, other)

    one, other = ((tally.tn[None], tally.fn[None]) for tally in tallies)
    return float(distance(one, other)[0]), permuted()
