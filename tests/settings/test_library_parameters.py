"""Each parameter of each library changes the predictions, or is refused."""

from contextlib import suppress

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier

from foldbook.core.errors import UserError
from foldbook.models import catboost_parameters, lightgbm_parameters

DART, GOSS = {"boosting": "dart", "skip_drop": 0.1, "drop_rate": 0.5}, {"boosting": "goss", "learning_rate": 0.5}
MONOTONE, QUANTIZED = {"monotone_constraints": {"age": 1}}, {"use_quantized_grad": True}
CATEGORIES, STOPS = {"min_data_per_group": 1, "cat_smooth": 1}, {"patience": 2, "learning_rate": 0.9}
COUNTED, SAMPLED, SPARING = {"one_hot_max_size": 2}, {"bin_construct_sample_cnt": 50}, {"subsample": 0.3}
HASTY = {"learning_rate": 1.0}
OVERSHOOTS = {"task": "regression", "loss_function": "Huber:delta=1", "leaf_estimation_iterations": 9}
# For each parameter a value, or a value and the settings that it needs. `task` is binary unless it is named.
LIGHTGBM = {
    "objective": ("l1", {"task": "regression"}), "boosting": "dart", "data_sample_strategy": "goss",
    "num_iterations": 5, "learning_rate": 0.3, "num_leaves": 2, "seed": 7, "max_depth": 1, "min_data_in_leaf": 30,
    "min_sum_hessian_in_leaf": 5, "bagging_fraction": 0.5, "pos_bagging_fraction": 0.5, "neg_bagging_fraction": 0.5,
    "bagging_freq": 5, "bagging_seed": 7, "feature_fraction": 0.3, "feature_fraction_bynode": 0.3,
    "feature_fraction_seed": 7, "extra_trees": True, "extra_seed": (7, {"extra_trees": True}),
    "patience": (1, HASTY), "early_stopping_min_delta": (0.2, {"patience": 5}),
    "metric": ("auc", STOPS), "multi_error_top_k": (2, {"patience": 9, "metric": "multi_error", "task": "multiclass"}),
    "max_delta_step": 0.1, "lambda_l1": 3, "lambda_l2": 30, "min_gain_to_split": 3, "path_smooth": 30,
    "linear_tree": True, "linear_lambda": (30, {"linear_tree": True}),
    "drop_rate": (0.1, DART), "max_drop": (1, DART), "skip_drop": (0.9, DART), "xgboost_dart_mode": (True, DART),
    "uniform_drop": (True, DART), "drop_seed": (7, DART), "top_rate": (0.5, GOSS), "other_rate": (0.5, GOSS),
    "min_data_per_group": 100, "max_cat_threshold": (1, CATEGORIES), "cat_l2": (300, CATEGORIES),
    "cat_smooth": 300, "max_cat_to_onehot": 20,
    "monotone_constraints": {"age": 1}, "monotone_constraints_method": ("advanced", MONOTONE),
    "monotone_penalty": (2, MONOTONE), "feature_contri": {"dose": 0.01}, "interaction_constraints": [["dose"], ["age"]],
    "cegb_tradeoff": (30, {"cegb_penalty_split": 0.001}), "cegb_penalty_split": 0.05,
    "cegb_penalty_feature_lazy": {"dose": 1}, "cegb_penalty_feature_coupled": {"dose": 100},
    "use_quantized_grad": True, "num_grad_quant_bins": (16, QUANTIZED), "quant_train_renew_leaf": (True, QUANTIZED),
    "stochastic_rounding": (False, QUANTIZED), "max_bin": 4, "max_bin_by_feature": {"dose": 3}, "min_data_in_bin": 30,
    "bin_construct_sample_cnt": 50, "data_random_seed": (7, SAMPLED), "use_missing": False,
    "zero_as_missing": True, "is_unbalance": True, "scale_pos_weight": 5, "class_weight": {"yes": 5}, "sigmoid": 3,
    "boost_from_average": False, "reg_sqrt": (True, {"task": "regression"}),
    "alpha": (0.2, {"task": "regression", "objective": "quantile"}),
    "fair_c": (9, {"task": "regression", "objective": "fair"}),
    "poisson_max_delta_step": (0.1, {"task": "regression", "objective": "poisson"}),
    "tweedie_variance_power": (1.1, {"task": "regression", "objective": "tweedie"}),
}  # fmt: skip
CATBOOST = {
    "iterations": 5, "learning_rate": 0.3, "depth": 2, "l2_leaf_reg": 50, "rsm": 0.3, "random_seed": 7,
    "loss_function": ("MAE", {"task": "regression"}), "border_count": 3, "feature_border_type": "Uniform",
    "patience": (1, HASTY), "eval_metric": ("Recall", STOPS), "nan_mode": "Max",
    "leaf_estimation_iterations": 1, "leaf_estimation_method": "Gradient",
    "leaf_estimation_backtracking": ("No", OVERSHOOTS),
    "class_weight": {"yes": 5}, "auto_class_weights": "Balanced", "scale_pos_weight": 5, "one_hot_max_size": 2,
    "random_strength": 0, "random_score_type": "Gumbel", "ignored_features": ["dose"], "bagging_temperature": 5,
    "boosting_type": "Ordered", "fold_len_multiplier": (1.2, {"boosting_type": "Ordered"}),
    "approx_on_full_history": (True, {"boosting_type": "Ordered"}), "bootstrap_type": "No", "subsample": 0.4,
    "mvs_reg": (50, SPARING), "sampling_frequency": "PerTreeLevel", "grow_policy": "Depthwise",
    "min_data_in_leaf": (40, {"grow_policy": "Depthwise"}), "max_leaves": (3, {"grow_policy": "Lossguide"}),
    "score_function": "L2", "monotone_constraints": {"age": 1}, "feature_weights": {"dose": 0.01},
    "first_feature_use_penalties": {"dose": 100}, "per_object_feature_penalties": {"dose": 1},
    "penalties_coefficient": (1000, {"first_feature_use_penalties": {"dose": 0.1}}), "model_shrink_rate": 0.5,
    "model_shrink_mode": ("Decreasing", {"model_shrink_rate": 0.5}), "langevin": True, "diffusion_temperature": 10,
    "posterior_sampling": True, "boost_from_average": True, "model_size_reg": (50, COUNTED),
    "has_time": (True, COUNTED), "fold_permutation_block": (50, COUNTED), "max_ctr_complexity": (4, COUNTED),
    "ctr_leaf_count_limit": (2, COUNTED), "store_all_simple_ctr": (True, COUNTED | {"ctr_leaf_count_limit": 2}),
    "simple_ctr": (["Counter"], COUNTED), "combinations_ctr": (["Counter"], COUNTED | {"max_ctr_complexity": 4}),
    "ctr_description": (["Counter"], COUNTED), "ctr_target_border_count": (4, COUNTED | {"task": "regression"}),
}  # fmt: skip
FOREST = {
    "n_estimators": 3, "criterion": "entropy", "max_depth": 1, "min_samples_split": 50, "min_samples_leaf": 20,
    "min_weight_fraction_leaf": 0.2, "max_features": 1.0, "max_leaf_nodes": 3, "min_impurity_decrease": 0.05,
    "bootstrap": False, "random_state": 7, "class_weight": {"yes": 5}, "ccp_alpha": 0.05, "max_samples": 0.3,
    "monotonic_cst": {"age": 1},
}  # fmt: skip
PROBES = {"lightgbm": LIGHTGBM, "catboost": CATBOOST, "forest": FOREST}
QUICK = {
    "lightgbm": {"num_iterations": 30, "patience": None},
    "catboost": {"iterations": 20, "patience": None},
    "forest": {"n_estimators": 5},
}
NAMES = {
    "lightgbm": set(lightgbm_parameters.main_names().values()),
    "catboost": set(catboost_parameters.main_names().values()),
    "forest": set(RandomForestClassifier().get_params()),
}
# These reach the library, and change how it computes or what it prints, not what it learns.
OF_THE_MACHINE = {
    "lightgbm": """num_threads device_type deterministic force_col_wise force_row_wise histogram_pool_size verbosity
        is_enable_sparse enable_bundle feature_pre_filter""",
    "catboost": """thread_count task_type used_ram_limit verbose silent logging_level dev_score_calc_obj_block_size
        dev_efb_max_buckets sparse_features_conflict_fraction""",
    "forest": "n_jobs verbose",
}


