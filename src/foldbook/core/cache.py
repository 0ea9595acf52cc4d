"""The user's cache folder. Nothing depends on it: what is missing there is made again."""

import os
import zlib
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from foldbook.core.outputs import WriteError, whole_file


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("FOLDBOOK_CACHE") or user_cache_path("foldbook"))


def cached_bytes(name: str, make: Callable[[], bytes], *, library: str) -> bytes:
    """What `make` gives, which is slow and changes only with the version of `library`."""
    file = cache_folder() / f"{library}-{version(library)}-{name}"
    with suppress(OSError):
        stored = file.read_bytes()
        if stored[:4] == _checksum(stored[4:]):
            return stored[4:]
    content = make()
    with suppress(WriteError, OSError), whole_file(file) as arriving:
        arriving.write(_checksum(content) + content)
    return content


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(4)
