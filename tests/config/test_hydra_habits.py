"""Hydra's habits. Where a plain Hydra program can answer, it is the reference."""

import json
import subprocess
import sys
import time
from datetime import datetime
from pathlib import Path

import hydra
import psutil
import pytest
import yaml

from foldbook.cli.dispatch import run_command
from foldbook.config.composing import compose, dump
from foldbook.config.planning import evaluate
from foldbook.core.errors import UserError
from foldbook.core.settings import instantiate

pytestmark = pytest.mark.slow

PLAIN_PROGRAM = """
import json, hydra
from hydra.core.hydra_config import HydraConfig

@hydra.main(config_path="plain", config_name="config", version_base="1.3")
def main(config):
    print("JOB", json.dumps([HydraConfig.get().runtime.output_dir, config.seed, config.cv.folds, config.name]))

main()
"""
GRID_PRESET = """# @package _global_
hydra:
  mode: MULTIRUN
  run: {dir: unused}
  sweep: {dir: 'grid/${hydra.job.name}', subdir: '${hydra.job.num}_${seed}'}
  sweeper:
    params: {seed: 'range(2)', cv.folds: '3,4'}
"""
SEARCH_PRESET = """# @package _global_
defaults:
  - override /hydra/sweeper: optuna
  - override /hydra/sweeper/sampler: tpe
hydra:
  sweeper:
    sampler: {seed: 123}
    direction: maximize
    study_name: first
    n_trials: 20
    n_jobs: 1
    params:
      model.reg_lambda: range(0.5, 5.5, step=0.5)
      model.num_leaves: 4,8
"""


@pytest.fixture
def printed(workdir, capsys):
    def run(*words):
        run_command(["train", *words])
        return capsys.readouterr().out

    return run


def preset(folder, text):
    (folder / "experiment").mkdir(parents=True)
    (folder / "experiment/mine.yaml").write_text(text)


@pytest.mark.parametrize(
    "line",
    [
        "hydra.run.dir=runs/${now:%Y}/${hydra.job.override_dirname} seed=3 cv.folds=4 +note=x name=${note}_${seed}",
        "-m hydra.sweep.dir=grid seed=choice(1,2) cv.folds=3,4 name=job${hydra:job.num}",
        "-m hydra.sweep.dir=g hydra.sweep.subdir=${hydra.job.override_dirname} seed=1,2 cv.folds=3"
        " hydra.job.config.override_dirname.exclude_keys=[cv.folds]",
        "experiment=mine",
        "experiment=mine seed=7,8,9",
    ],
)
def test_jobs_and_their_folders_are_those_of_a_plain_hydra_program(line, workdir, printed):
    if "experiment" in line:
        preset(workdir / "conf", GRID_PRESET)
        preset(workdir / "plain", GRID_PRESET)
    (workdir / "plain").mkdir(exist_ok=True)
    (workdir / "plain/config.yaml").write_text("{defaults: [_self_, experiment: null], seed: 0, cv: {folds: 5}, name:}")
    (workdir / "train.py").write_text(PLAIN_PROGRAM)
    said = subprocess.run([sys.executable, "train.py", *line.split()], capture_output=True, text=True, check=True)
    expected = [json.loads(each[4:]) for each in said.stdout.splitlines() if each.startswith("JOB")]
    jobs = yaml.safe_load_all(printed(*line.split(), "--cfg", "job", "--resolve"))
    assert [[str(Path(job["output_dir"]).resolve()), job["seed"], job["cv"]["folds"], job["name"]] for job in jobs] == (
        expected
    )


def test_a_grid_is_written_where_hydra_says_and_its_jobs_agree_on_the_time(workdir):
    run_command(["train", "-m", "model=dummy", "cv.folds=2", "seed=0,1", "hydra.sweep.dir=grid/${now:%S%f}"])
    (folder,) = (workdir / "grid").iterdir()
    assert sorted(each.parent.name for each in folder.glob("*/metrics.json")) == ["0", "1"]
    assert len(list(folder.glob("*leaderboard/leaderboard.csv"))) == 1


def test_names_take_references_but_neither_columns_nor_the_environment_are_interpolated(monkeypatch):
    monkeypatch.setenv("SECRET", "hidden")
    name = "name=${model} ${dataset.target} ${oc.env:SECRET} ${oc.decode:${oc.env:SECRET}} ${now:%Y}"
    config = compose(["dataset.path=a.csv", "dataset.target=${seed}", name])
    literal = "${seed} ${oc.env:SECRET} ${oc.decode:${oc.env:SECRET}}"
    assert config["name"] == f"recommended {literal} {datetime.now():%Y}"
    assert config["dataset"]["target"] == "${seed}"
    assert compose(["name=${now:%f}"])["name"] != compose(["name=${now:%f}"])["name"]


