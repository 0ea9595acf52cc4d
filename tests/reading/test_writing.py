import csv

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook

from foldbook.core.errors import UserError
from foldbook.data.reading.files import read_table
from foldbook.data.writing import write_table

FRAME = pd.DataFrame(
    {
        "name, 名前": ['say "hi"', "two\nlines", None, "a;b\tc"],
        "code": ["007", "7", "07", "70"],
        "x": [-0.1, np.nan, 1e-20, 1 / 8],
        "n": [1, -2, 3, 4],
        "when": pd.to_datetime(["2024-01-02 00:00", "2024-01-02 10:30", None, "1999-12-31 00:00"]),
    }
)
FORMULAS = pd.DataFrame({"=name": ["=1+1", "@SUM(A1)", " +cmd", "-2+3", "-5", "-"], "x": [-1.5] * 6})


@pytest.mark.parametrize("suffix", ["csv", "tsv", "csv.gz", "parquet", "xlsx"])
def test_a_stream_of_batches_reads_back(tmp_path, suffix):
    write_table(iter([FRAME[:1], FRAME[1:1], FRAME[1:]]), path := tmp_path / "new" / f"out.{suffix}")
    pd.testing.assert_frame_equal(read_table(path), FRAME)


def test_floats_and_missing_rows_survive_exactly(tmp_path):
    values = np.random.default_rng(0).lognormal(0, 30, 1000)
    values[5] = np.nan
    write_table(pd.DataFrame({"x": values}), path := tmp_path / "out.csv")
    np.testing.assert_array_equal(
        [float(row[0] or "nan") for row in list(csv.reader(path.read_text().splitlines()))[1:]], values
    )
    np.testing.assert_array_equal(read_table(path)["x"], values)


@pytest.mark.parametrize("dtype", ["str", object, "category"])
def test_text_cannot_become_a_formula(tmp_path, dtype):
    frame = FORMULAS.astype({"=name": dtype})
    write_table(frame, path := tmp_path / "out.csv")
    texts, numbers = zip(*csv.reader(path.read_text().splitlines()), strict=True)
    assert texts == ("'=name", "'=1+1", "'@SUM(A1)", "' +cmd", "'-2+3", "-5", "-")
    assert set(numbers[1:]) == {"-1.5"}
    write_table(frame, path := tmp_path / "out.xlsx")
    cells = load_workbook(path).active["A"]
    assert [(cell.value, cell.data_type) for cell in cells] == [(text, "s") for text in ["=name", *frame["=name"]]]


def test_a_failure_midway_leaves_the_old_file_and_no_other(tmp_path):
    def batches():
        yield FRAME
        raise UserError("bad row")

    (path := tmp_path / "out.csv").write_text("old")
    with pytest.raises(UserError, match="bad row"):
        write_table(batches(), path)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])
    with pytest.raises(UserError, match="cannot be written"):
        write_table(FRAME, path / "below a file.csv")


@pytest.mark.parametrize("name", ["a.sav", "a.dta", "a.sdf", "a.xlsm", "a.json", "a.parquet.gz", "a.csv.zip"])
def test_text_is_not_written_under_the_name_of_another_format(tmp_path, name):
    with pytest.raises(UserError, match="End the name with"):
        write_table(FRAME, tmp_path / name)
