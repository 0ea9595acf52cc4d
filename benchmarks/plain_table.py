"""Baselines for everything.py: the least that a script must do, with no intervals, checks, report or tracking."""

import pickle
import sys
from pathlib import Path

import pandas as pd


def read(path):
    table = pd.read_csv(path)
    return table.astype({name: "category" for name in table.select_dtypes("str") if name != "remark"})


def train(path):
    """Five folds and a final fit of LightGBM's defaults, or of TF-IDF with logistic regression for text."""
    from lightgbm import LGBMClassifier
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import GroupKFold, StratifiedKFold, cross_val_score
    from sklearn.pipeline import make_pipeline

    X = read(path)
    y, groups = X.pop("y"), X.pop("patient_id") if "patient_id" in X else None
    model = LGBMClassifier(verbose=-1)
    if "remark" in X:
        X, model = X["remark"], make_pipeline(TfidfVectorizer(ngram_range=(1, 2)), LogisticRegression())
    folds = StratifiedKFold(shuffle=True, random_state=0) if groups is None else GroupKFold()
    print(cross_val_score(model, X, y, groups=groups, cv=folds, scoring="roc_auc").mean())
    Path(f"{path}.pickle").write_bytes(pickle.dumps(model.fit(X, y)))


def predict(path):
    model = pickle.loads(Path(f"{path}.pickle").read_bytes())
    pd.DataFrame(model.predict_proba(read(path).drop(columns="y"))).to_csv("plain_predictions.csv")


def describe(path):
    table = pd.read_csv(path)
    table.describe(include="all")
    table.duplicated()
    numbers = table.select_dtypes("number")
    numbers.corrwith(table["y"])
    numbers.corrwith(table["y"], method="spearman")


def auc(path):
    from sklearn.metrics import roc_auc_score

    table = pd.read_csv(path)
    print([roc_auc_score(table["y"], table[name]) for name in ("x0", "x1")])


def list_runs(_):
    import mlflow

    mlflow.search_runs(search_all_experiments=True)


if __name__ == "__main__":
    {each.__name__: each for each in (train, predict, describe, auc, list_runs)}[sys.argv[1]](sys.argv[2])
