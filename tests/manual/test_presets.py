"""Every preset, whole but small: few rows, folds and rounds."""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from foldbook.config.building import build_data
from foldbook.config.composing import compose
from foldbook.config.locations import choices_of
from foldbook.config.planning import plan_run
from foldbook.core.errors import UserError
from foldbook.data.simulated_cohort import write_simulated_cohort
from foldbook.workflows.train import run_plan

MOST_ROWS = 1500


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The study data that is at hand, with a simulated cohort in place of the one that needs a login."""
    folder = tmp_path_factory.mktemp("presets")
    write_simulated_cohort(folder / "amp_pd", patients=30)
    for study in Path(os.environ["FOLDBOOK_DATA"]).glob("*/"):
        if study.name != "amp_pd":
            (folder / study.name).symlink_to(study)
    return folder


@pytest.mark.slow
@pytest.mark.parametrize("preset", choices_of("experiment"))
def test_it_runs(preset, folder, monkeypatch):
    monkeypatch.chdir(folder)
    monkeypatch.setenv("FOLDBOOK_DATA", str(folder))
    config = compose([f"experiment={preset}", "cv.repeats=1"])
    if config["cv"]["kind"] not in ("holdout", "given", "leave_one_out"):
        config["cv"]["folds"] = 2
    config["model"] |= {key: 15 for key in ("iterations", "n_estimators") if key in config["model"]}
    try:
        data = build_data(config)
    except UserError as error:
        if "foldbook data download" not in str(error):
            raise
        pytest.skip(str(error))
    if len(data) > MOST_ROWS and config["cv"]["kind"] != "forward":
        data = data.take(np.flatnonzero(data.units % (len(data) // MOST_ROWS + 1) == 0))
        data = replace(data, units=pd.factorize(data.units)[0])
    run = run_plan(plan_run(config, data))
    score = run.summary["metrics"][run.summary["primary"]]
    assert score["low"] <= score["value"] <= score["high"]
    assert (run.folder / "report.html").exists()
