import gzip
import io
import pickle
import zipfile
from datetime import date, datetime

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from rdkit import Chem

from foldbook.core.errors import UserError
from foldbook.data.cells import read_as
from foldbook.data.cohort.submission import as_plain_submission
from foldbook.data.reading.files import read_batches, read_described, read_table
from foldbook.data.table import load_frame, load_table

RNG = np.random.default_rng(0)
TRIAL = pd.DataFrame(
    {
        "SEX": np.tile([1.0, 2, 2, 9], 10),
        "DRINKS": np.r_[0, 0, 3, 98, RNG.integers(1, 60, 36)].astype(float),
        "DOSE": np.tile([1.0, 2], 20),
        "Y": RNG.normal(size=40).round(2),
    }
)
LABELS = {
    "SEX": {1: "male", 2: "female", 9: "no answer"},
    "DRINKS": {0: "never", 98: "refused"},
    "DOSE": {1: "500 mg", 2: "1 g"},
}


@pytest.fixture
def trial(tmp_path):
    missing = {"SEX": [9], "DRINKS": [{"lo": 97, "hi": 99}]}
    pyreadstat.write_sav(
        TRIAL,
        path := tmp_path / "t.sav",
        column_labels={"Y": "Pain"},
        variable_value_labels=LABELS,
        missing_ranges=missing,
    )
    return path


def cells(values):
    return values.astype(object).where(values.notna(), None).tolist()


@pytest.mark.parametrize(("suffix", "writer"), [("sav", "sav"), ("por", "por"), ("dta", "dta"), ("xpt", "xport")])
def test_numbers_words_and_dates(tmp_path, suffix, writer):
    days, moments = [date(1953, 10, 2), date(2024, 2, 29)], [datetime(2020, 1, 2, 3, 4, 5)] * 2
    frame = pd.DataFrame({"X": [1.5, None], "WORD": ["a", "b"], "DAY": days, "AT": moments})
    getattr(pyreadstat, f"write_{writer}")(frame, path := tmp_path / f"t.{suffix}")
    table = read_table(path)
    assert (cells(table["X"]), cells(table["WORD"])) == ([1.5, None], ["a", "b"])
    assert (table["DAY"].dt.date.tolist(), table["AT"].tolist()) == (days, moments)
    pd.testing.assert_frame_equal(pd.concat(read_batches(path, rows=1)), table)


def test_stata_periods_floats_and_labels(tmp_path):
    starts = pd.to_datetime(["1955-01-01", "2010-07-01"])
    frame = pd.DataFrame({"m": starts, "q": starts, "x": np.float32([5.1, 0.3]), "n": pd.Categorical(["2.5", "10"])})
    frame.to_stata(tmp_path / "t.dta", write_index=False, convert_dates={"m": "tm", "q": "tq"})
    assert read_table(tmp_path / "t.dta").to_numpy().T.tolist() == [[*starts], [*starts], [5.1, 0.3], [2.5, 10]]


def test_labels_and_declared_missing_values(trial):
    data = load_table(path=trial, target="Y", group="none")
    assert cells(data.frame["SEX"][:4]) == ["male", "female", "female", None]
    assert cells(data.frame["DRINKS"][:4]) == [0, 0, 3, None]
    assert cells(data.frame["DOSE"][:2]) == ["500 mg", "1 g"]
    assert data.readings["Y"].title == "Pain" and any("11 cells" in note for note in data.notes)
    assert load_table(path=trial, target="DOSE", task="regression", group="none").y[:2, 0].tolist() == [1, 2]


def test_new_rows_give_the_code_or_the_label(trial, tmp_path):
    readings = read_described(trial).readings
    (tmp_path / "new.csv").write_text("SEX,DRINKS\n1,never\nfemale,4\n9,refused\nno answer,99\n")
    given = pd.read_csv(tmp_path / "new.csv")
    for new in (given, read_table(tmp_path / "new.csv", stored=readings.get)):
        assert cells(read_as(new["SEX"], readings["SEX"])) == ["male", "female", None, None]
        assert cells(read_as(new["DRINKS"], readings["DRINKS"])) == [0, 4, None, None]
    assert cells(read_as(pd.Series([2.0, np.nan]), readings["SEX"])) == ["female", None]
    # Every value of these rows has a label, but the model knows numbers.
    pyreadstat.write_sav(TRIAL[:2], tmp_path / "new.sav", variable_value_labels=LABELS)
    assert read_table(tmp_path / "new.sav", stored=readings.get)["DRINKS"].tolist() == [0, 0]
    TRIAL.to_csv(tmp_path / "codes.csv", index=False)
    assert read_table(trial, stored=read_described(tmp_path / "codes.csv").readings.get)["DOSE"][:2].tolist() == [1, 2]


@pytest.mark.parametrize(("name", "pack"), [("t.sdf", bytes), ("t.sdf.gz", gzip.compress)])
def test_a_bad_sdf_record_keeps_its_row_and_is_reported(tmp_path, name, pack):
    blocks = [Chem.MolToMolBlock(Chem.MolFromSmiles(smiles)) for smiles in ("CCO", "C[C@H](N)C(=O)O")]
    blocks.insert(1, "broken\n\n\nM  END\n")
    text = "".join(f"{block}>  <pIC50>  ({at})\n{at}.5\n\n$$$$\n" for at, block in enumerate(blocks))
    (tmp_path / name).write_bytes(pack(text.replace("\n", "\r\n").encode()))
    notes = []
    table = read_table(tmp_path / name, on_note=notes.append)
    assert cells(table["smiles"]) == ["CCO", None, "C[C@H](N)C(=O)O"] and table["pIC50"].tolist() == [0.5, 1.5, 2.5]
    assert "1 of 3 records" in notes[0] and "2" in notes[0]


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (pickle.dumps([1]), "t.csv", "pickle"),
        (b'[{"a": 1}]', "t.txt", "JSON"),
        (gzip.compress(b"$FL2@(#) SPSS"), "t.sav.gz", "SPSS file. Unpack"),
        (b"<stata_dta>", "t.dat", r"end in \.dta"),
        (np.random.default_rng(0).bytes(900), "t.bin", "binary file"),
        (b"a,b\n1,2\n", "t.sav", r"as a \.sav file"),
        (b"HEADER RECORD*******MEMBER" * 2, "t.xpt", "several tables"),
    ],
    ids=range(7),
)
def test_another_format_is_named(read, content, name, message):
    with pytest.raises(UserError, match=message) as error:
        read(content, name=name)
    assert "encoding" not in str(error.value)


