"""A frozen model on other labelled rows. All tables are simulated."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import brier_score_loss, roc_auc_score

import foldbook
from foldbook.cli.dispatch import run_command


def people(count, seed, *, strength=1.5, level=0.0, first=0, visits=1):
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame(
        {
            "patient_id": [f"P{first + each:05}" for each in range(count)],
            "age": rng.normal(60, 10, count).round(),
            "sex": rng.choice(["f", "m"], count),
        }
    ).loc[np.arange(count).repeat(visits)]
    rows = rows.reset_index(drop=True).assign(marker=rng.normal(size=len(rows)), other=rng.normal(size=len(rows)))
    signal = level + strength * rows["marker"]
    time, end = rng.exponential(np.exp(-signal)), rng.uniform(0.5, 4, len(rows))
    noisy = signal + rng.logistic(size=len(rows))
    return rows.assign(
        ill=np.where(noisy > 0, "yes", "no"),
        grade=pd.cut(noisy, [-np.inf, -1, 1, np.inf], labels=["low", "middle", "high"]).astype(str),
        level=noisy,
        falls=rng.poisson(np.exp(signal / 2)),
        flag=(rng.random(len(rows)) < expit(signal)).astype(int),
        years=np.minimum(time, end),
        died=(time <= end).astype(int),
    )


OUTCOMES = ["ill", "grade", "level", "falls", "flag", "years", "died"]
TASKS = {
    "binary": {"target": "ill"},
    "multiclass": {"target": "grade"},
    "ordinal": {"target": "grade", "order": ["low", "middle", "high"]},
    "regression": {"target": "level"},
    "count": {"target": "falls", "task": "count"},
    "multilabel": {"target": ["ill", "flag"]},
    "survival": {"target": "years", "event": "died", "horizons": [0.5, 1]},
}


def trained(rows, task="binary", *, track=False, **more):
    settings = TASKS[task]
    used = [*np.atleast_1d(settings["target"]), settings.get("event")]
    rows = rows.drop(columns=[name for name in OUTCOMES if name not in used])
    return foldbook.train(data=rows, model="linear", jobs=1, track=track, **settings, **more)


@pytest.fixture(scope="module")
def run():
    return trained(people(500, 0))


@pytest.fixture(scope="module")
def grouped():
    return trained(people(120, 0, visits=3))


def codes(validation):
    return [each["code"] for each in validation.summary["findings"]]


def test_scores_are_those_of_the_frozen_model(run):
    rows = people(600, 1, first=1000)
    found = foldbook.validate(run, rows, by="sex").summary
    risk, ill = run.predictor.predict(rows)["proba_yes"], rows["ill"] == "yes"
    values = {name: score["value"] for name, score in found["metrics"].items()}
    assert values["auc"] == pytest.approx(roc_auc_score(ill, risk))
    assert values["brier"] == pytest.approx(brier_score_loss(ill, risk))
    assert values["observed_to_expected"] == pytest.approx(ill.sum() / risk.sum())
    women = rows["sex"] == "f"
    assert found["per_subgroup"]["sex"]["f"]["metrics"]["auc"]["value"] == pytest.approx(
        roc_auc_score(ill[women], risk[women])
    )
    assert found["verdict"] == "no clear change"
    assert not found["findings"]
    assert not any(each["differs"] for each in found["columns"])


def test_interval_is_of_sampling_alone(run):
    rows = people(3000, 1, first=1000)
    losses = np.square(run.predictor.predict(rows)["proba_yes"] - (rows["ill"] == "yes"))
    brier = foldbook.validate(run, rows).summary["metrics"]["brier"]
    assert brier["high"] - brier["low"] == pytest.approx(2 * 1.96 * losses.sem(), rel=0.02)


@pytest.mark.slow
@pytest.mark.parametrize("task", TASKS)
def test_every_task_finds_a_real_drop(task):
    run, rows = trained(people(300, 0), task), people(500, 1, strength=0.3, first=1000)
    validation = foldbook.validate(run, rows.assign(age=rows["age"] + 10), by="sex")
    summary = validation.summary
    assert summary["verdict"] == "worse"
    assert summary["metrics"]["calibration_slope"]["high"] < 0.7
    assert [each["column"] for each in summary["columns"] if each["differs"]] == ["age"]
    assert any(title.startswith("Smooth calibration") for title in validation.plots())


def test_copies_under_new_ids_are_left_out(run):
    fresh = people(200, 1, first=1000)
    copies = people(500, 0)[:40].assign(patient_id=[f"Q{each}" for each in range(40)])
    mixed = foldbook.validate(run, pd.concat([fresh, copies]))
    assert mixed.summary["trained_on_rows"] == 40
    assert mixed.summary["metrics"] == foldbook.validate(run, fresh).summary["metrics"]
    with pytest.raises(foldbook.UserError, match="not trained on"):
        foldbook.validate(run, people(500, 0))


def test_a_copy_with_one_changed_value_is_left_out():
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 7)), columns=list("abcdefy"))
    run = foldbook.train(data=rows[:150], target="y", model="linear", jobs=1, track=False)
    assert foldbook.validate(run, rows[140:].assign(a=np.nan)).summary["trained_on_rows"] == 10


def test_later_visits_of_known_subjects_are_left_out(grouped):
    later = people(120, 0, visits=3)[:60].assign(marker=np.linspace(-2, 2, 60), other=0.1)
    found = foldbook.validate(grouped, pd.concat([later, people(100, 1, first=1000, visits=2)]))
    assert (found.summary["trained_on_rows"], found.summary["subjects"]) == (60, 100)
    assert "P000" not in found.html()


def test_ids_that_are_numbered_afresh_are_other_subjects(run, grouped):
    for each in (run, grouped):
        found = foldbook.validate(each, people(100, 1, visits=2))
        assert (found.summary["trained_on_rows"], found.summary["subjects"]) == (0, 100)
        assert "ids_reused" in codes(found)


def test_subjects_who_had_one_row_are_known_by_what_they_keep(run):
    again = people(500, 0)[:100].assign(marker=np.linspace(-2, 2, 100), other=0.1, age=lambda rows: rows["age"] + 1)
    assert foldbook.validate(run, pd.concat([again, people(50, 1, first=1000)])).summary["trained_on_rows"] == 100


def test_a_run_of_format_1_says_what_it_cannot_check():
    run = foldbook.open_run(folder := Path(__file__).parents[1] / "stored" / "format_1" / "linear")
    rows = pd.read_csv(folder / "expected.csv")
    found = foldbook.validate(run, rows.assign(**{run.summary["targets"][0]: rows["prediction"] + 1}))
    assert found.summary["metrics"]["rmse"]["value"] == pytest.approx(1)
    assert "overlap_unchecked" in codes(found)


def test_rows_that_are_equal_by_chance_are_scored():
    def answers(seed):
        rows = pd.DataFrame(np.random.default_rng(seed).integers(0, 2, (300, 8)), columns=list("abcdefgy"))
        return rows.assign(y=rows["y"] | rows["a"])

    run = foldbook.train(data=answers(0), target="y", model="linear", jobs=1, track=False)
    assert foldbook.validate(run, answers(1)).summary["trained_on_rows"] == 0


def test_outcome_is_read_as_in_training(run):
    rows = people(100, 1, first=1000)
    shouted = rows.assign(ill=rows["ill"].str.upper().mask(rows.index < 3))
    assert foldbook.validate(run, shouted).summary["metrics"] == foldbook.validate(run, rows[3:]).summary["metrics"]
    with pytest.raises(foldbook.UserError, match=r"does not know .*maybe"):
        foldbook.validate(run, rows.assign(ill=rows["ill"].mask(rows.index < 3, "maybe")))
    with pytest.raises(foldbook.UserError, match="lacks the outcome"):
        foldbook.validate(run, rows.drop(columns="ill"))
    with pytest.raises(foldbook.UserError, match="does not know"):
        foldbook.validate(trained(people(200, 0), "survival"), rows.assign(died=rows["died"] + 1))


@pytest.mark.slow
def test_command_writes_and_records(tmp_path, monkeypatch):
    from mlflow import MlflowClient

    from foldbook.tracking.database import tracking_uri
    from foldbook.tracking.lookup import recent_runs

    monkeypatch.chdir(tmp_path)
    run = trained(people(200, 0), track=True)
    pd.concat([people(200, 1, first=1000), people(200, 0)[:10]]).to_csv("new.csv", index=False)
    run_command(["validate", str(run.folder), "new.csv", "-o", "outputs/checked"])
    summary = json.loads(Path("outputs/checked/metrics.json").read_text())
    assert (summary["trained_on_rows"], len(pd.read_csv("outputs/checked/predictions.csv"))) == (10, 200)
    assert foldbook.Validation.open("outputs/checked").html() == Path("outputs/checked/report.html").read_text()
    tags = MlflowClient(tracking_uri()).get_run(summary["run_id"]).data.tags
    assert tags["validation_of"] == run.summary["run_id"]
    assert [each.summary["run_id"] for each in recent_runs(10)] == [run.summary["run_id"]]
    with pytest.raises(foldbook.UserError, match="holds a validation"):
        foldbook.compare([run, "outputs/checked"])
    with pytest.raises(foldbook.UserError, match="holds a training run"):
        run_command(["validate", str(run.folder), "new.csv", "-o", str(run.folder), "--force"])


def test_smooth_curve_is_lowess(run):
    from statsmodels.nonparametric.smoothers_lowess import lowess

    found = foldbook.validate(run, people(300, 1, first=1000, level=-0.5))
    curve, rows = found.plots()["Smooth calibration"].data, found.predictions
    expected = lowess(1.0 * (rows["truth"] == "yes"), rows["proba_yes"], it=0, xvals=curve["predicted"].to_numpy())
    np.testing.assert_allclose(curve["observed"], expected.clip(0, 1), atol=1e-6)


def remarks(count, seed, *, most_words=12):
    """With long addresses, wide spacing and empty cells."""
    rng, rows = np.random.default_rng(seed), people(count, seed, first=seed * count)
    words = ["no", "pain", "tired", "improving", "https://example.org/a/long/address/of/a/page", "since\n\n"]
    texts = [
        " ".join([f"note{rng.integers(999)}", *rng.choice(words, rng.integers(3, most_words))]) for _ in rows.index
    ]
    return rows.assign(remark=pd.Series(texts).mask(rng.random(count) < 0.3))


def test_a_text_column_differs_only_if_its_lengths_do():
    rows = remarks(600, 0)
    run = trained(rows)
    assert run.summary["features"]["remark"] == "text"
    made_up = run.usual_rows["remark"]
    assert made_up.isna().mean() == pytest.approx(rows["remark"].isna().mean(), abs=0.01)
    assert made_up.str.len().std() == pytest.approx(rows["remark"].str.len().std(), rel=0.03)
    assert not made_up.dropna().isin(rows["remark"]).any()
    for most_words, differing in [(12, []), (24, ["remark"])]:
        columns = foldbook.validate(run, remarks(600, 1, most_words=most_words)).summary["columns"]
        assert [each["column"] for each in columns if each["differs"]] == differing


def test_copies_of_rows_are_not_called_subjects():
    rows, new = people(200, 0), people(100, 1, first=1000)
    new = pd.concat([new, new[:10]], ignore_index=True).drop(columns="patient_id")
    found = foldbook.validate(trained(rows.drop(columns="patient_id")), new)
    assert found.summary["subjects"] == 100
    assert "110 rows of" in found.html()
    visits = foldbook.validate(trained(people(100, 0, visits=2)), people(50, 1, first=1000, visits=2))
    assert "100 rows from 50 subjects" in visits.html()


def test_a_validation_saved_by_an_earlier_release_still_shows():
    found = foldbook.validate(trained(people(100, 0, visits=2)), people(50, 1, first=1000, visits=2))
    page = found.html()
    del found.summary["has_subjects"], found.summary["baseline_description"]
    assert found.html() == page


def test_a_cohort_is_validated_beside_each_subjects_last_value(tmp_path):
    rng = np.random.default_rng(0)
    visits = pd.DataFrame({"who": np.arange(90).repeat(4), "month": np.tile(range(4), 90)})
    visits["score"] = rng.normal(50, 10, 90).repeat(4) + rng.normal(size=360)
    visits[:200].to_csv(tmp_path / "old.csv", index=False)
    new = visits[200:].sample(frac=1, random_state=0)
    settings = ["dataset=cohort", "dataset.group=who", "dataset.time=month", "dataset.horizons=[1]", "metric=mae"]
    options = {"data": tmp_path / "old.csv", "target": "score", "model": "linear", "track": False}
    found = foldbook.validate(foldbook.train(*settings, **options), new)
    assert found.summary["baseline"]["mae"] == pytest.approx(visits[200:].groupby("who")["score"].diff().abs().mean())
    assert "last known value, has MAE" in found.html()
    blind = foldbook.validate(foldbook.train(*settings, "features=visits", "baseline=dummy", **options), new)
    assert blind.summary["baseline"]["mae"] > 5


def test_subjects_are_counted_although_each_had_one_row_in_training():
    found = foldbook.validate(trained(people(200, 0)), people(50, 1, first=1000, visits=2))
    assert "100 rows from 50 subjects" in found.html()
