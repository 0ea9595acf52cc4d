"""A predictor on disk. The file is a pickle, and so is code: load only what you trust."""

import json
import pickle
from pathlib import Path

import cloudpickle

from foldbook.core.errors import UserError
from foldbook.core.formats import FORMAT_VERSION, require_readable
from foldbook.core.settings import see_working_folder
from foldbook.core.versions import library_versions
from foldbook.training.predictor import Predictor

_PICKLE = "predictor.pkl"
_MANIFEST = "foldbook.json"


def save_predictor(predictor: Predictor, folder: Path) -> None:
    folder.mkdir(parents=True)
    with (folder / _PICKLE).open("wb") as file:
        cloudpickle.dump(predictor, file)
    manifest = {"format_version": FORMAT_VERSION, "versions": library_versions()}
    (folder / _MANIFEST).write_text(json.dumps(manifest, indent=2), encoding="utf-8")


def load_predictor(folder: Path) -> Predictor:
    try:
        manifest = json.loads((folder / _MANIFEST).read_text(encoding="utf-8"))
    except (OSError, ValueError) as error:
        raise UserError(f"{folder} holds no whole foldbook model ({error}).") from error
    require_readable(manifest.get("format_version"), what=f"The model in {folder}")
    see_working_folder()
    try:
        with (folder / _PICKLE).open("rb") as file:
            predictor: Predictor = pickle.load(file)
    except Exception as error:
        here = library_versions()
        changed = [
            f"{name} {version} (here {here.get(name, 'absent')})"
            for name, version in manifest["versions"].items()
            if here.get(name) != version
        ]
        advice = (
            f"It was saved with {', '.join(changed)}. Install those versions, or train it again from its config.yaml."
            if changed
            else "The libraries are the same, so the file is damaged or needs code that is not installed."
        )
        raise UserError(
            f"The model in {folder} cannot be loaded ({type(error).__name__}: {error}). {advice}"
        ) from error
    return predictor
