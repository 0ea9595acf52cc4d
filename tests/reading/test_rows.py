"""Rows that are no observations, and values that are written once for several rows."""

import zipfile
from types import SimpleNamespace

import numpy as np
import pandas as pd
import psutil
import pytest
from openpyxl import Workbook
from pandas.testing import assert_frame_equal

from foldbook.core.errors import UserError
from foldbook.data.reading.files import read_batches, read_described, read_table
from foldbook.data.reading.outline import find_outline
from foldbook.data.reading.rows import without_summaries

NUMBERS = ["age", "marker", "y"]


def sites(seed, rows=60):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "city": np.sort(rng.choice(["Lyon", "Metz", "Nice", "Pau"], rows)),
            "age": rng.integers(20, 80, rows),
            "marker": rng.normal(5, 1, rows).round(2),
            "y": rng.normal(0, 30, rows).round(1),
        }
    )


def summary(part, how, label=None):
    return pd.DataFrame([{"city": label, **part[NUMBERS].agg(how).round(2)}])


def by_city(table, how, label, *, above=False):
    parts = [[part, summary(part, how, label(city))][:: -1 if above else 1] for city, part in table.groupby("city")]
    return [each for pair in parts for each in pair]


SUMMED = {
    "sum": lambda t: [t, summary(t, "sum")],
    "mean": lambda t: [t, summary(t, "mean")],
    "any word": lambda t: [t, summary(t, "mean", "Yhteensä")],
    "at the top": lambda t: [summary(t, "sum", "All"), summary(t, "mean"), t],
    "in the middle": lambda t: [t[:25], summary(t, "sum"), t[25:]],
    "mean in the middle": lambda t: [t[:25], summary(t, "mean"), t[25:]],
    "several": lambda t: [t, *(summary(t, how, how) for how in ("mean", "std", "median", "min", "max"))],
    "median": lambda t: [t, summary(t, "median")],
    "sums and a mean": lambda t: [t, summary(t, "sum").assign(age=round(t["age"].mean(), 1))],
    "sums and a ratio": lambda t: [t, summary(t, "sum").assign(marker=0.37)],
    "one column": lambda t: [t, summary(t, "sum").assign(marker=None, y=None)],
    "subtotals": lambda t: [*by_city(t, "sum", lambda city: f"{city} total"), summary(t, "sum", "Total")],
    "unlabelled subtotals": lambda t: [*by_city(t, "sum", lambda city: None), summary(t, "sum")],
    "subtotals named as their rows": lambda t: by_city(t, "sum", str),
    "subtotals above": lambda t: [summary(t, "sum"), *by_city(t, "sum", str, above=True)],
    "means of groups": lambda t: by_city(t, "mean", lambda city: None),
}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("parts", SUMMED.values(), ids=list(SUMMED))
def test_summaries_are_found_by_arithmetic(tmp_path, parts, seed):
    clean = sites(seed)
    saved = pd.concat(parts(clean), ignore_index=True)
    saved.to_csv(path := tmp_path / "t.csv", index=False, float_format="%.10g")
    table = read_described(path)
    assert_frame_equal(table.frame, clean)
    assert "totals or means" in table.notes[0]
    assert len(without_summaries(pd.read_csv(path))[0]) == len(clean)


def test_a_total_in_a_column_of_numbered_ids_and_in_a_large_table(tmp_path):
    for rows in (30, 25_000):
        clean = sites(0, rows).assign(city=np.arange(rows) + 1)
        pd.concat([clean, summary(clean, "sum", "All")]).to_csv(tmp_path / "t.csv", index=False, sep=";", decimal=",")
        assert_frame_equal(read_table(tmp_path / "t.csv"), clean, check_dtype=False)


@pytest.mark.parametrize("seed", range(5))
def test_ordinary_rows_stay(seed):
    rng = np.random.default_rng(seed)
    grades = pd.DataFrame(rng.integers(1, 6, (200, 3))).assign(grade=rng.choice(["Poor", "Average", "Good"], 200))
    sweep = pd.DataFrame({"x": np.arange(41) / 4, "y": np.arange(41) / 2 + 1})
    copies = sites(seed).loc[np.repeat(range(60), 3)]
    gaps = sites(seed, 300).pipe(lambda table: table.mask(rng.random(table.shape) < 0.3))
    pay = pd.DataFrame({"kind": rng.choice(["hour", "year", None], 400), "pay": rng.integers(15, 30, 400)})
    pay["rise"] = rng.choice([1, 2, 3, np.nan], 400)
    for table in (
        pay,
        pay.assign(pay=1000 * pay["pay"] + 500 * (pay.index % 9)).sort_values("pay"),
        grades,
        sweep,
        copies,
        gaps,
        sites(seed, 8),
    ):
        assert without_summaries(table)[1] == []
        assert find_outline(table) is None


def visits(seed, *, most=6):
    rng = np.random.default_rng(seed)
    counts = rng.integers(1, most + 1, 40)
    subject = np.repeat(np.arange(40), counts)
    return pd.DataFrame(
        {
            "who": rng.permutation(9000)[subject] + 1000,
            "age": rng.integers(20, 80, 40)[subject],
            "visit": np.concatenate([np.arange(count) for count in counts]),
            "y": rng.normal(size=len(subject)).round(2),
        }
    )


