from datetime import date

import numpy as np
import pandas as pd
import pytest

from foldbook.core.errors import UserError
from foldbook.data.cells import as_dates, as_numbers
from foldbook.data.reading.files import ReadOptions, read_table
from foldbook.data.reading.frames import read_frame


@pytest.fixture
def column(read):
    def read_column(cells, **options):
        lines = "".join(f"r{row}\t{cell}\n" for row, cell in enumerate(cells))
        return read("id\tx\n" + lines, **options)["x"]

    return read_column


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1", "2.0", "+3"], [1, 2, 3]),
        (["1", "?", "NA", "None", "-", "#DIV/0!"], [1.0, *[np.nan] * 5]),
        (["1,234.5", "12,34,567", "8"], [1234.5, 1234567, 8]),
        (["1.234,5", "1 000", "2\u202f000,5"], [1234.5, 1000, 2000.5]),
        (["1.200", "15", "1.234.567"], [1200, 15, 1234567]),
        (["1.200", "15", "3.125"], [1.2, 15, 3.125]),
        (["−1.5", "(2)", "3-", "４", "$5", "1e-3"], [-1.5, -2, -3, 4, 5, 0.001]),
        (["0.1", "0.30000000000000004", "-inf"], [0.1, 0.1 + 0.2, -np.inf]),
    ],
)
def test_numbers(column, cells, values):
    np.testing.assert_array_equal(column(cells), values, strict=True)
    np.testing.assert_array_equal(as_numbers(pd.Series(cells)), values)


@pytest.mark.parametrize(
    "cells",
    [
        ["007", "7", "07"],
        ["12345678901234567", "12345678901234568"],
        ["None", "Mild", "-"],
        ["None", "None"],
        ["0", "1", "2", "3+"] * 10,
        ["0x1F", "0x20"],
        ["1.2.10", "1.3.11"],
        ["True", "False"],
    ],
)
def test_codes_and_categories_stay_as_written(column, cells):
    assert column(cells).tolist() == cells


def test_a_type_is_decided_on_the_whole_file(column):
    assert column([*range(1, 500), "0500"]).dtype == "str"
    assert column([*range(1, 500), ""]).dtype == "float64"


def test_a_stray_word_among_numbers_is_named_and_both_fixes_work(column, tmp_path):
    cells = ["1.5", "2.5", "low", "4.5", "5"]
    with pytest.raises(UserError, match=r"Column 'x': 'low' in data row 3 is not a number"):
        column(cells)
    assert column(cells, missing="low").isna().tolist() == [False, False, True, False, False]
    assert column(cells, text=["x"]).tolist() == cells
    doubts = {}
    assert read_table(tmp_path / "table.csv", on_doubt=doubts.__setitem__)["x"].tolist() == cells
    assert list(doubts) == ["x"]


def test_an_unclear_mark_follows_the_option_or_the_other_columns(column, read):
    with pytest.raises(UserError, match="--decimal"):
        column(["1,234", "5"])
    assert column(["1,234", "5"], decimal="comma").tolist() == [1.234, 5]
    assert column(["1,234", "5"], decimal=".").tolist() == [1234, 5]
    assert read("a;b\n1.234;0,5\n7;1,5\n")["a"].tolist() == [1234, 7]
    assert read("a;b\n1.234;0.5\n7;1.5\n")["a"].tolist() == [1.234, 7]


@pytest.mark.parametrize(
    "spelling",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%b-%y", "%d%b%Y", "%B %d, %Y"),
        *("%a, %d %b %Y", "%Y年%m月%d日", "%m/%d/%Y %I:%M %p", "%d.%m.%Y %H:%M:%S", "%Y-%m-%dT%H:%M:%SZ"),
    ],
)
def test_dates(column, spelling):
    moments = pd.Series(pd.to_datetime(["2024-02-03 17:30", None, "1999-12-31 00:05"]))
    expected = (moments if "%M" in spelling else moments.dt.normalize()).to_numpy()
    np.testing.assert_array_equal(column(moments.dt.strftime(spelling).fillna("")), expected)
    np.testing.assert_array_equal(as_dates(moments.dt.strftime(spelling)), expected)


@pytest.mark.parametrize(
    "cell", ["1960 Oct", "10/1960", "1960M10", "1960年10月", "1960Q4", "1960-Q4", "1960 q4", "Q4 1960", "Q4/1960"]
)
def test_a_month_or_a_quarter_is_its_first_day(column, cell):
    assert column([cell, "1961-01-31"]).tolist() == [pd.Timestamp("1960-10-01"), pd.Timestamp("1961-01-31")]


def test_quarters_can_still_name_columns(read):
    assert list(read("land,2020Q1,2020Q2\nA,1,2\nB,3,5\n")) == ["land", "2020Q1", "2020Q2"]


def test_eight_digits_under_a_dates_name_are_dates_if_all_are_real_days(read):
    table = read("date,end_date,code\n20240131,20240131,20240131\n,20240231,20240201\n")
    np.testing.assert_array_equal(table["date"], pd.to_datetime(["2024-01-31", None]))
    assert list(table.select_dtypes("int64")) == ["end_date", "code"]


