from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.model_selection import KFold, train_test_split

from foldbook.core.errors import UserError
from foldbook.data.building import build_dataset
from foldbook.splits import Scheme, inner_splits, split


def dataset(rows=100, y=None, columns=None, **roles):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.normal(size=rows), "y": rng.normal(size=rows) if y is None else y} | (columns or {}))
    return build_dataset(frame, target="y", **roles)


PATIENTS = {"patient_id": np.repeat(np.arange(20), 5), "month": np.tile(np.arange(5), 20)}


@pytest.mark.parametrize(
    "kind", ["auto", "kfold", "stratified", "group", "stratified_group", "holdout", "leave_one_out"]
)
def test_no_patient_is_on_both_sides_of_an_outer_or_inner_split(kind):
    data, folds = split(dataset(y=np.arange(100) % 3 == 0, columns=PATIENTS, time="month"), Scheme(kind), seed=0)
    for fold in folds:
        patients = PATIENTS["patient_id"]
        assert not set(patients[fold.train]) & set(patients[fold.test])
        inner = inner_splits(data.take(fold.train), 3, seed=0)
        assert len(inner) == 3
        for train, test in inner:
            assert not set(patients[fold.train][train]) & set(patients[fold.train][test])


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.integers(1, 9), min_size=5, max_size=40), st.integers(2, 5), st.integers(0, 99))
def test_each_row_is_scored_once_in_each_repeat(sizes, count, seed):
    groups = np.repeat(np.arange(len(sizes)), sizes)
    y = np.r_[0, 1, np.random.default_rng(seed).integers(0, 2, len(groups) - 2)]
    data = dataset(len(groups), y, {"g": groups}, group="g")
    _, folds = split(data, Scheme(folds=count, repeats=2), seed=seed)
    assert len(folds) == 2 * count
    for repeat in (0, 1):
        scored = np.concatenate([fold.test for fold in folds if fold.repeat == repeat])
        assert sorted(scored) == list(range(len(groups)))
    assert all(sorted([*fold.train, *fold.test]) == list(range(len(groups))) for fold in folds)


def test_a_rare_class_is_spread_evenly():
    y = np.arange(120) < 17
    _, folds = split(dataset(120, y), Scheme(), seed=0)
    assert sorted(y[fold.test].sum() for fold in folds) == [3, 3, 3, 4, 4]
    assert {len(fold.test) for fold in folds} == {24}


@pytest.mark.parametrize("kind", ["auto", "holdout"])
def test_with_a_time_every_model_learns_from_the_past(kind):
    times = np.random.default_rng(1).integers(0, 30, 100)
    data, folds = split(dataset(columns={"t": times}, time="t"), Scheme(kind), seed=0)
    for fold in folds:
        assert times[fold.train].max() < times[fold.test].min()
        for train, test in inner_splits(data.take(fold.train), 3, seed=0):
            assert times[fold.train][train].max() < times[fold.train][test].min()


def test_a_row_without_a_time_is_in_no_fold_and_is_reported():
    data, folds = split(dataset(columns={"t": pd.array([None, *range(99)], "Int64")}, time="t"), Scheme(), seed=0)
    assert all(0 not in [*fold.train, *fold.test] for fold in folds)
    assert [finding.code for finding in data.findings] == ["rows_left_out"]


def test_auto_takes_as_many_forward_folds_as_the_times_allow():
    _, folds = split(dataset(columns={"year": 2020 + np.arange(100) % 4}, time="year"), Scheme(), seed=0)
    assert [len(fold.train) for fold in folds] == [25, 50, 75]


def test_forward_folds_by_calendar_year():
    days = pd.date_range("2000-01-01", "2004-12-31")
    _, folds = split(dataset(len(days), columns={"day": days}, time="day"), Scheme("forward", 2, period="year"), seed=0)
    assert [set(days[fold.test].year) for fold in folds] == [{2003}, {2004}]


def test_a_fold_column_is_followed_and_a_split_patient_is_reported():
    data, folds = split(dataset(columns=PATIENTS, fold="month"), Scheme(), seed=0)
    assert [set(PATIENTS["month"][fold.test]) for fold in folds] == [{0}, {1}, {2}, {3}, {4}]
    assert "month" not in data.roles.features
    assert [finding.code for finding in data.findings] == ["units_split"]


def test_training_only_rows_are_not_scored_or_hashed_and_never_leak_their_subject():
    frame = pd.DataFrame({"x": np.arange(120.0) ** 2, "y": np.arange(120.0), "g": np.arange(120) % 25})
    extra = build_dataset(frame, target="y", group="g", train_only=np.arange(120) >= 100)
    _, folds = split(extra, Scheme(), seed=0)
    assert folds.hash == split(build_dataset(frame[:100], target="y", group="g"), Scheme(), seed=0)[1].hash
    for fold in folds:
        assert fold.test.max() < 100 <= fold.train.max()
        assert not set(frame["g"][fold.train]) & set(frame["g"][fold.test])


