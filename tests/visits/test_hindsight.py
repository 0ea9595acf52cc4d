import numpy as np
import pandas as pd
import pytest

from foldbook.data.cohort.building import build_cohort
from foldbook.data.cohort.hindsight import hindsight_columns

BASELINE = ["age", "sex", "arm", "site", "first"]


@pytest.fixture(scope="module")
def trial():
    """Age and sex move the score and the risk of death, and the arm moves the slope. The study closes at 5 to 10."""
    rng, rows = np.random.default_rng(0), []
    for who in range(200):
        age, sex, arm = rng.normal(60, 10), rng.integers(2), rng.integers(2)
        times = np.r_[0, rng.uniform(0.7, 1.3, 14).cumsum()]
        scores = rng.normal(0.03 * (age - 60) + 0.5 * sex) + rng.normal(0.3 - 0.3 * arm, 0.15) * times
        waits = rng.exponential(1 / (0.04 * np.exp(0.7 * scores + 0.5 * sex)))
        death, close = (times + waits)[waits < 1].min(initial=99), rng.uniform(5, 10)
        end = min(death, close)
        scores = (scores + rng.normal(0, 0.3, 15))[times < end]
        own = {"age": age, "sex": "fm"[sex], "arm": arm, "site": who % 5, "first": scores[0], "end": end}
        rows += [
            {"who": who, "t": t, "y": y, **own, "died": death < close} for t, y in zip(times, scores, strict=False)
        ]
    return pd.DataFrame(rows)


def found(visits):
    return list(hindsight_columns(visits, visits[["who", "t"]], outcomes=["y"]))


def own(visits, how):
    return visits.groupby("who")["y"].transform(how)


LATE = {
    "follow-up in another unit": lambda d: (d["end"] * 365.25).round(),
    "age at the end": lambda d: d["age"] + d["end"],
    "time left": lambda d: d["end"] - d["t"],
    "time of death": lambda d: d["end"].where(d["died"]),
    "number of visits": lambda d: own(d, "size"),
    "last score": lambda d: own(d, "last").round(2),
    "worst score": lambda d: own(d, "max"),
    "responder": lambda d: np.where(own(d, "last") < own(d, "first"), "yes", "no"),
    "status": lambda d: np.where(d["died"], "a", "b"),
    "status on the last row": lambda d: 1 * (d["died"] & ~d["who"].duplicated(keep="last")),
}


@pytest.mark.parametrize("kind", LATE)
def test_a_late_column_is_found_without_its_name_and_costs_no_baseline_feature(trial, kind):
    visits = trial.assign(x=LATE[kind](trial)).drop(columns=["end", "died"])
    assert found(visits.sample(frac=1, random_state=0)) == ["x"]


def test_waves_of_entry_and_protective_counts_stay():
    rng = np.random.default_rng(0)
    wave = rng.integers(3, size=900)
    planned = pd.DataFrame({"who": range(900), "wave": wave, "last": 4 + 3 * wave + rng.integers(2, size=900)})
    planned["walks"] = rng.poisson(0.15 * planned["last"])
    visits = planned.merge(pd.DataFrame({"t": range(12)}), how="cross").query("t <= last").drop(columns="last")
    assert found(visits.assign(y=rng.normal(size=len(visits)))) == []


def registry(hastened):
    """Follow-up ends at random, so a status cannot be told from its values. The first 30% may leave sooner."""
    rng = np.random.default_rng(0)
    people = pd.DataFrame({"who": range(600), "flag": rng.integers(2, size=600)})
    people["end"] = 1 + rng.exponential(np.where(people["who"] < 180, 5 / hastened, 5))
    people["bmi"] = np.where(people["who"] < 180, np.nan, rng.normal(27, 4, 600))
    visits = people.merge(pd.DataFrame({"t": range(40)}), how="cross").query("t <= end")
    return visits.assign(y=rng.normal(size=len(visits)))


@pytest.mark.parametrize(("name", "late"), [("status", True), ("died", True), ("marital_status", False), ("x", False)])
def test_a_status_that_shows_no_pattern_is_known_by_its_name_and_place(name, late):
    assert found(registry(1).rename(columns={"flag": name})) == [name] * late + ["end"]


def test_a_measurement_beside_the_follow_up_time_is_no_status_whoever_lacks_it():
    assert found(registry(1.6)) == ["end"]


def test_with_dates_the_end_is_found_and_the_day_of_entry_stays(trial):
    length = trial.groupby("who")["end"].transform("first")
    # The longer the follow-up, the earlier the entry.
    entry = pd.Timestamp("2020-01-01") - pd.to_timedelta(300 * length + 40 * (trial["who"] % 50), "D")
    since = {name: entry + pd.to_timedelta(365 * trial[name], "D") for name in ("t", "end")}
    assert found(trial.assign(**since, entry=entry)) == ["end", "died"]


def test_late_columns_are_no_features_unless_kept(trial):
    roles = {"target": "y", "group": "who", "time": "t", "horizons": 1}
    data = build_cohort(trial, **roles)
    assert data.hindsight == ("end", "died")
    assert set(data.roles.features) == {*BASELINE, "t", "horizon"}
    assert any("'died' is not a feature" in note for note in data.notes)
    assert "died" in build_cohort(trial, keep="died", **roles).roles.features
    people = trial.drop_duplicates("who")[["who", "age", "end", "died"]]
    joined = build_cohort(trial[["who", "t", "y"]], {"people": people}, **roles)
    assert set(joined.roles.features) == {"age", "t", "horizon"}
    rows = trial[["who", "t", "y"]].head(3)
    assert len(joined.reshape(rows, {"people": people[["who", "age"]]})[1]) == 3
