import pickle
import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest

from foldbook.core.errors import UserError
from foldbook.learners.cross_validation import cross_validate
from foldbook.models.keras import ACTIVATIONS

pytestmark = pytest.mark.skipif(not find_spec("keras"), reason="needs the keras extra")
SMALL = ("model=keras", "model.layers=[16]", "model.dropout=0.1", "model.epochs=30", "model.learning_rate=0.02")


@pytest.mark.parametrize(
    ("setting", "message"),
    [("activation=rleu", "Did you mean 'relu'"), ("dropout=1", "below 1"), ("layers=[8,0]", "at least 1")],
)
def test_bad_settings_are_named(evaluated, setting, message):
    with pytest.raises(UserError, match=message):
        evaluated("model=keras", f"model.{setting}")


def test_median_flags_learn_their_medians_from_training_rows(plan_for):
    frame = pd.DataFrame({"age": [1, 2, 9, None, 50, 60], "smokes": [1, 1, 0, None, 0, 0], "y": [0, 1] * 3})
    plan = plan_for("dataset.target=y", "features=median_flags", "model=lightgbm", "cv.folds=2", frame=frame)
    matrix = plan.recipe.encode(plan.data.take(np.arange(4))).matrix
    row = {feature.name: value for feature, value in zip(matrix.features, matrix.values[3], strict=True)}
    assert row == {"age": 2, "smokes = 0": 0, "smokes = 1": 1}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("dataset", "metric", "least"), [("breast_cancer", "auc", 0.97), ("wine", "accuracy", 0.9), ("diabetes", "r2", 0.3)]
)
def test_every_task_is_learned_alike_by_one_thread_and_two(plan_for, dataset, metric, least):
    plan = plan_for(*SMALL, f"dataset={dataset}", "cv.folds=2")
    first, second = (cross_validate(plan.recipe, plan.data, plan.folds, jobs=jobs) for jobs in (1, 2))
    assert first.value(metric) > least
    pd.testing.assert_frame_equal(first.table, second.table)


@pytest.mark.slow
def test_saved_activations_equal_keras(monkeypatch):
    monkeypatch.setenv("KERAS_BACKEND", "jax")
    import keras

    values = np.linspace(-4, 4, 17)
    for name, activation in ACTIVATIONS.items():
        np.testing.assert_allclose(activation(values), keras.activations.get(name)(values), atol=1e-5)


@pytest.mark.slow
def test_a_saved_network_has_its_curves_and_predicts_without_keras(plan_for, tmp_path):
    plan = plan_for(*SMALL, "model.patience=null", "model.scaling=minmax")
    predictor = plan.recipe.fit(plan.data)
    curves = predictor.fitted.heads[0].estimator.learning_curve_
    assert len(curves["training"]) == len(curves["validation"]) == 30
    assert curves["validation"][-1] < curves["validation"][0] / 2
    (tmp_path / "saved").write_bytes(pickle.dumps((predictor, plan.data.frame[:1])))
    script = (
        "import pickle, sys; model, rows = pickle.load(open('saved', 'rb'));"
        "print(model.predict(rows).iloc[0, -1], 'keras' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).split()
    assert float(printed[0]) == pytest.approx(predictor.predict(plan.data.frame[:1]).iloc[0, -1])
    assert printed[1] == "False"
