"""A study in Optuna's own API, shared by processes, and taken over from format 1."""

import json
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import optuna
import pandas as pd
import pytest
from optuna.storages.journal import JournalFileBackend, JournalStorage
from optuna.trial import TrialState

from foldbook.config.composing import compose, dump
from foldbook.config.studies import study_name
from foldbook.core import type_names
from foldbook.core.errors import UserError
from foldbook.learners.tuning.storage import open_storage
from foldbook.learners.tuning.study import StoredSearch
from foldbook.workflows.train import fit_plan


def main_study(address):
    storage = address if "://" in address else JournalStorage(JournalFileBackend(address))
    (name,) = [name for name in optuna.get_all_study_names(storage) if " " not in name]
    return optuna.load_study(study_name=name, storage=storage)


def trials_of(fit):
    return fit.tables["trials.csv"].drop(columns="fit_seconds")


def test_optuna_reads_the_trials_of_the_table(tuned, simulated):
    settings = "tune.trials=12", "cv.folds=3", "metric=r2", "model.space.features.select.choices=[null,2,3]"
    table = trials_of(tuned(simulated(classes=False), *settings, "tune.storage=study.log"))
    study = main_study("study.log")
    assert study.user_attrs["format_version"] == 3
    assert study.direction.name == "MAXIMIZE"
    assert [each.state.name.lower() for each in study.trials] == list(table["state"])
    assert study.trials[0].params == {"model.penalty": 1.0, "features.select": None}
    assert [each.params["model.penalty"] for each in study.trials[1:]] == list(table["model.penalty"][1:])
    assert study.trials[1].distributions["model.penalty"] == optuna.distributions.FloatDistribution(1e-3, 1e4, log=True)
    assert study.best_value == pytest.approx(table["optimistic_r2"][study.best_trial.number], abs=0.03)
    assert set(optuna.importance.get_param_importances(study)) == {"model.penalty", "features.select"}


@pytest.mark.parametrize("address", ["shared.log", pytest.param("sqlite:///shared.db", marks=pytest.mark.slow)])
def test_searches_that_start_at_once_share_the_trials(planned, simulated, workdir, monkeypatch, address):
    table, settings = (
        simulated(classes=False),
        ("model=linear", "tune=optuna", "tune.trials=10", "cv.folds=2", "jobs=1"),
    )
    alone = fit_plan(planned(table, *settings))
    added, add = [], StoredSearch.add

    def counted(search, trial, **options):
        added.append((search._id, trial.number, search._workers.me))
        add(search, trial, **options)

    monkeypatch.setattr(StoredSearch, "add", counted)
    plans = [planned(table, *settings, f"tune.storage={address}") for _ in range(2)]
    with ThreadPoolExecutor(2) as threads:
        fits = list(threads.map(lambda plan: fit_plan(plan, studies=workdir), plans))
    assert len(added) == len({each[:2] for each in added}) == 30
    for fit in fits:
        pd.testing.assert_frame_equal(trials_of(fit), trials_of(alone))
        pd.testing.assert_frame_equal(fit.outcome.evaluation.table, alone.outcome.evaluation.table)


@pytest.mark.parametrize("where", ["here", "elsewhere"])
def test_the_trial_of_a_dead_process_is_taken_over(tuned, simulated, monkeypatch, where):
    monkeypatch.setattr("foldbook.learners.tuning.workers._SECONDS_OF_SILENCE", 0.2 if where == "elsewhere" else 1e9)
    table, settings = simulated(60, classes=False), ("tune.storage=study.log", "cv.folds=2")
    tuned(table, *settings, "tune.trials=2")
    with subprocess.Popen([sys.executable, "-c", ""]) as dead:
        worker = f"gone {dead.pid} {socket.gethostname() if where == 'here' else 'another-machine'}"
    main_study("study.log").add_trial(
        optuna.trial.create_trial(state=TrialState.RUNNING, system_attrs={"worker": worker})
    )
    assert tuned(table, *settings, "tune.trials=4").summary["tuning"]["resumed"] == 2
    assert [each.state.is_finished() for each in main_study("study.log").trials] == [True] * 4


def test_a_file_that_is_no_journal_is_left_alone(workdir):
    Path("my.csv").write_text("a,b")
    with pytest.raises(UserError, match="not an Optuna journal"), open_storage("my.csv"):
        pass
    assert Path("my.csv").read_text() == "a,b"


@pytest.mark.parametrize("address", ["nosuch://me:se@cret@127.0.0.1/db", "nosuch://me@127.0.0.1/db?password=cret"])
def test_a_password_is_not_shown_or_stored(planned, simulated, workdir, monkeypatch, address):
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    plan = planned(simulated(), "model=linear", "tune=optuna", f"tune.storage='{address}'")
    with pytest.raises(UserError, match=r"nosuch://me@127\.0\.0\.1/db") as caught:
        fit_plan(plan, studies=workdir)
    assert plan.learner.tune.storage == address
    assert "cret" not in str(caught.value) + dump(plan.config) + repr(plan.config)


def test_a_studys_name_ignores_where_code_lives_and_blank_settings(monkeypatch):
    config = compose(["model=svm"])
    name = study_name(config, (), prune=True)
    monkeypatch.setitem(type_names.places(), "foldbook:svm", "foldbook.elsewhere.machine")
    later = config["model"] | {"_target_": "foldbook.elsewhere.machine", "new": None, "more": {"list": []}}
    assert study_name(config | {"model": later}, (), prune=True) == name
    assert study_name(config | {"model": later | {"new": 0}}, (), prune=True) != name


def test_a_study_of_format_1_is_found_after_keys_are_added(workdir, monkeypatch):
    from foldbook.config import studies
    from foldbook.config.planning import plan_run

    folder = shutil.copytree(Path(__file__).parents[1] / "stored/studies/format_1", workdir / "studies")
    monkeypatch.setattr(studies, "library_versions", lambda: json.loads((folder / "versions.json").read_text()))
    monkeypatch.setattr(studies, "_built_in_settings", lambda: {("dataset.weights", "'auto'")})
    plan = plan_run(compose(["dataset=diabetes", "model=svm", "tune=optuna"]))

    def found(**added):
        config = plan.config | {group: plan.config[group] | keys for group, keys in added.items()}
        return studies.earlier_trials(config, (plan.data_hash, plan.folds.hash), folder, prune=True)[0]

    later = found(dataset={"weights": "auto", "event": None}, features={"images": {"size": None}}, cv={"gap": 0})
    assert [trial.number for trial in later["main"]] == [0, 1, 2, 3]
    assert not found(dataset={"weights": "age"})


def test_a_named_study_takes_no_other_table(tuned, simulated):
    settings = "tune.trials=2", "cv.folds=2", "tune.storage=study.log", "tune.study=mine"
    tuned(simulated(60, classes=False), *settings)
    assert main_study("study.log").study_name == "mine"
    with pytest.raises(UserError, match="mine has other data or settings"):
        tuned(simulated(61, classes=False), *settings)
