"""Recording runs without waiting for MLflow.

Importing MLflow and opening its store take longer than training on a small table, so a second process does
both meanwhile. It also outlives a killed run for long enough to mark it as killed.
"""

import atexit
import os
import pickle
import subprocess
import sys
from collections.abc import Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from foldbook.core.errors import UserError
from foldbook.core.orphans import MARK
from foldbook.tracking.database import database_file, tracking_uri

if TYPE_CHECKING:
    from foldbook.tracking.model_files import ModelDescription


class TrackingError(UserError):
    """The store could not be reached or written."""


class Line:
    """Makes calls in another process, in order. An argument may be an earlier call's future."""

    def __init__(self, calls: IO[bytes], answers: IO[bytes]) -> None:
        self._out, self._in = calls, answers
        self._calls = ThreadPoolExecutor(1)
        self._used = False

    def call(self, method: str, /, *arguments: Any, **options: Any) -> Future[Any]:
        self._used = True
        return self._calls.submit(self._exchange, method, arguments, options)

    def _exchange(self, method: str, arguments: tuple[Any, ...], options: Mapping[str, Any]) -> Any:
        call = (method, [*map(_result, arguments)], {name: _result(value) for name, value in options.items()})
        try:
            pickle.dump(call, self._out)
            self._out.flush()
            succeeded, answer = pickle.load(self._in)
        except (OSError, EOFError) as error:
            raise TrackingError("the process that writes to MLflow has ended.") from error
        if not succeeded:
            raise TrackingError(answer[:400])
        return answer


class Recorder(Line):
    """A line to a process of its own, which holds MLflow."""

    def __init__(self, uri: str) -> None:
        self._file, self._had_file = database_file(uri), False
        self._process = subprocess.Popen(
            # -P keeps the user's own files from standing in for libraries.
            [sys.executable, "-P", "-m", "foldbook.tracking.recorder_process", str(os.getpid())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            # The address may hold a password, which an argument would show in the process list.
            env={name: value for name, value in os.environ.items() if name != MARK} | {"MLFLOW_TRACKING_URI": uri},
        )
        assert self._process.stdin and self._process.stdout
        super().__init__(self._process.stdin, self._process.stdout)
        atexit.register(self.close)

    def _exchange(self, method: str, arguments: tuple[Any, ...], options: Mapping[str, Any]) -> Any:
        try:
            return super()._exchange(method, arguments, options)
        finally:
            self._had_file = bool(self._file and self._file.exists())

    @property
    def usable(self) -> bool:
        """Not once its database has been removed, which it would go on using."""
        return self._process.poll() is None and not (self._had_file and self._file and not self._file.exists())

    def close(self) -> None:
        if not self._used:
            self._process.kill()
        self._calls.shutdown()
        with suppress(OSError, ValueError):
            self._process.communicate()


def _result(value: Any) -> Any:
    return value.result() if isinstance(value, Future) else value


_recorders: dict[tuple[int, Path, str], Recorder] = {}
_borrowed: list[Line] = []


def borrow_recorder(calls: IO[bytes], answers: IO[bytes]) -> Line:
    """From now on, record through the process at the other end of these pipes."""
    _borrowed[:] = [Line(calls, answers)]
    return _borrowed[0]


def recorder() -> Line:
    """This process's recorder for the working folder and tracking address. Asking for it starts it."""
    if _borrowed:
        return _borrowed[0]
    place = (os.getpid(), Path.cwd(), tracking_uri())
    if place not in _recorders or not _recorders[place].usable:
        for (pid, *_), earlier in _recorders.items():
            if pid == os.getpid():
                earlier.close()
        _recorders.clear()
        _recorders[place] = Recorder(tracking_uri())
    return _recorders[place]


class TrackedRun:
    """An MLflow run. Only `id`, `adopt`, `wait` and `finish` wait for the store."""

    def __init__(
        self,
        *,
        experiment: str,
        name: str,
        params: Mapping[str, Any],
        tags: Mapping[str, Any] | None = None,
        parent: "TrackedRun | None" = None,
        started: float | None = None,
    ) -> None:
        self.experiment = experiment
        self._recorder = recorder()
        if parent is None:
            self._recorder.call("try_again")
        self._id: Future[str] = self._recorder.call(
            "start_run",
            experiment=experiment,
            name=name,
            # As text: a setting may hold an object of a class that only this process knows, as in a notebook.
            params={key: str(value) for key, value in params.items()},
            tags=tags or {},
            parent=parent and parent._id,
            started=started,
        )
        self._pending: list[Future[Any]] = [self._id]

    @property
    def id(self) -> str | None:
        """None if the store could not be reached."""
        return None if self._id.exception() else self._id.result()

    def log(self, **metrics_params_and_tags: Any) -> None:
        """See `RunWriter.log`."""
        self._pending.append(self._recorder.call("log", self._id, **metrics_params_and_tags))

    def log_data(self, **table: Any) -> None:
        """See `RunWriter.log_data`."""
        self._pending.append(self._recorder.call("log_data", self._id, **table))

    def model_files(self, description: "ModelDescription") -> Future[dict[str, bytes]]:
        """What makes a saved predictor an MLflow model. If it could not be made, `wait` says so."""
        self._pending.append(self._recorder.call("model_files", description))
        return self._pending[-1]

    def log_model(self, folder: Path, *, metrics: Mapping[str, float | None]) -> None:
        """See `RunWriter.log_model`."""
        self._pending.append(self._recorder.call("log_model", self._id, folder.absolute(), metrics=metrics))

    def upload(self, paths: list[Path]) -> None:
        self._pending.append(self._recorder.call("upload", self._id, [path.absolute() for path in paths]))

    def adopt(self, *, study: str, names: list[str]) -> set[str]:
        """See `RunWriter.adopt`. Nothing is adopted if the store could not be reached."""
        adopted = self._recorder.call("adopt", self._id, study=study, names=names)
        return set() if adopted.exception() else set(adopted.result())

    def end(self, status: str = "FINISHED") -> None:
        self._pending.append(self._recorder.call("end_run", self._id, status))

    def wait(self) -> None:
        """Until everything is recorded. Raises TrackingError for the first thing that was not."""
        while self._pending:
            self._pending.pop(0).result()

    def finish(self) -> None:
        """Mark the run as finished, but only if everything was recorded."""
        self.wait()
        self.end()
        self.wait()


@contextmanager
def ended_on_error(run: TrackedRun) -> Iterator[TrackedRun]:
    try:
        yield run
    except BaseException as error:
        run.log(tags={"error": str(error) or type(error).__name__})
        run.end("FAILED" if isinstance(error, Exception) else "KILLED")
        raise
