"""MLflow's UI, with one worker and on loopback."""

import os
import socket
import subprocess
import sys
from contextlib import suppress

import psutil

from foldbook.core.errors import UserError
from foldbook.tracking import database

HOST = "127.0.0.1"


def serve_ui(port: int) -> None:
    """Until interrupted."""
    uri = database.tracking_uri()
    if uri.startswith(("http:", "https:")):
        raise UserError("MLFLOW_TRACKING_URI names a server, which has a UI of its own. Open that address.")
    if (file := database.database_file(uri)) and not file.exists():
        raise UserError(f"There is no {file.name} in {file.parent}. Start this in the folder that you train in.")
    try:
        socket.create_server((HOST, port)).close()
    except (OSError, OverflowError) as error:
        raise UserError(f"Port {port} cannot be used ({error}). Choose another with --port.") from error
    from foldbook.tracking.store import open_store

    open_store(uri)
    print(
        f"MLflow will be at http://{HOST}:{port}/#/experiments?workflowType=machine_learning (Ctrl-C stops it)",
        flush=True,
    )
    options = ["--backend-store-uri", uri, "--host", HOST, "--port", str(port), "--workers", "1"]
    server = subprocess.Popen(
        [sys.executable, "-P", "-m", "mlflow", "ui", *options, "--uvicorn-opts", "--log-level warning"],
        # The job runner alone starts a dozen processes.
        env=os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"},
    )
    try:
        if server.wait():
            raise UserError("MLflow's UI has stopped; its own message is above.")
    finally:
        with suppress(psutil.NoSuchProcess):
            for process in (*psutil.Process(server.pid).children(recursive=True), server):
                process.terminate()