@pytest.mark.parametrize("spell", [lambda ids: ids, lambda ids: "P-" + ids.astype("str")])
@pytest.mark.parametrize("blanked", [["who"], ["who", "age"], ["age"]])
def test_values_on_a_first_row_hold_for_the_rest(spell, blanked):
    clean = visits(0).assign(who=lambda table: spell(table["who"]))
    saved = clean.assign(**{name: clean[name].where(clean["visit"] == 0) for name in blanked})
    assert_frame_equal(find_outline(saved, ["y"]).apply(saved), clean)


def test_ids_may_stand_last_or_start_again_under_each_site():
    last = visits(3)[["visit", "y", "age", "who"]]
    first = last["visit"] == 0
    assert_frame_equal(find_outline(saved := last.assign(who=last["who"].where(first))).apply(saved), last)
    number = first.cumsum() - 1
    clean = pd.DataFrame({"site": "S" + (number // 10).astype("str"), "who": number % 10 + 1, "y": last["y"]})
    saved = clean.assign(site=clean["site"].where(first & (clean["who"] == 1)), who=clean["who"].where(first))
    assert_frame_equal(find_outline(saved).apply(saved), clean)


def test_an_unknown_age_is_not_taken_from_the_subject_above():
    clean = visits(1).assign(age=lambda table: table["age"].mask(table["who"] == table["who"].iloc[-1]))
    saved = clean.assign(**{name: clean[name].where(clean["visit"] == 0) for name in ("who", "age")})
    assert_frame_equal(find_outline(saved).apply(saved), clean)


def test_a_target_of_the_first_visit_is_not_copied_to_later_ones():
    table = visits(0)
    assert find_outline(table.assign(y=table["y"].where(table["visit"] == 0)), ["y"]) is None


def test_a_records_own_row_reaches_its_repeated_forms_in_any_order():
    forms = visits(2)
    own = forms.drop_duplicates("who")[["who", "age"]]
    saved = pd.concat([own, forms.drop(columns="age")], ignore_index=True).sample(frac=1, random_state=0)
    filled = find_outline(saved, ["y"]).apply(saved).sort_index()
    assert filled["age"].tolist() == [*own["age"], *forms["age"]]


def test_a_workbook_is_read_as_it_is_shown(tmp_path):
    book = Workbook()
    rows = [["arm", "Pressure", None, "share"], [None, "high", "low", None]]
    for row in [*rows, ["A", 120, 80, 0.4], [None, 130, 85, 0.07], ["B", 140, 70, "55%"], ["A", 110, 60, 12]]:
        book.active.append(row)
    for cells in ("A1:A2", "B1:C1", "D1:D2", "A3:A4"):
        book.active.merge_cells(cells)
    for cell, style in {"D3": "0%", "D4": "0.0%", "D6": '0"%"'}.items():
        book.active[cell].number_format = style
    book.save(path := tmp_path / "t.xlsx")
    table = read_described(path)
    expected = {"arm": list("AABA"), "high": [120, 130, 140, 110], "low": [80, 85, 70, 60], "share": [40, 7, 55, 12]}
    assert table.frame.to_dict("list") == expected
    assert len(table.notes) >= 2


def test_an_opendocument_sheet_likewise(tmp_path):
    def cell(value, more=""):
        kind = '"string"' if isinstance(value, str) else f'"percentage" office:value="{value}"'
        return f"<table:table-cell office:value-type={kind} {more}><text:p>{value}</text:p></table:table-cell>"

    rows = [
        cell("arm") + cell("share"),
        cell("A", 'table:number-rows-spanned="2"') + cell(0.4),
        "<table:covered-table-cell/>" + cell(0.25),
    ]
    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile(path := tmp_path / "t.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        sheet = f'<office:spreadsheet><table:table table:name="S">{body}</table:table></office:spreadsheet>'
        archive.writestr("content.xml", f"<office:document-content {spaces}>{sheet}</office:document-content>")
    assert read_table(path).to_dict("list") == {"arm": ["A", "A"], "share": [40, 25]}


@pytest.mark.parametrize("suffix", ["csv.gz", "zip", "xlsx", "parquet"])
def test_the_limit_on_size_counts_unpacked_bytes(tmp_path, monkeypatch, suffix):
    table, path = pd.DataFrame({"a": [1.5] * 8000, "b": "long enough text"}), tmp_path / f"t.{suffix}"
    writer = {"xlsx": table.to_excel, "parquet": table.to_parquet}.get(suffix, table.to_csv)
    writer(path, index=False)
    memory = 3 * path.stat().st_size
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=memory))
    with pytest.raises(UserError, match=r"once unpacked.*sample of its rows"):
        read_table(path)


def test_batches_of_a_large_file_lose_a_repeated_header_too(tmp_path, monkeypatch):
    monkeypatch.setattr("foldbook.data.reading.delimited.BLOCK_CHARACTERS", 2000)
    part = "name,dose\n" + "".join(f"a{row},{row * 7 % 101}\n" for row in range(1000))
    (path := tmp_path / "joined.csv").write_text(part * 3)
    notes = []
    rows = pd.concat(read_batches(path, rows=700, on_note=notes.append))
    assert rows["dose"].tolist() == [row * 7 % 101 for row in range(1000)] * 3
    assert notes == ["The header is repeated in 2 of the rows, which are left out."]
