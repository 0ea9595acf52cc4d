from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from foldbook.config.composing import compose
from foldbook.config.planning import plan_run
from foldbook.core.errors import UserError
from foldbook.core.matrix import Inputs
from foldbook.data.cohort.building import TableSettings, build_cohort
from foldbook.data.simulated_cohort import MEDICATION, SCORES, simulate_cohort
from foldbook.features.spec import Features
from foldbook.features.visits.history import History, LastKnown
from foldbook.features.visits.measurements import Measurements
from foldbook.features.visits.schedule import Schedule, Timing
from foldbook.features.visits.selection import Signature, StrongestMeasurements

NAN = np.nan
EVERY_BLOCK = {
    "timing": Timing(),
    "schedule": Schedule(at=[3, 6, 18], period=12, tolerance=1),
    "sampling": Schedule(table="proteins", at=[0, 6], period=12),
    "medication": LastKnown([MEDICATION]),
    "measurements": Measurements(),
    "history": History(trend=True),
}


@pytest.fixture(scope="module")
def small():
    visits = pd.DataFrame(
        {
            "who": list("aaaabbb"),
            "month": [0, 6, 12, 24, 0, 12, 24],
            "state": ["On", None, "Off", None, None, None, "On"],
            "y": [2, 4, NAN, 9, 1, 0, 3],
        }
    )
    labs = pd.DataFrame({"who": list("aaab"), "month": [0, 0, 9, 24], "test": list("pqpp"), "value": [1, 2, 3, 4]})
    layouts = {"labs": TableSettings(names="test", values="value")}
    return build_cohort(
        visits,
        {"labs": labs},
        layouts=layouts,
        target="y",
        group="who",
        time="month",
        horizons=[0, 12],
        task="regression",
    )


@pytest.mark.parametrize(
    ("block", "column", "expected"),
    [
        # Rows: a at 0, 6, 12 (+12) and 24; b at 0, 0 (+12), 12, 12 (+12) and 24.
        (Timing(), "time predicted", [0, 6, 24, 24, 0, 12, 12, 24, 24]),
        (Schedule(), "visits so far", [1, 2, 3, 4, 1, 1, 2, 2, 3]),
        (Schedule(), "visits shortest gap", [NAN, 6, 6, 6, NAN, NAN, 12, 12, 12]),
        (Schedule(at=[6]), "visits at 6", [NAN, 1, 1, 1, NAN, NAN, 0, 0, 0]),
        (Schedule(period=12), "visits off period 12", [NAN, 1, 1, 1, NAN, NAN, 0, 0, 0]),
        (Schedule(table="labs"), "labs so far", [1, 1, 2, 2, 0, 0, 0, 0, 1]),
        (LastKnown(["state"]), "state time since known", [0, 6, 0, 12, NAN, NAN, NAN, NAN, 0]),
        (History(), "y last", [NAN, 2, 4, 4, NAN, 1, 1, 0, 0]),
        (History(), "y mean (half-life 1)", [NAN, 2, 10 / 3, 10 / 3, NAN, 1, 1, 1 / 3, 1 / 3]),
        (Measurements(log=False), "latest labs[p]", [1, 1, 3, 3, NAN, NAN, NAN, NAN, 4]),
        (Measurements(panel={"labs": ["q"]}), "latest labs[q]", [np.log(3)] * 4 + [NAN] * 5),
        (Measurements(log=False, carry=False, fill=0), "latest labs[p]", [1, 0, 0, 0, 0, 0, 0, 0, 4]),
    ],
)
def test_blocks_against_worked_answers(small, block, column, expected):
    np.testing.assert_allclose(block(small.frame, small.source, small.task, small.roles)[column], expected)


@pytest.mark.parametrize(
    ("block", "message"),
    [
        (LastKnown(["y"]), "is a target"),
        (Measurements(panel={"labs": ["r"]}), "no column 'r'"),
        (Schedule(table="lab"), "Did you mean 'labs'"),
    ],
)
def test_mistakes_are_named(small, block, message):
    with pytest.raises(UserError, match=message):
        block(small.frame, small.source, small.task, small.roles)


