import os
import sqlite3
import time
from contextlib import closing

import pandas as pd
import pytest

from foldbook.config.composing import compose
from foldbook.config.settings import RunSettings
from foldbook.workflows import grid
from foldbook.workflows.grid_workers import started_workers


def taken_by_a_worker(workers, place):
    while place not in workers._taken:
        time.sleep(0.05)
    return workers.result(place)


@pytest.mark.slow
def test_a_worker_saves_and_records_the_run_that_the_command_would(workdir, capsys):
    job = grid._Job("ols", RunSettings.of(compose(["dataset=diabetes", "model=ols"])))
    with started_workers(1, grid._run_in_worker, [job, job]) as workers:
        assert workers.result(0) is None
        own = grid._run_in_worker(job)
        capsys.readouterr()
        theirs = taken_by_a_worker(workers, 1)
    assert theirs.folder != own.folder and str(theirs.folder) in capsys.readouterr().out
    assert theirs.config == own.config and theirs.config["jobs"] is None
    pd.testing.assert_frame_equal(theirs.evaluation.table, own.evaluation.table)
    with closing(sqlite3.connect("mlflow.db")) as database:
        recorded = dict(database.execute("SELECT run_uuid, status FROM runs"))
    assert recorded == {run.summary["run_id"]: "FINISHED" for run in (own, theirs)}


@pytest.mark.slow
def test_the_job_of_a_worker_that_dies_fails_with_a_message(workdir):
    with started_workers(1, os._exit, [9]) as workers:
        assert "ended early" in taken_by_a_worker(workers, 0)
