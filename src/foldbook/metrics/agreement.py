"""Agreement between ordered classes."""

import numpy as np

from foldbook.core.arrays import Floats
from foldbook.metrics.estimate import Estimate, Scored, Undefined


def kappa(rows: Scored) -> Estimate:
    """Cohen's kappa with quadratic weights: 1 minus the observed disagreement over that expected by chance."""
    truth, called = rows.truth, rows.prediction
    if np.ptp(truth) == 0:
        raise Undefined("the scored rows hold one class only")
    shares, steps = rows.weights / rows.weights.sum(), np.square(truth - called)
    to_calls, to_truths = _squared_steps(truth, called, shares), _squared_steps(called, truth, shares)
    chance = shares @ to_calls
    # A constant prediction must give exactly 0, without rounding error.
    left = shares @ steps / chance if np.ptp(called) else 1.0
    return Estimate(float(1 - left), shares * (left * (to_calls + to_truths - chance) - steps) / chance)


def _squared_steps(own: Floats, others: Floats, shares: Floats) -> Floats:
    """From each of `own`, the mean over all the `others`."""
    mean = shares @ others
    return np.asarray(np.square(own - mean) + shares @ np.square(others - mean))