def test_an_added_key_or_group_is_kept_and_survives_the_saved_config(workdir):
    (workdir / "conf/site").mkdir(parents=True)
    (workdir / "conf/site/north.yaml").write_text("beds: 40\n")
    added = ["+note=first try", "++tags.arm=2", "+site=north", "name=${note} ${tags.arm} ${site.beds}"]
    (workdir / "config.yaml").write_text(dump(compose(added)))
    again = compose(["note=second", "name=${note}"], file=workdir / "config.yaml")
    assert (again["note"], again["tags"], again["site"]) == ("second", {"arm": 2}, {"beds": 40})
    with pytest.raises(UserError, match="no setting 'note'"):
        compose(["note=x"])


@pytest.mark.parametrize(
    ("value", "entry"),
    [
        ("interval(0,1)", {"low": 0.0, "high": 1.0, "log": False}),
        ("tag(log,interval(0.01,1))", {"low": 0.01, "high": 1.0, "log": True}),
        ("tag(log,int(interval(1,64)))", {"low": 1, "high": 64, "log": True}),
        ("range(2,9)", {"low": 2, "high": 8, "log": False}),
        ("range(9,0,-4)", {"low": 1, "high": 9, "log": False, "step": 4}),
        ("range(0.1,0.4,0.1)", {"low": 0.1, "high": 0.3, "log": False, "step": 0.1}),
        ("choice(1,true,'a b')", {"choices": [1, True, "a b"]}),
        ("null,2.5", {"choices": [None, 2.5]}),
    ],
)
def test_a_sweep_on_the_command_line_is_the_whole_search(value, entry):
    space = compose(["tune=optuna", f"model.reg_lambda={value}"])["model"]["space"]
    assert repr(space) == repr({"reg_lambda": entry})


def test_in_a_search_across_models_each_gets_the_settings_that_it_has():
    ranges = "model.eta=interval(0.1,0.2)", "model.max_depth=range(2,5)", "features.select=5,9"
    models = compose(["tune=optuna", "model=linear,lightgbm,forest", "model.patience=7", *ranges])["model"]
    assert {name: sorted(model["space"]) for name, model in models["candidates"].items()} == {
        "linear": ["features.select"],
        "lightgbm": ["features.select", "learning_rate", "max_depth"],
        "forest": ["features.select", "max_depth"],
    }
    assert [model.get("patience") for model in models["candidates"].values()] == [None, 7, None]
    own = compose(["tune=optuna", "model=linear,svm"])["model"]["candidates"]
    assert own["svm"] == compose(["tune=optuna", "model=svm"])["model"]


def test_with_m_a_list_is_a_grid_and_a_function_is_a_search(printed):
    words = "-m", "model=lightgbm,forest", "model.max_depth=range(2,5)", "--cfg"
    jobs = list(yaml.safe_load_all(printed("tune=optuna", *words)))
    assert [list(job["model"]["space"]) for job in jobs] == [["max_depth"]] * 2
    assert len(list(yaml.safe_load_all(printed(*words)))) == 6
    (job,) = yaml.safe_load_all(printed("hydra/sweeper=optuna", "hydra.sweeper.n_trials=7", *words))
    assert (list(job["model"]["candidates"]), job["tune"]["trials"]) == (["lightgbm", "forest"], 7)


def test_a_file_sets_up_the_optuna_sweeper_for_m_alone(workdir, printed):
    preset(workdir / "conf", SEARCH_PRESET)
    job = yaml.safe_load(printed("-m", "experiment=mine", "model.num_leaves=choice(5,6)", "--cfg"))
    assert (job["seed"], job["tune"]["trials"], job["tune"]["parallel"]) == (123, 20, 1)
    assert job["model"]["space"] == {
        "reg_lambda": {"low": 0.5, "high": 5.0, "log": False, "step": 0.5},
        "num_leaves": {"choices": [5, 6]},
    }
    assert (job["tune"]["study"], job["tune"]["direction"]) == ("first", "maximize")
    assert "tune" not in compose(["experiment=mine"])


@pytest.mark.parametrize("params", ["+hydra.sweeper.params.seed=1,2", "hydra.sweeper.params={seed:'1,2'}"])
def test_the_sweepers_params_can_be_typed(params, printed):
    assert printed("-m", params, "--cfg", "-p", "seed") == "1\n---\n2\n"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("hydra/sweeper=nosuch", "Could not find 'hydra/sweeper/nosuch'"),
        ("-m hydra/sweeper=nosuch", "Could not find 'hydra/sweeper/nosuch'"),
        ("hydra.sweep.dir=x", "as in -m hydra.sweep.dir=x"),
        ("+hydra.sweeper.params.seed=1", "is for a grid"),
        ("hydra/launcher=joblib", "-m hydra/launcher=joblib"),
        ("-m hydra.run.dir=x", "set hydra.sweep.dir"),
        ("-m hydra.launcher.n_jobs=2", "n_jobs"),
        ("hydra.job.chdir=true", "hydra.job.chdir has no effect"),
        ("hydra.run.dir=x output_dir=y", "Give one"),
        ("hydra/sweeper=optuna hydra.sweeper.n_trials=3 tune.trials=4", "given twice"),
        ("model.reg_lambda=interval(0,1)", "tune=optuna"),
        ("-m model.reg_lambda=interval(0,1)", "tune=optuna"),
        ("tune=optuna seed=range(3)", "Add -m"),
        ("tune=optuna model=linear,svm model.depht=range(2,4)", "None of linear, svm has the setting model.depht"),
        ("tune=optuna model.reg_lambda=tag(lg,interval(1,2))", "only tag"),
        ("tune=optuna model.reg_lambda=range(2,2)", "no values"),
        ("tune=optuna model.reg_lambda=interval(1)", "interval"),
        ("-m hydra.mode=RUN", "hydra.mode has no effect"),
        ("name=${nosuch}", "nosuch"),
        ("--resolve", "with --cfg"),
    ],
)
def test_what_cannot_take_effect_is_refused(line, message, printed):
    with pytest.raises(UserError, match=message):
        printed(*line.split(), *["--cfg"] * (line != "--resolve"))


