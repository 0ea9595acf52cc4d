import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

from foldbook.core.errors import UserError
from foldbook.exploration import associations, explore
from foldbook.exploration.adversarial import contrast
from foldbook.exploration.lines import slope
from foldbook.exploration.profiles import histogram, profile
from foldbook.exploration.view import Question
from foldbook.exploration.viewing import view_table
from foldbook.report.explore.columns import column_table
from foldbook.report.explore.subjects import subjects_section


def explored(frame, *targets, **question):
    return explore(view_table(frame, Question(targets, **question)))


def noise(rows, columns, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, columns))).add_prefix("x")


def cohort(subjects, columns, seed=0):
    """Eight visits each. Every column is mostly a trait of the subject, and unrelated to the others."""
    traits = noise(subjects, columns, seed).loc[np.repeat(range(subjects), 8)].reset_index(names="patient_id")
    visits = traits.drop(columns="patient_id") + 0.3 * noise(8 * subjects, columns, seed + 1000)
    return visits.assign(patient_id=traits["patient_id"], month=np.tile(np.arange(8) * 3, subjects))


def test_correlations_match_scipy_with_ties_and_gaps():
    frame = (2 * noise(200, 6)).round().mask(noise(200, 6, 1) > 1)
    frame["y"] = frame["x0"].fillna(0) ** 3 + frame["x5"] / 7
    table = explored(frame, "y").correlations
    assert len(table) == 6
    for method, test in (("pearson", stats.pearsonr), ("spearman", stats.spearmanr)):
        expected = np.array([tuple(test(*frame[[name, "y"]].dropna().to_numpy().T)) for name in table["column"]])
        np.testing.assert_allclose(table[[method, f"{method}_p"]], expected, rtol=1e-7)
        np.testing.assert_allclose(table[f"{method}_q"], stats.false_discovery_control(expected[:, 1]), rtol=1e-7)


def test_repeated_visits_make_no_false_discoveries():
    frame = cohort(40, 301)
    honest, naive = (explored(frame, "x0", group=group).correlations for group in (None, "none"))
    assert (honest["spearman_q"] < 0.05).sum() == 0
    assert 0.02 < (honest["pearson_p"] < 0.05).mean() < 0.08
    assert (naive["spearman_q"] < 0.05).sum() > 50


def test_series_that_merely_drift_make_few_discoveries():
    frame = noise(1000, 201).ewm(alpha=0.05).mean()[200:].assign(day=pd.date_range("2020-01-01", periods=800))
    honest, naive = (explored(frame, "x0", time=time).correlations["pearson_q"] for time in (None, "none"))
    assert (honest < 0.05).sum() <= 2
    assert (naive < 0.05).sum() > 80


def test_a_panel_is_a_family_of_its_own():
    found = explored(noise(50, 30), "x0", panel=["x1", "x2", "absent"])
    assert set(found.panel["column"]) == {"x1", "x2"}
    np.testing.assert_allclose(found.panel["pearson_q"], stats.false_discovery_control(found.panel["pearson_p"]))
    assert "not in the data: 'absent'" in found.view.notes[0]


def test_a_sample_of_a_long_table_is_declared(monkeypatch):
    monkeypatch.setattr(associations, "_MOST_CELLS", 1)
    monkeypatch.setattr(associations, "_LEAST_ROWS", 100)
    table = explored(noise(500, 2), "x0").correlations
    assert table.attrs["rows"] == table["rows"].item() == 100


def test_a_slope_and_its_error_match_refitting_without_each_cluster():
    x, y = noise(60, 2).to_numpy().T
    clusters = np.arange(60) % 7
    whole, *parts = (np.polyfit(x[clusters != out], y[clusters != out], 1)[0] for out in range(-1, 7))
    reach = stats.t.ppf(0.975, 6) * np.sqrt(6 / 7 * np.sum((np.array(parts) - whole) ** 2))
    np.testing.assert_allclose(slope(x, y, clusters)[:3], [whole, whole - reach, whole + reach])


def test_targets_over_time_and_by_category():
    frame = cohort(60, 2).assign(arm=lambda rows: np.where(rows["patient_id"] % 2, "drug", "placebo"))
    frame["x0"] += np.where(frame["arm"] == "drug", 0, 0.2) * frame["month"]
    found = explored(frame, "x0", "x1", total=True)
    assert (found.view.group, found.view.time, found.trends.by) == ("patient_id", "month", "arm")
    slopes = found.trends.slopes.set_index(["target", "level"])["value"]
    np.testing.assert_allclose(slopes["x0"][["drug", "placebo"]], [0, 0.2], atol=0.01)
    means = found.trends.over_time.set_index(["target", "level", "time"])["mean"].sort_index()
    drug = frame[frame["arm"] == "drug"]
    np.testing.assert_allclose(means["total", "drug"], (drug["x0"] + drug["x1"]).groupby(drug["month"]).mean())
    fit = sm.OLS(drug["x0"], np.ones(len(drug))).fit(
        cov_type="cluster", cov_kwds={"groups": drug["patient_id"]}, use_t=True
    )
    np.testing.assert_allclose(found.trends.by_level.loc[0, ["low", "high"]].astype(float), fit.conf_int().iloc[0])


