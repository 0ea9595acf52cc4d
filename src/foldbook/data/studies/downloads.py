"""Fetching a study's files from their publisher."""

import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from foldbook.core.errors import UserError, some
from foldbook.data.studies.catalogue import StudyData, file_state

_TIMEOUT_SECONDS = 30


def download(
    study: StudyData, *, mirror: str | None = None, progress: Callable[[str], object] = lambda name: False
) -> list[Path]:
    """Fetch the files that are missing, and return their paths. Only files with the pinned hash are kept.

    Args:
        study: An entry of the catalogue.
        mirror: The address of a copy of a data folder, to use in place of the publisher.
        progress: Makes a bar, of the kind that pooch takes, for the name of a download.
    """
    states = study.states()
    if changed := [name for name, state in states.items() if state == "differs"]:
        raise UserError(
            f"In {study.folder}, {some(changed)} is not as published. It is never overwritten: "
            "move it away and download again."
        )
    wanted = [name for name, state in states.items() if state == "missing"]
    url = f"{mirror.rstrip('/')}/{study.name}/" if mirror else study.url
    if not wanted:
        return []
    if url is None:
        raise UserError(f"{study.name} cannot be downloaded for you. {study.how_to_get}")
    try:
        study.folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".download-", dir=study.folder.parent) as folder:
            staging = Path(folder)
            if url.endswith(".zip"):
                _unpack(_fetch(url, staging / "archive.zip", study, progress(study.name)), wanted, url)
            else:
                for name in wanted:
                    _fetch(url + quote(name) if url.endswith("/") else url, staging / name, study, progress(name))
            if wrong := [name for name in wanted if file_state(staging / name, study.files[name]) != "ready"]:
                raise UserError(
                    f"From {url}, {some(wrong)} does not have the expected hash, so nothing was kept. "
                    "The download was damaged, or the publisher has changed the data."
                )
            return [(staging / name).replace(study.folder / name) for name in wanted]
    except OSError as error:
        raise UserError(
            f"{study.folder} cannot be written: {error.strerror}. Set FOLDBOOK_DATA to another folder."
        ) from None


def _fetch(url: str, path: Path, study: StudyData, bar: object) -> Path:
    import pooch
    import requests

    try:
        pooch.HTTPDownloader(progressbar=bar, chunk_size=1 << 14, timeout=_TIMEOUT_SECONDS)(url, path, None)
    except requests.RequestException as error:
        answer = error.response
        cause = "the connection failed" if answer is None else f"the answer was HTTP {answer.status_code}"
        raise UserError(
            f"{url} could not be downloaded: {cause}. Try again later, or get it another way and put "
            f"{some(study.files)} into {study.folder}."
        ) from None
    return path


def _unpack(path: Path, wanted: Iterable[str], url: str) -> None:
    """Members are found by their last name and written under ours, so an archive chooses no path."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = {PurePosixPath(member).name: member for member in archive.namelist()}
            for name in wanted:
                if name not in members:
                    raise UserError(f"{url} no longer holds '{name}', so nothing was kept.")
                with archive.open(members[name]) as packed, path.with_name(name).open("wb") as file:
                    shutil.copyfileobj(packed, file)
    except (zipfile.BadZipFile, zlib.error):
        raise UserError(f"{url} did not give a complete zip archive. Try again later.") from None
