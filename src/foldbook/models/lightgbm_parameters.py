"""LightGBM's parameters: their names, and when they act. The library accepts any name, and ignores many."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from foldbook.core.task import TaskKind
from foldbook.models.context import reasons
from foldbook.models.lightgbm_library import lgb

# The library has no table of these spellings in Python.
_OBJECTIVES = {
    spelling: spellings.split()[0]
    for spellings in (
        "regression regression_l2 l2 mean_squared_error mse l2_root root_mean_squared_error rmse",
        "regression_l1 l1 mean_absolute_error mae",
        "mape mean_absolute_percentage_error",
        "multiclass softmax",
        "multiclassova multiclass_ova ova ovr",
        "cross_entropy xentropy",
        "cross_entropy_lambda xentlambda",
    )
    for spelling in spellings.split()
}
PATIENCE = 40
OF_RESIDUALS = ("regression", "regression_l1", "huber", "fair", "quantile")
OF_SEVERAL_CLASSES = ("multiclass", "multiclassova")
_SUITED: dict[TaskKind, tuple[str, ...]] = {
    "regression": (*OF_RESIDUALS, "mape", "poisson", "gamma", "tweedie", "cross_entropy"),
    "count": ("poisson", "tweedie"),
    "binary": ("binary", "cross_entropy", *OF_SEVERAL_CLASSES),
    "multiclass": OF_SEVERAL_CLASSES,
}
_NEVER = reasons(
    {
        "is for LightGBM's own reading and writing of files": """config task data valid input_model output_model
            output_result saved_feature_importance_type snapshot_freq two_round header save_binary precise_float_parser
            parser_config_file convert_model convert_model_language refit_decay_rate metric_freq
            is_provide_training_metric""",
        "names a column of a file that LightGBM reads itself; see the dataset.* settings": """label_column
            group_column ignore_column categorical_feature""",
        "names a column of a file that LightGBM reads itself; model.class_weight weights classes": "weight_column",
        "counts columns by their place in a file, which encoding changes": "forcedsplits_filename forcedbins_filename",
        "is for LightGBM's own command to predict": """start_iteration_predict num_iteration_predict predict_raw_score
            predict_leaf_index predict_contrib predict_disable_shape_check pred_early_stop pred_early_stop_freq
            pred_early_stop_margin""",
        "is for LightGBM's own clusters; see scheduler=": """tree_learner top_k num_machines local_listen_port time_out
            machine_list_filename machines pre_partition""",
        "is for ranking queries": """lambdarank_truncation_level lambdarank_norm lambdarank_position_bias_regularization
            label_gain eval_at objective_seed bagging_by_query""",
        "counts classes by their codes": "auc_mu_weights",
        "follows from the target": "num_class",
        "chooses among several metrics, and model.metric takes one": "first_metric_only",
    }
)
_BAGGING = "bagging_fraction bagging_freq pos_bagging_fraction neg_bagging_fraction"


@cache
def main_names() -> dict[str, str]:
    """Each parameter's every alias, with its main name."""
    aliases = lgb.basic._ConfigAliases._get_all_param_aliases()
    names = {alias: name for name, its_aliases in aliases.items() for alias in its_aliases}
    return names | dict.fromkeys(aliases["early_stopping_round"], "patience") | {"class_weight": "class_weight"}


def objective_of(parameters: Mapping[str, Any], kind: TaskKind) -> str:
    spelt = str(parameters.get("objective") or ("poisson" if kind == "count" else kind)).lower()
    return _OBJECTIVES.get(spelt, spelt)


def boosting_of(parameters: Mapping[str, Any]) -> str:
    """gbdt, dart or rf."""
    spelt = str(parameters.get("boosting") or "gbdt").lower()
    return {"gbrt": "gbdt", "goss": "gbdt", "random_forest": "rf"}.get(spelt, spelt)


def samples_by_gradient(parameters: Mapping[str, Any]) -> bool:
    return "goss" in (str(parameters.get(name)).lower() for name in ("boosting", "data_sample_strategy"))