def test_subjects_and_visits():
    frame = cohort(10, 1).assign(x0=lambda rows: np.exp(rows["x0"]), age=lambda rows: 50 + rows["patient_id"])
    subjects = explored(pd.concat([frame[:-3], frame[:1]])).subjects
    assert (sorted(subjects.visits), subjects.repeats) == ([5, *[8] * 8, 9], 1)
    assert sorted(subjects.follow_up) == [12, *[21] * 9]
    variation = explored(frame).subjects.variation.set_index("column")
    by_subject = frame.groupby("patient_id")["x0"]
    assert variation.loc["x0", "cv"] == pytest.approx((by_subject.std() / by_subject.mean()).mean())
    assert variation.loc["age", "within"] == 0


def test_missing_values_match_pandas():
    frame = noise(300, 4).mask(noise(300, 4, 1) > [0, 1, 1.5, 9])
    missing = explored(frame).missing
    assert missing.by_column.to_dict() == frame.isna().sum()[:3].to_dict()
    assert missing.by_row.to_dict() == frame.isna().sum(axis=1).value_counts().to_dict()
    expected = {tuple(frame.columns[list(gaps)]): count for gaps, count in frame.isna().value_counts().items()}
    assert dict(missing.combinations) == expected


def test_copies_match_pandas():
    frame = noise(400, 4).round().assign(kind=list("abcd") * 100, other=list("wxyz") * 100, again=lambda f: f["x1"])
    copies = explored(frame.assign(id=[f"r{row}" for row in range(400)]), "x0").copies
    assert (copies.exact, copies.columns) == (0, [["x1", "again"]])
    assert copies.pairs["row"].tolist() == np.flatnonzero(frame.duplicated()).tolist()
    assert copies.conflicts == (frame.groupby(list(frame)[1:])["x0"].transform("nunique") > 1).sum()
    assert explored(frame).copies.exact == frame.duplicated().sum()


@pytest.mark.parametrize("seed", range(5))
def test_profiles_lose_no_value_and_use_logs_where_they_help(seed):
    normal = noise(500, 1, seed)["x0"]
    cases = [(normal, False), (np.exp(2 * normal), True), (np.exp(3 + 2 * normal).round(), True), (normal * 0, False)]
    for values, log in [*cases, ((20 * normal).round(), False)]:
        bins = histogram(np.sort(values))
        assert (bins.log, bins.counts.sum() + bins.zeros) == (log, 500)
        np.testing.assert_array_equal(bins.counts, np.histogram(values, bins.edges)[0])
        np.testing.assert_allclose(profile(values, "number").quantiles, values.quantile([0, 0.25, 0.5, 0.75, 1]))


def test_oddities_are_found_and_a_clean_table_has_none():
    frame = noise(60, 4)
    assert explored(frame, "x0").findings == ()
    frame = frame.assign(blank=np.nan, same=1, site=["Oslo", "OSLO", "Lima"] * 20)
    frame.loc[0, ["x0", "x1"]] = np.nan, np.inf
    assert {finding.code: finding.columns for finding in explored(frame, "x0").findings} == {
        "empty_columns": ("blank",),
        "constant_columns": ("same",),
        "infinite_values": ("x1",),
        "target_missing": ("x0",),
        "labels_alike": ("site",),
    }


def test_a_shifted_column_is_found_responsible():
    second = noise(500, 5, 1).assign(x3=lambda rows: rows["x3"] + 2, row_id=range(1000, 1500), extra=1)
    found = contrast(view_table(noise(300, 5).assign(row_id=range(300)), Question()), second, "new")
    assert found.differ
    assert found.low < stats.norm.cdf(2 / np.sqrt(2)) < found.high + 0.01
    assert found.columns.loc[0, "column"] == "x3"
    assert found.columns.loc[0, "distance"] == pytest.approx(stats.ks_2samp(noise(300, 5)["x3"], second["x3"])[0])
    assert (found.confusion.sum(axis=1).tolist(), found.unshared) == ([300, 500], ([], ["extra"]))


def test_recognising_a_subject_is_no_difference_between_tables():
    first, second = cohort(30, 5), cohort(30, 5, 1).assign(patient_id=lambda rows: rows["patient_id"] + 100)
    assert not contrast(view_table(first, Question()), second, "new").differ
    assert contrast(view_table(first, Question(group="none")), second, "new").differ


@pytest.mark.slow
def test_equal_tables_are_seldom_called_different():
    alarms = [
        contrast(view_table(noise(80, 5, seed), Question()), noise(60, 5, seed + 500), "b").differ
        for seed in range(100)
    ]
    assert np.mean(alarms) <= 0.05


def test_tables_that_cannot_be_compared_are_refused():
    view = view_table(noise(30, 2), Question())
    for other, message in [
        (noise(30, 2).add_prefix("new "), "share no column"),
        (noise(3, 2), "at least 5"),
        (noise(30, 2).assign(x1="high"), "'x1': 'high'"),
    ]:
        with pytest.raises(UserError, match=message):
            contrast(view, other, "new")


def test_centres_are_not_called_subjects():
    found = explored(noise(120, 3).assign(centre=np.repeat(list("abcdef"), 20)), "x0", group="centre")
    section = subjects_section(found.view, found.subjects)
    words = " ".join(f"{block.title} {block.caption}" for block in section.blocks)
    assert section.title == "Sites" and "category, site" in column_table(found, 9)["Kind"].tolist()
    assert "within sites" in words and "subject" not in words.lower()
