"""How far the score of a tuned or blended run lies from the truth, on simulated tables.

    python benchmarks/tuning_bias.py [--tables 10] [--trials 30] [--cases noise signal]

The truth is the saved model's AUC on 4,000 fresh rows; without signal that is 0.5. Pruning is on.
"""

import argparse
import warnings

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from measuring import as_on_two_cores
from sklearn.metrics import roc_auc_score

from foldbook.config.composing import compose
from foldbook.config.planning import plan_run
from foldbook.data.building import build_dataset
from foldbook.workflows.train import fit_plan

COLUMNS = 30
# Subjects, rows of each, and the strength of the signal.
CASES = {
    "noise": (120, 1, 0),
    "groups": (40, 4, 0),
    "large": (500, 1, 0),
    "signal": (120, 1, 1),
    "weak_signal": (120, 1, 0.6),
    "large_signal": (500, 1, 1),
}
MODELS = {
    "svm": ["model=svm", "tune=optuna", f"model.space.features.select={{low:1,high:{COLUMNS},log:true}}"],
    "lightgbm": ["model=lightgbm", "tune=optuna"],
    "blend": ["model=blend"],
    "auto": ["model=auto", "model.budget=6"],
}


def simulated(subjects, each, signal, rng):
    """A subject's rows resemble each other and share its class."""
    traits = rng.normal(size=(subjects, COLUMNS))
    y = signal * traits[:, :3].sum(axis=1) + rng.logistic(size=subjects) > 0
    rows = traits.repeat(each, axis=0) + (each > 1) * 0.3 * rng.normal(size=(subjects * each, COLUMNS))
    table = pd.DataFrame(rows).add_prefix("x").assign(y=y.repeat(each).astype(int))
    return table.assign(subject=np.arange(subjects).repeat(each)) if each > 1 else table


def scores(case, model, trials, seed):
    """The best trial's AUC, the reported one, and the truth."""
    warnings.simplefilter("ignore")
    (subjects, each, signal), rng = CASES[case], np.random.default_rng(seed)
    data = build_dataset(simulated(subjects, each, signal, rng), target="y", group="subject" if each > 1 else None)
    tunes = "tune=optuna" in MODELS[model]
    settings = [*MODELS[model], f"seed={seed}", "jobs=1", *[f"tune.trials={trials}"] * tunes]
    with as_on_two_cores():
        fit = fit_plan(plan_run(compose(settings), data))
    fresh = simulated(4000, 1, signal, rng)
    truth = roc_auc_score(fresh["y"], fit.outcome.predictor.predict(fresh)["proba_1"]) if signal else 0.5
    best = fit.summary["tuning"]["optimistic_best_auc"] if tunes else fit.tables["blend.csv"]["auc"].max()
    return best, fit.outcome.evaluation.value("auc"), truth


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=10, help="for each row of the output")
    parser.add_argument("--trials", type=int, default=30)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--models", nargs="+", choices=MODELS, default=["svm"])
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()
    print(
        "| Simulated table | Model | Best candidate | Reported | Truth | Bias ± standard error |\n" + "|---" * 6 + "|"
    )
    for case in options.cases:
        subjects, each, signal = CASES[case]
        what = f"{'signal' if signal else 'noise'}, {subjects} " + (f"subjects × {each} rows" if each > 1 else "rows")
        for model in options.models:
            runs = (delayed(scores)(case, model, options.trials, seed) for seed in range(options.tables))
            best, reported, truth = np.transpose(Parallel(options.jobs)(runs))
            bias = reported - truth
            print(
                f"| {what} | {model} | {best.mean():.3f} | {reported.mean():.3f} | {truth.mean():.3f} "
                f"| {bias.mean():+.3f} ± {bias.std(ddof=1) / np.sqrt(len(bias)):.3f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
