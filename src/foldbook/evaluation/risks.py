"""What predicted risks of an event are worth: calibration, net benefit and errors at a threshold."""

from dataclasses import replace

import numpy as np
import pandas as pd

from foldbook.core.arrays import Floats, Ints, Mask
from foldbook.core.weights import relative, weights_at
from foldbook.evaluation.calibration import CALIBRATION, robust_score
from foldbook.metrics import METRICS, Score, Scored, score
from foldbook.metrics.out_of_fold import Evaluation
from foldbook.survival.curves import from_here_on, weights_or_ones

_BINS, _ROWS_TO_A_BIN = 10, 20


def calibration_bins(is_case: Mask, risk: Floats, clusters: Ints, weight: Floats | None = None) -> pd.DataFrame:
    """Rows in bins of like risk: their mean `predicted` risk, and the `observed` share with its interval."""
    count = int(np.clip(len(risk) // _ROWS_TO_A_BIN, 2, _BINS))
    # Halfway between equal counts, which crowd where most risks are, and equal widths, which can be nearly empty.
    place = (np.searchsorted(np.sort(risk), risk) / len(risk) + risk / (risk.max() or 1)) / 2
    bins = np.minimum(place * count, count - 1).astype(int)
    sizes = np.bincount(bins)
    if len(large := np.flatnonzero(sizes >= _ROWS_TO_A_BIN // 2)):
        bins = np.abs(np.arange(len(sizes))[:, None] - large).argmin(axis=1)[bins]
    rows = []
    for own in (np.flatnonzero(bins == each) for each in np.unique(bins)):
        mass = weights_at(weight, own)
        share = share_of(is_case[own], clusters[own], mass)
        rows.append((len(own), np.average(risk[own], weights=mass), share.value, share.low, share.high))
    return pd.DataFrame(rows, columns=["rows", "predicted", "observed", "low", "high"], dtype=float).astype(
        {"rows": int}
    )


def share_of(happened: Mask, clusters: Ints, weight: Floats | None = None) -> Score:
    """A share with an interval that respects the clusters."""
    zeros = np.zeros(len(happened), dtype=int)
    rows = Scored(zeros + 1.0, happened.astype(float), zeros, zeros, clusters, weight=weight)
    return score(METRICS["accuracy"], [rows], 1.0)


def calibration_line(is_case: Mask, risk: Floats, clusters: Ints, weight: Floats | None = None) -> dict[str, Score]:
    """The `slope` of the outcome on the log odds, and the `intercept` with that slope held at 1 (Cox 1958)."""
    zeros = np.zeros(len(risk), dtype=int)
    rows = Scored(is_case.astype(float), risk, zeros, zeros, clusters, np.c_[1 - risk, risk], weight=weight)
    return {name: robust_score(CALIBRATION[f"calibration_{name}"], rows) for name in ("slope", "intercept")}


def net_benefit(is_case: Mask, risk: Floats, weight: Floats | None = None, *, last: float = 0.99) -> pd.DataFrame:
    """True positives less false ones weighed by the threshold's odds, per row (Vickers and Elkin 2006).

    There are 99 evenly spaced thresholds, up to `last`.
    """
    thresholds = (np.arange(1, 100) * last / 99).round(12)
    odds = thresholds / (1 - thresholds)
    passed, shares = np.searchsorted(thresholds, risk), weights_or_ones(relative(weight), len(risk)) / len(risk)
    true, false = (from_here_on(np.bincount(passed, own * shares, 100))[1:] for own in (is_case, ~is_case))
    rate = np.average(is_case, weights=weight)
    everyone = rate - (1 - rate) * odds
    return pd.DataFrame({"threshold": thresholds, "model": true - false * odds, "treat_all": everyone})


def precision_and_recall(is_case: Mask, risk: Floats, weight: Floats | None = None) -> pd.DataFrame:
    """At each distinct risk, calling the rows at or above it."""
    levels, level = np.unique(-risk, return_inverse=True)
    found = np.cumsum(np.bincount(level, weights=is_case * weights_or_ones(weight, len(risk))))
    precision = found / np.cumsum(np.bincount(level, weight))
    return pd.DataFrame({"threshold": -levels, "recall": found / found[-1], "precision": precision})


def roc_points(is_case: Mask, risk: Floats, weight: Floats | None) -> pd.DataFrame:
    """From calling every row to calling none."""
    level, mass = np.unique(risk, return_inverse=True)[1], weights_or_ones(weight, len(risk))
    missed, spared = (np.r_[0, np.cumsum(np.bincount(level, mass * own))] for own in (is_case, ~is_case))
    return pd.DataFrame({"specificity": spared / spared[-1], "sensitivity": 1 - missed / missed[-1]})


def called_above(rows: Scored, threshold: float | None) -> Scored:
    """With None, as the model called them."""
    assert rows.proba is not None
    return rows if threshold is None else replace(rows, prediction=(rows.proba[:, 1] > threshold).astype(float))


def errors_at(evaluation: Evaluation, threshold: float | None) -> dict[str, Score]:
    """For the first repeat, when a risk above `threshold` is called positive."""
    rows = called_above(evaluation.repeats[0], threshold)
    among = {
        "Sensitivity": rows.truth == 1,
        "Specificity": rows.truth == 0,
        "Positive predictive value": rows.prediction == 1,
        "Negative predictive value": rows.prediction == 0,
    }
    shares = {
        name: score(METRICS["accuracy"], [rows.take(own)], evaluation.inflation) if own.any() else Score(None)
        for name, own in among.items()
    }
    return shares | {"F1": score(METRICS["f1"], [rows], evaluation.inflation)}


def confusion(rows: Scored, classes: int) -> Ints:
    """Observed classes down, predicted across. Weighted counts are scaled to the rows, and rounded."""
    cells = (rows.truth * classes + rows.prediction).astype(int)
    return np.bincount(cells, rows.weight, classes**2).round().astype(int).reshape(classes, classes)
