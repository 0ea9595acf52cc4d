import numpy as np
import pandas as pd
import pytest

from foldbook.core.errors import UserError
from foldbook.data.building import build_dataset
from foldbook.data.table import load_table


def table(rows=100, **columns):
    rng = np.random.default_rng(0)
    return pd.DataFrame({"x": rng.normal(size=rows), "y": rng.normal(size=rows)} | columns)


VISITS = np.repeat(np.arange(20), 5)


@pytest.mark.parametrize(
    "name",
    ["patient_id", "subject#", "PatientID", "Subject", "participant no", "ID", "RID", "mouse", "患者ID", "PATNO"],
)
def test_a_column_of_repeated_subjects_groups_and_is_no_feature(name):
    data = build_dataset(table(**{name: VISITS}), target="y")
    assert data.roles.group == name
    assert list(data.roles.features) == ["x"]
    assert "dataset.group" in data.notes[0]


def test_coded_subjects_are_found_by_what_stays_the_same_within_them():
    codes = [f"K{number:03}" for number in VISITS]
    assert build_dataset(table(who=codes, age=40 + VISITS % 7), target="y").roles.group == "who"
    assert build_dataset(table(who=codes), target="y").roles.group is None


@pytest.mark.parametrize(
    ("name", "values"),
    [("patient_age", VISITS + 40), ("patient", VISITS % 2), ("acid", VISITS), ("admission_type_id", VISITS)],
)
def test_a_measurement_is_not_taken_for_a_subject(name, values):
    data = build_dataset(table(**{name: values}), target="y")
    assert data.roles.group is None
    assert name in data.roles.features


def test_a_dropped_subject_id_still_groups_unless_declined():
    frame = table(patient_id=VISITS)
    assert build_dataset(frame, target="y", drop="patient_id").roles.group == "patient_id"
    assert build_dataset(frame, target="y", group="none").roles.group is None


def test_row_ids_are_no_features_unless_kept():
    ids = {"column_1": np.arange(100) * 3, "sample_id": np.arange(100) + 500, "k": np.arange(1, 101)}
    frame = table(**ids, tag=[f"t{number}" for number in range(100)])
    assert list(build_dataset(frame, target="y").roles.features) == ["x"]
    assert list(build_dataset(frame, target="y", keep="k").roles.features) == ["x", "k"]


def test_a_date_orders_the_rows_only_if_the_target_follows_it():
    frame = table(day=pd.date_range("2020-01-01", periods=100)).sample(frac=1, random_state=0)
    assert build_dataset(frame, target="y").roles.time is None
    frame["y"] += frame.index / 20
    assert build_dataset(frame, target="y").roles.time == "day"
    assert build_dataset(frame, target="y", time="none").roles.time is None


def test_copies_share_a_unit_unless_repeats_are_expected():
    copied = pd.concat([table(50), table(50).head(10)])
    units = build_dataset(copied, target="y").units
    assert (units[:10] == units[50:]).all()
    assert len(set(units)) == 50
    answers = pd.DataFrame(np.random.default_rng(0).integers(0, 2, (300, 6)), columns=[*"abcde", "y"])
    assert len(set(build_dataset(answers, target="y").units)) == 300


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (["Cardiac", "NonCardiac", "Cardiac"], ("NonCardiac", "Cardiac")),
        ([1, 2, 2], (1, 2)),
        (["yes", "Yes ", "yes", "no"], ("no", "yes")),
        (["TRUE", "FALSE", "true", "TRUE"], ("FALSE", "TRUE")),
        (["B", "M", "B"], ("B", "M")),
        (["AA", "Aa", "aa"], ("AA", "Aa", "aa")),
    ],
)
def test_classes_keep_their_spelling_and_the_event_comes_last(labels, classes):
    data = build_dataset(table(60, y=labels * (60 // len(labels))), target="y")
    assert data.task.classes == classes
    assert (data.y >= 0).all()
    assert [finding.code for finding in data.findings] == (["labels_differ_in_case"] if "Aa" in labels else [])


def test_the_positive_class_is_printed_and_can_be_set():
    data = build_dataset(table(y=[1, 2] * 50), target="y", positive="1")
    assert data.task.positive == 1
    assert "positive class is '1'" in data.notes[0]


def test_rows_without_a_target_are_listed_and_keep_their_numbers():
    frame = table()
    frame.loc[[3, 7], "y"] = [np.nan, np.inf]
    data = build_dataset(frame, target="y")
    assert list(data.frame.index) == [row for row in range(100) if row not in (3, 7)]
    assert "rows 3, 7" in data.findings[0].message


@pytest.mark.parametrize(
    ("frame", "roles", "message"),
    [
        (table(), {"target": "Y "}, "Did you mean 'y'"),
        (table(), {"target": "y", "group": "y"}, "is the target"),
        (table(y="yes"), {"target": "y"}, "one class only"),
        (table(y=1), {"target": "y", "task": "regression"}, "one value only"),
        (table(4), {"target": "y"}, "at least 5"),
        (table(y=["a", "b"] * 50), {"target": "y", "positive": "c"}, "no class 'c'"),
        (table(y=["a", "b"] * 50), {"target": ["x", "y"]}, "'y'"),
        (table(), {}, "Set dataset.target"),
    ],
)
def test_mistakes_are_named(frame, roles, message):
    with pytest.raises(UserError, match=message):
        build_dataset(frame, **roles)


@pytest.mark.parametrize(
    ("file", "target", "kind", "group", "ids"),
    [
        ("parkinsons_telemonitoring/parkinsons_updrs.data", "total_UPDRS", "regression", "subject#", ()),
        ("cervical/risk_factors_cervical_cancer.csv", "Biopsy", "binary", None, ()),
        ("adult/adult.data", "column_15", "binary", None, ()),
        ("credit_g/german.data", "column_21", "binary", None, ()),
        ("penguins/penguins.csv", "species", "multiclass", None, ()),
        ("wine_quality/winequality-red.csv", "quality", "regression", None, ()),
        ("drugs_and_math/drugs-and-math.csv", "Score", "regression", None, ("column_1",)),
    ],
)
def test_roles_in_real_files(study_file, file, target, kind, group, ids):
    data = load_table(path=study_file(file), target=target)
    assert (data.task.kind, data.roles.group, data.roles.ids) == (kind, group, ids)
    assert "text" not in data.roles.features.values()
