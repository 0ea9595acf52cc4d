"""Weights that leave equal only as far as the evidence goes.

The out-of-fold predictions that choose a fold's weights come from models that have seen that fold. Weights that follow
chance differences between the members therefore flatter the score, although they never read the fold's own truth.
"""

import numpy as np

from foldbook.core.arrays import Floats
from foldbook.core.task import Task
from foldbook.learners.blending.weights import blend_weights

# In units of deviance: about the 95% point of chi-squared with one degree of freedom.
_CLEARLY_BETTER = 4.0
_NEGLIGIBLE_SHARE_OF_EQUAL = 0.1


def shrunk_weights(predicted: Floats, truth: Floats, task: Task, *, units: int, metric: str = "") -> Floats:
    """As `blend_weights`, but shrunk towards equal by the James-Stein rule, after clearly harmful members have gone."""
    columns, loss = task.blend_loss(predicted, truth, metric)

    def deviance(mixed: Floats) -> float:
        return 2 * units * float(loss(mixed)[0].mean())

    kept = np.arange(len(predicted))
    while len(kept) > 1:
        total = columns[kept].sum(axis=0)
        without = [deviance((total - columns[each]) / (len(kept) - 1)) for each in kept]
        if deviance(total / len(kept)) - min(without) < _CLEARLY_BETTER:
            break
        kept = np.delete(kept, np.argmin(without))
    equal = np.full(len(kept), 1 / len(kept))
    best = blend_weights(predicted[kept], truth, task, units=units, metric=metric)
    gain, by_chance = deviance(equal @ columns[kept]) - deviance(best @ columns[kept]), len(kept) - 1
    weights = np.zeros(len(predicted))
    weights[kept] = best + (equal - best) * by_chance / gain if gain > by_chance else equal
    weights[weights < _NEGLIGIBLE_SHARE_OF_EQUAL / len(kept)] = 0
    return np.asarray(weights / weights.sum())
