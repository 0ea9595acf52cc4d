# @package _global_
# UPDRS 1 to 4 now and 6, 12 and 24 months ahead, from what the competition showed. See experiments/parkinsons/.
defaults:
  - override /dataset: parkinsons
  - override /features: parkinsons
  - override /model: lightgbm
  - override /cv: group
metric: smape_plus1
postprocess:
  curves: 2
# The training rows are some 200 patients, which bear only small trees.
by_model:
  lightgbm:
    n_estimators: 60
    patience: null
    learning_rate: 0.06
    num_leaves: 4
    min_child_samples: 150
    colsample_bytree: 1.0
    subsample: 1.0
    reg_lambda: 1.0
    extra_trees: false
    max_bin: 255
  catboost:
    iterations: 100
    patience: null
    learning_rate: 0.08
    depth: 3
    l2_leaf_reg: 400
    random_strength: 1
    rsm: 1.0
    border_count: 32
    bootstrap_type: "No"
