"""The process behind `Recorder`: takes calls on standard input and answers on standard output."""

import gc
import os
import pickle
import sys
from contextlib import suppress
from functools import partial
from typing import Any

from foldbook.tracking.database import tracking_uri
from foldbook.tracking.failures import CircuitBreaker


def main() -> None:
    # Loading MLflow makes a million objects that all stay, so sweeping them is wasted time.
    gc.set_threshold(2_000_000)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    from foldbook.tracking.model_files import model_files
    from foldbook.tracking.run_reader import RunReader
    from foldbook.tracking.run_writer import RunWriter

    writer, breaker = RunWriter(tracking_uri(), owner=int(sys.argv[1])), CircuitBreaker()
    reader = RunReader(writer.uri, lambda: writer.client)
    others: dict[str, Any] = {"model_files": model_files, "try_again": breaker.reset}
    # The pipe closes when the owner ends, however it ends.
    with suppress(EOFError, pickle.UnpicklingError, BrokenPipeError):
        while True:
            method, arguments, options = pickle.load(sys.stdin.buffer)
            # Only writes are skipped after a slow failure. Model files need no store, and a user is waiting for a read.
            if function := getattr(writer, method, None):
                answer = breaker.attempt(partial(function, *arguments, **options))
            else:
                function = others.get(method) or getattr(reader, method)
                answer = CircuitBreaker().attempt(partial(function, *arguments, **options))
            pickle.dump(answer, answers)
            answers.flush()
    for run_id in list(writer.open_runs):
        breaker.attempt(partial(writer.end_run, run_id, "KILLED"))
    # Everything is written, and unloading MLflow takes half a second.
    os._exit(0)


if __name__ == "__main__":
    main()
