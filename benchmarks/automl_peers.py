"""One peer of automl.py, in its own environment: automl_peers.py flaml|autogluon TASK SECONDS SEED

It runs in a folder with train.csv and test.csv, and writes predicted.npy.
"""

import sys

import numpy as np
import pandas as pd


def flaml(train, test, task, seconds, seed):
    from flaml import AutoML

    metric = {"binary": "roc_auc", "multiclass": "log_loss", "regression": "rmse"}[task]
    model = AutoML(use_ray=False, use_spark=False, mlflow_logging=False, verbose=0)
    kind = "regression" if task == "regression" else "classification"
    model.fit(train.drop(columns="y"), train["y"], task=kind, metric=metric, time_budget=seconds, seed=seed)
    return model.predict(test) if task == "regression" else model.predict_proba(test)


def autogluon(train, test, task, seconds, seed):
    from autogluon.tabular import TabularPredictor

    metric = {"binary": "roc_auc", "multiclass": "log_loss", "regression": "rmse"}[task]
    model = TabularPredictor("y", problem_type=task, eval_metric=metric, verbosity=0).fit(
        train,
        time_limit=seconds,
        hyperparameters={"GBM": [{"extra_trees": True}, {}], "CAT": {}, "RF": {}, "XT": {}},
        num_bag_folds=5,
        # Any other strategy would start Ray.
        ag_args_ensemble={"fold_fitting_strategy": "sequential_local", "model_random_seed": seed},
        dynamic_stacking=False,
    )
    return model.predict(test) if task == "regression" else model.predict_proba(test)


if __name__ == "__main__":
    peer, task, seconds, seed = sys.argv[1:]
    train, test = pd.read_csv("train.csv"), pd.read_csv("test.csv")
    text = dict.fromkeys(test.select_dtypes(exclude="number"), object)
    fit = {"flaml": flaml, "autogluon": autogluon}[peer]
    np.save("predicted.npy", np.asarray(fit(train.astype(text), test.astype(text), task, float(seconds), int(seed))))
