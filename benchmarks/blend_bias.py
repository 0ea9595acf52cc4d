"""How much a blend's cross-validated AUC flatters, on simulated data. Run: python benchmarks/blend_bias.py

Each member is a ridge regression on ten columns of its own. The bias is the cross-validated AUC less that of the same
models on 1,000 new rows. The same difference for equal weights, which is 0 on average, is taken off to cancel noise.
"""

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from foldbook.core.task import make_task
from foldbook.learners.blending.shrinkage import shrunk_weights
from foldbook.learners.blending.weights import blend_weights

TASK = make_task("binary", {"targets": ["y"], "classes": [0, 1]})
TABLES, FOLDS = 30, 5
# Rows, members, the signal in the first members' columns, and how overconfident the last member is.
CASES = {
    "No signal": (100, 8, [], 1),
    "No signal, more rows": (400, 8, [], 1),
    "No signal, one overconfident run": (100, 8, [], 20),
    "Weak signal in two runs": (100, 8, [0.25, 0.25], 1),
    "Weak signal, more rows": (400, 8, [0.3, 0.15], 1),
    "Strong signal in one run": (100, 8, [1.0], 1),
    "Two runs, one with signal": (100, 2, [0.6], 1),
}


def auc(y, scores):
    cases = y.sum()
    return (rankdata(scores)[y == 1].sum() - cases * (cases + 1) / 2) / cases / (len(y) - cases)


def one_table(rng, rows, members, signals, boldness):
    """The bias and the AUC on new rows, for equal, unshrunk and shrunk weights."""

    def draw(count):
        y, X = np.arange(count) % 2, rng.normal(size=(members, count, 10))
        for member, signal in enumerate(signals):
            X[member, :, :2] += signal * (2 * y[:, None] - 1)
        return X, y

    (X, y), (new_X, new_y), fold = draw(rows), draw(1000), np.arange(rows) // 2 % FOLDS
    held, new = np.zeros((members, rows)), []
    for own in (fold == each for each in range(FOLDS)):
        slopes = np.array([np.linalg.solve(A.T @ A + 30 * np.eye(10), A.T @ (y[~own] - 0.5)) for A in X[:, ~own]])
        slopes[-1] *= boldness
        risks = [np.clip(0.5 + np.einsum("mrc,mc->mr", each, slopes), 0.02, 0.98) for each in (X[:, own], new_X)]
        held[:, own] = risks[0]
        new.append(risks[1])
    scores = []
    for own, fresh in zip((fold == each for each in range(FOLDS)), new, strict=True):
        others = np.stack([1 - held[:, ~own], held[:, ~own]], axis=-1), 1.0 * y[~own, None], TASK
        learned = [rule(*others, units=(~own).sum()) for rule in (blend_weights, shrunk_weights)]
        weights = [np.full(members, 1 / members), *learned]
        scores.append([[auc(y[own], each @ held[:, own]), auc(new_y, each @ fresh)] for each in weights])
    reported, true = np.mean(scores, axis=0).T
    return [*(reported - true - (reported - true)[0])[1:], *true]


if __name__ == "__main__":
    rng = np.random.default_rng(2)
    means = {name: np.mean([one_table(rng, *case) for _ in range(TABLES)], axis=0) for name, case in CASES.items()}
    columns = ["bias unshrunk", "bias shrunk", "new equal", "new unshrunk", "new shrunk"]
    print(pd.DataFrame(means, columns).T.round(3).to_string())
