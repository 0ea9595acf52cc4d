from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOKS = sorted(Path(__file__).parents[2].glob("notebooks/*.ipynb"))


@pytest.mark.slow
@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_it_runs_with_no_download(path, workdir, monkeypatch):
    monkeypatch.setenv("FOLDBOOK_DATA", str(workdir / "no data"))
    notebook = NotebookClient(nbformat.read(path, as_version=4), timeout=300).execute()
    assert any(cell.get("outputs") for cell in notebook.cells)
