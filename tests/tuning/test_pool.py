import os
import threading
import time

import psutil
import pytest

from foldbook.training.pool import open_pool


@pytest.mark.parametrize(("jobs", "tasks", "expected"), [(8, None, (8, 1)), (8, 3, (3, 2)), (2, 6, (2, 1))])
def test_tasks_times_threads_never_exceed_the_cores(jobs, tasks, expected):
    with open_pool(jobs=jobs, tasks=tasks) as pool:
        assert (pool.slots, pool.threads) == expected


def test_tasks_run_side_by_side():
    with open_pool(jobs=3) as pool:
        barrier = threading.Barrier(3, timeout=30)
        assert {each.result() for each in [pool.submit(barrier.wait) for _ in range(3)]} == {0, 1, 2}


@pytest.mark.slow
def test_tasks_that_leave_cores_idle_move_to_a_process_and_survive_its_death(monkeypatch):
    monkeypatch.setattr("foldbook.training.overflow._SECONDS_TO_WATCH", 0.01)

    def idle(value):
        time.sleep(0.02)
        return os.getpid(), value

    with open_pool(jobs=2, long=True) as pool:
        shared, deadline = pool.share("rows"), time.monotonic() + 120
        while (answer := pool.submit(idle, shared).result())[0] == os.getpid():
            assert time.monotonic() < deadline
        assert answer[1] == "rows"
        psutil.Process(answer[0]).kill()
        assert [pool.submit(idle, shared).result() for _ in range(3)] == [(os.getpid(), "rows")] * 3
