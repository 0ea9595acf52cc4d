"""The Optuna loop that a user would write: TPE, cross_val_score, and an MLflow run for each trial.

tuning.py runs it in a folder with train.csv, test.csv, folds.txt and job.json. It writes predicted.npy.
"""

import json
from pathlib import Path

import lightgbm as lgb
import mlflow
import numpy as np
import optuna
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, clone
from sklearn.model_selection import PredefinedSplit, cross_val_score

JOB = json.loads(Path("job.json").read_text())
CLASSIFIES = JOB["task"] != "regression"


class StoppedEarly(ClassifierMixin if CLASSIFIES else RegressorMixin, BaseEstimator):
    """Stops on every fifth training row of each class. The rows come shuffled."""

    def __init__(self, booster):
        self.booster = booster

    def fit(self, X, y):
        held = (y.groupby(y).cumcount() if CLASSIFIES else np.arange(len(y))) % 5 == 4
        stop = lgb.early_stopping(JOB["patience"], verbose=False)
        self.booster_ = clone(self.booster).fit(X[~held], y[~held], eval_X=X[held], eval_y=y[held], callbacks=[stop])
        if CLASSIFIES:
            self.classes_ = self.booster_.classes_
        return self

    def predict(self, X):
        return self.booster_.predict(X)

    def predict_proba(self, X):
        return self.booster_.predict_proba(X)


def model(parameters):
    kind = lgb.LGBMClassifier if CLASSIFIES else lgb.LGBMRegressor
    booster = kind(n_estimators=JOB["rounds"], subsample_freq=1, random_state=0, verbose=-1, **parameters)
    return StoppedEarly(booster) if JOB["patience"] else booster


def suggest(trial, name, entry):
    if "choices" in entry:
        return trial.suggest_categorical(name, entry["choices"])
    draw = trial.suggest_int if isinstance(entry["low"], int) else trial.suggest_float
    return draw(name, entry["low"], entry["high"], log=entry.get("log", False))


def objective(trial):
    parameters = {name: suggest(trial, name, entry) for name, entry in JOB["space"].items()}
    with mlflow.start_run(nested=True):
        score = cross_val_score(model(parameters), X, y, cv=folds, scoring=scoring, error_score="raise").mean()
        mlflow.log_params(parameters)
        mlflow.log_metric("score", score)
    return score


def negative_log_loss(estimator, X, y):
    """scikit-learn's own scorer refuses a fold that lacks a rare class."""
    of_truth = (estimator.predict_proba(X) * np.equal.outer(y.to_numpy(), estimator.classes_)).sum(axis=1)
    return np.log(of_truth + 1e-15).mean()


train, test = pd.read_csv("train.csv"), pd.read_csv("test.csv")
y = train.pop("y")
kinds = {name: pd.CategoricalDtype(train[name].dropna().unique()) for name in train.select_dtypes(exclude="number")}
X, test = train.astype(kinds), test.astype(kinds)
folds = PredefinedSplit(np.loadtxt("folds.txt"))
scoring = {"binary": "roc_auc", "multiclass": negative_log_loss}.get(JOB["task"], "neg_root_mean_squared_error")

study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=JOB["seed"]))
with mlflow.start_run():
    study.optimize(objective, n_trials=JOB["trials"])
    best = model(study.best_params).fit(X, y)
np.save("predicted.npy", best.predict_proba(test) if CLASSIFIES else best.predict(test))
