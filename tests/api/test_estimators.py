import pickle

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import parametrize_with_checks

import foldbook
from foldbook import FoldbookClassifier, FoldbookRegressor


@pytest.mark.slow
@parametrize_with_checks([FoldbookClassifier("linear", n_jobs=1), FoldbookRegressor("linear", n_jobs=1)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.slow
@parametrize_with_checks([FoldbookClassifier(n_jobs=1), FoldbookRegressor(n_jobs=1)])
def test_scikit_learns_checks_of_the_default_model(estimator, check):
    check(estimator)


def test_it_is_the_model_that_train_fits(mixed_table):
    frame = mixed_table("multiclass", rows=60).drop(columns=["remark", "seen"])
    fitted = FoldbookClassifier("linear").fit(frame.drop(columns="y"), frame["y"])
    expected = foldbook.train(data=frame, target="y", model="linear", cv=2, track=False).predictor.predict(frame)
    found = pickle.loads(pickle.dumps(fitted)).predict_proba(frame.drop(columns="y"))
    np.testing.assert_allclose(found, expected[[f"proba_{label}" for label in fitted.classes_]])


def test_a_search_over_raw_columns(table):
    search = GridSearchCV(FoldbookRegressor(), {"model": ["dummy", "linear"]}, cv=2, error_score="raise")
    assert search.fit(table.drop(columns=["y", "score"]), table["score"]).best_params_ == {"model": "linear"}


@pytest.mark.parametrize("labels", [["NA", "None"], ["yes", "Yes"], [-999, 3], [True, False]])
def test_any_labels_come_back(labels):
    X = np.random.default_rng(0).normal(size=(30, 2)) + 8 * (np.arange(30) % 2)[:, None]
    assert FoldbookClassifier("linear").fit(X, labels * 15).predict(X).tolist() == labels * 15


def test_predict_follows_a_threshold_in_the_settings(table):
    X, y = table[["age", "dose"]], table["y"]
    model = FoldbookClassifier("linear", settings=["postprocess.threshold=0.1"], n_jobs=1).fit(X, y)
    risk = model.predict_proba(X)[:, list(model.classes_).index("ill")]
    assert ((risk > 0.1) & (risk < 0.5)).any()
    assert model.predict(X).tolist() == np.where(risk > 0.1, "ill", "well").tolist()
