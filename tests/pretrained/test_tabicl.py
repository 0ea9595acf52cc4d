"""The real TabICL library, with tiny untrained checkpoints. They show that the parts fit, and nothing of accuracy."""

import pickle
from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest

import foldbook
from foldbook.core import extras
from foldbook.core.errors import UserError
from foldbook.runs.requirements import needs_of

needs_tabicl = pytest.mark.skipif(not find_spec("tabicl"), reason="needs the tabicl extra")
FILES = {10: "tabicl-classifier-v2-20260212.ckpt", 0: "tabicl-regressor-v2-20260212.ckpt"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    import torch
    from tabicl._model.tabicl import TabICL

    folder = tmp_path_factory.mktemp("checkpoints")
    torch.manual_seed(0)
    for classes, file in FILES.items():
        config = {"max_classes": classes, "num_quantiles": 99, "embed_dim": 16, "col_num_inds": 4, "zero_init": False}
        for part in ("col", "row", "icl"):
            config |= {f"{part}_num_blocks": 1, f"{part}_nhead": 2}
        torch.save({"config": config, "state_dict": TabICL(**config).state_dict()}, folder / file)
    return folder


@pytest.fixture
def chosen(folder):
    return "model=tabicl", f"model.checkpoint={folder}", "model.n_estimators=2", "model.device=cpu"


@needs_tabicl
@pytest.mark.parametrize("task", ["binary", "multiclass", "regression"])
def test_it_predicts_what_the_library_does_from_the_raw_table(planned, mixed_table, folder, chosen, task):
    import tabicl

    frame = mixed_table(task)[["dose", "noise", "ward", "y"]]
    # The codes of categories and the order of columns are arbitrary, so here they are made to agree.
    frame = frame.assign(ward=np.resize(["a", "b", "a", "c", "a", "b", None], len(frame)))
    plan = planned(frame, *chosen)
    predictor = plan.recipe.fit(plan.prepared)
    fresh = frame.head(9).assign(ward=["unseen", None, *frame["ward"][2:9]], noise=0.3)
    (head,), features = predictor.fitted.heads, predictor.fitted.encoding.features
    assert [each.name for each in features] == ["dose", "noise", "ward"]
    np.testing.assert_array_equal(head.estimator.X[:, 0], frame["dose"])

    def as_numbers(rows):
        return rows[["dose", "noise"]].assign(ward=rows["ward"].map({"a": 0, "b": 1, "c": 2}).fillna(-1))

    kind, file = (tabicl.TabICLRegressor, FILES[0]) if task == "regression" else (tabicl.TabICLClassifier, FILES[10])
    own = kind(model_path=folder / file, allow_auto_download=False, n_estimators=2, random_state=0, device="cpu")
    own.fit(as_numbers(frame), frame["y"])
    wanted = (own.predict if task == "regression" else own.predict_proba)(as_numbers(fresh))
    found = pickle.loads(pickle.dumps(predictor)).fitted.predict(fresh).outputs
    assert found.ravel() == pytest.approx(wanted.ravel(), abs=1e-5)
    assert found.std(axis=0).min() > 1e-4
    assert predictor.fitted.predict(fresh[4:5]).outputs == pytest.approx(found[4:5], abs=1e-4)


@needs_tabicl
def test_a_run_is_saved_by_reference_and_served(mixed_table, chosen, workdir):
    import mlflow.pyfunc

    frame = mixed_table(rows=60).drop(columns="town")
    run = foldbook.train(*chosen, "cv.folds=2", data=frame, target="y", output_dir="run")
    wanted, model = run.predictor.predict(frame[:5]), workdir / "run" / "model"
    assert f"{FILES[10]} from checkpoints0, revision" in run.html()
    assert b"torch" not in (model / "predictor.pkl").read_bytes()
    assert {"tabicl", "torch"} <= {each.split("==")[0] for each in needs_of(run.predictor)[0]}
    pd.testing.assert_frame_equal(foldbook.load("run").predict(frame[:5]), wanted)
    served = mlflow.pyfunc.load_model(str(model)).predict(frame[:5].drop(columns="y"))
    assert served["proba_yes"].to_numpy() == pytest.approx(wanted["proba_yes"].to_numpy(), abs=1e-6)
    risk = 1 / (1 + np.exp(-foldbook.explain("run", frame[:2])["total"].to_numpy()))
    assert risk == pytest.approx(wanted["proba_yes"][:2].to_numpy(), abs=1e-4)


@needs_tabicl
def test_it_joins_the_portfolio_on_request(mixed_table, folder):
    from foldbook.config.composing import compose

    usual = compose(["model=auto"])["model"]["portfolio"]
    assert list(compose(["model=auto_tabicl"])["model"]["portfolio"]) == ["tabicl", *usual]
    others = [f"model.portfolio.{name}=null" for name in usual if name != "linear"]
    settings = "model=auto_tabicl", f"model.portfolio.tabicl.checkpoint={folder}", "model.budget=600", "cv.folds=2"
    run = foldbook.train(*settings, *others, data=mixed_table()[["dose", "ward", "y"]], target="y", track=False)
    members = run.table("blend").set_index("member")
    assert members["auc"].notna().all()
    assert members.loc["tabicl", "weight"] < members.loc["linear", "weight"]


@needs_tabicl
def test_what_cannot_work_is_refused(planned, mixed_table, folder):
    def fit(*settings, checkpoint=folder, **roles):
        frame = mixed_table()[["dose", "y"]].assign(size=np.arange(120) % 3 + 1.0)
        plan = planned(frame, "model=tabicl", f"model.checkpoint={checkpoint}", *settings, **roles)
        return plan.recipe.fit(plan.prepared)

    with pytest.raises(UserError, match="no device 'cuda:99'"):
        fit("model.device=cuda:99")
    with pytest.raises(UserError, match="needs a classifier"):
        fit(checkpoint=folder / FILES[0])
    with pytest.raises(UserError, match="is not a folder"):
        fit(checkpoint=folder / "absent")
    with pytest.raises(UserError, match="takes no sample_weight"):
        fit(weight="size")
    # As on a machine that lacks the GPU on which it was trained.
    predictor = fit()
    predictor.fitted.heads[0].estimator.device = "cuda:99"
    assert len(pickle.loads(pickle.dumps(predictor)).predict(pd.DataFrame({"dose": [1.0], "size": [2]}))) == 1


@pytest.mark.parametrize("model", ["tabicl", "xgboost", "auto_tabicl"])
def test_a_missing_library_is_named_before_any_fit(planned, mixed_table, monkeypatch, model):
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    extra = model.removeprefix("auto_")
    with pytest.raises(UserError, match=rf"model={extra} needs .* pip install \"\.\[{extra}\]\""):
        planned(mixed_table()[["dose", "y"]], f"model={model}")
