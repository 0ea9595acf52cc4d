"""How often `foldbook compare` calls equally good models different, and how often it finds a real gap.

    python benchmarks/compare_calibration.py [--draws 400]

All data is simulated. Two blocks of columns carry the same signal, so a learner on one block is exactly as good
as that learner on the other. For a real gap, the second block's signal is weakened. The usual alternative, the
corrected t-test on fold scores (Nadeau and Bengio 2003), stands beside ours.
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, stdtr

from foldbook.core.arrays import Floats, Ints
from foldbook.evaluation.comparison import difference_of
from foldbook.metrics import METRICS, Scored, Undefined
from foldbook.metrics.intervals import training_inflation
from foldbook.splits.shuffled import deal
from foldbook.tasks.binary import Binary

Learner = Callable[[Floats, Floats, Floats, np.random.Generator], Floats]
BLOCK = 4


def ridge(X: Floats, y: Floats, new: Floats, rng: np.random.Generator) -> Floats:
    centred = X - X.mean(axis=0)
    weights = np.linalg.solve(centred.T @ centred + np.eye(X.shape[1]), centred.T @ y)
    return np.asarray((new - X.mean(axis=0)) @ weights + y.mean())


def neighbours(X: Floats, y: Floats, new: Floats, rng: np.random.Generator) -> Floats:
    distances = np.square(X).sum(axis=1) - 2 * new @ X.T
    return np.asarray(y[np.argpartition(distances, 10, axis=1)[:, :10]].mean(axis=1))


def network(X: Floats, y: Floats, new: Floats, rng: np.random.Generator) -> Floats:
    """Few random hidden units, so that much depends on the luck of each fit."""
    hidden = rng.normal(size=(X.shape[1], 8)) / np.sqrt(X.shape[1])
    return ridge(np.tanh(X @ hidden), y, np.tanh(new @ hidden), rng)


@dataclass(frozen=True)
class Setting:
    """`shared` gives both models the first block, and each a block of noise of its own."""

    learner: Learner = ridge
    metric: str = "rmse"
    rows: int = 200
    signal: float = 1.0
    visits: int = 1
    folds: int = 5
    repeats: int = 1
    shared: bool = False
    holdout: bool = False

    def __str__(self) -> str:
        parts = {
            f"{self.learner.__name__}, {self.metric}, {self.rows} rows, signal {self.signal:g}": True,
            f"{self.rows // self.visits} subjects": self.visits > 1,
            "shared signal": self.shared,
            f"{self.folds} folds": self.folds != 5,
            f"{self.repeats} repeats": self.repeats > 1,
            "holdout": self.holdout,
        }
        return ", ".join(part for part, applies in parts.items() if applies)


SETTINGS = [
    *(
        Setting(metric=metric, signal=signal, visits=visits)
        for metric in ("rmse", "auc")
        for visits in (1, 8)
        for signal in (0.0, 0.3, 1.0)
    ),
    Setting(shared=True),
    Setting(shared=True, metric="auc"),
    Setting(shared=True, metric="log_loss", visits=8),
    Setting(metric="accuracy"),
    Setting(metric="auc", rows=50, signal=0.3),
    Setting(metric="r2", rows=1000, signal=0.3),
    Setting(rows=200, visits=20, signal=0.3),
    Setting(signal=0.3, folds=10, repeats=3),
    Setting(rows=40, signal=0.3, folds=40),
    Setting(metric="auc", rows=240, signal=0.3, visits=40, folds=6),
    Setting(metric="average_precision", rows=50, signal=0.3),
    Setting(signal=0.3, holdout=True, repeats=3),
    Setting(metric="auc", signal=0.0, holdout=True, repeats=20),
    Setting(shared=True, holdout=True, repeats=5),
    Setting(neighbours, signal=0.0),
    Setting(neighbours, "auc", visits=8),
    Setting(network, shared=True),
    Setting(network, rows=2000, shared=True),
    Setting(network, rows=2000, shared=True, folds=3),
    Setting(network, "auc", rows=1000, shared=True),
    Setting(network, rows=2000, shared=True, folds=2, repeats=2),
    *(Setting(network, rows=2000, shared=True, holdout=True, repeats=repeats) for repeats in (1, 3, 5)),
]


def simulate(setting: Setting, weakened: float, rng: np.random.Generator) -> list[list[Scored]]:
    """Each model's out-of-fold rows. A subject's visits share most of their columns and of their noise."""
    units = np.arange(setting.rows) // setting.visits
    draws = 0.8 * rng.normal(size=(setting.rows, 4 * BLOCK + 1))[units]
    draws += 0.6 * rng.normal(size=draws.shape)
    first, second, noise, more_noise = np.split(draws[:, 1:], 4, axis=1)
    y = setting.signal * (first.sum(axis=1) + second.sum(axis=1)) / np.sqrt(BLOCK) + draws[:, 0]
    classifies = setting.metric in Binary(("y",), (0, 1)).metrics
    y = (y > 0.5).astype(float) if classifies else y
    blurred = (1 - weakened) * (first if setting.shared else second) + weakened * rng.normal(size=first.shape)
    tables = [np.c_[first, noise], np.c_[blurred, more_noise]] if setting.shared else [first, blurred]
    classes = y.astype(int) if classifies else None
    splits = [deal(units, classes, setting.folds, rng) for _ in range(setting.repeats)]
    return [[out_of_fold(setting, X, y, units, fold, rng) for fold in splits] for X in tables]


def out_of_fold(setting: Setting, X: Floats, y: Floats, units: Ints, fold: Ints, rng: np.random.Generator) -> Scored:
    values = np.empty(len(y))
    for number in range(1 if setting.holdout else setting.folds):
        held = fold == number
        values[held] = setting.learner(X[~held], y[~held], X[held], rng)
    rows = Scored(y, values, fold, np.zeros(len(y), dtype=int), units)
    if setting.metric in Binary(("y",), (0, 1)).metrics:
        risk = expit(4 * values - 2)
        rows = replace(rows, prediction=(risk > 0.5).astype(float), proba=np.c_[1 - risk, risk])
    return rows.take(fold == 0) if setting.holdout else rows


def corrected_t_test(first: list[Scored], second: list[Scored], setting: Setting) -> float:
    if setting.holdout:
        return np.nan
    compute = METRICS[setting.metric].compute
    try:
        gaps = [
            compute(a.take(a.fold == number)).value - compute(b.take(b.fold == number)).value
            for a, b in zip(first, second, strict=True)
            for number in range(setting.folds)
        ]
    except Undefined:
        return 1.0
    variance = np.var(gaps, ddof=1) * (1 / len(gaps) + 1 / (setting.folds - 1))
    return float(2 * stdtr(len(gaps) - 1, -abs(np.mean(gaps)) / np.sqrt(variance))) if variance else 1.0


def rates(setting: Setting, *, weakened: float, draws: int) -> list[float]:
    """The share of draws that our test, and the t-test, call different."""
    rng = np.random.default_rng([*str(setting).encode(), int(100 * weakened)])
    p_values = []
    for _ in range(draws):
        first, second = simulate(setting, weakened, rng)
        inflation = max(np.mean([training_inflation(rows) for rows in model]) for model in (first, second))
        ours = difference_of(first, second, METRICS[setting.metric], inflation=float(inflation)).p_value
        p_values.append((1.0 if ours is None else ours, corrected_t_test(first, second, setting)))
    return [np.nan if np.isnan(each).all() else float(np.mean(each < 0.05)) for each in np.transpose(p_values)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=800, help="for each setting; a quarter as many with a gap")
    draws = parser.parse_args().draws
    print("| Simulated setting | False alarms | (t-test) | Real gap found | (t-test) |\n|---|--:|--:|--:|--:|")
    for setting in SETTINGS:
        found = rates(setting, weakened=0.6, draws=draws // 4) if setting.signal else [np.nan] * 2
        cells = ("" if np.isnan(each) else f"{each:.1%}" for each in (*rates(setting, weakened=0, draws=draws), *found))
        print("|", " | ".join([str(setting), *cells]), "|", flush=True)


if __name__ == "__main__":
    main()
