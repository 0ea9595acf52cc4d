import io
import json
import shutil
from pathlib import Path

import docx
import numpy as np
import pandas as pd
import pytest
from PIL import Image

import foldbook
from foldbook.cli.dispatch import run_command
from foldbook.core.errors import FoldbookWarning
from foldbook.evaluation.sample_size import sample_size
from foldbook.report.figures import Plot, row_axes
from foldbook.report.page import Section, Table
from foldbook.report.paper.document import Manuscript
from foldbook.report.paper.images import Images
from foldbook.report.paper.participants import participants
from foldbook.report.paper.parts import parts_of
from foldbook.report.paper.study import study_sections
from foldbook.workflows.validate import Validation

FORMAT_1 = Path(__file__).parents[1] / "stored" / "format_1" / "linear"


def clinic(rows=160, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"age": rng.normal(60, 9, rows), "arm": rng.choice(["=a", "b"], rows)})
    risk = (table["age"] - 60) / 9 + rng.normal(size=rows)
    return table.assign(y=np.where(risk > 0.4, "ill", "well")), risk


def train(table, *settings, target="y"):
    return foldbook.train("model=glm", *settings, data=table, target=target, track=False, jobs=1)


def text_of(file):
    document = docx.Document(file)
    cells = (cell.text for table in document.tables for row in table.rows for cell in row.cells)
    return "\n".join([*(paragraph.text for paragraph in document.paragraphs), *cells])


def table_in(folder, name):
    (file,) = folder.glob(f"table-*-{name}.csv")
    return pd.read_csv(file, dtype=str, keep_default_na=False)


@pytest.mark.slow
def test_a_copied_run_gives_a_whole_paper(workdir):
    table, _ = clinic()
    table.loc[:2, "y"] = None
    table.loc[10:16, "age"] = None
    run = foldbook.train(data=table, target="y", model="glm", jobs=1)
    shutil.copytree(run.folder, "copy")
    clinic(seed=1)[0].to_csv("new.csv", index=False)
    run_command(["validate", "copy", "new.csv", "-o", "checked"])
    run_command(["paper", "copy", "--validation", "checked", "-o", "out"])
    out, text = workdir / "out", text_of("out/paper.docx")

    assert table_in(out, "flow-of-rows")["Rows"].tolist() == ["160", "3", "157", "157"]
    assert table_in(out, "missing-values")["Missing"].tolist() == ["7"]
    assert (
        table_in(out, "coefficients")["estimate"].tolist()
        == pd.read_csv("copy/coefficients.csv", dtype=str, keep_default_na=False)["estimate"].tolist()
    )
    for folder in ("copy", "checked"):
        assert f"{json.loads(Path(folder, 'metrics.json').read_text())['metrics']['auc']['value']:.3f}" in text
    assert "Nomogram" in text and "Equation" in text
    items = table_in(out, "tripod-ai-items").set_index("Item")
    assert len(items) == 52 and "Table" in items.loc["20c", "Where"] and not items.loc["17", "Where"]
    assert len(list(out.glob("*.png"))) == len(docx.Document("out/paper.docx").inline_shapes) > 5

    with pytest.raises(foldbook.UserError, match="another run"):
        foldbook.paper(train(table[5:]), "other", validation="checked")
    Path("copy/sections.json").write_text("{")
    with pytest.raises(foldbook.UserError, match="damaged"):
        foldbook.paper("copy", "other")


def test_a_run_of_format_1_says_what_it_lacks_and_nothing_is_overwritten(tmp_path):
    (mine := tmp_path / "out" / "paper.docx").parent.mkdir()
    mine.write_text("mine")
    with pytest.raises(foldbook.UserError, match="force=True"):
        foldbook.paper(FORMAT_1, mine.parent)
    assert list(mine.parent.iterdir()) == [mine] and mine.read_text() == "mine"
    with pytest.warns(FoldbookWarning, match="missing"):
        assert foldbook.paper(FORMAT_1, mine.parent, force=True) == mine
    assert "Train it again" in text_of(mine)
    assert table_in(mine.parent, "tripod-ai-items").set_index("Item").loc["10", "Where"] == ""


def test_a_cohorts_table_tells_the_first_value_from_the_later_outcome(workdir):
    visits = pd.DataFrame({"patient": np.arange(31).repeat(4), "month": [0, 1, 2, 3] * 31})[:-3]
    visits["y"] = visits["patient"] + 100.0 * visits["month"]
    settings = "dataset=cohort", "dataset.group=patient", "dataset.time=month", "dataset.horizons=[1,2]"
    visits.to_csv("visits.csv", index=False)
    result = train("visits.csv", *settings).trained.result
    rows = participants(result).rows.set_index("Characteristic")["All"]
    assert rows["y"].startswith("14.5 (") and rows["Outcome: y at the later visit"].startswith("114.5 (")
    flow = study_sections(result)[1].blocks[0].rows.set_index("Step")
    assert flow.loc["With an outcome to predict"].tolist() == [90, 30]


