"""A run with no model= gets the preset that suits its table, unless the user has said something about the model."""

from pathlib import Path

import pytest

from foldbook.config.composing import compose, dump
from foldbook.config.planning import plan_run


def test_the_run_stores_the_model_that_it_got(workdir):
    plan = plan_run(compose())
    assert plan.name == "blend on breast_cancer"
    Path("config.yaml").write_text(dump(plan.config))
    assert compose(file=Path("config.yaml"))["model"] == compose(["model=blend"])["model"]


@pytest.mark.parametrize("setting", ["model.num_leaves=4", "model.patience=40", "tune=optuna", "model=lightgbm"])
def test_a_parameter_or_a_search_means_lightgbm(setting):
    config = plan_run(compose([setting])).config
    assert config["choices"]["model"] == "lightgbm"
    assert config["model"]["_target_"].endswith(".lightgbm")


def test_so_does_a_parameter_in_a_preset(workdir):
    Path("conf/experiment").mkdir(parents=True)
    Path("conf/experiment/mine.yaml").write_text("# @package _global_\nmodel: {num_leaves: 4}\n")
    config = plan_run(compose(["experiment=mine"])).config
    assert (config["choices"]["model"], config["model"]["num_leaves"]) == ("lightgbm", 4)


def test_a_data_set_may_name_its_model(workdir):
    Path("conf/dataset").mkdir(parents=True)
    Path("conf/dataset/mine.yaml").write_text("defaults: [breast_cancer, _self_]\nauto_model: forest\n")
    chosen = [compose(["dataset=mine", *more])["choices"]["model"] for more in ([], ["model=svm"], ["tune=optuna"])]
    assert chosen == ["forest", "svm", "lightgbm"]
