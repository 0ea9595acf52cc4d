"""Opening MLflow's store."""

import os
import socket
from collections.abc import Callable, Iterator
from typing import Any

import psutil
from mlflow import MlflowClient

from foldbook.tracking import database

PROCESS_TAG = "foldbook.process"


def open_client(uri: str) -> Any:
    """An MLflow client. It creates a missing store, follows a moved folder, and marks dead runs as killed."""
    file = database.database_file(uri)
    if file and file.exists() and not (os.access(file, os.W_OK) and os.access(file.parent, os.W_OK)):
        return MlflowClient(uri)
    with database.exclusive(uri):
        if file:
            database.prepare(file)
        client = MlflowClient(uri)
        experiments = experiment_ids(client)
    for run in every(client.search_runs, experiments, "attributes.status = 'RUNNING'"):
        if _has_died(run.data.tags.get(PROCESS_TAG, "")):
            client.set_terminated(run.info.run_id, "KILLED")
    return client


def every(search: Callable[..., Any], *arguments: Any, **options: Any) -> Iterator[Any]:
    """The results of one of MLflow's searches, beyond its first page."""
    page = search(*arguments, **options)
    yield from page
    while page.token:
        page = search(*arguments, **options, page_token=page.token)
        yield from page


def experiment_ids(client: Any, **options: Any) -> list[str]:
    return [experiment.experiment_id for experiment in every(client.search_experiments, **options)]


def process_identity(pid: int) -> str:
    """With the start time, because the system reuses process ids."""
    try:
        process = psutil.Process(pid)
        started = (
            "dead" if process.status() == psutil.STATUS_ZOMBIE else f"{process.create_time() - psutil.boot_time():.0f}"
        )
    except psutil.NoSuchProcess:
        started = "dead"
    return f"{socket.gethostname()} {pid} {started}"


def _has_died(identity: str) -> bool:
    """Always false for a process on another machine, which cannot be checked."""
    if not identity.startswith(f"{socket.gethostname()} "):
        return False
    now = process_identity(int(identity.split()[-2]))
    return now != identity or now.endswith("dead")
