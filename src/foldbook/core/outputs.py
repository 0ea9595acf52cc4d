"""Files that a command writes: none replaces a user's unasked, and each appears whole or not at all."""

import itertools
import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import BinaryIO

from foldbook.core.errors import UserError

DEFAULT_FOLDER = "outputs"


def refuse_existing(path: Path, *, force: bool = False) -> None:
    if path.exists() and not force:
        raise UserError(f"{path} exists. Choose another name with -o, or replace it with --force.")


def dated_names(name: str) -> Iterator[str]:
    """Names for a new output, to be tried in turn: the time and `name`, and then the same with _2, _3."""
    stem = f"{datetime.now():%Y-%m-%d_%H%M%S}_" + re.sub(r"[^\w.=-]+", "_", name)[:60]
    return itertools.chain([stem], (f"{stem}_{number}" for number in itertools.count(2)))


@contextmanager
def whole_file(path: Path) -> Iterator[BinaryIO]:
    """A hidden draft that replaces `path` if the block ends without an error."""
    draft = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise UserError(f"{path} cannot be written: {error.strerror or error}.") from None
    finally:
        if draft.exists():
            draft.unlink()