def test_an_unclear_date_order_is_asked_for(column):
    with pytest.raises(UserError, match=r"'01/02/2024' in data row 1 .*--date-order"):
        column(["01/02/2024", "03/04/2024"])
    assert column(["01/02/2024"], date_order="mdy")[0] == pd.Timestamp("2024-01-02")
    with pytest.raises(UserError, match="'2024-02-30' in data row 3 is not a date"):
        column(["2024-02-28", "2024-02-29", "2024-02-30"])


def test_offsets_become_utc(column):
    assert set(column(["2024-01-01T12:00:00+02:00", "2024-01-01 04:30-0530"])) == {pd.Timestamp("2024-01-01 10:00")}


def test_parquet_gives_what_csv_gives(read):
    frame = pd.DataFrame(
        {
            "n": pd.array([1, None, 3], dtype="Int32"),
            "id": [2**60, 2**60 + 1, 5],
            "day": [date(2024, 1, 2), None, date(2024, 3, 4)],
            "at": pd.date_range("2024-01-01", periods=3, tz="Asia/Tokyo"),
            "kind": pd.Categorical(["a ", "None", None]),
            "flag": [True, False, True],
            "digits": ["1.5", "?", "2"],
        }
    )
    pd.testing.assert_frame_equal(read(frame.to_parquet(), name="t.parquet"), read(frame.to_csv(index=False)))


def test_a_column_from_python_keeps_its_index_and_names_its_bad_cell():
    mixed = pd.Series([1, "2.5", None], index=[7, 3, 9], name="dose")
    pd.testing.assert_series_equal(as_numbers(mixed), pd.Series([1, 2.5, None], index=[7, 3, 9], name="dose"))
    with pytest.raises(UserError, match="Column 'dose': 'high' in data row 12"):
        as_numbers(pd.Series(["1", "high"], index=pd.RangeIndex(10, 12), name="dose"))


@pytest.mark.parametrize("spelling", ["{}.5 mm", "{}kg", "{} °C", "{},5 mg/dL", "{}歳"])
def test_a_measurement_with_its_unit_never_becomes_categories(column, spelling):
    cells = [spelling.format(number) for number in range(30, 60)]
    assert (column(cells) // 1).tolist() == list(range(30, 60))
    assert column(cells, text="x").tolist() == cells


@pytest.mark.parametrize("cells", [["1st", "2nd"] * 20, [f"{number}A" for number in range(100, 130)]])
def test_ranks_and_codes_stay_categories(column, cells):
    assert column(cells).tolist() == cells


def test_day_numbers_are_dates_where_dates_are_expected_and_no_other_count_fits():
    expected = pd.to_datetime(["2024-01-15 00:00", None, "2024-01-16 18:00"])
    np.testing.assert_array_equal(as_dates(pd.Series([45306, None, 45307.75])), expected)
    # 2024-01-15 as SAS counts, and a day in 1964 to a spreadsheet.
    with pytest.raises(UserError, match="format the column as dates"):
        as_dates(pd.Series([23390, 23391], name="seen"))


def from_every_source(read, frame, **options):
    yield read(frame.to_csv(index=False), **options)
    yield read(frame.to_csv(index=False, sep=";", decimal=","), **options)
    yield read(frame.to_parquet(), name="t.parquet", **options)
    yield read_frame(frame, ReadOptions(**options), on_doubt=pytest.fail).frame


def test_day_numbers_under_a_dates_name_are_dates(read):
    dated, others = ["date", "VisitDate", "date of entry", "受診日付"], ["salary", "candidate", "sales_to_date"]
    frame = pd.DataFrame(dict.fromkeys(dated + others, (45306, 45307, 45308)) | {"end_date": [45306, 45307, 12]})
    for table in from_every_source(read, frame):
        assert list(table.select_dtypes("datetime")) == dated
        assert table["date"].tolist() == pd.date_range("2024-01-15", periods=3).tolist()


def test_a_number_that_means_missing_does_so_however_it_is_stored(read):
    frame = pd.DataFrame({"whole": [1, -999, 3], "fraction": [-999.5, -999.0, 0.25]})
    for table in from_every_source(read, frame, missing=-999):
        np.testing.assert_array_equal(table, [[1, -999.5], [np.nan, np.nan], [3, 0.25]])


def test_a_long_column_that_starts_with_names_is_still_judged_on_all_of_it(column, monkeypatch):
    monkeypatch.setattr("foldbook.data.parsing.column._SAMPLE", 2)
    assert column(["a", "b", "c", "a", ""]).fillna("").tolist() == ["a", "b", "c", "a", ""]
    with pytest.raises(UserError, match="'a' in data row 1 is not a number"):
        column(["a", "b", *range(100)])


@pytest.mark.parametrize("unit", ["s", "ns"])
def test_durations_are_days_in_any_unit(tmp_path, unit):
    stay = pd.Series(pd.to_timedelta(["36h", None, "2D"]).as_unit(unit), name="stay")
    stay.to_frame().to_parquet(tmp_path / "stays.parquet")
    np.testing.assert_array_equal(read_table(tmp_path / "stays.parquet")["stay"], [1.5, np.nan, 2])
    np.testing.assert_array_equal(as_numbers(stay), [1.5, np.nan, 2])
