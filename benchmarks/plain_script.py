"""The script that a user would write without foldbook: Hydra, five folds, a final fit, MLflow."""

import hydra
import mlflow
import numpy as np
from sklearn.datasets import load_breast_cancer
from sklearn.metrics import roc_auc_score


@hydra.main(version_base="1.3", config_path=None)
def main(config):
    if config.model == "catboost":
        from catboost import CatBoostClassifier

        make, flavor = lambda: CatBoostClassifier(verbose=0), mlflow.catboost
        options = {}
    else:
        from lightgbm import LGBMClassifier

        make, flavor = lambda: LGBMClassifier(verbose=-1), mlflow.lightgbm
        options = {"serialization_format": "cloudpickle"}
    X, y = load_breast_cancer(return_X_y=True, as_frame=True)
    fold_of = np.loadtxt(config.folds)
    with mlflow.start_run():
        mlflow.log_params({"model": config.model, "folds": 5})
        scores = []
        for fold in range(5):
            held = fold_of == fold
            scores.append(roc_auc_score(y[held], make().fit(X[~held], y[~held]).predict_proba(X[held])[:, 1]))
            mlflow.log_metric("fold_auc", scores[-1], step=fold)
        mlflow.log_metric("auc", np.mean(scores))
        flavor.log_model(make().fit(X, y), name="model", **options)
    print(np.mean(scores))


if __name__ == "__main__":
    main()
