"""Cells keep their meaning: in a file, in a DataFrame, and in new rows."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest

from foldbook.core.errors import UserError
from foldbook.data.cells import read_as
from foldbook.data.reading.files import ReadOptions, read_table
from foldbook.data.table import load_frame, load_table

NAN = np.nan


@pytest.fixture
def column(read):
    return lambda cells, **options: (
        read("id\tx\n" + "".join(f"r{at}\t{c}\n" for at, c in enumerate(cells)), **options).x
    )


@pytest.fixture
def load(tmp_path):
    """A data set with these columns, which a file and a DataFrame must give alike."""

    def load_columns(columns, **settings):
        rng = np.random.default_rng(0)
        frame = pd.DataFrame(columns)
        frame = pd.DataFrame({"noise": rng.normal(size=len(frame)), "y": rng.normal(size=len(frame))} | columns)
        frame.to_csv(tmp_path / "t.csv", index=False)
        data = load_table(path=tmp_path / "t.csv", target="y", **settings)
        pd.testing.assert_frame_equal(load_frame(frame, target="y", **settings).frame, data.frame, check_dtype=False)
        return data

    return load_columns


def normal(mean, sd, size=100):
    return np.random.default_rng(1).normal(mean, sd, size).round()


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["CHF 12.50", "CHF 1'200.00", "CHF 7.–", "-CHF 3.10"], [12.5, 1200, 7, -3.1]),
        (["USD 1200", "USD 85", "USD -4"], [1200, 85, -4]),
        (["12,50 €", "1.200,00 €", "3 €"], [12.5, 1200, 3]),
        (["R$ 5,10", "R$ 17,25"], [5.1, 17.25]),
        (["($1,200.50)", "$-3", "$4"], [-1200.5, -3, 4]),
        (["XYZ 1.25", "XYZ 3"], [1.25, 3]),
        (["5 mg", "10 mg", "5 mg", "0"], [5, 10, 5, 0]),
        (["4.1 mL/min/1.73m²", "9 ml/min/1.73m2"], [4.1, 9]),
        (["4.1 x10^9/L", "9 x10^9/L"], [4.1, 9]),
        (["70 kg", "68kg", "72"], [70, 68, 72]),
        (["120 mm Hg", "95 mmHg"], [120, 95]),
        (["1.5 x 10^3", "20"], [1500, 20]),
        (["16GB", "256GB"], [16, 256]),
        (["40%", "7.5 %"], [40, 7.5]),
        (["<5", "≤ 5", "26.5", "7", ">100", "90+"], [2.5, 2.5, 26.5, 7, 100, 90]),
        (["<0,5 mg/L", "3,1 mg/L", "8,4 mg/L"], [0.25, 3.1, 8.4]),
        (["<5", "6.2", "7.9"], [5, 6.2, 7.9]),
        (["<7"] * 40 + ["21", "35", "48"], [3.5] * 40 + [21, 35, 48]),
        (["14:30", "0:15", "07:45:36"], [14.5, 0.25, 7.76]),
        (["2:30 PM", "12:15 am", "5 p.m."], [14.5, 0.25, 17]),
        (["59:30", "48:15", "1:02:30"], [59.5, 48.25, 62.5]),
        (["1:30.6", "1:12.0"], [1.51, 1.2]),
        (["1h 30m", "45m", "2h"], [1.5, 0.75, 2]),
        (["3 days", "2 weeks", "1 day"], [3, 14, 1]),
        (["0 days 06:00:00", "-1 days +12:00:00", "2 days"], [0.25, -0.5, 2]),
        (["PT1H30M", "PT2H", "P1D"], [1.5, 2, 24]),
        (["1.5", ".", ".a", ".Z", "._"], [1.5, NAN, NAN, NAN, NAN]),
    ],
)
def test_quantities(column, cells, values):
    np.testing.assert_allclose(column(cells), values)


@pytest.mark.parametrize(
    "cells",
    [
        [f"P{number:03}" for number in range(30)],
        [f"Site {number}" for number in range(30)],
        [f"LOT {number}" for number in range(30)],
        [f"{number}{letter}" for number in range(9, 30) for letter in "AC"],
        [f"E{number}.9" for number in range(30)],
        [f"{number} {letter}{letter}ton Road" for number, letter in enumerate("abcdefghijklmnopqrst")],
        ["<=50K", ">50K"] * 10,
        ["<18", "18-64", ">64"] * 10,
        ["1:20", "1:40", "1:160"] * 10,
        ["1 low", "2 medium", "3 high"] * 10,
    ],
)
def test_labels_with_digits_stay_labels(column, cells):
    assert column(cells).tolist() == cells


@pytest.mark.parametrize(
    "cells", [["70 kg", "154 lb", "81 kg"], ["$5.10", "€7.20"], ["40%", "55%", "0.35"], ["950", "1.2k", "3.5k"]]
)
def test_mixed_units_stop(column, cells):
    with pytest.raises(UserError, match="Column 'x' mixes units"):
        column(cells)


def test_points_that_may_group_thousands_stop(column):
    cells = ["797", "1.429", "2.090", "969"]
    with pytest.raises(UserError, match="decimals or thousands"):
        column(cells)
    assert column(cells, decimal="comma").tolist() == [797, 1429, 2090, 969]


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-07-01 08:00 EDT", "01.07.2024 14:00 CEST", "2024-07-01 14:00 Europe/Berlin", "2024-07-01 14:00 UTC+2"),
        *("Mon Jul  1 12:00:00 UTC 2024", "Mon Jul 01 2024 14:00:00 GMT+0200 (Central European Summer Time)"),
    ],
)
def test_zone_names(column, cell):
    assert column([cell])[0] == pd.Timestamp("2024-07-01 12:00")


def test_local_midnights_are_days_and_a_week_is_its_monday(column):
    days = column(["2022-01-01T00:00:00+01:00", "2022-07-01T00:00:00+02:00", "2022-W05", "Mar-22"])
    assert days.tolist() == pd.to_datetime(["2022-01-01", "2022-07-01", "2022-01-31", "2022-03-01"]).tolist()


@pytest.mark.parametrize(("first", "last"), [(1945, 1995), (1922, 2004), (1995, 2024), (2020, 2034)])
def test_years_of_two_digits_stay_in_order(column, first, last):
    days = pd.date_range(f"{first}-01-13", f"{last}-12-31", freq="197D")
    assert column(days.strftime("%d/%m/%y"), date_order="dmy").tolist() == days.tolist()


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        (normal(110, 25), [999] * 9),
        (normal(110, 25), [-99] * 2 + [998, 999, 999]),
        (normal(50, 12), [99] * 9),
        (normal(50, 12), [-9999]),
        (normal(50, 12), [-1] * 5),
        (normal(50, 12), [4321] * 5),
        (np.exp(normal(550, 80) / 100).round(), [999] * 8),
        (np.arange(100) % 5 + 1, [9] * 6),
    ],
)
def test_codes_are_blanked_and_counted(load, values, codes):
    cells = np.random.default_rng(0).permutation([*values, *codes])
    data = load({"x": cells})
    np.testing.assert_array_equal(data.frame["x"], np.where(np.isin(cells, codes), NAN, cells))
    assert any(note.startswith(f"'x': {len(codes)} cell") for note in data.notes)
    assert read_as(pd.Series(codes), data.readings["x"]).isna().all()
    assert load({"x": cells}, read={"missing_in": ["x:"]}).frame["x"].notna().all()


def test_tails_doses_and_scales_hold_no_codes(load):
    rng = np.random.default_rng(0)
    columns = {
        "counts": rng.negative_binomial(1, 0.4, 200),
        "income": rng.lognormal(5, 2, 200).round(),
        "dose": rng.choice([0, 1, 10, 100, 1000], 200),
        "dilution": rng.choice(5.0 ** np.arange(12), 200),
        "sign": rng.choice([-1, 0, 1], 200),
        "percent": rng.integers(0, 100, 200),
        "rating": rng.integers(1, 10, 200),
    }
    assert load(columns).frame.notna().all().all()


def test_a_code_for_one_column_leaves_the_others(load):
    values = np.random.default_rng(0).integers(0, 9, 60)
    data = load({"a": values, "b": values[::-1]}, read={"missing_in": {"a": [3]}})
    assert (data.frame["a"].isna().sum(), data.frame["b"].isna().sum()) == ((values == 3).sum(), 0)
    assert f"'a': {(values == 3).sum()} cells that hold '3' became missing." in data.notes
    with pytest.raises(UserError, match="no column 'c'"):
        load({"a": values}, read={"missing_in": ["c:3"]})


@pytest.mark.parametrize(
    ("target", "rows"), [([*normal(50, 9), *[999] * 5], [100, 105]), (["EU", "AS", "NA"] * 20, [60, 40])]
)
def test_a_doubtful_target_stops_and_both_settings_work(load, target, rows):
    with pytest.raises(UserError) as stop:
        load({"y": target})
    settings = [shlex.split(each)[0] for each in re.findall(r"dataset\.read\.(\S+)", str(stop.value))]
    assert [len(load({"y": target}, read=dict([each.split("=")]))) for each in settings] == rows


def test_a_target_beyond_a_limit_keeps_its_rows(load):
    data = load({"y": [*map(str, normal(50, 9)), *[">10000"] * 9]})
    assert (len(data), data.y.max()) == (109, 10000)


def test_classes_and_ids_keep_their_spelling(load):
    codes = ["250.1", "250.10", "401.9", "428"] * 20
    assert load({"y": codes}, task="multiclass").task.classes == ("250.1", "250.10", "401.9", "428")
    with pytest.raises(UserError, match=r"dataset\.task=multiclass"):
        load({"y": codes})
    data = load({"patient_id": [f"1.{at // 3}" for at in range(60)], "region": ["EU", "NA", "AS", "EU"] * 15})
    assert data.frame["patient_id"].nunique() == 20
    assert set(data.frame["region"]) == {"EU", "NA", "AS"}
    assert read_as(pd.Series(["NA", ""]), data.readings["region"]).fillna("").tolist() == ["NA", ""]
    assert len(load({"y": ["YES", "NO", "NA"] * 20})) == 40


def test_padded_numbers_are_read_and_padded_codes_are_not(load):
    ages, rng = normal(50, 12), np.random.default_rng(0)
    ids = [f"{at:04}" for at in range(1, 101)]
    places = [f"{code:05}" for code in rng.choice(rng.integers(1000, 20000, 20), 100)]
    data = load({"row": ids, "age": [f"{age:03.0f}" for age in ages], "place": places})
    np.testing.assert_array_equal(data.frame["age"], ages)
    with pytest.raises(UserError, match="'refused' in data row 1"):
        load({"age": ["refused", *(f"{age:03.0f}" for age in ages)]})
    assert (data.frame["row"].tolist(), data.frame["place"].tolist()) == (ids, places)


@pytest.mark.parametrize("spelling", ["1{}/80", "0{}"])
def test_numbers_that_become_labels_have_a_note(load, spelling):
    data = load({"x": [spelling.format(10 + at % 9) for at in range(60)]}, group="none")
    assert any(note.startswith("'x'") and "read as labels" in note for note in data.notes)


def test_any_currency_is_read_and_numbered_names_are_not(load):
    prices, names = normal(1200, 300), [f"SUB {at // 4}" for at in range(100)]
    codes = [f"{at // 2 + 1:03}" for at in range(100)]
    data = load({"price": [f"KZT {price:.0f}" for price in prices], "a": names, "b": codes})
    np.testing.assert_array_equal(data.frame["price"], prices)
    assert (data.frame["a"].tolist(), data.frame["b"].tolist()) == (names, codes)


def test_numbers_with_a_unit_are_no_ids(load):
    assert load({"x": [f"{dose} mg" for dose in range(1, 41)]}).roles.features["x"] == "number"


@pytest.mark.parametrize("word", ["<LOD", "ND", "BLQ"])
def test_no_message_advises_blanking_low_values(column, word):
    with pytest.raises(UserError, match="write the limit") as stop:
        column([word] * 30 + [*range(20)])
    assert "missing" not in str(stop.value).partition("Column")[2]


def test_a_far_date_is_missing(load):
    days = np.random.default_rng(0).permutation(pd.date_range("2020-01-01", periods=57, freq="9D").astype(str))
    data = load({"seen": [*days, "9999-12-31", "1900-01-01", "1900-01-01"]}, time="none")
    assert data.frame["seen"].isna().tolist() == [False] * 57 + [True] * 3


@pytest.mark.parametrize(
    ("trained", "new", "values"),
    [
        (["0.4", "0.65"], ["40%"], [0.4]),
        (["40%", "65%"], ["0.5%"], [0.5]),
        (["40%", "65%"], [55], [55]),
        (["40%", "65%"], [0.55], "fraction"),
        (["4.5 mm", "6 mm"], ["5mm", "7"], [5, 7]),
        (["4.5 mm", "6 mm"], ["5 cm"], "different unit"),
        (["4.5", "6"], ["5 cm"], "different unit"),
        (["45 min", "20 min"], ["2 h", "5 min"], [120, 5]),
        (["45 min", "20 min"], pd.to_timedelta(["90min"]), [90]),
        (["14:30", "08:00"], ["9:15 pm"], [21.25]),
        (["1,5", "2,25"], ["1.234"], [1234]),
        (["yes", "no"], [True, False], ["yes", "no"]),
        (["TRUE", "FALSE"], [0, 1], ["FALSE", "TRUE"]),
        (["0", "1"], ["yes", "False"], [1, 0]),
        (["25/12/50", "13/01/85"], ["01/02/49"], [pd.Timestamp("1949-02-01")]),
        (["2024-01-01 10:00+02:00"], ["2024-03-01 10:00"], [pd.Timestamp("2024-03-01 08:00")]),
        (["2024-01-01 00:00+02:00"], ["2024-03-01"], [pd.Timestamp("2024-03-01")]),
    ],
)
def test_new_cells_are_read_as_the_training_rows_were(load, tmp_path, trained, new, values):
    reading = load({"x": trained * 20}, time="none", group="none").readings["x"]
    cells = pd.Series(new, name="x")
    cells.to_frame().assign(other="a").to_csv(tmp_path / "new.csv", index=False)

    def from_file():
        return read_table(tmp_path / "new.csv", ReadOptions(header=True), stored={"x": reading}.get)["x"]

    for source in (lambda: cells, from_file):
        if isinstance(values, str):
            with pytest.raises(UserError, match=values):
                read_as(source(), reading)
        else:
            assert read_as(source(), reading).tolist() == values


def test_a_far_date_that_is_real_can_be_learned_from(planned):
    rng = np.random.default_rng(0)
    days = np.array(["9999-12-31", *["2020-01-01", "2021-05-05"] * 20], dtype="datetime64[us]")
    plan = planned(pd.DataFrame({"seen": days, "y": rng.normal(size=41)}), "model=linear", time=None, group=None)
    assert plan.recipe.fit(plan.data).predict(plan.data.frame)["prediction"].notna().all()
