"""Each key of the built-in config files changes the result, or is refused.

The keys are read from the files, so a new one is tried without being listed here.
"""

import hashlib
from functools import cache

import numpy as np
import pandas as pd
import pytest
import yaml

from foldbook.config.composing import compose
from foldbook.config.locations import BUILT_IN, choices_of
from foldbook.config.planning import plan_run
from foldbook.core.errors import UserError
from foldbook.learners.blend import Blend

TABLE = ("dataset.path=table.csv", "dataset.target=y", "dataset.drop=[remark,structure,seen]")
DATA = {
    "table": TABLE,
    "text": (*TABLE[:2], "dataset.drop=[structure,seen]", "dataset.text=remark"),
    "molecules": (*TABLE[:2], "dataset.drop=[remark,seen]", "dataset.smiles=structure"),
    "series": ("dataset=series", "dataset.path=days.csv", "dataset.target=y"),
    "cohort": ("dataset=cohort", *TABLE, "dataset.group=person", "dataset.time=visit"),
    "simulated": ("dataset=parkinsons_sim", "dataset.simulation={patients:25,proteins:30,peptides:30}"),
}
# The data that suits a file, by how its name starts.
SUITED = {
    "dataset/series features/calendar features/lags features/series features/trend": "series",
    "dataset/cohort": "cohort",
    "features/visits features/cohort features/history features/parkinsons": "simulated",
    "features/molecule features/descriptors features/ecfp features/morgan cv/scaffold": "molecules",
    "features/tfidf features/word": "text",
}
NEEDS = {
    "dataset/table": ("dataset.path=copies.csv", "dataset.group=none"),
    "cv/forward": ("dataset.time=seen", "dataset.drop=[remark,structure]", "dataset.group=none", "cv.folds=2"),
    "cv/scaffold": ("dataset.group=none",),
    "cv/given": ("dataset.fold=town",),
    "cv/group": ("dataset.group=person",),
    "cv/stratified": ("dataset.target=sick",),
    "cv/stratified_group": ("dataset.target=sick", "dataset.group=person"),
    "features/parkinsons_panel": (
        "features.derive.proteins.panel.peptides=null",
        "features.derive.proteins.panel.proteins=null",
    ),
    "model/forest": ("model.n_estimators=5",),
    "model/forest_cervical": ("dataset.target=sick",),
    "model/forest_cervical_risk": ("dataset.target=sick",),
    "model/catboost": ("model.iterations=30", "model.learning_rate=0.8"),
    "model/lightgbm": ("model.n_estimators=150",),
    "model/keras": ("model.layers=[16]", "model.learning_rate=0.02", "model.epochs=40", "model.batch_size=4"),
    "model/keras_cervical": ("model.layers=[16]", "model.learning_rate=0.05"),
    "model/xgboost": ("model.n_estimators=60", "model.learning_rate=0.6"),
    "model/mlp": ("model.width=8", "model.learning_rate=0.1"),
}
# By the key, or its last part. Otherwise a truth is reversed, a number is changed, and the rest get nonsense.
VALUES = {
    "metric": "mae", "clip": "[0,60]", "constant": "{y:1}", "curves": 2, "threshold": 0.3, "select": 1, "target": "age",
    "task": "multiclass", "group": "ward", "fold": "town", "categories": "age",
    "drop": "[remark,structure,seen,dose]", "cv.period": "month", "dataset.keep": "nonsense",
    "copies": "split", "read": "{missing:0.25}", "horizons": "[0,1]", "resample": "week", "aggregate": "sum",
    "overlap": "first", "country": "US", "half_life": 3, "horizon": 30, "seasons": "[3]", "windows": "[3]",
    "test_size": 0.5, "train_size": 0.5, "period": 5, "size": 8, "morgan": "bits", "keep": 2, "most_terms": 5,
    "patience": 1, "iterations": 3, "n_estimators": 2, "epochs": 1, "learning_rate": 0.3, "depth": 1, "l2_leaf_reg": 50,
    "random_strength": 50, "num_leaves": 2, "min_child_samples": 30, "colsample_bytree": 0.3, "subsample": 0.5,
    "reg_lambda": 30, "extra_trees": True, "min_samples_leaf": 20, "max_features": 0.9, "penalty": 30, "gamma": 3,
    "batch_size": 8, "max_depth": 1, "min_child_weight": 20,
    "amplitude": 3, "noise": 3, "mean": "average", "min_data_per_group": 100, "cat_smooth": 300, "cat_l2": 300,
}  # fmt: skip
# The runs below lack what these need.
REFUSED = {"model.joint", "report.threshold", "dataset.aggregate", "dataset.overlap", "dataset.tolerance"}
REFUSED |= {"postprocess.minimise", "postprocess.curves", "postprocess.linear_start"}
REFUSED_IN = {
    ("dataset/table", "dataset.horizons"),
    ("features/descriptors", "features.encoders.molecules.descriptors"),
}
# What these do is not in the predictions. The tests of tracking, reports, tuning and clusters show it.
ELSEWHERE = {"jobs", "scheduler", "output_dir", "name", "tuned_on", "tracking.experiment", "report.by", "model.space"}
ELSEWHERE |= {"dataset.auto_features", "dataset.auto_baseline"}
# These act only on a time to an event, and only from 2,000 rows.
ELSEWHERE |= {"features.derive.history.optional", "model.portfolio.linear.quick"}
OTHERS = [f"{group}/{name}" for group in ("cv", "features", "model") for name in choices_of(group)]
# These need weights. tests/pretrained tries their keys on tiny ones.
PRETRAINED = ("features/embeddings", "features/embeddings_multilingual", "model/tabicl", "model/auto_tabicl")
# `auto` depends on the clock, and `sklearn` has no key but the estimator's name.
FILES = [
    file
    for file in ("config", "dataset/table", "dataset/series", "dataset/cohort", *OTHERS)
    if file not in ("model/auto", "model/sklearn", *PRETRAINED)
]


