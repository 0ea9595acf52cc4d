"""When the store fails: what to say, and how long to leave it alone."""

import time
from collections.abc import Callable
from typing import Any

from foldbook.core.errors import UserError
from foldbook.core.passwords import without_password

_SLOW_FAILURE_SECONDS = 3
_REST_FOR_EACH_SECOND = 5


class CircuitBreaker:
    """After a slow failure, calls fail at once for a while. Otherwise each trial would wait for a lost server."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._resting_until, self._failure = 0.0, ""

    def attempt(self, call: Callable[[], Any]) -> tuple[bool, Any]:
        """Whether the call succeeded, and its result or the failure."""
        started = time.monotonic()
        if started >= self._resting_until:
            try:
                return True, call()
            except Exception as error:
                self._failure = cause_of(error)
            if (spent := time.monotonic() - started) > _SLOW_FAILURE_SECONDS:
                self._resting_until = time.monotonic() + _REST_FOR_EACH_SECOND * spent
        return False, self._failure


def cause_of(error: BaseException) -> str:
    """The system's own words where there are any: MLflow wraps "Connection refused" in five other errors."""
    inner: BaseException | None = error
    while inner is not None:
        if isinstance(inner, ConnectionError | TimeoutError):
            return f"its server does not answer ({inner.strerror or inner}). Check MLFLOW_TRACKING_URI and the server."
        inner = inner.__cause__ or inner.__context__
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}. MLFLOW_TRACKING_URI can name a store elsewhere."
    if isinstance(error, ModuleNotFoundError):
        return f"the address in MLFLOW_TRACKING_URI needs the Python module {error.name}. Install it."
    words = str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}".splitlines()[0]
    # MLflow quotes the address, with its password.
    return without_password(words)
