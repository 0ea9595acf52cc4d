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


def explain(path):
    model = pickle.loads(Path(f"{path}.pickle").read_bytes())
    pd.DataFrame(model.predict(read("new.csv").drop(columns="y"), pred_contrib=True)).to_csv("plain_contributions.csv")


def validate(path):
    """The AUC with a bootstrap interval."""
    from scipy.stats import bootstrap
    from sklearn.metrics import roc_auc_score

    model, X = pickle.loads(Path(f"{path}.pickle").read_bytes()), read("new.csv")
    pairs = X.pop("y").to_numpy(), model.predict_proba(X)[:, 1]
    print(bootstrap(pairs, roc_auc_score, paired=True, n_resamples=1000, method="percentile").confidence_interval)


def logit(path):
    """Five folds and a final fit of statsmodels' logistic regression."""
    import statsmodels.api as sm
    from sklearn.metrics import roc_auc_score
    from sklearn.model_selection import StratifiedKFold

    X = sm.add_constant(read(path))
    y = X.pop("y")
    for train, test in StratifiedKFold(shuffle=True, random_state=0).split(X, y):
        print(roc_auc_score(y[test], sm.Logit(y[train], X.loc[train]).fit().predict(X.loc[test])))
    print(sm.Logit(y, X).fit().summary())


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
    commands = (train, predict, explain, validate, logit, describe, auc, list_runs)
    {each.__name__: each for each in commands}[sys.argv[1]](sys.argv[2])
