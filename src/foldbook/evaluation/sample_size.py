"""A run's participants, and how many its model needs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from foldbook.core.arrays import Floats, Mask
from foldbook.core.dataset import Dataset
from foldbook.core.findings import Finding
from foldbook.core.weights import effective_size
from foldbook.evaluation import riley
from foldbook.evaluation.result import Result
from foldbook.features.categories import MOST_CODES

# Riley's advice where nothing is known: expect this share of the largest possible R².
ASSUMED_SHARE = 0.15
_MOST_R2 = 0.89
# Most small studies miss the criteria. A finding is for those that also have fewer events or rows than this
# for each parameter.
_LEAST_FOR_A_PARAMETER = 5


@dataclass(frozen=True)
class SampleSize:
    """
    Attributes:
        count: The independent `units`, of which `events` had the event or the rarest class. With weights, both
            are those of an equally precise sample without them.
        sampled: How many `units` there really are.
        outcome: What the criteria take the outcome for.
        sizes: What each criterion needs, from an expected R².
        scored_r2: What the run's held-out score implies, if that is more than `assumed_r2`.
    """

    count: int
    sampled: int
    units: str
    events: int | None
    parameters: int
    outcome: str
    sizes: Callable[[float], dict[str, int]]
    assumed_r2: float
    scored_r2: float | None

    @property
    def against_overfitting(self) -> int:
        return self.sizes(self.scored_r2 or self.assumed_r2)[riley.SHRINKAGE]

    @property
    def described(self) -> str:
        weighted = f", as precise under their weights as {self.count:,} of equal weight" * (self.count < self.sampled)
        events = "" if self.events is None else f" with {self.events:,} events"
        return f"{self.sampled:,} independent {self.units}{weighted}{events}"

    def __str__(self) -> str:
        return (
            f"There are {self.described}, for {self.parameters:,} parameters. By the "
            f"criteria of Riley et al. (2020), a regression needs {self.against_overfitting:,} {self.units} not to "
            "overfit. The score allows for that, but other data would give quite another model. Use fewer features, "
            "or collect more data."
        )


def parameters_of(result: Result) -> int:
    """A category has one fewer than its coded levels, a spline has its terms, and any other column has one."""
    if result.inherited:
        # A recalibration fits one slope, whatever the original model holds.
        return 1
    data, table = result.data, result.coefficients
    categories = [name for name in result.feature_columns if data.roles.features[name] == "category"]
    count = result.feature_count + sum(min(data.frame[name].nunique(), MOST_CODES) - 2 for name in categories)
    if table is not None and "std_error" in table:
        own = table[(table["output"] == table["output"].iloc[0]) & table["std_error"].notna()]
        count = max(count, int((~own["term"].str.startswith("intercept")).sum()))
    return max(int(count), 1)


def sample_size(result: Result) -> SampleSize | None:
    """A subject counts once, however many rows it has. None if the outcome does not vary."""
    data, parameters = result.data, parameters_of(result)
    units, weights = pd.factorize(data.units)[0], np.ones(len(data)) if data.weights is None else data.weights
    of_units = np.bincount(units, weights) / np.bincount(units)
    count = round(effective_size(of_units))

    def mean_of_units(values: Floats | Mask) -> float:
        """Of each unit's highest value."""
        return float(np.average(pd.Series(values).groupby(units).max(), weights=of_units))

    scores = {name: score.value for name, score in result.scores.items()}
    with_event, rarest = None, _rarest(data, weights)
    if followed := data.task.times_to_event(data.y):
        time, came, horizon = followed
        with_event, mean = mean_of_units(came), mean_of_units(time)
        if not with_event or not mean:
            return None
        outcome, most = f"a time to an event, with the risk at {horizon:g}", riley.most_r2_of_times(with_event)
        sizes = partial(riley.for_times, parameters, rate=with_event / mean, follow_up=mean, horizon=horizon)
        scored = riley.r2_from_c_index(scores.get("c_index") or 0, with_event)
    elif rarest is not None:
        with_event, share = mean_of_units(rarest[0]), rarest[1]
        if not 0 < share < 1:
            return None
        several = len(data.task.classes) > 2 or len(data.task.targets) > 1
        among = f"{share:.1%} of the rows" + ", weighted" * (data.weights is not None)
        outcome = f"a binary outcome{', here the rarest class against the rest' * several} ({among})"
        most = riley.most_r2_of_risk(share)
        sizes = partial(riley.for_risk, parameters, prevalence=share)
        scored = riley.r2_from_auc(scores.get("auc") or 0, share)
    else:
        outcome, most, scored = "a continuous quantity", 1, scores.get("r2") or 0
        sizes = partial(riley.for_quantity, parameters)
    assumed, noun = ASSUMED_SHARE * most, "subjects" if data.roles.group else "rows"
    shown = min(scored, _MOST_R2) if scored > assumed else None
    events = None if with_event is None else round(with_event * count)
    return SampleSize(count, len(of_units), noun, events, parameters, outcome, sizes, assumed, shown)


def _rarest(data: Dataset, weights: Floats) -> tuple[Mask, float] | None:
    """The rows of the rarest class of any target, and their share."""
    classes = [
        (column == code, size / sizes.sum())
        for _, column, kind in data.task.simple_targets(data.y)
        if kind != "regression" and len(sizes := pd.Series(weights).groupby(column).sum().sort_values())
        for code, size in sizes.head(1).items()
    ]
    return min(classes, key=lambda each: each[1], default=None)


def too_small(result: Result) -> Iterator[Finding]:
    # Rows in time order are one unit or few, yet a forecast learns from each of them.
    if result.data.forward or not (need := sample_size(result)):
        return
    informative = need.count if need.events is None else need.events
    if informative < _LEAST_FOR_A_PARAMETER * need.parameters and need.count < need.against_overfitting:
        yield Finding("few_rows" if need.events is None else "few_events", need, result.data.task.targets)
