"""A predictor on disk. It holds a pickle, and so is code: load only what you trust."""

import json
import warnings
from pathlib import Path

from foldbook.core.dataset import Dataset
from foldbook.core.errors import FoldbookWarning, UserError, describe
from foldbook.core.formats import FORMAT_VERSION, require_readable
from foldbook.core.settings import see_working_folder
from foldbook.core.versions import library_versions
from foldbook.predictors.predictor import Predictor
from foldbook.runs import probe
from foldbook.runs.migration import read_model
from foldbook.runs.pickling import Pickler

_PICKLE = "predictor.pkl"
_MANIFEST = "foldbook.json"


class ChangedPredictionsWarning(FoldbookWarning):
    """A model was saved with other library versions, and may not predict what it did then."""


def save_predictor(predictor: Predictor, data: Dataset, folder: Path) -> None:
    """`data` holds the rows that it was fitted on."""
    folder.mkdir(parents=True)
    with (folder / _PICKLE).open("wb") as file:
        Pickler(file, folder).dump(predictor)
    probe.save_probe(predictor, data, folder)
    manifest = {"format_version": FORMAT_VERSION, "versions": library_versions()}
    (folder / _MANIFEST).write_text(json.dumps(manifest, indent=2), encoding="utf-8")


def load_predictor(folder: Path) -> Predictor:
    try:
        manifest = json.loads((folder / _MANIFEST).read_text(encoding="utf-8"))
    except (OSError, ValueError) as error:
        raise UserError(f"{folder} holds no complete foldbook model ({error}).") from error
    require_readable(manifest.get("format_version"), what=f"The model in {folder}")
    here = library_versions()
    others = {name: version for name, version in manifest["versions"].items() if here.get(name) != version}
    see_working_folder()
    try:
        with (folder / _PICKLE).open("rb") as file:
            predictor: Predictor = read_model(file, folder, manifest["format_version"])
    except Exception as error:
        advice = "The libraries are the same, so the file is damaged or needs code that is not installed."
        raise UserError(
            f"The model in {folder} cannot be loaded ({describe(error)}). {_advice(others) if others else advice}"
        ) from error
    if others and (doubt := _doubt(predictor, folder, others)):
        warnings.warn(f"The model in {folder} {doubt}. {_advice(others)}", ChangedPredictionsWarning, stacklevel=2)
    return predictor


def _doubt(predictor: Predictor, folder: Path, others: dict[str, str]) -> str | None:
    if not (folder / probe.ROWS).exists():
        # foldbook's own tests show that its releases predict alike.
        return "has no test rows, so its predictions cannot be checked" if set(others) - {"foldbook"} else None
    try:
        changed, rows = probe.changed_predictions(predictor, folder)
    except Exception as error:
        return f"fails on its test rows ({describe(error)})"
    return f"predicts differently than when it was saved, for {changed} of {rows} test rows" if changed else None


def _advice(others: dict[str, str]) -> str:
    here = library_versions()
    listed = ", ".join(f"{name} {version} (here {here.get(name, 'absent')})" for name, version in others.items())
    return f"It was saved with {listed}. Install those versions, or train it again from its config.yaml."