def test_a_command_without_a_runs_folder_refuses_hydras():
    with pytest.raises(UserError, match=r"hydra\.run\.dir has no effect on `foldbook blocks`"):
        run_command(["blocks", "model=linear", "hydra.run.dir=x"])


def test_cfg_prints_as_hydra_does(printed):
    words = "seed=4", "name=s${seed}", "hydra.run.dir=at/${seed}", "--cfg"
    assert yaml.safe_load(printed(*words, "job"))["name"] == "s${seed}"
    assert yaml.safe_load(printed(*words, "job", "--resolve"))["name"] == "s4"
    assert yaml.safe_load(printed(*words, "hydra"))["hydra"]["run"] == {"dir": "at/${seed}"}
    assert printed(*words, "hydra", "--resolve", "-p", "hydra.run") == "# @package hydra.run\ndir: at/4\n"
    assert {"hydra", "seed"} <= set(yaml.safe_load(printed(*words, "all")))
    assert "hidden" not in printed("hydra/sweeper=optuna", "hydra.sweeper.storage=mysql://me:hidden@db/x", "-c", "all")


def test_info_is_hydras_own(foldbook_command, workdir):
    said = foldbook_command("train", "model=svm", "--info", cwd=workdir).stdout
    assert all(part in said for part in ("Installed Hydra Plugins", "Defaults Tree", "model/svm"))


def test_a_hydra_program_can_call_us_and_go_on():
    with hydra.initialize(config_path=None, version_base="1.3"):
        assert compose(["name=${seed}"])["name"] == "0"
        assert hydra.compose(overrides=["+a=1"]).a == 1


def test_args_and_partial_build_what_hydra_builds():
    steps = [{"_target_": "sklearn.preprocessing.StandardScaler"}, {"_target_": "sklearn.svm.SVC", "C": 3}]
    for written in (
        {"_target_": "sklearn.pipeline.make_pipeline", "_args_": steps, "verbose": True},
        {"_target_": "sklearn.neighbors.KNeighborsClassifier", "_args_": [9]},
    ):
        assert repr(instantiate(written, where="model")) == repr(hydra.utils.instantiate(written))
    assert instantiate({"_target_": "builtins.pow", "_args_": [2], "_partial_": True}, where="x")(5) == 32
    with pytest.raises(UserError, match=r"model._args_: too many"):
        instantiate({"_target_": "sklearn.neighbors.KNeighborsClassifier", "_args_": [9, 9]}, where="model")


def test_a_model_takes_args():
    model = "dataset=wine", "jobs=1", "model._target_=sklearn.neighbors.KNeighborsClassifier"
    by_place, by_name, usual = (
        evaluate(*model, *more).value("log_loss") for more in (["model._args_=[30]"], ["model.n_neighbors=30"], [])
    )
    assert by_place == by_name != usual
    steps = "[{_target_:sklearn.decomposition.PCA,_args_:[3]},{_target_:sklearn.naive_bayes.GaussianNB}]"
    assert evaluate(*model[:2], "model._target_=sklearn.pipeline.make_pipeline", f"model._args_={steps}").value("auc")


def test_a_killed_joblib_grid_leaves_no_process(workdir):
    words = "-m", "model=lightgbm", "seed=0,1", "tune=optuna", "tune.timeout=60", "hydra/launcher=joblib"
    command = subprocess.Popen([sys.executable, "-m", "foldbook", "train", *words, "hydra.launcher.n_jobs=2"])
    family, deadline = [], time.monotonic() + 120
    try:
        while not list(workdir.glob("outputs/.studies/*")) and command.poll() is None and time.monotonic() < deadline:
            time.sleep(0.2)
        family = psutil.Process(command.pid).children(recursive=True)
    finally:
        command.kill()
        command.wait()
    assert len(family) >= 4
    while (left := list(filter(is_alive, family))) and time.monotonic() < deadline:
        time.sleep(0.2)
    for each in left:
        each.kill()
    assert not left


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("role", ["group", "event", "start", "weight", "site"])
def test_a_column_whose_name_looks_like_a_number_keeps_its_spelling(role):
    assert compose(["dataset.path=a.csv", f"dataset.{role}=007"])["dataset"][role] == "007"
