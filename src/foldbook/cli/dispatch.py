"""Finding the command, and turning a user's mistake into a message."""

import argparse
import gc
import importlib
import io
import os
import signal
import sys
from collections.abc import Sequence

from foldbook.cli.parser import Parser, require_read_options, require_settings
from foldbook.core.errors import UserError, did_you_mean, hide_library_warnings

COMMANDS = {
    "train": "cross-validate a model, fit it to all rows and save it",
    "explore": "describe a table before modelling it",
    "compare": "rank runs, and test whether their scores differ",
    "blend": "combine finished runs into a new run",
    "predict": "predict new rows with a saved model",
    "validate": "score a saved model on other data (external validation)",
    "explain": "show how much each feature contributes to each prediction",
    "plot": "draw one subject's visits and forecasts",
    "paper": "write the methods, tables and figures of a manuscript",
    "suggest": "choose the next experiments to do",
    "replay": "simulate rounds of suggestions on data with known results",
    "blocks": "test whether a group of features improves the score",
    "roc": "ROC curves, confidence intervals and tests for columns of a table",
    "data": "list and download the studies' data",
    "record": "add finished runs to MLflow, if they are missing there",
    "ui": "browse your runs in the MLflow UI",
}
# These commands take the settings of `train`, but not all of them.
_UNUSED = {
    "explore": "features model cv baseline tune seed metric jobs scheduler output_dir name postprocess report tracking",
    "replay": "cv baseline scheduler report",
    "blocks": "baseline scheduler output_dir name report tracking",
}


def main(argv: Sequence[str] | None = None) -> None:
    arguments = list(sys.argv[1:] if argv is None else argv)
    # Libraries make a million objects as they load, and the collector would sweep them again and again.
    gc.set_threshold(200_000)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    debugging = bool(os.environ.get("FOLDBOOK_DEBUG"))
    if not debugging and not sys.warnoptions:
        hide_library_warnings()
    try:
        run_command(arguments)
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough.
        os._exit(1)
    except (UserError, OSError, MemoryError) as error:
        if debugging:
            raise
        from foldbook.report.terminal import say

        say(f"Error: {_message(error)}", style="red", stderr=True)
        sys.exit(1)
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        sys.stdout.flush()
        # A normal exit would wait for the fits in other threads. The recorder's process closes the run.
        os._exit(130)
    finally:
        gc.freeze()


def _message(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "The memory has run out. Use fewer rows or columns, or train with jobs=1."
    return f"{error.filename}: {error.strerror}." if isinstance(error, OSError) and error.filename else str(error)


def run_command(arguments: list[str]) -> None:
    name = arguments[0] if arguments else "--help"
    if name in ("-h", "--help"):
        print("usage: foldbook COMMAND [--help] ...\n")
        print("\n".join(f"  {command:10}{purpose}" for command, purpose in COMMANDS.items()))
    elif name == "--version":
        from importlib.metadata import version

        print(version("foldbook"))
    elif name not in COMMANDS:
        raise UserError(f"There is no command '{name}'. {did_you_mean(name, COMMANDS)}")
    else:
        command = importlib.import_module(f"foldbook.cli.{name}")
        parser = Parser(
            f"foldbook {name}",
            description=COMMANDS[name],
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        command.add_arguments(parser)
        # Options may stand between settings, except where a command has subcommands, which argparse forbids.
        parse = parser.parse_args if name == "data" else parser.parse_intermixed_args
        parsed = parse(arguments[1:])
        require_settings(parsed, unused=_UNUSED.get(name, "").split(), command=name)
        require_read_options(parsed)
        command.run(parsed)
