"""Runs, models and a study, as each released format stored them. Never regenerate these; migrate instead.

The runs and models were trained on simulated rows.
"""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import foldbook
from foldbook.config.composing import compose
from foldbook.config.planning import plan_run
from foldbook.core.errors import UserError
from foldbook.runs.saved_model import load_predictor
from foldbook.workflows.train import STUDIES, fit_plan

HERE = Path(__file__).parent


def each_folder(pattern):
    return pytest.mark.parametrize("folder", sorted(HERE.glob(pattern)), ids=lambda path: str(path.relative_to(HERE)))


@each_folder("format_*/*")
def test_a_stored_run_still_opens_scores_and_predicts(folder):
    run = foldbook.open_run(folder)
    primary = run.summary["primary"]
    assert run.evaluation.value(primary) == pytest.approx(run.summary["metrics"][primary]["value"])
    assert compose(file=folder / "config.yaml")["choices"]["model"] == folder.name
    expected = pd.read_csv(folder / "expected.csv")
    predicted = run.predictor.predict(expected).drop(columns="row")
    pd.testing.assert_frame_equal(predicted, expected[predicted.columns], check_dtype=False)


@each_folder("models/format_*/*")
def test_a_stored_model_of_each_kind_still_predicts(folder):
    try:
        predictor = load_predictor(folder)
    except UserError as error:
        # The lock holds another scikit-learn and SciPy for later Pythons, and their own classes change.
        if "scikit-learn 1.9.1 (here" not in str(error) or "foldbook." in str(error.__cause__):
            raise
        pytest.skip(str(error))
    tables = {file.stem.removeprefix("table_"): pd.read_csv(file) for file in folder.glob("table_*.csv")}
    predicted = predictor.predict(pd.read_csv(folder / "rows.csv"), tables).reset_index(drop=True)
    expected = pd.read_csv(folder / "expected.csv", parse_dates=list(predicted.select_dtypes("datetime")))
    pd.testing.assert_frame_equal(predicted, expected, check_dtype=False)


@each_folder("studies/format_*")
def test_a_stored_study_resumes_in_a_later_release(folder, workdir, monkeypatch):
    shutil.copytree(folder, workdir / "outputs" / STUDIES)
    versions = json.loads((folder / "versions.json").read_text()) | {"foldbook": "9.9", "xgboost": "3.0"}
    monkeypatch.setattr("foldbook.config.studies.library_versions", lambda: versions)
    plan = plan_run(compose(["dataset=diabetes", "model=svm", "tune=optuna", "tune.trials=5"]))
    tuning = fit_plan(plan, studies=workdir / "outputs" / STUDIES).summary["tuning"]
    assert (tuning["resumed"], tuning["trials"]) == (4, 5)
