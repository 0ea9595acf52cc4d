import argparse
import hashlib
import threading
import zipfile
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from foldbook.cli import data as command
from foldbook.core.errors import UserError
from foldbook.data.studies import catalogue as studies
from foldbook.data.studies.catalogue import StudyData, catalogue, study_path
from foldbook.data.studies.downloads import download
from foldbook.workflows import data as study_data

CONTENT = {"a.csv": b"x,y\n1,2\n", "b b.csv": b"x\n3\n"}
TOY = StudyData(
    "toy",
    "A toy",
    "Simulated",
    "CC0",
    {name: hashlib.sha256(data).hexdigest() for name, data in CONTENT.items()},
)


class Publisher(SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.path != "/cut.zip":
            return super().do_GET()
        self.send_response(200)
        self.send_header("Content-Length", "1000")
        self.end_headers()
        return self.wfile.write(b"PK")

    def log_message(self, *_):
        pass


@pytest.fixture
def site(tmp_path, monkeypatch):
    """The address of a loopback server with the toy's files, loose and zipped."""
    root = tmp_path / "site"
    (root / "toy").mkdir(parents=True)
    with zipfile.ZipFile(root / "toy.zip", "w") as archive:
        for name, data in CONTENT.items():
            (root / "toy" / name).write_bytes(data)
            archive.writestr(f"inner folder/{name}", data)
        archive.writestr("../unwanted.txt", "x")
    (root / "page.zip").write_text("<html>Moved</html>")
    monkeypatch.setenv("FOLDBOOK_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Publisher, directory=root)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def kept():
    return {path.name: path.read_bytes() for path in studies.data_folder().rglob("*") if path.is_file()}


def run(*words):
    parser = argparse.ArgumentParser()
    command.add_arguments(parser)
    command.run(parser.parse_args(words))


@pytest.mark.parametrize("address", ["/toy.zip", "/toy/"])
def test_files_arrive_once_and_nothing_else_does(site, address):
    study = replace(TOY, url=site + address)
    assert len(download(study)) == 2
    assert kept() == CONTENT
    assert download(study) == []


def test_a_single_file_is_saved_under_the_catalogues_name(site):
    download(replace(TOY, url=f"{site}/toy/a.csv", files={"ours.csv": TOY.files["a.csv"]}))
    assert kept() == {"ours.csv": CONTENT["a.csv"]}


@pytest.mark.parametrize(
    ("address", "files", "message"),
    [
        ("/toy.zip", {**TOY.files, "a.csv": "0" * 64}, "expected hash"),
        ("/toy/", {**TOY.files, "b b.csv": "0" * 64}, "expected hash"),
        ("/toy.zip", {"c.csv": "0" * 64}, "no longer holds"),
        ("/gone.zip", TOY.files, "HTTP 404"),
        ("/cut.zip", TOY.files, "connection failed"),
        ("/page.zip", TOY.files, "complete zip archive"),
    ],
)
def test_a_failed_download_keeps_nothing(site, address, files, message):
    with pytest.raises(UserError, match=message):
        download(replace(TOY, url=site + address, files=files))
    assert kept() == {}


def test_an_edited_file_is_not_overwritten(site):
    TOY.folder.mkdir(parents=True)
    (TOY.folder / "a.csv").write_text("mine")
    with pytest.raises(UserError, match="never overwritten"):
        download(replace(TOY, url=f"{site}/toy.zip"))
    assert kept() == {"a.csv": b"mine"}


def test_the_commands_download_and_show_each_state(site, monkeypatch, capsys):
    entries = {
        "gone": replace(TOY, name="gone", url=f"{site}/gone.zip"),
        "toy": replace(TOY, url=f"{site}/toy.zip"),
    }
    monkeypatch.setattr(studies, "catalogue", lambda: entries)
    monkeypatch.setattr(study_data, "catalogue", lambda: entries)

    def state():
        capsys.readouterr()
        run("list")
        return next(line.split()[1] for line in capsys.readouterr().out.splitlines() if line.startswith("toy"))

    assert state() == "missing"
    with pytest.raises(UserError, match="404"):
        run("download", "all")
    assert "Credit: Simulated" in capsys.readouterr().out
    assert state() == "ready"
    (TOY.folder / "a.csv").unlink()
    assert state() == "partial"
    run("download", "toy", "--mirror", site)
    assert kept() == CONTENT
    (TOY.folder / "a.csv").write_text("edited")
    assert state() == "differs"


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("cervical/risk_factors_cervical_cancer.csv", "foldbook data download cervical"),
        ("amp_pd/train_peptides.csv", "kaggle.com"),
        ("amp_pd", "kaggle.com"),
        ("asah/asah.csv", "pROC"),
        ("cervicl/x.csv", "Did you mean 'cervical'"),
        ("penguins/pengins.csv", "Did you mean 'penguins.csv'"),
    ],
)
def test_a_missing_file_names_the_way_to_get_it(tmp_path, monkeypatch, name, message):
    monkeypatch.setenv("FOLDBOOK_DATA", str(tmp_path))
    with pytest.raises(UserError, match=message):
        study_path(name)


@pytest.mark.parametrize("study", catalogue().values(), ids=list(catalogue()))
def test_the_pinned_hashes_are_those_of_the_data(study, study_file):
    assert bool(study.url) != bool(study.manual)
    for name in study.files:
        assert study_file(f"{study.name}/{name}") == study_path(f"{study.name}/{name}")
    assert set(study.states().values()) == {"ready"}
