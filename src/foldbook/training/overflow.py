"""Threads that hand their tasks to processes once they turn out to queue for the interpreter's lock.

Fits on a small table are mostly Python, so threads leave cores idle. But a process takes seconds to load the
libraries, which only a long run of such fits repays.
"""

import gc
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import cloudpickle
from joblib.externals.loky import ProcessPoolExecutor

_SECONDS_TO_WATCH = 3.0
_BUSY_ENOUGH = 0.8
_MOST_BYTES = 10_000_000
# An idle process ends, so that a killed run leaves none behind.
_SECONDS_IDLE = 10
_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


@dataclass(eq=False)
class _Shared:
    value: Any

    @cached_property
    def pickled(self) -> bytes:
        return bytes(cloudpickle.dumps(self.value))


@lru_cache(maxsize=1)
def _unpickled(pickled: bytes) -> Any:
    return cloudpickle.loads(pickled)


def _load(pickled: bytes) -> None:
    _unpickled(pickled)


def _call(task: Callable[..., Any], pickled: bytes, *arguments: Any) -> Any:
    return task(_unpickled(pickled), *arguments)


class Overflow:
    """A task's first argument comes from `share`. One of the `slots` always stays in this process."""

    share = _Shared

    def __init__(self, executor: ThreadPoolExecutor, *, slots: int, threads: int) -> None:
        self._executor, self._slots, self._threads = executor, slots, threads
        self._free_processes = threading.Semaphore(slots - 1)
        self._processes: Any = None
        self._loading: list[Future[None]] = []
        # The first stretch is not judged, because MLflow is starting up beside it.
        self._watch_from = time.monotonic() + _SECONDS_TO_WATCH
        self._watched: tuple[float, float] | None = None

    def submit(self, task: Callable[..., Any], shared: _Shared, /, *arguments: Any) -> Future[Any]:
        if self._processes is None and self._cores_idle() and len(shared.pickled) < _MOST_BYTES:
            self._processes = ProcessPoolExecutor(
                self._slots - 1,
                timeout=_SECONDS_IDLE,
                initializer=signal.signal,
                initargs=(signal.SIGINT, signal.SIG_IGN),
                env=dict.fromkeys(_THREAD_LIMITS, str(self._threads)) | {"PYTHONWARNINGS": "ignore"},
            )
            self._loading = [self._processes.submit(_load, shared.pickled) for _ in range(self._slots - 1)]
        return self._executor.submit(self._run, task, shared, arguments)

    def close(self) -> None:
        self._loading = []
        if self._processes is not None:
            self._processes.shutdown(kill_workers=True)
            # Its semaphores sit in cycles, and would be reported as leaked after Ctrl-C.
            gc.collect()

    def _cores_idle(self) -> bool:
        now, used = time.monotonic(), time.process_time()
        if now < self._watch_from:
            return False
        earlier, self._watched, self._watch_from = self._watched, (now, used), now + _SECONDS_TO_WATCH
        return earlier is not None and used - earlier[1] < _BUSY_ENOUGH * self._slots * (now - earlier[0])

    def _run(self, task: Callable[..., Any], shared: _Shared, arguments: tuple[Any, ...]) -> Any:
        ready = self._loading and all(each.done() and not each.exception() for each in self._loading)
        if ready and self._free_processes.acquire(blocking=False):
            try:
                with suppress(BrokenExecutor):
                    return self._processes.submit(_call, task, shared.pickled, *arguments).result()
            finally:
                self._free_processes.release()
        return task(shared.value, *arguments)
