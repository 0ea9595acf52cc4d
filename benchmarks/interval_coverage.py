"""How often the 95% intervals cover the final model's score on fresh data, in seeded simulations.

    python benchmarks/interval_coverage.py [--runs 200]

`Width` is the mean width over that of the narrowest fixed interval around the estimate that would cover 95%.
"""

import argparse
import itertools
import warnings

import joblib
import numpy as np
import pandas as pd

from foldbook.data.building import build_dataset
from foldbook.features.spec import Features
from foldbook.models.spec import Model
from foldbook.splits import Scheme, split
from foldbook.training.cross_validation import cross_validate
from foldbook.training.evaluation import Evaluation
from foldbook.training.recipe import Recipe

FEATURES = 10
SIGNALS = {"none": 0.0, "weak": 0.4, "strong": 1.5}
MODELS = {
    "linear": Model("foldbook.models.linear.linear", {"penalty": 1.0}),
    "lightgbm": Model("foldbook.models.lightgbm.lightgbm"),
}


def simulate(rng, *, rows, signal, visits, binary):
    """Subjects with `visits` rows each, which share part of their features and of their noise."""
    subject = np.arange(rows) // visits
    shared = 0.7 if visits > 1 else 0.0
    own = np.sqrt(1 - shared**2)
    draws = shared * rng.normal(size=(rows, FEATURES + 1))[subject] + own * rng.normal(size=(rows, FEATURES + 1))
    y = signal * draws[:, :3].sum(axis=1) / np.sqrt(3) + draws[:, -1]
    frame = pd.DataFrame(draws[:, :-1]).add_prefix("x")
    return frame.assign(subject=subject, y=(y > 0.4).astype(int) if binary else y)


def one_run(seed, model, *, rows=200, repeats=1, **design):
    """For each metric, the interval and what the final model scores on 10,000 fresh rows."""
    warnings.simplefilter("ignore")
    rng = np.random.default_rng(seed)
    group = "subject" if design["visits"] > 1 else None
    data = build_dataset(simulate(rng, rows=rows, **design), target="y", group=group, drop="subject")
    data, folds = split(data, Scheme(repeats=repeats), seed=seed)
    recipe = Recipe(Features(), MODELS[model], seed=seed)
    evaluation = cross_validate(recipe, data, folds, jobs=1)
    fresh = simulate(rng, rows=10_000, **design)
    table = recipe.fit(data).predict(fresh).assign(truth=fresh["y"], repeat=0, fold=0, target="y", cluster=0)
    later = Evaluation(table, data.task)
    metrics = ("auc", "log_loss", "accuracy") if design["binary"] else ("r2", "rmse", "mae")
    return [{"metric": name, "fresh": later.value(name), **vars(evaluation.score(name))} for name in metrics]


def summarise(runs):
    table = pd.DataFrame(itertools.chain.from_iterable(runs))
    cells = []
    for name, rows in table.groupby("metric", sort=False):
        covered = rows["fresh"].between(rows["low"], rows["high"]).mean()
        needed = 2 * (rows["value"] - rows["fresh"]).abs().quantile(0.95)
        cells.append(f"{name} {covered:.0%}, {(rows['high'] - rows['low']).mean() / needed:.2f}")
    return cells


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--rows", type=int, default=200)
    parser.add_argument("--repeats", type=int, default=1)
    parser.add_argument("--model", choices=MODELS, default="linear")
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()
    print("| Simulated task | Signal | Rows to a subject | Coverage, width | | |\n|---|---|---|---|---|---|")
    for binary, (strength, signal), visits in itertools.product((True, False), SIGNALS.items(), (1, 5)):
        design = {
            "signal": signal,
            "visits": visits,
            "binary": binary,
            "rows": options.rows,
            "repeats": options.repeats,
        }
        runs = joblib.Parallel(options.jobs)(
            joblib.delayed(one_run)(seed, options.model, **design) for seed in range(options.runs)
        )
        task = "binary" if binary else "regression"
        print(f"| {task} | {strength} | {visits} | {' | '.join(summarise(runs))} |", flush=True)


if __name__ == "__main__":
    main()
