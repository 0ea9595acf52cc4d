"""Weights that leave equal only as far as the evidence goes.

The out-of-fold predictions that choose a fold's weights come from models that have seen that fold. Weights that follow
chance differences between the members therefore flatter the score, although they never read the fold's own truth.
"""

from collections.abc import Callable

import numpy as np

from foldbook.core.arrays import Floats
from foldbook.core.task import Task
from foldbook.learners.blending.weights import MOST_MEMBERS, blend_weights

# In units of deviance: about the 95% point of chi-squared with one degree of freedom.
_CLEARLY_BETTER = 4.0
_NEGLIGIBLE_SHARE_OF_EQUAL = 0.1
# Variations of a few models are much alike, so weights gain little by chance however many there are.
_CHANCE_AMONG_VARIATIONS = 4
_FAR_BEHIND = 15.0


def shrunk_weights(predicted: Floats, truth: Floats, task: Task, *, units: int, metric: str = "") -> Floats:
    """As `blend_weights`, but shrunk towards equal by the James-Stein rule, after clearly harmful members have gone."""
    columns, deviance = _deviance(predicted, truth, task, units, metric)
    kept = np.arange(len(predicted))
    while len(kept) > 1:
        total = columns[kept].sum(axis=0)
        without = [deviance((total - columns[each]) / (len(kept) - 1)) for each in kept]
        if deviance(total / len(kept)) - min(without) < _CLEARLY_BETTER:
            break
        kept = np.delete(kept, np.argmin(without))
    equal = np.full(len(kept), 1 / len(kept))
    best = blend_weights(predicted[kept], truth, task, units=units, metric=metric)
    gain = deviance(equal @ columns[kept]) - deviance(best @ columns[kept])
    weights = np.zeros(len(predicted))
    weights[kept] = _towards(equal, best, gain=gain, by_chance=len(kept) - 1)
    weights[weights < _NEGLIGIBLE_SHARE_OF_EQUAL / len(kept)] = 0
    return np.asarray(weights / weights.sum())


def portfolio_weights(predicted: Floats, truth: Floats, task: Task, *, units: int, metric: str = "") -> Floats:
    """For many members: shrunk towards the mean of the first that are not far behind the best. A few keep a weight."""
    columns, deviance = _deviance(predicted, truth, task, units, metric)
    alone = np.array([deviance(each) for each in columns])
    near, equal = np.flatnonzero(alone <= alone.min() + _FAR_BEHIND)[:MOST_MEMBERS], np.zeros(len(alone))
    equal[near] = 1 / len(near)
    best = blend_weights(predicted, truth, task, units=units, metric=metric)
    gain = deviance(equal @ columns) - deviance(best @ columns)
    weights = _towards(equal, best, gain=gain, by_chance=min(len(alone) - 1, _CHANCE_AMONG_VARIATIONS))
    weights[np.argsort(-weights, kind="stable")[MOST_MEMBERS:]] = 0
    weights[weights < _NEGLIGIBLE_SHARE_OF_EQUAL / MOST_MEMBERS] = 0
    return np.asarray(weights / weights.sum())


def _deviance(
    predicted: Floats, truth: Floats, task: Task, units: int, metric: str
) -> tuple[Floats, Callable[[Floats], float]]:
    """Members by numbers to be mixed, and what gives the deviance of a mixture."""
    columns, loss = task.blend_loss(predicted, truth, metric)
    return columns, lambda mixed: 2 * units * float(loss(mixed)[0].mean())


def _towards(equal: Floats, best: Floats, *, gain: float, by_chance: float) -> Floats:
    """The James-Stein rule. `gain` is the deviance that the best weights save."""
    return best + (equal - best) * by_chance / gain if gain > by_chance else equal