def changes(fit, model, name, value, needs):
    settings = QUICK[model] | needs
    task = settings.pop("task", "binary")
    return not np.array_equal(fit(model, task, **settings)[1], fit(model, task, **settings | {name: value})[1])


@pytest.mark.slow
@pytest.mark.parametrize(("model", "name"), [(model, name) for model in PROBES for name in PROBES[model]])
def test_a_parameter_changes_the_predictions_and_without_what_it_needs_is_refused(fit, model, name):
    probe = PROBES[model][name]
    value, needs = probe if isinstance(probe, tuple) else (probe, {})
    assert changes(fit, model, name, value, needs)
    # What only the table or the library's other values leave idle cannot be told from the settings.
    if needs and not any(
        needs.items() >= each.items() for each in (COUNTED, CATEGORIES, SAMPLED, SPARING, HASTY, OVERSHOOTS)
    ):
        with suppress(UserError):
            assert changes(fit, model, name, value, {})


@pytest.mark.parametrize("model", PROBES)
def test_every_other_parameter_is_refused_by_name(fit, model):
    for name in sorted(NAMES[model] - set(PROBES[model]) - set(OF_THE_MACHINE[model].split())):
        with pytest.raises(UserError, match=rf"^model\.{name} .*leave it out"):
            fit(model, "binary", **{name: 1})
