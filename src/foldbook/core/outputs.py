"""Files that a command writes. Each appears complete or not at all, and replaces another only on request."""

import errno
import itertools
import os
import re
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import BinaryIO

from foldbook.core.errors import UserError

DEFAULT_FOLDER = "outputs"


class WriteError(UserError):
    """The disk is full, or the folder cannot be written."""


def refuse_existing(path: Path, *, force: bool = False) -> None:
    if path.exists() and not force:
        raise _taken(path)


def _taken(path: Path) -> UserError:
    return UserError(f"{path} exists. Choose another name with -o, or replace it with --force (in Python, force=True).")


def plain_name(name: str) -> str:
    """As part of a file's name on any system."""
    return re.sub(r"[^\w.=-]+", "_", name)[:60].rstrip(".")


def output_for(source: Path, kind: str) -> Path:
    """The default output in the working folder: `week.1.csv.gz` gives `week.1_<kind>.csv`."""
    stem = re.sub(r"(?i)(\.[a-z]+)?(\.(gz|bz2|xz|zst|zip))?$", "", source.name, count=1)
    return Path(f"{stem}_{kind}.csv")


def dated_names(name: str) -> Iterator[str]:
    """Names for a new output, to be tried in turn: the time and `name`, and then the same with _2, _3."""
    stem = f"{datetime.now():%Y-%m-%d_%H%M%S}_{plain_name(name)}"
    return itertools.chain([stem], (f"{stem}_{number}" for number in itertools.count(2)))


@contextmanager
def new_output(name: str, *, suffix: str = "") -> Iterator[Path]:
    """A new folder under outputs/, or with a `suffix` an empty file. No other process can get the same one."""
    parent = Path(DEFAULT_FOLDER)
    with _writing(parent):
        parent.mkdir(exist_ok=True)
        for path in (parent / f"{stem}{suffix}" for stem in dated_names(name)):
            with suppress(FileExistsError):
                path.touch(exist_ok=False) if suffix else path.mkdir()
                break
    try:
        yield path
    except BaseException:
        # A folder that already holds a result stays.
        with suppress(OSError):
            path.unlink() if suffix else path.rmdir()
        raise


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    """Names the folder and the fix when a run's files cannot be written."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        fix = "Free some space, or set" if error.errno in (errno.ENOSPC, errno.EDQUOT) else "Set"
        cause = os.strerror(error.errno) if error.errno else error
        raise WriteError(f"Cannot write to {folder}: {cause}. {fix} output_dir to another folder.") from error


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise WriteError(f"{path} cannot be written: {error.strerror or error}.") from None


@contextmanager
def whole_file(path: Path) -> Iterator[BinaryIO]:
    """A hidden draft that replaces `path` if the block ends without an error."""
    draft = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with _writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            with draft.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
    finally:
        if draft.exists():
            draft.unlink()


def write_together(files: dict[Path, bytes], *, force: bool) -> None:
    """Nothing is replaced until all are written. The last file marks the set as whole, so it arrives last."""
    first, last = next(iter(files)), next(reversed(files))
    with ExitStack() as drafts:
        for path, content in reversed(files.items()):
            refuse_existing(path, force=force)
            draft = drafts.enter_context(whole_file(path))
            draft.write(content)
            draft.flush()
        try:
            # Of two processes that write to one place, only one passes this.
            first.touch(exist_ok=force)
        except FileExistsError:
            raise _taken(first) from None
        last.unlink(missing_ok=True)