def has_plain_loss(parameters: Mapping[str, Any]) -> bool:
    """Whether the trees add up to a mean or to calibrated log odds, and the rounds are chosen by that same loss."""
    changing = "metric class_weight is_unbalance scale_pos_weight pos_bagging_fraction neg_bagging_fraction sigmoid"
    changed = any(parameters.get(name) for name in (*changing.split(), "reg_sqrt", "linear_tree"))
    classes = parameters.get("num_class", 1)
    return not changed and parameters["objective"] in (("multiclass",) if classes > 2 else ("regression", "binary"))


def unused(given: Mapping[str, Any], kind: TaskKind | None) -> dict[str, str]:
    """See `Capabilities.unused`."""
    objective, boosting, goss = objective_of(given, kind or "binary"), boosting_of(given), samples_by_gradient(given)
    penalties = ("cegb_penalty_split", "cegb_penalty_feature_lazy", "cegb_penalty_feature_coupled")
    losses = {objective, str(given.get("metric"))}
    met = {
        "model.boosting=dart": (
            "drop_rate max_drop skip_drop xgboost_dart_mode uniform_drop drop_seed",
            boosting == "dart",
        ),
        "model.boosting=goss": ("top_rate other_rate", goss),
        "another model.boosting than goss, which draws its own rows": (
            _BAGGING,
            not goss or all(given.get(name, 1) == 1 for name in _BAGGING.split() if name != "bagging_freq"),
        ),
        "model.bagging_freq above 0": (
            "bagging_fraction pos_bagging_fraction neg_bagging_fraction",
            given.get("bagging_freq") != 0 or given.get("bagging_fraction") == 1,
        ),
        "another model.boosting than rf, which averages its trees": ("learning_rate", boosting != "rf"),
        "model.objective=huber or quantile": ("alpha", bool(losses & {"huber", "quantile"})),
        "model.objective=fair": ("fair_c", "fair" in losses),
        "model.objective=poisson": ("poisson_max_delta_step", objective == "poisson"),
        "model.objective=tweedie": ("tweedie_variance_power", "tweedie" in losses),
        "model.objective=binary or multiclassova": (
            "is_unbalance scale_pos_weight sigmoid",
            objective in ("binary", "multiclassova"),
        ),
        "model.objective=binary": ("pos_bagging_fraction neg_bagging_fraction", objective == "binary"),
        "model.objective=regression, l1, fair, quantile or mape": (
            "reg_sqrt",
            objective in ("regression", "regression_l1", "fair", "quantile", "mape")
            or not (kind or "objective" in given),
        ),
        "a task with classes": ("class_weight", kind not in ("regression", "count")),
        "model.metric=multi_error": ("multi_error_top_k", "multi_error" in losses),
        "model.patience, since it only chooses the number of rounds": (
            "metric early_stopping_min_delta stopping_splits",
            bool(given.get("patience", True)),
        ),
        "another model.boosting than dart or rf, which fit all their rounds": (
            "metric early_stopping_min_delta" + " patience" * (given.get("patience") != PATIENCE),
            boosting == "gbdt",
        ),
        "model.linear_tree=true": ("linear_lambda", bool(given.get("linear_tree"))),
        "model.extra_trees=true": ("extra_seed", given.get("extra_trees") is True),
        "model.monotone_constraints": ("monotone_constraints_method monotone_penalty", "monotone_constraints" in given),
        "model.use_quantized_grad=true": (
            "num_grad_quant_bins quant_train_renew_leaf stochastic_rounding",
            bool(given.get("use_quantized_grad")),
        ),
        "one of the cegb_penalty parameters": ("cegb_tradeoff", any(name in given for name in penalties)),
        "model.device_type=gpu or cuda": (
            "gpu_platform_id gpu_device_id gpu_device_id_list gpu_use_dp num_gpu",
            given.get("device_type", "cpu") != "cpu",
        ),
    }
    found = _NEVER | reasons({f"needs {need}": names for need, (names, holds) in met.items() if not holds})
    if kind and objective not in _SUITED[kind]:
        found["objective"] = f"of a {kind} task is one of {', '.join(_SUITED[kind])}"
    metrics = given.get("metric", "")
    if len(metrics if isinstance(metrics, list) else str(metrics).split(",")) > 1:
        found["metric"] = "chooses the number of rounds, so it takes one name"
    return found
