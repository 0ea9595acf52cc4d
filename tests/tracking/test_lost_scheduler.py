import pytest

from foldbook.config.hydra_session import Sources
from foldbook.config.sweeps import read_command
from foldbook.core.errors import UserError
from foldbook.workflows import grid


def test_a_grid_asks_for_a_lost_scheduler_once_and_not_for_each_job(workdir, monkeypatch):
    asked, trained = [], []

    def worker_threads(address):
        asked.append(address)
        if len(asked) > 1:
            raise UserError("No Dask scheduler answers")
        return 1

    def lose(plan, *arguments, **options):
        trained.append(plan)
        raise UserError("The cluster could not run a fit")

    monkeypatch.setattr(grid, "worker_threads", worker_threads)
    monkeypatch.setattr("foldbook.workflows.train.validate_and_fit", lose)
    monkeypatch.setattr(grid, "run_plan", lose)
    with pytest.raises(UserError, match=r"(?s)4 of 4 jobs failed.*seed=3: No Dask scheduler"):
        grid.run_jobs(
            read_command(
                ["dataset=diabetes", "model=dummy", "seed=0,1,2,3", "scheduler=tcp://127.0.0.1:1"],
                Sources((), None),
                multirun=True,
            )
        )
    assert len(asked) == 2
    assert sum(isinstance(each, grid.Plan) for each in trained) == 1
