"""The wall time and peak memory of a Python process, and the time of a call."""

import os
import subprocess
import sys
import time
from typing import NamedTuple
from unittest import mock

# Without bytecode, imports take twice as long on both sides.
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
ENVIRONMENT["MLFLOW_DISABLE_TELEMETRY"] = "true"


class Timing(NamedTuple):
    seconds: float
    megabytes: float
    output: str
    cpu_seconds: float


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


def as_on_two_cores():
    """The clocks count half of this process's CPU time, so one thread gets as much from a budget as two idle cores."""

    def clock():
        return time.process_time() / 2

    return mock.patch.multiple(time, monotonic=clock, perf_counter=clock)


# A process inherits its parent's peak memory, so a small one starts it.
_WATCHER = """
import os, sys, time
began = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print("\\n", status, time.perf_counter() - began, usage.ru_maxrss, usage.ru_utime + usage.ru_stime, end="")
"""


def timed(*arguments, cwd, fails=False, python=sys.executable):
    """Memory is that of the largest single process."""
    command = [sys.executable, "-S", "-c", _WATCHER, str(python), *map(str, arguments)]
    done = subprocess.run(command, cwd=cwd, env=ENVIRONMENT, capture_output=True, text=True, check=True)
    output, _, measured = done.stdout.rpartition("\n")
    status, wall, kilobytes, cpu = map(float, measured.split())
    if bool(status) != fails:
        raise RuntimeError(f"{arguments} ended with status {status}:\n{done.stderr[-2000:]}")
    return Timing(wall, kilobytes / 1024, output, cpu)
