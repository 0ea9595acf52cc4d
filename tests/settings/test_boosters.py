"""The boosters' metrics, losses and ways of boosting."""

import numpy as np
import pytest
from sklearn.metrics import r2_score, roc_auc_score

from foldbook.core.errors import UserError

CATBOOST_METRICS = {
    "binary": """Accuracy AUC BalancedAccuracy BalancedErrorRate BrierScore F1 F:beta=2 HammingLoss HingeLoss Kappa MCC
        Logloss NormalizedGini PRAUC Precision Recall WKappa ZeroOneLoss LogLikelihoodOfPrediction""",
    "multiclass": "Accuracy AUC Kappa MCC MultiClass TotalF1 TotalF1:average=Macro ZeroOneLoss",
    "regression": "R2 RMSE MAE MAPE MSLE SMAPE MedianAbsoluteError Quantile:alpha=0.3 Huber:delta=1.0",
}
LIGHTGBM_METRICS = {
    "binary": "auc average_precision binary_logloss binary_error cross_entropy kullback_leibler",
    "multiclass": "auc_mu multi_logloss multi_error",
    "regression": "r2 l1 l2 rmse mape huber fair poisson gamma gamma_deviance tweedie",
}


def each(by_task):
    return [(task, name) for task, names in by_task.items() for name in names.split()]


@pytest.mark.parametrize(("task", "metric"), each(CATBOOST_METRICS))
def test_the_best_round_is_the_one_that_catboost_calls_best(fit, task, metric):
    weights = {} if task == "regression" else {"class_weight": "balanced"}
    model = fit("catboost", task, eval_metric=metric, iterations=30, depth=3, quick=True, **weights)[0]
    assert np.argmin(model.learning_curve_["validation"]) == model.booster.get_best_iteration()


@pytest.mark.parametrize(("task", "metric"), each(LIGHTGBM_METRICS))
def test_lightgbms_metrics_fall_as_the_model_learns(fit, task, metric):
    curve = fit("lightgbm", task, metric=metric, num_iterations=60, num_leaves=2)[0].learning_curve_["validation"]
    assert len(curve) > 10
    assert curve[-1] < curve[0]


@pytest.mark.parametrize(
    ("model", "loss"),
    each(
        {
            "catboost": """Poisson Tweedie:variance_power=1.5 LogLinQuantile RMSEWithUncertainty MAE Quantile MAPE RMSPE
                Huber:delta=30 Lq:q=2 Expectile:alpha=0.5 LogCosh""",
            "lightgbm": "poisson gamma tweedie mape l1 mse",
        }
    ),
)
def test_every_loss_predicts_in_the_targets_units(fit, model, loss):
    _, predicted, truth = fit(model, "regression", objective=loss, n_estimators=150, max_depth=3, eta=0.1, quick=True)
    assert np.median(predicted / truth) == pytest.approx(1, abs=0.3)
    assert np.corrcoef(truth, predicted)[0, 1] > 0.6


@pytest.mark.parametrize(
    ("model", "task", "loss"),
    [
        *(("lightgbm", "binary", loss) for loss in ("xentropy", "softmax", "ova")),
        *(
            ("catboost", "binary", loss)
            for loss in ("CrossEntropy", "MultiClass", "Focal:focal_alpha=0.5;focal_gamma=2")
        ),
        ("lightgbm", "multiclass", "ova"),
        ("catboost", "multiclass", "MultiClassOneVsAll"),
    ],
)
def test_every_loss_of_classes_gives_probabilities(fit, model, task, loss):
    _, proba, truth = fit(model, task, objective=loss, n_estimators=40, patience=None)
    assert proba.sum(axis=1) == pytest.approx(1)
    assert roc_auc_score(truth == truth.max(), proba[:, -1]) > 0.8


@pytest.mark.parametrize("objective", ["regression", "poisson"])
@pytest.mark.parametrize("boosting", ["goss", "dart", "rf"])
def test_each_way_of_boosting_learns(fit, boosting, objective):
    _, predicted, truth = fit(
        "lightgbm", "regression", boosting_type=boosting, objective=objective, extra_trees=False, n_estimators=600
    )
    assert r2_score(truth, predicted) > 0.5


@pytest.mark.parametrize(
    ("model", "task", "settings", "message"),
    [
        ("lightgbm", "binary", {"objective": "regression"}, "of a binary task"),
        ("lightgbm", "regression", {"objective": "lambdarank"}, "of a regression task"),
        ("lightgbm", "binary", {"metric": ["auc", "binary_error"]}, "one name"),
        ("lightgbm", "binary", {"metric": "acuracy"}, "no metric 'acuracy'"),
        ("lightgbm", "binary", {"boosting": "goss", "subsample": 0.5}, "draws its own rows"),
        ("lightgbm", "multiclass", {"scale_pos_weight": 3}, "needs model.objective=binary"),
        ("catboost", "binary", {"loss_function": "RMSE"}, "of a binary task"),
        ("catboost", "regression", {"loss_function": "MultiQuantile:alpha=0.1,0.9"}, "of a regression task"),
        ("catboost", "regression", {"loss_function": "Poisson", "eval_metric": "RMSE"}, "both, or neither"),
    ],
)
def test_what_cannot_work_is_named(fit, model, task, settings, message):
    with pytest.raises(UserError, match=message):
        fit(model, task, **settings)