def with_another_future(files, month, rng):
    """After `month`: visits and samples dropped, moved and changed."""
    changed = {}
    for name in ("train_clinical_data.csv", "train_proteins.csv", "train_peptides.csv"):
        table = files[name]
        later = table[table["visit_month"] > month].sample(frac=0.7, random_state=rng)
        values = later.columns.intersection([*SCORES, MEDICATION, "NPX", "PeptideAbundance"])
        later = later.assign(**{column: rng.permutation(later[column]) for column in values})
        later["visit_month"] += later["patient_id"] % 3
        changed[name] = pd.concat([later, table[table["visit_month"] <= month]], ignore_index=True)
    return changed


def forecasts(predictor, files, month):
    tables = {name: files[f"train_{name}.csv"] for name in ("proteins", "peptides")}
    table = predictor.predict(files["train_clinical_data.csv"], tables)
    return (
        table[table["visit_month"] <= month]
        .set_index(["patient_id", "visit_month", "target", "horizon"])["prediction"]
        .sort_index()
    )


def fitted(data, blocks):
    plan = plan_run(compose(["model=linear", "model.penalty=1"]), data)
    return replace(plan.recipe, features=Features(derive=blocks)).fit(plan.data)


def peek(frame, source, task, roles):
    return source.groupby(roles.group)[roles.time].transform("size").iloc[frame.index].to_frame("all visits")


@pytest.mark.parametrize("leak", [False, True])
def test_nothing_after_the_origin_changes_a_forecast(files, cohort_of, leak):
    predictor = fitted(cohort_of(files, tolerance=3), EVERY_BLOCK | ({"planted": peek} if leak else {}))
    for month in (0, 6, 30):
        changed = with_another_future(files, month, np.random.default_rng(month))
        assert np.allclose(forecasts(predictor, files, month), forecasts(predictor, changed, month), atol=1e-9) != leak


def test_a_visits_own_scores_reach_only_its_forecasts_ahead(files, cohort_of):
    predictor = fitted(cohort_of(files), EVERY_BLOCK)
    visits = files["train_clinical_data.csv"].copy()
    visits.loc[visits["visit_month"] == 12, list(SCORES)] = 30
    moved = forecasts(predictor, files, 12) - forecasts(predictor, files | {"train_clinical_data.csv": visits}, 12)
    by_horizon = moved.xs(12, level="visit_month").abs().groupby("horizon").max()
    assert by_horizon[0] < 1e-9 and (by_horizon[[6, 12, 24]] > 1).all()


def test_prediction_makes_the_features_that_training_did(files, cohort_of):
    data = cohort_of(files)
    predictor = fitted(data, EVERY_BLOCK)
    trained = Features(derive=EVERY_BLOCK).prepare(data).frame
    one = trained[trained["patient_id"] == trained["patient_id"].iloc[0]]
    visits = files["train_clinical_data.csv"].loc[one.index.unique()]
    tables = {name: files[f"train_{name}.csv"] for name in ("proteins", "peptides")}
    alone = predictor.predict(visits, tables).set_index(["visit_month", "horizon", "target"])["prediction"].unstack()
    np.testing.assert_allclose(
        alone.loc[pd.MultiIndex.from_frame(one[["visit_month", "horizon"]])], predictor.fitted.predict(one).values
    )
    with pytest.raises(UserError, match="--table proteins=FILE"):
        predictor.predict(visits)
    with pytest.raises(UserError, match="earlier values of 'updrs_2'"):
        predictor.predict(visits.drop(columns="updrs_2"), tables)


def encoded(encoder, cohort_of, **simulation):
    data = Features(derive={"m": Measurements(panel={"proteins": None})}).prepare(
        cohort_of(simulate_cohort(peptides=5, **simulation))
    )
    return data, encoder.fit_transform(data, encoder.choose(data, list(data.roles.features)), Inputs(), 0)


def test_selection_finds_the_proteins_with_an_effect(cohort_of):
    _, matrix = encoded(StrongestMeasurements(keep=3), cohort_of, protein_effect=1)
    assert {each.name for each in matrix.features} == {
        f"latest proteins[{name}]" for name in ("P00450", "P07333", "P10451")
    }


def test_a_signature_of_noise_does_not_fit_its_training_rows(cohort_of):
    encoder = Signature(keep=20)
    data, matrix = encoded(encoder, cohort_of, patients=80, proteins=200)
    truth = pd.Series(data.y[:, 2])
    assert (
        pd.Series(matrix.values[:, 0]).corr(truth)
        < 0.25
        < 0.5
        < pd.Series(encoder.transform(data.frame).values[:, 0]).corr(truth)
    )