def test_subjects_count_once_and_nobody_is_named():
    first, _ = clinic(60)
    first = first.assign(patient=[f"P{each:03}" for each in range(60)], month=0)
    first["town"] = ["Tinyville", *["North", "South"] * 29, "North"]
    later = first[:20].assign(month=6, age=200.0)
    settings = "dataset.group=patient", "dataset.time=month", "dataset.keep=[town]", "cv=group"
    rows = participants(train(pd.concat([later, first], ignore_index=True), *settings).trained.result).rows
    rows, ill = rows.set_index("Characteristic"), first[first["y"] == "ill"]
    assert rows.loc["Subjects", ["All", "y = ill"]].tolist() == ["60", str(len(ill))]
    assert rows.loc["age", "y = ill"] == "{:.4g} ({:.4g} to {:.4g})".format(*ill["age"].quantile([0.5, 0.25, 0.75]))
    assert rows.loc["\u2003North", "All"] == "30 (50.0%)"
    assert "Tinyville" not in rows.to_csv() and "P0" not in rows.to_csv()


@pytest.mark.parametrize(
    ("outcome", "settings", "heading"),
    [
        (lambda risk: {"y": risk}, [], "y > "),
        (lambda risk: {"y": np.exp(risk / 2).round()}, ["dataset.task=count"], "y > "),
        (lambda risk: {"y": pd.qcut(risk, 3, labels=False)}, ["dataset.task=ordinal"], "y = 2"),
        (lambda risk: {"y": pd.qcut(risk, 3, labels=list("abc")).astype(str)}, [], "y = c"),
        (lambda risk: {"y": risk > 0, "z": risk > 1}, ["dataset.task=multilabel"], "z = True"),
        (lambda risk: {"y": np.exp(-risk), "died": np.arange(len(risk)) % 2}, ["dataset.event=died"], "Censored"),
    ],
    ids=["quantity", "count", "ordinal", "classes", "multilabel", "survival"],
)
def test_every_task_is_described(outcome, settings, heading):
    table, risk = clinic()
    table = table.assign(**outcome(risk))
    sections = parts_of(study_sections(train(table, *settings, target=list({"y", "z"} & {*table})).trained.result))
    headings, counts = sections["Participants"][0].rows[:2]
    assert any(each.startswith(heading) for each in headings) and counts[1] == "160"
    assert "for 2 candidate parameters" in sections["Sample size"][0].text


def test_users_text_stays_text():
    rows = pd.DataFrame({"=name": ["=1+1", "<w:p>&\x00\uffff", "a (-1 to -0.5)"]})
    paper = Manuscript("\x0b", [])
    paper.add_chapter("Results", parts_of([Section("../a/b", [Table("", rows)])]))
    files = paper.files()
    assert files["table-01-a-b.csv"].decode().startswith("'=name\n'=1+1\n")
    text = text_of(io.BytesIO(files["paper.docx"]))
    assert "=1+1\n<w:p>&" in text and "a (-1 to -0.5)" in text


def test_a_figure_is_vector_and_300_dpi_and_a_character_without_a_font_is_named():
    figure, _ = row_axes(["возраст <$5>", "x \U000ffff0"], width=4)
    images = Images()
    files = images.files(Plot("", figure, pd.DataFrame()).svg())
    picture = Image.open(io.BytesIO(files["png"]))
    assert picture.width == 1200 and round(picture.info["dpi"][0]) == 300
    assert b"/Font" in files["pdf"] and b"/Subtype /Image" not in files["pdf"]
    assert "возраст" in files["svg"].decode() and images.lacking == {"\U000ffff0"}


def test_a_flag_identifies_nobody_and_a_withheld_column_is_named():
    table, _ = clinic()
    table = table.assign(person=np.arange(160) % 2, birth_date=1930 + np.arange(160) % 50)
    shown = participants(train(table, "dataset.group=null").trained.result)
    assert "person" in shown.rows["Characteristic"].tolist()
    assert "leaves out 'birth_date', since they may identify people" in shown.caption


@pytest.mark.slow
def test_a_recalibration_is_reported(workdir):
    def followed(seed):
        table, risk = clinic(seed=seed)
        return table.drop(columns="y").assign(months=np.exp(-risk), cens=(np.arange(160) % 3 > 0).astype(int))

    run = foldbook.train(data=followed(0), target="months", event="cens", model="glm", jobs=1)
    checked = foldbook.validate(run, followed(1), output="checked", recalibrate=True)
    assert any("the event by time" in each["message"] for each in checked.summary["findings"])
    assert sample_size(checked.recalibrated.trained.result).parameters == 1
    text = text_of(foldbook.paper(run, "out", validation="checked"))
    assert text.startswith("A prediction model for the time to an event, 'months'")
    assert "Proportional hazards were tested" in text
    slopes = table_in(workdir / "out", "intercepts-and-slopes")["slope"].astype(float)
    np.testing.assert_allclose(slopes, pd.read_csv("checked/recalibrated/recalibration.csv")["slope"])
    items = table_in(workdir / "out", "tripod-ai-items").set_index("Item")
    assert items.loc[["12f", "24"], "Where"].str.startswith("Recalibration (Tables").all()
    foldbook.validate(run, followed(2)[:100], output="checked", force=True)
    assert Validation.open("checked").recalibrated is None
