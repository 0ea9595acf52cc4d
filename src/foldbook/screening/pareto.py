"""The trade-off between objectives, each of which is to be large."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from foldbook.core.arrays import Floats, Ints

# Boxes multiply with each further objective. Past this many, the smallest are left out.
_MOST_BOXES = 500
_BLOCK_ENTRIES = 1_000_000


def pareto_front(points: Floats) -> Ints:
    """The positions of the rows that no other row equals or beats in every column. Of equal rows, one is kept.

    >>> pareto_front(np.array([[1, 3], [2, 2], [1, 1], [3, 0]])).tolist()
    [3, 1, 0]
    """
    left, front = np.lexsort(-points.T[::-1]), []
    while len(left):
        front.append(left[0])
        left = left[(points[left] > points[left[0]]).any(axis=1)]
    return np.array(front, dtype=int)


@dataclass(frozen=True, eq=False)
class Undominated:
    """The outcomes that would improve on a Pareto front, as boxes that do not overlap.

    With one objective it is a single box, from the best value upwards. `far` stands for infinity in a box's size.
    """

    lower: Floats
    upper: Floats
    far: Floats

    @classmethod
    def of(cls, points: Floats, reference: Floats, far: Floats) -> Self:
        """Nothing below `reference` counts as an improvement."""
        region = cls(reference[None], np.full((1, len(reference)), np.inf), far)
        for point in points[pareto_front(points)]:
            region = region.without(point)
        return region

    def without(self, point: Floats) -> Self:
        """After `point` has joined the front."""
        touched = (self.lower < point).all(axis=1)
        lowers, uppers = [self.lower[~touched]], [self.upper[~touched]]
        lower, upper = self.lower[touched], self.upper[touched]
        for axis, value in enumerate(point):
            beyond = upper[:, axis] > value
            lowers.append(lower[beyond])
            uppers.append(upper[beyond])
            lowers[-1][:, axis] = value
            upper[:, axis] = np.minimum(upper[:, axis], value)
        lower, upper = np.vstack(lowers), np.vstack(uppers)
        largest = np.argsort(-(np.minimum(upper, self.far) - lower).clip(0).prod(axis=1))[:_MOST_BOXES]
        return type(self)(lower[largest], upper[largest], self.far)

    def log_integral(self, log_tail: Callable[[Floats, Floats], Floats], mean: Floats, std: Floats) -> Floats:
        """For each row of independent normal outcomes, the log of a product's integral over the boxes.

        `log_tail(z, std)` is the log of one factor's integral from an edge upwards. The mean is `z` standard
        deviations above that edge.
        """
        size = _BLOCK_ENTRIES // len(self.lower)
        blocks = (slice(start, start + size) for start in range(0, len(mean), size))
        return np.concatenate([self._log_integral(log_tail, mean[rows], std[rows]) for rows in blocks])

    def _log_integral(self, log_tail: Callable[[Floats, Floats], Floats], mean: Floats, std: Floats) -> Floats:
        logs = np.zeros((len(mean), len(self.lower)))
        for axis in range(self.lower.shape[1]):
            edges, places = np.unique([self.lower[:, axis], self.upper[:, axis]], return_inverse=True)
            tails = np.full((len(mean), len(edges)), -np.inf)
            tails[:, :-1] = log_tail((mean[:, [axis]] - edges[:-1]) / std[:, [axis]], std[:, [axis]])
            logs += log_difference(tails[:, places[0]], tails[:, places[1]])
        largest = logs.max(axis=1)
        return np.asarray(largest + np.log(np.exp(logs - largest[:, None]).sum(axis=1)))


def log_difference(larger: Floats, smaller: Floats) -> Floats:
    """log(exp(larger) - exp(smaller)), which stays finite where they are equal."""
    return np.asarray(larger + np.log(-np.expm1(np.minimum(smaller - larger, -1e-300))))
