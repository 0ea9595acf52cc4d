import numpy as np
import pandas as pd
import pytest

import foldbook
from foldbook.cli.dispatch import run_command


@pytest.mark.slow
def test_the_command_and_python_explain_alike_and_the_report_shows_effects(workdir, mixed_table):
    frame = mixed_table("regression").drop(columns="town")
    frame[:9].to_csv("new.csv", index=False)
    run = foldbook.train("output_dir=run", data=frame, target="y", model="linear")
    assert "Effect of dose" in run.html()
    run_command(["explain", "run", "new.csv"])
    written = pd.read_csv("new_contributions.csv")
    untracked = foldbook.train(data=frame, target="y", model="linear", track=False)
    own = foldbook.explain(untracked, frame[5:9])
    assert own.index.tolist() == [5, 6, 7, 8]
    assert own.drop(columns="row").to_numpy() == pytest.approx(written[5:].drop(columns="row").to_numpy())


def test_ids_are_copied_as_in_predictions(mixed_table):
    frame = mixed_table()[["dose", "y"]].assign(patient_id=[f"P{number}" for number in range(120)])
    table = foldbook.explain(foldbook.train(data=frame, target="y", model="linear", track=False), frame[3:5])
    assert (list(table), list(table["patient_id"])) == (["row", "patient_id", "base", "dose", "total"], ["P3", "P4"])


def test_a_forecast_is_explained_by_its_date(workdir):
    days = pd.DataFrame({"date": pd.date_range("2020-01-01", periods=120)})
    days.assign(y=5.0 * (days["date"].dt.day_of_week > 4) + np.arange(120) / 10).to_csv("days.csv", index=False)
    run = foldbook.train("dataset=series", "dataset.path=days.csv", "dataset.target=y", model="linear", track=False)
    table = foldbook.explain(run, days[-7:])
    assert table.columns.tolist() == ["row", "base", "date", "total"]
    assert table["total"].to_numpy() == pytest.approx(run.predictor.predict(days[-7:])["prediction"].to_numpy())


def test_a_feature_that_also_groups_the_folds_is_explained(mixed_table):
    frame = mixed_table("regression")[["dose", "y"]].assign(rate=np.arange(120) // 6 / 7)
    run = foldbook.train(data=frame, target="y", group="rate", keep="rate", model="linear", track=False)
    assert "Effect of dose" in run.html()
    assert foldbook.explain(run, frame[:2]).columns.tolist() == ["row", "base", "dose", "rate", "total"]