def test_percentages_in_xlsb_stop(tmp_path):
    from foldbook.data.reading.workbooks import _xlsx_percents

    def percents(parent):
        with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
            archive.writestr("xl/styles.bin", b"\xe9\x04\x00" + b"\x2f\x10" + parent + b"\x09\x00" + bytes(12))
        return list(_xlsx_percents(file, "Sheet1"))

    assert percents(b"\xff\xff") == []
    with pytest.raises(UserError, match="Save it as xlsx"):
        percents(b"\0\0")


@pytest.mark.parametrize(
    "written",
    [
        "3. März 2021",
        "3 de marzo de 2021",
        "03-mrt-2021",
        "Mi., 3. Mär 2021",
        "3 mars 2021",
        "3 марта 2021 г.",
        "3. maaliskuuta 2021",
    ],
)
def test_months_in_other_languages(read, written):
    assert read(f"n;when\n1;{written}\n2;{written}\n")["when"].tolist() == [datetime(2021, 3, 3)] * 2


def test_short_months_in_other_languages(tmp_path):
    (tmp_path / "t.csv").write_text("n,when\n1,Jan-24\n2,Mai-24\n3,Okt-24\n")
    assert read_table(tmp_path / "t.csv")["when"].dt.month.tolist() == [1, 5, 10]


def test_feet_and_inches(read):
    assert read("n\theight\n1\t5'11\"\n2\t6'\n3\t5 ft 2 in\n4\t5'4\n")["height"].tolist() == [71, 72, 62, 64]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["500 mg", "1 g"] * 10, "mixes units"),
        (["5 drops", "1 tsp", "10 drops"] * 10, "mixes units"),
        ([f"{110 + at}/80" for at in range(20)], "a column of its own"),
        ([f"{at}.1 ± 0.3" for at in range(20)], "a column of its own"),
        ([f"{at + 1} Machi 2021" for at in range(20)], "write dates as"),
    ],
)
def test_cells_that_would_lose_their_meaning_stop(read, values, message):
    content = "n,x\n" + "".join(f"{at % 7},{value}\n" for at, value in enumerate(values))
    with pytest.raises(UserError, match=message):
        read(content)
    assert read(content, text="x")["x"].tolist() == values


@pytest.mark.parametrize(
    "values",
    [
        ["1 poor", "2 fair"] * 9,
        ["2", "3", "4", "5more"] * 5,
        ["0", "1", "2", "3 or more"] * 5,
        ["1 never", "2", "3", "4", "5 always"] * 4,
        [f"{at}-{at + 4}" for at in range(15, 99, 5)],
        ["Set 12"] * 3,
        [*map(str, range(100, 140)), "136A"],
    ],
)
def test_options_and_bands_stay_labels(read, values):
    assert read("n,x\n" + "".join(f"1,{value}\n" for value in values))["x"].tolist() == values


def test_repeated_names_take_their_group(read):
    table = read("id,Before,,After,\n,sys,dia,sys,pulse\nA,120,80,118,61\nB,131,85,125,70\nC,140,92,133,66\n")
    assert list(table) == ["id", "Before sys", "dia", "After sys", "pulse"]


@pytest.mark.parametrize(
    ("name", "usual", "secret"),
    [
        ("x", "1.5", "Ann Smith"),
        ("x", "1.5", "ann@example.org"),
        ("x", "1.5", "555-123-4567"),
        ("dob", "1990-01-31", "1984-13-22"),
    ],
)
def test_messages_quote_nothing_personal(read, name, usual, secret):
    with pytest.raises(UserError, match="data row 3") as error:
        read(f"n,{name}\n" + "".join(f"{at % 7},{secret if at == 2 else usual}\n" for at in range(60)))
    assert secret not in str(error.value)


def test_new_samples_at_the_end_are_no_footnotes(read):
    measured = "".join(f"{at},C{at}C,1.{at},2\n" for at in range(9))
    assert len(read(f"id,smiles,a,b\n{measured}x,CCO,,\ny,CCN,,\n", text="id")) == 11


def test_a_plain_submission_has_a_line_for_each_row():
    predictions = pd.DataFrame({"row": [0, 0, 1, 1], "id": "a", "target": [*"uvuv"], "prediction": [1.0, 2, 1, 2]})
    task = load_frame(TRIAL, target=["Y", "DRINKS"], group="none", read={"missing_in": "DRINKS:"}).task
    assert as_plain_submission(predictions, task, ["id"]).to_dict("list") == {
        "id": ["a", "a"],
        "Y": [1, 1],
        "DRINKS": [2, 2],
    }
    assert as_plain_submission(predictions, task, [])["row"].tolist() == [0, 1]


def test_years_are_a_header_above_rows_that_also_grow(read):
    rows = [["country", *range(2000, 2012)], *([name, *range(at, at + 120, 10)] for at, name in enumerate("ABCD", 50))]
    assert list(read("".join(",".join(map(str, row)) + "\n" for row in rows)))[:2] == ["country", "2000"]
