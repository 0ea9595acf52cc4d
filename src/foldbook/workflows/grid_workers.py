"""Further processes for a grid of small runs, whose checks and plots would otherwise keep one core busy at a time.

The command takes its jobs from the front, and these take them from the back. They share the command's recorder,
since one of their own would cost as much as three runs.
"""

import gc
import io
import os
import pickle
import pkgutil
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from threading import Lock, Thread
from typing import Any

from foldbook.core.errors import hide_library_warnings
from foldbook.core.orphans import no_orphans
from foldbook.tracking.recorder import Line, TrackingError, borrow_recorder, recorder

_NEXT = "next_job"
_DIED = "Its process ended early, perhaps for lack of memory. With jobs=1, the runs go one at a time."


class Workers:
    """Holds the jobs that no process has taken yet."""

    def __init__(self, jobs: Sequence[Any]) -> None:
        self._waiting, self._lock = deque(enumerate(jobs)), Lock()
        self._taken: dict[int, Future[tuple[Any, str, str]]] = {}

    def result(self, place: int) -> Any:
        """What a worker made of this job, after printing its output. None gives the job to the caller."""
        with self._lock:
            if place not in self._taken:
                self._waiting.popleft()
                return None
        result, output, warned = self._taken[place].result()
        print(warned, end="", file=sys.stderr)
        print(output, end="", flush=True)
        return result

    def _take(self) -> tuple[Any, Future[Any] | None]:
        with self._lock:
            if not self._waiting:
                return None, None
            place, job = self._waiting.pop()
            return job, self._taken.setdefault(place, Future())

    def serve(self, process: subprocess.Popen[bytes], records: Line) -> None:
        """Answer one worker's calls until it ends."""
        assert process.stdin and process.stdout
        current = None
        try:
            while True:
                method, arguments, options = pickle.load(process.stdout)
                if method == _NEXT:
                    if current:
                        current.set_result(arguments[0])
                    job, current = self._take()
                    answer = (True, job)
                else:
                    call = records.call(method, *arguments, **options)
                    answer = (False, str(error)) if (error := call.exception()) else (True, call.result())
                pickle.dump(answer, process.stdin)
                process.stdin.flush()
        except Exception:
            if current:
                current.set_result((_DIED, "", ""))


@contextmanager
def started_workers(count: int, run: Callable[[Any], Any], jobs: Sequence[Any]) -> Iterator[Workers]:
    """`count` processes that call `run`, a module's function that never returns None."""
    workers = Workers(jobs)
    if not count:
        yield workers
        return
    records, pipe = recorder(), subprocess.PIPE
    command = [sys.executable, "-P", "-m", __name__, f"{run.__module__}:{run.__name__}", sys.argv[0]]
    with no_orphans():
        processes = [
            subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) for _ in range(count)
        ]
    threads = [Thread(target=workers.serve, args=(each, records), daemon=True) for each in processes]
    for thread in threads:
        thread.start()
    try:
        yield workers
    finally:
        for process, thread in zip(processes, threads, strict=True):
            process.kill()
            thread.join()
            with suppress(OSError):
                process.communicate()


def _work(function: str, script: str) -> None:
    gc.set_threshold(200_000)
    hide_library_warnings()
    sys.argv = [script]
    calls = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    command, run = borrow_recorder(calls, sys.stdin.buffer), pkgutil.resolve_name(function)
    ended = None
    with suppress(TrackingError):
        while (job := command.call(_NEXT, ended).result()) is not None:
            with redirect_stdout(io.StringIO()) as output, redirect_stderr(io.StringIO()) as warned:
                result = run(job)
            ended = result, output.getvalue(), warned.getvalue()


if __name__ == "__main__":
    _work(*sys.argv[1:])
