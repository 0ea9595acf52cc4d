import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from foldbook.config.composing import compose, dump
from foldbook.config.overrides import expand_grid
from foldbook.config.planning import plan_run
from foldbook.core.errors import UserError
from foldbook.features.spec import Features

AWKWARD = [
    "Dx:CIN",
    "a b",
    "年齢",
    "${x}",
    "${oc.env:HOME}",
    "<b>",
    "2020.10",
    "a,b",
    "mg (per L)",
    "it's",
    "C:\\d\\",
    "~/#1=&",
]


@pytest.mark.slow
@pytest.mark.parametrize("text", AWKWARD)
def test_a_users_text_arrives_as_typed_and_survives_the_saved_config(text, tmp_path):
    config = compose([f"dataset.path={text}", f"dataset.target={text}"])
    assert config["dataset"]["path"] == config["dataset"]["target"] == text
    (tmp_path / "config.yaml").write_text(dump(config), encoding="utf-8")
    again = compose(file=tmp_path / "config.yaml")
    assert again["dataset"] == config["dataset"]
    assert dump(again) == dump(config)


@pytest.mark.slow
@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.text("ab \\${}()[]=:,'\"年", min_size=1, max_size=8))
def test_any_column_name_can_be_typed(text):
    name = f"a{text}"
    assert compose(["dataset=table", f"dataset.group={name}"])["dataset"]["group"] == name


def test_lists_of_awkward_names():
    config = compose(["dataset=table", "dataset.drop=[Dx:CIN, a b,年齢,'x,y',2020.10]"])
    assert config["dataset"]["drop"] == ["Dx:CIN", "a b", "年齢", "x,y", "2020.10"]


def test_the_parts_of_a_date_are_a_list():
    assert compose(["dataset=series", "dataset.time=[y,m,d]"])["dataset"]["time"] == ["y", "m", "d"]


def test_a_grid_is_the_product_of_its_lists():
    jobs = expand_grid(["model=linear,svm", "seed=range(2)", "dataset.drop=[a,b]", "dataset.target=年齢,a b"])
    assert len(jobs) == 8
    assert jobs[-1] == ["model=svm", "seed=1", "dataset.drop=[a,b]", "dataset.target=a b"]


def test_a_users_files_add_to_and_replace_the_built_in_ones(workdir):
    for folder, name in [("conf", "mine"), ("other", "linear")]:
        (workdir / folder / "model").mkdir(parents=True)
        (workdir / folder / "model" / f"{name}.yaml").write_text("_target_: sklearn.svm.SVC\n")
    assert compose(["model=mine"])["model"] == {"_target_": "sklearn.svm.SVC"}
    assert compose(["model=linear"], config_dirs=[workdir / "other"])["model"] == {"_target_": "sklearn.svm.SVC"}


def test_a_saved_config_takes_another_model(tmp_path):
    (tmp_path / "config.yaml").write_text(dump(compose(["dataset=wine", "model=catboost", "seed=3"])))
    again = compose(["model=svm", "model.C=2"], file=tmp_path / "config.yaml")
    direct = compose(["dataset=wine", "model=svm", "model.C=2", "seed=3"])
    assert yaml.safe_load(dump(again)) == yaml.safe_load(dump(direct))


def test_a_presets_model_settings_reach_only_that_model(workdir):
    (workdir / "conf/experiment").mkdir(parents=True)
    (workdir / "conf/experiment/mine.yaml").write_text("# @package _global_\nby_model: {catboost: {depth: 3}}\n")
    assert compose(["experiment=mine", "model=catboost"])["model"]["depth"] == 3
    assert compose(["experiment=mine", "model=catboost", "model.depth=4"])["model"]["depth"] == 4
    assert "depth" not in compose(["experiment=mine", "model=linear"])["model"]


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("model=catbost", "Did you mean 'catboost'"),
        ("sede=1", "Did you mean 'seed'"),
        ("datset.path=x", "Did you mean 'dataset'"),
        ("catboost", "key=value"),
        ("seed=0,1", "Add -m"),
    ],
)
def test_mistakes_are_named(setting, message):
    with pytest.raises(UserError, match=message):
        compose([setting])


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("postprocess=null", "postprocess.KEY=VALUE"),
        ("tracking=x", "tracking.KEY=VALUE"),
        ("dataset.read=x", "dataset.read.KEY=VALUE"),
        ("baseline.model=linear", "model.KEY=VALUE"),
        ("features.encoders=text", "features.encoders.KEY=VALUE"),
        ("features.encoders.text=false", "or be null"),
        ("features.target=y", "features.target must name its class"),
        ("features.columns=dos", "Did you mean 'dose'"),
        ("model._target_=3", "cannot load"),
        ("dataset.source=x", "no setting 'dataset.source'"),
        ("~seed", "cannot be removed"),
    ],
)
def test_a_setting_of_the_wrong_shape_is_named(workdir, mixed_table, setting, message):
    mixed_table().to_csv("t.csv", index=False)
    with pytest.raises(UserError, match=message):
        plan_run(compose(["dataset.path=t.csv", "dataset.target=y", setting]))


def test_one_feature_needs_no_brackets(planned, mixed_table):
    plan = planned(mixed_table(), "features.columns=dose")
    assert plan.config["features"]["columns"] == list(plan.prepared.roles.features) == ["dose"]


class Sorted:
    def __call__(self, frame, source, task, roles):
        return frame[["dose"]].sort_values("dose").add_prefix("sorted ")


def test_a_feature_block_that_reorders_its_rows_is_refused(planned, mixed_table):
    with pytest.raises(UserError, match="Sorted must return a DataFrame with the rows"):
        Features(derive={"mine": Sorted()}).prepare(planned(mixed_table()).data)
