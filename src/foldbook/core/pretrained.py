"""Pretrained weights, held by reference: a name on the Hugging Face hub or a local folder, and a revision."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

from foldbook.core.errors import UserError, describe, some

_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")


@dataclass(frozen=True)
class Pretrained:
    """`revision` is a commit on the hub, or a hash of the `files` of a local folder."""

    source: str
    revision: str
    files: tuple[str, ...]
    local: bool

    @classmethod
    def find(cls, source: object, revision: object, files: Sequence[str], *, setting: str) -> Self:
        """A folder comes first, then the hub's cache on this machine. Only then is the hub contacted."""
        if not isinstance(source, str) or not source:
            raise UserError(f"{setting} must be a folder, or a name on the Hugging Face hub; not {source!r}.")
        if (folder := Path(source).expanduser()).is_dir():
            found = cls(str(folder.resolve()), _hash_of(folder, files), tuple(files), local=True)
            if revision is not None and not found.revision.startswith(str(revision)):
                raise UserError(f"The model in {folder} has the revision {found.revision}, not {revision}.")
            return found
        if not _HUB_NAME.fullmatch(source):
            raise UserError(f"{setting}: '{source}' is not a folder, and not a hub name of the form owner/model.")
        snapshot = _snapshot(source, None if revision is None else str(revision), files)
        return cls(source, snapshot.name, tuple(files), local=False)

    def folder(self) -> Path:
        """Where exactly these weights are. A local folder may have moved to the working folder."""
        if not self.local:
            return _snapshot(self.source, self.revision, self.files)
        source = Path(self.source)
        for folder in (source, Path(source.name)):
            if not _lacking(folder, self.files) and _hash_of(folder, self.files) == self.revision:
                return folder
        raise UserError(
            f"This model needs the pretrained weights that were in {source} (revision {self.revision}). They are "
            f"missing or have changed. Put them back, or copy them to '{source.name}' in the working folder."
        )

    def __str__(self) -> str:
        return f"{Path(self.source).name if self.local else self.source}, revision {self.revision}"


def _snapshot(name: str, revision: str | None, files: Sequence[str]) -> Path:
    from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache

    # The environment variable would come too late if the library is already loaded.
    constants.HF_HUB_DISABLE_TELEMETRY = True
    try:
        for file in files:
            cached = try_to_load_from_cache(name, file, revision=revision)
            path = cached if isinstance(cached, str) else hf_hub_download(name, file, revision=revision)
            snapshot = Path(path).parents[file.count("/")]
            # A branch may move between two downloads.
            revision = snapshot.name
    except Exception as error:
        raise UserError(
            f"The pretrained model {name} is not on this machine, and its {file} could not be downloaded. Check the "
            f"name and the connection, or name a folder that holds {some(files, most=8)}. ({describe(error)})"
        ) from error
    return snapshot


def _lacking(folder: Path, files: Sequence[str]) -> list[str]:
    return [file for file in files if not (folder / file).is_file()]


def _hash_of(folder: Path, files: Sequence[str]) -> str:
    if lacking := _lacking(folder, files):
        raise UserError(f"The folder {folder} is not a complete pretrained model: it lacks {some(lacking, most=8)}.")
    paths = [(folder / file).resolve() for file in files]
    digests = (_digest(path, path.stat().st_size, path.stat().st_ctime_ns) for path in paths)
    return hashlib.sha256(b"".join(digests)).hexdigest()[:16]


@cache
def _digest(path: Path, *state: int) -> bytes:
    """Every fold asks, so a file is read again only if its `state` has changed."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
