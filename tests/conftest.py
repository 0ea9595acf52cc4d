import os
import tempfile
from pathlib import Path

import pytest

os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
os.environ.pop("MLFLOW_TRACKING_URI", None)
# Tests change folder, so a relative path would go stale.
STUDY_DATA = Path(os.environ.get("FOLDBOOK_DATA", "data")).resolve()
os.environ["FOLDBOOK_DATA"] = str(STUDY_DATA)
CACHE = tempfile.TemporaryDirectory()
os.environ["FOLDBOOK_CACHE"] = CACHE.name


@pytest.fixture(scope="session")
def study_file():
    """The path of a file of study data; skips the test where it is absent."""

    def find(name):
        if not (STUDY_DATA / name).exists():
            pytest.skip(f"needs the study file {name} under FOLDBOOK_DATA")
        return STUDY_DATA / name

    return find