def leaves(settings, prefix):
    for key, value in settings.items():
        if key in ("defaults", "_target_") or prefix + key in ELSEWHERE:
            continue
        yield from leaves(value, f"{prefix}{key}.") if isinstance(value, dict) and value else [(prefix + key, value)]


def cases(files):
    for file in files:
        prefix = file.rpartition("/")[0] + "." * ("/" in file)
        for key, value in leaves(yaml.safe_load((BUILT_IN / f"{file}.yaml").read_bytes()), prefix):
            yield pytest.param(file, key, value, id=f"{file}:{key}")


def another(key, value):
    listed = VALUES.get(key, VALUES.get(key.rpartition(".")[2], "nonsense"))
    if isinstance(value, str) and listed == value:
        return "nonsense"
    if isinstance(value, bool) or listed is None:
        return str(value is False).lower()
    if isinstance(value, int | float) and listed in ("nonsense", value):
        return value + 1 if isinstance(value, int) else value / 2 + 1e-3
    return listed


@pytest.fixture(scope="module")
def result_of(tmp_path_factory, table):
    """A digest of the folds, and of what the first one's model predicts."""
    folder, rng = tmp_path_factory.mktemp("keys"), np.random.default_rng(0)
    frame = table("regression", rows=90)
    frame = frame.assign(
        dose=frame["dose"].mask(frame.index % 7 == 0, 0.25),
        person=np.arange(90) // 3,
        visit=np.arange(90) % 9,
        seen=pd.date_range("2020-01-01", periods=90),
        sick=frame["y"] > 60,
        remark=[" ".join(rng.choice(["not", "calm", "tired", "pale", "very", "sore"], 5)) for _ in range(90)],
        structure=[f"{'C' * (1 + at % 11)}{'ONS'[at % 3]}[C@H]1O{'C' * (2 + at % 7)}1" for at in range(90)],
    )
    pd.concat([frame, frame.head(5).assign(visit=20)]).to_csv(folder / "table.csv", index=False)
    days = pd.DataFrame(
        {
            "day": pd.date_range("2020-01-01", periods=900),
            "age": rng.normal(size=900),
            "y": 50 + rng.normal(0.1, size=900).cumsum(),
        }
    )
    frame.iloc[[*range(90), 0, 1, 2, 3]].to_csv(folder / "copies.csv", index=False)
    days.assign(y=days["y"].mask(days.index == 9, 0.25)).to_csv(folder / "days.csv", index=False)

    @cache
    def digest(*settings):
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(folder)
            plan = plan_run(compose([*settings, "jobs=1"]))
        fold = plan.folds.folds[0]
        training, held = plan.prepared.take(fold.train), plan.prepared.frame.iloc[fold.test]
        # A member's key must take effect even where the member gets no weight.
        recipes = [each.recipe for each in plan.learner.members] if isinstance(plan.learner, Blend) else [plan.recipe]
        values = np.array([each.fit(training).fitted.predict(held).outputs for each in recipes])
        return plan.folds.hash, hashlib.sha256(values.tobytes()).hexdigest()

    return digest


def settings_for(file):
    data = next((name for starts, name in SUITED.items() if file.startswith(tuple(starts.split()))), "table")
    group, _, name = file.partition("/")
    chosen = {"model": "linear"} | ({group: name} if group in ("cv", "features", "model") else {})
    return (*DATA[data], *(f"{key}={value}" for key, value in chosen.items()), *NEEDS.get(file, ()))


@pytest.mark.slow
@pytest.mark.parametrize(("file", "key", "value"), list(cases(FILES)))
def test_a_key_changes_the_result_or_is_refused(result_of, file, key, value):
    if file.startswith("model/keras"):
        pytest.importorskip("jax")
    settings = settings_for(file)
    usual = result_of(*settings)
    other = another(key, value)
    if other == "nonsense" or key in REFUSED or (file, key) in REFUSED_IN:
        with pytest.raises(UserError):
            result_of(*settings, f"{key}={other}")
    else:
        assert result_of(*settings, f"{key}={other}") != usual
