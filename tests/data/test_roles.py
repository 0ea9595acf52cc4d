import numpy as np
import pandas as pd
import pytest

from foldbook.core.errors import UserError
from foldbook.data.building import build_dataset
from foldbook.data.table import load_table


def table(rows=100, **columns):
    rng = np.random.default_rng(0)
    return pd.DataFrame({"x": rng.normal(size=rows), "y": rng.normal(size=rows)} | columns)


VISITS = np.repeat(np.arange(20), 5)


@pytest.mark.parametrize(
    "name",
    [
        "patient_id",
        "subject#",
        "PatientID",
        "Subject",
        "participant no",
        "ID",
        "RID",
        "mouse",
        "患者ID",
        "PATNO",
        "PatientenNr",
        "patient_hash",
        "subject_label",
        "patient_id.1",
        "recordid",
        "IID",
        "Chick",
        "cow",
        "código_paciente",
    ],
)
def test_a_column_of_repeated_subjects_groups_and_is_no_feature(name):
    data = build_dataset(table(**{name: VISITS}), target="y")
    assert data.roles.group == name
    assert list(data.roles.features) == ["x"]
    assert "dataset.group" in data.notes[0]


def test_coded_subjects_are_found_by_what_stays_the_same_within_them():
    frame = table(who=[f"K{number:03}" for number in VISITS], age=40 + VISITS % 7).sample(70, random_state=0)
    assert build_dataset(frame, target="y").roles.group == "who"
    assert build_dataset(frame.drop(columns="age"), target="y").roles.group is None


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("patient_age", VISITS + 40),
        ("patient", VISITS % 2),
        ("acid", np.random.default_rng(0).integers(10, 40, 100)),
        ("admission_type_id", VISITS),
        ("household", VISITS % 6 + 1),
        ("PT", np.random.default_rng(0).integers(10, 40, 100)),
    ],
)
def test_a_measurement_is_not_taken_for_a_subject(name, values):
    data = build_dataset(table(**{name: values}), target="y")
    assert data.roles.group is None
    assert name in data.roles.features


@pytest.mark.parametrize(
    ("name", "spelling"),
    [("who", "01-{:03}"), ("who", "c0ffee{:04x}"), ("name", "Dr Ann Number{} Lee"), ("unit", "{}")],
)
def test_other_spellings_of_a_subject_are_found_by_what_stays_the_same(name, spelling):
    frame = table(**{name: [spelling.format(number) for number in VISITS]}, age=40 + VISITS % 7)
    assert build_dataset(frame, target="y").roles.group == name


