"""The wall time and peak memory of a Python process, and the time of a call."""

import os
import subprocess
import sys
import tempfile
import time
from typing import NamedTuple

# Without bytecode, imports take twice as long on both sides.
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
ENVIRONMENT["MLFLOW_DISABLE_TELEMETRY"] = "true"


class Timing(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def fastest(work, *, runs=5, within=2.0, clock=time.perf_counter):
    """The least seconds of up to `runs` calls, and the last result. No call starts after `within` seconds."""
    times = []
    while len(times) < runs and sum(times) < within:
        began = clock()
        result = work()
        times.append(clock() - began)
    return min(times), result


def seconds(work, **limits):
    return fastest(work, **limits)[0]


def timed(*arguments, cwd, fails=False):
    """Memory is that of the largest single process."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        began = time.perf_counter()
        command = [sys.executable, *map(str, arguments)]
        process = subprocess.Popen(command, cwd=cwd, env=ENVIRONMENT, stdout=output, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        output.seek(0)
        errors.seek(0)
        if bool(status) != fails:
            raise RuntimeError(f"{command} ended with status {status}:\n{errors.read()[-2000:]}")
        return Timing(seconds, usage.ru_maxrss / 1024, output.read())