def test_the_hash_follows_the_folds_and_the_truth():
    hashes = [split(data, Scheme(), seed=seed)[1].hash for data, seed in [(dataset(), 0), (dataset(), 1)]]
    assert hashes[0] == split(dataset(), Scheme(), seed=0)[1].hash
    assert len({*hashes, split(dataset(y=np.arange(100.0)), Scheme(), seed=0)[1].hash}) == 3


def test_published_protocols_are_scikit_learns_own():
    _, folds = split(dataset(), Scheme("kfold", protocol="sklearn"), seed=7)
    theirs = KFold(shuffle=True, random_state=7).split(np.arange(100))
    assert [list(fold.test) for fold in folds] == [list(test) for _, test in theirs]
    (fold,) = split(dataset(), Scheme("holdout", train_size=0.3, protocol="sklearn"), seed=7)[1]
    assert list(fold.train) == train_test_split(list(range(100)), train_size=0.3, random_state=7)[0]


@pytest.mark.parametrize(
    ("data", "scheme", "message"),
    [
        (dataset(columns={"patient_id": np.arange(100) % 3}), {}, "Too few groups in 'patient_id'"),
        (dataset(), {"kind": "group"}, "Set dataset.group"),
        (dataset(), {"kind": "stratified"}, "regression"),
        (dataset(), {"kind": "forward"}, "Set dataset.time"),
        (dataset(), {"kind": "given"}, "Set dataset.fold"),
        (dataset(), {"kind": "scaffold"}, "Set dataset.smiles"),
        (dataset(), {"kind": "leave_one_out", "repeats": 2}, "cv.repeats=1"),
        (dataset(), {"kind": "holdout", "test_size": 100}, "each side"),
        (dataset(), {"kind": "holdout", "test_size": 1.5}, "a share"),
        (dataset(), {"kind": "holdout", "test_size": 0.2, "train_size": 0.3}, "not both"),
        (dataset(), {"folds": 1000}, "Too few different rows"),
        (dataset(6000, columns={"f": np.arange(6000) / 2}, fold="f"), {}, "6,000 fits"),
        (dataset(), {"folds": 1}, "at least 2"),
    ],
)
def test_what_cannot_work_is_refused_with_the_fix(data, scheme, message):
    with pytest.raises(UserError, match=message):
        split(data, Scheme(**scheme), seed=0)


def test_an_id_with_a_few_duplicates_does_not_hide_the_time():
    orders = np.r_[np.arange(97), 5, 6, 7] + 1000
    data, folds = split(dataset(columns={"order_id": orders, "t": np.arange(100.0)}, time="t"), Scheme(), seed=0)
    assert (data.roles.group, folds.scheme.kind) == ("order_id", "forward")
    assert not any(set(orders[fold.train]) & set(orders[fold.test]) for fold in folds)


def test_forward_folds_begin_once_an_outcome_is_known():
    columns = {"t": np.arange(120.0), "ahead": np.full(120, 30.0)}
    _, folds = split(dataset(120, columns=columns, time="t", horizon="ahead"), Scheme("forward"), seed=0)
    assert [(len(fold.train), fold.test[0]) for fold in folds] == [(10, 40), (30, 60), (50, 80), (70, 100)]


def large(y, units=None, weights=None):
    """Built small and then enlarged, since the search for roles is not under test."""
    small = dataset(y=np.resize(np.unique(y)[:50], 100))
    frame = pd.DataFrame({"y": pd.Series(y, dtype=small.frame["y"].dtype), "w": weights})
    roles = replace(small.roles, weight=None if weights is None else "w")
    units = np.arange(len(y)) if units is None else units
    return replace(small, frame=frame, roles=roles, units=units, train_only=np.zeros(len(y), dtype=bool))


ROW = np.arange(120_000)


def test_a_large_table_is_scored_on_one_fifth_of_its_groups_unless_folds_are_asked_for():
    data, folds = split(large(ROW * 0.37, units=ROW // 3), Scheme(folds=None), seed=0)
    (fold,) = folds
    assert folds.scheme.kind == "holdout" and len(fold.test) == 24_000 and "cv.folds=5" in data.notes[-1]
    assert not np.intersect1d(fold.train // 3, fold.test // 3).size
    assert split(large(ROW * 0.37, units=ROW // 3), folds.scheme, seed=0)[1].hash == folds.hash
    asked = (Scheme(folds=5), Scheme("kfold", folds=None), Scheme(folds=None, repeats=2))
    assert [len(split(large(ROW * 0.37), each, seed=0)[1]) for each in asked] == [5, 5, 10]


@pytest.mark.parametrize(
    "table",
    [
        {"y": np.where(ROW % 50, "no", "yes")},
        {"y": np.where(ROW % 50, 0, ROW * 0.37)},
        {"y": ROW * 0.37, "units": ROW // 10},
        {"y": ROW * 0.37, "units": np.maximum(ROW, 10_000)},
        {"y": ROW * 0.37, "weights": np.where(ROW % 100, 1, 500)},
    ],
    ids=["rare class", "mostly zero", "few groups", "one huge group", "uneven weights"],
)
def test_a_large_table_with_little_information_keeps_five_folds(table):
    assert len(split(large(**table), Scheme(folds=None), seed=0)[1]) == 5