def test_a_diagnosis_code_with_its_chapter_is_no_subject():
    frame = table(icd10=[f"E{number:02}" for number in VISITS], chapter=VISITS // 5)
    assert build_dataset(frame, target="y").roles.group is None


@pytest.mark.parametrize(
    ("columns", "group"),
    [
        ({"ID": VISITS // 2, "case_id": VISITS}, "ID"),
        ({"family_id": VISITS // 2, "patient_id": VISITS}, "family_id"),
        ({"patient_id": VISITS / 10}, "patient_id"),
        ({"subject": VISITS // 5}, "subject"),
        ({"cow": VISITS // 3}, "cow"),
    ],
)
def test_the_widest_id_groups_and_none_is_a_feature(columns, group):
    roles = build_dataset(table(**columns), target="y").roles
    assert (roles.group, list(roles.features)) == (group, ["x"])


def test_an_id_with_too_few_values_to_split_yields_to_the_patients():
    assert build_dataset(table(family_id=VISITS // 7, patient_id=VISITS), target="y").roles.group == "patient_id"


def test_rows_without_an_id_stay_together_and_the_run_says_so():
    data = build_dataset(table(patient_id=np.where(VISITS < 2, np.nan, VISITS)), target="y")
    assert len(set(data.units[:10])) == 1
    assert "10 rows have no 'patient_id'" in data.notes[1]


def test_a_letter_among_numbered_ids_is_no_slip(tmp_path):
    table(patient_id=[str(number or "7b") for number in VISITS]).to_csv(tmp_path / "t.csv", index=False)
    assert len(set(load_table(path=tmp_path / "t.csv", target="y").units)) == 20


def test_a_dropped_subject_id_still_groups_unless_declined():
    frame = table(patient_id=VISITS)
    assert build_dataset(frame, target="y", drop="patient_id").roles.group == "patient_id"
    assert build_dataset(frame, target="y", group="none").roles.group is None


def test_row_ids_are_no_features_unless_kept():
    ids = {"column_1": np.arange(100) * 3, "sample_id": np.arange(100) + 500, "k": np.arange(1, 101)}
    frame = table(**ids, tag=[f"t{number}" for number in range(100)])
    assert list(build_dataset(frame, target="y").roles.features) == ["x"]
    assert list(build_dataset(frame, target="y", keep="k").roles.features) == ["x", "k"]


def test_row_numbers_are_found_wherever_they_start_and_with_rows_taken_out():
    frame = table(X=np.arange(1001, 1101), n=np.delete(np.arange(125), np.s_[::5]), year=np.arange(1920, 2020))
    assert build_dataset(frame.assign(docno=np.arange(100) ** 2), target="y").roles.ids == ("X", "n", "docno")


def test_a_measurement_or_a_rare_remark_is_no_row_id_and_an_empty_column_no_feature():
    nitric_oxide = np.random.default_rng(0).integers(0, 500, 100)
    data = build_dataset(table(NO=nitric_oxide, remark=["late", "ill", *[None] * 98], unused=np.nan), target="y")
    assert list(data.roles.features) == ["x", "NO", "remark"]
    assert data.notes == ("Empty columns are not features: 'unused'.",)


def test_a_date_orders_the_rows_only_if_the_target_follows_it():
    frame = table(day=pd.date_range("2020-01-01", periods=100)).sample(frac=1, random_state=0)
    assert build_dataset(frame, target="y").roles.time is None
    frame["y"] += frame.index / 20
    assert build_dataset(frame, target="y").roles.time == "day"
    assert build_dataset(frame, target="y", time="none").roles.time is None
    assert build_dataset(frame, target="y", drop="day").roles.time == "day"
    assert build_dataset(frame.assign(day=frame["day"][:50]), target="y").roles.time is None


@pytest.mark.parametrize(
    ("columns", "time"),
    [
        ({"time": 1949 + np.arange(96) / 12}, "time"),
        ({"t": np.arange(96)}, "t"),
        ({"Jahr": 2000 + np.arange(96) // 12, "Monat": 1 + np.arange(96) % 12}, "date"),
        ({"year": 2000 + np.arange(96) // 12}, None),
        ({"year_built": 1900 + np.arange(96)}, None),
    ],
)
def test_a_series_with_its_time_in_numbers_is_ordered_too(columns, time):
    frame = table(96, **columns)
    assert build_dataset(frame, target="y").roles.time is None
    assert build_dataset(frame.assign(y=frame["y"] + frame.index / 20), target="y").roles.time == time


@pytest.mark.parametrize(
    ("name", "kind"),
    [("cell_type", "multiclass"), *((name, "regression") for name in ("class_size", "n_species", "age_at_diagnosis"))],
)
def test_numbers_are_classes_only_under_the_name_of_a_class(name, kind):
    assert build_dataset(table(**{name: VISITS + 15}), target=name).task.kind == kind


def test_a_row_that_was_copied_many_times_is_no_common_answer():
    frame = table(60, z=np.arange(60) ** 0.5)
    assert len(set(build_dataset(pd.concat([frame, *[frame.head(1)] * 20]), target="y").units)) == 60
    answers = pd.DataFrame(np.random.default_rng(0).integers(0, 2, (100, 31))).rename(columns={0: "y"})
    answers[:30] = 0
    assert len(set(build_dataset(answers, target="y").units)) == 100


def test_copies_share_a_unit_unless_repeats_are_expected():
    copied = pd.concat([table(50), table(50).head(10)])
    units = build_dataset(copied, target="y").units
    assert (units[:10] == units[50:]).all()
    assert len(set(units)) == 50
    answers = pd.DataFrame(np.random.default_rng(0).integers(0, 2, (300, 6)), columns=[*"abcde", "y"])
    assert len(set(build_dataset(answers, target="y").units)) == 300


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (["Cardiac", "NonCardiac", "Cardiac"], ("NonCardiac", "Cardiac")),
        ([1, 2, 2], (1, 2)),
        (["yes", "Yes ", "yes", "no"], ("no", "yes")),
        (["TRUE", "FALSE", "true", "TRUE"], ("FALSE", "TRUE")),
        (["B", "M", "B"], ("B", "M")),
        (["AA", "Aa", "aa"], ("AA", "Aa", "aa")),
    ],
)
def test_classes_keep_their_spelling_and_the_event_comes_last(labels, classes):
    data = build_dataset(table(60, y=labels * (60 // len(labels))), target="y")
    assert data.task.classes == classes
    assert (data.y >= 0).all()
    assert [finding.code for finding in data.findings] == (["labels_differ_in_case"] if "Aa" in labels else [])


@pytest.mark.parametrize(
    ("labels", "typed", "positive"),
    [
        ([1, 2], "1", 1),
        (["Cardiac", "NonCardiac"], "NonCardiac", "NonCardiac"),
        (["yes", "Yes ", "no", "no"], "No", "no"),
    ],
)
def test_the_positive_class_is_printed_and_can_be_set(labels, typed, positive):
    data = build_dataset(table(y=labels * (100 // len(labels))), target="y", positive=typed)
    assert data.task.positive == positive
    assert f"positive class is '{positive}'" in data.notes[0]


@pytest.mark.parametrize("slip", ["Female", "female.", "\uff46emale"])
def test_a_class_that_is_a_slip_of_typing_is_a_finding(slip):
    (finding,) = build_dataset(table(y=[slip, *["female", "male", "male"] * 33]), target="y").findings
    assert slip in finding.message


def test_rows_without_a_target_are_listed_and_keep_their_numbers():
    frame = table()
    frame.loc[[3, 7], "y"] = [np.nan, np.inf]
    data = build_dataset(frame, target="y")
    assert list(data.frame.index) == [row for row in range(100) if row not in (3, 7)]
    assert "rows 3, 7" in data.findings[0].message


@pytest.mark.parametrize(
    ("frame", "roles", "message"),
    [
        (table(), {"target": "Y "}, "Did you mean 'y'"),
        (table(), {"target": "y", "group": "y"}, "is the target"),
        (table(y="yes"), {"target": "y"}, "one class only"),
        (table(y=1), {"target": "y", "task": "regression"}, "one value only"),
        (table(4), {"target": "y"}, "at least 5"),
        (table(y=["a", "b"] * 50), {"target": "y", "positive": "c"}, "no class 'c'"),
        (table(y=["a", "b"] * 50), {"target": ["x", "y"]}, "'y'"),
        (table(z=1), {"target": "y", "drop": "x,z"}, r"in brackets: \[x,z\]"),
        (table().to_numpy(), {"target": "y"}, "must be a pandas DataFrame"),
        (table(), {}, "Set dataset.target"),
    ],
)
def test_mistakes_are_named(frame, roles, message):
    with pytest.raises(UserError, match=message):
        build_dataset(frame, **roles)


@pytest.mark.parametrize(
    ("file", "target", "kind", "group", "ids"),
    [
        ("parkinsons_telemonitoring/parkinsons_updrs.data", "total_UPDRS", "regression", "subject#", ()),
        ("cervical/risk_factors_cervical_cancer.csv", "Biopsy", "binary", None, ()),
        ("adult/adult.data", "column_15", "binary", None, ()),
        ("credit_g/german.data", "column_21", "binary", None, ()),
        ("penguins/penguins.csv", "species", "multiclass", None, ()),
        ("wine_quality/winequality-red.csv", "quality", "regression", None, ()),
        ("drugs_and_math/drugs-and-math.csv", "Score", "regression", None, ("column_1",)),
    ],
)
def test_roles_in_real_files(study_file, file, target, kind, group, ids):
    data = load_table(path=study_file(file), target=target)
    assert (data.task.kind, data.roles.group, data.roles.ids) == (kind, group, ids)
    assert "text" not in data.roles.features.values()


def test_short_varied_phrases_stay_labels_and_the_run_offers_their_words():
    words = np.random.default_rng(0).choice(["senior", "staff", "nurse", "driver", "chief", "clerk", "cook"], (2, 100))
    data = build_dataset(table(job=[f"{a} {b}{'s' * (at % 2)}" for at, (a, b) in enumerate(words.T)]), target="y")
    assert data.roles.features["job"] == "category"
    assert "dataset.text" in " ".join(data.notes)
    assert not build_dataset(table(job=["staff nurse", "chief clerk"] * 50), target="y").notes
