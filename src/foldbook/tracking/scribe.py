"""The process behind `Recorder`: takes calls on standard input and answers on standard output."""

import gc
import os
import pickle
import sys
from contextlib import suppress


def main() -> None:
    gc.set_threshold(200_000)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    from foldbook.tracking import flavor
    from foldbook.tracking.store import Store

    store = Store(sys.argv[1], owner=int(sys.argv[2]))
    # The pipe closes when the owner ends, however it ends.
    with suppress(EOFError, pickle.UnpicklingError, BrokenPipeError):
        while True:
            method, arguments, options = pickle.load(sys.stdin.buffer)
            function = flavor.describe_model if method == "describe_model" else getattr(store, method)
            try:
                answer = (True, function(*arguments, **options))
            except Exception as error:
                answer = (False, f"{type(error).__name__}: {error}")
            pickle.dump(answer, answers)
            answers.flush()
    store.abandon()
    # Everything is written, and unloading MLflow takes half a second.
    os._exit(0)


if __name__ == "__main__":
    main()
